"""Merging a space's base branch into it."""

from dsh_atelier.base.errors import AtelierError
from dsh_atelier.base.text import Text, joined
from dsh_atelier.worktrees.landing.commit import ref_of, write_commit
from dsh_atelier.worktrees.landing.follow import plan_following
from dsh_atelier.worktrees.landing.merge import merge_with_branch
from dsh_atelier.worktrees.landing.moves import make_moves
from dsh_atelier.worktrees.landing.submodules import moved_pointers
from dsh_atelier.worktrees.repository import check_at_rest
from dsh_atelier.worktrees.review.bench import Bench
from dsh_atelier.worktrees.review.standing import read_standing
from dsh_atelier.worktrees.start import short_name


async def update(bench: Bench) -> Text:
    own, standing = bench.own, await read_standing(bench)
    head, tip = standing.head.commit, standing.tip
    check_at_rest(own.top, own.git_dir)
    if not (tip and bench.space.base_ref):
        raise AtelierError(
            "This task space has no base branch to update from.", "此任务空间没有可用于更新的基础分支。"
        )
    name = short_name(bench.space.base_ref)
    if await bench.is_ancestor(tip, head):
        return Text(f"Already up to date with {name}.", f"已包含 {name} 的全部提交。")
    result = tip
    if not await bench.is_ancestor(head, tip):
        tree = await merge_with_branch(bench, name, standing.base, tip, head, head)
        result = await write_commit(bench, tree, [head, tip], f"Merge {name}")
        await bench.publish(result, head, tip)
    move, _ = await plan_following(bench, "update", own, ref_of(standing.head), head, result)
    await make_moves(bench, move)
    return joined(
        [Text(f"Updated from {name}.", f"已从 {name} 更新。"), *await moved_pointers(bench, head, result)]
    )
