"""Turning some of a checkout's files from one saved state into another, one whole file at a time.

A state is a folder that mirrors the checkout. A name that it lacks is a file that does not exist.
"""

import os
import shutil
import stat
from pathlib import Path

from dsh_atelier.base import files

_PARTIAL = ".atelier-partial"


def save(top: Path, names: list[str], mirror: Path) -> None:
    for name in names:
        if files.status_of(top, name):
            (mirror / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(top / name, mirror / name, follow_symlinks=False)


def keep_permissions(names: list[str], old: Path, new: Path) -> None:
    """A file that only its owner may read stays so."""
    for name in names:
        before, after = files.status_of(old, name), files.status_of(new, name)
        if before and after and stat.S_ISREG(before.st_mode) and stat.S_ISREG(after.st_mode):
            plain = before.st_mode & 0o666
            (new / name).chmod(plain | ((plain & 0o444) >> 2 if after.st_mode & 0o100 else 0))


def same(one: Path, other: Path, name: str) -> bool:
    first, second = files.status_of(one, name), files.status_of(other, name)
    if not (first and second):
        return first is second
    if stat.S_ISLNK(first.st_mode) or stat.S_ISLNK(second.st_mode):
        links = stat.S_ISLNK(first.st_mode) and stat.S_ISLNK(second.st_mode)
        return links and (one / name).readlink() == (other / name).readlink()
    alike = first.st_size == second.st_size and not (first.st_mode ^ second.st_mode) & 0o100
    return alike and (one / name).read_bytes() == (other / name).read_bytes()


def obstacles(top: Path, added: list[str], deleted: set[str]) -> dict[str, str]:
    """For each new path, the file that git does not know of and that it would destroy."""
    # On macOS and Windows a file that is renamed to another letter case seems to be in its own way.
    folded = {name.casefold(): name for name in deleted}
    found = {}
    for name in added:
        twin, above = folded.get(name.casefold()), files.non_folder_above(top, name)
        if above:
            in_the_way = [above]
        elif status := files.status_of(top, name):
            itself = twin and (other := files.status_of(top, twin)) and os.path.samestat(status, other)
            in_the_way = [] if itself else [name]
        else:
            inside = (path for path in (top / name).rglob("*") if path.is_symlink() or not path.is_dir())
            in_the_way = [path.relative_to(top).as_posix() for path in inside]
        if blocker := next((path for path in in_the_way if path not in deleted), None):
            found[name] = blocker
    return found


def switch(top: Path, names: list[str], current: Path, wanted: Path) -> list[str]:
    """Returns the names that are in neither state, which are left alone. Safe to repeat."""
    strays = []
    for name in sorted(names, key=lambda name: files.status_of(wanted, name) is not None):
        partial = Path(name).with_name(_PARTIAL)
        if files.status_of(top, partial.as_posix()):
            (top / partial).unlink()
        if not same(top, current, name):
            strays += [] if same(top, wanted, name) else [name]
        elif not files.status_of(wanted, name):
            if files.status_of(top, name):
                (top / name).unlink()
                files.remove_empty_parents(top, Path(name))
        elif not files.status_of(top, name) and obstacles(top, [name], set()):
            strays.append(name)
        else:
            (top / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(wanted / name, top / partial, follow_symlinks=False)
            if not files.status_of(top, name):
                files.remove(top / name)
            (top / partial).replace(top / name)
    return strays
