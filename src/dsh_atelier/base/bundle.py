"""The copy of our JavaScript that a DSH profile holds."""

import contextlib
import json
import shutil
import sys
from pathlib import Path

from dsh_atelier.base import files
from dsh_atelier.base.paths import BUNDLE

PACKAGE = "dsh-atelier"

_POINTER = "sidecar.json"


def is_our_copy(folder: Path) -> bool:
    """False for the whole repository, which is what `dsh plugin add` installs."""
    return (folder / _POINTER).exists()


def is_current(folder: Path) -> bool:
    """Whether it is this version's, and starts this Python."""
    with contextlib.suppress(OSError, ValueError):
        python = Path(json.loads((folder / _POINTER).read_bytes())["python"])
        # One environment has several names for its Python.
        return (
            python.parent == Path(sys.executable).parent
            and python.exists()
            and all((BUNDLE / name).read_bytes() == (folder / name).read_bytes() for name in _file_names())
        )
    return False


def copy_to(folder: Path) -> None:
    """A copy, because links need a privilege on Windows.

    The last one stays until this one is whole: DSH starts without a bundle that it cannot load,
    and then confines nothing.
    """
    if is_current(folder):
        return
    incoming, outgoing = (folder.with_name(f".{folder.name}.{role}") for role in ("incoming", "outgoing"))
    try:
        for leftover in (incoming, outgoing):
            files.remove(leftover)
        for name in _file_names():
            (incoming / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(BUNDLE / name, incoming / name)
        (incoming / _POINTER).write_text(json.dumps({"python": sys.executable}), encoding="utf-8")
        with contextlib.suppress(FileNotFoundError):
            folder.rename(outgoing)
        incoming.rename(folder)
    finally:
        files.remove(incoming)
    files.remove(outgoing)


def _file_names() -> list[Path]:
    return [path.relative_to(BUNDLE) for path in BUNDLE.rglob("*") if path.is_file()]
