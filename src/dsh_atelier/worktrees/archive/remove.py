"""Removing a space by moving it into its archive, which then sheds only what can be had again.

git/           a copy of the worktree's folder in the repository: index, logs, submodules
files/         the space itself; while this exists the space counts as removed
space.json     its record
dropped.json   dependencies and caches to delete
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
from dsh_atelier.base.paths import sync_to_disk, write_atomically
from dsh_atelier.base.tasks import Progress, Report, uninterrupted
from dsh_atelier.base.text import Text, joined
from dsh_atelier.base.unsaved import UnsavedFiles
from dsh_atelier.worktrees.archive.objects import keep_objects
from dsh_atelier.worktrees.archive.thinning import thin
from dsh_atelier.worktrees.landing import swap
from dsh_atelier.worktrees.landing.history import tidy
from dsh_atelier.worktrees.ready.generated import disposable
from dsh_atelier.worktrees.ready.jobs import job_lock_file
from dsh_atelier.worktrees.repository import list_worktrees
from dsh_atelier.worktrees.review.bench import Bench, open_bench
from dsh_atelier.worktrees.review.checkout_files import read_status
from dsh_atelier.worktrees.review.names import naming
from dsh_atelier.worktrees.spaces import Space, Spaces


@dataclass(frozen=True)
class Ignored:
    kept: list[str]
    dropped: list[str]


async def sort_ignored(bench: Bench) -> Ignored:
    top = bench.space.path
    with bench.scratch_index(bench.own) as index:
        names = (await read_status(bench, bench.own, index, "--ignored=matching")).ignored
    dropped = await asyncio.to_thread(
        lambda: {name for name in disposable(top, names) if not _holds_a_repository(top / name)}
    )
    return Ignored([name for name in names if name not in dropped], sorted(dropped))


def _holds_a_repository(folder: Path) -> bool:
    """One such as a checkout of the published site, or an editable install, is somebody's work."""
    return any(".git" in folders or ".git" in names for _, folders, names in os.walk(folder))


async def remove(spaces: Spaces, space: Space, report: Report) -> Text:
    """Hold both locks."""
    archive, unsaved = spaces.archive_folder(space), UnsavedFiles(spaces.store).inside(space.path)
    with contextlib.ExitStack() as stack:
        for name in ("setup", "run"):
            if not stack.enter_context(lock_if_free(job_lock_file(spaces, space, name))):
                raise AtelierError(f"Stop the {name} command first.", f"请先停止 {name} 命令。")
        report(Progress(Text("Taking a snapshot", "正在创建快照")))
        try:
            archive.mkdir(mode=0o700, parents=True)
            ignored = Ignored([], [])
            if space.common_dir.is_dir():
                async with open_bench(spaces, space) as bench:
                    ignored = await _snapshot(spaces, bench, archive)
            write_atomically(archive / "space.json", spaces.named(space.id).model_dump_json())
            write_atomically(archive / "dropped.json", json.dumps(ignored.dropped))
            await uninterrupted(asyncio.to_thread(files.sync_tree, archive))
            report(Progress(Text("Putting the files away", "正在收起文件"), cancellable=False))
            space.path.mkdir(parents=True, exist_ok=True)
            space.path.rename(archive / "files")
            sync_to_disk(archive)
        finally:
            await uninterrupted(settle_archive(spaces, space, report))
    return joined(
        [
            Text(
                f"Removed {space.path.name}. It can be restored.", f"已移除 {space.path.name}，之后仍可恢复。"
            ),
            *naming(ignored.kept, "Ignored files kept: {}.", "已保留被忽略的文件：{}。"),
            *naming(ignored.dropped, "Deleted: {}.", "已删除：{}。"),
            *naming(
                unsaved,
                "The editor has unsaved text in {}, which is not in the snapshot. "
                "Restore the space to save it.",
                "编辑器中的 {} 还有未保存的内容，不在快照之中。请恢复任务空间后再保存。",
            ),
        ]
    )


async def _snapshot(spaces: Spaces, bench: Bench, archive: Path) -> Ignored:
    space, git_dir = bench.space, bench.own.git_dir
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
        report(Progress(Text("Deleting dependencies and caches", "正在删除依赖和缓存")))
        # Whatever goes wrong from here on only leaves the archive larger.
        with contextlib.suppress(OSError, GitError):
            for name in dropped_from(archive):
                await asyncio.to_thread(files.remove, archive / "files" / name)
            async with open_bench(spaces, space, report) as bench:
                await thin(bench, archive)
                await tidy(bench, dropped_some=True)
    (archive / "done").touch()


def dropped_from(archive: Path) -> list[str]:
    try:
        return list(json.loads((archive / "dropped.json").read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return []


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
