"""Installs the locked Python environment into `.venv`, fetching uv if need be. Needs only Python.

`bootstrap.py run ARGS` then starts dsh-atelier, and `bootstrap.py test ARGS` starts the checks.
"""

from __future__ import annotations

import importlib.util
import json
import os
import shutil
import signal
import subprocess
import sys
import urllib.request
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TOOLS = ROOT / ".tools"
VENV_PROGRAMS = ROOT / ".venv" / ("Scripts" if os.name == "nt" else "bin")


def find_uv() -> str:
    ours = TOOLS / "uv"
    search = os.pathsep.join([str(ours / "bin"), *os.get_exec_path()])
    if not shutil.which("uv", path=search):
        print("Fetching uv…", file=sys.stderr)
        install = [
            "install",
            "--quiet",
            "--disable-pip-version-check",
            "--upgrade",
            "--target",
            str(ours),
            "uv",
        ]
        subprocess.run([sys.executable, *pip(), *install], check=True)
    return shutil.which("uv", path=search) or sys.exit(f"uv was not installed in {ours}.")


def pip() -> list[str]:
    if importlib.util.find_spec("pip"):
        return ["-m", "pip"]
    # Debian and Ubuntu ship Python without pip, which can run from inside its wheel.
    with urllib.request.urlopen("https://pypi.org/pypi/pip/json") as answer:
        url = next(file["url"] for file in json.load(answer)["urls"] if file["url"].endswith(".whl"))
    TOOLS.mkdir(exist_ok=True)
    urllib.request.urlretrieve(url, TOOLS / "pip.whl")
    return [str(TOOLS / "pip.whl" / "pip")]


def main(task: str, *arguments: str) -> None:
    groups = ["--no-dev", "--inexact"] if task == "run" else []
    # The environment is not activated: the agent's shell would inherit it.
    environment = {name: value for name, value in os.environ.items() if name != "VIRTUAL_ENV"}
    environment["UV_PROJECT_ENVIRONMENT"] = str(ROOT / ".venv")
    quiet = ["--quiet"] if VENV_PROGRAMS.exists() else []
    sync = [find_uv(), "sync", "--frozen", "--compile-bytecode", *quiet, *groups]
    subprocess.run(sync, cwd=ROOT, env=environment, check=True)

    program = ["-P", "-m", "dsh_atelier"] if task == "run" else [str(ROOT / "scripts" / "check.py")]
    command = [str(VENV_PROGRAMS / "python"), *program, *arguments]
    if os.name != "nt":
        os.execv(command[0], command)
    # Windows cannot replace a process. Ctrl-C reaches the child too, and we wait for it.
    signal.signal(signal.SIGINT, lambda *_: None)
    sys.exit(subprocess.call(command))


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except subprocess.CalledProcessError as error:
        sys.exit(error.returncode)
