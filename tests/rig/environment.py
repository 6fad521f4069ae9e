"""Folders and variables that keep a run away from the user's own."""

import os
import tempfile
from pathlib import Path

TOOLS = Path(__file__).parents[2] / ".tools"
# Without this, DSH unpacks 80 MB into each new home. It checks the files' hashes at every start.
DSH_CACHE = {"PKG_NATIVE_CACHE_PATH": str(TOOLS / "cache" / "dsh")}

_GIT_CONFIG = """\
[user]
    name = Test
    email = test@example.invalid
[init]
    defaultBranch = main
[protocol "file"]
    allow = always
"""


def make_folder():
    """Not in the temporary folder: DSH's sandbox leaves that writable, which would hide a leak."""
    parent = Path("/var/tmp") if Path("/var/tmp").is_dir() else Path.home()
    return Path(tempfile.mkdtemp(prefix="dsh-atelier-", dir=parent)).resolve()


def isolated(home):
    """An environment whose user lives in `home`."""
    home.mkdir(parents=True, exist_ok=True)
    (home / ".gitconfig").write_text(_GIT_CONFIG)
    theirs = ("GIT_", "DSH_", "DEEPSEEK_", "XDG_", "LC_", "SSH_", "BROWSER", "DISPLAY", "WAYLAND_")
    return {name: value for name, value in os.environ.items() if not name.startswith(theirs)} | {
        "HOME": str(home),
        "USERPROFILE": str(home),
        "DSH_HOME": str(home / "dsh"),
        "DSH_TELEMETRY_DISABLED": "1",
        "GIT_CONFIG_NOSYSTEM": "1",
        "LANG": "C.UTF-8",
        "NO_PROXY": "127.0.0.1",
    }


def reuse_downloads(home):
    """Programs are still installed into this home, but from the packages that `scripts/test` fetched."""
    home.programs.mkdir(parents=True, exist_ok=True)
    (home.programs / "cache").symlink_to(TOOLS / "cache", target_is_directory=True)
