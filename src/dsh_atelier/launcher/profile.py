"""Our profile in a DSH home."""

import json
import shutil
import sys

from dsh_atelier.base.errors import AtelierError
from dsh_atelier.base.paths import BUNDLE, Home, write_atomically

PROFILE = "atelier"

_PACKAGE = "dsh-atelier"
_MANIFEST = {
    "name": f"dsh-profile-{PROFILE}",
    "private": True,
    "dependencies": {},
    "dsh": {"profile": {"bundles": ["@deepseek-ai/dsh-base", "@deepseek-ai/dsh-web-app", _PACKAGE]}},
}
_FIRST_PATCH = """\
# This profile's settings. DSH's Settings pages save here, and you can edit it.
- id: session-log-deepseek
  config:
    enabled: false
# Live reload of plugins holds a connection per tab, and a browser allows six. With it, the sixth tab hangs.
- id: client-hmr
  disabled: true
"""


def check_home_is_ours(home: Home) -> None:
    """Two DSHs on one home lose workspaces, and a newer one takes over an older one's settings."""
    profiles = (path.parent for path in home.root.glob("profiles/*/package.json"))
    traces = [path for path in profiles if path.name != PROFILE] + list(home.root.glob("settings.yaml"))
    if traces:
        raise AtelierError(
            f"Another DSH uses {home.root} (it has {traces[0].relative_to(home.root)}), and sharing a home "
            "loses workspaces. Run dsh-atelier with DSH_HOME unset, or set to a folder of its own.",
            f"另一个 DSH 正在使用 {home.root}（其中有 {traces[0].relative_to(home.root)}），"
            "共用主目录会丢失工作区。"
            "请取消 DSH_HOME，或将其设为单独的文件夹，再运行 dsh-atelier。",
        )


def prepare_profile(home: Home) -> None:
    """Make what is absent, and bring the bundle up to date. Saved settings are never touched."""
    folder = home.root / "profiles" / PROFILE
    for name, text in (("cordis.patch.yml", _FIRST_PATCH), ("package.json", json.dumps(_MANIFEST, indent=2))):
        if not (folder / name).exists():
            write_atomically(folder / name, text)
    # A copy, because links need a privilege on Windows.
    installed = folder / "node_modules" / _PACKAGE
    shutil.rmtree(installed, ignore_errors=True)
    shutil.copytree(BUNDLE, installed, copy_function=shutil.copyfile, dirs_exist_ok=True)
    write_atomically(installed / "sidecar.json", json.dumps({"python": sys.executable}))
