"""Bringing back a space whose folder was deleted from outside."""

import tempfile
from pathlib import Path

from dsh_atelier.base.errors import AtelierError
from dsh_atelier.base.git import git, without_hooks
from dsh_atelier.base.tasks import Progress, Report, uninterrupted
from dsh_atelier.base.text import Text
from dsh_atelier.worktrees.landing.rewind import rewind
from dsh_atelier.worktrees.repository import HEADS, branches_in_use, find_commit, in_git_dir
from dsh_atelier.worktrees.review.bench import Bench, open_bench
from dsh_atelier.worktrees.review.checkpoints import list_checkpoints
from dsh_atelier.worktrees.spaces import Space, Spaces, point_at_git_dir, point_at_worktree
from dsh_atelier.worktrees.submodules import defuse_submodules, fill_submodules


def is_intact(space: Space) -> bool:
    return (space.path / ".git").is_file() and space.git_dir() is not None


async def rebuild(spaces: Spaces, space: Space, report: Report) -> list[Text]:
    """Returns what to tell the user and the model. Files that are still there are kept. Hold both locks."""
    if elsewhere := space.moved_to():
        raise AtelierError(
            f"The task space was moved to {elsewhere}. "
            f"Move it back to {space.path} with `git worktree move`.",
            f"任务空间已被移动到 {elsewhere}。请用 `git worktree move` 将其移回 {space.path}。",
        )
    async with open_bench(spaces, space) as bench:
        report(Progress(Text("Rebuilding the task space", "正在重建任务空间"), cancellable=False))
        with without_hooks():
            return await uninterrupted(_rebuild(bench, report))


async def _rebuild(bench: Bench, report: Report) -> list[Text]:
    space = bench.space
    surviving, all_gone = space.git_dir(), not any(space.path.glob("*"))
    git_dir = surviving or await _register_again(space)
    space.cwd.mkdir(parents=True, exist_ok=True)
    missing = await bench.git("ls-files", "--deleted", "-z", at=bench.own, public=True)
    await bench.git("checkout-index", "-u", "-z", "--stdin", at=bench.own, stdin=missing.output, public=True)
    # Written last: until it exists, the space still counts as vanished.
    point_at_git_dir(space.path, git_dir)
    await defuse_submodules(git_dir)
    commit = (await space.head()).commit
    rest = await _other_changes(bench, commit, all_gone=all_gone)
    kept = (
        Text("Its commits and staged changes are back.", "其中的提交和已暂存的改动已恢复。")
        if surviving
        else Text(
            f"It is back at {commit[:8]}, its last known commit.", f"已恢复到最后已知的提交 {commit[:8]}。"
        )
    )
    return [
        Text(
            f"The task space {space.path} had vanished and was rebuilt.",
            f"任务空间 {space.path} 已丢失，现已重建。",
        )
        + kept
        + rest,
        *await fill_submodules(space.source, space.path, report, carrying=False),
    ]


async def _other_changes(bench: Bench, commit: str, *, all_gone: bool) -> Text:
    checkpoints = list_checkpoints(bench)
    if not checkpoints:
        return Text("Other changes that were deleted with it are lost.", "随之删除的其他改动无法恢复。")
    last = checkpoints[-1].number
    # Files that were left, and commits made since, are newer than the checkpoint.
    if all_gone and commit == checkpoints[-1].head:
        return await rewind(bench, last)
    return Text(
        f"For its other changes, rewind to checkpoint {last}.", f"其他改动可通过回退到检查点 {last} 找回。"
    )


async def _register_again(space: Space) -> Path:
    branch, commit = space.last_head.branch, space.last_head.commit
    tip = branch and await find_commit(space.common_dir, HEADS + branch)
    if not (tip or await find_commit(space.common_dir, commit)):
        raise AtelierError(
            f"The task space {space.path} has vanished, and its last commit {commit[:8]} is gone too.",
            f"任务空间 {space.path} 已丢失，其最后的提交 {commit[:8]} 也已不存在。",
        )
    free = branch and tip and branch not in await branches_in_use(space.common_dir)
    target = (branch,) if branch and free else ("--detach", tip or commit)
    # Git adds a worktree only at an empty path, and ours may hold files that were written since.
    space.path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=space.path.parent, prefix=".rebuild-") as scratch:
        stand_in = Path(scratch) / space.path.name
        await in_git_dir(space.common_dir, "worktree", "add", "--no-checkout", stand_in, *target)
        await git(stand_in, "read-tree", "HEAD")
        git_dir = Path(await git(stand_in, "rev-parse", "--absolute-git-dir"))
    point_at_worktree(git_dir, space.path)
    return git_dir
