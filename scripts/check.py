"""Fetches what the tests need, then runs the linters, the type checkers and pytest.

With arguments it runs pytest alone and passes them on, in one process unless they include `-n`.
"""

import asyncio
import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

from dsh_atelier.base import programs
from dsh_atelier.editor import release

ROOT = Path(__file__).resolve().parent.parent
TOOLS = ROOT / ".tools"
STATIC_CHECKS = [
    "ruff check",
    "ruff format --check",
    "mypy",
    "lint-imports --no-logo",
    "npx --no -- biome ci --error-on-warnings",
    "npx --no -- tsc",
]
# Each worker runs DSH, VS Code and a browser, and the longest file leaves nothing for more of them to gain.
IN_PARALLEL = ["--numprocesses=logical", "--maxprocesses=6"]


def succeeds(program: str, *arguments: str) -> bool:
    print("$", program, *arguments, flush=True)
    # Windows finds `npm.cmd` only by its full name.
    return subprocess.call([shutil.which(program) or program, *arguments], cwd=ROOT) == 0


def fetch(package: str, version: str = "*") -> Path:
    prefix = TOOLS / package
    if not programs.is_installed(prefix):
        asyncio.run(programs.install(f"{package} {version}", prefix))
    return prefix if os.name == "nt" else prefix / "bin"


def provide(program: str, package: str) -> None:
    if not shutil.which(program):
        os.environ["PATH"] += f"{os.pathsep}{fetch(package)}"


def provide_chromium() -> bool:
    """The headless shell if we can get it, since the whole browser draws a window around each page."""
    if shutil.which("chromium-headless-shell"):
        return True
    release = Path("/etc/os-release")
    # Ubuntu's package of this name is a snap, which does not run in a container.
    if (
        release.exists()
        and "ID=debian" in release.read_text().split()
        and os.access("/var/lib/dpkg", os.W_OK)
    ):
        os.environ["DEBIAN_FRONTEND"] = "noninteractive"
        install = ("install", "-qqy", "--no-install-recommends", "chromium-headless-shell")
        if succeeds("apt-get", "update", "-qq") and succeeds("apt-get", *install):
            return True
    return bool(shutil.which("chromium")) or succeeds("playwright", "install", "--only-shell", "chromium")


def main(arguments: list[str]) -> bool:
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    # Where bootstrap.py puts it.
    os.environ["PATH"] += f"{os.pathsep}{TOOLS / 'uv' / 'bin'}"
    # Containers often set this. The tests start Python hundreds of times, and each would compile us anew.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    if sys.platform == "linux":
        provide("bwrap", "bubblewrap")
    fetch("git")
    provide("git-lfs", "git-lfs")
    fetch("pnpm", "10.*")
    # conda-forge has no code-server for Windows or Intel macOS.
    if sys.platform == "linux" or (sys.platform, platform.machine()) == ("darwin", "arm64"):
        fetch("code-server", f"=={release.VERSION}")
    if not provide_chromium():
        return False
    if not arguments:
        provide("npm", "nodejs")
        if not succeeds("npm", "ci", "--no-audit", "--no-fund", "--no-update-notifier"):
            return False
        failed = [check for check in STATIC_CHECKS if not succeeds(*check.split())]
        if failed:
            print("Failed:", "; ".join(failed))
            return False
    return succeeds("pytest", *(arguments or IN_PARALLEL))


if __name__ == "__main__":
    sys.exit(not main(sys.argv[1:]))
