"""The way into every action on a space: its locks, what must not be running, and crash recovery."""

import contextlib
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from dataclasses import replace

from dsh_atelier.base.errors import AtelierError, explain
from dsh_atelier.base.git import GitError
from dsh_atelier.base.locks import file_lock, lock_if_free
from dsh_atelier.base.presence import Presence
from dsh_atelier.base.tasks import Report, cancellable, no_report
from dsh_atelier.base.text import Text, joined
from dsh_atelier.worktrees.archive.purge import purge
from dsh_atelier.worktrees.archive.remove import remove, settle_archive
from dsh_atelier.worktrees.archive.restore import restore
from dsh_atelier.worktrees.bindings import Bindings
from dsh_atelier.worktrees.create import undo_unfinished
from dsh_atelier.worktrees.landing.history import sweep, tidy
from dsh_atelier.worktrees.landing.journal import read_journals
from dsh_atelier.worktrees.landing.moves import settle
from dsh_atelier.worktrees.landing.push import Pushed, check_push, push
from dsh_atelier.worktrees.private_git.sync import publish_refs, sync_or_tell
from dsh_atelier.worktrees.rebuild import is_intact, rebuild
from dsh_atelier.worktrees.repository import key_of, lock_file, repository_lock
from dsh_atelier.worktrees.review.bench import Bench, open_bench
from dsh_atelier.worktrees.spaces import Space, Spaces

Action = Callable[[Bench], Awaitable[Text]]

ALREADY_THERE = Text("The task space is already there.", "任务空间已经存在。")
_TOO_LATE = Text("It was too late to cancel.", "取消来得太晚，操作已经完成。")

log = logging.getLogger(__name__)


@contextlib.asynccontextmanager
async def _locked(spaces: Spaces, space_id: str) -> AsyncIterator[Space]:
    space = spaces.named(space_id)
    async with file_lock(spaces.lock_file(space)), repository_lock(spaces.home, space.common_dir):
        await _settle(spaces, spaces.named(space_id))
        await sync_or_tell(spaces, space, publish_refs)
        try:
            yield spaces.named(space_id)
        finally:
            # The sandbox must hear of a moved branch even if the sidecar is down at the next command.
            await sync_or_tell(spaces, space, publish_refs)


async def _whole_or_cancelled(work: Callable[[Report], Awaitable[Text]], report: Report) -> Text:
    summary, too_late = await cancellable(work, report)
    return _TOO_LATE + summary if too_late else summary


async def act(spaces: Spaces, space_id: str, action: Action, report: Report = no_report) -> Text:
    """Run an action that writes a space, or takes its work elsewhere. Half a turn's work goes nowhere."""

    async def work(report: Report) -> Text:
        async with _locked(spaces, space_id) as space, open_bench(spaces, space, report) as bench:
            await _check_ready(spaces, space)
            moves = len(read_journals(bench.folder))
            summary = await action(bench)
            # The action is done, whatever becomes of this.
            with _logging_failure(space):
                await spaces.note_head(space)
                await tidy(bench, dropped_some=len(read_journals(bench.folder)) < moves)
            return summary

    return await _whole_or_cancelled(work, report)


async def push_space(spaces: Spaces, space_id: str, report: Report, reviewed: str | None = None) -> Pushed:
    async def work(report: Report) -> Pushed:
        async with open_bench(spaces, spaces.named(space_id), report) as bench:
            async with _locked(spaces, space_id) as space:
                await _check_ready(spaces, space)
                proposal = await check_push(bench, reviewed)
            return await push(bench, proposal)

    pushed, too_late = await cancellable(work, report)
    return replace(pushed, summary=_TOO_LATE + pushed.summary) if too_late else pushed


async def remove_space(spaces: Spaces, space_id: str, report: Report) -> Text:
    async def work(report: Report) -> Text:
        async with _locked(spaces, space_id) as space:
            if spaces.is_removed(space):
                raise AtelierError(f"{space.path.name} is already removed.", f"{space.path.name} 已被移除。")
            _check_idle(spaces, space)
            if space.common_dir.is_dir() and not is_intact(space):
                await rebuild(spaces, space, report)
            return await remove(spaces, space, report)

    return await _whole_or_cancelled(work, report)


async def restore_space(spaces: Spaces, space_id: str, report: Report) -> Text:
    async def work(report: Report) -> Text:
        return joined(await bring_back(spaces, spaces.named(space_id), report) or [ALREADY_THERE])

    return await _whole_or_cancelled(work, report)


async def bring_back(spaces: Spaces, space: Space, report: Report) -> list[Text]:
    """From its archive, or as far as git allows after it was deleted from outside. Returns notes."""
    if is_intact(space) and not spaces.is_removed(space):
        return []
    async with _locked(spaces, space.id) as latest:
        spaces.amend(latest, needs_setup=True)
        notes = await restore(spaces, latest, report) if spaces.is_removed(latest) else []
        return notes if is_intact(latest) else notes + await rebuild(spaces, latest, report)


async def purge_space(spaces: Spaces, space_id: str, report: Report, *, force: bool = False) -> Text:
    async def work(report: Report) -> Text:
        async with _locked(spaces, space_id) as space:
            return await purge(spaces, space, report, force=force)

    return await _whole_or_cancelled(work, report)


async def recover(spaces: Spaces) -> None:
    """Finish or take back what a killed process left half done. A held lock means that it is still at it."""
    for space in spaces.unsettled():
        with (
            lock_if_free(spaces.lock_file(space)) as own,
            lock_if_free(lock_file(spaces.home, key_of(space.common_dir))) as repository,
            _logging_failure(space),
        ):
            if own and repository and space.complete:
                await _settle(spaces, space)
            elif own and repository:
                await undo_unfinished(spaces, space.common_dir)


async def _settle(spaces: Spaces, space: Space) -> None:
    await settle_archive(spaces, space, no_report)
    if spaces.has_open_move(space):
        async with open_bench(spaces, space) as bench:
            await settle(bench)
    if not spaces.backup_file(space.id).exists():
        # Format 1 made no such copy, kept no commit from being pruned, and never swept.
        spaces.amend(space)
        with _logging_failure(space):
            async with open_bench(spaces, space) as bench:
                await sweep(bench)


@contextlib.contextmanager
def _logging_failure(space: Space) -> Iterator[None]:
    try:
        yield
    except (AtelierError, OSError) as error:
        log.warning("%s: %s", space.path, explain(error))


async def _check_ready(spaces: Spaces, space: Space) -> None:
    _check_idle(spaces, space)
    # This refuses while the agent's latest commits have not reached the repository.
    with contextlib.suppress(GitError):
        await publish_refs(spaces, space)


def _check_idle(spaces: Spaces, space: Space) -> None:
    working = {
        id
        for id, binding in Bindings(spaces.store).all().items()
        if binding.space == space.id and binding.mode == "active"
    }
    if any(
        busy.running and (busy.id in working or busy.cwd.is_relative_to(space.path))
        for busy in Presence(spaces.store).busy()
    ):
        raise AtelierError(
            "A turn or a background job is running in this task space. Wait for it, or stop it.",
            "此任务空间中有一轮对话或后台任务正在运行，请等待其结束或将其停止。",
        )
