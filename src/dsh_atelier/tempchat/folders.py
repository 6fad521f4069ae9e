"""The scratch folders on disk."""

import os
import re
import secrets
from datetime import datetime
from pathlib import Path

from dsh_atelier.base import files
from dsh_atelier.base.errors import BadInputError

_NAME = re.compile(r"tmp-(\d{8}-\d{6})-[0-9A-Za-z]{1,32}", re.ASCII)
_TIME = "%Y%m%d-%H%M%S"


def make_folder(root: Path) -> Path:
    root.mkdir(parents=True, exist_ok=True)
    while True:
        folder = root / f"tmp-{datetime.now():{_TIME}}-{secrets.token_hex(3)}"
        try:
            folder.mkdir()
        except FileExistsError:
            continue
        return folder


def list_names(root: Path) -> list[str]:
    """Newest first. Anything else that lies in the root is the user's, and not ours to list or clean."""
    try:
        with os.scandir(root) as entries:
            names = [
                entry.name for entry in entries if _NAME.fullmatch(entry.name) and files.is_real_folder(entry)
            ]
    except FileNotFoundError:
        return []
    return sorted(names, reverse=True)


def folder_named(root: Path, name: str) -> Path:
    if not _NAME.fullmatch(name):
        raise BadInputError(
            f"“{name[:80]}” is not the name of a temporary chat's folder (tmp-YYYYMMDD-HHmmss-xxxxxx).",
            f"“{name[:80]}”不是临时对话的文件夹名（tmp-YYYYMMDD-HHmmss-xxxxxx）。",
        )
    return root / name


def name_holding(root: Path, path: Path) -> str | None:
    """The name of the chat folder that a path lies in."""
    parts = path.relative_to(root).parts if path.is_relative_to(root) else ()
    return parts[0] if parts and _NAME.fullmatch(parts[0]) else None


def created_at(root: Path, name: str) -> datetime:
    try:
        return datetime.fromisoformat(name[4:19].replace("-", "T")).astimezone()
    except (ValueError, OverflowError, OSError):
        return datetime.fromtimestamp((root / name).stat().st_mtime).astimezone()
