"""Merging a space into a branch, and its base into the space, around whatever is uncommitted there."""

import contextlib

from dsh_atelier.base.errors import AtelierError, BadInputError
from dsh_atelier.base.tasks import together
from dsh_atelier.base.text import Text
from dsh_atelier.worktrees.branches import list_branches
from dsh_atelier.worktrees.landing.apply import with_omissions
from dsh_atelier.worktrees.landing.commit import Pending, record_commit, ref_of, write_commit
from dsh_atelier.worktrees.landing.common import common_base, read_common, still_common
from dsh_atelier.worktrees.landing.conflicts import ConflictError, listed
from dsh_atelier.worktrees.landing.moves import Move, make_move, undo_last
from dsh_atelier.worktrees.repository import (
    HEADS,
    branches_in_use,
    check_at_rest,
    find_commit,
    find_repository,
    list_worktrees,
)
from dsh_atelier.worktrees.review.bench import Bench, Checkout
from dsh_atelier.worktrees.review.standing import base_tip, default_target, find_base, last_squash
from dsh_atelier.worktrees.review.trees import (
    SUBMODULE,
    Entry,
    Merged,
    compare,
    merge_commits,
    merge_trees,
    patched,
    read_files,
    read_index,
)
from dsh_atelier.worktrees.spaces import Spaces, Squash
from dsh_atelier.worktrees.start import short_name


async def merge(spaces: Spaces, bench: Bench, into: str | None, message: str | None, *, squash: bool) -> Text:
    """What is uncommitted in the space is committed first, once the merge is known to work."""
    pending = await Pending.read(bench)
    into = await _target(bench, into)
    tip = await find_commit(bench.space.common_dir, HEADS + into)
    assert tip
    checkout = await _checkout_of(spaces, bench, into)
    name, task = pending.head.branch or bench.space.path.name, pending.head.commit
    if not pending.is_clean:
        task = await write_commit(bench, pending.files.tree, [task], message or f"Work in {name}")
    dropped = await _dropped_start(bench, into, tip, task)
    if dropped and not squash:
        raise AtelierError(
            f"{into} no longer has {dropped[:8]}, where this task began, and a merge would bring it back. "
            "Squash or apply instead, or have the agent rebase.",
            f"{into} 已不再包含此任务的起点 {dropped[:8]}，合并会把它带回来。"
            "请改用压缩合并或应用，或让智能体变基。",
        )
    tree = await _merged_tree(bench, into, tip, task, also_in_branch=dropped)
    if await bench.is_ancestor(task, tip) or (squash and not await compare(bench, tip, tree)):
        return Text(f"{into} already has all of this task's work.", f"{into} 已包含此任务的全部工作。")
    if squash:
        result = await write_commit(bench, tree, [tip], message or await _summary(bench, tip, task))
    elif await bench.is_ancestor(tip, task) and bench.config.get("merge.ff") != "false":
        result = task
    elif bench.config.get("merge.ff") == "only":
        raise AtelierError(
            f"merge.ff allows only fast-forwards, and {into} has moved on. Update the task first, or squash.",
            f"merge.ff 只允许快进，而 {into} 已有新提交。请先更新任务，或改用压缩合并。",
        )
    else:
        result = await write_commit(bench, tree, [tip, task], message or f"Merge {name} into {into}")

    move = Move("merge", None, str(bench.space.common_dir), ref=(HEADS + into, tip, result))
    if checkout:
        await _carry_along(bench, move, checkout, tip, result)
    await bench.publish(result, tip, pending.head.commit)
    async with contextlib.AsyncExitStack() as undo:
        if not pending.is_clean:
            await record_commit(bench, pending, task)
            undo.push_async_callback(undo_last, bench)
        # What the main checkout had in common with the task is now committed there.
        await make_move(bench, move, {} if checkout and checkout.top == bench.space.source else None)
        undo.pop_all()
    if squash:
        spaces.amend(bench.space, squashes=[*bench.space.squashes, Squash(task=task, landed=result)])
    done = Text(
        f"{'Squashed' if squash else 'Merged'} into {into} as {result[:8]}.",
        f"已{'压缩' * squash}合并到 {into}（{result[:8]}）。",
    )
    if moved := [
        path for path, edit in (await compare(bench, tip, result)).items() if edit.new.mode == SUBMODULE
    ]:
        done += Text(
            f"It moves the submodule {listed(moved).en}: push any new commits of that from the task space.",
            f"其中移动了子模块 {listed(moved).zh}，请从任务空间推送它的新提交。",
        )
    return await with_omissions(bench, done, pending.files.left_out)


async def update(bench: Bench) -> Text:
    own, head, tip = bench.own, await bench.space.head(), await base_tip(bench)
    check_at_rest(own.top, own.git_dir)
    if not (tip and bench.space.base_ref):
        raise AtelierError(
            "This task space has no base branch to update from.", "此任务空间没有可用于更新的基础分支。"
        )
    base = short_name(bench.space.base_ref)
    if await bench.is_ancestor(tip, head.commit):
        return Text(f"Already up to date with {base}.", f"已包含 {base} 的全部提交。")
    result = tip
    if not await bench.is_ancestor(head.commit, tip):
        tree = await _merged_tree(bench, base, tip, head.commit, task_first=True)
        result = await write_commit(bench, tree, [head.commit, tip], f"Merge {base}")
    move = Move("update", None, str(own.git_dir), ref=(ref_of(head), head.commit, result))
    await _carry_along(bench, move, own, head.commit, result)
    await bench.publish(result, head.commit, tip)
    await make_move(bench, move)
    return Text(f"Updated from {base}.", f"已从 {base} 更新。")


async def merge_request(bench: Bench, branch: str | None) -> Text:
    """What to ask of the agent after a conflict. With no branch: the base."""
    name = HEADS + await _target(bench, branch) if branch else bench.space.base_ref
    return Text(
        f"This worktree conflicts with {name}. Commit what is uncommitted here, merge that branch into this "
        "worktree, resolve the conflicts keeping the intent of both sides, and commit the merge.",
        f"此 worktree 与 {name} 冲突。请先提交这里未提交的改动，再把该分支合并进来，"
        "解决冲突并保留双方的意图，然后提交合并。",
    )


async def _target(bench: Bench, into: str | None) -> str:
    into = into or await default_target(bench)
    if into is None:
        raise BadInputError("Name the branch to merge into.", "请指定要合并到的分支。")
    if into not in (await list_branches(bench.space.common_dir)).local:
        raise BadInputError(f"There is no local branch {into}.", f"本地分支 {into} 不存在。")
    return into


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


async def _dropped_start(bench: Bench, branch: str, tip: str, task: str) -> str | None:
    """The commit that the task began at, if the branch has lost it to a reset, an amend or a rebase."""
    space = bench.space
    if not (space.began_on_base and space.base_ref == HEADS + branch) or await bench.is_ancestor(
        space.base, tip
    ):
        return None
    return space.base if await bench.is_ancestor(space.base, task) else None


async def _merged_tree(
    bench: Bench,
    branch: str,
    tip: str,
    task: str,
    *,
    also_in_branch: str | None = None,
    task_first: bool = False,
) -> str:
    """`also_in_branch` is a commit that counts as merged, although the branch does not descend from it."""
    squash = await last_squash(bench, tip)
    known = squash.task if squash else also_in_branch
    sides = [await bench.stand_in(f"{tip}^{{tree}}", tip, known) if known else tip, task]
    merged = await merge_commits(bench, *(reversed(sides) if task_first else sides))
    # The branch may hold work that was carried or applied, and that the task has edited since.
    if merged.conflicts and read_common(bench):
        base = await common_base(bench, await find_base(bench, task, tip), tip, task)
        if not (again := await merge_trees(bench, base, f"{tip}^{{tree}}", f"{task}^{{tree}}")).conflicts:
            return again.tree
    if merged.conflicts:
        reason = Text(f"{branch} changed the same lines in", f"{branch} 也修改了以下文件中的相同位置")
        raise ConflictError(reason, merged.conflicts, resolvable=True)
    return merged.tree


async def _summary(bench: Bench, tip: str, task: str) -> str:
    options = ("--reverse", "--no-merges", "--no-show-signature", "--encoding=UTF-8", "--format=%B")
    squash, space = await last_squash(bench, tip), bench.space
    known = [tip, *([squash.task] if squash else []), *[space.base] * space.began_on_base]
    log = await bench.git("log", *options, "--ignore-missing", task, "--not", *known, "--")
    return log.output.decode(errors="replace").strip() or f"Work in {bench.space.path.name}"


async def _carry_along(bench: Bench, move: Move, checkout: Checkout, old: str, new: str) -> None:
    """Plan the files and the index of a checkout whose HEAD goes from `old` to `new`."""
    arriving = await compare(bench, old, new)
    files = (await read_files(bench, checkout, arriving.keys())).tree
    index = await read_index(bench, checkout)

    async def carried(tree: str) -> Merged:
        """Work that went across earlier may now come back as part of a commit."""
        common: dict[str, Entry] = {}
        if checkout.top == bench.space.source:
            common = await still_common(bench, old, tree, new)
        elif checkout == bench.own and (edited := await compare(bench, old, tree)):
            common = {
                name: entry
                for name, entry in (await still_common(bench, old, new, tree)).items()
                if name in edited
            }
        base = await patched(bench, old, {name: entry for name, entry in common.items() if name in arriving})
        return await merge_trees(bench, base, tree, f"{new}^{{tree}}")

    new_files, new_index = await together(carried(files), carried(index))
    if conflicts := sorted({*new_files.conflicts, *new_index.conflicts}):
        reason = Text(
            f"Uncommitted work in {checkout.top} changes the same lines in",
            f"{checkout.top} 中未提交的改动也修改了以下文件中的相同位置",
        )
        raise ConflictError(reason, conflicts, resolvable=checkout == bench.own)
    await bench.retain(index, old)
    await bench.publish(new_index.tree, old)
    move.top, move.git_dir = str(checkout.top), str(checkout.git_dir)
    move.tree, move.index = (files, new_files.tree), (index, new_index.tree)
