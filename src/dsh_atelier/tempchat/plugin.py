"""Temporary chats' routes and hooks."""

import asyncio
import logging
import os
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field

from dsh_atelier.base import files
from dsh_atelier.base.conversation import Conversation
from dsh_atelier.base.errors import AtelierError, BadInputError
from dsh_atelier.base.settings import FeatureSettings, Settings
from dsh_atelier.base.setup import Setup
from dsh_atelier.base.tasks import in_background, uninterrupted
from dsh_atelier.base.text import Text
from dsh_atelier.base.watch import FolderWatcher
from dsh_atelier.host.dsh import Dsh
from dsh_atelier.host.plugin import Plugin
from dsh_atelier.tempchat import folders, handover
from dsh_atelier.tempchat.chats import CHAT_PRESET, Chats, Member, Summary

FEATURE = "tempchat"

_TITLE = Text("Temporary chats", "临时对话")
_SUMMARY = Text(
    "A sidebar button for chats that belong to no project. When off, existing ones stay restricted.",
    "在侧栏提供按钮，发起不属于任何项目的对话。关闭后，已有的临时对话仍然受限。",
)

log = logging.getLogger(__name__)


def create(dsh: Dsh) -> Plugin:
    settings = Settings(dsh.store, FEATURE, FeatureSettings, _TITLE, _SUMMARY)
    plugin = Plugin(FEATURE, settings)
    chats = Chats(dsh.store)
    archive = _Archive(dsh, chats)
    plugin.on_start(archive.catch_up)
    _add_conversation_hooks(plugin, dsh, chats)
    _add_folder_routes(plugin, dsh, chats, archive)

    @plugin.route("new", alias="POST /dsh-temp-chat/new")
    async def new(preset: str = CHAT_PRESET, tools: Literal["all"] | None = None) -> dict[str, Any]:
        if not settings.read().enabled:
            raise AtelierError("Temporary chats are switched off in Settings.", "临时对话已在设置中关闭。")
        preset = preset if preset == CHAT_PRESET else await _find_preset(dsh, preset)
        conversation, folder = dsh.new_id(), folders.make_folder(chats.root)
        try:
            member = Member(name=folder.name, preset=preset, all_tools=tools == "all")
            dsh.set_setup(conversation, FEATURE, chats.join(conversation, member))
            await dsh.start(conversation, chats.root, preset, title=_TITLE.in_language(dsh.language))
        except (AtelierError, OSError):
            chats.discard(conversation, folder.name)
            raise
        archive.watch()
        dsh.refresh("tempchat/list")
        restricted = (await dsh.conversation(conversation)).restricted
        return {"sessionId": conversation, "name": folder.name, "dir": folder, "sandboxed": restricted}

    @plugin.route("continue")
    async def continue_in_project(conversation: Conversation, workspace: Path) -> dict[str, Any]:
        return await uninterrupted(_continue(dsh, chats, conversation, workspace))

    return plugin


def _add_conversation_hooks(plugin: Plugin, dsh: Dsh, chats: Chats) -> None:
    @plugin.hook("forked")
    @plugin.hook("turn_starting")
    async def settle(conversation: Conversation) -> None:
        if conversation.workspace.is_relative_to(chats.root):
            dsh.set_setup(
                conversation.id, FEATURE, chats.join(conversation.id, chats.place_for(conversation))
            )

    @plugin.hook("retitled")
    async def retitled(conversation: Conversation) -> None:
        chats.retitle(conversation)
        dsh.refresh("tempchat/list")

    @plugin.route("state")
    async def state(conversation: Conversation) -> dict[str, Any] | None:
        if not conversation.workspace.is_relative_to(chats.root):
            return None
        if not chats.members.get(conversation.id) and folders.name_holding(chats.root, conversation.cwd):
            await settle(conversation)
            conversation = await dsh.conversation(conversation.id)
        return {"restricted": conversation.restricted, "root": chats.root}


class _Archive:
    """Archives the conversations of cleaned chats, also those that the command line cleaned."""

    def __init__(self, dsh: Dsh, chats: Chats) -> None:
        self._dsh = dsh
        self._chats = chats
        self._watcher = FolderWatcher(self._changed)

    def watch(self) -> None:
        self._watcher.watch(self._chats.root)

    async def catch_up(self) -> None:
        self.watch()
        if unrecorded := self._chats.unrecorded():
            self._chats.record_found(unrecorded, await self._dsh.conversations_in(self._chats.root))
        await self._archive_cleaned()

    def _changed(self) -> None:
        self._dsh.refresh("tempchat/list")
        in_background(self._archive_cleaned())

    async def _archive_cleaned(self) -> None:
        for name, chat in self._chats.to_archive.all().items():
            if os.path.lexists(self._chats.root / name):
                continue
            try:
                # A folder older than our records is known only by who works in it.
                found = [] if chat.conversations else await self._dsh.conversations_in(self._chats.root)
                inside = [one.id for one in found if one.cwd.is_relative_to(self._chats.root / name)]
                for conversation in chat.conversations or inside:
                    await self._dsh.archive(conversation)
                self._chats.to_archive.delete(name)
            except AtelierError as error:
                log.warning("Could not yet archive the conversation of %s: %s", name, error)


def _add_folder_routes(plugin: Plugin, dsh: Dsh, chats: Chats, archive: _Archive) -> None:
    @plugin.route("list")
    async def summaries() -> list[Summary]:
        await archive.catch_up()
        return chats.summaries()

    @plugin.route("sizes", max_bytes=65_536)
    async def sizes(names: Annotated[list[str], Field(max_length=1000)]) -> dict[str, int]:
        return await asyncio.to_thread(chats.sizes, names)

    @plugin.route("status", alias="GET /dsh-temp-chat/status")
    async def status() -> dict[str, Any]:
        listed = await summaries()
        measured = await asyncio.to_thread(chats.sizes, [chat.name for chat in listed])
        # One that is asleep wakes under its recorded rights.
        restricted = {id: member.restricted for id, member in chats.members.all().items()}
        restricted |= await dsh.restrictions()
        preset = next((preset for preset in await dsh.presets() if preset.id == CHAT_PRESET), None)
        return {
            "root": chats.root,
            "preset": {"id": CHAT_PRESET, "installed": bool(preset), "problem": preset and preset.problem},
            "folders": [
                {
                    "name": chat.name,
                    "dir": chats.root / chat.name,
                    "title": chat.title,
                    "sessionId": next(iter(chat.conversations), None),
                    "size": measured.get(chat.name, 0),
                    "sandboxed": bool(chat.conversations) and all(map(restricted.get, chat.conversations)),
                }
                for chat in listed
            ],
        }

    @plugin.route("clean", alias="POST /dsh-temp-chat/clean")
    async def clean(name: str) -> dict[str, Any]:
        # Archived first: DSH refuses while a job is alive, and starts no turn in what it has archived.
        archived = chats.cleanable(name).conversations
        for conversation in archived:
            await dsh.archive(conversation)
        await chats.clean(name)
        chats.to_archive.delete(name)
        return {"name": name, "archived": archived}


async def _find_preset(dsh: Dsh, name: str) -> str:
    presets = await dsh.presets()
    for preset in presets:
        if preset.is_default if name == "default" else preset.id == name:
            return preset.id
    known = ", ".join(["default", *(preset.id for preset in presets)])
    raise BadInputError(
        f"There is no preset {name}. Choose from: {known}.", f"预设 {name} 不存在，可选：{known}。"
    )


async def _continue(dsh: Dsh, chats: Chats, conversation: Conversation, workspace: Path) -> dict[str, Any]:
    if not conversation.workspace.is_relative_to(chats.root):
        raise BadInputError("This is not a temporary chat.", "这不是临时对话。")
    if conversation.running:
        raise AtelierError("Wait for this turn to end, or stop it.", "请等待本轮结束，或将其停止。")
    if not (workspace.is_absolute() and workspace.is_dir()) or workspace.resolve().is_relative_to(chats.root):
        raise BadInputError(f"{workspace} is not a project's folder.", f"{workspace} 不是项目文件夹。")
    preset = await _find_preset(dsh, "default")
    member = chats.members.get(conversation.id)
    name = member.name if member else folders.name_holding(chats.root, conversation.cwd)
    copy = await asyncio.to_thread(handover.copy_files, chats.root / name, workspace) if name else None
    successor = dsh.new_id()
    try:
        dsh.set_setup(successor, FEATURE, Setup(context=handover.briefing(chats.root / (name or ""), copy)))
        await dsh.start(
            successor, workspace, "standard" if preset == CHAT_PRESET else preset, history=conversation.id
        )
    except (AtelierError, OSError):
        if copy:
            files.remove(copy)
        raise
    return {"sessionId": successor, "files": copy}
