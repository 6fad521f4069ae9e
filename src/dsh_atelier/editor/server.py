"""One run of VS Code's server."""

import asyncio
import collections
import contextlib
import json
import os
import random
import secrets
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from dsh_atelier.base import files
from dsh_atelier.base.children import Child
from dsh_atelier.base.errors import AtelierError
from dsh_atelier.base.paths import BUNDLE, write_atomically
from dsh_atelier.base.ports import is_free
from dsh_atelier.editor.release import Release

MOUNT_PATH = "/code-server"
_READY = b"Extension host agent listening on"
_LONGEST_START_SECONDS = 60
_FIRST_SETTINGS = {
    "chat.disableAIFeatures": True,
    "workbench.startupEditor": "none",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "window.autoDetectColorScheme": True,
    "telemetry.telemetryLevel": "off",
    # In a browser VS Code saves after a second, which would race with the agent's writes.
    "files.autoSave": "off",
    # Folders open in Restricted Mode, whose banner offers trust.
    "security.workspace.trust.startupPrompt": "never",
    "typescript.disableAutomaticTypeAcquisition": True,
}


@dataclass(frozen=True)
class Address:
    """With a port it is reached directly; without, through DSH, which forwards to `socket`."""

    path: str
    port: int | None = None
    token: str = ""
    socket: str = ""

    def page_for(self, folder: Path) -> str:
        spelt = "/" + folder.as_posix().removeprefix("/")
        return f"{self.path}/?{f'tkn={self.token}&' if self.token else ''}folder={quote(spelt)}"


def free_port() -> int:
    """Below the range that the system hands out, so that it is likely to be free next time too."""
    return next(port for port in random.sample(range(20_000, 30_000), 1000) if is_free(port))


class Server:
    def __init__(self, release: Release, data: Path, port: int | None) -> None:
        self.release = release
        self._data = data
        self._port = port
        self._last_lines: collections.deque[bytes] = collections.deque(maxlen=5)
        self._cleanup = contextlib.ExitStack()

    def check_port(self, ours: int | None) -> None:
        if self._port and self._port != ours and not is_free(self._port):
            raise AtelierError(
                f"The editor's port {self._port} is in use. "
                "Free it, since VS Code finds unsaved work by that port, "
                "or set another in Settings.",
                f"编辑器的端口 {self._port} 已被占用。"
                "VS Code 依靠该端口找回未保存的内容，请释放它，或在设置中更换端口。",
            )

    async def start(self, bridge_file: Path) -> Address:
        self._data.mkdir(mode=0o700, parents=True, exist_ok=True)
        await asyncio.to_thread(self._prepare)
        address, listening = self._listen()
        folders = {
            "user-data": "user",
            "extensions": "extensions",
            "server-data": "server",
            "builtin-extensions": "builtin",
        }
        # With this variable, as in a code-server terminal, the server would start nothing.
        inherited = {name: value for name, value in os.environ.items() if name != "CODE_SERVER_PARENT_PID"}
        self._child = Child(
            self.release.node,
            *(f"--require={BUNDLE / 'extension' / name}" for name in ("lifeline.cjs", "quiet-focus.cjs")),
            *(self.release.vscode / "out" / "server-main.js", *listening, "--server-base-path", address.path),
            *(word for flag, name in folders.items() for word in (f"--{flag}-dir", self._data / name)),
            *("--accept-server-license-terms", "--disable-telemetry", "--disable-update-check"),
            *("--reconnection-grace-time", "600"),
            env=inherited | {"DSH_ATELIER_BRIDGE": str(bridge_file)},
            cwd=self._data,
        )
        self._cleanup.callback(self._child.close)
        self._output = await self._child.output()
        with contextlib.suppress(TimeoutError):
            if await asyncio.wait_for(self._read_until(_READY), _LONGEST_START_SECONDS):
                return address
        self.stop()
        await self.ended()
        said = " ".join(b" ".join(self._last_lines).decode(errors="replace").split())[-500:]
        raise AtelierError(f"VS Code's server did not start: {said}", f"VS Code 服务未能启动：{said}")

    def stop(self) -> None:
        self._child.end_input()

    async def ended(self) -> None:
        await self._read_until(None)
        await self._child.wait()
        self._cleanup.close()

    async def _read_until(self, sign: bytes | None) -> bool:
        while chunk := await self._output.read(65_536):
            self._last_lines.append(chunk)
            if sign and sign in b"".join(self._last_lines):
                return True
        return False

    def _listen(self) -> tuple[Address, list[str | Path]]:
        if self._port is None:
            private = self._cleanup.enter_context(tempfile.TemporaryDirectory(prefix="atelier-editor-"))
            place = (
                rf"\\.\pipe\atelier-{secrets.token_hex(16)}" if sys.platform == "win32" else f"{private}/s"
            )
            return Address(MOUNT_PATH, socket=place), ["--socket-path", place, "--without-connection-token"]
        # Cookies ignore ports. Only a secret path keeps the token's cookie from pages on other ports.
        path, token = (self._secret(name) for name in ("path", "token"))
        flags: list[str | Path] = [
            "--host",
            "127.0.0.1",
            "--port",
            str(self._port),
            "--connection-token-file",
            self._data / "token",
        ]
        return Address(f"/{path}", self._port, token), flags

    def _secret(self, name: str) -> str:
        if not (self._data / name).exists():
            write_atomically(self._data / name, secrets.token_hex(16))
        return (self._data / name).read_text()

    def _prepare(self) -> None:
        settings = self._data / "user" / "User" / "settings.json"
        if not settings.exists():
            write_atomically(settings, json.dumps(_FIRST_SETTINGS, indent=2))
        # Ours joins the built-in extensions, so it needs no marketplace and the release stays untouched.
        builtin, stock = self._data / "builtin", self.release.vscode / "extensions"
        origin = builtin / ".origin"
        if not (origin.exists() and origin.read_bytes() == os.fsencode(stock)):
            files.remove(builtin)
            builtin.mkdir()
            for extension in (entry for entry in stock.iterdir() if entry.is_dir()):
                # Links need a privilege on Windows.
                files.copy_tree(extension, builtin / extension.name) if sys.platform == "win32" else (
                    builtin / extension.name
                ).symlink_to(extension)
            origin.write_bytes(os.fsencode(stock))
        files.remove(builtin / "dsh-atelier-bridge")
        files.copy_tree(BUNDLE / "extension", builtin / "dsh-atelier-bridge")
