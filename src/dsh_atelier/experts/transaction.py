"""Changing several experts' folders at once: all of them or none, also when the process is killed.

Everything is built in a hidden folder. One marker file then decides: before it the work is thrown away, and
after it whoever comes next finishes the renames.
"""

import contextlib
import json
import os
import secrets
import shutil
from collections.abc import Iterator
from pathlib import Path

from dsh_atelier.base import files
from dsh_atelier.base.paths import write_atomically

_PREFIX = ".atelier-change-"
_LOCK = ".atelier.lock"
_MARKER = "commit.json"


class Change:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.work = root / f"{_PREFIX}{secrets.token_hex(4)}"
        self.removed: list[str] = []
        self.kept: dict[str, str] = {}
        (self.work / "new").mkdir(mode=0o700, parents=True)
        (self.work / "old").mkdir()

    def stage(self, expert_id: str) -> Path:
        """Where to build the folder that will take this id."""
        return self.work / "new" / expert_id

    def remove(self, expert_id: str) -> None:
        self.removed.append(expert_id)

    def keep_old(self, expert_id: str, target: Path) -> None:
        """Move the folder that is replaced or removed there, and do not delete it."""
        self.kept[expert_id] = str(target)


@contextlib.contextmanager
def change(root: Path) -> Iterator[Change]:
    """One at a time, across processes."""
    from filelock import FileLock

    root.mkdir(mode=0o700, parents=True, exist_ok=True)
    with FileLock(root / _LOCK):
        _finish_all(root)
        pending = Change(root)
        try:
            yield pending
            write_atomically(pending.work / _MARKER, json.dumps([pending.removed, pending.kept]))
        finally:
            _finish(pending.work)


def finish_interrupted(root: Path, names: list[str]) -> bool:
    """Returns whether there was a change to finish. One that is still being built is left to its owner."""
    if not any(name.startswith(_PREFIX) for name in names):
        return False
    from filelock import FileLock, Timeout

    with contextlib.suppress(Timeout), FileLock(root / _LOCK, blocking=False):
        _finish_all(root)
    return True


def _finish_all(root: Path) -> None:
    for work in root.glob(f"{_PREFIX}*"):
        _finish(work)


def _finish(work: Path) -> None:
    """Every step can be repeated."""
    if (work / _MARKER).exists():
        removed, kept = json.loads((work / _MARKER).read_bytes())
        staged = [folder.name for folder in (work / "new").iterdir()]
        for expert_id in (*removed, *staged):
            if os.path.lexists(work.parent / expert_id) and not (work / "old" / expert_id).exists():
                (work.parent / expert_id).rename(work / "old" / expert_id)
            if expert_id in staged:
                (work / "new" / expert_id).rename(work.parent / expert_id)
        for expert_id, target in kept.items():
            if (work / "old" / expert_id).exists():
                Path(target).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                shutil.move(work / "old" / expert_id, target)
        (work / _MARKER).unlink()
    files.remove(work)
