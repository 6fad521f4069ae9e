"""Telling what a task did to a submodule from what git only takes for that.

Git leaves a submodule's checkout behind when a merge moves its pointer, and then sees a change back.
"""

from pathlib import Path

from dsh_atelier.worktrees.repository import read_head
from dsh_atelier.worktrees.review.bench import Bench, Checkout
from dsh_atelier.worktrees.review.trees import SUBMODULE, Entry, compare
from dsh_atelier.worktrees.submodules import git_dir_of, has_staged_changes, named_in_gitmodules


async def outdated_pointers(bench: Bench, moved: list[str]) -> list[str]:
    """Those submodules that are checked out at a commit which the task's history has moved on from."""
    outdated = []
    for name in moved:
        git_dir = await git_dir_of(bench.space.path / name)
        head = git_dir and await read_head(git_dir)
        if head and await _has_had(bench, name, head.commit, "HEAD", bench.space.base):
            outdated.append(name)
    return outdated


async def mistaken_pointers(bench: Bench, base: str, tree: str) -> dict[str, Entry]:
    """The base's entry for each pointer that only a `git add -A` has made a change of the task's.

    That is a submodule put back to a commit which the base has left since the task began, or a nested
    repository that is no submodule at all.
    """
    space, mistaken = bench.space, {}
    edits = await compare(bench, base, tree)
    for name, (old, new) in edits.items():
        if new.mode != SUBMODULE or name in space.wanted:
            continue
        if old.mode != SUBMODULE:
            is_mistaken = name not in [path for _, path in await named_in_gitmodules(space.path)]
        else:
            at_start = (await bench.run("rev-parse", "-q", "--verify", f"{space.base}:{name}")).text
            is_mistaken = new.oid == at_start or await _has_had(bench, name, new.oid, base, f"^{space.base}")
        if is_mistaken:
            mistaken[name] = old
    return mistaken


async def _has_had(bench: Bench, name: str, pointer: str, *commits: str) -> bool:
    search = ("-1", "--format=%H", "--root", "--full-history", f"--find-object={pointer}", "--ignore-missing")
    found = await bench.git("--literal-pathspecs", "log", *search, *commits, "--", name, at=bench.own)
    return bool(found.output)


async def edited_submodules(bench: Bench, prefix: str = "", index: Path | None = None) -> list[str]:
    """Those with uncommitted edits. They are read through their indexes, so their config is not in force."""
    own = bench.own
    outer = Checkout(own.top / prefix, own.git_dir)
    if not (outer.top / ".gitmodules").exists():
        return []
    edited = []
    for line in (await bench.git("ls-files", "--stage", "-z", at=outer, index=index)).fields:
        name = prefix + line.partition("\t")[2]
        if git_dir := line.startswith(SUBMODULE) and await git_dir_of(own.top / name):
            inner, its_index = Checkout(own.top / name, own.git_dir), git_dir / "index"
            listing = await bench.run("ls-files", "-mo", "--exclude-standard", at=inner, index=its_index)
            if listing.output or await has_staged_changes(git_dir):
                edited.append(f"{name}/")
            edited += await edited_submodules(bench, f"{name}/", its_index)
    return edited
