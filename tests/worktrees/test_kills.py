"""A kill before each step of an action, and then the next start."""

import asyncio
import itertools
import subprocess
import sys
from pathlib import Path

import pytest

from dsh_atelier.worktrees.lifecycle import recover
from dsh_atelier.worktrees.ready.warming import warm
from rig.repos import commit, files_of, git, numbered, put, snapshot

DYING = Path(__file__).parents[1] / "rig" / "dying.py"


def kills(spaces, *arguments):
    """Yields after each kill and the recovery from it, until the command gets through."""
    for number in itertools.count(1):
        command = [sys.executable, "-P", DYING, str(number), "space", *arguments]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
        if done.returncode == 0:
            assert number > 4, "too few steps were seen"
            return
        assert done.returncode == 99, done.stderr
        asyncio.run(recover(spaces))
        yield


@pytest.fixture
def task(repo, new_task):
    commit(repo, {"lines.txt": numbered(), ".gitignore": ".env\n"})
    task = new_task(repo, new_branch="task")
    (task.path / "README.md").unlink()
    put(task.path, {"lines.txt": numbered(line2="task"), "new/file.txt": "new"})
    put(repo, {"lines.txt": numbered(line15="staged")})
    git(repo, "add", "lines.txt")
    put(repo, {"lines.txt": numbered(line15="staged", line28="unstaged")})
    return task


@pytest.mark.parametrize("action", ["apply", "merge"])
def test_landing_is_whole_or_not_at_all(repo, spaces, task, action):
    task.commit()
    before = snapshot(repo)
    getattr(task, action)()
    after = snapshot(repo)
    task.undo()
    for _ in kills(spaces, action, task.id):
        if snapshot(repo) == after:
            task.undo()
        assert snapshot(repo) == before
    assert snapshot(repo) == after


def test_an_undo_is_finished_or_not_begun(repo, spaces, task):
    before = snapshot(repo)
    task.apply()
    after = snapshot(repo)
    for _ in kills(spaces, "undo", task.id):
        if snapshot(repo) == before:
            task.apply()
        assert snapshot(repo) == after
    assert snapshot(repo) == before


@pytest.mark.parametrize("action", ["remove", "restore"])
def test_removing_and_restoring_lose_nothing(repo, spaces, task, action):
    git(task.path, "add", "new")
    put(task.path, {".env": "SECRET"})
    before = files_of(task.path), git(task.path, "status", "--porcelain=v2", "--branch")
    if action == "restore":
        task.remove()
    for _ in kills(spaces, action, task.id):
        assert task.path.exists() != spaces.is_removed(task.space)
        assert len(git(repo, "worktree", "list").splitlines()) == 1 + task.path.exists()
        task.restore()
        assert (files_of(task.path), git(task.path, "status", "--porcelain=v2", "--branch")) == before
        if action == "restore":
            task.remove()
    assert not [*(repo / ".git").glob("atelier-*")]


@pytest.mark.parametrize("spare", [False, True])
def test_creation_leaves_nothing_behind(repo, spaces, spare, monkeypatch):
    monkeypatch.setattr("dsh_atelier.worktrees.ready.warming._settle_index", lambda _: asyncio.sleep(0))
    put(repo, {"draft.txt": "carried"})
    before = snapshot(repo)

    def prepare():
        if spare:
            assert asyncio.run(warm(spaces, repo / ".git", git(repo, "rev-parse", "HEAD"))) is None

    prepare()
    for _ in kills(spaces, "new", "--repo", repo, "--branch", "task", *([] if spare else ["--carry"])):
        assert (snapshot(repo), spaces.all(), [*spaces.home.worktrees.glob("shop/*/*")]) == (before, {}, [])
        prepare()
