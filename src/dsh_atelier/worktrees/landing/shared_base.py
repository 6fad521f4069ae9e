"""The tree to merge from when work has crossed before.

An edit that is part of the merge base does not arrive twice, and the task can change it further without a
conflict. That is safe only for an edit that the target provably has, line for line. Any other is merged as
if it had never crossed, so it arrives again or conflicts.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from dsh_atelier.base.tasks import together
from dsh_atelier.worktrees.landing.common import Shared, common_on
from dsh_atelier.worktrees.landing.hunks import Hunk, diff_lines, touching, with_hunks
from dsh_atelier.worktrees.review.bench import Bench
from dsh_atelier.worktrees.review.trees import ABSENT, Edit, Entry, compare


@dataclass
class SharedBase:
    entries: dict[str, Entry] = field(default_factory=dict)
    """Where it differs from the base commit."""
    discarded: set[str] = field(default_factory=set)
    """Files in which the target lacks an edit that it had, and that the task still has."""
    taken_back: set[str] = field(default_factory=set)
    """Files from which the merge removes applied work that the task has dropped."""
    rewritten: set[str] = field(default_factory=set)
    """Files in which the task's version replaces lines of the user's."""
    scattered: set[str] = field(default_factory=set)
    """Files in which the target has some of an edit's lines elsewhere, so that a merge would repeat them."""


class _Sides(NamedTuple):
    target: Entry
    task: Entry
    committed: Entry


@dataclass
class _Part:
    """What counts as shared of one file's edit."""

    entry: Entry
    discarded: bool = False
    taken_back: bool = False
    rewritten: bool = False
    scattered: bool = False


async def find_shared_base(bench: Bench, base: str, target: str, task: str, committed: str) -> SharedBase:
    """`committed` is the target's commit. What it holds is the user's, and the task cannot take it back."""
    found, common = SharedBase(), await common_on(bench, base)
    if not common:
        return found
    edits = await together(*(compare(bench, base, side) for side in (target, task, committed)))
    files = {
        name: (shared, _Sides(*(side[name].new if name in side else shared.edit.old for side in edits)))
        for name, shared in common.items()
    }
    diffs = await diff_lines(bench, (edit for file in files.values() for edit in _to_compare(*file)))
    for name, (shared, sides) in files.items():
        if (hunks := [diffs[edit] for edit in _to_compare(shared, sides)]) and hunks[0]:
            part = await _shared_lines(bench, shared, sides, hunks)
        else:
            part = _shared_whole(shared, sides)
        if part.entry != shared.edit.old:
            found.entries[name] = part.entry
        if part.discarded:
            found.discarded.add(name)
        if part.taken_back:
            found.taken_back.add(name)
        if part.rewritten:
            found.rewritten.add(name)
        if part.scattered:
            found.scattered.add(name)
    return found


def _to_compare(shared: Shared, sides: _Sides) -> list[Edit]:
    """The edits whose lines decide on a file, or none if the file is decided as a whole."""
    old, new = shared.edit
    is_text = new.is_file and sides.target.is_file and (old.is_file or old.mode == ABSENT)
    if not is_text or sides.target == old or sides.target == sides.task == new:
        return []
    users = (shared.carried or shared.edit) if shared.origin != "task" else Edit(old, old)
    return [shared.edit, *(Edit(old, side) for side in sides), Edit(new, sides.task), users]


def _shared_whole(shared: Shared, sides: _Sides) -> _Part:
    old, new = shared.edit
    if sides.target != new:
        return _Part(old, discarded=sides.target == old != sides.task)
    if sides.task == new:
        return _Part(new)
    is_tasks = shared.origin == "task" and sides.committed == old
    if sides.task == old:
        return _Part(new, taken_back=True) if is_tasks else _Part(old)
    # Deleting the user's file, or bringing back one that they deleted, is no edit of their work.
    if not is_tasks and shared.origin != "conflict" and ABSENT in (new.mode, sides.task.mode):
        return _Part(old)
    return _Part(new, rewritten=shared.origin != "task")


async def _shared_lines(bench: Bench, shared: Shared, sides: _Sides, diffs: list[list[Hunk]]) -> _Part:
    old, new = shared.edit
    hunks, in_target, in_task, in_commit, since, users = diffs
    added = _text(line for hunk in users for line in hunk.added)
    removed = _text(line for hunk in users for line in hunk.removed)
    # Lines such as a closing brace say nothing of where an edit went.
    crossed = Counter(line for hunk in hunks for line in hunk.added)
    telling = {line for hunk in in_target for line in _text(hunk.added) if crossed[line] == 1}
    part, kept = _Part(old), []
    for hunk in hunks:
        task_has_some = bool(touching(in_task, hunk.old))
        is_committed = any(other.contains(hunk) for other in touching(in_commit, hunk.old))
        later = touching(since, hunk.new)
        guarded = (_text(hunk.added), _text(hunk.removed)) if is_committed else (added, removed)
        if not any(other.contains(hunk) for other in touching(in_target, hunk.old)):
            part.discarded |= task_has_some
            in_place = {line for other in touching(in_target, hunk.old) for line in other.added}
            part.scattered |= task_has_some and bool(telling.intersection(hunk.added) - in_place)
        elif not task_has_some:
            if shared.origin == "task" and not is_committed:
                part.taken_back = True
                kept.append(hunk)
        elif shared.origin == "conflict" or not _takes_back(later, *guarded):
            part.rewritten |= any(added & (set(other.removed) - set(other.added)) for other in later)
            kept.append(hunk)
    if kept:
        has_new_mode = old.mode == ABSENT or sides.target.mode == sides.task.mode == new.mode
        oid = new.oid if kept == hunks else await with_hunks(bench, old, kept)
        part.entry = Entry(new.mode if has_new_mode else old.mode, oid)
    return part


def _takes_back(later: list[Hunk], added: set[bytes], removed: set[bytes]) -> bool:
    """Whether the later hunks only delete lines that the user added, or bring back removed ones."""
    return any(
        (set(hunk.added) & removed) - added if hunk.added else added & set(hunk.removed) for hunk in later
    )


def _text(lines: Iterable[bytes]) -> set[bytes]:
    """A blank line is nobody's in particular."""
    return {line for line in lines if line.strip()}
