"""Telling with a few `stat` calls that a sync would find nothing to do."""

import json
import os
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from dsh_atelier.worktrees.private_git.folder import PrivateFolder, entries_below

Side = Literal["space", "repository"]
Stamps = dict[Side, dict[str, str]]

# A second change within one tick of the file clock would leave a stamp as it was. FAT's is the coarsest.
_COARSE_TICK_NS = 2_000_000_000
_FINE_TICK_NS = 50_000_000
_TOO_RECENT = "too recent"


def take_stamps(folder: PrivateFolder, git_dir: Path | None, own: Iterable[str]) -> Stamps:
    """Take them before reading what they stand for."""
    now = time.time_ns()
    private, common = folder.path, folder.common_dir
    paths: dict[Side, list[Path]] = {
        "space": [
            *_ref_storage(private),
            *_head_storage(git_dir, common),
            # Some git libraries write a ref in place, which leaves its folder's stamp alone.
            *(top / ref for top in (private, common) for ref in own),
            common / "reftable",
        ],
        "repository": [
            *_ref_storage(common),
            *(top / name for top in (private, common) for name in ("", "config", "HEAD")),
            *folder.originals(),
        ],
    }
    return {side: {str(path): _stamp(str(path), now) for path in paths[side]} for side in paths}


def save_stamps(folder: PrivateFolder, stamps: Stamps) -> None:
    folder.write_ours("stamps.json", json.dumps(stamps).encode())


def forget_stamps(folder: PrivateFolder) -> None:
    (folder.ours / "stamps.json").unlink(missing_ok=True)


def is_unchanged(folder: PrivateFolder, git_dir: Path | None, *sides: Side) -> bool:
    try:
        stamps: Stamps = json.loads((folder.ours / "stamps.json").read_bytes())
    except (FileNotFoundError, ValueError):
        return False
    now = time.time_ns()
    # The repository may have moved, or the worktree may have a new folder in it.
    return all(str(path) in stamps["space"] for path in _head_storage(git_dir, folder.common_dir)) and all(
        stamp != _TOO_RECENT and stamp == _stamp(path, now)
        for side in sides
        for path, stamp in stamps[side].items()
    )


def _ref_storage(top: Path) -> list[Path]:
    """Git renames a ref into place, and so moves its folder's stamp."""
    folders = [Path(entry) for entry in entries_below(top / "refs") if entry.is_dir(follow_symlinks=False)]
    return [*folders, top / "refs", top / "packed-refs", top / "reftable"]


def _head_storage(git_dir: Path | None, common_dir: Path) -> list[Path]:
    return [git_dir / "HEAD", git_dir / "reftable"] if git_dir else [common_dir / "worktrees"]


def _stamp(path: str, now: int) -> str:
    try:
        status = os.stat(path)  # noqa: PTH116 - making a Path costs more than the call
    except OSError:
        return "missing"
    changed = status.st_ctime_ns
    tick = _FINE_TICK_NS if changed % 1_000_000_000 else _COARSE_TICK_NS
    return _TOO_RECENT if changed > now - tick else f"{changed} {status.st_size} {status.st_ino}"
