"""Giving a branch to a space that has commits on a detached HEAD."""

from dsh_atelier.base.names import first_free, folder_name
from dsh_atelier.base.text import Text
from dsh_atelier.worktrees.branches import check_new_branch, clashing_branch, list_branches
from dsh_atelier.worktrees.landing.moves import WRITING
from dsh_atelier.worktrees.repository import (
    HEADS,
    Head,
    check_at_rest,
    in_git_dir,
    unfinished_operation,
)
from dsh_atelier.worktrees.review.bench import Bench
from dsh_atelier.worktrees.spaces import Space


async def suggest_branch(space: Space, head: Head) -> str | None:
    """A free name taken from the newest commit, once there are commits that no branch holds."""
    git_dir = space.git_dir()
    if head.branch or head.commit == space.base or not git_dir or unfinished_operation(git_dir):
        return None
    log = ("log", "-1", "--no-show-signature", "--format=%s", head.commit, f"^{space.base}")
    subject = await in_git_dir(space.common_dir, *log, "--not", "--branches", "--")
    if not subject:
        return None
    local = (await list_branches(space.common_dir)).local
    prefix = "task-" if "task" in local else "task/"
    name = prefix + folder_name(subject.lower().replace(".", " "))
    return first_free(name, lambda candidate: clashing_branch(candidate, local))


async def name_branch(bench: Bench, name: str) -> Text:
    """Create the branch at the space's HEAD and switch to it. No file changes."""
    space, own = bench.space, bench.own
    check_at_rest(own.top, own.git_dir)
    await check_new_branch(space.common_dir, name, (await list_branches(space.common_dir)).local)
    head = await space.head()
    bench.report(WRITING)
    await bench.git("branch", "--no-track", "--", name, head.commit, public=True)
    await bench.git("symbolic-ref", "HEAD", HEADS + name, at=own, public=True)
    return Text(f"Now on the branch {name}.", f"已切换到分支 {name}。")
