"""`dsh-atelier space`"""

import argparse
import asyncio
import logging
import signal
from pathlib import Path

from pydantic import TypeAdapter

from dsh_atelier.base.paths import Home
from dsh_atelier.base.store import Store
from dsh_atelier.cli.space import acting, making
from dsh_atelier.worktrees.lifecycle import recover
from dsh_atelier.worktrees.spaces import Spaces
from dsh_atelier.worktrees.start import RefName


def declare(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(run=lambda arguments: asyncio.run(_run(arguments)))
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def add(name: str, work: object, summary: str, *, on_a_space: bool = True) -> argparse.ArgumentParser:
        command = commands.add_parser(name, help=summary, description=summary)
        command.set_defaults(work=work, command=name)
        if on_a_space:
            command.add_argument("id", metavar="ID", help="as `space list` prints it")
        if name not in ("setup", "run"):
            command.add_argument("--json", action="store_true", help="print JSON")
        return command

    new = add("new", making.new, "make a task space, and print the folder to work in", on_a_space=False)
    new.add_argument("--branch", type=_name, metavar="NAME", help="start a new branch")
    new.add_argument("--carry", action="store_true", help="copy uncommitted work into the space")
    warm = add("warm", making.warm_spare, "prepare a spare checkout for the next space", on_a_space=False)
    for command in (new, warm):
        command.add_argument(
            "--repo", type=Path, default=".", metavar="DIR", help="default: the current folder"
        )
        command.add_argument(
            "--from", dest="ref", type=_name, metavar="REF", help="default: what DIR has checked out"
        )
    listing = add("list", making.list_spaces, "list task spaces, oldest first", on_a_space=False)
    listing.add_argument("--repo", type=Path, metavar="DIR", help="only those of this repository")
    listing.add_argument("--removed", action="store_true", help="those that can be restored instead")
    listing.add_argument("--long", action="store_true", help="with changes, merged state, age and size")
    for name in ("setup", "run"):
        job = add(name, making.run_declared, f"run the repository's {name} command in a space")
        job.add_argument("--approve", metavar="TEXT", help="approve the command, if this is its exact text")

    diff = add("diff", acting.diff, "print all that changed since the base, committed or not")
    diff.add_argument("--stat", action="store_true", help="only the files")
    diff.add_argument("--checkpoint", type=int, metavar="N", help="only what led to this checkpoint")
    commit = add("commit", acting.commit_files, "commit all changes in a space")
    commit.add_argument("-m", "--message", required=True)
    commit.add_argument("--hooks", action="store_true", help="run git hooks, which the agent may have edited")
    add("branch", acting.branch, "create a branch at a space's HEAD, and switch to it").add_argument(
        "name", type=_name, metavar="NAME"
    )
    add("update", acting.update, "merge the base branch into a space")
    add("apply", acting.apply_changes, "bring the changes into the main checkout, uncommitted")
    add("resolve", acting.resolve, "put the conflicts of an apply into the space, with markers")
    merge = add("merge", acting.merge_into, "merge into a branch, committing what is uncommitted first")
    merge.add_argument("--into", type=_name, metavar="BRANCH", help="default: the base branch")
    merge.add_argument("--squash", action="store_true", help="as one commit")
    merge.add_argument("-m", "--message")
    add("push", acting.push_branch, "push a space's branch, and print the link for a pull request")
    add("checkpoints", acting.checkpoints, "list the states that the files went through")
    add("rewind", acting.rewind, "put the files back as at a checkpoint").add_argument(
        "number", type=int, metavar="N"
    )
    add("undo", acting.undo, "undo the last apply, merge, update, commit, resolve or rewind")
    add("remove", acting.remove, "put a space away; it can be restored")
    add("restore", acting.restore, "bring a removed space back, and print its folder")
    add("purge", acting.purge, "forget a removed space for good")


async def _run(arguments: argparse.Namespace) -> object:
    # Asked to end, we roll back as for Ctrl-C.
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    logging.basicConfig(format="dsh-atelier: %(message)s")
    spaces = Spaces(Store(Home.locate()))
    await recover(spaces)
    return await arguments.work(spaces, arguments)


def _name(text: str) -> str:
    try:
        return str(TypeAdapter(RefName).validate_python(text))
    except ValueError:
        raise argparse.ArgumentTypeError("expected 1 to 1000 characters of text") from None
