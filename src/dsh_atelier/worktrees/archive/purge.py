"""Forgetting a removed space for good."""

import asyncio
import os
from pathlib import Path

from dsh_atelier.base import files
from dsh_atelier.base.errors import AtelierError
from dsh_atelier.base.git import without_hooks
from dsh_atelier.base.tasks import Progress, Report
from dsh_atelier.base.text import Text
from dsh_atelier.worktrees.repository import in_git_dir
from dsh_atelier.worktrees.review.keeper import keeper_ref
from dsh_atelier.worktrees.review.names import listed
from dsh_atelier.worktrees.spaces import Space, Spaces
from dsh_atelier.worktrees.submodules import git_dir_of, module_dirs, read_submodule

_PURGING = Progress(Text("Purging the task space", "正在清除任务空间"), cancellable=False)


async def purge(spaces: Spaces, space: Space, report: Report, *, force: bool) -> Text:
    """Its branch stays. Hold both locks."""
    if not spaces.is_removed(space):
        raise AtelierError("Only a removed task space can be purged.", "只能清除已移除的任务空间。")
    if not force and (holders := await sole_copies(spaces, space)):
        names = listed(holders)
        raise AtelierError(
            f"This task space has the only copy of commits in {names.en}. "
            "Restore it and push them, or add --force to give them up.",
            f"{names.zh} 中有些提交只存在于此任务空间。请先恢复并推送它们，或加上 --force 将其放弃。",
        )
    report(_PURGING)
    archive = spaces.archive_folder(space)
    (archive / "files").rename(archive / "purged")
    spaces.delete(space.id)
    if space.common_dir.is_dir():
        refs = await in_git_dir(
            space.common_dir, "for-each-ref", "--format=%(refname)", f"{keeper_ref(space)}*"
        )
        with without_hooks():
            for ref in refs.split():
                await in_git_dir(space.common_dir, "update-ref", "-d", ref)
    for folder in (archive, spaces.state_folder(space)):
        await asyncio.to_thread(files.remove, folder)
    return Text(f"Purged {space.path.name} for good.", f"已彻底清除 {space.path.name}。")


async def sole_copies(spaces: Spaces, space: Space) -> list[str]:
    """The submodules and nested repositories of a removed space that have commits which are nowhere else."""
    archive = spaces.archive_folder(space)
    inner = {
        path.relative_to(archive / "git/modules").as_posix(): path for path in module_dirs(archive / "git")
    }
    inner |= await asyncio.to_thread(_nested_repositories, archive / "files")
    users = list(module_dirs(await git_dir_of(space.source) or space.common_dir))
    holders = []
    for name, git_dir in inner.items():
        # The log too, since a pointer may name a commit that the submodule has been moved away from.
        lone = await read_submodule(git_dir, "rev-list", "--all", "--reflog", "--not", "--remotes", "--")
        commits = set(lone.text.split())
        for other in filter(None, [await git_dir_of(space.source / name), *users]):
            if commits:
                commits -= await _commits_in(other, commits)
        if commits:
            holders.append(name)
    return sorted(holders)


async def _commits_in(git_dir: Path, commits: set[str]) -> set[str]:
    asked = "".join(f"{commit}\n" for commit in commits).encode()
    answers = await read_submodule(git_dir, "cat-file", "--batch-check=%(objectname)", stdin=asked)
    return set(answers.text.split("\n"))


def _nested_repositories(top: Path) -> dict[str, Path]:
    found = {}
    for folder, subfolders, _ in os.walk(top):
        if ".git" in subfolders:
            subfolders.remove(".git")
            found[Path(folder).relative_to(top).as_posix()] = Path(folder, ".git")
    return found
