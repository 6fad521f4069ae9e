"""Reading the refs of a git directory, and changing them by compare-and-swap."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from dsh_atelier.base.git import Outcome, nul_separated, try_git
from dsh_atelier.worktrees.private_git.folder import PrivateFolder
from dsh_atelier.worktrees.private_git.record import Refs
from dsh_atelier.worktrees.repository import HEADS

SYMBOLIC = "ref: "

_FORMAT = f"--format=%(refname) %(if)%(symref)%(then){SYMBOLIC}%(symref)%(else)%(objectname)%(end)"
_NAME = re.compile(r"refs/\S+")


@dataclass(frozen=True)
class Update:
    ref: str
    old: str | None
    new: str | None


@dataclass(frozen=True)
class Listing:
    refs: Refs
    unreadable: set[str]
    """Git leaves these out, but nobody has deleted them."""


def is_object(value: str | None) -> bool:
    return value is not None and not value.startswith(SYMBOLIC)


@dataclass(frozen=True)
class RefStore:
    git_dir: Path
    objects: Path | None = None

    @classmethod
    def private(cls, folder: PrivateFolder) -> "RefStore":
        """Git never sees the config and the hooks that the agent can write."""
        return cls(folder.ours, folder.common_dir / "objects")

    async def run(
        self, *arguments: str, stdin: bytes | None = None, variables: dict[str, str] | None = None
    ) -> Outcome:
        variables = {"GIT_NO_REPLACE_OBJECTS": "1", "GIT_REF_PARANOIA": "1", **(variables or {})}
        if self.objects:
            variables["GIT_OBJECT_DIRECTORY"] = str(self.objects)
        return await try_git(self.git_dir, "--git-dir=.", *arguments, stdin=stdin, variables=variables)

    async def read(self) -> Listing:
        outcome = (await self.run("for-each-ref", _FORMAT)).checked()
        lines = (line.partition(" ") for line in outcome.text.split("\n") if line)
        refs = {ref: value for ref, _, value in lines}
        return Listing(refs, set(_NAME.findall(os.fsdecode(outcome.errors))) - refs.keys())

    async def apply(self, updates: list[Update], why: str) -> dict[str, str]:
        """Make each update whose ref still has its old value. Returns git's reason for every other."""
        failed: dict[str, str] = {}
        # Deletions go first, because one may free the name of a folder.
        for batch in (
            [update for update in updates if update.new is None],
            [update for update in updates if is_object(update.new)],
        ):
            failed |= await self._swap(batch, why)
        for update in updates:
            if update.new and update.new.startswith(SYMBOLIC):
                outcome = await self.run("symbolic-ref", update.ref, update.new.removeprefix(SYMBOLIC))
                failed |= {} if outcome.ok else {update.ref: outcome.reason}
        return failed

    async def _swap(self, updates: list[Update], why: str) -> dict[str, str]:
        if not updates:
            return {}
        commands = nul_separated(word for update in updates for word in _command(update))
        outcome = await self.run("update-ref", "--no-deref", "-m", why, "-z", "--stdin", stdin=commands)
        if outcome.ok:
            return {}
        if len(updates) == 1:
            return {updates[0].ref: outcome.reason}
        # A transaction fails as a whole, and one busy ref should hold up no other.
        half = len(updates) // 2
        return await self._swap(updates[:half], why) | await self._swap(updates[half:], why)


def _command(update: Update) -> list[str]:
    # An empty old value is not checked. Older git cannot check the target of a symbolic ref.
    old = update.old if update.old and is_object(update.old) else ""
    if update.new is None:
        return [f"delete {update.ref}", old]
    if update.old is None:
        return [f"create {update.ref}", update.new]
    return [f"update {update.ref}", update.new, old]


async def current_branch(git_dir: Path) -> str | None:
    """The full name of the branch that a worktree is on, whether or not that exists."""
    if (git_dir / "reftable").is_dir():
        target = (await RefStore(git_dir).run("symbolic-ref", "-q", "HEAD")).text
    else:
        target = os.fsdecode((git_dir / "HEAD").read_bytes()).removeprefix(SYMBOLIC).rstrip("\r\n")
    return target if target.startswith(HEADS) else None
