"""Bringing a space's changes into the main checkout, uncommitted."""

import asyncio
import re
from dataclasses import dataclass

from dsh_atelier.base import files
from dsh_atelier.base.errors import AtelierError
from dsh_atelier.base.tasks import together
from dsh_atelier.base.text import Text
from dsh_atelier.worktrees.landing.common import Shared, after_apply, common_base, read_common
from dsh_atelier.worktrees.landing.conflicts import ConflictError, listed
from dsh_atelier.worktrees.landing.moves import Move, make_move
from dsh_atelier.worktrees.repository import check_at_rest, find_repository, read_head
from dsh_atelier.worktrees.review.bench import Bench, Checkout
from dsh_atelier.worktrees.review.changes import LARGEST_DIFFED_FILE, unseen_edits
from dsh_atelier.worktrees.review.checkpoints import take_checkpoint
from dsh_atelier.worktrees.review.standing import base_tip, find_base
from dsh_atelier.worktrees.review.trees import (
    SUBMODULE,
    Edit,
    Files,
    Merged,
    compare,
    merge_trees,
    patched,
    read_files,
    read_index,
)

# Ours name a commit, which no document about conflicts does.
_MARKER = re.compile(rb"^<{7} [0-9a-f]{40}", re.MULTILINE)
_BOTH_CHANGED = Text("The main checkout changed the same lines in", "主检出也修改了以下文件中的相同位置")


@dataclass(frozen=True)
class _Trial:
    main: Checkout
    main_head: str | None
    base: str
    ours: str
    theirs: Files
    edits: dict[str, Edit]
    merged: Merged


async def _try(bench: Bench) -> _Trial:
    repository = await find_repository(bench.space.source)
    if not repository.has_checkout or repository.common_dir != bench.space.common_dir:
        raise AtelierError(
            f"{bench.space.source} is not a checkout of this repository. Merge into a branch instead.",
            f"{bench.space.source} 不是此仓库的检出，请改为合并到分支。",
        )
    main, own = Checkout(repository.top, repository.git_dir), bench.own
    for checkout in (main, own):
        check_at_rest(checkout.top, checkout.git_dir)
    # Reading the index refuses unresolved conflicts.
    there, theirs, _ = await together(read_head(main.git_dir), read_files(bench, own), read_index(bench, own))
    main_head = there.commit if there else None
    base = await _base(bench, main_head)
    edits = await compare(bench, base, theirs.tree)
    ours = (await read_files(bench, main, edits.keys() | read_common(bench).keys())).tree
    merged = await merge_trees(bench, await common_base(bench, base, ours, theirs.tree), ours, theirs.tree)
    return _Trial(main, main_head, base, ours, theirs, edits, merged)


async def _base(bench: Bench, main_head: str | None) -> str:
    """The review's, unless more of the task has been merged into the main checkout's branch."""
    head, tip = await together(bench.space.head(), base_tip(bench))
    base = await find_base(bench, head.commit, tip)
    if main_head in (None, tip):
        return base
    nearer = await find_base(bench, head.commit, main_head)
    return nearer if await bench.is_ancestor(base, nearer) else base


async def apply(bench: Bench) -> Text:
    trial = await _try(bench)
    await check_no_markers(bench)
    if trial.merged.conflicts:
        raise ConflictError(_BOTH_CHANGED, trial.merged.conflicts, resolvable=True)
    edits = await compare(bench, trial.ours, trial.merged.tree)
    pointers = [name for name, edit in edits.items() if SUBMODULE in (edit.old.mode, edit.new.mode)]
    top, count = trial.main.top, len(edits) - len(pointers)
    summary = Text(f"There is nothing new to apply to {top}.", f"没有需要应用到 {top} 的新改动。")
    common = read_common(bench)
    if count:
        await bench.retain(trial.theirs.tree, trial.base)
        tree = (trial.ours, trial.merged.tree)
        move = Move("apply", str(top), str(trial.main.git_dir), tree=tree, head=trial.main_head)
        await make_move(bench, move, after_apply(common, trial.edits))
        summary = Text(
            f"Applied {count:,} file{'s' * (count > 1)} to {top}.", f"已将 {count:,} 个文件应用到 {top}。"
        )
    if retracted := sorted(edits.keys() & common.keys() - trial.edits.keys()):
        names = listed(retracted)
        summary += Text(
            f"That takes back what the task had applied earlier to {names.en}.",
            f"其中撤回了此任务先前应用到 {names.zh} 的改动。",
        )
    if own := sorted(common.keys() & await compare(bench, trial.theirs.tree, trial.merged.tree)):
        names = listed(own)
        summary += Text(
            f"It keeps edits of its own in {names.en}.", f"主检出在 {names.zh} 中保留了自己的改动。"
        )
    return await with_omissions(bench, summary, [*pointers, *trial.theirs.left_out])


async def with_omissions(bench: Bench, summary: Text, left_out: list[str]) -> Text:
    if not (left_out := [*left_out, *await unseen_edits(bench)]):
        return summary
    names = listed(left_out)
    return summary + Text(f"Left in the task space: {names.en}.", f"以下内容留在任务空间中：{names.zh}。")


async def check_no_markers(bench: Bench) -> None:
    def is_marked(name: str) -> bool:
        status = files.status_of(bench.space.path, name)
        path = bench.space.path / name
        return bool(
            status
            and status.st_size < LARGEST_DIFFED_FILE
            and path.is_file()
            and _MARKER.search(path.read_bytes())
        )

    if marked := await asyncio.to_thread(lambda: list(filter(is_marked, read_common(bench)))):
        raise ConflictError(Text("Conflict markers remain in", "以下文件中仍有冲突标记"), marked)


async def bring_conflicts(bench: Bench) -> Text:
    """Put the main checkout's side of each conflict into the space. Returns what to ask of the agent."""
    await check_no_markers(bench)
    trial = await _try(bench)
    conflicts, own = trial.merged.conflicts, bench.own
    if not conflicts:
        raise AtelierError("There is no conflict left to resolve.", "已没有需要解决的冲突。")
    await take_checkpoint(bench, "between")
    against_main = await compare(bench, trial.ours, trial.merged.tree)
    against_own = await compare(bench, trial.theirs.tree, trial.merged.tree)
    # A binary or deleted file has no markers. It stays in conflict, so that neither side wins unasked.
    marked = {
        name: against_own[name].new for name in conflicts if name in against_own and name in against_main
    }
    mains = await compare(bench, trial.base, trial.ours)
    await bench.retain(trial.ours, trial.base)
    tree = (trial.theirs.tree, await patched(bench, trial.theirs.tree, marked))
    common = read_common(bench) | {name: Shared(mains[name], "conflict") for name in marked if name in mains}
    await make_move(bench, Move("resolve", str(own.top), str(own.git_dir), tree=tree), common)
    names = listed(conflicts)
    return Text(
        f"Your changes conflict with the main checkout, {trial.main.top}, in: {names.en}. "
        "Resolve this in the worktree, keeping the intent of both sides. "
        "Between conflict markers the upper side is the main checkout's and the lower is yours. "
        "A file without markers stays in conflict until it equals the main checkout's copy, or the user "
        "discards that copy's changes; say which you recommend.",
        f"你的改动与主检出 {trial.main.top} 在以下文件中冲突：{names.zh}。"
        "请在 worktree 中解决，并保留双方的意图。"
        "冲突标记中，上半部分来自主检出，下半部分是你的改动。"
        "没有标记的文件要等到与主检出中的同名文件一致，或用户放弃那边的改动后才算解决，请说明你的建议。",
    )
