"""The Task tab's actions on one space, each with its progress and a way to cancel it."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Annotated

from pydantic import StringConstraints

from dsh_atelier.base.tasks import Progress, Report
from dsh_atelier.base.text import Text
from dsh_atelier.host.dsh import Dsh
from dsh_atelier.host.plugin import Plugin
from dsh_atelier.worktrees import lifecycle
from dsh_atelier.worktrees.detached import name_branch
from dsh_atelier.worktrees.landing import apply, commit, left_out, merge, resolve, rewind, undo, update
from dsh_atelier.worktrees.landing.conflicts import ConflictError
from dsh_atelier.worktrees.landing.push import Pushed
from dsh_atelier.worktrees.modes import Modes
from dsh_atelier.worktrees.plugin import reviewing
from dsh_atelier.worktrees.spaces import SpaceId, Spaces
from dsh_atelier.worktrees.start import RefName

_Message = Annotated[str, StringConstraints(max_length=50_000, pattern=r"^[^\x00]*$")]
_Name = Annotated[str, StringConstraints(min_length=1, max_length=100)]
_Path = Annotated[str, StringConstraints(min_length=1, max_length=5000)]
_MESSAGE_BYTES = 310_000
_MOST_CONFLICTS = 200
_CANCELLED = Text("Cancelled. Nothing was changed.", "已取消，未做任何改动。")


@dataclass(frozen=True)
class _Outcome:
    summary: Text
    done: bool = True
    """False after a conflict or a cancel."""
    conflicts: list[str] = field(default_factory=list)
    more_conflicts: int = 0
    resolvable: bool = False
    link: str | None = None


def refresh_tasks(dsh: Dsh) -> None:
    for route in ("state", "review", "tasks", "details"):
        dsh.refresh(f"worktrees/{route}")


class _Running:
    """The actions that are under way. The page names each, so that a cancel stops no other tab's."""

    def __init__(self, dsh: Dsh) -> None:
        self._dsh = dsh
        self._progress: dict[str, Progress] = {}
        self._tasks: dict[str, asyncio.Future[Text | Pushed]] = {}

    async def progress(self) -> dict[str, Progress]:
        return self._progress

    async def cancel(self, ticket: _Name) -> None:
        """The action's own answer then says how it ended."""
        if task := self._tasks.get(ticket):
            task.cancel()

    async def run(
        self, space: str, ticket: str, work: Callable[[Report], Awaitable[Text | Pushed]]
    ) -> _Outcome:
        def report(progress: Progress) -> None:
            self._progress[space] = progress
            self._dsh.refresh("worktrees/progress")

        self._tasks[ticket] = task = asyncio.ensure_future(work(report))
        try:
            result = await task
        except asyncio.CancelledError:
            return _Outcome(_CANCELLED, done=False)
        except ConflictError as conflict:
            first, more = conflict.paths[:_MOST_CONFLICTS], len(conflict.paths[_MOST_CONFLICTS:])
            return _Outcome(conflict.reason, False, first, more, conflict.resolvable)
        finally:
            self._tasks.pop(ticket, None)
            self._progress.pop(space, None)
            for route in ("progress", "size"):
                self._dsh.refresh(f"worktrees/{route}")
            refresh_tasks(self._dsh)
        return _Outcome(result.summary, link=result.link) if isinstance(result, Pushed) else _Outcome(result)


def add_to(plugin: Plugin, dsh: Dsh, modes: Modes) -> None:
    running = _Running(dsh)
    plugin.route("progress")(running.progress)
    plugin.route("cancel")(running.cancel)
    reviewing.add_to(plugin, modes.spaces)
    _add_landing(plugin, running, modes.spaces)
    _add_putting_away(plugin, running, modes.spaces)


def _add_landing(plugin: Plugin, running: _Running, spaces: Spaces) -> None:
    async def act(space: str, ticket: str, action: lifecycle.Action) -> _Outcome:
        return await running.run(space, ticket, lambda report: lifecycle.act(spaces, space, action, report))

    @plugin.route("commit", max_bytes=_MESSAGE_BYTES)
    async def commit_files(
        space: SpaceId,
        message: _Message,
        hooks: bool = False,
        reviewed: _Name | None = None,
        ticket: _Name = "",
    ) -> _Outcome:
        return await act(
            space, ticket, lambda bench: commit.commit(bench, message, hooks=hooks, reviewed=reviewed)
        )

    @plugin.route("merge", max_bytes=_MESSAGE_BYTES)
    async def merge_into(
        space: SpaceId,
        into: RefName | None = None,
        message: _Message = "",
        squash: bool = False,
        reviewed: _Name | None = None,
        ticket: _Name = "",
    ) -> _Outcome:
        return await act(
            space,
            ticket,
            lambda bench: merge.merge(spaces, bench, into, message, squash=squash, reviewed=reviewed),
        )

    @plugin.route("update")
    async def update_space(space: SpaceId, ticket: _Name = "") -> _Outcome:
        return await act(space, ticket, update.update)

    @plugin.route("apply")
    async def apply_changes(space: SpaceId, reviewed: _Name | None = None, ticket: _Name = "") -> _Outcome:
        return await act(space, ticket, lambda bench: apply.apply(bench, reviewed))

    @plugin.route("resolve-apply")
    async def resolve_apply(space: SpaceId, ticket: _Name = "") -> _Outcome:
        """Like the next one, it answers with the message that the page sends to the agent."""
        return await act(space, ticket, resolve.bring_conflicts)

    @plugin.route("resolve-merge")
    async def resolve_merge(space: SpaceId, into: RefName | None = None, ticket: _Name = "") -> _Outcome:
        return await act(space, ticket, lambda bench: merge.merge_request(bench, into))

    @plugin.route("rewind")
    async def rewind_files(space: SpaceId, number: int, ticket: _Name = "") -> _Outcome:
        return await act(space, ticket, lambda bench: rewind.rewind(bench, number))

    @plugin.route("undo")
    async def undo_move(
        space: SpaceId, number: int | None = None, force: bool = False, ticket: _Name = ""
    ) -> _Outcome:
        return await act(space, ticket, lambda bench: undo.undo(bench, number, force=force))

    @plugin.route("name-branch")
    async def create_branch(space: SpaceId, name: RefName, ticket: _Name = "") -> _Outcome:
        return await act(space, ticket, lambda bench: name_branch(bench, name))

    @plugin.route("include")
    async def include(space: SpaceId, path: _Path, ticket: _Name = "") -> _Outcome:
        return await act(space, ticket, lambda bench: left_out.include(spaces, bench, path))

    @plugin.route("ignore")
    async def ignore(space: SpaceId, path: _Path, ticket: _Name = "") -> _Outcome:
        return await act(space, ticket, lambda bench: left_out.ignore(bench, path))

    @plugin.route("push")
    async def push_branch(space: SpaceId, reviewed: _Name | None = None, ticket: _Name = "") -> _Outcome:
        return await running.run(
            space, ticket, lambda report: lifecycle.push_space(spaces, space, report, reviewed)
        )


def _add_putting_away(plugin: Plugin, running: _Running, spaces: Spaces) -> None:
    @plugin.route("remove")
    async def remove(space: SpaceId, ticket: _Name = "") -> _Outcome:
        return await running.run(space, ticket, lambda report: lifecycle.remove_space(spaces, space, report))

    @plugin.route("restore")
    async def restore(space: SpaceId, ticket: _Name = "") -> _Outcome:
        return await running.run(space, ticket, lambda report: lifecycle.restore_space(spaces, space, report))

    @plugin.route("purge")
    async def purge(space: SpaceId, force: bool = False, ticket: _Name = "") -> _Outcome:
        return await running.run(
            space, ticket, lambda report: lifecycle.purge_space(spaces, space, report, force=force)
        )
