"""Putting a space's files back as at a checkpoint. Commits and the index stay."""

import contextlib

from dsh_atelier.base.errors import AtelierError
from dsh_atelier.base.text import Text, joined
from dsh_atelier.worktrees.landing.common import read_common
from dsh_atelier.worktrees.landing.journal import Move
from dsh_atelier.worktrees.landing.moves import make_moves
from dsh_atelier.worktrees.review.bench import Bench
from dsh_atelier.worktrees.review.checkpoints import Checkpoint, find_checkpoint, take_checkpoint
from dsh_atelier.worktrees.review.names import naming
from dsh_atelier.worktrees.review.standing import read_standing
from dsh_atelier.worktrees.review.trees import ABSENT, compare, ignored_by, merge_trees, patched


async def rewind(bench: Bench, number: int) -> Text:
    wanted, standing = find_checkpoint(bench, number), await read_standing(bench)
    now = await take_checkpoint(bench, "between")
    tree, notes = await _on_base(bench, wanted, standing.base)
    tree = await _sparing_ignored(bench, now.tree, tree)
    edits = await compare(bench, now.tree, tree)
    if not edits:
        same = Text(
            f"The files are already as at checkpoint {number}.", f"文件已处于检查点 {number} 的状态。"
        )
        return joined([same, *notes])
    # A conflict whose resolution is taken back is open again.
    reopened = {
        name: None
        for name, shared in read_common(bench).items()
        if shared.origin == "conflict" and name in edits
    }
    move = Move.of("rewind", bench.own, tree=(now.tree, tree), head=standing.head.commit, common=reopened)
    await make_moves(bench, move)
    # The rewind is made in any case, and the next turn would take this checkpoint too.
    with contextlib.suppress(AtelierError, OSError):
        await take_checkpoint(bench, "rewind")
    done = Text(f"The files are back as at checkpoint {number}.", f"文件已回退到检查点 {number}。")
    return joined([done, *notes])


async def _on_base(bench: Bench, wanted: Checkpoint, base: str) -> tuple[str, list[Text]]:
    """Otherwise what came in from the base since would turn into the task's own deletions."""
    if base == wanted.base or not await bench.is_ancestor(wanted.base, base):
        return wanted.tree, []
    merged = await merge_trees(bench, wanted.base, wanted.tree, base)
    added = await compare(bench, wanted.tree, merged.tree)
    clashes = [name for name in merged.conflicts if name in added]
    notes = [Text("What the base has gained since stays.", "基础分支此后新增的内容保持不变。")] * bool(added)
    notes += naming(clashes, "It clashed, and is taken back, in: {}.", "但以下文件有冲突，已一并回退：{}。")
    return await patched(bench, merged.tree, {name: added[name].old for name in clashes}), notes


async def _sparing_ignored(bench: Bench, now: str, tree: str) -> str:
    """A file that the checkpoint lacks only because it was ignored then is not ours to delete."""
    edits = await compare(bench, now, tree)
    leaving = [name for name, edit in edits.items() if edit.new.mode == ABSENT]
    if not (leaving and any(name.endswith(".gitignore") for name in edits)):
        return tree
    return await patched(
        bench, tree, {name: edits[name].old for name in await ignored_by(bench, tree, leaving)}
    )
