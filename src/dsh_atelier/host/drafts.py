"""Messages whose turn was stopped during a hook. DSH forgets them; the page gets them back."""

from pydantic import BaseModel

from dsh_atelier.base.conversation import Conversation
from dsh_atelier.base.store import Table
from dsh_atelier.host.dsh import Dsh
from dsh_atelier.host.plugin import Plugin


class _Draft(BaseModel):
    text: str


class Drafts:
    def __init__(self, dsh: Dsh) -> None:
        self._dsh = dsh
        self._table = Table(dsh.store, "drafts", _Draft)
        self.plugin = Plugin("drafts")
        self.plugin.route("unsent")(self._unsent)
        self.plugin.route("restored")(self._restored)

    async def keep(self, conversation: str, text: str) -> None:
        earlier = self._table.get(conversation)
        self._table.put(conversation, _Draft(text=f"{earlier.text}\n{text}" if earlier else text))
        self._dsh.refresh("drafts/unsent", conversation)

    async def _unsent(self, conversation: Conversation) -> _Draft | None:
        return self._table.get(conversation.id)

    async def _restored(self, conversation: Conversation) -> None:
        self._table.delete(conversation.id)
        self._dsh.refresh("drafts/unsent", conversation.id)
