"""Waiting for other processes."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Iterator
from pathlib import Path


@contextlib.asynccontextmanager
async def file_lock(path: Path) -> AsyncIterator[None]:
    """Unlike a thread that blocks on the lock, this wait can be cancelled."""
    while True:
        with lock_if_free(path) as held:
            if held:
                yield
                return
        await asyncio.sleep(0.02)


@contextlib.contextmanager
def lock_if_free(path: Path) -> Iterator[bool]:
    from filelock import FileLock, Timeout

    lock = FileLock(path, blocking=False)
    with contextlib.suppress(Timeout):
        lock.acquire()
    try:
        yield lock.is_locked
    finally:
        lock.release()
