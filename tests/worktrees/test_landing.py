"""Apply, merge, update, commit and their undo."""

import os
from pathlib import Path

import pytest
from hypothesis import given, settings

from dsh_atelier.base.errors import AtelierError
from rig.landing import refused
from rig.repos import (
    EDITS,
    add_hook,
    add_submodule,
    collect_garbage,
    commit,
    files_of,
    git,
    make_repo,
    numbered,
    put,
    scribble,
    snapshot,
)


@pytest.fixture
def repo(repo):
    commit(
        repo, {"lines.txt": numbered(), "old.txt": numbered(50), "tool.sh": "true\n", ".gitignore": ".env\n"}
    )
    return repo


def keep_busy(repo):
    """Unrelated work of every kind."""
    put(repo, {"app/main.py": "staged\n", "staged.txt": "new\n", "planned.txt": "x", ".env": "SECRET"})
    git(repo, "add", "app/main.py", "staged.txt")
    git(repo, "add", "-N", "planned.txt")
    put(repo, {"app/main.py": "staged\nand not\n", "notes.txt": "untracked\n"})


def test_apply_moves_every_kind_of_change_and_keeps_the_users_own(repo, new_task):
    task = new_task(repo)
    commit(task.path, {".github/new.yml": "a: b\n", "lines.txt": numbered(line2="task")})
    put(task.path, {"logo.bin": bytes(range(256)), "空 格/-n $(x).txt": "x", os.fsdecode(b"caf\xe9"): "y"})
    (task.path / "old.txt").rename(task.path / "renamed.txt")
    (task.path / "tool.sh").chmod(0o755)
    (task.path / "README.md").unlink()
    put(task.path, {"README.md/now-a-folder": "z"})
    (task.path / "link").symlink_to("tool.sh")
    keep_busy(repo)
    put(repo, {"lines.txt": numbered(line28="user")})
    (repo / "lines.txt").chmod(0o600)
    before, mine = snapshot(repo), files_of(repo)
    assert (task.changed()["renamed.txt"], len(task.changed())) == ("R", 10)

    assert "Applied 10 files" in task.apply()
    after = snapshot(repo)
    own = {
        path: mine[path]
        for path in mine
        if path.name in ("main.py", "staged.txt", "planned.txt", ".env", "notes.txt")
    }
    merged = {
        path: (numbered(line2="task", line28="user").encode(), False)
        for path in mine
        if path.name == "lines.txt"
    }
    assert after == before | {"files": files_of(task.path) | own | merged}
    assert (repo / "lines.txt").stat().st_mode & 0o777 == 0o600
    assert "nothing new" in task.apply()

    task.undo()
    assert snapshot(repo) == before


def test_a_conflict_touches_nothing_and_can_be_resolved_in_the_space(repo, new_task):
    task = new_task(repo)
    put(task.path, {"lines.txt": numbered(line5="task"), "fine.txt": "fine", "both.bin": b"\0task"})
    put(repo, {"lines.txt": numbered(line5="user", line25="more"), "both.bin": b"\0user"})
    assert refused(task.apply, repo, task) == ["both.bin", "lines.txt"]

    assert "both.bin, lines.txt" in task.resolve()
    assert "user\n=======\ntask" in (task.path / "lines.txt").read_text()
    assert (task.path / "both.bin").read_bytes() == b"\0task"
    assert refused(task.apply, repo, task) == refused(task.commit, repo, task) == ["lines.txt"]
    put(task.path, {"lines.txt": numbered(line5="both")})
    assert refused(task.apply, repo, task) == ["both.bin"]
    (repo / "both.bin").unlink()
    task.apply()
    put(task.path, {"lines.txt": numbered(line5="both", line25="more")})
    assert files_of(repo) == files_of(task.path)


@pytest.mark.parametrize("land", ["apply", "merge"])
def test_nothing_that_git_overlooks_is_overwritten(repo, new_task, land):
    task = new_task(repo)
    put(task.path, {".gitignore": "", ".env": "the agent's"})
    put(repo, {".env": "the user's"})
    assert refused(getattr(task, land), repo, task) == [".env"]

    (task.path / ".env").unlink()
    put(task.path, {"tool.sh": "task\n"})
    git(repo, "update-index", "--skip-worktree", "tool.sh")
    put(repo, {"tool.sh": "hidden edit\n"})
    assert refused(getattr(task, land), repo, task) == ["tool.sh"]


def test_no_write_goes_through_a_link_or_into_git(repo, new_task, folder):
    task = new_task(repo)
    put(folder, {"outside/keep": "x"})
    put(repo, {".git/info/exclude": "/out\n"})
    (repo / "out").symlink_to(folder / "outside")
    put(task.path, {"out/keep": "overwritten"})
    git(task.path, "add", "-f", "out")
    assert refused(task.apply, repo, task) == ["out"]
    assert (folder / "outside/keep").read_text() == "x"


@pytest.mark.parametrize("land", ["apply", "merge", "squash"])
@pytest.mark.parametrize("staged", [False, True])
def test_carried_work_is_not_applied_twice(repo, new_task, land, staged):
    put(repo, {"lines.txt": numbered(line5="carried"), "draft.txt": "draft\n"})
    if staged:
        git(repo, "add", ".")
    task = new_task(repo, carry=True)
    put(task.path, {"lines.txt": numbered(line5="carried, then improved"), "draft.txt": "draft\nfinished\n"})
    put(repo, {"lines.txt": numbered(line5="carried", line25="since")})
    before = snapshot(repo)
    task.apply() if land == "apply" else task.merge(squash=land == "squash")
    assert (repo / "lines.txt").read_text() == numbered(line5="carried, then improved", line25="since")
    assert (repo / "draft.txt").read_text() == "draft\nfinished\n"
    if land != "apply":
        assert git(repo, "status", "--porcelain") == " M lines.txt"
    git(repo, "gc", "-q", "--prune=now")
    task.undo()
    assert snapshot(repo) | {"worktrees": ""} == before | {"worktrees": ""}


def test_carried_work_that_the_user_discarded_is_applied(repo, new_task):
    put(repo, {"lines.txt": numbered(line5="carried"), "draft.txt": "draft\n"})
    task = new_task(repo, carry=True)
    git(repo, "stash", "-u")
    task.apply()
    assert files_of(repo) == files_of(task.path)


def test_applying_again_brings_only_what_is_new(repo, new_task):
    task = new_task(repo)
    put(task.path, {"lines.txt": numbered(line5="first"), "dropped.txt": "x"})
    task.apply()
    put(task.path, {"lines.txt": numbered(line5="second")})
    (task.path / "dropped.txt").unlink()
    task.apply()
    assert files_of(repo) == files_of(task.path)
    put(repo, {"lines.txt": "edited since\n"})
    assert refused(task.undo, repo, task) == ["lines.txt"]


@pytest.mark.parametrize("how", ["fast-forward", "merge", "squash"])
def test_merge_keeps_uncommitted_work_and_the_index_and_can_be_undone(repo, new_task, how):
    task = new_task(repo, new_branch="task")
    commit(task.path, {"lines.txt": numbered(line2="task"), "new.txt": "new"}, "Do the task")
    if how != "fast-forward":
        commit(repo, {"README.md": "moved on\n"})
    keep_busy(repo)
    put(repo, {"lines.txt": numbered(line15="staged")})
    git(repo, "add", "lines.txt")
    put(repo, {"lines.txt": numbered(line15="staged", line28="unstaged")})
    before, status = snapshot(repo), git(repo, "status", "--porcelain")
    assert task.review().landed == "open"

    task.merge(squash=how == "squash")
    assert git(repo, "status", "--porcelain") == status
    assert git(repo, "show", "HEAD:lines.txt") + "\n" == numbered(line2="task")
    assert git(repo, "show", ":lines.txt") + "\n" == numbered(line2="task", line15="staged")
    assert (repo / "lines.txt").read_text() == numbered(line2="task", line15="staged", line28="unstaged")
    assert len(git(repo, "log", "-1", "--format=%p").split()) == (2 if how == "merge" else 1)
    assert git(repo, "log", "-1", "--format=%s") == (
        "Merge task into main" if how == "merge" else "Do the task"
    )
    git(repo, "fsck", "--full")
    assert task.review().landed == "merged"

    task.undo()
    assert snapshot(repo) == before
    assert task.review().landed == "open"


def test_a_refused_merge_commits_nothing(repo, new_task):
    task = new_task(repo)
    put(task.path, {"lines.txt": numbered(line5="task")})
    put(repo, {"lines.txt": numbered(line5="user")})
    assert refused(task.merge, repo, task) == ["lines.txt"]
    git(repo, "commit", "-qam", "The user's")
    assert refused(task.merge, repo, task) == refused(task.update, repo, task) == ["lines.txt"]
    (repo / ".git/MERGE_HEAD").write_text(git(repo, "rev-parse", "feature"))
    with pytest.raises(AtelierError, match="middle of a merge"):
        task.apply()


def test_a_locked_index_takes_the_merge_back(repo, new_task):
    task = new_task(repo)
    put(task.path, {"new.txt": "new"})
    before = snapshot(repo), snapshot(task.path)
    (repo / ".git/index.lock").touch()
    with pytest.raises(AtelierError, match=r"index\.lock"):
        task.merge()
    assert (snapshot(repo), snapshot(task.path)) == before


def test_merge_into_a_branch_that_is_not_checked_out(repo, new_task):
    task = new_task(repo)
    put(task.path, {"new.txt": "new"})
    files, tip = files_of(repo), git(repo, "rev-parse", "feature")
    task.merge("feature", "Land it", reviewed=task.review("feature").version)
    assert (git(repo, "show", "feature:new.txt"), git(repo, "show", "feature:feature.txt")) == (
        "new",
        "feature",
    )
    assert files_of(repo) == files
    git(repo, "switch", "-q", "feature")
    with pytest.raises(AtelierError, match="switched since"):
        task.undo()
    git(repo, "switch", "-q", "main")
    task.undo()
    assert git(repo, "rev-parse", "feature") == tip
    with pytest.raises(AtelierError, match="no local branch"):
        task.merge("--force")


def test_work_goes_on_after_a_squash_and_a_squash_elsewhere_is_recognised(repo, new_task):
    task = new_task(repo, new_branch="task")
    commit(task.path, {"lines.txt": numbered(line5="one")})
    task.merge(squash=True)
    commit(task.path, {"lines.txt": numbered(line5="two")}, "Again")
    assert (task.review().ahead, task.review().landed) == (1, "open")
    task.merge(squash=True)
    assert ((repo / "lines.txt").read_text(), git(repo, "log", "-1", "--format=%B")) == (
        numbered(line5="two"),
        "Again\n",
    )

    other = new_task(repo, new_branch="other")
    commit(other.path, {"a.txt": "a\n"})
    commit(other.path, {"b.txt": "b\n"})
    git(repo, "merge", "--squash", "other")
    git(repo, "commit", "-qm", "Squashed by hand")
    assert other.review().landed == "merged"
    commit(repo, {"a.txt": "rewritten\n"})
    assert other.review().landed == "merged"


def test_update_keeps_the_spaces_work_and_shows_only_that(repo, new_task):
    task = new_task(repo)
    commit(repo, {"upstream.txt": "1"})
    assert task.review().behind == 1
    task.update()
    assert (task.changed(), task.review().landed) == ({}, "empty")
    commit(task.path, {"own.txt": "own"})
    put(task.path, {"lines.txt": numbered(line2="uncommitted")})
    commit(repo, {"lines.txt": numbered(line25="upstream")})
    task.update()
    assert (task.path / "lines.txt").read_text() == numbered(line2="uncommitted", line25="upstream")
    assert (task.changed(), task.review().behind) == ({"lines.txt": "M", "own.txt": "A"}, 0)


def test_commit_runs_hooks_only_when_asked_and_signs_as_the_user_does(repo, new_task):
    task = new_task(repo)
    add_hook(repo, "pre-commit", "echo no secrets please >&2; exit 1")
    put(task.path, {"new.txt": "new"})
    with pytest.raises(AtelierError, match="no secrets"):
        task.commit(hooks=True)
    git(repo, "config", "commit.gpgsign", "true")
    git(repo, "config", "gpg.program", "missing-gpg")
    with pytest.raises(AtelierError, match="gpg"):
        task.commit()
    git(repo, "config", "commit.gpgsign", "false")
    task.commit("添加 $(x)\n\nWhy")
    assert git(task.path, "log", "-1", "--format=%an %B") == "Test 添加 $(x)\n\nWhy\n"
    assert git(task.path, "status", "--porcelain") == ""


def test_what_cannot_move_is_listed(repo, new_task, folder):
    add_submodule(repo, make_repo(folder / "library"))
    task = new_task(repo)
    make_repo(task.path / "nested")
    put(task.path, {"lib/README.md": "edited", "new.txt": "x"})
    assert task.left_out() == {"nested/": "repository", "lib/": "submodule"}
    assert "Left in the task space: nested/, lib/" in task.apply()


def test_line_endings_follow_the_checkout(repo, new_task):
    commit(repo, {".gitattributes": "*.txt text eol=crlf\n"})
    task = new_task(repo)
    put(task.path, {"lines.txt": numbered(line2="task").replace("\n", "\r\n")})
    before = files_of(repo)
    assert task.review().files[0].added == 1
    task.apply()
    assert (repo / "lines.txt").read_bytes() == (task.path / "lines.txt").read_bytes()
    task.undo()
    assert files_of(repo) == before


def test_any_states_can_be_applied_rewound_and_undone(repo, new_task):
    @settings(max_examples=12)
    @given(EDITS, EDITS)
    def check(first, second):
        task, original = new_task(repo), files_of(repo)
        scribble(task.path, first)
        earlier, number = files_of(task.path), task.checkpoint()
        scribble(task.path, second)
        later = files_of(task.path)
        if "Applied" in task.apply():
            assert files_of(repo) == later
            task.undo()
        assert files_of(repo) == original
        task.rewind(number)
        assert files_of(task.path) == earlier
        if earlier != later:
            task.undo()
        assert files_of(task.path) == later

    check()


def test_a_checkpoint_outlives_gc_and_reading_writes_nothing_to_the_repository(repo, new_task):
    task = new_task(repo)
    put(task.path, {"draft.txt": "once staged", "untracked.txt": "never staged"})
    git(task.path, "add", "draft.txt")
    stored = files_of(repo / ".git")
    task.review()
    assert files_of(repo / ".git") == stored
    number = task.checkpoint()
    assert files_of(repo / ".git").keys() - stored.keys() == {Path("refs", f"atelier-{task.id}")}
    git(task.path, "reset", "-q", "--hard")
    collect_garbage(repo)
    task.rewind(number)
    assert (task.path / "draft.txt").read_text() == "once staged"
