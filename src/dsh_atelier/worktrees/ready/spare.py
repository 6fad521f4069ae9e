"""A checkout made ahead of time, which a new space takes over by a rename.

It is a plain folder with an index of its own, so git knows nothing of it. Whatever could make it differ from
a fresh checkout is a reason not to use it.
"""

import asyncio
import contextlib
import hashlib
import os
import shutil
import time
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel

from dsh_atelier.base.git import Outcome, try_git, without_hooks
from dsh_atelier.base.paths import Home, write_atomically
from dsh_atelier.base.tasks import together
from dsh_atelier.worktrees.repository import is_true, key_of, lock_file

_SHAPING_KEYS = ("core.", "filter.", "index.", "feature.", "extensions.", "attr.")


class Record(BaseModel):
    """Written last, and removed first."""

    commit: str
    conditions: str
    """A digest of all else that shapes a checkout."""
    size: int
    folders: dict[str, int]
    """When each last changed, by its path in hex. That shows a stray file without a walk."""


@dataclass(frozen=True)
class Spare:
    folder: Path
    common_dir: Path
    lock_file: Path

    @classmethod
    def of(cls, home: Home, common_dir: Path) -> "Spare":
        key = key_of(common_dir)
        return cls(spares_folder(home) / key, common_dir, spare_lock_file(home, key))

    @property
    def top(self) -> Path:
        return self.folder / "files"

    @property
    def record(self) -> Record | None:
        return read_record(self.folder)

    def note(self, commit: str, conditions: str, size: int) -> None:
        folders = {path.hex(): _changed_at(path) for path, _, _ in os.walk(os.fsencode(self.top))}
        record = Record(commit=commit, conditions=conditions, size=size, folders=folders)
        write_atomically(self.folder / "spare.json", record.model_dump_json())

    def withdraw(self) -> None:
        (self.folder / "spare.json").unlink(missing_ok=True)

    async def run(self, *arguments: str, idle: bool = False) -> Outcome:
        place = (f"--git-dir={self.common_dir}", f"--work-tree={self.top}", "-c", "core.splitIndex=false")
        # The user's own choices may make git overlook a change.
        strict = ("-c", "core.checkStat=default", "-c", "core.trustctime=true")
        variables = {"GIT_INDEX_FILE": str(self.folder / "index")}
        with without_hooks():
            return await try_git(self.top, *place, *strict, *arguments, variables=variables, idle=idle)

    async def bring_to(self, record: Record, commit: str, *, idle: bool = False) -> bool:
        """False if it has been touched, or cannot get there exactly. It counts as withdrawn either way."""
        self.withdraw()
        if not self.top.is_dir():
            return False
        checks = [self.run("diff-files", "--quiet", "--ignore-submodules", idle=idle)]
        if record.commit != commit:
            # Git would leave the line endings of unchanged files as the old attributes had them.
            checks.append(
                self.run("diff-tree", "--quiet", "-r", record.commit, commit, "--", "*.gitattributes")
            )
        untouched, outcomes = await together(asyncio.to_thread(_has_no_strays, record), together(*checks))
        if not (untouched and all(outcome.ok for outcome in outcomes)):
            return False
        return (
            record.commit == commit
            or (await self.run("read-tree", "-m", "-u", record.commit, commit, idle=idle)).ok
        )

    def hand_over(self, path: Path, git_dir: Path) -> None:
        """To a worktree that was added without a checkout."""
        shutil.move(self.folder / "index", git_dir / "index")
        (path / ".git").rename(self.top / ".git")
        path.rmdir()
        self.top.rename(path)


def spares_folder(home: Home) -> Path:
    return home.worktrees / ".spares"


def spare_lock_file(home: Home, key: str) -> Path:
    return lock_file(home, f"spare-{key}")


def read_record(folder: Path) -> Record | None:
    try:
        return Record.model_validate_json((folder / "spare.json").read_bytes())
    except (OSError, ValueError):
        return None


def age_of(folder: Path) -> float:
    """In seconds, since it was last wanted."""
    with contextlib.suppress(OSError):
        return time.time() - (folder / "spare.json").stat().st_mtime
    return float("inf")


def _changed_at(path: bytes) -> int:
    status = os.lstat(path)
    # On Windows the other one is the time of creation.
    return status.st_mtime_ns if os.name == "nt" else status.st_ctime_ns


def _has_no_strays(record: Record) -> bool:
    try:
        return all(_changed_at(bytes.fromhex(path)) == at for path, at in record.folders.items())
    except OSError:
        return False


def read_conditions(common_dir: Path, config: dict[str, str]) -> str | None:
    """None where a spare cannot be trusted at all."""
    user_folder = Path(os.environ.get("XDG_CONFIG_HOME") or "~/.config", "git")
    outer = (
        common_dir / "info" / "attributes",
        Path(config.get("core.attributesfile") or user_folder / "attributes").expanduser(),
    )
    attributes = [path.read_bytes() if path.is_file() else b"" for path in outer]
    doubtful = ("core.sparsecheckout", "core.ignorestat")
    if (
        any(is_true(config.get(key)) for key in doubtful)
        or "attr.tree" in config
        or any(b"filter=" in text for text in attributes)
    ):
        return None
    settings = sorted(item for item in config.items() if item[0].startswith(_SHAPING_KEYS))
    return hashlib.sha256(ascii([settings, attributes]).encode()).hexdigest()


def has_same_permissions(spare: Spare, fresh_folder: Path) -> bool:
    """They differ if the umask does."""
    return spare.top.stat().st_mode == fresh_folder.stat().st_mode
