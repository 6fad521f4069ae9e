"""What a space would land, which a review shows and every landing is held to."""

import hashlib
from dataclasses import dataclass

from dsh_atelier.base.errors import AtelierError
from dsh_atelier.base.tasks import together
from dsh_atelier.worktrees.repository import Head
from dsh_atelier.worktrees.review.bench import Bench
from dsh_atelier.worktrees.review.pointers import edited_submodules, mistaken_pointers
from dsh_atelier.worktrees.review.snapshot import Reason, hidden_edits, take_snapshot
from dsh_atelier.worktrees.review.standing import read_standing
from dsh_atelier.worktrees.review.trees import SUBMODULE, patched


@dataclass(frozen=True)
class Proposal:
    head: Head
    tip: str | None
    base: str
    tree: str
    left_out: dict[str, Reason]
    ignored: list[str]

    @property
    def version(self) -> str:
        return version_of(self.base, self.head.commit, self.tree)

    @property
    def left_behind(self) -> list[str]:
        """The paths that are left out and hold work of their own."""
        return [name for name, reason in self.left_out.items() if reason != "outdated"]

    def check_is(self, reviewed: str | None) -> None:
        check_version(self.version, reviewed)


def check_version(version: str, reviewed: str | None) -> None:
    if reviewed not in (None, version):
        raise AtelierError(
            "Nothing was changed. The task has changed since this review. Look at it again.",
            "未做任何改动。此任务在这次审阅之后又有变化，请重新查看。",
        )


def version_of(base: str, head: str, tree: str) -> str:
    """A short name for exactly these commits and files."""
    return hashlib.sha256(f"{base} {head} {tree}".encode()).hexdigest()[:12]


async def read_proposal(bench: Bench, ref: str | None = None) -> Proposal:
    """What would land in this branch, by default the base branch."""
    standing, snapshot, hidden, edited = await together(
        read_standing(bench, ref), take_snapshot(bench), hidden_edits(bench), edited_submodules(bench)
    )
    left_out = snapshot.left_out | hidden
    left_out |= dict.fromkeys(edited, "submodule")
    tree = snapshot.tree
    if mistaken := await mistaken_pointers(bench, standing.base, tree):
        tree = await patched(bench, tree, mistaken)
    for name, entry in mistaken.items():
        left_out |= {name: "outdated"} if entry.mode == SUBMODULE else {f"{name}/": "repository"}
    return Proposal(standing.head, standing.tip, standing.base, tree, left_out, snapshot.ignored)
