"""File operations that never follow a link."""

import contextlib
import os
import shutil
import stat
import sys
from pathlib import Path

from dsh_atelier.base.paths import sync_to_disk

# Linux's ioctl for a reflink. Python names it only from 3.12 on.
_FICLONE = 0x40049409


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


def make_parents(top: Path, relative: Path, mode: int = 0o777) -> None:
    """Make the folders above a path, replacing any file or link that stands in their place."""
    for parent in reversed(relative.parents[:-1]):
        folder = top / parent
        if folder.is_symlink() or not folder.is_dir():
            remove(folder)
            folder.mkdir(mode)


def remove_empty_parents(top: Path, relative: Path) -> None:
    for parent in relative.parents[:-1]:
        try:
            (top / parent).rmdir()
        except OSError:
            return


def size_of(folder: Path) -> int:
    """The bytes of the files below a folder. What cannot be read, or goes meanwhile, counts as nothing."""
    total, waiting = 0, [str(folder)]
    while waiting:
        with contextlib.suppress(OSError), os.scandir(waiting.pop()) as entries:
            for entry in entries:
                if is_real_folder(entry):
                    waiting.append(entry.path)
                else:
                    total += entry.stat(follow_symlinks=False).st_size
    return total


def is_real_folder(entry: os.DirEntry[str]) -> bool:
    # On Windows a junction is a folder and no symlink, yet leads elsewhere.
    junction = os.name == "nt" and getattr(entry.stat(follow_symlinks=False), "st_reparse_tag", False)
    return entry.is_dir(follow_symlinks=False) and not junction


def clone(source: Path, target: Path) -> None:
    """Copy a file to a new name. Where the file system can, the two share their blocks."""
    if sys.platform == "linux":
        import fcntl

        with contextlib.suppress(OSError), source.open("rb") as original, target.open("xb") as copy:
            fcntl.ioctl(copy, _FICLONE, original.fileno())
            shutil.copystat(source, target)
            return
    elif sys.platform == "darwin":
        import ctypes

        if ctypes.CDLL(None).clonefile(os.fsencode(source), os.fsencode(target), 0) == 0:
            return
    shutil.copy2(source, target)


def status_of(top: Path, name: str) -> os.stat_result | None:
    """Of a file or link. None for a folder, and for anything that only a linked folder leads to."""
    try:
        status = (top / name).lstat()
    except (FileNotFoundError, NotADirectoryError):
        return None
    return None if stat.S_ISDIR(status.st_mode) or non_folder_above(top, name) else status


def non_folder_above(top: Path, name: str) -> str | None:
    """The file or link that stands where this path needs a folder."""
    parent = ""
    for part in name.split("/")[:-1]:
        parent += part
        try:
            if not stat.S_ISDIR(os.lstat(f"{top}/{parent}").st_mode):
                return parent
        except FileNotFoundError:
            return None
        parent += "/"
    return None


def sync_tree(top: Path) -> None:
    """Have a folder, and all that is in it, survive a loss of power."""
    from concurrent.futures import ThreadPoolExecutor

    paths = [path for path in (top.parent, top, *top.rglob("*")) if not path.is_symlink()]
    # A file system writes the requests that wait at the same time in one go.
    with ThreadPoolExecutor(16) as pool:
        list(pool.map(sync_to_disk, paths))


def copy_tree(source: Path, target: Path) -> None:
    """Links stay links. Sockets and pipes hold nothing, and are left out."""

    def special(parent: str, names: list[str]) -> list[str]:
        paths = (Path(parent, name) for name in names)
        return [path.name for path in paths if not (path.is_symlink() or path.is_file() or path.is_dir())]

    try:
        shutil.copytree(source, target, symlinks=True, ignore=special, dirs_exist_ok=True)
    except shutil.Error as error:
        _, _, reason = error.args[0][0]
        raise OSError(reason) from error
