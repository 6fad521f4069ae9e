"""A space's records through garbage collection, damage, a lost store and a moved repository."""

import os
import random

import pytest

from dsh_atelier.base import files
from dsh_atelier.base.store import Store
from dsh_atelier.worktrees.review import snapshot as snapshots
from rig import cli
from rig.landing import has, lines
from rig.repos import add_submodule, collect_garbage, commit, git, make_repo, numbered, put


@pytest.fixture
def repo(repo):
    commit(repo, {"lines.txt": numbered()})
    return repo


def noise(seed, size=1_500_000):
    return random.Random(seed).randbytes(size)


def test_checkpoints_outlive_an_amended_base_and_a_rebase(repo, new_task):
    commit(repo, {"folder/wip.txt": "wip"})
    task = new_task(repo)
    commit(task.path, {"lines.txt": numbered(line2="task")})
    first = task.checkpoint()
    put(repo, {"folder/wip.txt": "final"})
    git(repo, "commit", "-qa", "--amend", "-m", "Final")
    git(task.path, "rebase", "-q", "--onto", "main", "HEAD^")
    collect_garbage(repo)
    lines(task.path, line2="later")
    assert task.checkpoint() == first + 1
    assert "+task" in cli.run("space", "diff", task.id, "--checkpoint", str(first)).stdout
    task.rewind(first)
    assert has(task.path, line2="task")


def test_a_squash_is_remembered_after_the_task_was_rewritten_and_pruned(repo, new_task):
    task = new_task(repo)
    commit(task.path, {"lines.txt": numbered(line2="one")})
    task.merge(squash=True)
    put(task.path, {"new.txt": "x"})
    git(task.path, "add", "new.txt")
    git(task.path, "commit", "-q", "--amend", "-m", "Amended")
    collect_garbage(repo)
    task.merge(squash=True)
    collect_garbage(repo)
    task.undo()
    task.undo()
    assert (has(repo), git(repo, "status", "--porcelain")) == (True, "")


def test_checkpoints_go_on_where_git_has_pruned_their_past(repo, new_task):
    commit(repo, {"folder/wip.txt": "wip"})
    task = new_task(repo)
    task.checkpoint()
    git(repo, "update-ref", "-d", f"refs/atelier-{task.id}")
    git(repo, "reset", "-q", "--hard", "HEAD^")
    git(task.path, "reset", "-q", "--hard", "main")
    collect_garbage(repo)
    lines(task.path, line2="later")
    assert task.checkpoint() == 1
    task.merge()
    assert has(repo, line2="later")


@pytest.mark.parametrize("modern", [False, True])
def test_a_restore_leaves_fsck_clean(repo, new_task, newest_git, modern):
    if modern:
        os.environ["PATH"] = newest_git
    task = new_task(repo, new_branch="task")
    commit(task.path, {"lines.txt": numbered(line2="early")})
    git(task.path, "checkout", "-q", "--detach")
    commit(task.path, {"abandoned.txt": "x"})
    git(task.path, "checkout", "-q", "task")
    log = task.space.git_dir() / "logs/HEAD"
    log.write_text(log.read_text() + log.read_text().splitlines(keepends=True)[1] * 250)
    lines(task.path, line2="stashed")
    git(task.path, "stash", "-q")
    commit(task.path, {"lines.txt": numbered(line2="committed")})
    git(task.path, "stash", "pop", check=False)
    git(task.path, "add", "lines.txt")
    git(task.path, "stash", "drop")
    put(task.path, {"planned.txt": "x"})
    git(task.path, "add", "-N", "planned.txt")
    task.remove()
    git(repo, "branch", "-D", "task")
    collect_garbage(repo)
    task.restore()
    for top in (repo, task.path):
        git(top, "fsck", "--full")
    git(task.path, "gc", "-q")


@pytest.mark.parametrize("content", [b"", b"\0" * 100, b"[]", b'{"kind": "apply"}'])
@pytest.mark.parametrize("name", ["moves/1/move.json", "checkpoints.json", "common.json"])
def test_a_damaged_record_is_set_aside(repo, new_task, name, content):
    if (name, content) == ("checkpoints.json", b"[]"):
        content = b"[{}]"
    task = new_task(repo)
    lines(repo, line20="only the user has this")
    lines(task.path, line2="task")
    task.checkpoint()
    task.apply()
    (task.state_folder / name).write_bytes(content)
    (task.state_folder / "moving").touch()
    put(task.path, {"new.txt": "x"})
    task.checkpoint()
    task.apply()
    (aside,) = task.state_folder.glob("damaged-*")
    if name.startswith("moves"):
        assert has(aside / "1/old", line20="only the user has this")
    assert has(repo, line2="task", line20="only the user has this")


def test_the_command_line_goes_on_after_damage_and_says_where_it_is(repo, new_task):
    task, other = new_task(repo), new_task(repo)
    lines(task.path, line2="task")
    task.apply()
    put(task.state_folder, {"moves/1/move.json": "", "moving": ""})
    assert cli.run("space", "diff", other.id).stderr == ""
    assert "was damaged. It is now in" in cli.run("space", "diff", task.id).stderr


def test_a_removed_space_returns_although_its_lists_are_damaged(repo, new_task):
    task = new_task(repo)
    put(task.path, {"new.txt": "x"})
    task.remove()
    put(task.spaces.archive_folder(task.space), {"thinned.json": "", "dropped.json": ""})
    assert "list of files was damaged" in task.restore()
    assert git(task.path, "status", "--porcelain") == "?? new.txt"


def test_the_journal_and_its_copies_are_on_the_disk_before_a_file_changes(repo, new_task, monkeypatch):
    task, synced, real = new_task(repo), set(), os.fsync
    lines(task.path, line2="task")

    def fsync(descriptor):
        real(descriptor)
        if has(repo):
            synced.add(os.fstat(descriptor).st_ino)

    monkeypatch.setattr(os, "fsync", fsync)
    task.apply()
    journal = task.state_folder / "moves/1"
    guarded = [journal.parent, journal, journal / "old", journal / "old/lines.txt", journal / "new/lines.txt"]
    assert {path.stat().st_ino for path in guarded} <= synced


@pytest.mark.parametrize("first", ["list", "diff"])
def test_a_lost_store_keeps_each_spaces_id_and_history(repo, new_task, home, first):
    task = new_task(repo)
    lines(task.path, line2="task")
    task.checkpoint()
    task.apply()
    for file in home.state.glob("state.sqlite3*"):
        file.unlink()
    cli.report("space", first, *([task.id] if first == "diff" else []))
    assert [space["id"] for space in cli.report("space", "list")] == [task.id]
    assert len(cli.report("space", "checkpoints", task.id)) == 1
    cli.report("space", "undo", task.id)
    assert has(repo)
    task.remove()
    task.purge()
    assert (cli.report("space", "list", "--removed"), Store(home).execute("SELECT * FROM records")) == (
        [],
        [],
    )


def test_spaces_follow_a_moved_repository_with_their_history_and_submodules(repo, new_task, folder):
    add_submodule(repo, make_repo(folder / "library"))
    task, removed = new_task(repo), new_task(repo, new_branch="removed")
    lines(task.path, line2="task")
    task.apply()
    commit(removed.path / "lib", {"inner.txt": "x"}, "Inner")
    removed.remove()
    (folder / "deeper").mkdir()
    moved = repo.rename(folder / "deeper/renamed")
    other = make_repo(folder / "other")
    assert "If it was moved" in cli.refusal("space", "undo", task.id, cwd=other)
    cli.report("space", "undo", task.id, cwd=moved)
    assert has(moved)
    removed.restore()
    assert git(task.path, "status", "--porcelain") == " M lines.txt"
    assert git(removed.path / "lib", "log", "-1", "--format=%s") == "Inner"
    assert git(removed.path / "lib", "status", "--porcelain") == ""


def test_a_space_follows_a_main_checkout_that_is_a_linked_worktree(repo, new_task, folder):
    git(repo, "worktree", "add", "-q", folder / "linked", "feature")
    task = new_task(folder / "linked")
    put(task.path, {"new.txt": "x"})
    task.apply()
    git(repo, "worktree", "move", folder / "linked", folder / "elsewhere")
    cli.report("space", "undo", task.id, cwd=folder / "elsewhere")
    assert git(folder / "elsewhere", "status", "--porcelain") == ""


def test_a_copy_of_the_repository_takes_no_space_away(repo, new_task, folder):
    task, removed = new_task(repo), new_task(repo)
    removed.remove()
    files.copy_tree(repo, folder / "copy")
    assert cli.report("space", "list", "--repo", folder / "copy") == []
    assert {space.source for space in task.spaces.all().values()} == {repo}


def test_looking_costs_no_lasting_disk(repo, new_task):
    task = new_task(repo)
    for seed in range(3):
        put(task.path, {"growing.log": noise(seed)})
        task.review()
    assert files.size_of(task.state_folder) < 10_000


def test_what_no_record_names_is_swept(repo, new_task):
    task = new_task(repo)
    lines(task.path, line2="kept")
    number = task.checkpoint()
    put(task.path, {"large.bin": noise(1)})
    task.apply()
    task.undo()
    assert files.size_of(task.state_folder) < 20_000
    lines(task.path)
    task.rewind(number)
    assert has(task.path, line2="kept")


def test_a_crowded_folder_is_named_and_can_be_ignored_or_included(repo, new_task, monkeypatch):
    monkeypatch.setattr(snapshots, "MOST_NEW_FILES", 10)
    task = new_task(repo)
    crowds = ["app/node_modules/big/", "app/data [1]/a/", "app/data [1]/b/", "corpus/"]
    sizes = [12, 6, 6, 11]
    put(task.path, {f"{name}{n}": "x" for name, size in zip(crowds, sizes, strict=True) for n in range(size)})
    put(task.path, {"app/own.py": "x"})
    assert task.left_out() == dict.fromkeys(["app/data [1]/", "app/node_modules/", "corpus/"], "crowded")
    assert task.changed() == {"app/own.py": "A"}
    task.ignore("app/data [1]")
    task.ignore("app/node_modules/")
    task.include("corpus")
    assert (task.left_out(), len(task.changed())) == ({}, 13)
    assert git(task.path, "status", "--porcelain") == "?? .gitignore\n?? app/own.py\n?? corpus/"
