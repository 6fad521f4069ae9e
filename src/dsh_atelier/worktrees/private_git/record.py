"""What one sync leaves for the next."""

import json
from dataclasses import dataclass, field

from dsh_atelier.worktrees.private_git.folder import PrivateFolder

Refs = dict[str, str]
"""By full name: an object id, or `ref: ` and the target of a symbolic ref."""
ConfigEntry = tuple[str, str | None]


@dataclass
class Record:
    seen: Refs = field(default_factory=dict)
    """The repository's refs. Whichever side differs from this has moved."""
    unshared: dict[str, str | None] = field(default_factory=dict)
    """The private refs that were left different. None stands for a deleted one."""
    publishing: dict[str, str | None] = field(default_factory=dict)
    """Saved before the repository is changed, so that after a kill we know the change for ours."""
    own: dict[str, bool] = field(default_factory=dict)
    """The branches that the space may move, and whether it made them and so may delete them too."""
    head: str | None = None
    """The branch that the space was on."""
    kept: Refs = field(default_factory=dict)
    """What the keeper was asked to hold."""
    keeper: Refs = field(default_factory=dict)
    config: list[ConfigEntry] = field(default_factory=list)
    """The private config, without the agent's changes."""
    config_digests: list[str] = field(default_factory=list)
    copied: dict[str, str] = field(default_factory=dict)


# Pydantic's JSON refuses the names that are not UTF-8, which git allows.
def load_record(folder: PrivateFolder) -> Record | None:
    try:
        return Record(**json.loads((folder.ours / "record.json").read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return None


def save_record(folder: PrivateFolder, record: Record) -> None:
    folder.write_ours("record.json", json.dumps(vars(record)).encode())
