"""Pointers that the task did or did not move, and the commits behind them."""

import pytest

from rig import cli
from rig.landing import refusal
from rig.repos import add_submodule, clone, collect_garbage, commit, git, make_repo, put


@pytest.fixture
def library(folder):
    return clone(make_repo(folder / "source"), folder / "library.git", "--bare")


@pytest.fixture
def repo(repo, library):
    add_submodule(repo, library)
    return repo


def bump(top):
    made = commit(top / "lib", {"inner.txt": git(top / "lib", "rev-parse", "HEAD")})
    git(top, "commit", "-qam", "Move lib")
    return made


@pytest.mark.parametrize("agent_adds_all", [False, True])
def test_an_untouched_submodule_keeps_the_bases_pointer(repo, new_task, agent_adds_all):
    task = new_task(repo)
    put(task.path, {"work.txt": "x"})
    wanted = bump(repo)
    assert "git submodule update" in task.update()
    if agent_adds_all:
        git(task.path, "add", "-A")
        git(task.path, "commit", "-qm", "All")
    assert (task.changed(), task.left_out()) == ({"work.txt": "A"}, {"lib": "outdated"})
    task.merge()
    assert git(repo, "rev-parse", "main:lib") == wanted


def test_a_pointer_that_is_set_back_on_purpose_lands(repo, new_task):
    earlier = git(repo, "rev-parse", "HEAD:lib")
    bump(repo)
    task = new_task(repo)
    git(task.path / "lib", "checkout", "-q", earlier)
    task.include("lib")
    task.merge()
    assert git(repo, "rev-parse", "main:lib") == earlier


def test_commits_travel_with_their_pointers_and_outlive_a_purge(repo, new_task):
    task = new_task(repo)
    first = bump(task.path)
    task.merge()
    git(task.path / "lib", "checkout", "-q", "HEAD^")
    put(task.path, {"lib/other.txt": "x"})
    git(task.path / "lib", "add", "other.txt")
    assert task.left_out()["lib/"] == "submodule"
    second = bump(task.path)
    task.merge()
    task.remove()
    task.purge()
    collect_garbage(repo / "lib")
    git(repo, "submodule", "update", "--no-fetch")
    assert git(repo / "lib", "rev-parse", "HEAD", first).split() == [second, first]
    git(repo / "lib", "fsck", "--full")
    git(repo / "lib", "cat-file", "-e", f"{first}:inner.txt")


def test_a_purge_does_not_give_up_the_only_copy_unasked(repo, new_task, library):
    task = new_task(repo)
    git(task.path, "submodule", "add", "-q", library, "added")
    commit(task.path / "added", {"new.txt": "x"})
    git(task.path, "commit", "-qam", "Add another")
    assert "commits of added are only in the task space" in task.merge()
    commit(task.path / "lib", {"unmerged.txt": "x"})
    commit(make_repo(task.path / "nested"), {"only-here.txt": "x"})
    task.remove()
    assert "only copy of commits in added, lib, nested." in cli.refusal("space", "purge", task.id)
    cli.report("space", "purge", task.id, "--force")
    assert task.spaces.all() == {}


def test_a_space_whose_submodule_is_untouched_is_purged(repo, new_task):
    bump(repo)
    task = new_task(repo)
    task.remove()
    assert "Purged" in task.purge()


@pytest.mark.parametrize(
    ("setting", "outcome"),
    [
        (None, "noted"),
        (("push.recurseSubmodules", "check"), "refused"),
        (("push.recurseSubmodules", "on-demand"), "pushed"),
        (("submodule.recurse", "true"), "pushed"),
    ],
)
def test_a_push_does_what_the_users_settings_say(repo, new_task, folder, library, setting, outcome):
    remote = clone(repo, folder / "remote.git", "--bare")
    git(repo, "remote", "add", "-f", "origin", remote)
    task = new_task(repo, new_branch="task")
    made = bump(task.path)
    if setting:
        git(repo, "config", *setting)
    if outcome == "refused":
        assert "no remote has its commits in the submodule lib" in refusal(task.push, remote)
        git(task.path / "lib", "push", "-q", "origin", "HEAD:refs/heads/task")
    said = task.push()
    assert git(remote, "rev-parse", "task:lib") == made
    assert ("No remote has its commits in the submodule lib" in said) == (outcome == "noted")
    assert git(library, "for-each-ref", "--format=%(objectname)", "refs/heads/task") == made * (
        outcome != "noted"
    )


def test_a_pointer_that_the_base_has_left_twice_is_not_moved_back(repo, new_task):
    task = new_task(repo)
    first = bump(repo)
    task.update()
    git(task.path / "lib", "fetch", "-q", repo / "lib", "HEAD")
    git(task.path / "lib", "checkout", "-q", first)
    wanted = bump(repo)
    task.update()
    git(task.path, "commit", "-qam", "All")
    assert "lib is not moved back" in task.merge()
    assert git(repo, "rev-parse", "main:lib") == wanted


def test_edits_in_a_nested_submodule_are_named(repo, new_task, folder):
    add_submodule(repo / "lib", make_repo(folder / "inner"), "inner")
    git(repo, "commit", "-qam", "Nest")
    task = new_task(repo)
    put(task.path, {"lib/inner/README.md": "edited"})
    assert task.left_out() == {"lib/inner/": "submodule"}


def test_a_nested_repository_that_the_agent_added_does_not_land_as_a_pointer(repo, new_task):
    task = new_task(repo)
    make_repo(task.path / "cloned")
    commit(task.path, {"work.txt": "x"})
    git(task.path, "add", "-A")
    git(task.path, "commit", "-qm", "All")
    assert "Left in the task space: cloned/" in task.merge()
    assert git(repo, "ls-tree", "main", "cloned") == ""
