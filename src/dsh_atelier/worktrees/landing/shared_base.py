"""The tree to merge from when work has crossed before.

An edit that is part of the merge base does not arrive twice, and the task can change it further without a
conflict. That is safe only for an edit that the target provably has, line for line. Any other is merged as
if it had never crossed, so it arrives again or conflicts.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

from dsh_atelier.base.tasks import together
from dsh_atelier.worktrees.landing.common import Shared, common_on
from dsh_atelier.worktrees.landing.hunks import Hunk, diff_lines, touches, with_hunks
from dsh_atelier.worktrees.review.bench import Bench
from dsh_atelier.worktrees.review.trees import ABSENT, Entry, compare


@dataclass
class SharedBase:
    entries: dict[str, Entry] = field(default_factory=dict)
    """Where it differs from the base commit."""
    discarded: set[str] = field(default_factory=set)
    """Files in which the target lacks an edit that it had, and that the task still has."""
    taken_back: set[str] = field(default_factory=set)
    """Files from which the merge removes applied work that the task has dropped."""
    rewritten: set[str] = field(default_factory=set)
    """Files in which the task has changed edits that the user carried in."""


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


async def find_shared_base(bench: Bench, base: str, target: str, task: str, committed: str) -> SharedBase:
    """`committed` is the target's commit. What it holds is the user's, and the task cannot take it back."""
    found, common = SharedBase(), await common_on(bench, base)
    if not common:
        return found
    edits = await together(*(compare(bench, base, side) for side in (target, task, committed)))
    for name, shared in common.items():
        sides = _Sides(*(side[name].new if name in side else shared.edit.old for side in edits))
        part = await _shared_part(bench, shared, sides)
        if part.entry != shared.edit.old:
            found.entries[name] = part.entry
        if part.discarded:
            found.discarded.add(name)
        if part.taken_back:
            found.taken_back.add(name)
        if part.rewritten:
            found.rewritten.add(name)
    return found


async def _shared_part(bench: Bench, shared: Shared, sides: _Sides) -> _Part:
    old, new = shared.edit
    if sides.target == old:
        return _Part(old, discarded=sides.task != old)
    if sides.target == sides.task == new:
        return _Part(new)
    is_text = new.is_file and sides.target.is_file and (old.is_file or old.mode == ABSENT)
    if is_text and (hunks := await diff_lines(bench, old, new)):
        return await _shared_lines(bench, shared, sides, hunks)
    if sides.target != new:
        return _Part(old)
    is_tasks = shared.origin == "task" and sides.committed == old
    if sides.task == old:
        return _Part(new, taken_back=True) if is_tasks else _Part(old)
    # Deleting the user's file, or bringing back one that they deleted, is no edit of their work.
    if not is_tasks and shared.origin != "conflict" and ABSENT in (new.mode, sides.task.mode):
        return _Part(old)
    return _Part(new, rewritten=shared.origin == "user")


async def _shared_lines(bench: Bench, shared: Shared, sides: _Sides, hunks: list[Hunk]) -> _Part:
    old, new = shared.edit
    in_target, in_task, in_commit, since, users = await together(
        *(diff_lines(bench, old, side) for side in sides),
        diff_lines(bench, new, sides.task),
        diff_lines(bench, *(shared.carried or shared.edit if shared.origin == "user" else (old, old))),
    )
    part, kept = _Part(old), []
    for hunk in hunks:
        task_has_some = any(touches(hunk.old, other.old) for other in in_task)
        is_committed = any(other.contains(hunk) for other in in_commit)
        later = [other for other in since if touches(hunk.new, other.old)]
        if not any(other.contains(hunk) for other in in_target):
            part.discarded |= task_has_some
        elif not task_has_some:
            if shared.origin == "task" and not is_committed:
                part.taken_back = True
                kept.append(hunk)
        elif shared.origin == "conflict" or not _takes_back(later, [hunk] if is_committed else users):
            part.rewritten |= any(_added_by(users) & set(other.removed) for other in later)
            kept.append(hunk)
    if kept:
        has_new_mode = old.mode == ABSENT or sides.target.mode == sides.task.mode == new.mode
        part.entry = Entry(new.mode if has_new_mode else old.mode, await with_hunks(bench, old, kept))
    return part


def _takes_back(later: list[Hunk], users: list[Hunk]) -> bool:
    """Whether the later hunks delete lines that the user added, or bring back lines that the user removed."""
    removed = {line for hunk in users for line in hunk.removed if line.strip()} - _added_by(users)
    return any(
        removed & set(hunk.added) if hunk.added else _added_by(users) & set(hunk.removed) for hunk in later
    )


def _added_by(hunks: list[Hunk]) -> set[bytes]:
    return {line for hunk in hunks for line in hunk.added if line.strip()}
