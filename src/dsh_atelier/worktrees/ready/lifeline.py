"""Runs a shell command, and ends it with all that it started when our standard input closes.

That happens on a cancel, and also when the process that started us is killed.
"""

import contextlib
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable

import psutil

from dsh_atelier.base import processes

_GRACE_SECONDS = 3


def main(text: str) -> int:
    if sys.platform == "win32":
        lines = " && ".join(filter(str.strip, text.split("\n")))
        shell = subprocess.Popen(lines, shell=True, stdin=subprocess.DEVNULL)
    else:
        shell = subprocess.Popen(["/bin/sh", "-ec", text], stdin=subprocess.DEVNULL, start_new_session=True)
    over = threading.Event()

    def end_after(wait: Callable[[], object]) -> None:
        wait()
        over.set()

    for wait in (shell.wait, lambda: os.read(0, 1)):
        threading.Thread(target=end_after, args=[wait], daemon=True).start()
    over.wait()
    family = processes.family_of(shell.pid) if shell.returncode is None else []
    for force in (False, True):
        processes.end(family, force=force)
        if sys.platform != "win32":
            # This reaches what the shell put in the background before it ended.
            with contextlib.suppress(OSError):
                os.killpg(shell.pid, signal.SIGKILL if force else signal.SIGTERM)
        psutil.wait_procs(family[:-1], timeout=_GRACE_SECONDS)
    return shell.wait()


if __name__ == "__main__":
    status = main(sys.argv[1])
    os._exit(status if status >= 0 else 128 - status)
