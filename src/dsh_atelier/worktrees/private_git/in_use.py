"""The branches that a space must leave alone because another checkout is using them."""

import contextlib
import os

from dsh_atelier.worktrees.repository import HEADS, list_worktrees
from dsh_atelier.worktrees.spaces import Space

_MARKERS = ("rebase-merge/head-name", "rebase-merge/update-refs", "rebase-apply/head-name", "BISECT_START")


async def in_use_elsewhere(space: Space) -> set[str]:
    """The full names of those that another checkout is on, or is rebasing or bisecting."""
    common = space.common_dir
    used = {w.branch for w in await list_worktrees(common) if w.branch and w.path != space.path}
    others = {common, *common.glob("worktrees/*")} - {space.git_dir()}
    for marker in (f"{git_dir}/{name}" for git_dir in others for name in _MARKERS):
        with contextlib.suppress(OSError), open(marker, "rb") as file:  # noqa: PTH123 - a Path costs more
            used.update(os.fsdecode(file.read()).split("\n"))
    return {HEADS + name.removeprefix(HEADS) for name in used}
