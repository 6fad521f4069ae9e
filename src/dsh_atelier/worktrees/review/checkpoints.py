"""The states that a space's files went through, turn by turn."""

from datetime import UTC, datetime
from typing import Literal

from pydantic import BaseModel, TypeAdapter

from dsh_atelier.base.errors import NotFoundError
from dsh_atelier.base.git import GitError
from dsh_atelier.base.paths import write_atomically
from dsh_atelier.worktrees.review.bench import Bench
from dsh_atelier.worktrees.review.keeper import keep
from dsh_atelier.worktrees.review.records import read_record
from dsh_atelier.worktrees.review.snapshot import take_snapshot
from dsh_atelier.worktrees.review.standing import read_standing
from dsh_atelier.worktrees.review.trees import count_changes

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
    return read_record(bench.folder, bench.folder / "checkpoints.json", _CHECKPOINTS.validate_json) or []


def find_checkpoint(bench: Bench, number: int) -> Checkpoint:
    for checkpoint in list_checkpoints(bench):
        if checkpoint.number == number:
            return checkpoint
    raise NotFoundError(f"There is no checkpoint {number}.", f"检查点 {number} 不存在。")


async def take_checkpoint(bench: Bench, cause: Cause, prompt: str = "") -> Checkpoint:
    """Returns the one that holds the files now; it is new only if they changed. Hold the space's lock."""
    tree, earlier = (await take_snapshot(bench)).tree, list_checkpoints(bench)
    if earlier and earlier[-1].tree == tree:
        return earlier[-1]
    standing = await read_standing(bench)
    head = standing.head.commit
    before = earlier[-1].tree if earlier else bench.space.base
    await keep(bench, head, standing.base, bench.space.base)
    try:
        files = await count_changes(bench, before, tree)
        await bench.retain([tree], [before, head])
    except GitError:
        # Git has pruned a part of the last state. That must not end the checkpoints for good.
        before, files = head, await count_changes(bench, head, tree)
        await bench.retain([tree], [head])
    checkpoint = Checkpoint(
        number=len(earlier),
        cause=cause if earlier or cause == "turn" else "start",
        prompt=" ".join(prompt.split()),
        at=datetime.now(UTC),
        head=head,
        base=standing.base,
        before=before,
        tree=tree,
        files=files,
    )
    text = _CHECKPOINTS.dump_json([*earlier, checkpoint]).decode()
    write_atomically(bench.folder / "checkpoints.json", text, durable=True)
    return checkpoint
