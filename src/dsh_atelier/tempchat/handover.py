"""Taking a chat's files into a project."""

import itertools
from pathlib import Path

from dsh_atelier.base import files


def copy_files(folder: Path, project: Path) -> Path | None:
    """Copy into a new folder, so that nothing is overwritten or becomes the project's configuration.

    Returns that folder, or None when the chat has no files.
    """
    if folder.is_symlink() or not (folder.is_dir() and any(folder.iterdir())):
        return None
    for number in itertools.count(1):
        target = project / (folder.name if number == 1 else f"{folder.name}-{number}")
        try:
            target.mkdir()
            break
        except FileExistsError:
            continue
    try:
        files.copy_tree(folder, target)
    except BaseException:
        files.remove(target)
        raise
    return target


def briefing(folder: Path, copy: Path | None) -> str:
    """What the model is told in the new conversation."""
    moved = f" The files that were in {folder} have been copied to {copy}; use the copies." if copy else ""
    return (
        f"This conversation began as a temporary chat and now continues in a project, with its tools.{moved}"
    )
