"""The ref that keeps git from pruning the commits that a space's records name."""

from dsh_atelier.worktrees.review.bench import Bench
from dsh_atelier.worktrees.spaces import Space


def keeper_ref(space: Space) -> str:
    """Directly under `refs/`, like the stash: git pushes no such ref, not even with `--mirror`."""
    return f"refs/atelier-{space.id}"


async def keep(bench: Bench, *commits: str, tree: str | None = None) -> str:
    """Add these commits to those kept, and return the ref's new value. Hold the space's lock.

    The ref names the one commit from which the others descend. Where there is none, or a tree is to be kept
    as well, it names a commit of ours that has them as parents.
    """
    ref = keeper_ref(bench.space)
    listing = await bench.git("for-each-ref", "--format=%(objectname)%00%(parent)%00%(subject)", ref)
    current, parents, subject = (listing.text or "\0\0").split("\0", 2)
    is_ours = subject == bench.stand_in_subject
    held = parents.split() if is_ours else current.split()
    if not tree and set(commits) <= set(held):
        return current
    wanted = await bench.existing([*held, *commits], "commit")
    tips = (await bench.git("merge-base", "--independent", *wanted)).text.split() if wanted else []
    if not tree and set(tips) == set(held):
        return current
    keeper = tips[0]
    tree = tree or (f"{current}^{{tree}}" if is_ours else None)
    if tree or len(tips) > 1:
        keeper = await bench.stand_in(tree or f"{keeper}^{{tree}}", *tips, public=True)
    await bench.git("-c", "core.fsync=reference", "update-ref", ref, keeper, public=True)
    return keeper
