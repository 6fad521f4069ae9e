"""What is amiss with an installation, for Settings, the log, `install` and `doctor` alike."""

import re
from dataclasses import dataclass
from pathlib import Path

from dsh_atelier.base import bundle
from dsh_atelier.base.text import Text

_REPLACED = {
    "dsh-qoder-worktree": Text("move conversations into worktrees", "把对话移入 worktree"),
    "dsh-temp-chat": Text(
        "serve /dsh-temp-chat and keep scratch folders", "提供 /dsh-temp-chat 并管理临时文件夹"
    ),
    "dsh-workbuddy-expert": Text("answer /expert and set a role", "响应 /expert 并设置角色"),
    "dsh-code-server-app": Text(
        "open files in VS Code and offer the editor tools", "在 VS Code 中打开文件并提供编辑器工具"
    ),
}


@dataclass(frozen=True)
class Notice:
    text: Text
    command: str | None = None
    """What to run about it."""

    def as_line(self) -> Text:
        return self.text + Text(self.command, self.command) if self.command else self.text


def failed_feature(name: str, error: Exception) -> Notice:
    cause = f"{type(error).__name__}: {error}"
    return Notice(
        Text(
            f"The {name} feature did not start ({cause}). Check PYTHONPATH, or install dsh-atelier again.",
            f"{name} 功能未能启动（{cause}）。请检查 PYTHONPATH，或重新安装 dsh-atelier。",
        )
    )


def rivals(plugins: list[str], profile: str) -> list[Notice]:
    """`plugins` are the active ones, by package name, module name or file URL."""
    parts = {part for plugin in plugins for part in re.split(r"[/\\]", plugin)}
    return [_rival(name, profile) for name in _REPLACED if name in parts]


def _rival(name: str, profile: str) -> Notice:
    job = _REPLACED[name]
    cause = Text(
        f"{name} is active too. dsh-atelier replaces it: both {job.en}, so they get in each other's way.",
        f"{name} 也处于启用状态。dsh-atelier 已取代它：两者都会{job.zh}，因而互相干扰。",
    )
    if profile == "desktop":
        return Notice(cause + Text("Remove it in Plugins, and restart.", "请在“插件”中将其移除，然后重启。"))
    return Notice(
        cause + Text("Remove it, then restart DSH:", "请将其移除，然后重启 DSH："),
        f"dsh plugin --profile {profile} remove {name}",
    )


def outdated(folder: Path, profile: str) -> list[Notice]:
    """Upgrading the Python package leaves the profile's copy of the bundle behind."""
    if not bundle.is_our_copy(folder) or bundle.is_current(folder):
        return []
    text = Text(
        "DSH holds another version of dsh-atelier than the one now installed. Renew it, then restart DSH:",
        "DSH 中的 dsh-atelier 与当前安装的版本不一致。请更新，然后重启 DSH：",
    )
    return [
        Notice(text, "dsh-atelier" if profile == "atelier" else f"dsh-atelier install --profile {profile}")
    ]
