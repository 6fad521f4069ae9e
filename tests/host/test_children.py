"""Work that is cancelled at the very moment when its child process starts."""

import asyncio
import os
import threading

import psutil
import pytest

from dsh_atelier.base.git import git
from dsh_atelier.base.store import Store
from dsh_atelier.worktrees.create import create_space
from dsh_atelier.worktrees.ready.commands import Command
from dsh_atelier.worktrees.ready.jobs import run_command
from dsh_atelier.worktrees.spaces import Spaces
from dsh_atelier.worktrees.start import Request
from rig.repos import CheckoutGate, add_hook, put
from rig.waiting import eventually

# Connecting a child's pipes takes the event loop several turns, and a cancel can come in any of them.
at_each_turn = pytest.mark.parametrize("turns", [1, 2, 4, 6, 8])


async def begin(work, turns):
    task = asyncio.create_task(work)
    for _ in range(turns):
        await asyncio.sleep(0)
    return task


async def cancel(task):
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task


@at_each_turn
def test_a_git_that_has_already_ended_keeps_its_exit_status(repo, turns, monkeypatch, caplog):
    late, pids, lost, waitpid = threading.Event(), [], [], os.waitpid

    def on_a_busy_machine(pid, options):
        """The thread that waits for the child gets no processor until after the cancel."""
        if threading.current_thread() is not threading.main_thread():
            pids.append(pid)
            late.wait(30)
        try:
            return waitpid(pid, options)
        except ChildProcessError:
            lost.append(pid)
            raise

    async def main():
        task = await begin(git(repo, "--version"), turns)
        eventually(lambda: pids and psutil.Process(pids[0]).status() == psutil.STATUS_ZOMBIE)
        cancelling = await begin(cancel(task), 2)
        late.set()
        await cancelling

    monkeypatch.setattr(os, "waitpid", on_a_busy_machine)
    asyncio.run(main())
    assert (caplog.messages, lost) == ([], [])


@at_each_turn
@pytest.mark.parametrize("by", ["a cancel", "the loop's end"])
def test_a_git_that_holds_a_lock_removes_it(repo, turns, by):
    put(repo, {"README.md": "changed\n"})
    gate = CheckoutGate(repo)
    add_hook(repo, "pre-commit", "exec .git/hooks/post-checkout")

    async def main():
        task = await begin(git(repo, "commit", "-am", "Held"), turns)
        gate.reached()
        assert (repo / ".git/index.lock").exists()
        if by == "a cancel":
            await cancel(task)

    asyncio.run(main())
    assert not (repo / ".git/index.lock").exists()
    assert gate.hook_has_ended()


def test_input_that_git_never_reads_does_no_harm(repo, caplog):
    async def main():
        unread = await begin(git(repo, "--version", stdin=bytes(1_000_000)), 1)
        eventually(lambda: set(psutil.Process().children()) <= before)
        return await unread, await git(repo, "stripspace", stdin=b"line \n" * 100_000)

    before = set(psutil.Process().children())
    version, stripped = asyncio.run(main())
    assert version.startswith("git version")
    assert stripped.split("\n") == ["line"] * 100_000
    assert caplog.messages == []


def test_a_command_ends_with_all_that_it_started(repo, home):
    spaces = Spaces(Store(home))
    space, _ = asyncio.run(create_space(spaces, repo, Request(), lambda _: None))
    gate = CheckoutGate(repo)
    command = Command("run", f"'{repo}/.git/hooks/post-checkout'", approved=True)

    async def main():
        task = await begin(run_command(spaces, space, command, print), 1)
        gate.reached()
        await cancel(task)

    asyncio.run(main())
    assert gate.hook_has_ended()
