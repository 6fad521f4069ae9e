"""Telling what a task did to a submodule from what git only takes for that.

Git leaves a submodule's checkout behind when a merge moves its pointer, and then sees a change back.
"""

from dsh_atelier.worktrees.repository import read_head
from dsh_atelier.worktrees.review.bench import Bench, Checkout
from dsh_atelier.worktrees.review.standing import read_standing
from dsh_atelier.worktrees.review.trees import SUBMODULE, Entry, compare
from dsh_atelier.worktrees.submodules import git_dir_of, has_staged_changes


async def outdated_pointers(bench: Bench, moved: list[str]) -> list[str]:
    """Those submodules that are checked out at a commit which the task's history has moved on from."""
    outdated = []
    for name in moved:
        git_dir = await git_dir_of(bench.space.path / name)
        if head := git_dir and await read_head(git_dir):
            search = ("-1", "--format=%H", "--root", "--full-history", f"--find-object={head.commit}")
            starts = ("--ignore-missing", "HEAD", bench.space.base)
            found = await bench.git("--literal-pathspecs", "log", *search, *starts, "--", name, at=bench.own)
            outdated += [name] if found.output else []
    return outdated


async def pointers_set_back(bench: Bench, tree: str) -> dict[str, Entry]:
    """The base's pointer for each submodule that `git add -A` has put back to where the task began."""
    space = bench.space
    if not (space.path / ".gitmodules").exists():
        return {}
    base = (await read_standing(bench)).base
    if base == space.base or not await bench.is_ancestor(space.base, base):
        return {}
    since_start, in_task = await compare(bench, space.base, base), await compare(bench, base, tree)
    return {
        name: edit.new
        for name, edit in since_start.items()
        if edit.old.mode == edit.new.mode == SUBMODULE
        and name in in_task
        and in_task[name].new == edit.old
        and name not in space.wanted
    }


async def edited_submodules(bench: Bench) -> list[str]:
    """Those with uncommitted edits. They are read through their indexes, so their config is not in force."""
    own = bench.own
    if not (own.top / ".gitmodules").exists():
        return []
    edited = []
    for line in (await bench.git("ls-files", "--stage", "-z", at=own)).fields:
        name = line.partition("\t")[2]
        if git_dir := line.startswith(SUBMODULE) and await git_dir_of(own.top / name):
            inner = Checkout(own.top / name, own.git_dir)
            listing = await bench.run(
                "ls-files", "-mo", "--exclude-standard", at=inner, index=git_dir / "index"
            )
            if listing.output or await has_staged_changes(git_dir):
                edited.append(f"{name}/")
    return edited
