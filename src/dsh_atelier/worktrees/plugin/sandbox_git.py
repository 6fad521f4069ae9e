"""Keeps git in the sandbox in step with the repository, around the agent's commands."""

import asyncio
from collections import defaultdict

from dsh_atelier.base.conversation import Conversation
from dsh_atelier.host.plugin import Plugin
from dsh_atelier.worktrees.modes import Modes
from dsh_atelier.worktrees.private_git.refs import current_branch
from dsh_atelier.worktrees.private_git.sync import (
    give_branch,
    publish_refs,
    refresh_sandbox,
    sync_or_tell,
    take_notes,
)
from dsh_atelier.worktrees.spaces import Space


class SandboxGit:
    def __init__(self, modes: Modes) -> None:
        self._modes = modes
        self._spaces = modes.spaces
        # The branch of each space in which nothing runs. It is not stored, because commands run without us.
        self._left_on: dict[str, str | None] = {}
        self._order: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    def add_to(self, plugin: Plugin) -> None:
        plugin.hook("command_starting")(self._starting)
        plugin.hook("command_ended")(self._ended)
        plugin.hook("job_ended")(self._publish)
        plugin.hook("commands_idle")(self._idle)
        plugin.on_start(self._catch_up)

    async def _starting(self, conversation: Conversation) -> None:
        if not (space := self._space(conversation)):
            return
        async with self._order[space.id]:
            if space.id in self._left_on:
                left_on = self._left_on.pop(space.id)
                # No command has run since, so it is the user who switched.
                if (branch := await _branch(space)) and branch != left_on:
                    await give_branch(self._spaces, space, branch)
        await sync_or_tell(self._spaces, space, refresh_sandbox)

    async def _ended(self, conversation: Conversation) -> str | None:
        await self._publish(conversation)
        space = self._space(conversation)
        return await take_notes(self._spaces, space) if space else None

    async def _publish(self, conversation: Conversation) -> None:
        if space := self._space(conversation):
            await sync_or_tell(self._spaces, space, publish_refs)

    async def _idle(self, conversation: Conversation) -> None:
        if space := self._space(conversation):
            async with self._order[space.id]:
                self._left_on.setdefault(space.id, await _branch(space))

    async def _catch_up(self) -> None:
        """Publish what was committed while we were down."""
        for space in self._spaces.finished():
            if not self._spaces.is_removed(space):
                await sync_or_tell(self._spaces, space, publish_refs)

    def _space(self, conversation: Conversation) -> Space | None:
        return self._modes.space(self._modes.binding(conversation.id))


async def _branch(space: Space) -> str | None:
    git_dir = space.git_dir()
    return await current_branch(git_dir) if git_dir else None
