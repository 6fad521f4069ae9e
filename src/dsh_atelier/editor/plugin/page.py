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
        if not shared.settings.read().enabled and not bridge.windows:
            supervisor.stop()
        for window in bridge.windows_on(conversation.cwd.resolve()):
            with contextlib.suppress(AtelierError):
                await window.ask("unsavedPaths")
                return {"running": True, "connected": True}
        return {"running": supervisor.running is not None, "connected": False}

    @plugin.route("leave")
    async def leave(folder: Path) -> None:
        """Returns when that folder's windows can be navigated away without losing a keystroke."""
        for window in [window for window in bridge.windows if window.folder == folder]:
            with contextlib.suppress(AtelierError):
                await window.ask("backedUp")

    @plugin.route("reveal")
    async def reveal(
        conversation: Conversation,
        path: Annotated[str, Field(pattern=r"^[^\x00]+$")],
        line: int | None = None,
    ) -> None:
        # DSH gives some paths from the working directory and some from the workspace.
        file = next(
            (base / path for base in (conversation.cwd, conversation.workspace) if (base / path).is_file()),
            None,
        )
        if file is None:
            raise NotFoundError(f"There is no file {path}.", f"文件 {path} 不存在。")
        await (await bridge.wait_for(conversation.cwd.resolve())).ask("show", path=file, line=line)

    @plugin.route("question")
    async def question(conversation: Conversation) -> dict[str, Any] | None:
        return shared.questions.get(conversation.cwd.resolve())

    @plugin.route("question-taken")
    async def question_taken(conversation: Conversation) -> None:
        shared.questions.pop(conversation.cwd.resolve(), None)
