"""The record of every task space."""

import contextlib
import os
from datetime import datetime
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, StringConstraints

from dsh_atelier.base.errors import NotFoundError
from dsh_atelier.base.git import GitError
from dsh_atelier.base.paths import write_atomically
from dsh_atelier.base.store import Store, Table
from dsh_atelier.worktrees.repository import Head, list_worktrees, lock_file, read_head, worktree_pointer

OPEN_MOVE = "moving"

SpaceId = Annotated[str, StringConstraints(min_length=1, max_length=100)]


class Squash(BaseModel):
    task: str
    landed: str
    """The commit that holds all of `task`'s changes. Git itself keeps no link between them."""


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
    base_ref: str | None = None
    """The branch that it is compared with and updated from."""
    made_branch: str | None
    last_head: Head
    """Enough to rebuild from when git has forgotten the worktree as well."""
    created_at: datetime
    complete: bool = False
    """False while it is being made. Such a record is the journal from which a crash is undone."""
    port: int = 0
    """The first of its ports."""
    included: list[str] = []
    """Ignored files and folders that were copied in."""
    imported: bool = False
    """Found on disk, as the original plugin left it."""
    squashes: list[Squash] = []
    began_on_base: bool = False
    """Whether `base` was the tip of `base_ref`, and not of a branch that is only compared with it."""
    carried: bool = False
    wanted: list[str] = []
    """Paths that a review had left out, and that the user has included."""
    needs_setup: bool = False
    """Brought back, and so without its dependency folders."""

    def git_dir(self) -> Path | None:
        """Its folder in the repository, found from that side because an agent could rewrite `.git`."""
        folders = self.common_dir / "worktrees"
        with contextlib.suppress(OSError):
            if worktree_pointer(folders / self.path.name) == self.path / ".git":
                return folders / self.path.name
            return next(
                (folder for folder in folders.iterdir() if worktree_pointer(folder) == self.path / ".git"),
                None,
            )
        return None

    def moved_to(self) -> Path | None:
        pointed = worktree_pointer(self.common_dir / "worktrees" / self.path.name)
        return (
            pointed.parent
            if pointed and pointed.parent != self.path and pointed.is_file() and not self.git_dir()
            else None
        )

    async def head(self) -> Head:
        git_dir = self.git_dir()
        return (git_dir and await read_head(git_dir)) or self.last_head


def point_at_git_dir(top: Path, git_dir: Path) -> None:
    # A link in its place would lead the write elsewhere.
    (top / ".git").unlink(missing_ok=True)
    (top / ".git").write_bytes(b"gitdir: " + os.fsencode(git_dir.as_posix()) + b"\n")


def point_at_worktree(git_dir: Path, top: Path) -> None:
    (git_dir / "gitdir").write_bytes(os.fsencode((top / ".git").as_posix()) + b"\n")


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
        self.store = store
        self.home = store.home

    def named(self, space_id: str) -> Space:
        space = self.get(space_id)
        if space is None and space_id.isalnum() and (space := self.read_backup(space_id)):
            self.put(space.id, space)
        if space is None or not space.complete:
            raise NotFoundError(f"There is no task space {space_id}.", f"任务空间 {space_id} 不存在。")
        return space

    def put(self, key: str, record: Space) -> None:
        if record.complete:
            self.state_folder(record).mkdir(mode=0o700, parents=True, exist_ok=True)
            write_atomically(self.backup_file(key), record.model_dump_json())
        super().put(key, record)

    def delete(self, key: str) -> None:
        self.backup_file(key).unlink(missing_ok=True)
        super().delete(key)

    def backup_file(self, space_id: str) -> Path:
        """A copy of the record, by which a space keeps its id and its history if the store is lost."""
        return self.home.state / "spaces" / space_id / "space.json"

    def read_backup(self, space_id: str) -> Space | None:
        try:
            return Space.model_validate_json(self.backup_file(space_id).read_bytes())
        except (OSError, ValueError):
            return None

    def amend(self, space: Space, **fields: object) -> None:
        with self.store.transaction():
            if latest := self.get(space.id):
                self.put(space.id, latest.model_copy(update=fields))

    def state_folder(self, space: Space) -> Path:
        """Its checkpoints, undo copies and command output."""
        return self.home.state / "spaces" / space.id

    def archive_folder(self, space: Space) -> Path:
        """Beside the spaces, so that moving one there is a rename."""
        return self.home.worktrees / ".removed" / space.id

    def is_removed(self, space: Space) -> bool:
        return (self.archive_folder(space) / "files").is_dir()

    def has_open_archive(self, space: Space) -> bool:
        """A removal or a restore is under way, or was cut short."""
        archive = self.archive_folder(space)
        return archive.exists() and not ((archive / "done").exists() and self.is_removed(space))

    def has_open_move(self, space: Space) -> bool:
        return (self.state_folder(space) / OPEN_MOVE).exists()

    def unsettled(self) -> list[Space]:
        """Those that a killed process left half done, and those that format 1 stored."""
        return [
            space
            for space in self.all().values()
            if not (space.complete and self.backup_file(space.id).exists())
            or self.has_open_archive(space)
            or self.has_open_move(space)
        ]

    def lost(self) -> list[Space]:
        """Those whose repository or main checkout is gone from its place, or that git does not know."""
        return [
            space
            for space in self.finished()
            if not (space.source.is_dir() and (space.git_dir() or self.is_removed(space)))
            or not space.common_dir.is_dir()
        ]

    def lock_file(self, space: Space) -> Path:
        """Held while its files or checkpoints change. Take it before the repository's lock."""
        return lock_file(self.home, f"space-{space.id}")

    async def note_head(self, space: Space) -> Head:
        head = await space.head()
        if head != space.last_head:
            self.amend(space, last_head=head)
        return head

    def containing(self, path: Path) -> Space | None:
        if not path.is_relative_to(self.home.worktrees):
            return None
        return next((s for s in self.all().values() if s.complete and path.is_relative_to(s.path)), None)

    def finished(self, common_dir: Path | None = None) -> list[Space]:
        """Oldest first."""
        return [s for s in self.all().values() if s.complete and common_dir in (None, s.common_dir)]

    async def summaries(self, spaces: list[Space]) -> list[SpaceSummary]:
        """Each with the branch that it is on now."""
        branches: dict[Path, str | None] = {}
        for repository in {space.common_dir for space in spaces}:
            with contextlib.suppress(GitError):
                branches |= {worktree.path: worktree.branch for worktree in await list_worktrees(repository)}
        return [SpaceSummary.of(space, branches.get(space.path, space.last_head.branch)) for space in spaces]
