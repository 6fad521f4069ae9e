"""Uncommitted content that both the space and the main checkout have had: carried in, or applied.

It is the better merge base for those files. With it, such work is not applied twice, and a further edit to it
is no conflict.
"""

import json

from dsh_atelier.base.paths import write_atomically
from dsh_atelier.worktrees.review.bench import Bench
from dsh_atelier.worktrees.review.trees import Edit, Entry, compare, patched

Common = dict[str, Edit]
"""By path: the entry of the base commit at the time, and the one that both sides had."""


def parse_common(stored: dict[str, list[list[str]]]) -> Common:
    return {name: Edit(Entry(*old), Entry(*new)) for name, (old, new) in stored.items()}


def read_common(bench: Bench) -> Common:
    file = bench.folder / "common.json"
    return parse_common(json.loads(file.read_bytes())) if file.exists() else {}


def write_common(bench: Bench, common: Common) -> None:
    write_atomically(bench.folder / "common.json", json.dumps(common))


async def still_common(bench: Bench, base: str, other: str) -> dict[str, Entry]:
    """Not for a file that the user has put back since, nor for one whose base has moved on."""
    common = read_common(bench)
    edits = await compare(bench, base, other) if common else {}
    return {name: edit.new for name, edit in common.items() if name in edits and edits[name].old == edit.old}


async def common_base(bench: Bench, base: str, other: str) -> str:
    return await patched(bench, base, await still_common(bench, base, other))
