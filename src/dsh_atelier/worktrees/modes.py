"""Each conversation's mode, and the steps between them.

local --arm--> armed --send--> active
                 |               | its space cannot be rebuilt
                 +--> failed <---+         (retry leads to active; going Local works from all of them)
"""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable
from functools import partial

from dsh_atelier.base.conversation import Conversation
from dsh_atelier.base.errors import AtelierError, explain
from dsh_atelier.base.setup import Setup
from dsh_atelier.base.store import Store
from dsh_atelier.base.tasks import Progress, Report, uninterrupted
from dsh_atelier.base.text import Text
from dsh_atelier.worktrees.bindings import Binding, Bindings, Mode
from dsh_atelier.worktrees.create import create_space
from dsh_atelier.worktrees.discover import discover
from dsh_atelier.worktrees.isolation import local_setup, space_setup, waiting_setup
from dsh_atelier.worktrees.lifecycle import bring_back
from dsh_atelier.worktrees.private_git.sync import publish_refs, sync_or_tell
from dsh_atelier.worktrees.repository import HEADS, find_repository
from dsh_atelier.worktrees.settings import worktree_settings
from dsh_atelier.worktrees.spaces import Space, Spaces
from dsh_atelier.worktrees.start import Request, plan_start

_INTERRUPTED = Text("Creating the task space was interrupted.", "任务空间的创建被中断。")
_PURGED = Text(
    "This conversation's task space was purged, so it has a new one.",
    "此对话的任务空间已被清除，因此新建了一个。",
)
_FORGOTTEN = Text("The record of its choice was lost.", "此对话所选模式的记录已丢失。")
_FOUND_HERE = Text(
    "This conversation is in a worktree that it has no record of. Retry to go on working there.",
    "此对话位于一个没有记录的 worktree 中。点击重试即可继续在其中工作。",
)
_UNKNOWN_SPACE = Text(
    "This conversation is in a task space that is not its own.", "此对话位于一个不属于它的任务空间中。"
)


class Modes:
    def __init__(
        self,
        store: Store,
        set_setup: Callable[[str, Setup], None],
        setup_of: Callable[[str], Setup | None],
        changed: Callable[[str], None],
        prepare: Callable[[str, Space, Report], Awaitable[list[Text]]],
    ) -> None:
        """`prepare` gets a conversation's new or restored space ready before its turn, and returns notes."""
        self.spaces = Spaces(store)
        self.settings = worktree_settings(store)
        self.bindings = Bindings(store)
        self._prepare = prepare
        self.progress: dict[str, Progress] = {}
        self._set_setup = set_setup
        self._setup_of = setup_of
        self._changed = changed
        self._locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    def binding(self, conversation: str) -> Binding:
        if binding := self.bindings.get(conversation):
            return binding
        # After a lost store, the setup still says that it was confined.
        setup = self._setup_of(conversation)
        if setup and setup.read_only:
            return Binding(mode="failed", request=Request(), problem=_FORGOTTEN)
        return Binding()

    def space(self, binding: Binding) -> Space | None:
        return self.spaces.get(binding.space) if binding.space else None

    def is_offered(self, conversation: Conversation) -> bool:
        return self.settings.read().enabled and not conversation.workspace.is_relative_to(
            self.spaces.home.scratch
        )

    def check_available(self, conversation: Conversation) -> None:
        if conversation.workspace.is_relative_to(self.spaces.home.scratch):
            raise AtelierError("A temporary chat belongs to no repository.", "临时对话不属于任何仓库。")
        if not self.settings.read().enabled:
            raise AtelierError("Worktree mode is switched off in Settings.", "Worktree 模式已在设置中关闭。")
        if not conversation.can_confine:
            raise AtelierError(
                "This version of DSH does not let dsh-atelier move its sandbox.",
                "此版本的 DSH 不允许 dsh-atelier 移动其沙箱。",
            )

    async def arm(self, conversation: Conversation, request: Request | None) -> None:
        """Record the intent. With no request: the conversation's kept space, else a new one from HEAD."""
        self.check_available(conversation)
        self._check_not_landing(conversation)
        async with self._locks[conversation.id]:
            _check_no_processes(conversation)
            binding = self.binding(conversation.id)
            kept = self.space(binding)
            if request is None and kept is None:
                request = Request()
            elif request and kept and (branch := (await kept.head()).branch):
                request = None if request in (Request(ref=branch), Request(ref=HEADS + branch)) else request
            if request:
                await plan_start(await find_repository(conversation.workspace), request)
            self._hold(conversation, Binding(mode="armed", request=request, space=binding.space))

    def assign(self, conversation: str, space: Space) -> None:
        """For a conversation that is about to start: its first message enters this space."""
        self._set_setup(conversation, waiting_setup(None))
        self.bindings.put(conversation, Binding(mode="armed", space=space.id))

    async def go_local(self, conversation: Conversation) -> None:
        self._check_not_landing(conversation)
        async with self._locks[conversation.id]:
            binding = self.binding(conversation.id)
            if binding.mode != "local" and self.spaces.containing(conversation.workspace):
                raise AtelierError(
                    "This workspace is itself a task space. Add the main checkout as a workspace.",
                    "此工作区本身就是任务空间。如需在主检出中工作，请将其添加为工作区。",
                )
            if binding.mode == "active" or (binding.space and self.spaces.containing(conversation.cwd)):
                _check_no_processes(conversation)
                if conversation.running:
                    raise AtelierError(
                        "Wait for this turn to end, or stop it, before leaving the task space.",
                        "请等待本轮结束或将其停止，再离开任务空间。",
                    )
            # The record first: a crash in between must not leave a chip that claims isolation.
            self.bindings.put(conversation.id, Binding(space=binding.space))
            self._set_setup(conversation.id, local_setup(conversation, self.spaces.home))
            self._changed(conversation.id)

    async def before_turn(self, conversation: Conversation) -> None:
        await self.adopt(conversation)
        await self._land(conversation, ("armed", "active"))

    async def retry(self, conversation: Conversation) -> None:
        await self._land(conversation, ("failed",))

    async def after_turn(self, conversation: Conversation) -> None:
        if space := self.space(self.binding(conversation.id)):
            await sync_or_tell(self.spaces, space, publish_refs)
            await self.spaces.note_head(space)
            self._changed(conversation.id)

    def amend(self, conversation: str, **fields: object) -> None:
        if binding := self.bindings.get(conversation):
            self.bindings.put(conversation, binding.model_copy(update=fields))
            self._changed(conversation)

    async def adopt(self, conversation: Conversation) -> None:
        """Bind a conversation that never chose a mode, but was forked or opened inside a space."""
        among_spaces = conversation.cwd.is_relative_to(self.spaces.home.worktrees)
        if not (conversation.parent or among_spaces) or self.bindings.get(conversation.id):
            return
        if among_spaces:
            await discover(self.spaces)
        parent = self.binding(conversation.parent) if conversation.parent else Binding()
        # The model picks the working directory, so alone it grants nothing.
        space = self.spaces.containing(conversation.cwd if parent.space else conversation.workspace)
        # Its own or its parent's setup does, also when the store has forgotten why.
        for setup in map(self._setup_of, filter(None, (conversation.id, conversation.parent))):
            if not space and setup and setup.root and conversation.cwd.is_relative_to(setup.root):
                space = self.spaces.containing(setup.root)
        # A fork cut before its parent moved is still in the main checkout, and stays there.
        held = self.space(parent) if parent.mode == "active" else None
        if not space and held and not conversation.cwd.is_relative_to(held.source):
            space = held

        if space:
            self._hold(conversation, Binding(mode="armed", space=space.id))
            await self._land(conversation, ("armed",))
        elif parent.mode in ("armed", "failed"):
            self._hold(conversation, parent)
        elif (here := self.spaces.containing(conversation.cwd)) and here.imported:
            self._hold(conversation, Binding(mode="failed", space=here.id, problem=_FOUND_HERE))
        elif here and not conversation.parent:
            # A Local conversation whose model went to look at a space.
            self.bindings.put(conversation.id, Binding())
            self._set_setup(conversation.id, local_setup(conversation, self.spaces.home))
        elif among_spaces:
            self._hold(conversation, Binding(mode="failed", request=Request(), problem=_UNKNOWN_SPACE))
        else:
            self.bindings.put(conversation.id, Binding())
            self._set_setup(conversation.id, Setup())

    async def _land(self, conversation: Conversation, modes: tuple[Mode, ...]) -> None:
        """Move into the space, making or rebuilding it as needed. Failure leaves everything read-only."""
        async with self._locks[conversation.id]:
            before = self.binding(conversation.id)
            if before.mode not in modes:
                return
            report = partial(self._report, conversation.id)
            attempt = before.model_copy(update={"mode": "failed", "problem": _INTERRUPTED})
            try:
                if before.mode == "armed":
                    _check_no_processes(conversation)
                space = self.space(before)
                if before.request or not space:
                    self.check_available(conversation)
                    # Recorded now, so that if we are killed the user is told and can retry.
                    self.bindings.put(conversation.id, attempt)
                    request = before.request or Request()
                    space, notes = await create_space(self.spaces, conversation.workspace, request, report)
                    notes += [_PURGED] if before.space and not before.request else []
                    attempt, is_fresh = Binding(mode="failed", space=space.id), True
                else:
                    notes = await bring_back(self.spaces, space, report)
                    if is_fresh := self.spaces.named(space.id).needs_setup:
                        self.spaces.amend(space, needs_setup=False)
                before = attempt
                await uninterrupted(self._enter(conversation, attempt, space, notes))
                if is_fresh and (more := await self._prepare(conversation.id, space, report)):
                    await uninterrupted(
                        self._enter(conversation, self.binding(conversation.id), space, notes + more)
                    )
            except asyncio.CancelledError:
                if before is not attempt:
                    self.bindings.put(conversation.id, before)
                raise
            except Exception as error:
                self._hold(conversation, attempt.model_copy(update={"problem": explain(error)}))
            finally:
                self.progress.pop(conversation.id, None)
                self._changed(conversation.id)

    async def _enter(
        self, conversation: Conversation, binding: Binding, space: Space, notes: list[Text]
    ) -> None:
        self._set_setup(conversation.id, await space_setup(self.spaces, space, notes))
        entered = {"mode": "active", "problem": None, "notes": notes or binding.notes}
        self.bindings.put(conversation.id, binding.model_copy(update=entered))

    def _hold(self, conversation: Conversation, binding: Binding) -> None:
        # The setup first: a crash in between must not leave a chip that claims isolation.
        self._set_setup(conversation.id, waiting_setup(binding.problem))
        self.bindings.put(conversation.id, binding)
        self._changed(conversation.id)

    def _report(self, conversation: str, progress: Progress) -> None:
        if self.progress.get(conversation) != progress:
            self.progress[conversation] = progress
            self._changed(conversation)

    def _check_not_landing(self, conversation: Conversation) -> None:
        if conversation.id in self.progress:
            raise AtelierError(
                "The task space is being made. Wait for it, or cancel it.", "任务空间正在创建，请等待或取消。"
            )


def _check_no_processes(conversation: Conversation) -> None:
    if conversation.processes:
        raise AtelierError(
            f"Still running with the old folder's permissions: {', '.join(conversation.processes)}. "
            "Stop that first, or ask the agent to.",
            f"以下任务仍以原文件夹的权限运行：{'、'.join(conversation.processes)}。请先停止，或让智能体停止。",
        )
