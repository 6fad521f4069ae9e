"""`dsh-atelier space`"""

import argparse
import asyncio
import json
import signal
import sys
from pathlib import Path

from dsh_atelier.base.paths import Home
from dsh_atelier.base.store import Store
from dsh_atelier.base.text import Text
from dsh_atelier.cli.progress import progress_bar
from dsh_atelier.cli.table import print_table
from dsh_atelier.worktrees.create import create_space
from dsh_atelier.worktrees.repository import find_repository
from dsh_atelier.worktrees.spaces import Spaces, SpaceSummary
from dsh_atelier.worktrees.start import Request


def declare(parser: argparse.ArgumentParser) -> None:
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    new = commands.add_parser("new", help="make a task space, and print the folder to work in")
    new.add_argument("--repo", type=Path, default=".", metavar="DIR", help="default: the current folder")
    new.add_argument(
        "--from", dest="ref", type=_name, metavar="REF", help="default: what DIR has checked out"
    )
    new.add_argument("--branch", type=_name, metavar="NAME", help="start a new branch")
    new.add_argument("--carry", action="store_true", help="copy uncommitted work into the space")
    new.set_defaults(run=lambda arguments: asyncio.run(_new(arguments)))

    listing = commands.add_parser("list", help="list task spaces, oldest first")
    listing.add_argument("--repo", type=Path, metavar="DIR", help="only those of this repository")
    listing.set_defaults(run=lambda arguments: asyncio.run(_list(arguments)))

    for command in (new, listing):
        command.add_argument("--json", action="store_true", help="print JSON")


async def _new(arguments: argparse.Namespace) -> None:
    # Asked to end, we roll back as for Ctrl-C.
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    request = Request(ref=arguments.ref, new_branch=arguments.branch, carry=arguments.carry)
    with progress_bar() as report:
        space, notes = await create_space(_spaces(), arguments.repo.absolute(), request, report)
    for note in notes:
        print(f"dsh-atelier: {note}", file=sys.stderr)
    summary = SpaceSummary.of(space, space.last_head.branch)
    print(json.dumps(summary.model_dump(mode="json")) if arguments.json else space.cwd)


async def _list(arguments: argparse.Namespace) -> None:
    common_dir = (await find_repository(arguments.repo.absolute())).common_dir if arguments.repo else None
    summaries = await _spaces().summaries(common_dir)
    if arguments.json:
        print(json.dumps([summary.model_dump(mode="json") for summary in summaries]))
        return
    if not summaries:
        print(Text("No task spaces yet.", "还没有任务空间。"), file=sys.stderr)
    detached = str(Text("(detached)", "（分离）"))
    print_table([space.id, space.branch or detached, str(space.path)] for space in summaries)


def _spaces() -> Spaces:
    return Spaces(Store(Home.locate()))


def _name(text: str) -> str:
    try:
        Request(ref=text)
    except ValueError:
        raise argparse.ArgumentTypeError("expected 1 to 1000 characters of text") from None
    return text
