"""The Tasks page: every space, and starting a conversation in one."""

import asyncio
from typing import Annotated

from pydantic import Field

from dsh_atelier.host.dsh import Dsh
from dsh_atelier.host.plugin import Plugin
from dsh_atelier.worktrees.discover import discover
from dsh_atelier.worktrees.modes import Modes
from dsh_atelier.worktrees.overview import Details, Row, list_rows, measure, read_all_details
from dsh_atelier.worktrees.spaces import SpaceId


def add_to(plugin: Plugin, dsh: Dsh, modes: Modes) -> None:
    spaces = modes.spaces

    @plugin.route("tasks")
    async def tasks() -> list[Row]:
        await discover(spaces)
        return list_rows(spaces)

    @plugin.route("details")
    async def details(ids: Annotated[list[SpaceId], Field(max_length=100)]) -> dict[str, Details]:
        return await read_all_details(spaces, [space for space in map(spaces.get, ids) if space])

    @plugin.route("size")
    async def size(ids: Annotated[list[SpaceId], Field(max_length=100)]) -> dict[str, int]:
        found = [space for space in map(spaces.get, ids) if space]
        return {space.id: await asyncio.to_thread(measure, spaces, space) for space in found}

    @plugin.route("converse")
    async def converse(space: SpaceId) -> str:
        record, conversation = spaces.named(space), dsh.new_id()
        preset = next(preset.id for preset in await dsh.presets() if preset.is_default)
        modes.assign(conversation, record)
        await dsh.start(conversation, record.source / record.cwd.relative_to(record.path), preset)
        dsh.refresh("worktrees/tasks")
        return conversation
