"""Which conversation is in which mode and space."""

from typing import Literal

from pydantic import BaseModel

from dsh_atelier.base.store import Store, Table
from dsh_atelier.base.text import Text
from dsh_atelier.worktrees.start import Request

Mode = Literal["local", "armed", "active", "failed"]


class Binding(BaseModel):
    mode: Mode = "local"
    request: Request | None = None
    """The space to make on the next send. Without one, that send returns to `space`."""
    space: str | None = None
    problem: Text | None = None
    notes: list[Text] = []
    declined_branch: bool = False
    offers_setup: bool = False
    """Until the user has run or declined a setup command that they had not approved before."""


class Bindings(Table[Binding]):
    def __init__(self, store: Store) -> None:
        super().__init__(store, "worktree-bindings", Binding)
