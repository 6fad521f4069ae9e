"""Which commit and branch a space starts on, and what it is called."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dsh_atelier.base.errors import AtelierError
from dsh_atelier.base.names import folder_name
from rig.repos import clone, commit, git, snapshot


def branch_of(space):
    return git(space.path, "branch", "--show-current")


def upstream_of(space):
    return git(space.path, "for-each-ref", "--format=%(upstream:short)", f"refs/heads/{branch_of(space)}")


def test_a_free_branch_is_checked_out_in_a_linked_worktree(repo, home, new_space):
    space = new_space(repo, ref="feature")
    assert space.path.parent == home.root / "Worktrees" / "shop"
    assert re.fullmatch(r"feature-[0-9a-f]{8}", space.path.name)
    assert branch_of(space) == "feature"
    assert (space.path / "feature.txt").read_text() == "feature\n"
    assert f"worktree {space.path.as_posix()}" in git(repo, "worktree", "list", "--porcelain")
    assert git(repo, "branch", "--show-current") == "main"


def test_a_branch_in_use_is_added_detached_under_a_unique_name(repo, new_space):
    name = f"main-{git(repo, 'rev-parse', 'HEAD')[:8]}"
    first, second = new_space(repo), new_space(repo, ref="main")
    assert [first.path.name, second.path.name] == [name, f"{name}-2"]
    assert branch_of(first) == branch_of(second) == ""


def test_a_branch_being_rebased_counts_as_in_use(repo, new_space):
    commit(repo, {"feature.txt": "rival\n"})
    git(repo, "rebase", "main", "feature", check=False)
    assert branch_of(new_space(repo, ref="feature")) == ""


@pytest.mark.parametrize("ref", ["origin/feature", "refs/remotes/origin/feature", "feature"])
def test_a_remote_branch_gets_a_tracking_branch(repo, folder, new_space, ref):
    space = new_space(clone(repo, folder / "clone"), ref=ref)
    assert (branch_of(space), upstream_of(space)) == ("feature", "origin/feature")


def test_a_remote_whose_name_has_a_slash(repo, folder, new_space):
    space = new_space(clone(repo, folder / "clone", "--origin", "team/fork"), ref="team/fork/feature")
    assert (branch_of(space), upstream_of(space)) == ("feature", "team/fork/feature")


def test_a_local_namesake_of_a_remote_branch_is_never_moved(repo, folder, new_space):
    copy = clone(repo, folder / "clone")
    git(copy, "branch", "--no-track", "feature", "main")
    space = new_space(copy, ref="origin/feature")
    assert git(space.path, "rev-parse", "HEAD") == git(repo, "rev-parse", "feature")
    assert git(copy, "rev-parse", "feature") == git(copy, "rev-parse", "main")


def test_a_push_from_a_new_branch_cannot_hit_its_base(repo, folder, new_space):
    copy = clone(repo, folder / "clone")
    git(copy, "config", "push.default", "upstream")
    git(copy, "config", "branch.autoSetupMerge", "always")
    space = new_space(copy, ref="origin/feature", new_branch="task")
    before = git(repo, "rev-parse", "feature")
    commit(space.path, {"task.txt": "x"})
    git(space.path, "push", check=False)
    assert upstream_of(space) == ""
    assert git(repo, "rev-parse", "feature") == before


def test_a_branch_wins_over_a_tag_of_its_name(repo, new_space):
    git(repo, "tag", "feature", "main")
    assert (new_space(repo, ref="feature").path / "feature.txt").exists()


@pytest.mark.parametrize("ref", ["v1", "feature~0"])
def test_tags_and_revisions_start_detached(repo, new_space, ref):
    git(repo, "tag", "-am", "One", "v1", "feature")
    space = new_space(repo, ref=ref)
    assert branch_of(space) == ""
    assert git(space.path, "rev-parse", "HEAD") == git(repo, "rev-parse", "feature")


@pytest.mark.parametrize("name", ["功能/登录", "a$(touch${IFS}x)'\";&|", "con", "x" * 200, "émoji-🎉"])
def test_any_name_that_git_accepts(repo, folder, new_space, name):
    space = new_space(repo.rename(folder / "空 格"), new_branch=name)
    assert branch_of(space) == name
    assert space.path.parent.name == "空-格"


@pytest.mark.parametrize(
    ("request_", "cause"),
    [
        ({"ref": "nothing"}, "no branch, tag or commit named nothing"),
        ({"ref": "--help"}, "no branch, tag or commit"),
        ({"ref": "main..feature"}, "no branch, tag or commit"),
        ({"ref": "^main"}, "no branch, tag or commit"),
        ({"new_branch": "two words"}, "not a valid branch name"),
        ({"new_branch": "-D"}, "not a valid branch name"),
        ({"new_branch": "@{-1}"}, "not a valid branch name"),
        ({"new_branch": "HEAD"}, "not a valid branch name"),
        ({"new_branch": "feature"}, "already exists"),
        ({"new_branch": "feature/part"}, "existing branch feature"),
        ({"ref": "feature", "carry": True}, "current checkout's commit"),
    ],
)
def test_a_bad_request_names_its_cause_and_changes_nothing(repo, new_space, request_, cause):
    before = snapshot(repo)
    with pytest.raises(AtelierError, match=cause):
        new_space(repo, **request_)
    assert snapshot(repo) == before


@given(st.text(max_size=300))
def test_folder_names_suit_every_file_system(text):
    name = folder_name(text)
    assert 0 < len(name.encode()) < 200
    assert not re.search(r'[\x00-\x20<>:"/\\|?*]|^[.-]|\.$', name)
