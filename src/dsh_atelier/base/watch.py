"""Change notifications for folders, with no polling."""

import asyncio
from collections import OrderedDict
from collections.abc import Callable
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import ObservedWatch

# Each watch costs two threads and, on Linux, one of a user's 128 inotify instances.
_MOST_FOLDERS = 24
_SETTLE_SECONDS = 0.05
_CHANGES: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileDeletedEvent,
    events.FileMovedEvent,
    events.DirDeletedEvent,
]


class FolderWatcher(events.FileSystemEventHandler):
    """Calls `changed` once per burst of files appearing or vanishing in the folders last asked for."""

    def __init__(self, changed: Callable[[], None]) -> None:
        self._changed = changed
        self._loop = asyncio.get_running_loop()
        self._timer: asyncio.TimerHandle | None = None
        self._watches: OrderedDict[tuple[Path, int], ObservedWatch] = OrderedDict()
        self._observer = Observer()
        self._observer.start()

    def watch(self, folder: Path) -> None:
        """Raises OSError when the folder is missing or the system has no watch to spare."""
        key = (folder, folder.stat().st_ino)
        if key not in self._watches:
            for replaced in [old for old in self._watches if old[0] == folder]:
                self._observer.unschedule(self._watches.pop(replaced))
            self._watches[key] = self._observer.schedule(self, str(folder), event_filter=_CHANGES)
        self._watches.move_to_end(key)
        if len(self._watches) > _MOST_FOLDERS:
            self._observer.unschedule(self._watches.popitem(last=False)[1])

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        self._loop.call_soon_threadsafe(self._settle)

    def _settle(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = self._loop.call_later(_SETTLE_SECONDS, self._changed)
