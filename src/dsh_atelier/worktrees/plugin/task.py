"""The Task tab: reviewing one space, and acting on it."""

import contextlib
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass, field
from typing import Annotated

from pydantic import StringConstraints

from dsh_atelier.base.tasks import Progress, Report
from dsh_atelier.base.text import Text
from dsh_atelier.host.dsh import Dsh
from dsh_atelier.host.plugin import Plugin
from dsh_atelier.worktrees import lifecycle
from dsh_atelier.worktrees.archive.remove import Ignored, sort_ignored
from dsh_atelier.worktrees.branches import list_branches
from dsh_atelier.worktrees.detached import name_branch
from dsh_atelier.worktrees.landing import apply, commit, merge, push, rewind
from dsh_atelier.worktrees.landing.conflicts import ConflictError
from dsh_atelier.worktrees.landing.moves import last_move
from dsh_atelier.worktrees.modes import Modes
from dsh_atelier.worktrees.overview import whereabouts
from dsh_atelier.worktrees.review import changes
from dsh_atelier.worktrees.review.bench import Bench
from dsh_atelier.worktrees.review.changes import Change, FileDiff, ObjectId, shown
from dsh_atelier.worktrees.review.checkpoints import find_checkpoint, list_checkpoints
from dsh_atelier.worktrees.spaces import SpaceId, Spaces
from dsh_atelier.worktrees.start import RefName

_Message = Annotated[str, StringConstraints(max_length=50_000, pattern=r"^[^\x00]*$")]
_MESSAGE_BYTES = 310_000


@dataclass(frozen=True)
class _Outcome:
    summary: Text
    conflicts: list[str] = field(default_factory=list)
    """With these, nothing was done."""
    resolvable: bool = False


def refresh_tasks(dsh: Dsh) -> None:
    for route in ("state", "review", "tasks", "details"):
        dsh.refresh(f"worktrees/{route}")


def add_to(plugin: Plugin, dsh: Dsh, modes: Modes) -> None:
    _add_reading(plugin, modes.spaces)
    _add_landing(plugin, dsh, modes.spaces)
    _add_long_work(plugin, dsh, modes.spaces)


def _add_reading(plugin: Plugin, spaces: Spaces) -> None:
    async def bench_of(space: str) -> Bench:
        return await Bench.open(spaces, spaces.named(space))

    @plugin.route("review")
    async def review(space: SpaceId) -> dict[str, object]:
        record = spaces.named(space)
        where = whereabouts(spaces, record)
        facts: dict[str, object] = {"name": record.path.name, "source": record.source, "whereabouts": where}
        if where != "present":
            return facts
        bench = await bench_of(space)
        move = last_move(bench.folder)
        return facts | {
            "review": await changes.read_review(bench),
            "checkpoints": list_checkpoints(bench),
            "undoable": move and move.kind,
        }

    @plugin.route("checkpoint")
    async def checkpoint(space: SpaceId, number: int) -> list[Change]:
        bench = await bench_of(space)
        found = find_checkpoint(bench, number)
        return await changes.list_changes(bench, found.before, found.tree)

    @plugin.route("file-diff")
    async def file_diff(space: SpaceId, before: ObjectId | None, after: ObjectId | None) -> FileDiff:
        return await changes.diff_file(await bench_of(space), before, after)

    @plugin.route("targets")
    async def targets(space: SpaceId) -> list[str]:
        return (await list_branches(spaces.named(space).common_dir)).local

    @plugin.route("ignored")
    async def ignored(space: SpaceId) -> Ignored:
        present = whereabouts(spaces, spaces.named(space)) == "present"
        found = await sort_ignored(await bench_of(space)) if present else Ignored([], [])
        return Ignored([*map(shown, found.kept)], [*map(shown, found.dropped)])


def _add_landing(plugin: Plugin, dsh: Dsh, spaces: Spaces) -> None:
    async def act(space: str, action: Callable[[Bench], Awaitable[Text]]) -> _Outcome:
        try:
            async with lifecycle.changing(spaces, space) as bench:
                return _Outcome(await action(bench))
        except ConflictError as conflict:
            return _Outcome(conflict.reason, conflict.paths, conflict.resolvable)
        finally:
            refresh_tasks(dsh)

    @plugin.route("commit", max_bytes=_MESSAGE_BYTES)
    async def commit_files(space: SpaceId, message: _Message, hooks: bool = False) -> _Outcome:
        return await act(space, lambda bench: commit.commit(bench, message, hooks=hooks))

    @plugin.route("merge", max_bytes=_MESSAGE_BYTES)
    async def merge_into(
        space: SpaceId, into: RefName | None = None, message: _Message = "", squash: bool = False
    ) -> _Outcome:
        return await act(
            space, lambda bench: merge.merge(spaces, bench, into, message.strip() or None, squash=squash)
        )

    @plugin.route("update")
    async def update(space: SpaceId) -> _Outcome:
        return await act(space, merge.update)

    @plugin.route("apply")
    async def apply_changes(space: SpaceId) -> _Outcome:
        return await act(space, apply.apply)

    @plugin.route("resolve-apply")
    async def resolve_apply(space: SpaceId) -> _Outcome:
        """Like the next one, it answers with the message that the page sends to the agent."""
        return await act(space, apply.bring_conflicts)

    @plugin.route("resolve-merge")
    async def resolve_merge(space: SpaceId, into: RefName | None = None) -> _Outcome:
        return await act(space, lambda bench: merge.merge_request(bench, into))

    @plugin.route("rewind")
    async def rewind_files(space: SpaceId, number: int) -> _Outcome:
        return await act(space, lambda bench: rewind.rewind(bench, number))

    @plugin.route("undo")
    async def undo(space: SpaceId) -> _Outcome:
        return await act(space, commit.undo)

    @plugin.route("name-branch")
    async def create_branch(space: SpaceId, name: RefName) -> _Outcome:
        summary = await name_branch(spaces, spaces.named(space), name)
        refresh_tasks(dsh)
        return _Outcome(summary)


def _add_long_work(plugin: Plugin, dsh: Dsh, spaces: Spaces) -> None:
    under_way: dict[str, Progress] = {}

    @contextlib.contextmanager
    def reporting(space: str) -> Iterator[Report]:
        def report(progress: Progress) -> None:
            under_way[space] = progress
            dsh.refresh("worktrees/progress")

        try:
            yield report
        finally:
            under_way.pop(space, None)
            for route in ("progress", "size"):
                dsh.refresh(f"worktrees/{route}")
            refresh_tasks(dsh)

    @plugin.route("progress")
    async def progress() -> dict[str, Progress]:
        return under_way

    @plugin.route("push")
    async def push_branch(space: SpaceId) -> push.Pushed:
        with reporting(space) as report:
            return await push.push(await Bench.open(spaces, spaces.named(space)), report)

    @plugin.route("remove")
    async def remove(space: SpaceId) -> _Outcome:
        with reporting(space) as report:
            return _Outcome(await lifecycle.remove_space(spaces, space, report))

    @plugin.route("restore")
    async def restore(space: SpaceId) -> _Outcome:
        with reporting(space) as report:
            first, *others = await lifecycle.bring_back(spaces, spaces.named(space), report) or [
                lifecycle.ALREADY_THERE
            ]
            return _Outcome(sum(others, first))

    @plugin.route("purge")
    async def purge(space: SpaceId) -> _Outcome:
        with reporting(space):
            return _Outcome(await lifecycle.purge_space(spaces, space))
