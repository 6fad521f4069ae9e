"""The files in a space's state folder. A damaged one is set aside, so that the space can go on."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from dsh_atelier.base.text import Text

Record = TypeVar("Record")


def read_record(state_folder: Path, file: Path, parse: Callable[[bytes], Record]) -> Record | None:
    """A damaged record in a folder of its own takes that folder along, for the copies of files in it."""
    try:
        return parse(file.read_bytes())
    except FileNotFoundError:
        return None
    except (ValueError, TypeError, KeyError, AttributeError):
        set_aside(state_folder, file if file.parent == state_folder else file.parent)
        return None


def set_aside(state_folder: Path, path: Path) -> None:
    aside = Path(tempfile.mkdtemp(prefix="damaged-", dir=state_folder))
    try:
        path.rename(aside / path.name)
    except FileNotFoundError:
        # Another reader was quicker.
        aside.rmdir()


def damage_in(state_folder: Path) -> list[Text]:
    """What to tell the user, for as long as something that was set aside is there."""
    return [
        Text(
            f"A record of this task space's history was damaged. It is now in {folder}, with any copies of "
            "files that belong to it. Deleting that folder ends this notice.",
            f"此任务空间的一份历史记录已损坏，已连同相关的文件副本移至 {folder}。删除该文件夹后不再提示。",
        )
        for folder in sorted(state_folder.glob("damaged-*"))
    ]
