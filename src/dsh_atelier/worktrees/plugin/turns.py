"""What happens around a turn in a space: checkpoints, and a spare for the next space."""

import asyncio
import contextlib
import logging
from pathlib import Path

from dsh_atelier.base.conversation import Conversation
from dsh_atelier.base.errors import AtelierError, explain
from dsh_atelier.base.locks import file_lock
from dsh_atelier.base.text import Text
from dsh_atelier.host.dsh import Dsh
from dsh_atelier.host.plugin import Plugin
from dsh_atelier.worktrees.landing.history import tidy
from dsh_atelier.worktrees.modes import Modes
from dsh_atelier.worktrees.plugin.task import refresh_tasks
from dsh_atelier.worktrees.ready.warming import sweep, warm
from dsh_atelier.worktrees.rebuild import is_intact
from dsh_atelier.worktrees.repository import find_repository
from dsh_atelier.worktrees.review.bench import open_bench
from dsh_atelier.worktrees.review.checkpoints import Cause, take_checkpoint
from dsh_atelier.worktrees.spaces import Space
from dsh_atelier.worktrees.start import Request, plan_start

# The request to the model is sent meanwhile, and should not share the processor with us.
_HEAD_START_SECONDS = 0.1

log = logging.getLogger(__name__)


class Turns:
    def __init__(self, dsh: Dsh, modes: Modes) -> None:
        self._dsh = dsh
        self._modes = modes
        self._warming: dict[Path, asyncio.Task[None]] = {}
        self._used_a_spare: set[str] = set()
        self._order: dict[str, asyncio.Lock] = {}
        # By space. Not in the store, since the usual cause is a full disk.
        self._failures: dict[str, Text] = {}

    def add_to(self, plugin: Plugin) -> None:
        plugin.hook("forked")(self._modes.adopt)
        plugin.hook("turn_starting")(self._starting)
        plugin.hook("turn_started")(self._started)
        plugin.hook("turn_ended")(self._ended)
        plugin.route("checkpoint-failures")(self._checkpoint_failures)
        plugin.on_start(self._sweep)
        plugin.on_settings_change(self._sweep)

    async def _starting(self, conversation: Conversation) -> None:
        if self._modes.binding(conversation.id).request:
            self._used_a_spare.add(conversation.id)
            # A spare that is not ready would only slow the real checkout.
            if warming := self._warming.get(conversation.workspace):
                warming.cancel()
                await asyncio.wait([warming], timeout=_HEAD_START_SECONDS)
        await self._modes.before_turn(conversation)

    async def _started(self, conversation: Conversation) -> None:
        await self._checkpoint(conversation, "between", after=_HEAD_START_SECONDS)
        if conversation.id in self._used_a_spare:
            self._used_a_spare.remove(conversation.id)
            self._warm(conversation.workspace, Request())

    async def _ended(self, conversation: Conversation) -> None:
        try:
            await self._checkpoint(conversation, "turn")
        finally:
            await self._modes.after_turn(conversation)
            refresh_tasks(self._dsh)

    async def _checkpoint(self, conversation: Conversation, cause: Cause, after: float = 0) -> None:
        spaces, binding = self._modes.spaces, self._modes.binding(conversation.id)
        space = self._modes.space(binding)
        if not space or binding.mode != "active":
            return
        # Unlike the lock between processes, this one is first come, first served.
        async with self._order.setdefault(space.id, asyncio.Lock()):
            await asyncio.sleep(after)
            try:
                async with file_lock(spaces.lock_file(space)):
                    await self._take_checkpoint(spaces.named(space.id), cause, conversation.prompt)
            except (AtelierError, OSError) as error:
                self._failures[space.id] = explain(error)
                self._dsh.refresh("worktrees/checkpoint-failures")
                raise
            if self._failures.pop(space.id, None):
                self._dsh.refresh("worktrees/checkpoint-failures")

    async def _take_checkpoint(self, space: Space, cause: Cause, prompt: str) -> None:
        if is_intact(space):
            async with open_bench(self._modes.spaces, space) as bench:
                await take_checkpoint(bench, cause, prompt if cause == "turn" else "")
                # A failed sweep deletes nothing.
                with contextlib.suppress(AtelierError, OSError):
                    await tidy(bench)

    async def _checkpoint_failures(self) -> dict[str, Text]:
        return self._failures

    def warm_for(self, conversation: Conversation) -> None:
        if request := self._modes.binding(conversation.id).request:
            self._warm(conversation.workspace, Request(ref=request.ref))

    def _warm(self, workspace: Path, request: Request) -> None:
        earlier = self._warming.get(workspace)

        async def work() -> None:
            try:
                if earlier:
                    await earlier
                repository = await find_repository(workspace)
                await warm(
                    self._modes.spaces, repository.common_dir, (await plan_start(repository, request)).commit
                )
            except (AtelierError, OSError) as error:
                log.warning("No spare checkout for %s: %s", workspace, explain(error).en)

        if earlier and earlier.done():
            earlier = None
        self._warming[workspace] = asyncio.create_task(work())

    async def _sweep(self) -> None:
        await sweep(self._modes.spaces)
