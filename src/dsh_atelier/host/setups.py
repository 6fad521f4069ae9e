"""Setups on disk, one file per conversation, which the adapter reads without us."""

import hashlib
from functools import reduce
from pathlib import Path

from pydantic import BaseModel

from dsh_atelier.base.paths import Home, write_atomically
from dsh_atelier.base.sandbox import bubblewrap_arguments, seatbelt_rules
from dsh_atelier.base.setup import Setup


class _SetupFile(BaseModel):
    parts: dict[str, Setup]
    setup: Setup
    bubblewrap: list[str]
    seatbelt: str


def save_setup(home: Home, conversation: str, feature: str, part: Setup) -> None:
    """Replace one feature's part of a setup.

    The other parts are kept in the file itself, so that a lost store widens nobody's rights.
    """
    path = _path(home, conversation)
    parts = _saved_parts(path) | {feature: part}
    setup = reduce(Setup.merged_with, parts.values())
    file = _SetupFile(
        parts=parts,
        setup=setup,
        # Persistent shells get their variables only from here.
        bubblewrap=[
            *bubblewrap_arguments(setup.shell),
            *(word for variable in setup.variables.items() for word in ("--setenv", *variable)),
        ],
        seatbelt=seatbelt_rules(setup.shell),
    )
    write_atomically(path, file.model_dump_json())


def saved_part(home: Home, conversation: str, feature: str) -> Setup | None:
    return _saved_parts(_path(home, conversation)).get(feature)


def has_setup(home: Home, conversation: str) -> bool:
    return _path(home, conversation).exists()


def _path(home: Home, conversation: str) -> Path:
    return home.state / "setups" / f"{hashlib.sha256(conversation.encode()).hexdigest()}.json"


def _saved_parts(path: Path) -> dict[str, Setup]:
    try:
        return _SetupFile.model_validate_json(path.read_bytes()).parts
    except (FileNotFoundError, ValueError):
        return {}
