"""The states that a space's files went through, turn by turn."""

from datetime import UTC, datetime
from typing import Literal

from pydantic import BaseModel, TypeAdapter

from dsh_atelier.base.errors import NotFoundError
from dsh_atelier.base.paths import write_atomically
from dsh_atelier.worktrees.review.bench import Bench
from dsh_atelier.worktrees.review.standing import base_tip, find_base
from dsh_atelier.worktrees.review.trees import compare, read_files

Cause = Literal["start", "turn", "between", "rewind"]


class Checkpoint(BaseModel):
    number: int
    cause: Cause
    """`between` is whatever changed the files outside a turn."""
    prompt: str
    at: datetime
    head: str
    base: str
    """The commit from which the space's work counted then."""
    before: str
    tree: str
    files: int


_CHECKPOINTS = TypeAdapter(list[Checkpoint])


def list_checkpoints(bench: Bench) -> list[Checkpoint]:
    file = bench.folder / "checkpoints.json"
    return _CHECKPOINTS.validate_json(file.read_bytes()) if file.exists() else []


def find_checkpoint(bench: Bench, number: int) -> Checkpoint:
    for checkpoint in list_checkpoints(bench):
        if checkpoint.number == number:
            return checkpoint
    raise NotFoundError(f"There is no checkpoint {number}.", f"检查点 {number} 不存在。")


async def take_checkpoint(bench: Bench, cause: Cause, prompt: str = "") -> Checkpoint:
    """Returns the one that holds the files now; it is new only if they changed. Hold the space's lock."""
    tree, earlier = (await read_files(bench, bench.own)).tree, list_checkpoints(bench)
    if earlier and earlier[-1].tree == tree:
        return earlier[-1]
    before = earlier[-1].tree if earlier else bench.space.base
    await bench.retain(tree, before)
    head = (await bench.space.head()).commit
    checkpoint = Checkpoint(
        number=len(earlier),
        cause=cause if earlier or cause == "turn" else "start",
        prompt=" ".join(prompt.split()),
        at=datetime.now(UTC),
        head=head,
        base=await find_base(bench, head, await base_tip(bench)),
        before=before,
        tree=tree,
        files=len(await compare(bench, before, tree)),
    )
    write_atomically(
        bench.folder / "checkpoints.json", _CHECKPOINTS.dump_json([*earlier, checkpoint]).decode()
    )
    return checkpoint
