"""Which expert each conversation has, and the role files that DSH reads for them."""

import contextlib
import difflib
import hashlib
import os
import threading
from dataclasses import replace
from pathlib import Path

from pydantic import BaseModel, TypeAdapter
from pydantic_core import to_json

from dsh_atelier.base.conversation import Conversation
from dsh_atelier.base.errors import AtelierError, NotFoundError
from dsh_atelier.base.paths import write_atomically
from dsh_atelier.base.setup import Role
from dsh_atelier.base.store import Store, Table
from dsh_atelier.base.text import Text
from dsh_atelier.experts.installed import Expert, Origin
from dsh_atelier.experts.library import Library
from dsh_atelier.experts.roles import compile_role
from dsh_atelier.experts.search import rank


class Choice(BaseModel):
    key: str
    folder: Path
    origin: Origin
    title: Text
    """For when the folder has gone."""

    @classmethod
    def of(cls, expert: Expert) -> "Choice":
        return cls(key=expert.key, folder=expert.folder, origin=expert.origin, title=expert.look.title)


class Choices(Table[Choice]):
    def __init__(self, store: Store, library: Library) -> None:
        super().__init__(store, "expert-choices", Choice)
        self._library = library
        self._lock = threading.Lock()
        self._published: dict[Path, list[Expert]] = {}

    def role_file(self, folder: Path) -> Path:
        return (
            self._library.home.state
            / "roles"
            / f"{hashlib.sha256(os.fsencode(folder)).hexdigest()[:32]}.json"
        )

    def publish(self, expert: Expert, *, chosen: bool = True) -> Path:
        """Bring its role file up to date. Conversations read that at the start of their next turn."""
        if expert.problem:
            raise AtelierError(
                f"{expert.key} is broken: {expert.problem.en}", f"{expert.key} 已损坏：{expert.problem.zh}"
            )
        file, team = self.role_file(expert.folder), self._library.team_of(expert)
        with self._lock:
            if chosen or self._published.get(file) != [expert, *team] or not file.exists():
                role = compile_role(expert, team)
                if expert.origin == "project" and not chosen:
                    role = _no_wider_than(role, file)
                write_atomically(file, to_json(role).decode())
                self._published[file] = [expert, *team]
        return file

    def refreshed(self, choice: Choice) -> Expert:
        """As it is now. A broken or missing expert keeps its last role file, and so its limits."""
        expert = self._library.read(choice.folder, choice.origin)
        with contextlib.suppress(AtelierError, OSError):
            self.publish(expert, chosen=False)
        return expert

    def recover(self, conversation: Conversation) -> Choice | None:
        """From the role in force, which outlasts a lost store."""
        experts = self._library.experts(conversation.workspace) if conversation.role else []
        return next((Choice.of(e) for e in experts if self.role_file(e.folder) == conversation.role), None)

    def in_use(self) -> list[Choice]:
        return list({choice.folder: choice for choice in self.all().values()}.values())


def _no_wider_than(role: Role, file: Path) -> Role:
    """The agent can edit a repository's expert. Its limits widen only when the user chooses it again."""
    try:
        earlier = TypeAdapter(Role).validate_json(file.read_bytes())
    except (FileNotFoundError, ValueError):
        return role
    allow = (
        role.allow
        if earlier.allow is None
        else [t for t in earlier.allow if role.allow is None or t in role.allow]
    )
    return replace(role, allow=allow, deny=sorted({*role.deny, *earlier.deny}))


def find_expert(name: str, experts: list[Expert]) -> Expert:
    """By key, id or title. The user's own comes before the repository's."""
    wanted = name.strip("\"'“”").casefold()
    preferred = sorted(experts, key=lambda expert: expert.origin == "project")
    for by_id in (expert for expert in preferred if wanted in (expert.key, expert.id)):
        return by_id
    titled = [expert for expert in preferred if wanted in _names(expert)]
    own = [expert for expert in titled if expert.origin != "project"] or titled
    if len(own) == 1:
        return own[0]
    spelt = {spelling: expert for expert in experts for spelling in (expert.id, *_names(expert))}
    close = [spelt[match] for match in difflib.get_close_matches(wanted[:100], spelt)]
    near = titled or [*(e for e in experts if rank(wanted, e.id, e.look) == 0), *close]
    keys = list(dict.fromkeys(expert.key for expert in near))[:5]
    raise NotFoundError(
        f"No single expert is called {name}. "
        + (f"Did you mean: {', '.join(keys)}?" if keys else "/expert lists them."),
        f"没有唯一名为 {name} 的专家。"
        + (f"你是否想找：{'、'.join(keys)}？" if keys else "输入 /expert 可查看列表。"),
    )


def _names(expert: Expert) -> list[str]:
    texts = filter(None, (expert.look.title, expert.look.nickname))
    return [side.casefold() for text in texts for side in (text.en, text.zh)]
