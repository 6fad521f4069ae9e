"""The editor's settings."""

from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from dsh_atelier.base.settings import FeatureSettings, FullPath, Settings
from dsh_atelier.base.store import Store
from dsh_atelier.base.text import Text

_TITLE = Text("Editor", "编辑器")
_SUMMARY = Text(
    "VS Code in the right sidebar, with tools for the agent.",
    "在右侧栏中使用 VS Code，并为智能体提供相应工具。",
)
_CODE = (
    "py pyi js mjs cjs jsx ts mts cts tsx json jsonc yaml yml toml ini sh ps1 c h cc cpp hpp cs "
    "go rs java kt swift rb php lua sql css scss less vue svelte xml txt"
)
_SECRETS = (
    ".env .env.* *.env *.pem *.key *.p12 *.pfx id_rsa* id_ed25519* "
    ".netrc .npmrc .pypirc .credentials.* secrets.json secrets.y*ml"
)


class EditorSettings(FeatureSettings):
    """Camel case, like the two names that come from the plugin we replace."""

    fullscreenOnOpen: bool = True
    claimExtensions: list[str] = Field(default_factory=_CODE.split)
    preload: bool = True
    showDiffs: bool = True
    secretGlobs: list[str] = Field(default_factory=_SECRETS.split)
    serving: Literal["port", "mount"] = "port"
    port: Annotated[int, Field(ge=0, le=65535)] = 0
    """Chosen at the first start and then kept: VS Code finds unsaved work by its address."""
    installPath: FullPath = ""
    mirror: Annotated[str, StringConstraints(pattern=r"^((https?|file)://\S+)?$")] = ""


def editor_settings(store: Store) -> Settings[EditorSettings]:
    return Settings(store, "editor", EditorSettings, _TITLE, _SUMMARY)
