"""The running editor, and what its windows tell us."""

import secrets
from dataclasses import asdict
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from dsh_atelier.base.store import Table
from dsh_atelier.base.tasks import in_background
from dsh_atelier.editor import context, diagnostics
from dsh_atelier.editor.bridge import Bridge, Window
from dsh_atelier.editor.scope import Scope
from dsh_atelier.editor.server import MOUNT_PATH
from dsh_atelier.editor.settings import editor_settings
from dsh_atelier.editor.supervisor import Supervisor
from dsh_atelier.host.dsh import Dsh


class _Unsaved(BaseModel):
    paths: list[Path]


class Shared:
    def __init__(self, dsh: Dsh) -> None:
        self.dsh = dsh
        self.settings = editor_settings(dsh.store)
        self.bridge = Bridge(self._heard)
        self.supervisor = Supervisor(dsh.store.home, self.settings, self.bridge, self._server_changed)
        self.questions: dict[Path, context.Facts] = {}
        # By folder. VS Code keeps unsaved edits when its window closes, so we remember them as long.
        self._unsaved = Table(dsh.store, "editor-unsaved", _Unsaved)
        self._announced_run = 0.0

    def scope(self, folder: Path) -> Scope:
        return Scope(folder.resolve(), self.settings.read().secretGlobs)

    async def is_unsaved(self, path: Path) -> bool:
        windows = self.bridge.windows[:]
        open_folders = {str(window.folder) for window in windows}
        paths = [
            p
            for folder, kept in self._unsaved.all().items()
            if folder not in open_folders
            for p in kept.paths
        ]
        for window in windows:
            paths += map(Path, await window.ask("unsavedPaths"))
        return path in [unsaved.resolve() for unsaved in paths]

    async def announce(self) -> None:
        """Writes wait for us only while there is an editor to care about them."""
        self.dsh.watch_writes(bool(self.bridge.windows or self._unsaved.all()))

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
        if event == "unsaved":
            key = str(window.folder)
            self._unsaved.put(key, _Unsaved(**params)) if params["paths"] else self._unsaved.delete(key)
        elif event == "shown" and diagnostics.is_python(path := Path(params["path"])):
            in_background(self.check_and_show(path, window.folder))
        elif event == "question":
            question = context.quotation(self.scope(window.folder), params)
            self.questions[window.folder] = question | {"id": secrets.token_hex(8)}
            self.dsh.refresh("editor/question")
        if event in ("opened", "closed"):
            in_background(self.announce())
            self.dsh.refresh("editor/health")

    async def check_and_show(self, path: Path, folder: Path) -> diagnostics.Check:
        windows = self.bridge.windows_on(folder)
        result = await diagnostics.check(path, folder, next(iter(windows), None))
        for window in windows if diagnostics.is_python(path) else []:
            window.tell("showProblems", path=path, problems=[asdict(problem) for problem in result.problems])
        return result
