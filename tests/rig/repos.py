"""Real repositories."""

import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

from hypothesis import strategies as st


def git(folder, *arguments, check=True):
    done = subprocess.run(["git", "-C", folder, *arguments], capture_output=True, check=False)
    assert done.returncode == 0 or not check, done.stderr
    return os.fsdecode(done.stdout).removesuffix("\n")


def put(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())


def commit(folder, files, message="Change"):
    put(folder, files)
    git(folder, "add", "--", *files)
    git(folder, "commit", "-qm", message)
    return git(folder, "rev-parse", "HEAD")


def make_repo(folder, *options):
    """On `main`, with a branch `feature` one commit ahead."""
    folder.mkdir(parents=True)
    git(folder, "init", "-q", *options)
    commit(folder, {"README.md": "hello\n", "app/main.py": "print(1)\n"}, "Start")
    git(folder, "switch", "-qc", "feature")
    commit(folder, {"feature.txt": "feature\n"}, "Add a feature")
    git(folder, "switch", "-q", "main")
    return folder


def clone(source, folder, *options):
    git(source, "clone", "-q", *options, source, folder)
    return folder


def add_hook(repo, name, script):
    hook = Path(git(repo, "rev-parse", "--absolute-git-dir"), "hooks", name)
    put(hook.parent, {name: f"#!/bin/sh\n{script}\n"})
    hook.chmod(0o755)
    return hook


def files_of(top):
    """Every file outside git's own folders: its bytes or link target, and whether it is executable."""
    found = {}
    for folder, folders, names in os.walk(top):
        folders[:] = [name for name in folders if name != ".git"]
        for path in (Path(folder, name) for name in [*names, *folders] if name != ".git"):
            if path.is_symlink():
                found[path.relative_to(top)] = path.readlink()
            elif path.is_file():
                found[path.relative_to(top)] = (path.read_bytes(), bool(path.stat().st_mode & 0o100))
    return found


def snapshot(repo):
    """All that a user could notice of a repository."""
    return {
        "files": files_of(repo),
        "index": git(repo, "ls-files", "--stage", "-v"),
        # Without the refs by which we keep commits from being pruned.
        "refs": [line for line in git(repo, "for-each-ref").split("\n") if "\trefs/atelier-" not in line],
        "worktrees": git(repo, "worktree", "list", "--porcelain"),
        "config": git(repo, "config", "--local", "--list"),
    }


def break_checkouts(repo):
    """Make every new checkout fail. Returns the cure."""
    put(repo, {".git/info/attributes": "README.md filter=broken\n"})
    for key, value in {
        "smudge": "echo the filter broke >&2; exit 1",
        "clean": "cat",
        "required": "true",
    }.items():
        git(repo, "config", f"filter.broken.{key}", value)
    return (repo / ".git/info/attributes").unlink


class CheckoutGate:
    """Holds git in a hook, by default that of a new checkout, until the test lets it go."""

    def __init__(self, repo, hook="post-checkout"):
        self._server = socket.create_server(("127.0.0.1", 0))
        self._server.settimeout(60)
        wait = f"import socket; socket.create_connection({self._server.getsockname()}).recv(1)"
        self._hook = add_hook(repo, hook, f'"{Path(sys.executable).as_posix()}" -c "{wait}"')

    def reached(self):
        self._held, _ = self._server.accept()
        self._server.close()
        self._hook.unlink()

    def hook_has_ended(self):
        self._held.settimeout(30)
        with self._held:
            return self._held.recv(1) == b""

    def open(self):
        self._held.close()


def numbered(count=30, **changes):
    """Lines that are far enough apart to merge, with `line3="x"` changing the third."""
    return "".join(f"{changes.get(f'line{number}', number)}\n" for number in range(1, count + 1))


def collect_garbage(repo):
    git(repo, "reflog", "expire", "--expire=now", "--all")
    git(repo, "gc", "-q", "--prune=now")


def add_submodule(repo, library, path="lib"):
    git(repo, "submodule", "add", "-q", library, path)
    git(repo, "commit", "-qm", "Add a submodule")


_NAMES = st.sampled_from(["a", "a/b", "a/b/c", "d/e", ".f/g", "README.md", "app", "app/main.py"])
EDITS = st.lists(st.tuples(_NAMES, st.sampled_from(["one", "two", "link", "run", "gone"])), max_size=6)


def scribble(top, edits):
    for name, kind in edits:
        for path in (*reversed((top / name).relative_to(top).parents[:-1]), name):
            if (top / path).is_symlink() or (top / path).is_file():
                (top / path).unlink()
        shutil.rmtree(top / name, ignore_errors=True)
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        if kind == "link":
            (top / name).symlink_to("..")
        elif kind != "gone":
            (top / name).write_text(f"{kind}\n")
            (top / name).chmod(0o755 if kind == "run" else 0o644)
