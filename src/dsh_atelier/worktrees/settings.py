"""What the user can set for task spaces."""

from pydantic import Field

from dsh_atelier.base.settings import FeatureSettings, Settings
from dsh_atelier.base.store import Store
from dsh_atelier.base.text import Text

_TITLE = Text("Worktree mode", "Worktree 模式")
_SUMMARY = Text(
    "Offer each conversation a git worktree of its own. When off, those already in one stay confined.",
    "为每个对话提供独立的 git worktree。关闭后，已在 worktree 中的对话仍保持隔离。",
)


class WorktreeSettings(FeatureSettings):
    spareMegabytes: int = Field(default=4000, ge=0, le=10_000_000)
    """For the spare checkouts of all repositories together."""
    spareDays: int = Field(default=7, ge=1, le=3650)


def worktree_settings(store: Store) -> Settings[WorktreeSettings]:
    return Settings(store, "worktrees", WorktreeSettings, _TITLE, _SUMMARY)
