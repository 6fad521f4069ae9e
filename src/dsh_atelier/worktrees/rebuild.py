"""Bringing back a space whose folder was deleted from outside."""

import os
import tempfile
from pathlib import Path

from dsh_atelier.base.errors import AtelierError
from dsh_atelier.base.git import git, without_hooks
from dsh_atelier.base.tasks import Progress, Report, uninterrupted
from dsh_atelier.base.text import Text
from dsh_atelier.worktrees.repository import HEADS, branches_in_use, find_commit, in_git_dir, repository_lock
from dsh_atelier.worktrees.spaces import Space, Spaces
from dsh_atelier.worktrees.submodules import defuse_submodules, fill_submodules


def is_intact(space: Space) -> bool:
    return (space.path / ".git").is_file() and space.git_dir() is not None


async def rebuild_if_vanished(spaces: Spaces, space: Space, report: Report) -> list[Text]:
    """Returns what to tell the user and the model. Files that are still there are kept as they are."""
    if is_intact(space):
        return []
    if not space.common_dir.is_dir():
        raise AtelierError(
            f"The repository of this task space is no longer at {space.common_dir}.",
            f"此任务空间的仓库已不在 {space.common_dir}。",
        )
    if elsewhere := space.moved_to():
        raise AtelierError(
            f"The task space was moved to {elsewhere}. "
            f"Move it back to {space.path} with `git worktree move`.",
            f"任务空间已被移动到 {elsewhere}。请用 `git worktree move` 将其移回 {space.path}。",
        )
    report(Progress(Text("Rebuilding the task space", "正在重建任务空间")))
    async with repository_lock(spaces.home, space.common_dir):
        with without_hooks():
            return [] if is_intact(space) else await uninterrupted(_rebuild(space, report))


async def _rebuild(space: Space, report: Report) -> list[Text]:
    surviving = space.git_dir()
    git_dir = surviving or await _register_again(space)
    space.cwd.mkdir(parents=True, exist_ok=True)
    location = (f"--git-dir={git_dir}", f"--work-tree={space.path}")
    missing = await git(space.path, *location, "ls-files", "--deleted", "-z")
    await git(space.path, *location, "checkout-index", "-u", "-z", "--stdin", stdin=os.fsencode(missing))
    # Written last: until it exists, the space still counts as vanished.
    (space.path / ".git").write_bytes(b"gitdir: " + os.fsencode(git_dir.as_posix()) + b"\n")
    await defuse_submodules(git_dir)
    commit = (await space.head()).commit[:8]
    kept = (
        Text("Its commits and staged changes are back.", "其中的提交和已暂存的改动已恢复。")
        if surviving
        else Text(f"It is back at {commit}, its last known commit.", f"已恢复到最后已知的提交 {commit}。")
    )
    return [
        Text(
            f"The task space {space.path} had vanished and was rebuilt.",
            f"任务空间 {space.path} 已丢失，现已重建。",
        )
        + kept
        + Text("Other changes that were deleted with it are lost.", "随之删除的其他改动无法恢复。"),
        *await fill_submodules(space.source, space.path, report, carrying=False),
    ]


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
    (git_dir / "gitdir").write_bytes(os.fsencode((space.path / ".git").as_posix()) + b"\n")
    return git_dir
