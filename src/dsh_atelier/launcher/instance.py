"""One DSH per home: the lock, and how a second launch finds the first."""

import contextlib
import json
import os
import sqlite3
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

from dsh_atelier.base.errors import AtelierError
from dsh_atelier.base.paths import Home, write_atomically

_LONGEST_START_SECONDS = 120


@dataclass(frozen=True)
class Instance:
    url: str
    """With its token."""
    certificate: str | None


@contextlib.contextmanager
def claim(home: Home) -> Iterator[Instance | None]:
    """Yields the instance that is running on this home, or None while the home is ours."""
    home.root.mkdir(mode=0o700, parents=True, exist_ok=True)
    home.state.mkdir(exist_ok=True)
    if not os.access(home.state, os.W_OK):
        raise AtelierError(
            f"{home.state} is read-only. Make it writable, or set DSH_HOME to another folder.",
            f"{home.state} 是只读的。请使其可写，或将 DSH_HOME 设为其他文件夹。",
        )
    deadline = time.monotonic() + _LONGEST_START_SECONDS
    # A portable lock that dies with its process. Importing filelock would slow every boot.
    with _open_lock(home.state / "launch.lock") as lock:
        while not _acquire(lock):
            if running := _announced(home):
                yield running
                return
            if time.monotonic() > deadline:
                raise AtelierError(
                    f"Another dsh-atelier is still starting on {home.root}. Stop it, then try again.",
                    f"另一个 dsh-atelier 仍在 {home.root} 上启动，请先将其停止再重试。",
                )
        withdraw(home)
        try:
            yield None
        finally:
            withdraw(home)


def announce(home: Home, instance: Instance) -> None:
    write_atomically(_file(home), json.dumps(asdict(instance)))


def withdraw(home: Home) -> None:
    # Also runs in a signal handler, where a home that has become read-only must not stop the shutdown.
    with contextlib.suppress(OSError):
        _file(home).unlink()


def _announced(home: Home) -> Instance | None:
    try:
        return Instance(**json.loads(_file(home).read_bytes()))
    except FileNotFoundError:
        return None


@contextlib.contextmanager
def _open_lock(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        with contextlib.closing(sqlite3.connect(path, timeout=0.1)) as lock:
            yield lock
    except sqlite3.Error as error:
        raise AtelierError(
            f"Cannot write {path} ({error}). Is the folder read-only, or its disk full? "
            "If not, delete the file.",
            f"无法写入 {path}（{error}）。该文件夹是否只读，或磁盘已满？如果都不是，请删除该文件。",
        ) from error


def _acquire(lock: sqlite3.Connection) -> bool:
    try:
        lock.execute("BEGIN EXCLUSIVE")
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
            raise
        return False
    return True


def _file(home: Home) -> Path:
    return home.state / "instance.json"
