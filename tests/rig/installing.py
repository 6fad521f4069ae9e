"""This project as a stranger gets it, and what it must then be able to do."""

import json
import os
import shutil
import subprocess
from pathlib import Path

from rig.model import bash, tool, write
from rig.repos import git, put

ROOT = Path(__file__).parents[2]
UV = shutil.which("uv") or shutil.which("uv", path=ROOT / ".tools" / "uv" / "bin")
# Asked before any test has changed HOME. Without the real cache each run would download DSH again.
UV_CACHE = {"UV_CACHE_DIR": subprocess.check_output([UV, "cache", "dir"], encoding="utf-8").strip()}


def publish(folder):
    """A git repository of the working tree as it is now. Returns its URL."""
    shutil.copytree(ROOT / "src", folder / "src")
    for file in filter(Path.is_file, ROOT.iterdir()):
        if file.name != ".git":
            shutil.copy(file, folder)
    for arguments in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Release"]):
        git(folder, *arguments)
    return f"git+{folder.as_uri()}"


def ordinary_user(*mounts):
    """A command's prefix. As root, or with bubblewrap's mounts, it runs as user 1000 with no privilege."""
    if not mounts and not (hasattr(os, "geteuid") and os.geteuid() == 0):
        return []
    user = ["--unshare-user", "--uid", "1000", "--gid", "1000", "--die-with-parent"]
    return ["bwrap", *user, "--dev-bind", "/", "/", *map(str, mounts), "--"]


def other_plugin(profile, name, code="export function apply() {}"):
    """Somebody else's bundle, switched on in a profile."""
    manifest = {"name": name, "version": "1.0.0", "type": "module", "main": "index.js"}
    put(
        profile / "node_modules" / name,
        {
            "package.json": json.dumps(manifest | {"dsh": {"bundle": {"patch": "./patch.yml"}}}),
            "patch.yml": json.dumps([{"insert": [{"id": name, "name": name}]}]),
            "index.js": code,
        },
    )
    listed = json.loads((profile / "package.json").read_bytes())
    listed["dsh"]["profile"]["bundles"].append(name)
    (profile / "package.json").write_text(json.dumps(listed, indent=2) + "\n")


def do_the_main_job(dsh, repo):
    """Work in a task space, and fail to write the main checkout. Returns the conversation."""
    chat = dsh.conversation(repo)
    shell = bash(f"touch made '{repo}/leak'")
    if os.name == "nt":
        shell = tool("pwsh", description="Run a command", command=f"New-Item made; New-Item '{repo}/leak'")
    chat.arm(new_branch="任务").run(write("笔记 1.txt"), shell)
    assert [(chat.path / name).exists() for name in ("笔记 1.txt", "made")] == [True, True]
    assert git(repo, "status", "--porcelain") == ""
    return chat
