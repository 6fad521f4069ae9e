"""Changed files, and the diff of each."""

import re
from dataclasses import dataclass
from typing import Annotated

from pydantic import StringConstraints

from dsh_atelier.base.text import Text
from dsh_atelier.worktrees.review.bench import Bench
from dsh_atelier.worktrees.review.names import shown
from dsh_atelier.worktrees.review.snapshot import take_snapshot
from dsh_atelier.worktrees.review.trees import FIND_RENAMES, LINK, SUBMODULE, edit_of

ObjectId = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{40,64}$")]

LARGEST_DIFFED_FILE = 2_000_000
MOST_DIFF_LINES = 3000
_MOST_LINE_CHARACTERS = 2000
_HUNK = re.compile(r"@@ -(\d+)(?:,\d+)? \+(\d+)")


@dataclass
class Change:
    path: str
    status: str
    """Git's letter: A, D, M, R or T."""
    renamed_from: str | None
    added: int | None
    """None for a binary or very large file."""
    removed: int | None
    before: str | None
    after: str | None
    mode: str | None
    """The new mode, where only that tells what changed."""
    uncommitted: bool = False
    inherited: bool = False
    """Changed only by commits that were there when the task began."""


@dataclass(frozen=True)
class FileDiff:
    lines: list[tuple[int | None, int | None, str]]
    """The old and new line number, and the line as git prints it."""
    note: Text | None = None


async def list_changes(bench: Bench, old: str, new: str) -> list[Change]:
    options = ("-r", "-z", *FIND_RENAMES, "--raw", "--numstat", "--no-abbrev", "--ignore-submodules=none")
    limit = ("-c", f"core.bigFileThreshold={LARGEST_DIFFED_FILE}")
    fields = iter((await bench.git(*limit, "diff-tree", *options, old, new, "--")).fields)
    changes: list[Change] = []
    counted = 0
    for field in fields:
        if field.startswith(":"):
            (before, after), status = edit_of(field), field.rpartition(" ")[2][0]
            source = shown(next(fields)) if status == "R" else None
            oids = [side.oid if side.is_blob else None for side in (before, after)]
            tells = after.mode in (SUBMODULE, LINK) or (status in "MT" and before.mode != after.mode)
            path = shown(next(fields))
            changes.append(
                Change(path, status, source, None, None, oids[0], oids[1], after.mode if tells else None)
            )
            continue
        added, removed, name = field.split("\t", 2)
        if not name:
            next(fields), next(fields)
        if added != "-":
            changes[counted].added, changes[counted].removed = int(added), int(removed)
        counted += 1
    return changes


async def diff_file(bench: Bench, before: str | None, after: str | None) -> FileDiff:
    empty = (await bench.git("hash-object", "-w", "--stdin", stdin=b"")).text
    sides = (before or empty, after or empty)
    # A review stores nothing, so an edit that no checkpoint holds yet is read from the files again.
    if not await bench.existing(sides[1:]):
        await take_snapshot(bench)
    if len(await bench.existing(sides)) < len(set(sides)):
        return FileDiff([], Text("This file has changed again. Refresh.", "此文件又有变化，请刷新。"))
    sizes = [int((await bench.git("cat-file", "-s", side)).text) for side in sides]
    if max(sizes) > LARGEST_DIFFED_FILE:
        return FileDiff([], Text("This file is too large to show here.", "文件过大，无法在此显示。"))
    patch = await bench.git("diff", "--no-ext-diff", "--no-textconv", "--no-color", "-U3", *sides, "--")
    header, found, body = patch.output.decode(errors="replace").partition("\n@@")
    if not found:
        binary = Text("This is a binary file.", "这是二进制文件。")
        return FileDiff(
            [], binary if "Binary files" in header else Text("No line changed.", "没有行发生变化。")
        )
    rows = f"@@{body}".split("\n")[:-1]
    lines: list[tuple[int | None, int | None, str]] = []
    old = new = 0
    for row in rows[:MOST_DIFF_LINES]:
        if hunk := _HUNK.match(row):
            old, new = int(hunk[1]) - 1, int(hunk[2]) - 1
        in_old, in_new = row[:1] in " -", row[:1] in " +"
        old, new = old + in_old, new + in_new
        text = row if len(row) <= _MOST_LINE_CHARACTERS else f"{row[:_MOST_LINE_CHARACTERS]}…"
        lines.append((old if in_old else None, new if in_new else None, text))
    more = len(rows) - len(lines)
    return FileDiff(
        lines, Text(f"{more:,} more lines are not shown.", f"另有 {more:,} 行未显示。") if more else None
    )
