"""Routes for the experts that the user has."""

import asyncio
from typing import Annotated

from pydantic import Field

from dsh_atelier.base.conversation import Conversation
from dsh_atelier.experts import edit, limits, views
from dsh_atelier.experts.install import Outcome, uninstall
from dsh_atelier.experts.plugin.shared import Shared
from dsh_atelier.host.plugin import Plugin

# JSON may spend six bytes on one character.
_FORM_BYTES = limits.TEXT_BYTES * 6


def add_own_experts_routes(plugin: Plugin, shared: Shared) -> None:
    library, portraits = shared.library, shared.portraits

    @plugin.route("list")
    async def expert_list(
        conversation: Conversation | None = None, query: Annotated[str, Field(max_length=200)] = ""
    ) -> list[views.View]:
        workspace = conversation.workspace if conversation else None

        def read() -> list[views.View]:
            shared.watch_roots(workspace)
            return views.expert_list(library.experts(workspace), portraits, query)

        return await asyncio.to_thread(read)

    @plugin.route("expert")
    async def detail(key: str, conversation: Conversation | None = None) -> views.View:
        expert = await asyncio.to_thread(library.get, key, conversation.workspace if conversation else None)
        return await asyncio.to_thread(views.expert_detail, library, portraits, expert, shared.dsh.language)

    @plugin.route("create", max_bytes=_FORM_BYTES)
    async def create(
        form: edit.Form, template: str | None = None, conversation: Conversation | None = None
    ) -> str:
        workspace = conversation.workspace if conversation else None
        made = await asyncio.to_thread(
            lambda: edit.create(library, form, library.get(template, workspace) if template else None)
        )
        await shared.changed()
        return made

    @plugin.route("save", max_bytes=_FORM_BYTES)
    async def save(key: str, form: edit.Form, revision: str) -> None:
        await asyncio.to_thread(lambda: edit.save(library.get(key), form, revision))
        await shared.changed()

    @plugin.route("uninstall")
    async def uninstall_expert(key: str) -> Outcome:
        outcome = await asyncio.to_thread(lambda: uninstall(library, library.get(key)))
        await shared.changed()
        return outcome
