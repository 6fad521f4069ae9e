"""Uncommitted work arrives exactly, and its source is only read."""

import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dsh_atelier.base import files
from dsh_atelier.base.errors import AtelierError
from rig.repos import clone, commit, files_of, git, make_repo, put, snapshot

NAMES = ["README.md", "app", "app/main.py", "README.md/inner", ".hidden/空 格", "-dash", "*", "line\nbreak"]
ACTIONS = ["write", "delete", "link", "chmod", "stage", "unstage", "intend", "untrack"]


def perform(repo, action, name, content):
    path = repo / name
    if action in ("write", "link"):
        files.make_parents(repo, path.relative_to(repo))
        files.remove(path)
        path.write_bytes(content) if action == "write" else path.symlink_to("../nowhere")
    elif action == "delete" and path.parent.is_dir():
        files.remove(path)
    elif action == "chmod" and path.is_file():
        path.chmod(0o755)
    elif words := {
        "stage": "add -A",
        "unstage": "reset",
        "intend": "add -N",
        "untrack": "rm -rf --cached",
    }.get(action):
        git(repo, "--literal-pathspecs", *words.split(), "--", name, check=False)


def assert_carried(repo, new_space):
    before, index = snapshot(repo), (repo / ".git" / "index").read_bytes()
    space = new_space(repo, carry=True)
    assert (repo / ".git" / "index").read_bytes() == index
    assert snapshot(repo) | {"worktrees": None} == before | {"worktrees": None}
    assert files_of(space.path) == before["files"]
    for question in (("ls-files", "--stage", "-v"), ("status", "--porcelain=v2", "-uall")):
        assert git(space.path, *question) == git(repo, *question)


def test_any_sequence_of_edits(repo, folder, new_space):
    numbers = itertools.count()
    edit = st.tuples(st.sampled_from(ACTIONS), st.sampled_from(NAMES), st.binary(max_size=8))

    @settings(max_examples=120)
    @given(st.lists(edit, min_size=3, max_size=14))
    def check(edits):
        copy = clone(repo, folder / f"copy-{next(numbers)}")
        # An intent to add holds nothing once its file is gone, so it comes last.
        for action, name, content in sorted(edits, key=lambda edit: edit[0] == "intend"):
            perform(copy, action, name, content)
        assert_carried(copy, new_space)

    check()


def test_a_file_staged_and_edited_again_keeps_both_versions(repo, new_space):
    put(repo, {"README.md": "staged\n"})
    git(repo, "add", "README.md")
    git(repo, "mv", "app/main.py", "app/renamed.py")
    put(repo, {"README.md": b"\xef\xbb\xbfedited\r\n\0"})
    assert_carried(repo, new_space)


def test_an_intent_to_add_a_vanished_file_stages_no_empty_file(repo, new_space):
    git(repo, "rm", "--cached", "README.md")
    git(repo, "add", "-N", "README.md")
    (repo / "README.md").unlink()
    assert git(new_space(repo, carry=True).path, "status", "--porcelain") == "D  README.md"


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_edits_hidden_from_status(repo, new_space, flag):
    git(repo, "update-index", flag, "README.md")
    put(repo, {"README.md": "private\n"})
    assert_carried(repo, new_space)


def test_an_untracked_repository_inside(repo, new_space):
    make_repo(repo / "nested")
    assert_carried(repo, new_space)


def test_nothing_is_carried_unasked_and_ignored_files_never(repo, new_space):
    commit(repo, {".gitignore": "build/\n"})
    put(repo, {"build/output": "x", "draft": "x"})
    assert not (new_space(repo).path / "draft").exists()
    assert not (new_space(repo, carry=True).path / "build").exists()


def test_an_unfinished_merge_is_refused(repo, new_space):
    commit(repo, {"feature.txt": "rival\n"})
    git(repo, "merge", "feature", check=False)
    with pytest.raises(AtelierError, match="in the middle of a merge"):
        new_space(repo, carry=True)
