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
from dsh_atelier.worktrees.review.bench import Bench
from dsh_atelier.worktrees.review.standing import Landed, base_tip, find_base, find_landed
from dsh_atelier.worktrees.review.trees import compare, read_files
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
        bench = await Bench.open(spaces, space)
        head, tip, current = await together(
            spaces.note_head(space), base_tip(bench), read_files(bench, bench.own)
        )
        base = await find_base(bench, head.commit, tip)
        changed = await compare(bench, base, current.tree)
        uncommitted = changed if base == head.commit else await compare(bench, head.commit, current.tree)
        landed = "open" if current.left_out else await find_landed(bench, head.commit, base, current.tree)
    except (AtelierError, OSError) as error:
        return Details(space.last_head.branch, problem=explain(error))
    return Details(head.branch, len(changed), len(uncommitted), landed)


def measure(spaces: Spaces, space: Space) -> int:
    """With its archive and checkpoints."""
    return sum(map(files.size_of, (space.path, spaces.archive_folder(space), spaces.state_folder(space))))
