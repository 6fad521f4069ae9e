"""Waiting for other processes."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from pathlib import Path


@contextlib.asynccontextmanager
async def file_lock(path: Path) -> AsyncIterator[None]:
    """Unlike a thread that blocks on the lock, this wait can be cancelled."""
    from filelock import FileLock, Timeout

    lock = FileLock(path, blocking=False)
    while True:
        try:
            lock.acquire()
            break
        except Timeout:
            await asyncio.sleep(0.02)
    try:
        yield
    finally:
        lock.release()
