"""Preparing spare checkouts, and keeping them within their budget and age."""

import asyncio
import shutil
import time
from pathlib import Path

from dsh_atelier.base import files
from dsh_atelier.base.git import try_git
from dsh_atelier.base.locks import file_lock, lock_if_free
from dsh_atelier.base.tasks import uninterrupted
from dsh_atelier.base.text import Text
from dsh_atelier.worktrees.ready.spare import (
    Spare,
    age_of,
    read_conditions,
    read_record,
    spare_lock_file,
    spares_folder,
)
from dsh_atelier.worktrees.repository import read_config
from dsh_atelier.worktrees.settings import worktree_settings
from dsh_atelier.worktrees.spaces import Spaces

_BLOCK = 4096
_UNSUITED = Text(
    "A spare could differ from a fresh checkout here, because of filters such as LFS, a sparse checkout, "
    "or a git older than 2.36.",
    "此仓库使用了 LFS 等过滤器或稀疏检出，或 git 低于 2.36，备用检出可能与全新检出不一致。",
)
_TOO_LARGE = Text(
    "A spare would exceed its disk budget, or the free space.", "备用检出会超出磁盘预算或可用空间。"
)


async def warm(spaces: Spaces, common_dir: Path, commit: str) -> Text | None:
    """Have the repository's spare stand at this commit. Returns why there is none."""
    spare = Spare.of(spaces.home, common_dir)
    async with file_lock(spare.lock_file):
        conditions = read_conditions(common_dir, await read_config(common_dir))
        record = spare.record
        if (
            conditions
            and record
            and record.conditions == conditions
            and await spare.bring_to(record, commit, idle=True)
        ):
            size = record.size if record.commit == commit else await _size_of(common_dir, commit)
        else:
            await _discard(spare.folder)
            if not conditions or not await _is_suited(common_dir, commit):
                return _UNSUITED
            size = await _size_of(common_dir, commit)
            if not await sweep(spaces, room_for=size):
                return _TOO_LARGE
            spare.top.mkdir(parents=True)
            (await spare.run("read-tree", "--reset", "-u", commit, idle=True)).checked()
        await uninterrupted(asyncio.to_thread(spare.note, commit, conditions, size))
    if not record or record.commit != commit or record.conditions != conditions:
        await _settle_index(spare)
    # The budget may have shrunk meanwhile, and a sweep passes over a spare that is in use.
    await sweep(spaces)
    return None if spare.folder.exists() else _TOO_LARGE


async def _settle_index(spare: Spare) -> None:
    """Git reads again every file that is as new as its index. The spare can be taken meanwhile."""
    await asyncio.sleep(1.05 - time.time() % 1)
    async with file_lock(spare.lock_file):
        if spare.record:
            await spare.run(
                "update-index", "-q", "--ignore-submodules", "--refresh", "--force-write-index", idle=True
            )


async def _is_suited(common_dir: Path, commit: str) -> bool:
    filters = await try_git(
        common_dir, "--git-dir=.", "grep", "-l", "filter=", commit, "--", "*.gitattributes"
    )
    runs_hooks = await try_git(common_dir, "--git-dir=.", "hook", "-h")
    return not filters.output and b"--ignore-missing" in runs_hooks.output + runs_hooks.errors


async def _size_of(common_dir: Path, commit: str) -> int:
    listing = (await try_git(common_dir, "--git-dir=.", "ls-tree", "-rlz", commit, idle=True)).checked()
    sizes = (line.split(maxsplit=4)[3] for line in listing.fields)
    return await asyncio.to_thread(
        sum, ((int(size) // _BLOCK + 1) * _BLOCK for size in sizes if size.isdigit())
    )


async def sweep(spaces: Spaces, room_for: int = 0) -> bool:
    """Remove spares that are too old or over the budget, oldest first. Returns whether there is that room."""
    settings, parent = worktree_settings(spaces.store).read(), spares_folder(spaces.home)
    budget = settings.spareMegabytes * 1_000_000 if settings.enabled else 0
    fits = room_for <= budget
    left = budget - room_for if fits else budget
    for folder in sorted(parent.glob("*"), key=age_of):
        record = read_record(folder)
        if record and record.size <= left and age_of(folder) < settings.spareDays * 86_400:
            left -= record.size
            continue
        with lock_if_free(spare_lock_file(spaces.home, folder.name)) as held:
            if held:
                await _discard(folder)
    if not (room_for and fits):
        return fits
    parent.mkdir(parents=True, exist_ok=True)
    return shutil.disk_usage(parent).free > 3 * room_for


async def _discard(folder: Path) -> None:
    (folder / "spare.json").unlink(missing_ok=True)
    await uninterrupted(asyncio.to_thread(files.remove, folder))
