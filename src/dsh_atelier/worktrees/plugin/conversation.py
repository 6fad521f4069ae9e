"""Choosing a conversation's mode: its chips, branch menu and slash commands."""

import asyncio
from collections.abc import Callable
from functools import partial

from dsh_atelier.base.conversation import Conversation
from dsh_atelier.base.tasks import Progress
from dsh_atelier.base.text import Text
from dsh_atelier.base.watch import FolderWatcher
from dsh_atelier.host.dsh import Dsh
from dsh_atelier.host.plugin import Plugin
from dsh_atelier.worktrees.branches import BranchCache, Branches
from dsh_atelier.worktrees.modes import Modes
from dsh_atelier.worktrees.plugin.task import refresh_tasks
from dsh_atelier.worktrees.pull import PullResult, pull
from dsh_atelier.worktrees.relocate import follow_repository
from dsh_atelier.worktrees.repository import find_repository
from dsh_atelier.worktrees.start import Request
from dsh_atelier.worktrees.view import State, read_state


def add_to(plugin: Plugin, dsh: Dsh, modes: Modes, armed: Callable[[Conversation], None]) -> None:
    _add_mode_routes(plugin, dsh, modes, armed)
    _add_menu_routes(plugin, dsh)
    _add_commands(plugin, modes, armed)


def _add_mode_routes(plugin: Plugin, dsh: Dsh, modes: Modes, armed: Callable[[Conversation], None]) -> None:
    watcher = FolderWatcher(partial(refresh_tasks, dsh))
    plugin.route("local")(modes.go_local)
    plugin.route("retry")(modes.retry)

    seen: set[str] = set()

    @plugin.route("state")
    async def state(conversation: Conversation) -> State:
        if conversation.id not in seen:
            seen.add(conversation.id)
            if await asyncio.shield(follow_repository(modes.spaces, conversation.workspace)):
                refresh_tasks(dsh)
        if not conversation.running:
            await asyncio.shield(modes.adopt(conversation))
        current = await read_state(modes, conversation)
        if current.git_dir:
            for folder in (current.git_dir, current.git_dir / "reftable"):
                watcher.watch(folder)
        return current

    @plugin.route("marks")
    async def marks() -> dict[str, str]:
        """The folder name of each conversation that is in a space, for the sidebar."""
        spaces = modes.spaces.all()
        return {
            conversation: spaces[binding.space].path.name
            for conversation, binding in modes.bindings.all().items()
            if binding.mode == "active" and binding.space in spaces
        }

    @plugin.route("arm")
    async def arm(conversation: Conversation, request: Request | None = None) -> None:
        await modes.arm(conversation, request)
        armed(conversation)

    @plugin.route("dismiss-notes")
    async def dismiss_notes(conversation: Conversation) -> None:
        modes.amend(conversation.id, notes=[])

    @plugin.route("decline-setup")
    async def decline_setup(conversation: Conversation) -> None:
        modes.amend(conversation.id, offers_setup=False)

    @plugin.route("decline-branch")
    async def decline_branch(conversation: Conversation) -> None:
        modes.amend(conversation.id, declined_branch=True)


def _add_menu_routes(plugin: Plugin, dsh: Dsh) -> None:
    cache = BranchCache()
    pulling: dict[str, Progress] = {}

    @plugin.route("branches")
    async def branches(conversation: Conversation) -> Branches:
        return await cache.for_folder(conversation.workspace)

    @plugin.route("dirty")
    async def dirty(conversation: Conversation) -> bool:
        return await (await find_repository(conversation.workspace)).is_dirty()

    @plugin.route("pull-progress")
    async def pull_progress(conversation: Conversation) -> Progress | None:
        return pulling.get(conversation.id)

    @plugin.route("pull")
    async def pull_workspace(conversation: Conversation) -> PullResult:
        def report(progress: Progress) -> None:
            pulling[conversation.id] = progress
            dsh.refresh("worktrees/pull-progress", conversation.id)

        try:
            return await pull(dsh.store.home, await find_repository(conversation.workspace), report)
        finally:
            pulling.pop(conversation.id, None)
            for route in ("pull-progress", "branches", "dirty"):
                dsh.refresh(f"worktrees/{route}")


def _add_commands(plugin: Plugin, modes: Modes, armed: Callable[[Conversation], None]) -> None:
    @plugin.command(
        "worktree",
        Text(
            "Work in an isolated git worktree from the next message on",
            "从下一条消息起在独立的 git worktree 中工作",
        ),
        hint="[ref]",
    )
    async def worktree(conversation: Conversation, ref: str) -> Text:
        binding = modes.binding(conversation.id)
        space = modes.space(binding)
        if not ref and space and binding.mode == "active":
            return Text(f"Already working in {space.path}.", f"已在 {space.path} 中工作。")
        if not ref and binding.mode == "armed":
            await modes.arm(conversation, binding.request)
        else:
            await modes.arm(conversation, Request(ref=ref) if ref else None)
        armed(conversation)
        state = await read_state(modes, conversation)
        if state.request is None:
            return Text(f"Your next message returns to {state.path}.", f"下一条消息将回到 {state.path}。")
        reply = Text(
            f"Your next message starts a task space from {state.label}.",
            f"下一条消息将从 {state.label} 创建任务空间。",
        )
        return (
            reply + Text(f"The earlier one stays at {space.path}.", f"原来的任务空间保留在 {space.path}。")
            if space
            else reply
        )

    @plugin.command(
        "local", Text("Return to the main checkout and keep the task space", "回到主检出，并保留任务空间")
    )
    async def local(conversation: Conversation, _: str) -> Text:
        await modes.go_local(conversation)
        reply = Text(f"Working in {conversation.workspace}.", f"正在 {conversation.workspace} 中工作。")
        if space := modes.space(modes.binding(conversation.id)):
            reply += Text(
                f"The task space is kept at {space.path}; /worktree returns to it.",
                f"任务空间保留在 {space.path}，输入 /worktree 即可返回。",
            )
        return reply
