"""The running editor, and what its windows tell us."""

import asyncio
import secrets
from dataclasses import asdict
from pathlib import Path
from typing import Any

from dsh_atelier.base.tasks import in_background
from dsh_atelier.editor import context, diagnostics
from dsh_atelier.editor.bridge import Bridge, Window
from dsh_atelier.editor.scope import Scope
from dsh_atelier.editor.server import MOUNT_PATH
from dsh_atelier.editor.settings import editor_settings
from dsh_atelier.editor.supervisor import Supervisor
from dsh_atelier.editor.unsaved import Unsaved
from dsh_atelier.host.dsh import Dsh

_QUESTION_SECONDS = 10


class Shared:
    def __init__(self, dsh: Dsh) -> None:
        self.dsh = dsh
        self.settings = editor_settings(dsh.store)
        self.bridge = Bridge(self._heard)
        self.supervisor = Supervisor(dsh.store.home, self.settings, self.bridge, self._server_changed)
        self.questions: dict[Path, context.Facts] = {}
        self.unsaved = Unsaved(dsh.store)
        self._announced_run = 0.0

    def scope(self, folder: Path) -> Scope:
        return Scope(folder.resolve(), self.settings.read().secretGlobs)

    async def announce(self) -> None:
        """Writes wait for us only while there is an editor to care about them."""
        self.dsh.watch_writes(on=bool(self.bridge.windows) or self.unsaved.any(), insist=self.unsaved.any())

    def _server_changed(self) -> None:
        server, address = self.supervisor.running or (None, None)
        self.dsh.refresh("editor/progress")
        if server and address and address.socket:
            # This path serves any file from disk, HTML too, on DSH's origin.
            self.dsh.mount(
                MOUNT_PATH, address.socket, upgrade=server.release.socket_name, inert="vscode-remote-resource"
            )
        else:
            self.dsh.mount(MOUNT_PATH, None)
        if server and self._announced_run != self.supervisor.run_id:
            self._announced_run = self.supervisor.run_id
            self.dsh.refresh("editor/address")

    def _heard(self, window: Window, event: str, params: dict[str, Any]) -> None:
        if event == "opened":
            self.unsaved.opened(window)
        elif event == "unsaved":
            self.unsaved.reported(window, params["paths"])
        elif event == "closed":
            self.unsaved.closed(window)
        elif event == "focused":
            window.mark_used()
        elif event == "shown" and diagnostics.is_python(path := Path(params["path"])):
            in_background(self.check_and_show(path, window.folder))
        elif event == "question":
            question = context.quotation(self.scope(window.folder), params) | {"id": secrets.token_hex(8)}
            self.questions[window.folder] = question
            asyncio.get_running_loop().call_later(_QUESTION_SECONDS, self._expire, window.folder, question)
            self.dsh.refresh("editor/question")
        if event in ("opened", "unsaved", "closed"):
            in_background(self.announce())

    def _expire(self, folder: Path, question: context.Facts) -> None:
        if self.questions.get(folder) is question:
            del self.questions[folder]

    async def check_and_show(self, path: Path, folder: Path) -> diagnostics.Check:
        windows = self.bridge.windows_on(folder)
        result = await diagnostics.check(path, folder, next(iter(windows), None))
        for window in windows if diagnostics.is_python(path) else []:
            window.tell("showProblems", path=path, problems=[asdict(problem) for problem in result.problems])
        return result
