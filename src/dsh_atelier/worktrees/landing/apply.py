"""Bringing a space's changes into the main checkout, uncommitted."""

from dataclasses import dataclass

from dsh_atelier.base import files
from dsh_atelier.base.errors import AtelierError
from dsh_atelier.base.text import Text, joined
from dsh_atelier.worktrees.landing.checks import check_no_markers, left_behind, read_finished_proposal
from dsh_atelier.worktrees.landing.combine import Combined, combine
from dsh_atelier.worktrees.landing.common import after_apply, amend_common, read_common, retain_common
from dsh_atelier.worktrees.landing.conflicts import ConflictError
from dsh_atelier.worktrees.landing.hunks import diff_lines, touching
from dsh_atelier.worktrees.landing.journal import Move
from dsh_atelier.worktrees.landing.moves import make_moves
from dsh_atelier.worktrees.repository import check_at_rest, find_repository, read_head
from dsh_atelier.worktrees.review.bench import Bench, Checkout
from dsh_atelier.worktrees.review.checkout_files import read_files
from dsh_atelier.worktrees.review.names import naming
from dsh_atelier.worktrees.review.proposal import Proposal
from dsh_atelier.worktrees.review.standing import find_base
from dsh_atelier.worktrees.review.trees import ABSENT, Edit, compare, pair_up

_BOTH_CHANGED = Text("The main checkout changed the same lines in", "主检出也修改了以下文件中的相同位置")


@dataclass(frozen=True)
class Trial:
    """An apply that is worked out and not yet made."""

    proposal: Proposal
    main: Checkout
    main_head: str | None
    main_files: str
    base: str
    edits: dict[str, Edit]
    combined: Combined


async def try_apply(bench: Bench, reviewed: str | None = None) -> Trial:
    repository = await find_repository(bench.space.source)
    if not repository.has_checkout or repository.common_dir != bench.space.common_dir:
        raise AtelierError(
            f"{bench.space.source} is not a checkout of this repository. Merge into a branch instead.",
            f"{bench.space.source} 不是此仓库的检出，请改为合并到分支。",
        )
    main = Checkout(repository.top, repository.git_dir)
    check_at_rest(main.top, main.git_dir)
    proposal = await read_finished_proposal(bench)
    proposal.check_is(reviewed)
    there = await read_head(main.git_dir)
    main_head = there.commit if there else None
    base = await _base(bench, proposal, main_head)
    await check_no_markers(bench, base, proposal.tree)
    edits = await compare(bench, base, proposal.tree)
    main_files = await read_files(bench, main, edits.keys() | read_common(bench).keys())
    combined = await combine(bench, base, main_files, proposal.tree, main_head or base)
    return Trial(proposal, main, main_head, main_files, base, edits, combined)


async def _base(bench: Bench, proposal: Proposal, main_head: str | None) -> str:
    """Start where the review does, or later if the main checkout's branch has merged a part of the task."""
    if main_head is None or main_head == proposal.tip:
        return proposal.base
    nearer = await find_base(bench, proposal.head.commit, "HEAD", main_head)
    return nearer if await bench.is_ancestor(proposal.base, nearer) else proposal.base


async def apply(bench: Bench, reviewed: str | None = None) -> Text:
    trial = await try_apply(bench, reviewed)
    combined, top = trial.combined, trial.main.top
    if combined.conflicts:
        raise ConflictError(_BOTH_CHANGED, combined.conflicts, resolvable=True)
    arriving = await pair_up(bench, trial.main_files, combined.tree)
    # An apply changes only files. A sparse checkout may have none to delete.
    staying = [
        name
        for name, edit in (await compare(bench, trial.main_files, combined.tree)).items()
        if edit.is_submodule or (edit.new.mode == ABSENT and not files.status_of(top, name))
    ]
    count, earlier = len(arriving.keys() - staying), read_common(bench)
    applied = {name: edit for name, edit in trial.edits.items() if not edit.is_submodule}
    common = after_apply(earlier, applied, await _already_there(bench, trial))
    differing = earlier.keys() & await compare(bench, trial.proposal.tree, combined.tree) if earlier else ()
    if count:
        tree = (trial.main_files, combined.tree)
        await make_moves(bench, Move.of("apply", trial.main, tree=tree, head=trial.main_head, common=common))
        done = Text(
            f"Applied {count:,} file{'s' * (count > 1)} to {top}.", f"已将 {count:,} 个文件应用到 {top}。"
        )
    else:
        await retain_common(bench, common)
        amend_common(bench, common)
        done = Text(f"There is nothing new to apply to {top}.", f"没有需要应用到 {top} 的新改动。")
    kept = naming(sorted(differing), "It keeps edits of its own in {}.", "主检出在 {} 中保留了自己的改动。")
    return joined([done, *combined.notes(), *kept, *left_behind(trial.proposal, *staying)])


async def _already_there(bench: Bench, trial: Trial) -> dict[str, Edit]:
    """The main checkout's own edits of which the task has a part too, perhaps because the agent copied it."""
    start = trial.combined.start
    users = await compare(bench, start, trial.main_files)
    if not users.keys() & trial.edits.keys():
        return {}
    tasks = await compare(bench, start, trial.proposal.tree)
    both = users.keys() & tasks.keys()
    hunks = await diff_lines(bench, (side[name] for name in both for side in (users, tasks)))
    return {
        name: users[name]
        for name in both
        if users[name] == tasks[name]
        or any(touching(hunks[tasks[name]], hunk.old) for hunk in hunks[users[name]])
    }
