"""Change notifications for folders, with no polling."""

import asyncio
import contextlib
import threading
from collections import OrderedDict
from collections.abc import Callable
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import ObservedWatch

# Each watch costs two threads and, on Linux, one of a user's 128 inotify instances.
_MOST_FOLDERS = 24
_SETTLE_SECONDS = 0.05
_NAMES: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileDeletedEvent,
    events.FileMovedEvent,
    events.DirCreatedEvent,
    events.DirDeletedEvent,
    events.DirMovedEvent,
]


class FolderWatcher(events.FileSystemEventHandler):
    """Calls `changed` once per burst of changes in the folders last asked for.

    A watch that the system cannot spare is skipped: pages also ask again whenever they get the focus.
    """

    def __init__(self, changed: Callable[[], None]) -> None:
        self._changed = changed
        self._loop = asyncio.get_running_loop()
        self._timer: asyncio.TimerHandle | None = None
        self._lock = threading.Lock()
        self._watches: OrderedDict[tuple[Path, bool], tuple[int, ObservedWatch | None]] = OrderedDict()
        self._observer = Observer()
        self._observer.start()

    def watch(self, folder: Path) -> None:
        """For names that come or go in it."""
        self._watch(folder, deep=False)

    def watch_tree(self, folder: Path) -> None:
        """For any change below it, or for its appearing. Walks the tree, so call it in a thread."""
        nearest = next((path for path in (folder, *folder.parents) if path.is_dir()), folder)
        self._watch(nearest, deep=nearest == folder)

    def _watch(self, folder: Path, *, deep: bool) -> None:
        key = (folder, deep)
        with self._lock, contextlib.suppress(OSError):
            inode = folder.stat().st_ino
            if key in self._watches and self._watches[key][0] == inode:
                self._watches.move_to_end(key)
                return
            if key in self._watches or len(self._watches) == _MOST_FOLDERS:
                self._drop(key if key in self._watches else next(iter(self._watches)))
            # Noted first, so that a tree too large to watch is walked only once.
            self._watches[key] = inode, None
            kinds = [*_NAMES, events.FileModifiedEvent] if deep else _NAMES
            self._watches[key] = (
                inode,
                self._observer.schedule(self, str(folder), recursive=deep, event_filter=kinds),
            )

    def _drop(self, key: tuple[Path, bool]) -> None:
        if watch := self._watches.pop(key)[1]:
            self._observer.unschedule(watch)

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        # A folder that is made again may get its old inode, but its watch is dead.
        if isinstance(event, events.DirDeletedEvent):
            self._loop.call_soon_threadsafe(self._expire, Path(str(event.src_path)))
        self._loop.call_soon_threadsafe(self._settle)

    def _expire(self, folder: Path) -> None:
        for key in ((folder, True), (folder, False)):
            if known := self._watches.get(key):
                self._watches[key] = -1, known[1]

    def _settle(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = self._loop.call_later(_SETTLE_SECONDS, self._changed)
