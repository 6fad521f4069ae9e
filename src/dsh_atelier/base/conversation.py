"""A conversation as features see it."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Conversation:
    id: str
    workspace: Path
    cwd: Path
    parent: str | None
    """The conversation that this one was forked from."""
    running: bool
    processes: list[str]
    """Live jobs, shells and subagents, which keep the sandbox root that they started with."""
    can_confine: bool
    """False on a DSH that lacks the seams through which a setup is enforced."""
    role: Path | None
    """The role in force, which during a turn may not be the one in its setup."""
    title: str | None
    prompt: str
    """The start of the message that began its latest turn, where its setup asks for hooks."""
    preset: str | None
    restricted: bool
    """Whether it has only the tools of a closed preset."""


@dataclass(frozen=True)
class Listed:
    """A conversation that may be asleep."""

    id: str
    cwd: Path
    preset: str | None
    title: str | None


@dataclass(frozen=True)
class Preset:
    id: str
    is_default: bool
    problem: str | None
