"""Asyncio helpers for work that users can cancel."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, TypeVar

from dsh_atelier.base.text import Text

Result = TypeVar("Result")


@dataclass(frozen=True)
class Progress:
    step: Text
    percent: int | None = None
    cancellable: bool = True
    """False from the step on that can no longer be taken back."""


Report = Callable[[Progress], None]


def no_report(_: Progress) -> None:
    """Stands in where nobody follows the work."""


async def uninterrupted(work: Awaitable[Result]) -> Result:
    """Let `work` end before a cancellation goes on, so that no undo races with it."""
    future = asyncio.ensure_future(work)
    try:
        return await asyncio.shield(future)
    except asyncio.CancelledError:
        await uninterrupted(asyncio.wait([future]))
        raise


async def cancellable(work: Callable[[Report], Awaitable[Result]], report: Report) -> tuple[Result, bool]:
    """Pass a cancellation on to `work`, unless it has reported a step that cannot be cancelled.

    So either the work is taken back and this raises, or it is done whole. The second value then tells
    whether a cancellation came too late.
    """
    may_cancel, asked = True, False

    def follow(progress: Progress) -> None:
        nonlocal may_cancel
        may_cancel = may_cancel and progress.cancellable
        report(replace(progress, cancellable=may_cancel))

    future = asyncio.ensure_future(work(follow))
    while not future.done():
        try:
            await asyncio.wait([future])
        except asyncio.CancelledError:
            if may_cancel and not asked:
                future.cancel()
            asked = True
    return future.result(), asked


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
