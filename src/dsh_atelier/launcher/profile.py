"""The profiles of a DSH home, and the launcher's own."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dsh_atelier.base import bundle
from dsh_atelier.base.bundle import PACKAGE
from dsh_atelier.base.errors import AtelierError
from dsh_atelier.base.paths import Home, write_atomically

PROFILE = "atelier"

Manifest = dict[str, Any]

_FIRST_PATCH = """\
# This profile's settings. DSH's Settings pages save here, and you can edit it.
- id: session-log-deepseek
  config:
    enabled: false
# Live reload of plugins holds a connection per tab, and a browser allows six. With it, the sixth tab hangs.
- id: client-hmr
  disabled: true
"""


@dataclass(frozen=True)
class Profile:
    home: Home
    name: str

    @property
    def folder(self) -> Path:
        return self.home.root / "profiles" / self.name

    @property
    def manifest_file(self) -> Path:
        return self.folder / "package.json"

    @property
    def our_package(self) -> Path:
        return self.folder / "node_modules" / PACKAGE

    def stock_manifest(self, *more_bundles: str) -> Manifest:
        """As DSH writes it for its web profile."""
        bundles = ["@deepseek-ai/dsh-base", "@deepseek-ai/dsh-web-app", *more_bundles]
        return {
            "name": f"dsh-profile-{self.name}",
            "private": True,
            "dependencies": {},
            "dsh": {"profile": {"bundles": bundles}},
        }

    def read(self) -> Manifest:
        try:
            manifest = json.loads(self.manifest_file.read_bytes())
        except ValueError as error:
            cause = str(error)
        else:
            match manifest:
                case {"dsh": {"profile": {"bundles": [*_]}}} if isinstance(
                    manifest.get("dependencies", {}), dict
                ):
                    return dict(manifest)
            cause = "dsh.profile.bundles, dependencies"
        raise AtelierError(
            f"{self.manifest_file} is not a profile's manifest ({cause}). Mend it, then try again.",
            f"{self.manifest_file} 不是有效的 profile 清单（{cause}），请修复后重试。",
        )

    def write(self, manifest: Manifest) -> None:
        # Resolved, because people link such files into a repository of their settings.
        path = self.manifest_file.resolve()
        mode = path.stat().st_mode & 0o777 if path.exists() else 0o644
        write_atomically(path, json.dumps(manifest, indent=2, ensure_ascii=False) + "\n", mode)

    def bundles(self) -> list[str]:
        """Those that are switched on."""
        return list(map(str, self.read()["dsh"]["profile"]["bundles"]))


def profiles_of(home: Home) -> list[Profile]:
    return [Profile(home, path.parent.name) for path in sorted(home.root.glob("profiles/*/package.json"))]


def installed_in(home: Home) -> list[Profile]:
    """The profiles of the user's own DSH that have us."""
    return [Profile(home, name) for name in home.profiles_with_us() if name != PROFILE]


def check_home_is_ours(home: Home) -> None:
    """Two DSHs on one home lose workspaces, and a newer one takes over an older one's settings."""
    if home.root.is_file():
        raise AtelierError(
            f"{home.root} is a file. Set DSH_HOME to a folder.",
            f"{home.root} 是文件，请将 DSH_HOME 设为文件夹。",
        )
    for profile in installed_in(home):
        start = "DeepSeek Harness Desktop" if profile.name == "desktop" else f"`dsh --profile {profile.name}`"
        raise AtelierError(
            f"dsh-atelier is installed in the DSH at {home.root}, so start that: {start}. "
            "For a separate DSH, set DSH_HOME to a folder of its own.",
            f"dsh-atelier 已安装到 {home.root} 的 DSH 中，请直接启动：{start}。"
            "如需另一个独立的 DSH，请将 DSH_HOME 设为单独的文件夹。",
        )
    traces = [one.folder for one in profiles_of(home) if one.name != PROFILE]
    for trace in (path.relative_to(home.root) for path in [*traces, *home.root.glob("settings.yaml")]):
        raise AtelierError(
            f"Another DSH uses {home.root} (it has {trace}), and sharing a home loses workspaces. Run "
            "`dsh-atelier install` to join that DSH, or run dsh-atelier with DSH_HOME unset, "
            f"or set to a folder of its own. If no other DSH runs there, delete {trace}.",
            f"另一个 DSH 正在使用 {home.root}（其中有 {trace}），共用主目录会丢失工作区。"
            "可运行 `dsh-atelier install` 加入该 DSH；"
            "或取消 DSH_HOME，或将其设为单独的文件夹，再运行 dsh-atelier。"
            f"如果那里并没有其他 DSH，请删除 {trace}。",
        )


def prepare_profile(home: Home) -> None:
    """Make what is absent, and bring the bundle up to date. Saved settings are never touched."""
    profile = Profile(home, PROFILE)
    if not (profile.folder / "cordis.patch.yml").exists():
        write_atomically(profile.folder / "cordis.patch.yml", _FIRST_PATCH)
    if not profile.manifest_file.exists():
        profile.write(profile.stock_manifest(PACKAGE))
    bundle.copy_to(profile.our_package)
