"""Where a stored home lives. Git and our records hold absolute paths, so it is always the same place."""

import contextlib
from pathlib import Path

from filelock import FileLock

from dsh_atelier.base import files

ROOT = Path("/var/tmp/dsh-atelier-stored")


@contextlib.contextmanager
def empty_root():
    with FileLock(ROOT.with_suffix(".lock"), mode=0o666):
        files.remove(ROOT)
        try:
            yield ROOT
        finally:
            files.remove(ROOT)
