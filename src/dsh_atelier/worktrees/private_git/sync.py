"""Keeping a space's private git directory in step with the repository.

Each function is safe beside running commands and other processes, and takes no lock but its own.
"""

import contextlib
import logging
from collections.abc import Awaitable, Callable
from pathlib import Path

from dsh_atelier.base.errors import AtelierError, explain
from dsh_atelier.base.git import without_hooks
from dsh_atelier.base.locks import file_lock
from dsh_atelier.base.tasks import uninterrupted
from dsh_atelier.worktrees.private_git.config import refresh_config
from dsh_atelier.worktrees.private_git.exchange import Exchange, shown_in_sandbox
from dsh_atelier.worktrees.private_git.folder import PrivateFolder
from dsh_atelier.worktrees.private_git.notes import add_note, has_notes, pop_notes
from dsh_atelier.worktrees.private_git.record import Record, load_record, save_record
from dsh_atelier.worktrees.private_git.refs import RefStore, current_branch, is_object
from dsh_atelier.worktrees.private_git.stamps import (
    Side,
    forget_stamps,
    is_unchanged,
    save_stamps,
    take_stamps,
)
from dsh_atelier.worktrees.repository import HEADS, lock_file, read_head
from dsh_atelier.worktrees.spaces import Space, Spaces

log = logging.getLogger(__name__)


class UnpublishedError(AtelierError):
    """The space's branch is ahead in the sandbox, so the repository has the wrong HEAD for its files."""

    def __init__(self, ref: str, reason: str) -> None:
        branch = ref.removeprefix(HEADS).encode(errors="replace").decode()
        super().__init__(
            f"The agent's latest commits on {branch} are kept, but have not reached the repository: {reason}",
            f"智能体在 {branch} 上的最新提交已保留，但尚未写入仓库：{reason}",
        )


async def publish_refs(spaces: Spaces, space: Space) -> None:
    """Give the repository what the agent has committed. Raises if the space's branch cannot be updated."""
    await _sync_if_changed(spaces, space, "space")


async def refresh_sandbox(spaces: Spaces, space: Space) -> None:
    """Publish, and also give the sandbox whatever has changed in the repository."""
    await _sync_if_changed(spaces, space, "space", "repository")


async def make_private_git(spaces: Spaces, space: Space) -> Path:
    """The folder for the sandbox to mount, made or refreshed."""
    folder = PrivateFolder.of(spaces, space)
    async with _lock(spaces, space):
        folder.make()
    if folder.has_refs():
        await sync_or_tell(spaces, space, refresh_sandbox)
    else:
        await refresh_sandbox(spaces, space)
    return folder.path


async def sync_or_tell(
    spaces: Spaces, space: Space, sync: Callable[[Spaces, Space], Awaitable[None]]
) -> None:
    """A failure holds up no turn and no command. The model is told, and may be able to mend it."""
    try:
        await sync(spaces, space)
    except UnpublishedError:
        # The sync has left a note of its own.
        pass
    except (AtelierError, OSError) as error:
        log.warning("%s: %s", space.path, explain(error).en)
        with contextlib.suppress(OSError):
            note = f"Your commits are not reaching the repository for now: {explain(error).en}"
            add_note(PrivateFolder.of(spaces, space), note)


async def give_branch(spaces: Spaces, space: Space, ref: str) -> None:
    """Let the agent move a branch that the user has switched the space to."""
    folder = PrivateFolder.of(spaces, space)
    async with _lock(spaces, space):
        if (record := load_record(folder)) and ref not in record.own:
            record.own[ref] = False
            forget_stamps(folder)
            save_record(folder, record)


async def take_notes(spaces: Spaces, space: Space) -> str:
    """What the model has yet to be told."""
    folder = PrivateFolder.of(spaces, space)
    if not has_notes(folder):
        return ""
    async with _lock(spaces, space):
        return pop_notes(folder)


def _lock(spaces: Spaces, space: Space) -> contextlib.AbstractAsyncContextManager[None]:
    return file_lock(lock_file(spaces.home, f"refs-{space.id}"))


async def _sync_if_changed(spaces: Spaces, space: Space, *sides: Side) -> None:
    folder = PrivateFolder.of(spaces, space)

    def is_due() -> bool:
        if not (folder.ours.is_dir() and space.common_dir.is_dir()):
            return False
        return not is_unchanged(folder, space.git_dir(), *sides)

    if is_due():
        async with _lock(spaces, space):
            if is_due():
                with without_hooks():
                    await uninterrupted(_sync(space, folder))


async def _sync(space: Space, folder: PrivateFolder) -> None:
    git_dir = space.git_dir()
    forget_stamps(folder)
    folder.make()
    folder.sweep()
    record = load_record(folder) or await _first_record(space, git_dir)
    stamps = take_stamps(folder, git_dir, record.own)
    await refresh_config(folder, record)
    record.copied = folder.copy_originals(record.copied)
    folder.show_the_rest()
    if not folder.has_refs():
        await _copy_refs(folder, record)
    if folder.is_reftable:
        await _copy_reftable_head(folder)

    before = record.unshared
    failed = await Exchange(space, git_dir, folder, record).run()
    # A swap fails when the other side has just moved the ref. A second look shows where to.
    if failed:
        failed = await Exchange(space, git_dir, folder, record).run()
    save_record(folder, record)
    if not failed:
        save_stamps(folder, stamps)
    waiting = {ref: failed[ref] for ref in failed if ref.startswith(HEADS) and ref in record.unshared}
    for ref, reason in waiting.items():
        if before.get(ref, "") != record.unshared[ref]:
            add_note(folder, f"{ref} is kept, and will reach the repository later. It cannot now: {reason}")
    if record.head and record.head in waiting:
        raise UnpublishedError(record.head, waiting[record.head])


async def _first_record(space: Space, git_dir: Path | None) -> Record:
    head = await current_branch(git_dir) if git_dir else None
    return Record(head=head, own={head: head == f"{HEADS}{space.made_branch}"} if head else {})


async def _copy_refs(folder: PrivateFolder, record: Record) -> None:
    """All at once, where git would write a file for each. The exchange brings whatever is left out."""
    refs = {} if folder.is_reftable else shown_in_sandbox((await RefStore(folder.common_dir).read()).refs)
    record.seen = {ref: value for ref, value in refs.items() if is_object(value)}
    # Were its loose file ever deleted, a packed one would show through and look like a reset.
    if record.head and record.head in record.own:
        record.seen.pop(record.head, None)
    record.publishing = {}
    # Saved first: refs that are missing from the copy must not look deleted.
    save_record(folder, record)
    folder.begin_refs(record.seen)


async def _copy_reftable_head(folder: PrivateFolder) -> None:
    """A reftable holds the main checkout's HEAD too, by which git knows the branch to be in use."""
    private = RefStore.private(folder)
    if branch := await current_branch(folder.common_dir):
        if branch != (await private.run("symbolic-ref", "-q", "HEAD")).text:
            await private.run("symbolic-ref", "HEAD", branch)
    elif head := await read_head(folder.common_dir):
        await private.run("update-ref", "--no-deref", "HEAD", head.commit)
