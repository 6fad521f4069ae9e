"""The rows of the Tasks page. What takes git or a walk is asked for separately."""

import asyncio
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal

from dsh_atelier.base import files
from dsh_atelier.base.errors import AtelierError, explain
from dsh_atelier.base.tasks import together
from dsh_atelier.base.text import Text
from dsh_atelier.worktrees.bindings import Bindings
from dsh_atelier.worktrees.review.bench import open_bench
from dsh_atelier.worktrees.review.proposal import read_proposal
from dsh_atelier.worktrees.review.standing import Landed, find_landed
from dsh_atelier.worktrees.review.trees import count_changes
from dsh_atelier.worktrees.spaces import Space, Spaces

Whereabouts = Literal["present", "removed", "missing"]

# For all requests together, since every open tab asks.
_AT_ONCE = asyncio.Semaphore(3)


@dataclass(frozen=True)
class Row:
    id: str
    name: str
    path: Path
    source: Path
    branch: str | None
    created_at: datetime
    whereabouts: Whereabouts
    conversations: list[str]


@dataclass(frozen=True)
class Details:
    branch: str | None = None
    files: int = 0
    uncommitted: int = 0
    landed: Landed | None = None
    problem: Text | None = None


def whereabouts(spaces: Spaces, space: Space) -> Whereabouts:
    return (
        "removed" if spaces.is_removed(space) else "present" if (space.path / ".git").is_file() else "missing"
    )


def list_rows(spaces: Spaces) -> list[Row]:
    """Newest first."""
    talks: dict[str | None, list[str]] = {}
    for conversation, binding in Bindings(spaces.store).all().items():
        talks.setdefault(binding.space, []).append(conversation)
    return [
        Row(
            s.id,
            s.path.name,
            s.path,
            s.source,
            s.last_head.branch,
            s.created_at,
            whereabouts(spaces, s),
            talks.get(s.id, []),
        )
        for s in sorted(spaces.finished(), key=lambda space: space.created_at, reverse=True)
    ]


async def read_all_details(spaces: Spaces, wanted: list[Space]) -> dict[str, Details]:
    async def read(space: Space) -> tuple[str, Details]:
        async with _AT_ONCE:
            return space.id, await _read_details(spaces, space)

    return dict(await together(*map(read, wanted)))


async def _read_details(spaces: Spaces, space: Space) -> Details:
    if whereabouts(spaces, space) != "present":
        return Details(space.last_head.branch)
    try:
        async with open_bench(spaces, space) as bench:
            proposal, _ = await together(read_proposal(bench), spaces.note_head(space))
            head, base, tree = proposal.head, proposal.base, proposal.tree
            changed = await count_changes(bench, base, tree)
            uncommitted = changed if base == head.commit else await count_changes(bench, head.commit, tree)
            landed = await find_landed(bench, head.commit, base, tree)
    except (AtelierError, OSError) as error:
        return Details(space.last_head.branch, problem=explain(error))
    return Details(head.branch, changed, uncommitted, "open" if proposal.left_behind else landed)


def measure(spaces: Spaces, space: Space) -> int:
    """With its archive and checkpoints."""
    return sum(map(files.size_of, (space.path, spaces.archive_folder(space), spaces.state_folder(space))))
