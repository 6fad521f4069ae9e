"""Refs in the repository that keep what only the sandbox names, such as its stash, from being pruned."""

import os

from dsh_atelier.base.git import GitError
from dsh_atelier.worktrees.private_git.objects import complete, kinds_of
from dsh_atelier.worktrees.private_git.record import Record, Refs
from dsh_atelier.worktrees.private_git.refs import RefStore, Update, is_object
from dsh_atelier.worktrees.repository import NOBODY
from dsh_atelier.worktrees.spaces import Space

STASH = "refs/stash"
KEEPERS = "refs/atelier-"


def keeper_ref(space: Space) -> str:
    """Directly under `refs/`, like the stash: git pushes no such ref, not even with `--mirror`."""
    return f"{KEEPERS}{space.id}-sandbox"


async def keep_unshared(
    space: Space, record: Record, repository: RefStore, private: RefStore, real: Refs
) -> None:
    """`real` is what the repository has now."""
    wanted = {ref: value for ref, value in record.unshared.items() if value and is_object(value)}
    if STASH in wanted:
        entries = (await private.run("rev-list", "--walk-reflogs", STASH, "--")).text.split()
        wanted |= {f"stash@{{{number}}}": oid for number, oid in enumerate(entries)}
    name = keeper_ref(space)
    present = {ref: oid for ref, oid in real.items() if ref.startswith(name)}
    if (wanted, present) == (record.kept, record.keeper):
        return

    kinds = await kinds_of(private, wanted.values())
    whole = sorted(await complete(repository, list(kinds)))
    # No commit can refer to an annotated tag, so each of those gets a ref of its own.
    keeper = {f"{name}-{oid}": oid for oid in whole if kinds[oid] != "commit"}
    if commits := [oid for oid in whole if kinds[oid] == "commit"]:
        keeper[name] = await _commit(space, repository, commits, wanted)
    changed = [ref for ref in sorted(present.keys() | keeper.keys()) if present.get(ref) != keeper.get(ref)]
    updates = [Update(ref, present.get(ref), keeper.get(ref)) for ref in changed]
    # The old ones go last, so that nothing is unheld in between.
    for batch in ([u for u in updates if u.new], [u for u in updates if not u.new]):
        if failed := await repository.apply(batch, "dsh-atelier"):
            raise GitError(next(iter(failed.values())))
    record.kept, record.keeper = wanted, keeper


async def _commit(space: Space, repository: RefStore, parents: list[str], names: Refs) -> str:
    """Its message lets a user find the space's stash and tags from outside."""
    listing = "".join(f"{oid} {name}\n" for name, oid in names.items())
    message = os.fsencode(f"dsh-atelier: refs that only the sandbox of {space.path.name} has\n\n{listing}")
    tree = (await repository.run("mktree", stdin=b"")).checked().text
    links = [word for parent in parents for word in ("-p", parent)]
    made = await repository.run("commit-tree", "--no-gpg-sign", *links, tree, stdin=message, variables=NOBODY)
    return made.checked().text
