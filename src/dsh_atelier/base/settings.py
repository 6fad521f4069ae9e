"""Each feature's settings, kept in the store so that the CLI sees them too."""

from typing import Any, Generic, TypeVar

from pydantic import BaseModel, ConfigDict

from dsh_atelier.base.store import Store, Table
from dsh_atelier.base.text import Text


class FeatureSettings(BaseModel):
    """What every feature has. A feature with more settings subclasses this."""

    model_config = ConfigDict(extra="forbid", strict=True)

    enabled: bool = True


Values = TypeVar("Values", bound=FeatureSettings)


class Settings(Generic[Values]):
    def __init__(self, store: Store, feature: str, model: type[Values], title: Text, summary: Text) -> None:
        self.title = title
        self.summary = summary
        self._table = Table(store, "settings", model)
        self._feature = feature
        self._model = model

    def read(self) -> Values:
        return self._table.get(self._feature) or self._model()

    def update(self, changes: dict[str, Any]) -> None:
        self._table.put(self._feature, self._model.model_validate(self.read().model_dump() | changes))
