"""What is left of an edit to one file in later versions of that file."""

import io
import re
from typing import NamedTuple

from dsh_atelier.worktrees.review.bench import Bench
from dsh_atelier.worktrees.review.trees import ABSENT, Edit, Entry

_HEADER = re.compile(rb"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)


class _Hunk(NamedTuple):
    old: slice
    new: slice


async def remainder(bench: Bench, edit: Edit, versions: list[Entry]) -> Entry:
    """The edit's result, without the parts that any version has put back. One changed again stays."""
    old, new = edit
    if all(version == new for version in versions):
        return new
    if not all(entry.mode.startswith("100") for entry in (old, new, *versions)):
        return new if all((version.mode == ABSENT) == (new.mode == ABSENT) for version in versions) else old
    mode = old.mode if any(version.mode == old.mode for version in versions) else new.mode
    kept = whole = await _hunks(bench, old, new)
    for version in versions:
        from_old, from_new = await _hunks(bench, old, version), await _hunks(bench, new, version)
        gone = {line for hunk in from_new for line in range(hunk.old.start, hunk.old.stop)}
        kept = [
            hunk
            for hunk in kept
            if _mostly_survives(hunk.new, gone) or any(_covers(other.old, hunk.old) for other in from_old)
        ]
    if kept == whole or not kept:
        return Entry(mode, (new if kept else old).oid)
    lines, new_lines = [
        io.BytesIO((await bench.git("cat-file", "blob", entry.oid)).output).readlines() for entry in edit
    ]
    for hunk in reversed(kept):
        lines[hunk.old] = new_lines[hunk.new]
    return Entry(mode, (await bench.git("hash-object", "-w", "--stdin", stdin=b"".join(lines))).text)


async def _hunks(bench: Bench, old: Entry, new: Entry) -> list[_Hunk]:
    options = ("--no-ext-diff", "--no-textconv", "--no-color", "--text", "-U0", "--inter-hunk-context=0")
    patch = (await bench.git("diff", *options, old.oid, new.oid, "--")).output
    return [_Hunk(_lines(*header[:2]), _lines(*header[2:])) for header in _HEADER.findall(patch)]


def _lines(start: bytes, count: bytes) -> slice:
    length = int(count or 1)
    # Git numbers an empty range by the line before it.
    first = int(start) - bool(length)
    return slice(first, first + length)


def _mostly_survives(added: slice, gone: set[int]) -> bool:
    lines = range(added.start, added.stop)
    return 2 * len(gone.intersection(lines)) < len(lines)


def _covers(later: slice, earlier: slice) -> bool:
    """Whether a later change takes in all the lines that an earlier one replaced."""
    if earlier.start == earlier.stop:
        return bool(later.start < earlier.start < later.stop) or later == earlier
    return bool(later.start <= earlier.start and earlier.stop <= later.stop)
