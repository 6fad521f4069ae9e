"""Putting a space's files back as at a checkpoint. Commits and the index stay."""

from dsh_atelier.base.git import nul_separated
from dsh_atelier.base.text import Text
from dsh_atelier.worktrees.landing.common import read_common
from dsh_atelier.worktrees.landing.conflicts import listed
from dsh_atelier.worktrees.landing.moves import Move, make_move
from dsh_atelier.worktrees.review.bench import Bench, Checkout
from dsh_atelier.worktrees.review.checkpoints import Checkpoint, find_checkpoint, take_checkpoint
from dsh_atelier.worktrees.review.standing import base_tip, find_base
from dsh_atelier.worktrees.review.trees import ABSENT, compare, merge_trees, patched


async def rewind(bench: Bench, number: int) -> Text:
    wanted, own = find_checkpoint(bench, number), bench.own
    now = await take_checkpoint(bench, "between")
    base = await find_base(bench, (await bench.space.head()).commit, await base_tip(bench))
    tree, notes = await _on_base(bench, wanted, base)
    tree = await _sparing_ignored(bench, now.tree, tree)
    edits = await compare(bench, now.tree, tree)
    if not edits:
        same = Text(
            f"The files are already as at checkpoint {number}.", f"文件已处于检查点 {number} 的状态。"
        )
        return sum(notes, same)
    # A conflict whose resolution is taken back is open again.
    common = {
        name: shared
        for name, shared in read_common(bench).items()
        if not (shared.origin == "conflict" and name in edits)
    }
    await bench.retain(tree, base)
    await make_move(bench, Move("rewind", str(own.top), str(own.git_dir), tree=(now.tree, tree)), common)
    await take_checkpoint(bench, "rewind")
    return sum(
        notes, Text(f"The files are back as at checkpoint {number}.", f"文件已回退到检查点 {number}。")
    )


async def _on_base(bench: Bench, wanted: Checkpoint, base: str) -> tuple[str, list[Text]]:
    """Otherwise what came in from the base since would turn into the task's own deletions."""
    if base == wanted.base or not await bench.is_ancestor(wanted.base, base):
        return wanted.tree, []
    merged = await merge_trees(bench, f"{wanted.base}^{{tree}}", wanted.tree, f"{base}^{{tree}}")
    added = await compare(bench, wanted.tree, merged.tree)
    clashes = [name for name in merged.conflicts if name in added]
    notes = [Text("What the base has gained since stays.", "基础分支此后新增的内容保持不变。")] * bool(added)
    if clashes:
        names = listed(clashes)
        notes.append(
            Text(
                f"It clashed, and is taken back, in: {names.en}.",
                f"但以下文件有冲突，已一并回退：{names.zh}。",
            )
        )
    return await patched(bench, merged.tree, {name: added[name].old for name in clashes}), notes


async def _sparing_ignored(bench: Bench, now: str, tree: str) -> str:
    """A file that the checkpoint lacks only because it was ignored then is not ours to delete."""
    edits = await compare(bench, now, tree)
    leaving = [name for name, edit in edits.items() if edit.new.mode == ABSENT]
    if not (leaving and any(name.endswith(".gitignore") for name in edits)):
        return tree
    with bench.scratch_index() as index:
        then = Checkout(index.with_name("rules"), bench.own.git_dir)
        then.top.mkdir()
        await bench.git("read-tree", tree, index=index)
        rules = await bench.git("ls-files", "-z", "--", "*.gitignore", at=then, index=index)
        await bench.git("checkout-index", "-z", "--stdin", at=then, index=index, stdin=rules.output)
        names = nul_separated(f"./{name}" for name in leaving)
        ignored = await bench.run("check-ignore", "--no-index", "-z", "--stdin", at=then, stdin=names)
    return await patched(bench, tree, {name[2:]: edits[name[2:]].old for name in ignored.fields})
