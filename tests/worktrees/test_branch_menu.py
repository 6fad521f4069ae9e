"""The routes behind the branch menu."""

import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from rig.repos import clone, commit, files_of, git, put


@pytest.fixture
def copy(repo, folder):
    return clone(repo, folder / "clone")


@pytest.fixture
def menu(dsh, copy):
    return dsh.conversation(copy)


def test_the_list_follows_every_change(menu, copy):
    def listed_twice():
        # Old enough for the listing to be kept.
        for path in [copy / ".git/packed-refs", copy / ".git/refs", *(copy / ".git/refs").rglob("*")]:
            if path.stat().st_mtime > 1e9:
                os.utime(path, (0, path.stat().st_mtime - 1e9))
        first = menu.route("worktrees/branches")
        assert menu.route("worktrees/branches") == first
        return first

    assert listed_twice() == {"local": ["main"], "remote": ["origin/feature", "origin/main"]}
    git(copy, "branch", "深/a")
    assert listed_twice()["local"] == ["main", "深/a"]
    git(copy, "branch", "深/b")
    assert listed_twice()["local"] == ["main", "深/a", "深/b"]
    git(copy, "update-ref", "-d", "refs/remotes/origin/feature")
    assert listed_twice()["remote"] == ["origin/main"]


def test_a_new_file_is_dirt_even_where_status_hides_it(menu, copy):
    git(copy, "config", "status.showUntrackedFiles", "no")
    assert menu.route("worktrees/dirty") is False
    put(copy, {"new": "x"})
    assert menu.route("worktrees/dirty") is True


def test_pull_fast_forwards_around_unrelated_work(menu, repo, copy):
    tip = commit(repo, {"news": "x"})
    git(repo, "branch", "fresh")
    put(copy, {"README.md": "mine"})
    result = menu.route("worktrees/pull")
    assert (result["ok"], result["summary"]["en"]) == (True, "Fetched. Fast-forwarded main by 1 commit.")
    assert git(copy, "rev-parse", "HEAD") == tip
    assert (copy / "README.md").read_text() == "mine"
    assert "origin/fresh" in menu.route("worktrees/branches")["remote"]


def ignore_and_write(copy):
    put(copy, {".git/info/exclude": "news\n", "news": "secret"})


@pytest.mark.parametrize(
    ("prepare", "cause"),
    [
        (lambda copy: commit(copy, {"mine": "x"}), "diverged from origin/main (1 ahead, 1 behind)"),
        (lambda copy: put(copy, {"README.md": "mine"}), "README.md"),
        (ignore_and_write, "news"),
        (lambda copy: git(copy, "switch", "-q", "--detach"), "No branch is checked out"),
        (lambda copy: git(copy, "switch", "-qc", "mine"), "no upstream"),
        (lambda copy: git(copy, "remote", "remove", "origin"), "no remote"),
    ],
)
def test_pull_moves_nothing_when_that_is_not_safe(menu, repo, copy, prepare, cause):
    commit(repo, {"news": "x", "README.md": "theirs"})
    git(copy, "config", "merge.autoStash", "true")
    prepare(copy)
    before = git(copy, "rev-parse", "HEAD"), files_of(copy)
    assert cause in menu.route("worktrees/pull")["summary"]["en"]
    assert (git(copy, "rev-parse", "HEAD"), files_of(copy)) == before


def test_pull_never_asks_for_a_password(menu, copy, folder):
    class WantsLogin(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="git"')
            self.end_headers()

    put(folder, {"ask": f"#!/bin/sh\ntouch '{folder}/asked'\n"})
    (folder / "ask").chmod(0o755)
    git(copy, "config", "core.askPass", folder / "ask")
    with HTTPServer(("127.0.0.1", 0), WantsLogin) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        git(copy, "remote", "set-url", "origin", f"http://127.0.0.1:{server.server_port}/shop.git")
        result = menu.route("worktrees/pull")
        server.shutdown()
    assert not result["ok"]
    assert "could not read Username" in result["summary"]["en"]
    assert not (folder / "asked").exists()
