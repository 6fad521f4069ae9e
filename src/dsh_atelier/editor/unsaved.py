"""Which files have unsaved edits. VS Code keeps those when a window closes, so we remember them as long."""

from pathlib import Path

from dsh_atelier.base.store import Store
from dsh_atelier.base.unsaved import UnsavedFiles, UnsavedPaths
from dsh_atelier.editor.bridge import Window


class Unsaved:
    def __init__(self, store: Store) -> None:
        self._by_folder = UnsavedFiles(store)
        self._live: dict[Window, set[Path]] = {}

    def opened(self, window: Window) -> None:
        """A new window restores its folder's backups, and reports them as its own."""
        self._live[window] = set()
        self._save(window.folder, set())

    def reported(self, window: Window, paths: list[str]) -> None:
        left = self._left_in(window.folder)
        self._live[window] = set(map(Path, paths))
        self._save(window.folder, left)

    def closed(self, window: Window) -> None:
        del self._live[window]

    def any(self) -> bool:
        return any(Path(folder).is_dir() for folder in self._by_folder.all())

    async def includes(self, path: Path) -> bool:
        paths = [left for folder in self._by_folder.all() for left in self._left_in(Path(folder))]
        for window in list(self._live):
            paths += map(Path, await window.ask("unsavedPaths"))
        return path.exists() and path in [unsaved.resolve() for unsaved in paths]

    def _held_in(self, folder: Path) -> set[Path]:
        return {path for window, paths in self._live.items() if window.folder == folder for path in paths}

    def _left_in(self, folder: Path) -> set[Path]:
        """By windows that have closed."""
        saved = self._by_folder.get(str(folder))
        return saved.paths - self._held_in(folder) if saved else set()

    def _save(self, folder: Path, left: set[Path]) -> None:
        if paths := left | self._held_in(folder):
            self._by_folder.put(str(folder), UnsavedPaths(paths=paths))
        else:
            self._by_folder.delete(str(folder))
