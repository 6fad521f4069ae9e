"""Making a task space: all of it, or none of it."""

import asyncio
import contextlib
import secrets
from datetime import UTC, datetime
from pathlib import Path

from dsh_atelier.base import files
from dsh_atelier.base.git import GitError
from dsh_atelier.base.names import first_free, folder_name
from dsh_atelier.base.tasks import Progress, Report, together, uninterrupted
from dsh_atelier.base.text import Text
from dsh_atelier.worktrees.carry import carry, read_work
from dsh_atelier.worktrees.checkout import check_out
from dsh_atelier.worktrees.landing.common import Shared, amend_common, retain_common
from dsh_atelier.worktrees.ready.environment import free_ports
from dsh_atelier.worktrees.ready.includes import copy_includes, find_includes
from dsh_atelier.worktrees.repository import (
    HEADS,
    Head,
    Repository,
    find_commit,
    find_repository,
    in_git_dir,
    read_config,
    repository_lock,
)
from dsh_atelier.worktrees.review.bench import open_bench
from dsh_atelier.worktrees.review.snapshot import take_snapshot
from dsh_atelier.worktrees.review.trees import compare
from dsh_atelier.worktrees.spaces import Space, Spaces
from dsh_atelier.worktrees.start import Request, Start, plan_start
from dsh_atelier.worktrees.submodules import fill_submodules

_PREPARING = Text("Preparing the task space", "正在准备任务空间")


async def create_space(
    spaces: Spaces, folder: Path, request: Request, report: Report
) -> tuple[Space, list[Text]]:
    """Returns the space, and notes on anything in it that the user would not expect."""
    report(Progress(_PREPARING))
    repository = await find_repository(folder)
    async with repository_lock(spaces.home, repository.common_dir):
        await undo_unfinished(spaces, repository.common_dir)
        start, config = await together(plan_start(repository, request), read_config(repository.git_dir))
        work = await read_work(repository.top) if request.carry else None
        with spaces.store.transaction():
            space = _reserve(spaces, repository, start)
        finding = asyncio.create_task(find_includes(repository.top)) if repository.has_checkout else None
        try:
            notes = await check_out(spaces.home, space, start, config, report)
            if work:
                notes += await carry(work, space.path, report)
            notes += await fill_submodules(repository.top, space.path, report, carrying=request.carry)
            if work:
                await _note_carried(spaces, space)
            if finding:
                space.included, remarks = await copy_includes(await finding, space.path, report)
                notes += remarks
            notes += _enter_subfolder(space, repository.prefix)
            space.complete = True
            spaces.put(space.id, space)
        except BaseException:
            if finding:
                finding.cancel()
                await uninterrupted(asyncio.wait([finding]))
            await uninterrupted(_undo(spaces, space))
            raise
    return space, notes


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
        base_ref=start.base_ref,
        began_on_base=start.is_on_base,
        port=free_ports(spaces),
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


async def _note_carried(spaces: Spaces, space: Space) -> None:
    async with open_bench(spaces, space) as bench:
        edits = await compare(bench, space.base, (await take_snapshot(bench)).tree)
        common: dict[str, Shared | None] = {name: Shared(edit, "user") for name, edit in edits.items()}
        await retain_common(bench, common)
        amend_common(bench, common)
    space.carried = True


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


async def undo_unfinished(spaces: Spaces, common_dir: Path) -> None:
    """Call with the repository's lock held: then nobody is still working on an unfinished space."""
    for space in spaces.all().values():
        if not space.complete and space.common_dir == common_dir:
            await _undo(spaces, space)


async def _undo(spaces: Spaces, space: Space) -> None:
    for path in filter(None, (space.git_dir(), space.path, spaces.state_folder(space))):
        await asyncio.to_thread(files.remove, path)
    for parent in (space.common_dir / "worktrees", space.path.parent):
        with contextlib.suppress(OSError):
            parent.rmdir()
    if space.made_branch and await find_commit(space.common_dir, HEADS + space.made_branch) == space.base:
        # Git refuses if the user has checked the branch out since a crash; then it is theirs.
        with contextlib.suppress(GitError):
            await in_git_dir(space.common_dir, "branch", "-D", "--", space.made_branch)
    spaces.delete(space.id)
