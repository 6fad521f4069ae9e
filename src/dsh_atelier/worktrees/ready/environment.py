"""A space's ports, and caches that its agent may write."""

import itertools
import shutil
import sys
from pathlib import Path

from dsh_atelier.base.paths import Home
from dsh_atelier.base.ports import is_free
from dsh_atelier.worktrees.repository import key_of
from dsh_atelier.worktrees.spaces import Space, Spaces

PORTS_PER_SPACE = 10
# Below the ports that systems hand out by themselves.
_FIRST_PORT = 11_000
_CACHES = {
    "npm_config_cache": "npm",
    "pnpm_config_store_dir": "pnpm",
    "YARN_CACHE_FOLDER": "yarn",
    "BUN_INSTALL_CACHE_DIR": "bun",
    "UV_CACHE_DIR": "uv",
    "PIP_CACHE_DIR": "pip",
    "GOCACHE": "go-build",
    "GOMODCACHE": "go-mod",
}


def free_ports(spaces: Spaces) -> int:
    """The first of a range that no space has. Record the space in the same transaction."""
    taken = {space.port for space in spaces.all().values()}
    starts = (port for port in itertools.count(_FIRST_PORT, PORTS_PER_SPACE) if port not in taken)
    return next(port for port in starts if port > 65_000 or is_free(port))


def space_variables(space: Space) -> dict[str, str]:
    return {
        "ATELIER_SPACE": str(space.path),
        "ATELIER_SOURCE": str(space.source),
        "ATELIER_PORT": str(space.port),
        "ATELIER_LAST_PORT": str(space.port + PORTS_PER_SPACE - 1),
        "PORT": str(space.port),
        # Through a hard link, an edit in the space would change the cache's copy.
        "UV_LINK_MODE": "clone" if sys.platform == "darwin" else "copy",
        "pnpm_config_package_import_method": "clone-or-copy",
    }


def make_cache(home: Home, space: Space) -> Path:
    """One for a repository's spaces. A sandbox that opens only one folder gets it inside the space."""
    if sys.platform == "darwin" or shutil.which("bwrap"):
        folder = home.state / "caches" / key_of(space.common_dir)
        folder.mkdir(parents=True, exist_ok=True)
    elif not (folder := space.path / ".atelier-cache").exists():
        folder.mkdir()
        (folder / ".gitignore").write_text("*\n")
    return folder


def cache_variables(cache: Path) -> dict[str, str]:
    return {variable: str(cache / name) for variable, name in _CACHES.items()}
