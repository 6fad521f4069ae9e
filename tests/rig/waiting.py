import threading
import time

import psutil


def eventually(condition, seconds=30, every=0.02):
    """The condition's first true value. For what another process does and does not announce."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still false after {seconds} s: {condition}"
        threading.Event().wait(every)
    return value


def has_ended(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
