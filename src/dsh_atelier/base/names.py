"""Folder and branch names derived from users' text."""

import itertools
import re
import unicodedata
from collections.abc import Callable

_MOST_CHARACTERS = 40
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


def folder_name(text: str) -> str:
    """A short name, in any script, that every file system and shell takes without quoting."""
    name = re.sub(r"[^\w.]+", "-", unicodedata.normalize("NFC", text))[:_MOST_CHARACTERS].strip(".-")
    return f"_{name}" if _WINDOWS_DEVICE.match(name) else name or "task"


def first_free(name: str, taken: Callable[[str], object]) -> str:
    numbered = (f"{name}-{number}" for number in itertools.count(2))
    return next(candidate for candidate in itertools.chain([name], numbered) if not taken(candidate))
