"""Child processes with all that they started."""

import contextlib
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import psutil


def family_of(pid: int) -> list["psutil.Process"]:
    import psutil

    try:
        leader = psutil.Process(pid)
        return [*leader.children(recursive=True), leader]
    except psutil.Error:
        return []


def end(family: list["psutil.Process"], *, force: bool) -> None:
    import psutil

    for process in family:
        with contextlib.suppress(psutil.Error):
            process.kill() if force else process.terminate()


def lower_priority(pid: int) -> None:
    import psutil

    with contextlib.suppress(psutil.Error):
        process = psutil.Process(pid)
        if sys.platform == "win32":
            process.nice(psutil.IDLE_PRIORITY_CLASS)
        else:
            process.nice(19)
        if sys.platform == "linux":
            process.ionice(psutil.IOPRIO_CLASS_IDLE)
