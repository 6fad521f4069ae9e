"""Bringing a removed space back from its archive."""

import asyncio
import contextlib
import os
from pathlib import Path

from dsh_atelier.base import files
from dsh_atelier.base.names import first_free
from dsh_atelier.base.tasks import Progress, Report, uninterrupted
from dsh_atelier.base.text import Text, joined
from dsh_atelier.worktrees.archive.remove import dropped_from, settle_archive
from dsh_atelier.worktrees.archive.thinning import fill
from dsh_atelier.worktrees.repository import HEADS, branches_in_use, find_commit
from dsh_atelier.worktrees.review.bench import Bench, Checkout, open_bench
from dsh_atelier.worktrees.review.names import naming
from dsh_atelier.worktrees.spaces import Space, Spaces, point_at_git_dir, point_at_worktree
from dsh_atelier.worktrees.submodules import reconnect_submodules


async def restore(spaces: Spaces, space: Space, report: Report) -> list[Text]:
    """Returns what to tell the user and the model. Hold both locks."""
    archive = spaces.archive_folder(space)
    restored = Text(
        f"The task space {space.path} had been removed and is restored.",
        f"任务空间 {space.path} 曾被移除，现已恢复。",
    )
    lacking = naming(dropped_from(archive), "These need making again: {}.", "以下内容需要重新生成：{}。")
    notes = [joined([restored, *lacking])]
    async with open_bench(spaces, space, report) as bench:
        (archive / "done").unlink(missing_ok=True)
        try:
            notes += await fill(bench, archive)
            report(Progress(Text("Putting the files back", "正在放回文件"), cancellable=False))
            if (archive / "git").is_dir():
                taken = await branches_in_use(space.common_dir)
                git_dir = await uninterrupted(asyncio.to_thread(_register, space, archive))
                notes += await _reattach(bench, Checkout(archive / "files", git_dir), taken)
            notes += _clear_the_way(space.path)
            (archive / "files").rename(space.path)
        finally:
            await uninterrupted(settle_archive(spaces, space, report))
        if space.git_dir():
            await reconnect_submodules(space.path, bench.own.git_dir)
            refresh = ("update-index", "-q", "--ignore-submodules", "--unmerged", "--refresh")
            await bench.run(*refresh, at=bench.own, public=True)
    await spaces.note_head(space)
    return notes


def _register(space: Space, archive: Path) -> Path:
    arriving, parent = space.common_dir / f"atelier-arriving-{space.id}", space.common_dir / "worktrees"
    files.remove(arriving)
    files.copy_tree(archive / "git", arriving)
    point_at_worktree(arriving, space.path)
    parent.mkdir(exist_ok=True)
    git_dir = arriving.rename(parent / first_free(space.path.name, lambda name: (parent / name).exists()))
    point_at_git_dir(archive / "files", git_dir)
    return git_dir


async def _reattach(bench: Bench, checkout: Checkout, taken: set[str]) -> list[Text]:
    """The files belong to the commit that the space was at, wherever its branch has gone since."""
    branch, commit = bench.space.last_head.branch, bench.space.last_head.commit
    if branch is None:
        return []
    tip = await find_commit(bench.space.common_dir, HEADS + branch)
    if tip == commit and branch not in taken:
        return []
    if tip is None and (await bench.run("update-ref", HEADS + branch, commit, "", public=True)).ok:
        return []
    await bench.git("update-ref", "--no-deref", "HEAD", commit, at=checkout, public=True)
    return [
        Text(
            f"{branch} has moved or is checked out elsewhere, so the space is detached at {commit[:8]}.",
            f"{branch} 已移动或已在别处检出，因此任务空间以分离状态停在 {commit[:8]}。",
        )
    ]


def _clear_the_way(path: Path) -> list[Text]:
    """An editor that was left open may have saved a file there since."""
    path.parent.mkdir(parents=True, exist_ok=True)
    # DSH makes an empty folder there for a conversation that has the space as its workspace.
    with contextlib.suppress(OSError):
        path.rmdir()
    if not os.path.lexists(path):
        return []
    aside = path.rename(
        path.with_name(first_free(f"{path.name}.found", lambda name: path.with_name(name).exists()))
    )
    return [
        Text(
            f"What had been written there meanwhile is now in {aside}.",
            f"期间写入该位置的内容已移至 {aside}。",
        )
    ]
