"""The process that DSH's adapter starts: every feature's plugin, served over standard input and output."""

import asyncio
import importlib
import logging
import os
import signal
import sys
import threading

from dsh_atelier.base.notices import Notice, failed_feature
from dsh_atelier.base.paths import Home
from dsh_atelier.base.store import Store
from dsh_atelier.host.dsh import Dsh
from dsh_atelier.host.plugin import Plugin
from dsh_atelier.host.server import Server
from dsh_atelier.host.wire import Wire

FEATURES = ["worktrees", "tempchat", "experts", "editor"]
_LONGEST_EXIT_SECONDS = 30

log = logging.getLogger(__name__)


async def serve() -> None:
    wire = Wire()
    dsh = Dsh(wire, Store(Home.locate()))
    plugins: list[Plugin] = []
    failures: list[Notice] = []
    for feature in FEATURES:
        try:
            plugins.append(importlib.import_module(f"dsh_atelier.{feature}.plugin").create(dsh))
        except Exception as error:
            log.exception("The %s feature did not start", feature)
            failures.append(failed_feature(feature, error))
    await Server(wire, dsh, plugins, failures).serve()
    # Asyncio waits without a limit for the tasks that it cancels, and for their threads.
    last_resort = threading.Timer(_LONGEST_EXIT_SECONDS, os._exit, [1])
    last_resort.daemon = True
    last_resort.start()


if __name__ == "__main__":
    # The adapter reads it as UTF-8, which is not the default on Windows.
    sys.stderr.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    logging.basicConfig(format="dsh-atelier: %(message)s")
    # Ctrl-C reaches us as well as DSH. We stop when DSH hangs up, after undoing unfinished work.
    signal.signal(signal.SIGINT, lambda *_: None)
    asyncio.run(serve())
