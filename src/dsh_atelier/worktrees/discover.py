"""Recording spaces that are only on disk: the original plugin's, or ours after a lost store."""

import contextlib
import secrets
from datetime import UTC, datetime
from pathlib import Path

from dsh_atelier.base.errors import AtelierError
from dsh_atelier.base.git import git, try_git
from dsh_atelier.base.tasks import together
from dsh_atelier.worktrees.ready.environment import free_ports
from dsh_atelier.worktrees.repository import HEADS, list_worktrees, read_head
from dsh_atelier.worktrees.spaces import Space, Spaces


async def discover(spaces: Spaces) -> None:
    root = spaces.home.worktrees
    # In this order: a space is recorded before it has a `.git`.
    on_disk = [pointer.parent for pointer in root.glob("[!.]*/[!.]*/.git") if pointer.is_file()]
    archives = list(root.glob(".removed/*/files"))
    for backup in spaces.home.state.glob("spaces/*/space.json"):
        if spaces.get(backup.parent.name) is None:
            # Read inside, so that a space that is purged meanwhile does not return.
            with spaces.store.transaction():
                if space := spaces.read_backup(backup.parent.name):
                    _record(spaces, space)
    recorded = spaces.all()
    known = {space.path for space in recorded.values()}
    found = [
        space for space in await together(*(_examine(path) for path in on_disk if path not in known)) if space
    ]
    for archive in (path.parent for path in archives if path.parent.name not in recorded):
        with contextlib.suppress(OSError, ValueError):
            found.append(Space.model_validate_json((archive / "space.json").read_bytes()))
    for space in found:
        with spaces.store.transaction():
            _record(spaces, space)


def _record(spaces: Spaces, space: Space) -> None:
    others = spaces.all().values()
    if all(space.path != other.path for other in others):
        has_ports = space.port and all(space.port != other.port for other in others)
        spaces.put(space.id, space if has_ports else space.model_copy(update={"port": free_ports(spaces)}))


async def _examine(path: Path) -> Space | None:
    try:
        git_dir = (path / await git(path, "rev-parse", "--resolve-git-dir", path / ".git")).resolve()
        common_dir = git_dir.parent.parent
        main, *others = await list_worktrees(common_dir)
    except AtelierError:
        return None
    # The repository must know it too: whoever works in the folder can rewrite its `.git`.
    head = await read_head(git_dir) if any(worktree.path == path for worktree in others) else None
    if head is None:
        return None
    fork = await try_git(common_dir, "--git-dir=.", "merge-base", "HEAD", head.commit)
    return Space(
        id=secrets.token_hex(4),
        path=path,
        cwd=path,
        common_dir=common_dir,
        source=main.path,
        label=head.branch or path.name,
        base=fork.text or head.commit,
        base_ref=HEADS + main.branch if main.branch else None,
        made_branch=None,
        last_head=head,
        created_at=datetime.fromtimestamp((path / ".git").stat().st_mtime, UTC),
        complete=True,
        imported=True,
    )
