"""Merging a space into a branch."""

from dataclasses import replace

from dsh_atelier.base import files
from dsh_atelier.base.errors import AtelierError, BadInputError
from dsh_atelier.base.text import Text, joined
from dsh_atelier.worktrees.landing.checks import check_no_markers, left_behind, read_finished_proposal
from dsh_atelier.worktrees.landing.combine import combine, returning
from dsh_atelier.worktrees.landing.commit import plan_commit, write_commit
from dsh_atelier.worktrees.landing.common import read_common
from dsh_atelier.worktrees.landing.conflicts import ConflictError
from dsh_atelier.worktrees.landing.follow import plan_following
from dsh_atelier.worktrees.landing.journal import Move
from dsh_atelier.worktrees.landing.moves import make_moves, moved_meanwhile
from dsh_atelier.worktrees.landing.submodules import bring_commits, moved_pointers
from dsh_atelier.worktrees.repository import (
    HEADS,
    branches_in_use,
    check_at_rest,
    find_repository,
    is_true,
    list_worktrees,
)
from dsh_atelier.worktrees.review.bench import Bench, Checkout
from dsh_atelier.worktrees.review.proposal import Proposal
from dsh_atelier.worktrees.review.standing import default_target, find_base, last_squash, target_tip
from dsh_atelier.worktrees.review.trees import ABSENT, Histories, compare
from dsh_atelier.worktrees.spaces import Spaces, Squash


async def merge(
    spaces: Spaces,
    bench: Bench,
    into: str | None,
    message: str | None,
    *,
    squash: bool,
    reviewed: str | None = None,
) -> Text:
    """What is uncommitted in the space is committed there along with the merge."""
    into, message = await _target(bench, into), message and message.strip()
    tip = await target_tip(bench, into)
    proposal = await _as_reviewed(bench, into, tip, reviewed)
    head, name = proposal.head.commit, proposal.head.branch or bench.space.path.name
    is_clean = not await compare(bench, head, proposal.tree)
    if not squash:
        await _check_history(bench, into, tip, head)
    await check_no_markers(bench, proposal.base, proposal.tree)
    tree = await merge_with_branch(bench, into, proposal.base, tip, head, proposal.tree)
    if not await compare(bench, tip, tree) and (squash or (is_clean and await bench.is_ancestor(head, tip))):
        has_all = Text(f"{into} already has all of this task's work.", f"{into} 已包含此任务的全部工作。")
        return joined([has_all, *left_behind(proposal)])

    # The message goes to exactly one commit: the squash, else the uncommitted work, else a merge commit.
    work_message = message if not (squash or is_clean) else None
    message = None if work_message else message
    fast_forwards = not squash and await _fast_forwards(bench, into, tip, head, has_message=bool(message))
    task = head
    if not is_clean:
        task = await write_commit(bench, proposal.tree, [head], work_message or f"Work in {name}")
    if squash:
        result = await write_commit(bench, tree, [tip], message or await _summary(bench, tip, task))
    elif fast_forwards:
        result = task
    else:
        result = await write_commit(bench, tree, [tip, task], message or f"Merge {name} into {into}")

    # Signing may have waited for the user, so where the branch is checked out is asked only now.
    move, notes = await _plan(spaces, bench, into, tip, result, head)
    moves = [move] if is_clean else [await plan_commit(bench, proposal, task), move]
    if squash:
        # This counts only once the branch has the commit, so it can be written first.
        spaces.amend(bench.space, squashes=[*bench.space.squashes, Squash(task=task, landed=result)])
    await make_moves(bench, *moves)
    done = Text(
        f"{'Squashed' if squash else 'Merged'} into {into} as {result[:8]}.",
        f"已{'压缩' * squash}合并到 {into}（{result[:8]}）。",
    )
    notes += await moved_pointers(bench, tip, result)
    notes += await bring_commits(bench, move.checkout.top if move.checkout else bench.trusted, result, tip)
    return joined([done, *notes, *left_behind(proposal)])


async def _as_reviewed(bench: Bench, into: str, tip: str, reviewed: str | None) -> Proposal:
    """What would land in this branch, provided that the review showed all of it."""
    shown = await read_finished_proposal(bench)
    if bench.space.base_ref == HEADS + into and shown.tip == tip:
        shown.check_is(reviewed)
        return shown
    landing = replace(shown, tip=tip, base=await find_base(bench, shown.head.commit, HEADS + into, tip))
    if reviewed != landing.version:
        shown.check_is(reviewed)
        if not await bench.is_ancestor(shown.base, landing.base):
            command = f"dsh-atelier space diff {bench.space.id} --into {into}"
            raise AtelierError(
                f"{into} lacks commits that this task builds on, so more would land than its review shows. "
                f"`{command}` shows all of it, and says how to land that.",
                f"{into} 缺少此任务所基于的一些提交，因此合入的内容会多于审阅中显示的。"
                f"`{command}` 会显示全部内容，并说明如何合入。",
            )
    return landing


async def merge_with_branch(bench: Bench, branch: str, base: str, tip: str, head: str, tree: str) -> str:
    """The tree of a branch's tip together with the task's `tree`, which stems from its commit `head`."""
    combined = await combine(bench, base, tip, tree, tip, Histories(base, tip, head))
    if combined.conflicts:
        reason = Text(f"{branch} changed the same lines in", f"{branch} 也修改了以下文件中的相同位置")
        raise ConflictError(reason, combined.conflicts, resolvable=True)
    return combined.tree


async def merge_request(bench: Bench, branch: str | None) -> Text:
    """What to ask of the agent after a conflict. With no branch: the base."""
    if branch:
        await target_tip(bench, branch)
    name = HEADS + branch if branch else bench.space.base_ref
    return Text(
        f"This worktree conflicts with {name}. Commit what is uncommitted here, merge that branch into this "
        "worktree, resolve the conflicts keeping the intent of both sides, and commit the merge.",
        f"此 worktree 与 {name} 冲突。请先提交这里未提交的改动，再把该分支合并进来，"
        "解决冲突并保留双方的意图，然后提交合并。",
    )


async def _target(bench: Bench, into: str | None) -> str:
    if into := into or await default_target(bench):
        return into
    raise BadInputError("Name the branch to merge into.", "请指定要合并到的分支。")


async def _check_history(bench: Bench, branch: str, tip: str, head: str) -> None:
    """Refuse a merge that would bring along history from before the task, which no review lists."""
    space = bench.space
    if await bench.is_ancestor(space.base, tip) or not await bench.is_ancestor(space.base, head):
        return
    if space.began_on_base and space.base_ref == HEADS + branch:
        raise AtelierError(
            f"{branch} no longer has {space.base[:8]}, where this task began, and a merge would bring it "
            "back. Squash or apply instead, or have the agent rebase.",
            f"{branch} 已不再包含此任务的起点 {space.base[:8]}，合并会把它带回来。"
            "请改用压缩合并或应用，或让智能体变基。",
        )
    if not (await bench.run("merge-base", tip, head)).ok:
        raise AtelierError(
            f"{branch} and this task have no commit in common. Squash or apply instead.",
            f"{branch} 与此任务没有共同的提交，请改用压缩合并或应用。",
        )


async def _fast_forwards(bench: Bench, branch: str, tip: str, head: str, *, has_message: bool) -> bool:
    setting, is_ahead = bench.config.get("merge.ff", "true"), await bench.is_ancestor(tip, head)
    if setting != "only":
        return is_ahead and is_true(setting) and not has_message
    if not is_ahead:
        raise AtelierError(
            f"merge.ff allows only fast-forwards, and {branch} has moved on. "
            "Update the task first, or squash.",
            f"merge.ff 只允许快进，而 {branch} 已有新提交。请先更新任务，或改用压缩合并。",
        )
    if has_message:
        raise AtelierError(
            "merge.ff allows only fast-forwards, which make no commit for your message. "
            "Leave the message out, or squash.",
            "merge.ff 只允许快进，而快进不会产生可写入说明的提交。请去掉说明，或改用压缩合并。",
        )
    return True


async def _plan(
    spaces: Spaces, bench: Bench, branch: str, tip: str, result: str, head: str
) -> tuple[Move, list[Text]]:
    if await target_tip(bench, branch) != tip:
        raise moved_meanwhile()
    checkout = await _checkout_of(spaces, bench, branch)
    await bench.publish(result, tip, head)
    if checkout:
        return await plan_following(bench, "merge", checkout, HEADS + branch, tip, result)
    arriving = await compare(bench, tip, result)
    added = (name for name in read_common(bench) if name in arriving and arriving[name].old.mode == ABSENT)
    deleted = [name for name in added if not files.status_of(bench.space.source, name)]
    move = Move("merge", None, str(bench.space.common_dir), ref=(HEADS + branch, tip, result))
    return move, returning(deleted)


async def _checkout_of(spaces: Spaces, bench: Bench, branch: str) -> Checkout | None:
    common_dir = bench.space.common_dir
    holder = next((w.path for w in await list_worktrees(common_dir) if w.branch == branch), None)
    if holder and (holder == bench.space.source or not holder.is_relative_to(spaces.home.worktrees)):
        repository = await find_repository(holder)
        check_at_rest(repository.top, repository.git_dir)
        return Checkout(repository.top, repository.git_dir)
    if branch in await branches_in_use(common_dir):
        raise AtelierError(
            f"{branch} is checked out in a task space, or is being rebased. Choose another branch.",
            f"{branch} 已在某个任务空间中检出，或正在变基。请选择其他分支。",
        )
    return None


async def _summary(bench: Bench, tip: str, task: str) -> str:
    options = ("--reverse", "--no-merges", "--no-show-signature", "--encoding=UTF-8", "--format=%B")
    squash, space = await last_squash(bench, tip), bench.space
    known = [tip, *([squash.task] if squash else []), *[space.base] * space.began_on_base]
    log = await bench.git("log", *options, "--ignore-missing", task, "--not", *known, "--")
    return log.output.decode(errors="replace").strip() or f"Work in {bench.space.path.name}"
