"""Getting a code-server release, of which we run only the VS Code server inside."""

import asyncio
import json
import platform
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from dsh_atelier.base import files, programs
from dsh_atelier.base.errors import AtelierError
from dsh_atelier.base.locks import file_lock
from dsh_atelier.base.paths import Home
from dsh_atelier.base.tasks import Progress, Report, uninterrupted
from dsh_atelier.base.text import Text
from dsh_atelier.editor.settings import EditorSettings

VERSION = "4.114.0"
_UPSTREAM = "https://github.com/coder/code-server/releases/download"
# For systems that conda-forge does not build. Upstream began to build for Windows only later.
_ARCHIVES = {("win32", "amd64"): ("4.137.0", "windows-amd64"), ("darwin", "x86_64"): (VERSION, "macos-amd64")}
_STEP = Text("Installing VS Code", "正在安装 VS Code")


@dataclass(frozen=True)
class Release:
    node: Path
    vscode: Path

    @property
    def socket_name(self) -> str:
        """The last part of the path that the workbench opens its WebSocket on."""
        product = json.loads((self.vscode / "product.json").read_bytes())
        return f"{product['quality']}-{product['commit']}"


def find_release(home: Home, settings: EditorSettings) -> Release | None:
    if settings.installPath:
        return _release_in(Path(settings.installPath).expanduser())
    return _release_in(_prefix(home)) if programs.is_installed(_prefix(home)) else None


async def ensure_release(home: Home, settings: EditorSettings, report: Report) -> Release:
    if found := find_release(home, settings):
        return found
    report(Progress(_STEP))
    async with file_lock(home.programs / "code-server.lock"):
        if not programs.is_installed(_prefix(home)):

            def on_percent(percent: int) -> None:
                report(Progress(_STEP, percent))

            if archive := _ARCHIVES.get((sys.platform, platform.machine().lower())):
                version, system = archive
                url = f"{settings.mirror.rstrip('/') or _UPSTREAM}/v{version}"
                url += f"/code-server-{version}-{system}.tar.gz"
                await uninterrupted(asyncio.to_thread(unpack_archive, url, _prefix(home), on_percent))
            else:
                await programs.install(
                    f"code-server=={VERSION}", _prefix(home), mirror=settings.mirror, on_percent=on_percent
                )
    return _release_in(_prefix(home))


def unpack_archive(url: str, prefix: Path, on_percent: Callable[[int], None]) -> None:
    import http.client
    import tarfile
    import tempfile
    import urllib.request

    files.remove(prefix)
    prefix.parent.mkdir(parents=True, exist_ok=True)
    try:
        with tempfile.TemporaryDirectory(dir=prefix.parent) as scratch:
            download, _ = urllib.request.urlretrieve(
                url,
                Path(scratch, "release.tar.gz"),
                lambda blocks, size, total: on_percent(min(100, blocks * size * 100 // max(total, 1))),
            )
            with tarfile.open(download) as archive:
                archive.extractall(Path(scratch, "unpacked"), filter="data")
            next(Path(scratch, "unpacked").iterdir()).rename(prefix)
    except (OSError, EOFError, tarfile.TarError, http.client.HTTPException) as error:
        raise AtelierError(f"Could not fetch {url}: {error}", f"无法获取 {url}：{error}") from error
    programs.mark_installed(prefix)


def _prefix(home: Home) -> Path:
    return home.programs / f"code-server-{VERSION}"


def _release_in(folder: Path) -> Release:
    """A conda prefix, or an unpacked upstream release."""
    for node, vscode in (
        ("bin/node", "share/code-server/lib/vscode"),
        ("lib/node", "lib/vscode"),
        ("lib/node.exe", "lib/vscode"),
    ):
        if (folder / node).is_file() and (folder / vscode / "out" / "server-main.js").is_file():
            return Release(folder / node, folder / vscode)
    raise AtelierError(
        f"{folder} holds no code-server release: it needs lib/node and lib/vscode, or a conda prefix.",
        f"{folder} 中没有 code-server：需要 lib/node 和 lib/vscode，或一个 conda 环境。",
    )
