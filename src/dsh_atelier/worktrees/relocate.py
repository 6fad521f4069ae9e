"""Following a repository that was moved or renamed."""

from pathlib import Path

from dsh_atelier.base.errors import AtelierError
from dsh_atelier.base.locks import file_lock
from dsh_atelier.worktrees.landing.journal import read_journals
from dsh_atelier.worktrees.repository import find_commit, find_repository, list_worktrees, worktree_pointer
from dsh_atelier.worktrees.review.keeper import keeper_ref
from dsh_atelier.worktrees.spaces import Space, Spaces, point_at_git_dir
from dsh_atelier.worktrees.submodules import reconnect_submodules


async def follow_repository(spaces: Spaces, folder: Path) -> bool:
    """Reattach the spaces that have lost their repository, if it is the one in which the user now works.

    Returns whether there were any.
    """
    if not (lost := spaces.lost()):
        return False
    try:
        common_dir = (await find_repository(folder)).common_dir
    except AtelierError:
        return False
    found = [space for space in lost if await _belongs_to(space, common_dir)]
    for space in found:
        async with file_lock(spaces.lock_file(space)):
            await _reattach(spaces, spaces.named(space.id), common_dir)
    return bool(found)


async def _belongs_to(space: Space, common_dir: Path) -> bool:
    if common_dir == space.common_dir:
        return not space.source.is_dir() and _moved_checkout(space.source, common_dir) is not None
    if space.model_copy(update={"common_dir": common_dir}).git_dir():
        return True
    return not space.common_dir.is_dir() and bool(await find_commit(common_dir, keeper_ref(space)))


def _moved_checkout(source: Path, common_dir: Path) -> Path | None:
    """Where `git worktree move` took a linked worktree. Its folder in the repository keeps its name."""
    pointer = worktree_pointer(common_dir / "worktrees" / source.name)
    return pointer.parent if pointer and pointer.is_file() else None


async def _reattach(spaces: Spaces, space: Space, common_dir: Path) -> None:
    """Safe to repeat, since the record changes last."""

    def moved(path: Path) -> Path:
        if path.is_relative_to(space.common_dir):
            return common_dir / path.relative_to(space.common_dir)
        if path == space.source:
            return source
        return path

    source, old_top = space.source, space.common_dir.parent
    if source.is_relative_to(old_top) and (common_dir.parent / source.relative_to(old_top)).is_dir():
        source = common_dir.parent / source.relative_to(old_top)
    elif not source.is_dir():
        source = _moved_checkout(source, common_dir) or (await list_worktrees(common_dir))[0].path
    for journal in read_journals(spaces.state_folder(space)):
        move = journal.move
        move.top, move.git_dir = move.top and str(moved(Path(move.top))), str(moved(Path(move.git_dir)))
        journal.save()
    git_dir = space.model_copy(update={"common_dir": common_dir}).git_dir()
    if git_dir and (space.path / ".git").is_file():
        point_at_git_dir(space.path, git_dir)
        await reconnect_submodules(space.path, git_dir)
    spaces.amend(space, common_dir=common_dir, source=source)
