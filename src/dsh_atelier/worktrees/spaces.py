"""The record of every task space."""

import contextlib
import os
from datetime import datetime
from pathlib import Path

from pydantic import BaseModel

from dsh_atelier.base.git import GitError
from dsh_atelier.base.store import Store, Table
from dsh_atelier.worktrees.repository import Head, list_worktrees, read_head


class Space(BaseModel):
    id: str
    path: Path
    cwd: Path
    """The space's counterpart of the workspace, which may be a subfolder."""
    common_dir: Path
    source: Path
    """The checkout that it was made from."""
    label: str
    base: str
    made_branch: str | None
    last_head: Head
    """Enough to rebuild from when git has forgotten the worktree as well."""
    created_at: datetime
    complete: bool = False
    """False while it is being made. Such a record is the journal from which a crash is undone."""

    def git_dir(self) -> Path | None:
        """Its folder in the repository, found from that side because an agent could rewrite `.git`."""
        folders = self.common_dir / "worktrees"
        with contextlib.suppress(OSError):
            if _pointer(folders / self.path.name) == self.path / ".git":
                return folders / self.path.name
            return next(
                (folder for folder in folders.iterdir() if _pointer(folder) == self.path / ".git"), None
            )
        return None

    def moved_to(self) -> Path | None:
        pointed = _pointer(self.common_dir / "worktrees" / self.path.name)
        return (
            pointed.parent
            if pointed and pointed.parent != self.path and pointed.is_file() and not self.git_dir()
            else None
        )

    async def head(self) -> Head:
        git_dir = self.git_dir()
        return (git_dir and await read_head(git_dir)) or self.last_head


def _pointer(git_dir: Path) -> Path | None:
    """The `.git` file of the worktree that this folder is for."""
    try:
        target = os.fsdecode((git_dir / "gitdir").read_bytes()).rstrip("\r\n")
    except OSError:
        return None
    return Path(os.path.normpath(git_dir / target))


class SpaceSummary(BaseModel):
    id: str
    path: Path
    cwd: Path
    branch: str | None

    @classmethod
    def of(cls, space: Space, branch: str | None) -> "SpaceSummary":
        return cls(id=space.id, path=space.path, cwd=space.cwd, branch=branch)


class Spaces(Table[Space]):
    def __init__(self, store: Store) -> None:
        super().__init__(store, "spaces", Space)
        self.home = store.home

    async def note_head(self, space: Space) -> Head:
        head = await space.head()
        if head != space.last_head and (latest := self.get(space.id)):
            self.put(space.id, latest.model_copy(update={"last_head": head}))
        return head

    def containing(self, path: Path) -> Space | None:
        if not path.is_relative_to(self.home.worktrees):
            return None
        return next((s for s in self.all().values() if s.complete and path.is_relative_to(s.path)), None)

    async def summaries(self, common_dir: Path | None = None) -> list[SpaceSummary]:
        """Finished spaces, oldest first, each with the branch that it is on now."""
        spaces = [s for s in self.all().values() if s.complete and common_dir in (None, s.common_dir)]
        branches: dict[Path, str | None] = {}
        for repository in {space.common_dir for space in spaces}:
            with contextlib.suppress(GitError):
                branches |= {worktree.path: worktree.branch for worktree in await list_worktrees(repository)}
        return [SpaceSummary.of(space, branches.get(space.path, space.last_head.branch)) for space in spaces]
