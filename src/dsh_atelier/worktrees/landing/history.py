"""Keeping a space's store to what its checkpoints and its undo records name."""

import asyncio
import time
from pathlib import Path

from dsh_atelier.base import files
from dsh_atelier.base.tasks import uninterrupted
from dsh_atelier.worktrees.landing.common import read_common
from dsh_atelier.worktrees.landing.journal import MOST_UNDOS, read_journals
from dsh_atelier.worktrees.review.bench import Bench
from dsh_atelier.worktrees.review.checkpoints import list_checkpoints
from dsh_atelier.worktrees.review.keeper import keep

_MOST_PACKS = 32
_SMALL_STORE_BYTES = 1_000_000
# No reading takes this long, so such a scratch folder is a killed process's.
_LONGEST_READING_SECONDS = 3600


async def tidy(bench: Bench, *, dropped_some: bool = False) -> None:
    """Forget the oldest moves, and sweep if that is worth it. Hold the space's lock."""
    for journal in read_journals(bench.folder)[MOST_UNDOS:]:
        await journal.forget()
        dropped_some = True
    for scratch in bench.folder.glob("scratch-*"):
        if scratch != bench.scratch and _age_of(scratch) > _LONGEST_READING_SECONDS:
            await asyncio.to_thread(files.remove, scratch)
    objects = bench.folder / "objects"
    packs = list(objects.glob("pack/*.pack"))
    is_large = sum(pack.stat().st_size for pack in packs) > _SMALL_STORE_BYTES
    # Format 1 left every object that a review had made lying loose.
    if (dropped_some and is_large) or len(packs) > _MOST_PACKS or any(objects.glob("??")):
        await sweep(bench)


async def sweep(bench: Bench) -> None:
    """Put what the records name into one pack, and delete all else. Hold the space's lock."""
    space, checkpoints = bench.space, list_checkpoints(bench)
    moves = [journal.move for journal in read_journals(bench.folder)]
    commits = [space.base, *(squash.task for squash in space.squashes)]
    commits += [commit for checkpoint in checkpoints for commit in (checkpoint.head, checkpoint.base)]
    commits += [commit for move in moves for commit in move.commits]
    shared = [*read_common(bench).values(), *(one for move in moves for one in move.common.values() if one)]
    wanted = [tree for checkpoint in checkpoints for tree in (checkpoint.before, checkpoint.tree)]
    wanted += [tree for move in moves for tree in move.trees]
    wanted += [oid for one in shared for oid in one.blobs]
    if kept := await bench.existing(commits, "commit"):
        await keep(bench, *kept)
    pack = await bench.retain(await bench.existing(set(wanted) - set(commits)), kept, deltas=True)
    objects = bench.folder / "objects"
    # A pack without its index is not looked at, so the indexes go first.
    others = sorted(objects.glob("pack/*"), key=lambda path: path.suffix != ".idx")
    for path in (*(path for path in others if path.stem != f"pack-{pack}"), *objects.glob("??")):
        await uninterrupted(asyncio.to_thread(files.remove, path))


def _age_of(path: Path) -> float:
    try:
        return time.time() - path.stat().st_mtime
    except FileNotFoundError:
        return 0
