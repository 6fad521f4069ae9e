"""All of a space or none of it, whatever else is going on."""

import asyncio
import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from dsh_atelier.base.errors import AtelierError
from dsh_atelier.worktrees.repository import find_repository
from rig import cli
from rig.dsh import COMMAND
from rig.repos import CheckoutGate, break_checkouts, clone, git, put, snapshot


@pytest.mark.parametrize("request_", [{"new_branch": "task"}, {"ref": "origin/feature"}, {}])
def test_a_failed_checkout_leaves_nothing(repo, folder, home, spaces, new_space, request_):
    copy = clone(repo, folder / "clone")
    break_checkouts(copy)
    before = snapshot(copy)
    with pytest.raises(AtelierError, match="the filter broke"):
        new_space(copy, **request_)
    assert snapshot(copy) == before
    assert (spaces.all(), list(home.worktrees.iterdir())) == ({}, [])


def test_a_failure_keeps_the_users_own_branch(repo, new_space):
    break_checkouts(repo)
    before = snapshot(repo)
    with pytest.raises(AtelierError):
        new_space(repo, ref="feature")
    assert snapshot(repo) == before


def start_creating(repo):
    gate = CheckoutGate(repo)
    command = [*COMMAND, "space", "new", "--repo", repo, "--branch", "task"]
    process = subprocess.Popen(command, stderr=subprocess.DEVNULL)
    gate.reached()
    return process, gate


@pytest.mark.parametrize("signal", [2, 15])
def test_an_interrupt_rolls_back_and_ends_the_hook(repo, home, signal):
    before = snapshot(repo)
    process, gate = start_creating(repo)
    process.send_signal(signal)
    assert process.wait(timeout=30) != 0
    assert gate.hook_has_ended()
    assert snapshot(repo) == before
    assert list(home.worktrees.iterdir()) == []


def test_what_a_killed_process_left_is_cleared_by_the_next(repo, new_space):
    process, gate = start_creating(repo)
    process.kill()
    process.wait()
    gate.open()
    assert cli.report("space", "list") == []
    space = new_space(repo, new_branch="task")
    assert list(space.path.parent.iterdir()) == [space.path]


def test_parallel_processes_all_succeed(repo, folder):
    names = [f"part-{number}" for number in range(6)]
    for name in names:
        git(repo, "branch", name)
    copy = clone(repo, folder / "clone")
    with ThreadPoolExecutor(6) as pool:
        made = list(pool.map(lambda name: cli.run("space", "new", "--json", "--from", name, cwd=copy), names))
    assert [done.stderr for done in made] == [""] * 6
    assert [json.loads(done.stdout)["branch"] for done in made] == names
    assert len(git(copy, "config", "--get-regexp", r"^branch\.part-.*\.merge$").splitlines()) == 6


def test_reading_never_takes_the_users_index_lock(repo, new_space):
    # The same bytes with a new time stamp: a plain `git status` would now rewrite the index.
    put(repo, {"README.md": "hello\n"})
    index = (repo / ".git" / "index").stat()

    async def is_dirty():
        return await (await find_repository(repo)).is_dirty()

    assert not asyncio.run(is_dirty())
    new_space(repo, carry=True)
    after = (repo / ".git" / "index").stat()
    assert (after.st_ino, after.st_mtime_ns) == (index.st_ino, index.st_mtime_ns)
