"""The one way in which a task's work is merged with anything, so that every landing gets the same check."""

from dataclasses import dataclass

from dsh_atelier.base.text import Text
from dsh_atelier.worktrees.landing.shared_base import SharedBase, find_shared_base
from dsh_atelier.worktrees.landing.verify import find_losses
from dsh_atelier.worktrees.review.bench import Bench
from dsh_atelier.worktrees.review.names import naming
from dsh_atelier.worktrees.review.trees import Histories, merge_trees, patched


@dataclass(frozen=True)
class Combined:
    tree: str
    conflicts: list[str]
    start: str
    """The tree that both sides were merged from."""
    shared: SharedBase

    def notes(self) -> list[Text]:
        """What it does to the main checkout that the review does not show."""
        return [
            *returning(sorted(self.shared.discarded)),
            *naming(
                sorted(self.shared.taken_back),
                "That takes back what the task had applied earlier to {}.",
                "其中撤回了此任务先前应用到 {} 的改动。",
            ),
            *naming(
                sorted(self.shared.rewritten),
                "The task's version replaces lines of yours in {}.",
                "在 {} 中，此任务的版本替换了你的部分内容。",
            ),
        ]


def returning(names: list[str]) -> list[Text]:
    return naming(names, "Changes that you had discarded are back in {}.", "你先前放弃的改动又回到了 {} 中。")


async def combine(
    bench: Bench, base: str, target: str, task: str, committed: str | None, histories: Histories | None = None
) -> Combined:
    """Merge what leads from `base` to `task` into `target`.

    `committed` is the commit under `target`, or None for a checkout that no work has crossed to. A file in
    which the result fails the check counts as a conflict.
    """
    shared = await find_shared_base(bench, base, target, task, committed) if committed else SharedBase()
    start = await patched(bench, base, shared.entries)
    trees = (
        await bench.git("rev-parse", *(f"{name}^{{tree}}" for name in (start, target, task)))
    ).text.split()
    if trees[0] == trees[1]:
        return Combined(trees[2], [], start, shared)
    merged = await merge_trees(bench, start, target, task, histories)
    conflicts = merged.conflicts or await find_losses(bench, base, shared.entries, target, task, merged.tree)
    return Combined(merged.tree, sorted({*conflicts, *shared.scattered}), start, shared)
