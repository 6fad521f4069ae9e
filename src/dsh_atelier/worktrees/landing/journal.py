"""The record of each move, which serves both undo and recovery from a crash.

moves/<number>/move.json   the move
moves/<number>/old/, new/  copies of the files that it changes
"""

import asyncio
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

from dsh_atelier.base import files
from dsh_atelier.base.paths import write_atomically
from dsh_atelier.worktrees.landing.common import Shared
from dsh_atelier.worktrees.review.bench import Checkout
from dsh_atelier.worktrees.review.records import read_record
from dsh_atelier.worktrees.review.trees import Entry

Kind = Literal["apply", "merge", "update", "commit", "rewind", "resolve"]

MOST_UNDOS = 5


@dataclass
class Move:
    """A change to a checkout's files, index and branch."""

    kind: Kind
    top: str | None
    """None when only a branch moves."""
    git_dir: str
    tree: tuple[str, str] | None = None
    """The files, before and after."""
    index: tuple[str, str] | None = None
    ref: tuple[str, str, str] | None = None
    """Its name, with the commit before and after."""
    head: str | None = None
    """The checkout's commit, for a move that leaves it alone."""
    common: dict[str, Shared | None] = field(default_factory=dict)
    """How the record of shared work changes. In a journal, how to change it back."""
    names: list[str] = field(default_factory=list)
    staged: dict[str, Entry] = field(default_factory=dict)
    """What was staged of those files, for a move that leaves the index alone."""
    stage: Literal["doing", "done", "undoing"] = "doing"

    @classmethod
    def of(cls, kind: Kind, checkout: Checkout, **fields: Any) -> "Move":
        return cls(kind, str(checkout.top), str(checkout.git_dir), **fields)

    @classmethod
    def parse(cls, content: bytes) -> "Move":
        stored = json.loads(content)
        common = {name: shared and Shared.parse(shared) for name, shared in (stored["common"] or {}).items()}
        # Format 1 held the whole earlier record, in which a file that was not yet shared is missing.
        if "staged" not in stored and stored["common"] is not None:
            common = dict.fromkeys(stored["names"]) | common
        staged = {name: Entry(*entry) for name, entry in stored.get("staged", {}).items()}
        return cls(**stored | {"common": common, "staged": staged})

    @property
    def checkout(self) -> Checkout | None:
        return Checkout(Path(self.top), Path(self.git_dir)) if self.top else None

    @property
    def commits(self) -> list[str]:
        return [*(self.ref[1:] if self.ref else ()), *filter(None, [self.head])]

    @property
    def trees(self) -> list[str]:
        return [*(self.tree or ()), *(self.index or ())]


@dataclass(frozen=True)
class Journal:
    folder: Path
    move: Move

    @classmethod
    def begin(cls, state_folder: Path, move: Move) -> "Journal":
        last = max((int(folder.name) for folder in _folders(state_folder)), default=0)
        journal = cls(state_folder / "moves" / str(last + 1), move)
        journal.folder.mkdir(parents=True)
        return journal

    @property
    def number(self) -> int:
        return int(self.folder.name)

    @property
    def old(self) -> Path:
        return self.folder / "old"

    @property
    def new(self) -> Path:
        return self.folder / "new"

    def save(self) -> None:
        write_atomically(self.folder / "move.json", json.dumps(asdict(self.move)), durable=True)

    async def forget(self) -> None:
        # The record first: without its saved files it would read as "these did not exist".
        (self.folder / "move.json").unlink(missing_ok=True)
        await asyncio.to_thread(files.remove, self.folder)


def read_journals(state_folder: Path) -> list[Journal]:
    """Newest first."""
    moves = {
        folder: read_record(state_folder, folder / "move.json", Move.parse)
        for folder in _folders(state_folder)
    }
    return [Journal(folder, move) for folder, move in moves.items() if move]


async def forget_unbegun(state_folder: Path) -> None:
    """Remove the copies of moves that never got as far as touching anything."""
    for folder in _folders(state_folder):
        if not (folder / "move.json").exists():
            await asyncio.to_thread(files.remove, folder)


def _folders(state_folder: Path) -> list[Path]:
    found = (folder for folder in (state_folder / "moves").glob("*") if folder.name.isdecimal())
    return sorted(found, key=lambda folder: int(folder.name), reverse=True)
