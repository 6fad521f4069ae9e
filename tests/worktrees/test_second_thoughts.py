"""Landing after one side has discarded, rewound, undone or rewritten something."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dsh_atelier.base import files
from dsh_atelier.base.errors import AtelierError
from dsh_atelier.worktrees.landing.conflicts import ConflictError
from rig import cli
from rig.landing import has, lines, refused
from rig.model import write
from rig.repos import clone, commit, git, make_repo, numbered, put
from rig.waiting import eventually

LANDINGS = pytest.mark.parametrize("land", ["apply", "merge"])


@pytest.fixture
def repo(repo):
    commit(repo, {"lines.txt": numbered(), ".gitignore": ".env\n*.db\nbuild/\nnode_modules/\n"})
    return repo


@LANDINGS
def test_carried_work_that_the_agent_drops_stays_with_the_user(repo, new_task, land):
    put(repo, {"notes.txt": "precious"})
    lines(repo, line2="mine", line15="mine")
    task = new_task(repo, carry=True)
    lines(task.path, line2="mine", line15="mine", line20="task")
    task.apply()
    (task.path / "notes.txt").unlink()
    lines(task.path, line15="improved", line20="task", line29="task")
    getattr(task, land)()
    assert (repo / "notes.txt").read_text() == "precious"
    assert has(repo, line2="mine", line15="improved", line20="task", line29="task")


@LANDINGS
def test_applied_work_that_the_user_discards_comes_again(repo, new_task, land):
    task = new_task(repo)
    lines(task.path, line2="task", line15="task")
    task.apply()
    lines(repo, line15="tweaked", line29="user")
    assert refused(getattr(task, land), repo, task) == ["lines.txt"]
    lines(repo, line15="task", line29="user")
    lines(task.path, line2="task", line15="improved")
    assert "discarded are back in lines.txt" in getattr(task, land)()
    assert has(repo, line2="task", line15="improved", line29="user")


def test_whatever_each_side_discards_nobody_loses_an_edit(repo, new_task):
    some = st.sets(st.sampled_from([2, 9, 16, 23, 30]))

    @settings(max_examples=10)
    @given(some, some, some, st.sampled_from(["new", "new\nand more"]))
    def check(carried, user_keeps, task_keeps, text):
        def edits(numbers):
            return {f"line{number}": f"{text} {number}" for number in numbers & carried}

        lines(repo, **edits(carried))
        task = new_task(repo, carry=True)
        lines(repo, line5="user", **edits(user_keeps))
        lines(task.path, line12="task", **edits(task_keeps))
        task.apply()
        assert has(repo, line5="user", line12="task", **edits(user_keeps | task_keeps))

    check()


def test_apply_says_what_it_takes_back_and_cannot_be_undone_once_committed(repo, new_task):
    task = new_task(repo)
    lines(task.path, line2="task")
    task.apply()
    lines(task.path)
    put(task.path, {"new.txt": "new"})
    assert "takes back what the task had applied earlier to lines.txt" in task.apply()
    commit(repo, {"new.txt": "new"})
    with pytest.raises(ConflictError, match="committed since"):
        task.undo()


def test_a_rewound_resolution_is_a_conflict_again(repo, new_task):
    task = new_task(repo)
    lines(task.path, line2="task")
    lines(repo, line2="user", line29="user")
    task.resolve()
    task.rewind(0)
    with pytest.raises(ConflictError):
        task.apply()
    task.resolve()
    git(task.path, "checkout", "lines.txt")
    task.apply()
    assert has(repo, line2="user", line29="user")


@pytest.mark.parametrize("land", ["apply", "merge", "update"])
def test_editing_applied_work_that_the_user_committed_is_no_conflict(repo, new_task, land):
    task = new_task(repo)
    lines(task.path, line2="one")
    task.apply()
    commit(repo, {"lines.txt": numbered(line2="one", line29="user")})
    lines(task.path, line2="two")
    getattr(task, land)()
    assert has(task.path if land == "update" else repo, line2="two", line29="user")


@LANDINGS
def test_applied_work_follows_a_base_that_moves(repo, new_task, land):
    task = new_task(repo)
    lines(task.path, line2="one")
    task.apply()
    commit(repo, {"lines.txt": numbered(line29="upstream")})
    lines(repo, line2="one", line29="upstream")
    task.update()
    lines(task.path, line2="two", line29="upstream")
    getattr(task, land)()
    assert has(repo, line2="two", line29="upstream")


def test_applying_after_a_merge_of_a_task_that_began_on_a_remote_branch(repo, new_task, folder):
    mine = clone(repo, folder / "mine")
    task = new_task(mine, ref="origin/main", new_branch="task")
    lines(task.path, line2="one")
    task.merge()
    lines(task.path, line2="two")
    task.apply()
    assert has(mine, line2="two")


def test_undoing_a_squash_remembers_the_one_before(repo, new_task):
    task = new_task(repo)
    commit(repo, {"moved.txt": "on"})
    for name in ("first.txt", "second.txt"):
        put(task.path, {name: "x"})
        task.merge(squash=True)
    task.undo()
    (task.path / "first.txt").unlink()
    task.merge(squash=True)
    assert [(repo / name).exists() for name in ("first.txt", "second.txt")] == [False, True]


def test_a_commit_that_the_base_dropped_does_not_come_back(repo, new_task):
    commit(repo, {"leak.txt": "key"}, "Oops")
    task = new_task(repo)
    commit(task.path, {"new.txt": "new"}, "The task")
    git(repo, "reset", "--hard", "HEAD^")
    with pytest.raises(AtelierError, match="would bring it back"):
        task.merge()
    task.merge(squash=True)
    assert git(repo, "show", "--name-only", "--format=%B").split() == ["The", "task", "new.txt"]


def test_a_repository_that_allows_only_fast_forwards_gets_no_merge_commit(repo, new_task):
    task = new_task(repo)
    commit(task.path, {"new.txt": "new"})
    commit(repo, {"moved.txt": "on"})
    git(repo, "config", "merge.ff", "only")
    with pytest.raises(AtelierError, match="only fast-forwards"):
        task.merge()


@pytest.mark.parametrize("hooks", [False, True])
def test_a_copied_secret_is_not_committed_when_gitignore_is_rewritten(repo, new_task, hooks):
    put(repo, {".env": "SECRET"})
    task = new_task(repo)
    put(task.path, {".gitignore": "dist\n"})
    assert "Left in the task space: .env" in task.commit(hooks=hooks)
    assert git(task.path, "status", "--porcelain") == "?? .env"
    task.undo()
    assert git(task.path, "status", "--porcelain") == " M .gitignore\n?? .env"


def test_a_rewind_spares_what_was_ignored_then_and_what_the_base_has_gained(repo, new_task):
    task = new_task(repo)
    put(task.path, {"data/dev.db": "rows"})
    lines(task.path, line2="one")
    number = task.checkpoint()
    commit(repo, {"team.txt": "theirs", "lines.txt": numbered(line29="team")})
    task.update()
    put(task.path, {".gitignore": "dist\n", "later.txt": "x"})
    task.rewind(number)
    assert task.changed() == {"lines.txt": "M"}
    assert has(task.path, line2="one", line29="team")
    assert (task.path / "data/dev.db").read_text() == "rows"


def test_files_that_git_skips_are_named_and_stay_skipped(repo, new_task):
    git(repo, "update-index", "--skip-worktree", "lines.txt")
    lines(repo, line29="local")
    assert new_task(repo, carry=True).left_out() == {"lines.txt": "flagged"}
    task = new_task(repo)
    lines(task.path, line2="task")
    task.merge()
    assert has(repo, line2="task", line29="local")
    assert git(repo, "ls-files", "-v", "lines.txt") == "S lines.txt"


def test_unresolved_conflicts_are_not_applied(repo, new_task):
    task = new_task(repo)
    lines(task.path, line2="stashed")
    git(task.path, "stash")
    commit(task.path, {"lines.txt": numbered(line2="committed")})
    git(task.path, "stash", "pop", check=False)
    with pytest.raises(AtelierError, match="unresolved conflicts"):
        task.apply()


def test_a_repository_deep_in_a_build_folder_survives_removal(repo, new_task):
    task = new_task(repo)
    make_repo(task.path / "build/site")
    task.remove()
    task.restore()
    assert git(task.path / "build/site", "log", "--format=%s") == "Start"


def test_push_keeps_an_upstream_and_says_what_stayed(repo, new_task, folder):
    mine = clone(repo, folder / "mine")
    git(mine, "branch", "--track", "other-name", "origin/feature")
    task = new_task(mine, ref="other-name")
    put(task.path, {"draft.txt": "x"})
    summary = cli.report("space", "push", task.id)["summary"]
    assert summary.endswith("upstream, feature, is unchanged. Uncommitted work stays in the task space.")
    assert git(mine, "config", "branch.other-name.merge") == "refs/heads/feature"


def test_setup_runs_again_after_a_restore(dsh, chat, repo):
    setup = "mkdir node_modules && touch node_modules/made"
    put(repo, {".dsh-atelier.yml": f"setup: {setup}\n"})
    made, space = chat.enter() / "node_modules/made", chat.state["space"]
    cli.run("space", "setup", space, "--approve", setup, env=dsh.environment)
    dsh.route("worktrees/remove", space=space)
    dsh.route("worktrees/restore", space=space)
    assert not made.exists()
    chat.run()
    assert made.exists()
    for action in ("remove", "restore"):
        cli.report("space", action, space, env=dsh.environment)
    assert made.exists()


def test_a_deleted_space_returns_with_the_files_of_its_last_turn(chat):
    path = chat.enter()
    chat.run(write("draft.txt", "never staged"))
    eventually(lambda: len(chat.dsh.route("worktrees/review", space=chat.state["space"])["checkpoints"]) == 2)
    files.remove(path)
    assert "back as at checkpoint 1" in chat.run().told()
    assert (path / "draft.txt").read_text() == "never staged"


def test_a_deleted_space_is_not_rewound_past_a_later_commit(repo, new_task):
    task = new_task(repo)
    lines(task.path, line2="agent")
    task.checkpoint()
    lines(task.path, line2="agent", line29="user")
    task.commit()
    files.remove(task.path)
    task.restore()
    assert has(task.path, line2="agent", line29="user")
