"""Which conversations live in which scratch folder, and what they may do there."""

import asyncio
import os
from dataclasses import dataclass
from datetime import datetime

from pydantic import BaseModel

from dsh_atelier.base import files
from dsh_atelier.base.conversation import Conversation, Listed
from dsh_atelier.base.errors import AtelierError, NotFoundError
from dsh_atelier.base.presence import Presence
from dsh_atelier.base.sandbox import Access
from dsh_atelier.base.setup import Protected, Setup
from dsh_atelier.base.store import Store, Table
from dsh_atelier.base.tasks import uninterrupted
from dsh_atelier.tempchat import folders

CHAT_PRESET = "temp-chat"


class Member(BaseModel):
    """A conversation's place and rights."""

    name: str
    preset: str = CHAT_PRESET
    all_tools: bool = False

    @property
    def restricted(self) -> bool:
        return self.preset == CHAT_PRESET and not self.all_tools


class Chat(BaseModel):
    conversations: list[str] = []
    """The first, then its forks."""
    title: str | None = None


@dataclass(frozen=True)
class Summary:
    name: str
    title: str | None
    created_at: datetime
    conversations: list[str]


class Chats:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._chats = Table(store, "temp-chats", Chat)
        self.members = Table(store, "temp-members", Member)
        self.to_archive = Table(store, "temp-to-archive", Chat)
        """Cleaned chats whose conversations DSH has yet to archive, which only the sidecar can ask of it."""
        self.root = store.home.scratch

    def summaries(self) -> list[Summary]:
        chats, unknown = self._chats.all(), Chat()
        return [
            Summary(name, chat.title, folders.created_at(self.root, name), chat.conversations)
            for name in folders.list_names(self.root)
            for chat in [chats.get(name, unknown)]
        ]

    def sizes(self, names: list[str]) -> dict[str, int]:
        paths = [folders.folder_named(self.root, name) for name in names]
        return {path.name: files.size_of(path) for path in paths if not path.is_symlink()}

    def join(self, conversation: str, member: Member) -> Setup:
        """Record a conversation as living in a folder, which is made again if it has gone."""
        folder = self.root / member.name
        if folder.is_symlink():
            raise AtelierError(f"{folder} has been replaced by a link.", f"{folder} 已被替换为链接。")
        folder.mkdir(parents=True, exist_ok=True)
        chat = self._chats.get(member.name) or Chat()
        if conversation not in chat.conversations:
            chat.conversations.append(conversation)
            self._chats.put(member.name, chat)
            self.to_archive.delete(member.name)
        if self.members.get(conversation) != member:
            self.members.put(conversation, member)
        return Setup(
            cwd=folder,
            root=folder,
            protected=[Protected(self.root)],
            # Closed by name, because the sandbox leaves temporary folders open and the home may lie in one.
            shell=[Access(self.root, False), Access(folder, True)],
            preset=member.preset,
            open_preset=member.all_tools,
            hooks=True,
        )

    def place_for(self, conversation: Conversation) -> Member:
        """Where a conversation in the scratch workspace belongs, however it came to be there."""
        relatives = filter(None, (conversation.id, conversation.parent))
        if member := next(filter(None, map(self.members.get, relatives)), None):
            return member
        # It is older than our records, and keeps the preset that it ran under.
        if name := folders.name_holding(self.root, conversation.cwd):
            return Member(name=name, preset=conversation.preset or CHAT_PRESET)
        return Member(name=folders.make_folder(self.root).name)

    def retitle(self, conversation: Conversation) -> None:
        member = self.members.get(conversation.id)
        chat = member and self._chats.get(member.name)
        if member and chat and chat.conversations[0] == conversation.id:
            self._chats.put(member.name, chat.model_copy(update={"title": conversation.title}))

    def unrecorded(self) -> set[str]:
        return set(folders.list_names(self.root)) - self._chats.all().keys()

    def record_found(self, names: set[str], conversations: list[Listed]) -> None:
        """Note whose these folders are. The plugin that we replace left such folders."""
        found = {name: Chat() for name in names - self._chats.all().keys()}
        for conversation in conversations:
            name = folders.name_holding(self.root, conversation.cwd) or ""
            if chat := found.get(name):
                chat.conversations.append(conversation.id)
                if not self.members.get(conversation.id):
                    self.members.put(
                        conversation.id, Member(name=name, preset=conversation.preset or CHAT_PRESET)
                    )
                chat.title = chat.title or conversation.title
        self._chats.put_all(found)

    def cleanable(self, name: str) -> Chat:
        """Raises unless the folder exists and nobody is using it."""
        folder = folders.folder_named(self.root, name)
        if not os.path.lexists(folder):
            raise NotFoundError(f"There is no temporary chat {name}.", f"临时对话 {name} 不存在。")
        chat = self._chats.get(name) or Chat()
        for busy in Presence(self._store).busy():
            if busy.id in chat.conversations or busy.cwd.is_relative_to(folder):
                raise (
                    AtelierError(
                        f"{name} is running, or has a job that is. Stop it first.",
                        f"{name} 或其后台任务正在运行，请先停止。",
                    )
                    if busy.running
                    else AtelierError(
                        f"{name} is open in a DSH tab. Open another conversation there first.",
                        f"{name} 正在某个 DSH 标签页中打开，请先切换到其他对话。",
                    )
                )
        return chat

    async def clean(self, name: str) -> None:
        chat = self.cleanable(name)
        # Noted first: the sidecar looks when it sees the folder go.
        self.to_archive.put(name, chat)
        try:
            await uninterrupted(asyncio.to_thread(files.remove, self.root / name))
        except OSError:
            self.to_archive.delete(name)
            raise
        self._chats.delete(name)

    def discard(self, conversation: str, name: str) -> None:
        """Undo a `join` whose conversation never came to be."""
        # The folder first: the store may be what failed.
        (self.root / name).rmdir()
        self.members.delete(conversation)
        self._chats.delete(name)
