"""A space's files as a tree, with a reason for everything that is not in it."""

import asyncio
import os
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from dsh_atelier.worktrees.ready.generated import is_generated
from dsh_atelier.worktrees.repository import is_true
from dsh_atelier.worktrees.review.bench import Bench
from dsh_atelier.worktrees.review.checkout_files import (
    clear_flags,
    read_hiding_flags,
    read_status,
    write_tree,
)
from dsh_atelier.worktrees.review.names import shown
from dsh_atelier.worktrees.review.pointers import outdated_pointers
from dsh_atelier.worktrees.review.trees import ignored_by

Reason = Literal["repository", "submodule", "copied", "large", "crowded", "link", "flagged", "outdated"]
"""Why a path is left out. The last five are guesses, which the user can overrule."""

GUESSES: tuple[Reason, ...] = ("large", "crowded", "link", "flagged", "outdated")
UNTRACKED: tuple[Reason, ...] = ("repository", "copied", "large", "crowded", "link")
LARGEST_NEW_FILE = 500_000_000
MOST_NEW_FILES = 10_000


@dataclass(frozen=True)
class Snapshot:
    tree: str
    left_out: dict[str, Reason]
    ignored: list[str]


async def take_snapshot(bench: Bench) -> Snapshot:
    own, wanted = bench.own, set(bench.space.wanted)
    # With this setting git flags every file, which then says nothing about any.
    flags_all = is_true(bench.config.get("core.ignorestat"))
    with bench.scratch_index(own) as index:
        if wanted or flags_all:
            flagged = await read_hiding_flags(bench, own)
            await clear_flags(bench, own, index, [n for n in flagged if flags_all or shown(n) in wanted])
        status = await read_status(bench, own, index, "--ignored=matching")
        new, left_out = await asyncio.to_thread(_sort_new_files, bench, status.new)
        outdated = await outdated_pointers(bench, [n for n in status.moved_submodules if n not in wanted])
        moved = [name for name in status.moved_submodules if name not in outdated]
        links = await asyncio.to_thread(_links_among, own.top, new, wanted)
        names = [*status.edited, *moved, *(name for name in new if name not in links)]
        tree = await write_tree(bench, own, index, names)
        if links:
            # A rule such as `node_modules/` matches no link, so git would commit it.
            meant = {name[:-1] for name in await ignored_by(bench, tree, (f"{link}/" for link in links))}
            left_out |= dict.fromkeys(sorted(meant), "link")
            tree = await write_tree(bench, own, index, sorted(links - meant))
    left_out |= dict.fromkeys(outdated, "outdated")
    return Snapshot(tree, left_out, status.ignored)


def _sort_new_files(bench: Bench, names: list[str]) -> tuple[list[str], dict[str, Reason]]:
    """Returns the files to take in, and what is left out."""
    space = bench.space
    copied, wanted = set(space.included), set(space.wanted)
    copied_folders = tuple(name for name in copied if name.endswith("/"))
    wanted_folders = tuple(name for name in wanted if name.endswith("/"))
    crowded = _crowded_folders([name for name in names if not name.startswith(wanted_folders)])
    taken: list[str] = []
    left_out: dict[str, Reason] = dict.fromkeys(crowded, "crowded")
    for name in names:
        if name.startswith(crowded) and not name.startswith(wanted_folders):
            continue
        if name.endswith("/"):
            left_out[name] = "repository"
        elif name in copied or name.startswith(copied_folders):
            left_out[name] = "copied"
        elif _size_of(f"{space.path}/{name}") > LARGEST_NEW_FILE and shown(name) not in wanted:
            left_out[name] = "large"
        else:
            taken.append(name)
    return taken, left_out


def _crowded_folders(names: list[str], parent: str = "") -> tuple[str, ...]:
    """The innermost folders that hold too many of these files. A dependency folder counts as one."""
    if len(names) <= MOST_NEW_FILES:
        return ()
    counts = Counter(name[: name.find("/", len(parent)) + 1] for name in names)
    crowded: list[str] = []
    for folder in (folder for folder, count in counts.items() if folder and count > MOST_NEW_FILES):
        inside = [name for name in names if name.startswith(folder)]
        deeper = () if is_generated(folder) else _crowded_folders(inside, folder)
        others = sum(not name.startswith(deeper) for name in inside)
        crowded += [folder] if others > MOST_NEW_FILES else deeper
    return tuple(crowded)


def _links_among(top: Path, names: list[str], wanted: set[str]) -> set[str]:
    return {name for name in names if shown(name) not in wanted and (top / name).is_symlink()}


def _size_of(path: str) -> int:
    try:
        return os.lstat(path).st_size
    except FileNotFoundError:
        return 0


async def hidden_edits(bench: Bench) -> dict[str, Reason]:
    """The edits that flags in the index keep out of a snapshot."""
    own = bench.own
    if is_true(bench.config.get("core.ignorestat")):
        return {}
    flagged = {name for name in await read_hiding_flags(bench, own) if shown(name) not in bench.space.wanted}
    if not flagged:
        return {}
    with bench.scratch_index(own) as index:
        await clear_flags(bench, own, index, sorted(flagged))
        status = await read_status(bench, own, index, "--untracked-files=no")
    return {name: "flagged" for name in status.edited if name in flagged}
