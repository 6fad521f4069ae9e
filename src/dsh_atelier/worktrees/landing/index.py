"""Changing a checkout's real index under git's own lock, which also holds off the user's git meanwhile."""

import asyncio
import contextlib
import shutil
import time
from collections.abc import AsyncIterator
from pathlib import Path

from dsh_atelier.base.errors import AtelierError
from dsh_atelier.base.git import nul_separated
from dsh_atelier.worktrees.review.bench import Bench, Checkout
from dsh_atelier.worktrees.review.checkout_files import read_flags
from dsh_atelier.worktrees.review.trees import ABSENT, Entry, edit_of, index_info

# An editor's `git status` holds the lock for a moment.
_PATIENCE_SECONDS = 2


@contextlib.asynccontextmanager
async def index_lock(bench: Bench, checkout: Checkout | None) -> AsyncIterator[None]:
    """No `git add`, `commit` or `switch` gets through in this checkout meanwhile. Hold the space's lock."""
    if checkout is None or not checkout.git_dir.is_dir():
        yield
        return
    lock, deadline = checkout.git_dir / "index.lock", time.monotonic() + _PATIENCE_SECONDS
    release_stale_lock(bench, checkout.git_dir)
    while not _create(lock, bench.stand_in_subject):
        if time.monotonic() > deadline:
            raise AtelierError(
                f"Git is at work in {checkout.top}. Try again. If it is not, delete {lock}.",
                f"git 正在 {checkout.top} 中运行，请稍后重试。如果并非如此，请删除 {lock}。",
            )
        await asyncio.sleep(0.05)
    try:
        yield
    finally:
        lock.unlink(missing_ok=True)


def _create(lock: Path, owner: str) -> bool:
    try:
        file = lock.open("xb")
    except FileExistsError:
        return False
    try:
        with file:
            file.write(owner.encode())
    except OSError:
        lock.unlink()
        raise
    return True


def release_stale_lock(bench: Bench, git_dir: Path) -> None:
    """Remove the lock that a killed action on this space left. Hold the space's lock."""
    lock = git_dir / "index.lock"
    with contextlib.suppress(FileNotFoundError, NotADirectoryError):
        if lock.read_bytes() == bench.stand_in_subject.encode():
            lock.unlink()


async def stage(bench: Bench, checkout: Checkout, entries: dict[str, Entry]) -> None:
    """Set these entries, whose objects the repository must have, in one step. Hold the index's lock."""
    if not entries:
        return
    flags = await read_flags(bench, checkout)
    flagged = [name for name in flags if name in entries and entries[name].mode != ABSENT]
    with bench.scratch_index(checkout) as index:

        async def update(*options: str, stdin: bytes) -> None:
            await bench.git("update-index", *options, at=checkout, index=index, stdin=stdin, public=True)

        await update("-z", "--index-info", stdin=index_info(entries))
        for option, letters in (("--assume-unchanged", "hs"), ("--skip-worktree", "Ss")):
            if names := nul_separated(name for name in flagged if flags[name] in letters):
                await update(option, "-z", "--stdin", stdin=names)
        refresh = ("update-index", "-q", "--ignore-submodules", "--unmerged", "--refresh")
        await bench.run(*refresh, at=checkout, index=index, public=True)
        replace_index(checkout, index)


def replace_index(checkout: Checkout, index: Path) -> None:
    """Hold the index's lock."""
    # With its time, by which git tells the files that it must read again.
    Path(shutil.copy2(index, checkout.git_dir / "index.atelier")).replace(checkout.git_dir / "index")


async def read_staged(bench: Bench, checkout: Checkout, head: str, names: list[str]) -> dict[str, Entry]:
    """The index's entry for each of these files, where it differs from the commit's."""
    options = ("--cached", "-z", "--raw", "--no-renames", "--no-abbrev")
    fields, wanted = (await bench.git("diff-index", *options, head, "--", at=checkout)).fields, set(names)
    pairs = zip(fields[::2], fields[1::2], strict=True)
    return {name: edit_of(header).new for header, name in pairs if name in wanted}
