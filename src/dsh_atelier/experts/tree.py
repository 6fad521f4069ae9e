"""A read-only view of one folder that nothing in it can lead out of."""

import os
import posixpath
from collections.abc import Iterator
from pathlib import Path

from dsh_atelier.base import files
from dsh_atelier.base.errors import BadInputError
from dsh_atelier.experts import limits

_Stamp = tuple[int, int, int] | None
_Listing = dict[str, bool]
_NEVER_CONTENT = ("node_modules", "__pycache__", "__MACOSX")


class NotTextError(BadInputError):
    pass


class Tree:
    """Paths are relative, with forward slashes. Links are left out. It remembers what it has looked at."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.links: list[str] = []
        self._prefix = f"{root}{os.sep}"
        self._listings: dict[str, _Listing] = {}
        self._stamps: dict[str, _Stamp] = {}

    def listing(self, folder: str = "") -> _Listing:
        """Each name, sorted, and whether it is a folder."""
        if folder not in self._listings:
            path = self._prefix + folder
            self._stamps[path] = _stamp(path)
            found = {}
            with os.scandir(path) as entries:
                for entry in entries:
                    # A name that is not valid Unicode can be neither shown nor recorded.
                    if not entry.name.isprintable() and any(
                        "\ud800" <= char <= "\udfff" for char in entry.name
                    ):
                        continue
                    if entry.is_file(follow_symlinks=False) or files.is_real_folder(entry):
                        found[entry.name] = entry.is_dir()
                    elif not entry.name.startswith("."):
                        self.links.append(join(folder, entry.name))
            self._listings[folder] = dict(sorted(found.items()))
        return self._listings[folder]

    def find(self, path: str, *, folder: bool | None = None) -> str | None:
        """The path as it is spelt on disk, whatever its letter case and slashes."""
        path = posixpath.normpath(path.strip().replace("\\", "/"))
        found, is_folder = "", True
        for name in [] if path == "." else path.split("/"):
            listing = self.listing(found) if is_folder else {}
            spelt = name if name in listing else next((n for n in listing if n.lower() == name.lower()), None)
            if spelt is None:
                return None
            found, is_folder = join(found, spelt), listing[spelt]
        return found if folder in (None, is_folder) else None

    def children(self, folder: str | None, *, folders: bool) -> list[str]:
        """Without dot files."""
        if folder is None:
            return []
        return [
            join(folder, name)
            for name, is_folder in self.listing(folder).items()
            if is_folder == folders and name[0] != "." and name not in _NEVER_CONTENT
        ]

    def walk(self, folder: str = "") -> Iterator[str]:
        waiting, count = [folder], 0
        while waiting:
            here = waiting.pop()
            count += len(self.listing(here))
            limits.check_package(count)
            yield from self.children(here, folders=False)
            waiting += reversed(self.children(here, folders=True))

    def check_size(self, path: str) -> None:
        # The first look counts: a later one could hide a change from `is_unchanged`.
        stamp = _stamp(self._prefix + path)
        self._stamps.setdefault(self._prefix + path, stamp)
        limits.check_text(path, stamp[1] if stamp else 0)

    def text(self, path: str, *, limited: bool = True) -> str:
        if limited:
            self.check_size(path)
        try:
            return (self.root / path).read_text(encoding="utf-8-sig")
        except UnicodeDecodeError:
            raise NotTextError(
                f"{path} is not UTF-8 text. Save it as UTF-8.",
                f"{path} 不是 UTF-8 文本，请以 UTF-8 编码保存。",
            ) from None

    def is_unchanged(self) -> bool:
        return all(_stamp(path) == stamp for path, stamp in self._stamps.copy().items())


def join(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder else name


def _stamp(path: str) -> _Stamp:
    try:
        status = os.stat(path)  # noqa: PTH116 - a Path costs more than the call
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ctime_ns
