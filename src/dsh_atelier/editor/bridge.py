"""Our end of the line to the extension, which can only be asked to tell or to show."""

import asyncio
import contextlib
import hmac
import itertools
import json
import secrets
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from dsh_atelier.base.errors import AtelierError
from dsh_atelier.base.paths import write_atomically

_LONGEST_LINE = 16_000_000
_PATIENCE_SECONDS = 15
_GONE = ("The editor did not answer.", "编辑器没有响应。")


class Window:
    """One loaded workbench. Every page load makes a new one."""

    def __init__(self, folder: Path, writer: asyncio.StreamWriter) -> None:
        self.folder = folder
        self.id = secrets.token_hex(8)
        self.claimed = False
        self.used_at = 0.0
        self._writer = writer
        self._ids = itertools.count(1)
        self._asked: dict[int, asyncio.Future[Any]] = {}

    def mark_used(self) -> None:
        self.used_at = time.monotonic()

    def tell(self, method: str, number: int | None = None, **params: Any) -> None:
        self._writer.write(
            json.dumps({"id": number, "method": method, "params": params}, default=str).encode() + b"\n"
        )

    async def ask(self, method: str, **params: Any) -> Any:
        number = next(self._ids)
        self._asked[number] = asyncio.get_running_loop().create_future()
        self.tell(method, number, **params)
        try:
            return await asyncio.wait_for(self._asked[number], _PATIENCE_SECONDS)
        except TimeoutError:
            raise AtelierError(*_GONE) from None
        finally:
            del self._asked[number]

    def settle(self, reply: dict[str, Any]) -> None:
        future = self._asked.get(reply["id"])
        if future and not future.done():
            future.set_exception(
                AtelierError(reply["error"], reply["error"])
            ) if "error" in reply else future.set_result(reply.get("result"))

    def close(self) -> None:
        for number in self._asked:
            self.settle({"id": number, "error": _GONE[0]})


class Bridge:
    def __init__(self, heard: Callable[[Window, str, dict[str, Any]], None]) -> None:
        """`heard` gets each window's events, and `opened` and `closed` for the window itself."""
        self.windows: list[Window] = []
        self._heard = heard
        self._token = secrets.token_hex(32)
        self._server: asyncio.Server | None = None
        self._arrival = asyncio.Event()

    async def listen(self, file: Path) -> Path:
        """The token travels in a file: the editor's terminals inherit its environment."""
        self._server = self._server or await asyncio.start_server(
            self._serve, "127.0.0.1", 0, limit=_LONGEST_LINE
        )
        write_atomically(
            file, json.dumps({"port": self._server.sockets[0].getsockname()[1], "token": self._token})
        )
        return file

    def windows_on(self, folder: Path) -> list[Window]:
        """Those that show this folder, a part of it or one around it; the one last used comes first."""
        near = [w for w in self.windows if folder.is_relative_to(w.folder) or w.folder.is_relative_to(folder)]
        return sorted(near, key=lambda window: (window.folder != folder, -window.used_at))

    def find(self, window_id: str | None) -> Window | None:
        return next((window for window in self.windows if window.id == window_id), None)

    async def claim(self, folder: Path, seconds: float) -> Window | None:
        """A window cannot tell which page holds it, so each page claims the one that it has just loaded."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while not (free := [w for w in self.windows if w.folder == folder and not w.claimed]):
                    await self._arrival.wait()
                free[-1].claimed = True
                return free[-1]
        return None

    async def backed_up(self, windows: list[Window]) -> None:
        """Returns when these can be closed without losing a keystroke."""
        await asyncio.gather(*(window.ask("backedUp") for window in windows), return_exceptions=True)

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with (
            contextlib.closing(writer),
            contextlib.suppress(OSError, ValueError, KeyError, TypeError, asyncio.CancelledError),
        ):
            hello = json.loads(await asyncio.wait_for(reader.readline(), _PATIENCE_SECONDS))
            if hmac.compare_digest(hello["token"], self._token):
                await self._converse(Window(Path(hello["folder"]).resolve(), writer), reader)

    async def _converse(self, window: Window, reader: asyncio.StreamReader) -> None:
        self.windows.append(window)
        self._arrival.set()
        self._arrival = asyncio.Event()
        try:
            self._heard(window, "opened", {})
            async for line in reader:
                message = json.loads(line)
                if "event" in message:
                    self._heard(window, message["event"], message["params"])
                else:
                    window.settle(message)
        finally:
            self.windows.remove(window)
            window.close()
            self._heard(window, "closed", {})
