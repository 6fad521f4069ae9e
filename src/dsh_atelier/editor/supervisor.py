"""Keeps one server running while it is wanted."""

import asyncio
import contextlib
import time
from collections.abc import Callable
from pathlib import Path

from dsh_atelier.base.errors import AtelierError
from dsh_atelier.base.paths import Home
from dsh_atelier.base.settings import Settings
from dsh_atelier.base.tasks import Progress, in_background
from dsh_atelier.editor.bridge import Bridge
from dsh_atelier.editor.release import ensure_release
from dsh_atelier.editor.server import Address, Server, free_port
from dsh_atelier.editor.settings import EditorSettings

_MOST_CRASHES_A_MINUTE = 3


def data_folder(home: Home) -> Path:
    return home.state / "editor"


class Supervisor:
    def __init__(
        self, home: Home, settings: Settings[EditorSettings], bridge: Bridge, changed: Callable[[], None]
    ) -> None:
        self.progress: Progress | None = None
        self.running: tuple[Server, Address] | None = None
        self.run_id = 0.0
        """Differs for each start, after which a page must load the workbench again."""
        self._home = home
        self._settings = settings
        self._bridge = bridge
        self._changed = changed
        self._lock = asyncio.Lock()
        self._started_with: object = None
        self._crashes: list[float] = []

    async def address(self) -> Address:
        """Installs and starts what is needed, and goes on with that if the caller gives up."""
        return await asyncio.shield(self._ensure())

    async def stop_if_unwanted(self) -> None:
        async with self._lock:
            if not self._settings.read().enabled:
                await self._stop()

    async def _stop(self) -> None:
        await self._bridge.backed_up(self._bridge.windows)
        if self.running:
            self.running[0].stop()
            self.running = None
            self._changed()
            await self._watching

    async def _ensure(self) -> Address:
        async with self._lock:
            settings = self._settings.read()
            if not settings.enabled:
                raise AtelierError("The editor is switched off in Settings.", "编辑器已在设置中关闭。")
            if settings.serving == "port" and not settings.port:
                self._settings.update({"port": free_port()})
                settings = self._settings.read()
            wanted = (settings.installPath, settings.port if settings.serving == "port" else None)
            if self.running and wanted == self._started_with:
                return self.running[1]
            try:
                return await self._start(settings, wanted)
            finally:
                self.progress = None
                self._changed()

    async def _start(self, settings: EditorSettings, wanted: tuple[str, int | None]) -> Address:
        loop = asyncio.get_running_loop()

        def report(progress: Progress) -> None:
            if progress != self.progress:
                self.progress = progress
                loop.call_soon_threadsafe(self._changed)

        data = data_folder(self._home)
        server = Server(await ensure_release(self._home, settings, report), data, wanted[1])
        # Only now: a wrong setting must not cost the server that works.
        server.check_port(self.running[1].port if self.running else None)
        await self._stop()
        address = await server.start(await self._bridge.listen(data / "bridge.json"))
        self.running, self._started_with, self.run_id = (server, address), wanted, time.time()
        self._watching = asyncio.create_task(self._watch(server))
        return address

    async def _watch(self, server: Server) -> None:
        await server.ended()
        if not self.running or self.running[0] is not server:
            return
        self.running = None
        self._crashes = [when for when in (*self._crashes, time.monotonic()) if time.monotonic() - when < 60]
        if len(self._crashes) <= _MOST_CRASHES_A_MINUTE:
            in_background(self._restart())
        self._changed()

    async def _restart(self) -> None:
        # Open pages ask for the address again, and are told the reason then.
        with contextlib.suppress(AtelierError, OSError):
            await self.address()
