"""The experts that a user has, and where they are looked for."""

import os
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from dsh_atelier.base.errors import NotFoundError
from dsh_atelier.base.settings import FeatureSettings, FullPath, Settings
from dsh_atelier.base.store import Store
from dsh_atelier.base.text import Text
from dsh_atelier.experts.fields import is_id
from dsh_atelier.experts.installed import Expert, Origin, read_expert
from dsh_atelier.experts.transaction import finish_interrupted

_TITLE = Text("Experts", "专家")
_SUMMARY = Text(
    "Give a conversation a role and skills. When off, conversations keep the expert they have.",
    "为对话指定角色和技能。关闭后，已选专家的对话保持不变。",
)


def expand(path: str) -> Path:
    return Path(os.path.expanduser(path)).resolve()  # noqa: PTH111 - Path's raises on an unknown user


class Root(BaseModel):
    model_config = ConfigDict(extra="forbid")

    path: Annotated[FullPath, Field(min_length=1)]
    trust: Literal["user"]


class ExpertSettings(FeatureSettings):
    """The camel-case names are those of the plugin we replace."""

    sourcePath: FullPath = ""
    sources: list[str] = Field(default_factory=list)
    roots: list[Root] = Field(default_factory=list)
    dshHome: FullPath = ""


class Library:
    def __init__(self, store: Store) -> None:
        self.home = store.home
        self.settings = Settings(store, "experts", ExpertSettings, _TITLE, _SUMMARY)
        self._known: dict[Path, dict[str, Expert]] = {}

    @property
    def root(self) -> Path:
        """Where installs go."""
        return self.roots()[0][0]

    def roots(self, workspace: Path | None = None) -> list[tuple[Path, Origin]]:
        settings = self.settings.read()
        home = expand(settings.dshHome) if settings.dshHome else self.home.root
        roots: dict[Path, Origin] = {(home / "experts").resolve(): "home"}
        for root in settings.roots:
            roots.setdefault(expand(root.path), "root")
        if workspace:
            workspace = workspace.resolve()
            top = next(
                (folder for folder in (workspace, *workspace.parents) if (folder / ".git").exists()),
                workspace,
            )
            for folder in (workspace / ".agents" / "experts", top / ".agents" / "experts"):
                # A repository's link could otherwise put any folder of the user's before the model.
                if folder.resolve() == folder:
                    roots.setdefault(folder, "project")
        return list(roots.items())

    def experts(self, workspace: Path | None = None) -> list[Expert]:
        """Where two have one key, the earlier root's wins."""
        found: dict[str, Expert] = {}
        for root, origin in self.roots(workspace):
            for expert in self._experts_in(root, origin):
                found.setdefault(expert.key, expert)
        return sorted(found.values(), key=lambda expert: (expert.order, expert.id, expert.key))

    def get(self, key: str, workspace: Path | None = None) -> Expert:
        for expert in self.experts(workspace):
            if expert.key == key:
                return expert
        raise NotFoundError(f"There is no expert {key}.", f"专家 {key} 不存在。")

    def team_of(self, expert: Expert) -> list[Expert]:
        """Those of its team that are still there; itself alone when it has none."""
        record = expert.record
        if not (record and expert.id in record.team):
            return [expert]
        others = (self.read(expert.folder.with_name(id), expert.origin) for id in record.team if is_id(id))
        return [
            other
            for other in others
            if other.record and other.record.folder == record.folder and expert.id in other.record.team
        ]

    def _experts_in(self, root: Path, origin: Origin) -> list[Expert]:
        try:
            names = os.listdir(root)  # noqa: PTH208 - only the names are needed
        except OSError:
            return []
        if origin == "home" and finish_interrupted(root, names):
            names = os.listdir(root)  # noqa: PTH208
        folders = [root / name for name in names if name[0] != "." and name.isprintable()]
        return [
            self.read(f, origin)
            for f in folders
            if f.is_dir() and not (origin == "project" and f.is_symlink())
        ]

    def read(self, folder: Path, origin: Origin) -> Expert:
        known = self._known.setdefault(folder.parent, {})
        expert = known.get(folder.name)
        if not (expert and expert.origin == origin and expert.tree.is_unchanged()):
            expert = known[folder.name] = read_expert(folder, origin)
        return expert
