import threading
import time


def eventually(condition, seconds=30):
    """The condition's first true value. For what another process does and does not announce."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still false after {seconds} s: {condition}"
        threading.Event().wait(0.02)
    return value
