"""The commands that review, land and put away one space."""

import sys
from argparse import Namespace
from collections.abc import Awaitable, Callable

from dsh_atelier.base.text import Text
from dsh_atelier.cli.progress import progress_bar
from dsh_atelier.cli.space.making import set_up
from dsh_atelier.cli.space.output import print_json, print_notes, print_summary
from dsh_atelier.cli.table import print_table, printable
from dsh_atelier.worktrees import lifecycle
from dsh_atelier.worktrees.detached import name_branch
from dsh_atelier.worktrees.landing import apply, commit, merge, push, rewind
from dsh_atelier.worktrees.landing.conflicts import listed
from dsh_atelier.worktrees.review.bench import Bench
from dsh_atelier.worktrees.review.changes import list_changes, read_review
from dsh_atelier.worktrees.review.checkpoints import find_checkpoint, list_checkpoints
from dsh_atelier.worktrees.spaces import Spaces, SpaceSummary


async def diff(spaces: Spaces, arguments: Namespace) -> None:
    bench = await Bench.open(spaces, spaces.named(arguments.id))
    report: object
    if arguments.checkpoint is None:
        report = review = await read_review(bench)
        old, new, files = review.base, review.tree, review.files
        if review.left_out:
            names = listed(review.left_out)
            print_notes([Text(f"Not shown: {names.en}.", f"未显示：{names.zh}。")])
    else:
        checkpoint = find_checkpoint(bench, arguments.checkpoint)
        old, new = checkpoint.before, checkpoint.tree
        files = await list_changes(bench, old, new)
        report = {"files": files}
    if arguments.json:
        print_json(report)
    elif arguments.stat:
        print_table(
            [file.status, "" if file.added is None else f"+{file.added} -{file.removed}", file.path]
            for file in files
        )
    else:
        patch = (
            await bench.git("-c", "core.quotePath=false", "diff-tree", "-p", "-M", "--binary", old, new, "--")
        ).output
        if sys.stdout.isatty():
            print(
                *(printable(line.expandtabs()) for line in patch.decode(errors="replace").splitlines()),
                sep="\n",
            )
        else:
            sys.stdout.buffer.write(patch)


async def checkpoints(spaces: Spaces, arguments: Namespace) -> None:
    found = list_checkpoints(await Bench.open(spaces, spaces.named(arguments.id)))
    if arguments.json:
        print_json(found)
    else:
        print_table(
            [str(one.number), f"{one.at.astimezone():%F %R}", one.cause, str(one.files), one.prompt]
            for one in found
        )


async def _act(spaces: Spaces, arguments: Namespace, action: Callable[[Bench], Awaitable[Text]]) -> None:
    async with lifecycle.changing(spaces, arguments.id) as bench:
        print_summary(arguments, await action(bench))


async def commit_files(spaces: Spaces, arguments: Namespace) -> None:
    await _act(
        spaces, arguments, lambda bench: commit.commit(bench, arguments.message, hooks=arguments.hooks)
    )


async def merge_into(spaces: Spaces, arguments: Namespace) -> None:
    await _act(
        spaces,
        arguments,
        lambda bench: merge.merge(spaces, bench, arguments.into, arguments.message, squash=arguments.squash),
    )


async def update(spaces: Spaces, arguments: Namespace) -> None:
    await _act(spaces, arguments, merge.update)


async def apply_changes(spaces: Spaces, arguments: Namespace) -> None:
    await _act(spaces, arguments, apply.apply)


async def resolve(spaces: Spaces, arguments: Namespace) -> None:
    await _act(spaces, arguments, apply.bring_conflicts)


async def rewind_files(spaces: Spaces, arguments: Namespace) -> None:
    await _act(spaces, arguments, lambda bench: rewind.rewind(bench, arguments.number))


async def undo(spaces: Spaces, arguments: Namespace) -> None:
    await _act(spaces, arguments, commit.undo)


async def branch(spaces: Spaces, arguments: Namespace) -> None:
    print_summary(arguments, await name_branch(spaces, spaces.named(arguments.id), arguments.name))


async def push_branch(spaces: Spaces, arguments: Namespace) -> None:
    with progress_bar() as report:
        pushed = await push.push(await Bench.open(spaces, spaces.named(arguments.id)), report)
    print_summary(arguments, pushed.summary, link=pushed.link)


async def remove(spaces: Spaces, arguments: Namespace) -> None:
    with progress_bar() as report:
        summary = await lifecycle.remove_space(spaces, arguments.id, report)
    print_summary(arguments, summary)


async def restore(spaces: Spaces, arguments: Namespace) -> None:
    space = spaces.named(arguments.id)
    with progress_bar() as report:
        notes = await lifecycle.bring_back(spaces, space, report)
    print_notes(notes or [lifecycle.ALREADY_THERE])
    if notes:
        spaces.amend(space, needs_setup=False)
        print_notes(await set_up(spaces, space))
    print_json(SpaceSummary.of(space, (await space.head()).branch)) if arguments.json else print(space.cwd)


async def purge(spaces: Spaces, arguments: Namespace) -> None:
    print_summary(arguments, await lifecycle.purge_space(spaces, arguments.id))
