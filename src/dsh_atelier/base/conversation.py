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
