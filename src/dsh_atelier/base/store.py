"""All stored state: one SQLite file that the CLI and the sidecar share."""

import contextlib
import os
import sqlite3
import tempfile
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Generic, NoReturn, TypeVar

from pydantic import BaseModel, ValidationError

from dsh_atelier.base.errors import AtelierError
from dsh_atelier.base.paths import Home
from dsh_atelier.base.text import Text

SCHEMA_VERSION = 2

_SCHEMA = f"""
PRAGMA journal_mode = WAL;
CREATE TABLE IF NOT EXISTS records (kind TEXT, key TEXT, value TEXT NOT NULL, PRIMARY KEY (kind, key));
PRAGMA user_version = {SCHEMA_VERSION};
"""

Record = TypeVar("Record", bound=BaseModel)


class Store:
    def __init__(self, home: Home) -> None:
        self.home = home
        self.path = home.state / "state.sqlite3"
        self._connection: sqlite3.Connection | None = None
        self._opened_file: tuple[int, int] | None = None
        self._in_transaction = False
        # Threads share the connection, and would otherwise share a transaction.
        self._turn = threading.RLock()

    def execute(self, statement: str, *values: str) -> list[tuple[str, ...]]:
        with self._turn:
            try:
                return self._connect().execute(statement, values).fetchall()
            except sqlite3.Error as error:
                if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
                    self._set_aside()
                raise AtelierError(
                    f"Cannot use {self.path}: {error}.", f"无法使用 {self.path}：{error}。"
                ) from error

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        """No other process or thread writes meanwhile, so never await inside one."""
        with self._turn:
            self.execute("BEGIN IMMEDIATE")
            self._in_transaction = True
            try:
                yield
                self.execute("COMMIT")
            finally:
                self._in_transaction = False
                if self._connection:
                    self._connection.rollback()

    def check(self) -> None:
        """Read every page, and set the file aside if one is damaged."""
        if self.path.exists() and self.execute("PRAGMA quick_check")[0][0] != "ok":
            self._set_aside()

    def damage(self) -> Text | None:
        """What to tell the user, for as long as a file that was set aside is there."""
        found = sorted(self.path.parent.glob("damaged-*/state.sqlite3"))
        if not found:
            return None
        folder = found[-1].parent
        return Text(
            f"{self.path.name} was damaged, so it was moved to {folder} and a new one begun. Settings are "
            "back at their defaults, and task spaces are found again from their folders. "
            "Their conversations stay confined. Restore a backup if you have one. "
            "Deleting that folder ends this notice.",
            f"{self.path.name} 已损坏，已移至 {folder} 并新建了一份。"
            "设置已恢复默认，任务空间会按文件夹重新识别，相应对话仍然受限。"
            "如有备份，请从备份恢复。删除该文件夹后不再提示。",
        )

    def _connect(self) -> sqlite3.Connection:
        # Another process may have set the file aside.
        if self._connection and (self._in_transaction or self._opened_file == self._file()):
            return self._connection
        self._close()
        self.path.parent.mkdir(parents=True, exist_ok=True)
        before = self._file()
        connection = sqlite3.connect(self.path, timeout=30, isolation_level=None, check_same_thread=False)
        self._opened_file = before or self._file()
        try:
            (version,) = connection.execute("PRAGMA user_version").fetchone()
            if version > SCHEMA_VERSION:
                raise AtelierError(
                    f"{self.path} was written by a newer dsh-atelier. Upgrade to open it.",
                    f"{self.path} 由更新版本的 dsh-atelier 写入，请升级后再打开。",
                )
            # Version 2 changed no table, only the files of task spaces, which version 1 cannot read.
            if version < SCHEMA_VERSION:
                # SQLite does not wait for a rival that is changing the journal mode; it fails at once.
                with self._lock():
                    connection.executescript(_SCHEMA)
        except BaseException:
            connection.close()
            raise
        self._connection = connection
        return connection

    def _set_aside(self) -> NoReturn:
        """Nothing is salvaged: an outdated record of a space could have a living one removed."""
        # Closing folds the journal into the file, unless that has moved. Windows moves no open file.
        if os.name == "nt":
            self._close()
        with self._lock():
            if self._opened_file == self._file():
                stamp = time.strftime("damaged-%Y%m%d-%H%M%S-")
                folder = Path(tempfile.mkdtemp(prefix=stamp, dir=self.path.parent))
                # The journal first, so that a new store never meets the old one's.
                for name in (f"{self.path.name}{suffix}" for suffix in ("-wal", "-shm", "")):
                    with contextlib.suppress(FileNotFoundError):
                        self.path.with_name(name).rename(folder / name)
        self._close()
        told = self.damage() or Text(
            f"{self.path} was replaced. Try again.", f"{self.path} 已被替换，请重试。"
        )
        raise AtelierError(told.en, told.zh)

    def _file(self) -> tuple[int, int] | None:
        try:
            status = self.path.stat()
        except FileNotFoundError:
            return None
        return status.st_dev, status.st_ino

    def _close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

    def _lock(self) -> contextlib.AbstractContextManager[object]:
        from filelock import FileLock

        return FileLock(self.path.with_suffix(".lock"))


class Table(Generic[Record]):
    """The records of one kind, by key. Each call is one transaction."""

    def __init__(self, store: Store, kind: str, model: type[Record]) -> None:
        self._store = store
        self._kind = kind
        self._model = model

    def get(self, key: str) -> Record | None:
        rows = self._store.execute("SELECT value FROM records WHERE kind = ? AND key = ?", self._kind, key)
        return self._parse(key, rows[0][0]) if rows else None

    def all(self) -> dict[str, Record]:
        """Every record, oldest first."""
        rows = self._store.execute("SELECT key, value FROM records WHERE kind = ? ORDER BY rowid", self._kind)
        return {key: self._parse(key, value) for key, value in rows}

    def put(self, key: str, record: Record) -> None:
        self._store.execute(
            "INSERT INTO records VALUES (?, ?, ?) "
            "ON CONFLICT (kind, key) DO UPDATE SET value = excluded.value",
            self._kind,
            key,
            record.model_dump_json(),
        )

    def put_all(self, records: dict[str, Record]) -> None:
        with self._store.transaction():
            for key, record in records.items():
                self.put(key, record)

    def delete(self, key: str) -> None:
        self._store.execute("DELETE FROM records WHERE kind = ? AND key = ?", self._kind, key)

    def _parse(self, key: str, value: str) -> Record:
        try:
            return self._model.model_validate_json(value)
        except ValidationError as error:
            record, path, cause = f"{self._kind}/{key}", self._store.path, error.errors()[0]["msg"]
            raise AtelierError(
                f"The record {record} in {path} cannot be read ({cause}). "
                "Upgrade dsh-atelier, or stop DSH and move that file away.",
                f"无法读取 {path} 中的记录 {record}（{cause}）。"
                "请升级 dsh-atelier，或停止 DSH 后移走该文件。",
            ) from error
