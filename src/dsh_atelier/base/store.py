"""All stored state: one SQLite file that the CLI and the sidecar share."""

import sqlite3
from functools import cached_property
from typing import Generic, TypeVar

from pydantic import BaseModel

from dsh_atelier.base.errors import AtelierError
from dsh_atelier.base.paths import Home

SCHEMA_VERSION = 1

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

    @cached_property
    def _connection(self) -> sqlite3.Connection:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        connection = sqlite3.connect(self.path, timeout=30, isolation_level=None, check_same_thread=False)
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        if version > SCHEMA_VERSION:
            raise AtelierError(
                f"{self.path} was written by a newer dsh-atelier. Upgrade to open it.",
                f"{self.path} 由更新版本的 dsh-atelier 写入，请升级后再打开。",
            )
        if version == 0:
            self._create_schema(connection)
        return connection

    def _create_schema(self, connection: sqlite3.Connection) -> None:
        from filelock import FileLock

        # SQLite does not wait for a rival that is changing the journal mode; it fails at once.
        with FileLock(self.path.with_suffix(".lock")):
            connection.executescript(_SCHEMA)

    def execute(self, statement: str, *values: str) -> list[tuple[str, ...]]:
        try:
            return self._connection.execute(statement, values).fetchall()
        except sqlite3.Error as error:
            raise AtelierError(
                f"Cannot use {self.path}: {error}.", f"无法使用 {self.path}：{error}。"
            ) from error


class Table(Generic[Record]):
    """The records of one kind, by key. Each call is one transaction."""

    def __init__(self, store: Store, kind: str, model: type[Record]) -> None:
        self._store = store
        self._kind = kind
        self._model = model

    def get(self, key: str) -> Record | None:
        rows = self._store.execute("SELECT value FROM records WHERE kind = ? AND key = ?", self._kind, key)
        return self._model.model_validate_json(rows[0][0]) if rows else None

    def all(self) -> dict[str, Record]:
        """Every record, oldest first."""
        rows = self._store.execute("SELECT key, value FROM records WHERE kind = ? ORDER BY rowid", self._kind)
        return {key: self._model.model_validate_json(value) for key, value in rows}

    def put(self, key: str, record: Record) -> None:
        self._store.execute(
            "INSERT INTO records VALUES (?, ?, ?) "
            "ON CONFLICT (kind, key) DO UPDATE SET value = excluded.value",
            self._kind,
            key,
            record.model_dump_json(),
        )

    def put_all(self, records: dict[str, Record]) -> None:
        self._store.execute("BEGIN IMMEDIATE")
        try:
            for key, record in records.items():
                self.put(key, record)
        finally:
            self._store.execute("COMMIT")

    def delete(self, key: str) -> None:
        self._store.execute("DELETE FROM records WHERE kind = ? AND key = ?", self._kind, key)
