"""Which conversations with hooks are running or on screen, kept in the store so that the CLI knows too."""

import os
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from dsh_atelier.base.errors import AtelierError
from dsh_atelier.base.store import Store, Table


class Busy(BaseModel):
    id: str
    cwd: Path
    running: bool
    """If not, it is on screen."""


class _Process(BaseModel):
    pid: int
    started: float | None

    @classmethod
    def of(cls, pid: int) -> "_Process":
        import psutil

        try:
            process = psutil.Process(pid)
            if process.status() == psutil.STATUS_ZOMBIE:
                return cls(pid=pid, started=None)
            return cls(pid=pid, started=process.create_time())
        except psutil.Error:
            return cls(pid=pid, started=None)

    def is_alive(self) -> bool:
        # The start time tells it from a later process with its number. A clock correction shifts it a little.
        now = self.of(self.pid).started
        return now is not None and self.started is not None and abs(now - self.started) < 60


class _Report(BaseModel):
    busy: list[Busy]
    host: _Process
    sidecar: _Process


class Presence:
    def __init__(self, store: Store) -> None:
        self._table = Table(store, "presence", _Report)

    def record(self, busy: list[dict[str, Any]], host: int) -> None:
        entries = [Busy(**entry) for entry in busy]
        for key, report in self._table.all().items():
            if key != str(host) and not report.host.is_alive():
                self._table.delete(key)
        report = _Report(busy=entries, host=_Process.of(host), sidecar=_Process.of(os.getpid()))
        self._table.put(str(host), report)

    def busy(self) -> list[Busy]:
        reports = [report for report in self._table.all().values() if report.host.is_alive()]
        if not all(report.sidecar.is_alive() for report in reports):
            raise AtelierError(
                "dsh-atelier's helper is down, so it is unknown which conversations are open. "
                "Try again, or stop DSH.",
                "dsh-atelier 的辅助进程已停止，无法得知哪些对话处于打开状态。请重试，或先停止 DSH。",
            )
        return [busy for report in reports for busy in report.busy]
