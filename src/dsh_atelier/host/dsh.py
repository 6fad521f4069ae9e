"""What a feature can ask of the running DSH and its pages."""

import uuid
from pathlib import Path

from pydantic import BaseModel, TypeAdapter

from dsh_atelier.base.conversation import Conversation, Listed, Preset
from dsh_atelier.base.errors import AtelierError, NotFoundError
from dsh_atelier.base.setup import Setup
from dsh_atelier.base.store import Store, Table
from dsh_atelier.base.text import Language
from dsh_atelier.host.setups import save_setup, saved_part
from dsh_atelier.host.wire import Wire

_CONVERSATION = TypeAdapter(Conversation)


class _Page(BaseModel):
    language: Language


class Dsh:
    def __init__(self, wire: Wire, store: Store) -> None:
        self._wire = wire
        self._page = Table(store, "page", _Page)
        self.store = store

    @property
    def language(self) -> Language:
        """That of the page last opened, for text that DSH shows as it is."""
        try:
            page = self._page.get("last")
        except (AtelierError, OSError):
            return "en"
        return page.language if page else "en"

    @language.setter
    def language(self, language: Language) -> None:
        self._page.put("last", _Page(language=language))

    async def conversation(self, conversation: str) -> Conversation:
        facts = await self._wire.request("conversation", id=conversation)
        if facts is None:
            raise NotFoundError(f"There is no conversation {conversation}.", f"对话 {conversation} 不存在。")
        return _CONVERSATION.validate_python(facts)

    async def conversations_in(self, folder: Path) -> list[Listed]:
        """Those whose workspace is this folder or lies in it. Reads their logs."""
        return TypeAdapter(list[Listed]).validate_python(await self._wire.request("list", folder=folder))

    async def restrictions(self) -> dict[str, bool]:
        """For each conversation that is awake, whether it is restricted."""
        return dict(await self._wire.request("restrictions"))

    async def presets(self) -> list[Preset]:
        return [Preset(**preset) for preset in await self._wire.request("presets")]

    @staticmethod
    def new_id() -> str:
        """For a conversation that is to have its setup before it starts."""
        return f"session-{uuid.uuid4()}"

    async def start(
        self,
        conversation: str,
        workspace: Path,
        preset: str,
        *,
        title: str | None = None,
        history: str | None = None,
    ) -> None:
        """Create and save a conversation, as a copy of `history` if given. `title` names a new workspace."""
        await self._wire.request(
            "start", id=conversation, workspace=workspace, preset=preset, title=title, history=history
        )

    async def start_subagent(self, parent: str, child: str, label: str, prompt: str) -> None:
        """It has its parent's confinement, and the role in its own setup."""
        await self._wire.request("subagent", parent=parent, id=child, label=label, prompt=prompt)

    async def keeps_roles(self, conversation: str) -> bool:
        """False under a preset whose persona is the whole system prompt."""
        return bool(await self._wire.request("keepsRoles", id=conversation))

    async def archive(self, conversation: str) -> None:
        await self._wire.request("archive", id=conversation)

    def set_setup(self, conversation: str, feature: str, setup: Setup) -> None:
        """Takes effect between turns, and lasts with or without the sidecar."""
        save_setup(self.store.home, conversation, feature, setup)
        self._wire.notify("setup", conversation=conversation)

    def setup_of(self, conversation: str, feature: str) -> Setup | None:
        """It outlives the store."""
        return saved_part(self.store.home, conversation, feature)

    def watch_writes(self, *, on: bool, insist: bool) -> None:
        """With `insist`, a write that we cannot be asked about counts as objected to."""
        self._wire.notify("watchWrites", on=on, insist=insist)

    def mount(self, path: str, socket: str | None, *, upgrade: str = "", inert: str = "") -> None:
        """Serve a local socket under a path of DSH's, behind its login; None takes it away.

        `upgrade` is the one subpath with a WebSocket. URLs that hold `inert` are served sandboxed.
        """
        self._wire.notify("mount", path=path, socket=socket, upgrade=upgrade, inert=inert)

    def refresh(self, route: str, conversation: str | None = None) -> None:
        """Have open pages ask a route again, for one conversation or for all."""
        self._wire.notify("refresh", route=route, conversation=conversation)
