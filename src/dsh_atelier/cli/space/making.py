"""The commands that make and set up spaces."""

import argparse
import sys
from typing import TextIO

from dsh_atelier.base.errors import AtelierError
from dsh_atelier.base.tasks import Progress
from dsh_atelier.base.text import Text
from dsh_atelier.cli.progress import progress_bar
from dsh_atelier.cli.space.output import print_json, print_notes
from dsh_atelier.worktrees.create import create_space
from dsh_atelier.worktrees.ready.commands import command_to_run, declared_commands
from dsh_atelier.worktrees.ready.jobs import run_command
from dsh_atelier.worktrees.ready.warming import warm
from dsh_atelier.worktrees.repository import find_repository
from dsh_atelier.worktrees.review.names import listed
from dsh_atelier.worktrees.spaces import Space, Spaces, SpaceSummary
from dsh_atelier.worktrees.start import Request, plan_start


async def new(spaces: Spaces, arguments: argparse.Namespace) -> None:
    request = Request(ref=arguments.ref, new_branch=arguments.branch, carry=arguments.carry)
    with progress_bar() as report:
        space, notes = await create_space(spaces, arguments.repo.absolute(), request, report)
    if space.included:
        names = listed(space.included)
        notes.append(Text(f"Copied ignored files: {names.en}.", f"已复制被忽略的文件：{names.zh}。"))
    print_notes(notes)
    print_notes(await set_up(spaces, space))
    print_json(SpaceSummary.of(space, space.last_head.branch)) if arguments.json else print(space.cwd)


async def set_up(spaces: Spaces, space: Space) -> list[Text]:
    try:
        command = declared_commands(spaces, space).get("setup")
    except AtelierError as error:
        return [error.text]
    if command and not command.approved:
        review = f"dsh-atelier space setup {space.id}"
        return [Text(f"The setup command awaits your approval: {review}", f"setup 命令有待你批准：{review}")]
    if command and await run_command(spaces, space, command, lambda chunk: _write(sys.stderr, chunk)):
        return [Text("The setup command failed.", "setup 命令失败。")]
    return []


async def run_declared(spaces: Spaces, arguments: argparse.Namespace) -> int:
    space, approving = spaces.named(arguments.id), arguments.approve
    command = declared_commands(spaces, space).get(arguments.command)
    if command and not command.approved and approving is None and sys.stdin.isatty():
        question = Text(
            "Run this outside the sandbox, now and in later spaces? [y/N] ",
            "是否在沙箱之外运行此命令（包括之后的任务空间）？[y/N] ",
        )
        approving = (
            command.text if input(f"{command.text}\n{question}").strip().lower() in ("y", "yes") else None
        )
    approved = command_to_run(spaces, space, arguments.command, approving)
    return await run_command(spaces, space, approved, lambda chunk: _write(sys.stdout, chunk))


def _write(stream: TextIO, chunk: bytes) -> None:
    stream.buffer.write(chunk)
    stream.flush()


async def warm_spare(spaces: Spaces, arguments: argparse.Namespace) -> None:
    repository = await find_repository(arguments.repo.absolute())
    commit = (await plan_start(repository, Request(ref=arguments.ref))).commit
    with progress_bar() as report:
        report(Progress(Text("Preparing a spare checkout", "正在准备备用检出")))
        reason = await warm(spaces, repository.common_dir, commit)
    if arguments.json:
        print_json({"ready": not reason, "commit": commit, "reason": reason and str(reason)})
    else:
        print(
            reason or Text(f"A spare checkout of {commit[:8]} is ready.", f"{commit[:8]} 的备用检出已就绪。")
        )
