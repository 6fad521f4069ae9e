"""Each feature's settings, kept in the store so that the CLI sees them too."""

import os
from pathlib import Path
from typing import Annotated, Any, Generic, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from dsh_atelier.base.store import Store, Table
from dsh_atelier.base.text import Text


def _full_path(text: str) -> str:
    # Explorer's "Copy as path" adds the quotes.
    text = text.strip().strip('"')
    if text and ("\0" in text or not Path(os.path.expanduser(text)).is_absolute()):  # noqa: PTH111
        raise ValueError("give a full path, or one that starts with ~")
    return text


FullPath = Annotated[str, Field(max_length=2000), AfterValidator(_full_path)]


class FeatureSettings(BaseModel):
    """What every feature has. A feature with more settings subclasses this."""

    model_config = ConfigDict(extra="forbid", strict=True)

    enabled: bool = True


Values = TypeVar("Values", bound=FeatureSettings)


class Settings(Generic[Values]):
    def __init__(self, store: Store, feature: str, model: type[Values], title: Text, summary: Text) -> None:
        self.title = title
        self.summary = summary
        self._store = store
        self._table = Table(store, "settings", model)
        self._feature = feature
        self._model = model

    def read(self) -> Values:
        return self._table.get(self._feature) or self._model()

    def update(self, changes: dict[str, Any]) -> None:
        with self._store.transaction():
            self._table.put(self._feature, self._model.model_validate(self.read().model_dump() | changes))
