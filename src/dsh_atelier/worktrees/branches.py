"""Listing and naming branches."""

import os
import time
from dataclasses import dataclass
from pathlib import Path

from dsh_atelier.base.errors import BadInputError
from dsh_atelier.base.git import Outcome, try_git
from dsh_atelier.base.tasks import together
from dsh_atelier.worktrees.repository import HEADS, REMOTES, find_repository

# The coarsest file clock in use (FAT). A change within one tick of a listing could go unseen.
_CLOCK_TICK_NS = 2_000_000_000
_MOST_LISTINGS = 16
_LISTING = ("for-each-ref", "--format=%(refname)", HEADS, REMOTES)


@dataclass(frozen=True)
class Branches:
    local: list[str]
    remote: list[str]


async def list_branches(common_dir: Path) -> Branches:
    return _parse(await try_git(common_dir, "--git-dir=.", *_LISTING))


def _parse(outcome: Outcome) -> Branches:
    refs = outcome.checked().output.decode(errors="replace").split("\n")
    return Branches(
        local=[ref[len(HEADS) :] for ref in refs if ref.startswith(HEADS)],
        remote=[ref[len(REMOTES) :] for ref in refs if ref.startswith(REMOTES) and not ref.endswith("/HEAD")],
    )


async def check_new_branch(common_dir: Path, name: str, local: list[str]) -> None:
    outcome = await try_git(common_dir, "--git-dir=.", "check-ref-format", "--branch", name)
    # Git expands shorthands such as `@{-1}` here, and accepts `@`, which everywhere else means HEAD.
    if not outcome.ok or outcome.text != name or name == "@":
        raise BadInputError(f"“{name}” is not a valid branch name.", f"“{name}”不是有效的分支名。")
    if name in local:
        raise BadInputError(f"A branch named {name} already exists.", f"分支 {name} 已存在。")
    if rival := clashing_branch(name, local):
        raise BadInputError(
            f"Git cannot have both {name} and the existing branch {rival}.",
            f"git 不允许 {name} 与已有分支 {rival} 同时存在。",
        )


def clashing_branch(name: str, local: list[str]) -> str | None:
    """The branch that has this name, or would have to be a folder of it or hold it."""
    return next(
        (other for other in local if f"{other}/".startswith(f"{name}/") or name.startswith(f"{other}/")), None
    )


_Stamp = tuple[int, int, int] | None


class BranchCache:
    """Listings that are reused while a few `stat` calls show that no branch came or went."""

    def __init__(self) -> None:
        self._listings: dict[Path, tuple[dict[str, _Stamp], Branches]] = {}

    async def for_folder(self, folder: Path) -> Branches:
        listing = self._listings.pop(folder, None)
        if not listing or any(_stamp(path) != stamp for path, stamp in listing[0].items()):
            settled = time.time_ns() - _CLOCK_TICK_NS
            repository, refs = await together(find_repository(folder), try_git(folder, *_LISTING))
            stamps = {path: _stamp(path) for path in _ref_storage(repository.common_dir)}
            listing = (stamps, _parse(refs))
            if any(stamp and stamp[0] > settled for stamp in stamps.values()):
                return listing[1]
            # A repository may yet be made in a subfolder that is the workspace.
            stamps[str(folder / ".git" / "refs")] = _stamp(str(folder / ".git" / "refs"))
        self._listings[folder] = listing
        if len(self._listings) > _MOST_LISTINGS:
            del self._listings[next(iter(self._listings))]
        return listing[1]


def _ref_storage(common_dir: Path) -> list[str]:
    """Every path whose time stamp moves when a branch is added or removed."""
    folders = [folder for kind in (HEADS, REMOTES) for folder, _, _ in os.walk(common_dir / kind)]
    return [*folders, *(str(common_dir / name) for name in ("refs", "packed-refs", "reftable"))]


def _stamp(path: str) -> _Stamp:
    try:
        status = os.stat(path)  # noqa: PTH116 - making a Path costs more than the call
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino
