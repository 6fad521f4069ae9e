"""Removing a space by moving it into its archive, which then sheds only what can be had again.

git/           a copy of the worktree's folder in the repository: index, logs, submodules
files/         the space itself; while this exists the space counts as removed
space.json     its record
dropped.json   dependency and build folders to delete
thinned.json   files that git holds
done           present once nothing is left to do
"""

import asyncio
import contextlib
import json
import os
from dataclasses import dataclass
from pathlib import Path

from dsh_atelier.base import files
from dsh_atelier.base.errors import AtelierError
from dsh_atelier.base.git import GitError
from dsh_atelier.base.locks import lock_if_free
from dsh_atelier.base.paths import write_atomically
from dsh_atelier.base.tasks import Progress, Report, uninterrupted
from dsh_atelier.base.text import Text
from dsh_atelier.worktrees.archive.keeper import keep_objects, keeper_ref
from dsh_atelier.worktrees.archive.thinning import thin
from dsh_atelier.worktrees.landing import swap
from dsh_atelier.worktrees.landing.conflicts import listed
from dsh_atelier.worktrees.ready.generated import is_generated
from dsh_atelier.worktrees.ready.jobs import job_lock_file
from dsh_atelier.worktrees.repository import list_worktrees
from dsh_atelier.worktrees.review.bench import Bench
from dsh_atelier.worktrees.spaces import Space, Spaces


@dataclass(frozen=True)
class Ignored:
    kept: list[str]
    dropped: list[str]


async def sort_ignored(bench: Bench) -> Ignored:
    options = (
        "--porcelain",
        "-z",
        "--no-renames",
        "--ignored=matching",
        "--untracked-files=all",
        "--ignore-submodules=all",
    )
    lines = (await bench.git("status", *options, at=bench.own)).fields
    names = [line[3:] for line in lines if line.startswith("!! ")]
    dropped = await asyncio.to_thread(
        lambda: {
            name for name in names if is_generated(name) and not _holds_a_repository(bench.space.path / name)
        }
    )
    return Ignored([name for name in names if name not in dropped], sorted(dropped))


def _holds_a_repository(folder: Path) -> bool:
    """One such as a checkout of the published site, or an editable install, is somebody's work."""
    return any(".git" in folders or ".git" in names for _, folders, names in os.walk(folder))


async def remove(spaces: Spaces, space: Space, report: Report) -> Text:
    """Hold both locks."""
    archive = spaces.archive_folder(space)
    with contextlib.ExitStack() as stack:
        for name in ("setup", "run"):
            if not stack.enter_context(lock_if_free(job_lock_file(spaces, space, name))):
                raise AtelierError(f"Stop the {name} command first.", f"请先停止 {name} 命令。")
        report(Progress(Text("Taking a snapshot", "正在创建快照")))
        try:
            archive.mkdir(mode=0o700, parents=True)
            ignored = (
                await _snapshot(spaces, space, archive) if space.common_dir.is_dir() else Ignored([], [])
            )
            write_atomically(archive / "space.json", spaces.named(space.id).model_dump_json())
            write_atomically(archive / "dropped.json", json.dumps(ignored.dropped))
            space.path.mkdir(parents=True, exist_ok=True)
            space.path.rename(archive / "files")
        finally:
            await uninterrupted(settle_archive(spaces, space, report))
    summary = Text(
        f"Removed {space.path.name}. It can be restored.", f"已移除 {space.path.name}，之后仍可恢复。"
    )
    if ignored.kept:
        summary += Text(
            f"Ignored files kept: {listed(ignored.kept).en}.",
            f"已保留被忽略的文件：{listed(ignored.kept).zh}。",
        )
    if ignored.dropped:
        summary += Text(f"Deleted: {listed(ignored.dropped).en}.", f"已删除：{listed(ignored.dropped).zh}。")
    return summary


async def _snapshot(spaces: Spaces, space: Space, archive: Path) -> Ignored:
    bench = await Bench.open(spaces, space)
    git_dir = bench.own.git_dir
    if (git_dir / "locked").exists():
        raise AtelierError(
            f"{space.path} is locked. Unlock it with `git worktree unlock` first.",
            f"{space.path} 已被锁定，请先用 `git worktree unlock` 解锁。",
        )
    for worktree in await list_worktrees(space.common_dir):
        if space.path in worktree.path.parents and worktree.path.exists():
            raise AtelierError(
                f"Another worktree lies inside, at {worktree.path}. Move or remove that one first.",
                f"其中还有另一个 worktree：{worktree.path}。请先移走或移除它。",
            )
    head = await spaces.note_head(space)
    await keep_objects(bench, head.commit)
    ignored = await sort_ignored(bench)
    await uninterrupted(asyncio.to_thread(_copy_verified, git_dir, archive / "git"))
    return ignored


def _copy_verified(git_dir: Path, copy: Path) -> None:
    files.copy_tree(git_dir, copy)
    for name in (path.relative_to(git_dir).as_posix() for path in git_dir.rglob("*") if path.is_file()):
        if name.endswith(".lock"):
            raise AtelierError(
                f"Git is at work in this task space. If it is not, delete {git_dir / name}.",
                f"git 正在此任务空间中运行。如果并非如此，请删除 {git_dir / name}。",
            )
        if not swap.same(git_dir, copy, name):
            raise AtelierError(
                f"The copy of {git_dir / name} differs from it.", f"{git_dir / name} 的副本与原文件不一致。"
            )


async def settle_archive(spaces: Spaces, space: Space, report: Report) -> None:
    """End a removal or a restore, cut short or not: where the files are says how. Hold both locks."""
    archive = spaces.archive_folder(space)
    if not spaces.has_open_archive(space):
        return
    if not spaces.is_removed(space):
        await asyncio.to_thread(files.remove, archive)
        return
    if (archive / "git").is_dir() and space.common_dir.is_dir():
        await asyncio.to_thread(_unregister, space)
        report(Progress(Text("Deleting dependency and build folders", "正在删除依赖和构建文件夹")))
        # Whatever goes wrong from here on only leaves the archive larger.
        with contextlib.suppress(OSError, GitError):
            for name in json.loads((archive / "dropped.json").read_bytes()):
                await asyncio.to_thread(files.remove, archive / "files" / name)
            await thin(await Bench.open(spaces, space), archive, report)
    (archive / "done").touch()


def _unregister(space: Space) -> None:
    if git_dir := space.git_dir():
        # In one step first: half a worktree would break the user's git.
        leaving = space.common_dir / f"atelier-leaving-{space.id}"
        files.remove(leaving)
        git_dir.rename(leaving)
    for leftover in space.common_dir.glob(f"atelier-*-{space.id}"):
        files.remove(leftover)
    for parent in (space.common_dir / "worktrees", space.path.parent):
        with contextlib.suppress(OSError):
            parent.rmdir()


async def purge(spaces: Spaces, space: Space) -> Text:
    """Its branch stays. Hold both locks."""
    if not spaces.is_removed(space):
        raise AtelierError("Only a removed task space can be purged.", "只能清除已移除的任务空间。")
    archive = spaces.archive_folder(space)
    (archive / "files").rename(archive / "purged")
    spaces.delete(space.id)
    if space.common_dir.is_dir():
        await (await Bench.open(spaces, space)).git("update-ref", "-d", keeper_ref(space), public=True)
    for folder in (archive, spaces.state_folder(space)):
        await uninterrupted(asyncio.to_thread(files.remove, folder))
    return Text(f"Purged {space.path.name} for good.", f"已彻底清除 {space.path.name}。")
