"""Checking a merge's result against its two sides, whatever computed it.

Lines are counted, not aligned, so this shares no assumption with the merge or with a merge driver.
"""

from collections import Counter
from typing import NamedTuple

from dsh_atelier.base.tasks import together
from dsh_atelier.worktrees.landing.hunks import diff_lines, touching
from dsh_atelier.worktrees.review.bench import Bench
from dsh_atelier.worktrees.review.trees import ABSENT, Edit, Entry, compare, read_blobs

_Lines = Counter[bytes]


class _Versions(NamedTuple):
    base: Entry
    start: Entry
    """The base with the edits that both sides share."""
    target: Entry
    task: Entry
    result: Entry

    @property
    def is_one_sides(self) -> bool:
        """Whether the result is the file of the one side that changed it, which needs no reading."""
        return (self.result == self.task and self.target in (self.base, self.start, self.task)) or (
            self.result == self.target and self.task == self.base
        )

    @property
    def stays_in_place(self) -> bool:
        return ABSENT not in (self.target.mode, self.task.mode, self.result.mode)


async def find_losses(
    bench: Bench, base: str, shared: dict[str, Entry], target: str, task: str, result: str
) -> list[str]:
    """The files in which the result lacks a change of either side, or has a change of neither."""
    edits = await together(*(compare(bench, base, side) for side in (target, task, result)))
    files = {}
    for name, (old, _) in (edits[0] | edits[1] | edits[2]).items():
        sides = (side[name].new if name in side else old for side in edits)
        files[name] = _Versions(old, shared.get(name, old), *sides)
    doubtful = {name for name, versions in files.items() if not versions.is_one_sides}
    groups = [[name] for name in doubtful if files[name].stays_in_place]
    # A renamed file takes its lines along, so all files that come or go are counted together.
    moving = [name for name, versions in files.items() if not versions.stays_in_place]
    if doubtful.intersection(moving):
        groups.append(moving)
    if not groups:
        return []
    entries = (entry for group in groups for name in group for entry in files[name])
    contents = await read_blobs(bench, (entry.oid for entry in entries if entry.is_blob))
    failed = (group for group in groups if not _adds_up([files[name] for name in group], contents))
    losses = {name for group in failed for name in group if name in doubtful}
    return sorted(losses | await _overruled(bench, {name: files[name] for name in doubtful}))


async def _overruled(bench: Bench, files: dict[str, _Versions]) -> set[str]:
    """Files whose result is one side's, although that side lacks a change of the other.

    Counting misses this where the lost line also stands elsewhere in the file.
    """
    edits = {}
    for name, (_, start, target, task, result) in files.items():
        if result in (target, task) and target.is_file and task.is_file:
            edits[name] = Edit(start, result), Edit(start, task if result == target else target)
    hunks = await diff_lines(bench, (edit for pair in edits.values() for edit in pair))
    return {
        name
        for name, (taken, other) in edits.items()
        if not all(
            any(one.contains(hunk) for one in touching(hunks[taken], hunk.old)) for hunk in hunks[other]
        )
    }


def _adds_up(group: list[_Versions], contents: dict[str, bytes]) -> bool:
    def count(entries: tuple[Entry, ...]) -> _Lines:
        lines: _Lines = Counter()
        for entry in (entry for entry in entries if entry.mode != ABSENT):
            text = contents[entry.oid] if entry.is_blob else entry.oid.encode()
            lines.update(line for line in text.splitlines() if line.strip())
            if len(group) == 1:
                lines[b"\0mode " + entry.mode.encode()] = 1
        return lines

    base, start, target, task, result = map(count, zip(*group, strict=True))
    return (
        _has_changes(base, task, target, result)
        and _has_changes(start, target, task, result)
        and result.keys() <= target.keys() | task.keys()
    )


def _has_changes(base: _Lines, side: _Lines, other: _Lines, result: _Lines) -> bool:
    """Whether the result has the lines that one side added, and none that it deleted."""
    deleted = base.keys() - side.keys()
    return side - base <= result and not any(result[line] and other[line] <= base[line] for line in deleted)
