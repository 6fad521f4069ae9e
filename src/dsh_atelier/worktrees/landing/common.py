"""Uncommitted content that both the space and the main checkout have had: carried in, applied, or resolved.

As far as both still have it, it is the better merge base. With it, such work is not applied twice, and a
further edit to it is no conflict.
"""

import json
from typing import Any, Literal, NamedTuple

from dsh_atelier.base.paths import write_atomically
from dsh_atelier.worktrees.landing.remainder import remainder
from dsh_atelier.worktrees.review.bench import Bench
from dsh_atelier.worktrees.review.trees import Edit, Entry, compare, merge_trees, patched

Origin = Literal["task", "user", "conflict"]
"""Whose content it is. That of a `conflict` is the user's, brought into the space to be resolved there."""


class Shared(NamedTuple):
    edit: Edit
    """From the base commit's entry at the time."""
    origin: Origin


Common = dict[str, Shared]


def parse_common(stored: dict[str, Any]) -> Common:
    return {
        name: Shared(Edit(Entry(*old), Entry(*new)), origin) for name, ((old, new), origin) in stored.items()
    }


def read_common(bench: Bench) -> Common:
    file = bench.folder / "common.json"
    return parse_common(json.loads(file.read_bytes())) if file.exists() else {}


def write_common(bench: Bench, common: Common) -> None:
    write_atomically(bench.folder / "common.json", json.dumps(common))


def after_apply(common: Common, applied: dict[str, Edit]) -> Common:
    users = {name for name, shared in common.items() if shared.origin != "task"}
    return {name: Shared(edit, "user" if name in users else "task") for name, edit in applied.items()}


async def still_common(bench: Bench, base: str, main: str, task: str) -> dict[str, Entry]:
    """Without what the main checkout has discarded. The task can take back its own, but not the user's."""
    common = read_common(bench)
    if not common:
        return {}
    in_main, in_task = await compare(bench, base, main), await compare(bench, base, task)
    entries = {}
    for name, edit in (await _moved_onto(bench, base, common)).items():
        sides = [in_main] if common[name].origin == "task" else [in_main, in_task]
        if all(name in side for side in sides):
            entries[name] = await remainder(bench, edit, [side[name].new for side in sides])
    return entries


async def common_base(bench: Bench, base: str, main: str, task: str) -> str:
    return await patched(bench, base, await still_common(bench, base, main, task))


async def _moved_onto(bench: Bench, base: str, common: Common) -> dict[str, Edit]:
    edits = {name: shared.edit for name, shared in common.items()}
    then = await patched(bench, base, {name: edit.old for name, edit in edits.items()})
    if not await compare(bench, then, base):
        return edits
    shared = await patched(bench, base, {name: edit.new for name, edit in edits.items()})
    merged = await merge_trees(bench, then, f"{base}^{{tree}}", shared)
    usable = common.keys() - set(merged.conflicts)
    return {name: edit for name, edit in (await compare(bench, base, merged.tree)).items() if name in usable}
