"""Git's rules for a sandbox that cannot mount a private directory, and so closes the user's refs by name."""

import json
from pathlib import Path

from dsh_atelier.base.paths import write_atomically
from dsh_atelier.base.sandbox import SharedGit
from dsh_atelier.worktrees.repository import HEADS, in_git_dir
from dsh_atelier.worktrees.spaces import Space, Spaces

_TAGS = "refs/tags/"
# What everyday git writes in the common directory. Everything else there stays closed.
_OPEN = ("objects", "refs", "logs", "reftable", "lfs", "rr-cache")
# A profile is one argument, and is compiled for each command. Beyond this many, the whole folder is closed.
_MOST_NAMES = 100


async def shared_git(spaces: Spaces, space: Space, held: set[str]) -> SharedGit:
    """`held` are the branches that other checkouts are on."""
    common = space.common_dir
    refs = (await in_git_dir(common, "for-each-ref", "--format=%(refname)")).split("\n")
    branches = [ref for ref in refs if ref.startswith(HEADS)]
    head = (await space.head()).branch
    own = _own_branches(spaces.state_folder(space), branches, head and HEADS + head) - held
    closed: list[str] = []
    reopened: list[str] = []
    for folder in (HEADS, _TAGS):
        names = sorted({ref for ref in (*refs, *held) if ref.startswith(folder)} - own)
        closed += names if len(names) <= _MOST_NAMES else [folder]
        reopened += sorted(own) if folder == HEADS and len(names) > _MOST_NAMES else []
    if "refs/stash" in refs:
        closed.append("refs/stash")
    # Git cannot make this from inside the sandbox.
    (common / "logs").mkdir(exist_ok=True)
    closed += ["refs/notes/", "refs/replace/"]
    return SharedGit(common, folders=_OPEN, closed_refs=tuple(closed), open_refs=tuple(reopened))


def _own_branches(state: Path, branches: list[str], head: str | None) -> set[str]:
    """The one that the space began on, and each that was new when a turn found the space on it."""
    file = state / "branches.json"
    try:
        seen, own = (set(names) for names in json.loads(file.read_bytes()))
    except (FileNotFoundError, ValueError):
        seen, own = set(), set()
    own = {ref for ref in branches if ref in own or (ref == head and ref not in seen)}
    state.mkdir(mode=0o700, parents=True, exist_ok=True)
    write_atomically(file, json.dumps([branches, sorted(own)]))
    return own
