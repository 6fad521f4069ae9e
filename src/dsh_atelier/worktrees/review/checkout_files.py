"""Reading a checkout's files into a tree, through a copy of its index."""

import asyncio
import os
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from dsh_atelier.base import files
from dsh_atelier.base.git import nul_separated
from dsh_atelier.worktrees.repository import is_true
from dsh_atelier.worktrees.review.bench import Bench, Checkout

_FLAGGED = re.compile(rb"\0([hSs]) ([^\0]*)")
# One file for all new objects is quicker to write and to delete, and it need not outlast a crash.
_IN_ONE_PACK = ("-c", "core.bigFileThreshold=1", "-c", "pack.compression=0", "-c", "core.fsync=none")


@dataclass
class Status:
    """How the files differ from the index."""

    edited: list[str] = field(default_factory=list)
    new: list[str] = field(default_factory=list)
    moved_submodules: list[str] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)


async def read_status(bench: Bench, checkout: Checkout, index: Path, *options: str) -> Status:
    # Unlike `git add`, this starts no git inside a submodule, whose config the agent can write.
    plain = ("--porcelain=v2", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=dirty")
    status = Status()
    for line in (await bench.git("status", *plain, *options, at=checkout, index=index)).fields:
        if line[0] == "?":
            status.new.append(line[2:])
        elif line[0] == "!":
            status.ignored.append(line[2:])
        elif line[0] == "u":
            status.edited.append(line.split(" ", 10)[10])
        elif line[0] == "1" and line[3] != ".":
            kind = status.moved_submodules if line[3:7] == "M SC" else status.edited
            kind.append(line.split(" ", 8)[8])
    return status


async def read_files(bench: Bench, checkout: Checkout, among: Collection[str]) -> str:
    """The tracked files as they are, with those new files and hidden edits that are among these names.

    Submodules are as in the index, since we never change what is checked out inside one.
    """
    with bench.scratch_index(checkout) as index:
        flagged = [name for name in await read_flags(bench, checkout) if name in among]
        await clear_flags(bench, checkout, index, [n for n in flagged if files.status_of(checkout.top, n)])
        status = await read_status(bench, checkout, index)
        names = [*status.edited, *(name for name in status.new if name in among)]
        return await write_tree(bench, checkout, index, names)


async def write_tree(bench: Bench, checkout: Checkout, index: Path, names: list[str]) -> str:
    """Stage these paths as they are now, and return the index's tree."""

    def is_there(name: str) -> bool:
        path = checkout.top / name
        return bool(files.status_of(checkout.top, name)) or (
            not path.is_symlink() and (path / ".git").exists()
        )

    there = await asyncio.to_thread(lambda: set(filter(is_there, names)))
    for flags, chosen in (
        (["--force-remove"], [name for name in names if name not in there]),
        (["--add", "--remove", "--replace"], [name for name in names if name in there]),
    ):
        if chosen:
            arguments = (*_IN_ONE_PACK, "update-index", *flags, "-z", "--stdin")
            await bench.git(*arguments, at=checkout, index=index, stdin=nul_separated(chosen))
    return (await bench.git("write-tree", at=checkout, index=index)).text


async def read_flags(bench: Bench, checkout: Checkout) -> dict[str, str]:
    """Files that git is told to overlook: `h` if assumed unchanged, `S` for skip-worktree, `s` for both."""
    listing = (await bench.git("ls-files", "-vz", at=checkout)).output
    return {os.fsdecode(name): flag.decode() for flag, name in _FLAGGED.findall(b"\0" + listing)}


async def read_hiding_flags(bench: Bench, checkout: Checkout) -> list[str]:
    """The flagged files, without those that a sparse checkout does not hold."""
    is_sparse = is_true(bench.config.get("core.sparsecheckout"))
    flags = await read_flags(bench, checkout)
    return [name for name, flag in flags.items() if flag == "h" or not is_sparse]


async def clear_flags(bench: Bench, checkout: Checkout, index: Path, names: list[str]) -> None:
    if names:
        for option in ("--no-assume-unchanged", "--no-skip-worktree"):
            await bench.git(
                "update-index", option, "-z", "--stdin", at=checkout, index=index, stdin=nul_separated(names)
            )
