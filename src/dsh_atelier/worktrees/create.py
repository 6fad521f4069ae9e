"""Making a task space: all of it, or none of it."""

import asyncio
import contextlib
import os
import secrets
from datetime import UTC, datetime
from pathlib import Path

from dsh_atelier.base import files
from dsh_atelier.base.git import GitError, git, try_git
from dsh_atelier.base.names import first_free, folder_name
from dsh_atelier.base.tasks import Progress, Report, uninterrupted
from dsh_atelier.base.text import Text
from dsh_atelier.worktrees.carry import carry, read_work
from dsh_atelier.worktrees.repository import (
    HEADS,
    Head,
    Repository,
    find_commit,
    find_repository,
    in_git_dir,
    repository_lock,
)
from dsh_atelier.worktrees.spaces import Space, Spaces
from dsh_atelier.worktrees.start import Request, Start, plan_start
from dsh_atelier.worktrees.submodules import fill_submodules

_PREPARING = Text("Preparing the task space", "正在准备任务空间")
_FINISHING = Text("Running the repository's filters and hooks", "正在运行仓库的过滤器和钩子")
_CHECKING_OUT = Text("Checking out files", "正在检出文件")


async def create_space(
    spaces: Spaces, folder: Path, request: Request, report: Report
) -> tuple[Space, list[Text]]:
    """Returns the space, and notes on anything in it that the user would not expect."""
    report(Progress(_PREPARING))
    repository = await find_repository(folder)
    async with repository_lock(spaces.home, repository.common_dir):
        await _undo_unfinished(spaces, repository.common_dir)
        start = await plan_start(repository, request)
        work = await read_work(repository.top) if request.carry else None
        space = _reserve(spaces, repository, start)
        try:
            notes = await _check_out(repository, space, start, report)
            if work:
                notes += await carry(work, space.path, report)
            notes += await fill_submodules(repository.top, space.path, report, carrying=request.carry)
            notes += await _missing_hooks(repository.top, space.path)
            notes += _enter_subfolder(space, repository.prefix)
            space.complete = True
            spaces.put(space.id, space)
        except BaseException:
            await uninterrupted(_undo(spaces, space))
            raise
    return space, notes


async def undo_interrupted(spaces: Spaces) -> None:
    """Clear away what a killed process left half made."""
    for common_dir in {space.common_dir for space in spaces.all().values() if not space.complete}:
        async with repository_lock(spaces.home, common_dir):
            await _undo_unfinished(spaces, common_dir)


def _reserve(spaces: Spaces, repository: Repository, start: Start) -> Space:
    space_id = secrets.token_hex(4)
    parent = (spaces.home.worktrees / folder_name(repository.name)).resolve()
    name = f"{folder_name(start.label)}-{space_id if start.branch else start.commit[:8]}"
    # A vanished space keeps its name, so that it can be rebuilt.
    recorded = {space.path for space in spaces.all().values()}
    parent.mkdir(parents=True, exist_ok=True)
    path = parent / first_free(
        name, lambda candidate: parent / candidate in recorded or not _claim(parent / candidate)
    )
    space = Space(
        id=space_id,
        path=path,
        cwd=path,
        common_dir=repository.common_dir,
        source=repository.top,
        label=start.label,
        base=start.commit,
        made_branch=start.branch if start.is_new_branch else None,
        last_head=Head(start.commit, start.branch),
        created_at=datetime.now(UTC),
    )
    try:
        spaces.put(space.id, space)
    except BaseException:
        path.rmdir()
        raise
    return space


def _claim(path: Path) -> bool:
    """Two clones of one project share a parent folder but not a lock; only one can make the folder."""
    try:
        path.mkdir()
    except FileExistsError:
        return False
    return True


async def _check_out(repository: Repository, space: Space, start: Start, report: Report) -> list[Text]:
    if space.made_branch:
        # A task branch gets no upstream, whatever `branch.autoSetupMerge` says: a push could hit its base.
        tracking = ("--track", start.upstream) if start.upstream else ("--no-track", start.commit)
        await git(repository.top, "branch", tracking[0], "--", space.made_branch, tracking[1])
    target = (
        ("--", space.path, start.branch) if start.branch else ("--detach", "--", space.path, start.commit)
    )
    parallel = await try_git(repository.top, "config", "checkout.workers")
    outcome = await try_git(
        repository.top,
        *("-c", f"checkout.workers={parallel.text or os.cpu_count() or 1}", "worktree", "add", *target),
        on_percent=lambda percent: report(
            Progress(_CHECKING_OUT, percent) if percent < 100 else Progress(_FINISHING)
        ),
    )
    # When the checkout itself fails, git removes the worktree. It keeps it when only the hook fails.
    if not outcome.ok and (git_dir := space.git_dir()) and not (git_dir / "locked").exists():
        return [
            Text(
                f"The repository's post-checkout hook failed: {outcome.reason}",
                f"仓库的 post-checkout 钩子执行失败：{outcome.reason}",
            )
        ]
    outcome.checked()
    return []


async def _missing_hooks(source: Path, target: Path) -> list[Text]:
    """Tools such as husky generate their hooks into an ignored folder of each checkout."""
    hooks = (await try_git(source, "config", "--type=path", "core.hooksPath")).text
    if not (source / hooks).is_dir() or (target / hooks).is_dir():
        return []
    return [
        Text(
            f"The git hooks in {hooks} are not tracked, so none runs here until they are installed again.",
            f"{hooks} 中的 git 钩子未被跟踪，重新安装之前不会在此运行。",
        )
    ]


def _enter_subfolder(space: Space, prefix: str) -> list[Text]:
    subfolder = (space.path / prefix).resolve()
    if subfolder.is_dir() and subfolder.is_relative_to(space.path):
        space.cwd = subfolder
        return []
    return [
        Text(
            f"{space.label} has no folder {prefix}, so work starts at the top of the task space.",
            f"{space.label} 中没有文件夹 {prefix}，因此从任务空间的顶层开始工作。",
        )
    ]


async def _undo_unfinished(spaces: Spaces, common_dir: Path) -> None:
    """Call with the repository's lock held: then nobody is still working on an unfinished space."""
    for space in spaces.all().values():
        if not space.complete and space.common_dir == common_dir:
            await _undo(spaces, space)


async def _undo(spaces: Spaces, space: Space) -> None:
    for path in filter(None, (space.git_dir(), space.path)):
        await asyncio.to_thread(files.remove, path)
    for parent in (space.common_dir / "worktrees", space.path.parent):
        with contextlib.suppress(OSError):
            parent.rmdir()
    if space.made_branch and await find_commit(space.common_dir, HEADS + space.made_branch) == space.base:
        # Git refuses if the user has checked the branch out since a crash; then it is theirs.
        with contextlib.suppress(GitError):
            await in_git_dir(space.common_dir, "branch", "-D", "--", space.made_branch)
    spaces.delete(space.id)
