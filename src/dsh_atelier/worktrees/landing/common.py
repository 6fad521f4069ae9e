"""The record of uncommitted edits that have crossed between the space and the main checkout.

It says only that both sides once had an edit. `shared_base.py` finds out what they still have.
"""

import json
from typing import Any, Literal, NamedTuple

from dsh_atelier.base.git import GitError
from dsh_atelier.base.paths import write_atomically
from dsh_atelier.worktrees.review.bench import Bench
from dsh_atelier.worktrees.review.checkpoints import list_checkpoints
from dsh_atelier.worktrees.review.records import read_record
from dsh_atelier.worktrees.review.trees import Edit, Entry, compare, merge_trees, patched

Origin = Literal["task", "user", "conflict"]
"""Whose edit it is. That of a `conflict` is the user's, brought into the space to be resolved there."""


class Shared(NamedTuple):
    edit: Edit
    """From the base commit's entry at the time."""
    origin: Origin
    carried: Edit | None = None
    """The user's own part, once the task has added to it."""

    @classmethod
    def parse(cls, stored: list[Any]) -> "Shared":
        # Format 1 has no third value.
        carried = stored[2] if len(stored) > 2 else None
        return cls(_parse_edit(stored[0]), stored[1], carried and _parse_edit(carried))

    @property
    def blobs(self) -> list[str]:
        return [entry.oid for entry in (*self.edit, *(self.carried or ())) if entry.is_blob]


Common = dict[str, Shared]


def _parse_edit(stored: list[list[str]]) -> Edit:
    return Edit(*(Entry(*entry) for entry in stored))


def read_common(bench: Bench) -> Common:
    def parse(content: bytes) -> Common:
        return {name: Shared.parse(stored) for name, stored in json.loads(content).items()}

    return read_record(bench.folder, bench.folder / "common.json", parse) or {}


def amend_common(bench: Bench, changes: dict[str, Shared | None]) -> None:
    if changes:
        common = {name: shared for name, shared in (read_common(bench) | changes).items() if shared}
        write_atomically(bench.folder / "common.json", json.dumps(common), durable=True)


async def retain_common(bench: Bench, changes: dict[str, Shared | None]) -> None:
    """Keep the files' contents that these entries name."""
    if blobs := [oid for shared in changes.values() if shared for oid in shared.blobs]:
        await bench.retain(blobs, [checkpoint.tree for checkpoint in list_checkpoints(bench)[-1:]])


def after_apply(common: Common, applied: dict[str, Edit], users: dict[str, Edit]) -> dict[str, Shared | None]:
    """`users` are the main checkout's own edits that the task happens to have too."""
    changes: dict[str, Shared | None] = dict.fromkeys(common)
    for name, edit in applied.items():
        earlier = common.get(name)
        carried = users.get(name)
        if earlier and earlier.origin != "task":
            carried = earlier.carried or earlier.edit
        changes[name] = Shared(edit, "user", carried) if carried else Shared(edit, "task")
    return {name: shared for name, shared in changes.items() if shared != common.get(name)}


async def common_on(bench: Bench, base: str) -> Common:
    """The record, with each edit moved onto this commit. One that does not fit there is left out."""
    common = read_common(bench)
    try:
        then = await patched(bench, base, {name: shared.edit.old for name, shared in common.items()})
        now = await patched(bench, base, {name: shared.edit.new for name, shared in common.items()})
        if not common or not await compare(bench, then, base):
            return common
        merged = await merge_trees(bench, then, base, now)
    except GitError:
        # Git has pruned what the record names. Without it there are more conflicts, and nothing is lost.
        return {}
    edits = await compare(bench, base, merged.tree)
    usable = (common.keys() & edits.keys()) - set(merged.conflicts)
    return {name: common[name]._replace(edit=edits[name]) for name in usable}


async def dropped_since_apply(bench: Bench, base: str, tree: str) -> list[str]:
    """Files whose applied edits the task no longer has. The next apply takes those back."""
    common = await common_on(bench, base)
    applied = {name for name, shared in common.items() if shared.origin == "task"}
    return sorted(applied - (await compare(bench, base, tree)).keys()) if applied else []
