"""The changed stretches of lines between two versions of a file."""

import io
import re
from dataclasses import dataclass

from dsh_atelier.worktrees.review.bench import Bench
from dsh_atelier.worktrees.review.trees import Entry, read_blobs

_HEADER = re.compile(rb"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)
# As git's merge compares, so that both see the same hunks.
_DIFF = ("diff", "--diff-algorithm=histogram", "--no-indent-heuristic", "-U0", "--inter-hunk-context=0")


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


def touches(one: range, other: range) -> bool:
    """Whether git would find changes to these lines in conflict."""
    return one.start <= other.stop and other.start <= one.stop


async def diff_lines(bench: Bench, old: Entry, new: Entry) -> list[Hunk]:
    """A missing file counts as empty, and a binary one has no hunks."""
    if old.oid == new.oid:
        return []
    oids = [side.oid if side.is_blob else await _store(bench, b"") for side in (old, new)]
    patch = await bench.git(*_DIFF, "--no-ext-diff", "--no-textconv", "--no-color", *oids, "--")
    ranges = [(_lines(*header[:2]), _lines(*header[2:])) for header in _HEADER.findall(patch.output)]
    if not ranges:
        return []
    contents = await read_blobs(bench, oids)
    before, after = (io.BytesIO(contents[oid]).readlines() for oid in oids)
    return [Hunk(a, b, before[a.start : a.stop], after[b.start : b.stop]) for a, b in ranges]


async def with_hunks(bench: Bench, old: Entry, hunks: list[Hunk]) -> str:
    """Store the file with these of its hunks made, and return its id."""
    content = (await read_blobs(bench, [old.oid]))[old.oid] if old.is_blob else b""
    lines = io.BytesIO(content).readlines()
    for hunk in reversed(hunks):
        lines[hunk.old.start : hunk.old.stop] = hunk.added
    return await _store(bench, b"".join(lines))


async def _store(bench: Bench, content: bytes) -> str:
    return (await bench.git("hash-object", "-w", "--stdin", stdin=content)).text


def _lines(start: bytes, count: bytes) -> range:
    length = int(count or 1)
    # Git numbers an empty range by the line before it.
    first = int(start) - bool(length)
    return range(first, first + length)
