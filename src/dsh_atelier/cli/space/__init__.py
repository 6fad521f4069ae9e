"""`dsh-atelier space`"""

import argparse
import asyncio
import logging
import signal
from pathlib import Path
from pkgutil import resolve_name

from dsh_atelier.base.paths import Home
from dsh_atelier.base.store import Store
from dsh_atelier.worktrees.spaces import Spaces


def run(arguments: argparse.Namespace) -> object:
    logging.basicConfig(format="dsh-atelier: %(message)s")
    try:
        return asyncio.run(_run(Spaces(Store(Home.locate())), arguments))
    except asyncio.CancelledError:
        return 128 + signal.SIGTERM


async def _run(spaces: Spaces, arguments: argparse.Namespace) -> object:
    loop, task = asyncio.get_running_loop(), asyncio.current_task()
    assert task
    # Asked to end, we roll back as for Ctrl-C.
    signal.signal(signal.SIGTERM, lambda *_: loop.call_soon_threadsafe(task.cancel))
    if spaces.lost():
        from dsh_atelier.worktrees.relocate import follow_repository

        await follow_repository(spaces, Path(getattr(arguments, "repo", None) or ".").absolute())
    if spaces.unsettled():
        from dsh_atelier.worktrees.lifecycle import recover

        await recover(spaces)
    return await resolve_name(f"{__name__}.{arguments.work}")(spaces, arguments)
