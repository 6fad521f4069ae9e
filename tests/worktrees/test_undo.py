"""Undo and Cancel are whole, or say why not."""

import asyncio

import pytest

from dsh_atelier.worktrees import lifecycle
from dsh_atelier.worktrees.landing import merge
from dsh_atelier.worktrees.landing.commit import commit as commit_files
from rig import cli
from rig.landing import has, lines, refusal, refused, sign_with
from rig.repos import CheckoutGate, add_hook, clone, commit, git, numbered, put, snapshot


@pytest.fixture
def repo(repo):
    commit(repo, {"lines.txt": numbered()})
    return repo


@pytest.fixture
def remote(repo, folder):
    git(repo, "remote", "add", "-f", "origin", clone(repo, folder / "remote.git", "--bare"))
    return folder / "remote.git"


def cancelled(work, when):
    """Cancel `work(report)` at the first step that `when` holds for. None if that took it back."""

    async def run():
        task = asyncio.ensure_future(work(lambda progress: when(progress) and task.cancel()))
        await asyncio.wait([task])
        return None if task.cancelled() else task.result()

    return asyncio.run(run())


def cancelled_at(gate, work):
    async def run():
        task = asyncio.ensure_future(work)
        await asyncio.to_thread(gate.reached)
        task.cancel()
        await asyncio.wait([task])
        return None if task.cancelled() else task.result()

    return asyncio.run(run())


def test_an_undo_takes_applied_work_out_of_the_index_too(repo, new_task):
    task = new_task(repo)
    lines(task.path, line2="task")
    put(task.path, {"new.txt": "x"})
    (task.path / "README.md").unlink()
    lines(repo, line20="user")
    task.apply()
    git(repo, "add", "-A")
    task.undo()
    assert git(repo, "status", "--porcelain") == "M  lines.txt"
    assert has(repo, line20="user")


def test_an_undo_refuses_work_that_is_staged_in_part_and_leaves_what_was_staged_before(repo, new_task):
    task = new_task(repo)
    lines(task.path, line2="task", line10="task")
    lines(repo, line20="staged")
    git(repo, "add", "-A")
    lines(repo, line20="staged", line28="not")
    before = snapshot(repo)
    task.apply()
    task.undo()
    assert snapshot(repo) == before
    task.apply()
    applied = (repo / "lines.txt").read_text()
    lines(repo, line2="task")
    git(repo, "add", "-A")
    put(repo, {"lines.txt": applied})
    assert refused(task.undo, repo, task) == ["lines.txt"]


def test_a_commit_is_undone_on_the_branch_that_it_was_given(repo, new_task):
    task = new_task(repo)
    lines(task.path, line2="task")
    task.apply()
    task.commit()
    task.branch("named")
    assert [task.undo(), task.undo()] == ["Undid the last commit.", "Undid the last apply."]
    assert git(task.path, "status", "--porcelain", "--branch") == "## named\n M lines.txt"
    assert has(repo)


def test_an_entry_that_history_has_gone_past_does_not_block_an_earlier_one(repo, new_task):
    task = new_task(repo)
    lines(task.path, line2="task")
    task.apply()
    task.commit()
    later = commit(task.path, {"later.txt": "by the agent"})
    history = cli.report("space", "history", task.id)
    assert [(each["kind"], bool(each["obstacle"])) for each in history] == [
        ("commit", True),
        ("apply", False),
    ]
    assert "has moved" in cli.refusal("space", "undo", task.id, str(history[0]["number"]))
    assert task.undo() == "Undid an earlier apply. The later commit stays."
    assert (has(repo), git(task.path, "rev-parse", "HEAD")) == (True, later)


def test_a_commit_that_was_merged_stays_with_its_merge(repo, new_task):
    task = new_task(repo)
    lines(task.path, line2="task")
    task.merge()
    commit(repo, {"later.txt": "x"})
    assert "main has moved" in refusal(task.undo, repo, task.path)


def test_what_was_pushed_is_undone_only_on_demand(repo, new_task, remote):
    task = new_task(repo, new_branch="task")
    lines(task.path, line2="task")
    task.commit()
    task.push()
    task.merge()
    assert [each.pushed_to for each in task.undoable()] == [None, None]
    git(repo, "push", "-q", "origin", "main")
    assert "pushed to origin/main" in refusal(task.undo, repo)
    cli.report("space", "undo", task.id, "--force")
    assert has(repo)
    assert "This commit has been pushed" in refusal(task.undo, task.path)


def test_a_commit_that_a_hook_rejects_leaves_the_index_as_it_was(repo, new_task):
    task = new_task(repo)
    lines(task.path, line2="staged")
    put(task.path, {"planned.txt": "x", "new.txt": "x"})
    git(task.path, "add", "lines.txt")
    git(task.path, "add", "-N", "planned.txt")
    lines(task.path, line2="staged", line9="not")
    add_hook(repo, "pre-commit", "git rm -q --cached README.md; echo no >&2; exit 1")
    status = git(task.path, "status", "--porcelain=v2")
    assert refusal(lambda: task.commit(hooks=True), task.path) == "git: no"
    assert git(task.path, "status", "--porcelain=v2") == status

    add_hook(repo, "pre-commit", "echo formatted > new.txt; git add new.txt")
    assert "The hooks changed new.txt" in task.commit(hooks=True)


@pytest.mark.parametrize("in_time", [True, False])
def test_a_cancelled_merge_is_taken_back_or_says_that_it_is_done(repo, spaces, new_task, in_time):
    task = new_task(repo)
    lines(task.path, line2="task")
    sign_with(repo, "true")
    before = snapshot(repo), snapshot(task.path)

    def work(report):
        return lifecycle.act(
            spaces, task.id, lambda bench: merge.merge(spaces, bench, None, None, squash=False), report
        )

    said = cancelled(work, lambda progress: progress.cancellable == in_time)
    if in_time:
        assert (said, (snapshot(repo), snapshot(task.path))) == (None, before)
    else:
        assert said.en.startswith("It was too late to cancel. Merged")
        assert (has(repo, line2="task"), git(task.path, "status", "--porcelain")) == (True, "")


@pytest.mark.parametrize("in_time", [True, False])
def test_a_cancelled_removal_or_restore_is_taken_back_or_says_that_it_is_done(
    repo, spaces, new_task, in_time
):
    task = new_task(repo)
    for action, was_there in ((lifecycle.remove_space, True), (lifecycle.restore_space, False)):
        if not was_there and task.path.exists():
            task.remove()
        said = cancelled(
            lambda report, action=action: action(spaces, task.id, report),
            lambda progress: progress.cancellable == in_time,
        )
        assert (said is None) == (task.path.exists() == was_there) == in_time
        assert in_time or "too late" in said.en


@pytest.mark.parametrize("hook", ["pre-commit", "post-commit"])
def test_a_commit_that_is_cancelled_during_a_hook(repo, spaces, new_task, hook):
    task = new_task(repo)
    lines(task.path, line2="task")
    work = lifecycle.act(spaces, task.id, lambda bench: commit_files(bench, "Work", hooks=True))
    said = cancelled_at(CheckoutGate(repo, hook), work)
    if hook == "pre-commit":
        assert (said, git(task.path, "status", "--porcelain")) == (None, " M lines.txt")
    else:
        assert ("too late" in said.en, task.undo()) == (True, "Undid the last commit.")


@pytest.mark.parametrize("hook", ["pre-receive", "post-receive"])
def test_a_cancelled_push_asks_the_remote_how_far_it_got(repo, spaces, new_task, remote, hook):
    task = new_task(repo, new_branch="task")
    commit(task.path, {"new.txt": "x"})
    pushed = cancelled_at(CheckoutGate(remote, hook), lifecycle.push_space(spaces, task.id, lambda _: None))
    assert bool(pushed and "too late" in pushed.summary.en) == (hook == "post-receive")
    assert bool(git(remote, "branch", "--list", "task")) == (hook == "post-receive")
