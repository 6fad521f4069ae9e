"""Git trees as values: of a checkout's files, compared, patched and merged."""

import asyncio
import os
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from dsh_atelier.base import files
from dsh_atelier.base.errors import AtelierError
from dsh_atelier.base.git import nul_separated
from dsh_atelier.base.tasks import together
from dsh_atelier.worktrees.review.bench import Bench, Checkout

ABSENT = "000000"
SUBMODULE = "160000"
LARGEST_NEW_FILE = 500_000_000


class Entry(NamedTuple):
    mode: str
    oid: str


class Edit(NamedTuple):
    old: Entry
    new: Entry


@dataclass(frozen=True)
class Files:
    tree: str
    left_out: list[str]
    """Nested repositories, new files beyond the limit, and copied-in secrets that are no longer ignored."""


async def read_files(bench: Bench, checkout: Checkout, among: Collection[str] | None = None) -> Files:
    """All that is not ignored. Given `among`, only those new files, and edits hidden there by index flags."""
    included = set(bench.space.included if checkout.top == bench.space.path else ())
    folders = tuple(name for name in included if name.endswith("/"))

    def is_included(name: str) -> bool:
        return name in included or name.startswith(folders)

    with bench.scratch_index(checkout) as index:
        if among is not None:
            await _unhide(bench, checkout, index, among)
        # Unlike `git add`, this starts no git inside a submodule, whose config the agent can write.
        options = ("--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=dirty")
        changed: list[str] = []
        left_out: list[str] = []
        for line in (await bench.git("status", *options, at=checkout, index=index)).fields:
            name, is_new = line[3:], line.startswith("??")
            if line[1] == " " or (is_new and among is not None and name not in among):
                continue
            skipped = is_new and (name.endswith("/") or is_included(name) or _is_huge(checkout.top, name))
            (left_out if skipped else changed).append(name)
        await _add(bench, checkout, index, changed)
        return Files((await bench.git("write-tree", at=checkout, index=index)).text, left_out)


def _is_huge(top: Path, name: str) -> bool:
    try:
        return os.lstat(f"{top}/{name}").st_size > LARGEST_NEW_FILE
    except OSError:
        return False


async def _add(bench: Bench, checkout: Checkout, index: Path, names: list[str]) -> None:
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
            await bench.git(
                "update-index", *flags, "-z", "--stdin", at=checkout, index=index, stdin=nul_separated(chosen)
            )


async def read_flags(bench: Bench, checkout: Checkout) -> dict[str, str]:
    """Files that git is told to overlook: `h` if assumed unchanged, `S` for skip-worktree, `s` for both."""
    listing = (await bench.git("ls-files", "-vz", at=checkout)).fields
    return {line[2:]: line[0] for line in listing if line[0] in "hSs"}


async def hidden_edits(bench: Bench, checkout: Checkout) -> list[str]:
    flagged = await read_flags(bench, checkout)
    if not flagged:
        return []
    visible, whole = await read_files(bench, checkout, ()), await read_files(bench, checkout, flagged)
    return list(await compare(bench, visible.tree, whole.tree))


async def _unhide(bench: Bench, checkout: Checkout, index: Path, among: Collection[str]) -> None:
    flagged = [name for name in await read_flags(bench, checkout) if name in among]
    if hidden := [name for name in flagged if files.status_of(checkout.top, name)]:
        for flag in ("--no-assume-unchanged", "--no-skip-worktree"):
            await bench.git(
                "update-index", flag, "-z", "--stdin", at=checkout, index=index, stdin=nul_separated(hidden)
            )


async def read_index(bench: Bench, checkout: Checkout) -> str:
    with bench.scratch_index(checkout) as index:
        outcome = await bench.run("write-tree", at=checkout, index=index)
    if not outcome.ok and b"unmerged" in outcome.errors:
        raise AtelierError(
            f"{checkout.top} has unresolved conflicts. Resolve them first.",
            f"{checkout.top} 有未解决的冲突，请先解决。",
        )
    return outcome.checked().text


async def compare(bench: Bench, old: str, new: str) -> dict[str, Edit]:
    options = ("-r", "-z", "--raw", "--no-renames", "--no-abbrev", "--ignore-submodules=none")
    fields = (await bench.git("diff-tree", *options, old, new, "--")).fields
    return {name: edit_of(header) for header, name in zip(fields[::2], fields[1::2], strict=True)}


def edit_of(header: str) -> Edit:
    old_mode, new_mode, old_oid, new_oid, _ = header[1:].split(" ")
    return Edit(Entry(old_mode, old_oid), Entry(new_mode, new_oid))


def index_info(entries: dict[str, Entry]) -> bytes:
    """For `update-index --index-info`. Removals first, since a file may take a folder's place."""
    ordered = sorted(entries.items(), key=lambda item: item[1].mode != ABSENT)
    return nul_separated(f"{mode} {oid}\t{name}" for name, (mode, oid) in ordered)


async def patched(bench: Bench, tree: str, entries: dict[str, Entry]) -> str:
    if not entries:
        return f"{tree}^{{tree}}"
    with bench.scratch_index() as index:
        await bench.git("read-tree", tree, index=index)
        await bench.git("update-index", "-z", "--index-info", index=index, stdin=index_info(entries))
        return (await bench.git("write-tree", index=index)).text


@dataclass(frozen=True)
class Merged:
    tree: str
    """With conflict markers, if there are conflicts."""
    conflicts: list[str]


async def merge_commits(bench: Bench, ours: str, theirs: str) -> Merged:
    outcome = await bench.run(
        "merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", ours, theirs
    )
    if not outcome.fields:
        if b"usage:" in outcome.errors or b"--write-tree" in outcome.errors:
            raise AtelierError("This needs git 2.38 or later.", "此操作需要 git 2.38 或更高版本。")
        outcome.checked()
    tree, *conflicts = outcome.fields
    # A conflict between renamed folders names no file.
    return Merged(tree, conflicts or ([] if outcome.ok else ["."]))


async def merge_trees(bench: Bench, base: str, ours: str, theirs: str) -> Merged:
    root = await bench.stand_in(base)
    return await merge_commits(
        bench, *await together(bench.stand_in(ours, root), bench.stand_in(theirs, root))
    )
