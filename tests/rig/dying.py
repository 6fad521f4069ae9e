"""`python dying.py N ARGUMENTS` is `dsh-atelier ARGUMENTS`, killed just before its Nth change."""

import contextlib
import os
import sqlite3
import sys

from dsh_atelier.cli import main

KILLED = 99
_WRITING = {"update-ref", "update-index", "unpack-objects", "worktree", "branch", "checkout-index", "reset"}
left = int(sys.argv.pop(1))


def step():
    global left  # noqa: PLW0603
    left -= 1
    if left == 0:
        # A git that is still at work would race with the recovery, which in life comes much later.
        with contextlib.suppress(ChildProcessError):
            while os.name != "nt":
                os.wait()
        os._exit(KILLED)


def audit(event, arguments):
    if event == "subprocess.Popen":
        words, variables = set(map(str, arguments[1])), arguments[3]
        if words & _WRITING and "list" not in words and "GIT_INDEX_FILE" not in variables:
            step()
    elif event == "os.rename" or (
        event == "os.remove"
        and os.path.lexists(arguments[0])
        and "scratch-" not in str(arguments[0])
        and not str(arguments[0]).endswith(".lock")
    ):
        step()


def connect(*arguments, real=sqlite3.connect, **options):
    connection = real(*arguments, **options)
    connection.set_trace_callback(lambda statement: statement.startswith(("INSERT", "DELETE")) and step())
    return connection


sqlite3.connect = connect
sys.addaudithook(audit)
main()
