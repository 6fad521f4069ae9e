"""Repositories of every shape and setting."""

import pytest

from dsh_atelier.base.errors import AtelierError
from rig.repos import add_hook, clone, commit, files_of, git, make_repo, put, snapshot


def test_a_subfolder_workspace_maps_to_the_same_subfolder(repo, new_space):
    space = new_space(repo / "app")
    assert space.cwd == space.path / "app"


def test_a_subfolder_that_the_branch_lacks_is_explained(repo, new_space):
    commit(repo, {"new/file": "x"})
    space = new_space(repo / "new", ref="feature")
    assert space.cwd == space.path
    assert "has no folder new/" in new_space.notes


def test_a_bare_clone_beside_a_git_file(repo, folder, new_space):
    project = folder / "project"
    clone(repo, project / ".bare", "--bare")
    put(project, {".git": "gitdir: ./.bare\n"})
    space = new_space(project, ref="feature")
    assert space.path.parent.name == "project"
    assert git(space.path, "branch", "--show-current") == "feature"


def test_a_linked_worktree_belongs_to_its_repository(repo, folder, new_space):
    git(repo, "worktree", "add", folder / "linked", "feature")
    space = new_space(folder / "linked")
    assert space.path.parent.name == "shop"
    assert (space.path / "feature.txt").exists()


def test_a_workspace_reached_through_a_link(repo, folder, new_space):
    (folder / "link").symlink_to(repo / "app")
    space = new_space(folder / "link")
    assert (space.source, space.cwd) == (repo, space.path / "app")


@pytest.mark.parametrize("option", ["--separate-git-dir=../elsewhere.git", "--object-format=sha256"])
def test_other_ways_to_store_a_repository(folder, new_space, option):
    repo = make_repo(folder / "other", option)
    assert files_of(new_space(repo).path) == files_of(repo)


def test_a_shallow_clone(repo, folder, new_space):
    shallow = clone(repo, folder / "shallow", "--no-local", "--depth=1")
    assert files_of(new_space(shallow).path) == files_of(shallow)


@pytest.mark.parametrize(
    "setting",
    [
        "core.splitIndex=true",
        "core.autocrlf=true",
        "color.ui=always",
        "status.showUntrackedFiles=no",
        "status.relativePaths=true",
        "worktree.guessRemote=true",
        "extensions.worktreeConfig=true",
        "feature.manyFiles=true",
        "core.logAllRefUpdates=false",
    ],
)
def test_git_settings_do_not_change_what_is_carried(repo, new_space, setting):
    git(repo, "config", *setting.split("="))
    commit(repo, {"later": "x"})
    put(repo, {"app/main.py": "edited\n", "app/new": "new\n"})
    space = new_space(repo / "app", carry=True)
    assert (space.cwd / "main.py").read_bytes() == b"edited\n"
    assert (space.cwd / "new").read_bytes() == b"new\n"


def test_a_sparse_checkout_stays_sparse(repo, new_space):
    commit(repo, {"large/file": "x"})
    git(repo, "sparse-checkout", "set", "app")
    put(repo, {"app/main.py": "edited\n"})
    space = new_space(repo, carry=True)
    assert files_of(space.path) == files_of(repo)
    assert git(space.path, "status", "--porcelain") == " M app/main.py"


def test_the_variables_of_a_calling_git_hook_are_ignored(repo, folder, new_space, monkeypatch):
    other = make_repo(folder / "other")
    monkeypatch.setenv("GIT_DIR", str(other / ".git"))
    monkeypatch.setenv("GIT_INDEX_FILE", str(other / ".git" / "index"))
    assert new_space(repo).common_dir == repo / ".git"


def test_a_failing_post_checkout_hook_is_reported(repo, new_space):
    add_hook(repo, "post-checkout", "echo husky is missing >&2; exit 1")
    assert (new_space(repo).path / "README.md").exists()
    assert "husky is missing" in new_space.notes


def test_no_repository_and_no_commit_are_told_apart(folder, new_space):
    with pytest.raises(AtelierError, match="is not a git repository"):
        new_space(folder)
    git(folder, "init", "-q")
    with pytest.raises(AtelierError, match="has no commit yet"):
        new_space(folder)


@pytest.fixture
def with_submodule(repo, folder):
    library = make_repo(folder / "library")
    git(library, "submodule", "add", make_repo(folder / "inner"), "inner")
    git(library, "commit", "-qm", "Add inner")
    git(repo, "submodule", "add", library, "vendor/the library")
    git(repo, "commit", "-qm", "Add the library")
    git(repo, "submodule", "update", "--init", "--recursive")
    return repo


def test_submodules_are_filled_without_their_remotes(with_submodule, folder, new_space):
    (folder / "library").rename(folder / "unreachable")
    before = snapshot(with_submodule)
    space = new_space(with_submodule)
    assert files_of(space.path) == before["files"]
    assert git(space.path, "status", "--porcelain") == ""
    assert git(space.path / "vendor/the library", "remote", "get-url", "origin") == str(folder / "library")
    assert snapshot(with_submodule)["config"] == before["config"]


def test_work_inside_a_submodule_is_carried(with_submodule, new_space):
    commit(with_submodule / "vendor/the library", {"unpushed": "x"})
    put(with_submodule, {"vendor/the library/README.md": "edited", "vendor/the library/inner/new": "new"})
    space = new_space(with_submodule, carry=True)
    assert files_of(space.path) == files_of(with_submodule)
    assert git(space.path, "status", "--porcelain=v2") == git(with_submodule, "status", "--porcelain=v2")


def test_an_empty_submodule_is_explained(with_submodule, folder, new_space):
    space = new_space(clone(with_submodule, folder / "clone"))
    assert not list((space.path / "vendor/the library").iterdir())
    assert "Submodule vendor/the library is empty" in new_space.notes


def test_a_submodule_as_the_workspace(with_submodule, new_space):
    space = new_space(with_submodule / "vendor/the library")
    assert git(space.path, "rev-parse", "--show-toplevel") == space.path.as_posix()
    assert files_of(space.path) == files_of(with_submodule / "vendor/the library")


def test_hooks_that_the_space_lacks_are_reported(repo, new_space):
    put(repo, {".husky/_/.gitignore": "*"})
    git(repo, "config", "core.hooksPath", ".husky/_")
    new_space(repo)
    assert "hooks in .husky/_ are not tracked" in new_space.notes
