"""The spare checkout."""

import asyncio
import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dsh_atelier.worktrees.ready.spare import Spare
from dsh_atelier.worktrees.ready.warming import sweep, warm
from dsh_atelier.worktrees.settings import worktree_settings
from rig import cli
from rig.repos import EDITS, add_hook, commit, files_of, git, make_repo, put, scribble, snapshot


@pytest.fixture
def warmed(spaces, monkeypatch):
    """Without the wait for the clock's next second, which only makes later reads quicker."""
    monkeypatch.setattr("dsh_atelier.worktrees.ready.warming._settle_index", lambda _: asyncio.sleep(0))

    def warmed(repo, ref="HEAD"):
        warmed.reason = asyncio.run(warm(spaces, repo / ".git", git(repo, "rev-parse", ref)))
        spare = Spare.of(spaces.home, repo / ".git")
        if spare.record:
            # Held open, so that no other folder can get its number.
            warmed.identity = os.fstat(os.open(spare.top, os.O_RDONLY)).st_ino
        return spare

    warmed.became = lambda space: space.path.stat().st_ino == warmed.identity
    return warmed


def everything(top):
    modes = {path.relative_to(top): path.lstat().st_mode for path in top.rglob("*")}
    return (
        files_of(top),
        modes,
        git(top, "ls-files", "--stage", "-v"),
        git(top, "status", "--porcelain", "--ignored"),
    )


def assert_fresh(repo, space):
    plain = space.path.parents[3] / f"plain-{space.id}"
    git(repo, "worktree", "add", "-q", "--detach", plain, space.base)
    assert everything(space.path) == everything(plain)


def test_an_adopted_spare_equals_a_fresh_checkout(repo, new_space, warmed):
    @settings(max_examples=15)
    @given(EDITS, EDITS, st.sampled_from([None, None, "* text eol=crlf\n", "* -text\n"]))
    def check(first, second, attributes):
        def advance(edits):
            scribble(repo, edits)
            git(repo, "add", "-A")
            git(repo, "commit", "-qm", "Next", "--allow-empty")

        advance(first)
        warmed(repo)
        if attributes:
            put(repo, {".gitattributes": attributes})
        advance(second)
        space = new_space(repo)
        assert_fresh(repo, space)
        assert warmed.became(space) == (not git(repo, "diff", "HEAD~", "HEAD", "--", ".gitattributes"))

    check()


DOUBTS = {
    "a stray file": lambda repo, top: put(top, {"app/stray": "x"}),
    "an edited file": lambda repo, top: put(top, {"README.md": "HELLO\n"}),
    "a deleted file": lambda repo, top: (top / "README.md").unlink(),
    "a changed mode": lambda repo, top: (top / "README.md").chmod(0o755),
    "new line endings": lambda repo, top: git(repo, "config", "core.autocrlf", "true"),
    "outer attributes": lambda repo, top: put(repo, {".git/info/attributes": "* text eol=crlf\n"}),
    "a sparse checkout": lambda repo, top: git(repo, "sparse-checkout", "set", "other"),
    "a damaged index": lambda repo, top: put(top.parent, {"index": "rubbish"}),
    "a pruned commit": lambda repo, top: [
        git(repo, *line.split())
        for line in (
            "commit -q --amend -m x",
            "branch -D feature",
            "reflog expire --expire=now --all",
            "gc -q --prune=now",
        )
    ],
}


@pytest.mark.parametrize("doubt", DOUBTS)
def test_in_doubt_it_is_plain_git(repo, new_space, warmed, doubt):
    DOUBTS[doubt](repo, warmed(repo).top)
    space = new_space(repo)
    assert not warmed.became(space)
    assert_fresh(repo, space)


def test_git_does_not_see_it_and_the_checkout_hook_runs_as_usual(repo, new_space, spaces, folder):
    git(repo, "config", "core.splitIndex", "true")
    add_hook(repo, "post-checkout", f'echo "$PWD $*" >> {folder}/hook')
    before = snapshot(repo)
    assert cli.report("space", "warm", "--repo", repo)["ready"]
    assert (snapshot(repo), cli.report("space", "list"), (folder / "hook").exists()) == (before, [], False)
    space = new_space(repo, ref="feature")
    assert not Spare.of(spaces.home, repo / ".git").top.exists()
    assert (folder / "hook").read_text() == f"{space.path} {'0' * 40} {space.base} 1\n"
    commit(space.path, {"works.txt": "x"})


def test_spares_keep_to_their_budget_and_age(repo, spaces, warmed, folder):
    other = make_repo(folder / "other")
    for each in (repo, other):
        commit(each, {"large": "x" * 600_000})
    worktree_settings(spaces.store).update({"spareMegabytes": 1})
    first, second = warmed(repo), warmed(other)
    assert (first.folder.exists(), second.top.exists()) == (False, True)
    os.utime(second.folder / "spare.json", (0, 0))
    asyncio.run(sweep(spaces))
    assert not second.folder.exists()
    commit(repo, {"larger": "y" * 600_000})
    assert not warmed(repo).folder.exists()
    assert "budget" in warmed.reason.en


def test_a_spare_that_exists_is_not_kept_past_a_smaller_budget(repo, home, spaces):
    assert cli.report("space", "warm", cwd=repo)["ready"]
    worktree_settings(spaces.store).update({"spareMegabytes": 0})
    assert not cli.report("space", "warm", cwd=repo)["ready"]
    assert not list(home.worktrees.glob(".spares/*"))
