"""File operations that never follow a link."""

import os
import shutil
import stat
from pathlib import Path


def remove(path: Path) -> None:
    """Remove a file, link or tree, if it is there."""
    if path.is_symlink() or not path.is_dir():
        if os.path.lexists(path):
            path.unlink()
        return
    try:
        shutil.rmtree(path)
    except PermissionError:
        _make_writable(path)
        shutil.rmtree(path)


def _make_writable(folder: Path) -> None:
    # Git's objects are read-only, which stops their removal on Windows; so does a read-only folder anywhere.
    folder.chmod(stat.S_IRWXU)
    for entry in folder.iterdir():
        if entry.is_symlink():
            continue
        if entry.is_dir():
            _make_writable(entry)
        elif os.name == "nt":
            entry.chmod(stat.S_IWRITE)


def make_parents(top: Path, relative: Path) -> None:
    """Make the folders above a path, replacing any file or link that stands in their place."""
    for parent in reversed(relative.parents[:-1]):
        folder = top / parent
        if folder.is_symlink() or not folder.is_dir():
            remove(folder)
            folder.mkdir()


def remove_empty_parents(top: Path, relative: Path) -> None:
    for parent in relative.parents[:-1]:
        try:
            (top / parent).rmdir()
        except OSError:
            return
