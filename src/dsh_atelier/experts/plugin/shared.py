"""What the experts' routes have in common."""

import asyncio
from pathlib import Path

from dsh_atelier.base.tasks import in_background
from dsh_atelier.base.watch import FolderWatcher
from dsh_atelier.experts.choices import Choices
from dsh_atelier.experts.library import Library
from dsh_atelier.experts.views import Portraits
from dsh_atelier.host.dsh import Dsh


class Shared:
    def __init__(self, dsh: Dsh) -> None:
        self.dsh = dsh
        self.library = Library(dsh.store)
        self.choices = Choices(dsh.store, self.library)
        self.portraits = Portraits()
        self._watcher = FolderWatcher(lambda: in_background(self.changed()))

    def watch_roots(self, workspace: Path | None = None) -> None:
        """Blocks while it walks new folders."""
        for root, _ in self.library.roots(workspace):
            self._watcher.watch_tree(root)

    async def changed(self) -> None:
        """An expert's folder has changed: conversations and pages catch up."""
        await self.follow_chosen()
        for route in ("list", "expert", "state", "market", "offer"):
            self.dsh.refresh(f"experts/{route}")

    async def follow_chosen(self) -> None:
        def follow() -> None:
            for choice in self.choices.in_use():
                if choice.folder.parent.is_dir():
                    self._watcher.watch_tree(choice.folder.parent)
                self.choices.refreshed(choice)

        await asyncio.to_thread(follow)
