"""Asyncio helpers for work that users can cancel."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar

from dsh_atelier.base.text import Text

Result = TypeVar("Result")


@dataclass(frozen=True)
class Progress:
    step: Text
    percent: int | None = None


Report = Callable[[Progress], None]


async def uninterrupted(work: Awaitable[Result]) -> Result:
    """Let `work` end before a cancellation goes on, so that no undo races with it."""
    future = asyncio.ensure_future(work)
    try:
        return await asyncio.shield(future)
    except asyncio.CancelledError:
        await uninterrupted(asyncio.wait([future]))
        raise


if TYPE_CHECKING:
    together = asyncio.gather
else:

    async def together(*work):
        """Like `gather`, but no git call outlives a failure or a cancellation, and so its lock."""
        results = await asyncio.gather(*work, return_exceptions=True)
        for result in results:
            if isinstance(result, BaseException):
                raise result
        return results


_background: set[asyncio.Task[object]] = set()


def in_background(work: Coroutine[object, object, object]) -> None:
    """Asyncio itself would let the task be collected half done."""
    task = asyncio.create_task(work)
    _background.add(task)
    task.add_done_callback(_background.discard)
