"""What the page asks of the editor."""

import contextlib
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from dsh_atelier.base.conversation import Conversation
from dsh_atelier.base.errors import AtelierError, NotFoundError
from dsh_atelier.base.tasks import Progress
from dsh_atelier.editor.plugin.shared import Shared
from dsh_atelier.editor.release import find_release
from dsh_atelier.editor.supervisor import data_folder
from dsh_atelier.host.plugin import Plugin

_LONGEST_LOAD_SECONDS = 30


def add_page_routes(plugin: Plugin, shared: Shared) -> None:
    supervisor, bridge, home = shared.supervisor, shared.bridge, shared.dsh.store.home

    @plugin.route("address")
    async def address(conversation: Conversation, preloading: bool = False) -> dict[str, Any] | None:
        settings = shared.settings.read()
        # Preloading is for those who have opened the editor before, and never downloads.
        if preloading and not (
            settings.enabled
            and settings.preload
            and data_folder(home).exists()
            and find_release(home, settings)
        ):
            return None
        found, folder = await supervisor.address(), conversation.cwd.resolve()
        return {
            "port": found.port,
            "page": found.page_for(folder),
            "folder": folder,
            "run": supervisor.run_id,
        }

    @plugin.route("progress")
    async def progress() -> Progress | None:
        return supervisor.progress

    @plugin.route("health")
    async def health(conversation: Conversation) -> dict[str, bool]:
        """`connected` only when the extension itself answers."""
        for window in bridge.windows_on(conversation.cwd.resolve()):
            with contextlib.suppress(AtelierError):
                await window.ask("unsavedPaths")
                return {"running": True, "connected": True}
        return {"running": supervisor.running is not None, "connected": False}

    @plugin.route("window")
    async def own_window(
        folder: Path, known: str | None = None, loading: bool = False, shown: bool = False
    ) -> str | None:
        """The id of the window in the asking page's frame, or None if that has none on this folder."""
        window = bridge.find(known) or await bridge.claim(folder, _LONGEST_LOAD_SECONDS if loading else 0.01)
        if window and shown:
            window.mark_used()
        return window.id if window else None

    @plugin.route("leave")
    async def leave(window: str | None) -> None:
        await bridge.backed_up([found] if (found := bridge.find(window)) else [])

    @plugin.route("reveal")
    async def reveal(
        conversation: Conversation,
        path: Annotated[str, Field(pattern=r"^[^\x00]+$")],
        line: int | None = None,
        window: str | None = None,
    ) -> None:
        # DSH gives some paths from the working directory and some from the workspace.
        file = next(
            (base / path for base in (conversation.cwd, conversation.workspace) if (base / path).is_file()),
            None,
        )
        if file is None:
            raise NotFoundError(f"There is no file {path}.", f"文件 {path} 不存在。")
        target = bridge.find(window) or next(iter(bridge.windows_on(conversation.cwd.resolve())), None)
        if target is None:
            raise AtelierError("The editor is not connected.", "编辑器尚未连接。")
        await target.ask("show", path=file, line=line)

    @plugin.route("question")
    async def question(conversation: Conversation) -> dict[str, Any] | None:
        return shared.questions.get(conversation.cwd.resolve())

    @plugin.route("question-taken")
    async def question_taken(conversation: Conversation) -> None:
        shared.questions.pop(conversation.cwd.resolve(), None)
