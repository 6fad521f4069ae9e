"""What a feature can ask of the running DSH and its pages."""

from pydantic import TypeAdapter

from dsh_atelier.base.conversation import Conversation
from dsh_atelier.base.errors import NotFoundError
from dsh_atelier.base.setup import Setup
from dsh_atelier.base.store import Store
from dsh_atelier.host.setups import save_setup
from dsh_atelier.host.wire import Wire

_CONVERSATION = TypeAdapter(Conversation)


class Dsh:
    def __init__(self, wire: Wire, store: Store) -> None:
        self._wire = wire
        self.store = store

    async def conversation(self, conversation: str) -> Conversation:
        facts = await self._wire.request("conversation", id=conversation)
        if facts is None:
            raise NotFoundError(f"There is no conversation {conversation}.", f"对话 {conversation} 不存在。")
        return _CONVERSATION.validate_python(facts)

    def set_setup(self, conversation: str, feature: str, setup: Setup) -> None:
        """Takes effect between turns, and lasts with or without the sidecar."""
        save_setup(self.store.home, conversation, feature, setup)
        self._wire.notify("setup", conversation=conversation)

    def refresh(self, route: str, conversation: str | None = None) -> None:
        """Have open pages ask a route again, for one conversation or for all."""
        self._wire.notify("refresh", route=route, conversation=conversation)
