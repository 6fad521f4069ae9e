"""The Task tab's reading of one space."""

from collections.abc import Sized
from dataclasses import dataclass, replace
from typing import Annotated

from pydantic import Field, StringConstraints

from dsh_atelier.base.tasks import together
from dsh_atelier.base.unsaved import UnsavedFiles
from dsh_atelier.host.plugin import Plugin
from dsh_atelier.worktrees.archive.purge import sole_copies
from dsh_atelier.worktrees.archive.remove import Ignored, sort_ignored
from dsh_atelier.worktrees.branches import list_branches
from dsh_atelier.worktrees.landing.common import dropped_since_apply
from dsh_atelier.worktrees.landing.undo import list_undoable
from dsh_atelier.worktrees.overview import whereabouts
from dsh_atelier.worktrees.review.bench import open_bench
from dsh_atelier.worktrees.review.changes import Change, FileDiff, ObjectId, diff_file, list_changes
from dsh_atelier.worktrees.review.checkpoints import find_checkpoint, list_checkpoints
from dsh_atelier.worktrees.review.names import shown
from dsh_atelier.worktrees.review.proposal import check_version
from dsh_atelier.worktrees.review.records import damage_in
from dsh_atelier.worktrees.review.review import Review, read_review, read_surplus
from dsh_atelier.worktrees.spaces import SpaceId, Spaces
from dsh_atelier.worktrees.start import RefName

FILES_PER_PAGE = 100
_MOST_REMEMBERED = 8

_Search = Annotated[str, StringConstraints(max_length=1000)]
_PageNumber = Annotated[int, Field(ge=0)]


@dataclass(frozen=True)
class FilePage:
    files: list[Change]
    pages: int

    @classmethod
    def of(cls, files: list[Change], search: str, page: int) -> "FilePage":
        wanted = search.strip().lower()
        found = [file for file in files if wanted in f"{file.renamed_from or ''}\0{file.path}".lower()]
        pages = -(-len(found) // FILES_PER_PAGE)
        start = min(page, max(pages - 1, 0)) * FILES_PER_PAGE
        return cls(found[start : start + FILES_PER_PAGE], pages)


def add_to(plugin: Plugin, spaces: Spaces) -> None:
    # The files of the latest reviews, by version, so that turning a page reads no file again.
    remembered: dict[str, list[Change]] = {}

    def remember(review: Review) -> None:
        remembered.pop(review.version, None)
        remembered[review.version] = review.files
        if len(remembered) > _MOST_REMEMBERED:
            del remembered[next(iter(remembered))]

    @plugin.route("review")
    async def review(space: SpaceId) -> dict[str, object]:
        """Each list holds its first page."""
        record = spaces.named(space)
        where = whereabouts(spaces, record)
        facts: dict[str, object] = {"name": record.path.name, "source": record.source, "whereabouts": where}
        if where != "present":
            return facts
        async with open_bench(spaces, record) as bench:
            whole, undoable = await together(read_review(bench), list_undoable(bench))
            dropped = await dropped_since_apply(bench, whole.base, whole.tree)
            checkpoints = list_checkpoints(bench)
        remember(whole)
        lists: dict[str, Sized] = {
            "files": whole.files,
            "left_out": whole.left_out,
            "ignored": whole.ignored,
            "dropped": dropped,
        }
        return facts | {
            "review": replace(
                whole,
                files=whole.files[:FILES_PER_PAGE],
                left_out=whole.left_out[:FILES_PER_PAGE],
                ignored=whole.ignored[:FILES_PER_PAGE],
            ),
            "dropped": [*map(shown, dropped[:FILES_PER_PAGE])],
            "counts": {name: len(items) for name, items in lists.items()},
            "checkpoints": checkpoints,
            "undoable": undoable,
            "damage": damage_in(spaces.state_folder(record)),
        }

    @plugin.route("files")
    async def files(
        space: SpaceId, version: _Search, search: _Search = "", page: _PageNumber = 0
    ) -> FilePage:
        if version not in remembered:
            async with open_bench(spaces, spaces.named(space)) as bench:
                remember(latest := await read_review(bench))
            check_version(latest.version, version)
        return FilePage.of(remembered[version], search, page)

    @plugin.route("checkpoint")
    async def checkpoint(
        space: SpaceId, number: int, search: _Search = "", page: _PageNumber = 0
    ) -> FilePage:
        async with open_bench(spaces, spaces.named(space)) as bench:
            found = find_checkpoint(bench, number)
            return FilePage.of(await list_changes(bench, found.before, found.tree), search, page)

    @plugin.route("file-diff")
    async def file_diff(space: SpaceId, before: ObjectId | None, after: ObjectId | None) -> FileDiff:
        async with open_bench(spaces, spaces.named(space)) as bench:
            return await diff_file(bench, before, after)

    @plugin.route("targets")
    async def targets(space: SpaceId) -> list[str]:
        return (await list_branches(spaces.named(space).common_dir)).local

    @plugin.route("surplus")
    async def surplus(
        space: SpaceId, into: RefName, base: ObjectId, head: ObjectId, tree: ObjectId
    ) -> dict[str, object]:
        async with open_bench(spaces, spaces.named(space)) as bench:
            found = await read_surplus(bench, into, base, head, tree)
        return {"surplus": replace(found, files=found.files[:FILES_PER_PAGE]), "files": len(found.files)}

    @plugin.route("removal")
    async def removal(space: SpaceId) -> dict[str, list[str]]:
        record, ignored = spaces.named(space), Ignored([], [])
        if whereabouts(spaces, record) == "present" and record.common_dir.is_dir():
            async with open_bench(spaces, record) as bench:
                ignored = await sort_ignored(bench)
        unsaved = UnsavedFiles(spaces.store).inside(record.path)
        lists = {"kept": ignored.kept, "dropped": ignored.dropped, "unsaved": unsaved}
        return {key: [*map(shown, names)] for key, names in lists.items()}

    @plugin.route("sole-copies")
    async def lone_commits(space: SpaceId) -> list[str]:
        return [*map(shown, await sole_copies(spaces, spaces.named(space)))]
