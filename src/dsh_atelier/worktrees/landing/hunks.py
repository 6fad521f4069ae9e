"""The changed stretches of lines between two versions of a file."""

import bisect
import io
import re
from collections.abc import Iterable
from dataclasses import dataclass

from dsh_atelier.base.git import nul_separated
from dsh_atelier.worktrees.review.bench import Bench
from dsh_atelier.worktrees.review.trees import Edit, Entry, read_blobs

# As git's merge compares, so that both see the same hunks.
_OPTIONS = ("-p", "-U0", "--diff-algorithm=histogram", "--no-indent-heuristic", "--no-renames", "--no-prefix")
_FILE_HEADER = re.compile(rb"^diff --git (\d+) \d+$", re.MULTILINE)
_HUNK = re.compile(rb"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@.*\n((?:[-+\\].*\n)*)", re.MULTILINE)
_LINE = re.compile(rb"([-+])(.*)\n(\\.*\n)?")


@dataclass(frozen=True)
class Hunk:
    old: range
    new: range
    removed: list[bytes]
    added: list[bytes]

    def contains(self, other: "Hunk") -> bool:
        """Whether this hunk makes all of the other's change to the same file, and perhaps more."""
        covers = self.old.start <= other.old.start and other.old.stop <= self.old.stop
        remaining = iter(self.added)
        # Lines that one hunk deletes and the other rewrites are a conflict, not the same change.
        return covers and (all(line in remaining for line in other.added) if other.added else not self.added)


def touching(hunks: list[Hunk], lines: range) -> list[Hunk]:
    """Those of a file's hunks that git would find in conflict with another change to these lines."""
    first = bisect.bisect_left(hunks, lines.start, key=lambda hunk: hunk.old.stop)
    return hunks[first : bisect.bisect_right(hunks, lines.stop, key=lambda hunk: hunk.old.start)]


async def diff_lines(bench: Bench, edits: Iterable[Edit]) -> dict[Edit, list[Hunk]]:
    """The hunks of each edit. A missing file counts as empty, and a binary one has none."""
    hunks: dict[Edit, list[Hunk]] = {edit: [] for edit in edits}
    changed = [edit for edit in hunks if edit.old.oid != edit.new.oid]
    if not changed:
        return hunks
    # Two trees whose files are named by number let one git call compare them all.
    trees = []
    for side in zip(*changed, strict=True):
        listing = (f"100644 blob {entry.oid}\t{number}" for number, entry in enumerate(side) if entry.is_blob)
        trees.append((await bench.git("mktree", "-z", stdin=nul_separated(listing))).text)
    patch = (await bench.git("diff-tree", *_OPTIONS, *trees, "--")).output
    parts = _FILE_HEADER.split(patch)
    for number, part in zip(parts[1::2], parts[2::2], strict=True):
        hunks[changed[int(number)]] = [_parse(*found) for found in _HUNK.findall(part)]
    return hunks


def _parse(old_start: bytes, old_count: bytes, new_start: bytes, new_count: bytes, body: bytes) -> Hunk:
    sides: dict[bytes, list[bytes]] = {b"-": [], b"+": []}
    for sign, line, has_no_end in _LINE.findall(body):
        sides[sign].append(line if has_no_end else line + b"\n")
    return Hunk(_lines(old_start, old_count), _lines(new_start, new_count), sides[b"-"], sides[b"+"])


def _lines(start: bytes, count: bytes) -> range:
    length = int(count or 1)
    # Git numbers an empty range by the line before it.
    first = int(start) - bool(length)
    return range(first, first + length)


async def with_hunks(bench: Bench, old: Entry, hunks: list[Hunk]) -> str:
    """Store the file with these of its hunks made, and return its id."""
    content = (await read_blobs(bench, [old.oid]))[old.oid] if old.is_blob else b""
    lines = io.BytesIO(content).readlines()
    for hunk in reversed(hunks):
        lines[hunk.old.start : hunk.old.stop] = hunk.added
    return (await bench.git("hash-object", "-w", "--stdin", stdin=b"".join(lines))).text
