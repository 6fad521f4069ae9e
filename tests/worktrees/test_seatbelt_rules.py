"""The text of the rules for macOS. No test runs them."""

import asyncio
import re
from unittest import mock

import pytest

from dsh_atelier.base.sandbox import seatbelt_rules
from dsh_atelier.worktrees.isolation import space_setup
from rig.repos import git, put


@pytest.fixture
def rules(spaces):
    def rules(space):
        with mock.patch("shutil.which", return_value=None):
            return seatbelt_rules(asyncio.run(space_setup(spaces, space, [])).shell)

    return rules


def allowed(text, top, *names):
    """Those of the paths for which the last form that matches is an `allow`."""
    forms = re.findall(r'\((allow|deny) file-write\*((?: \((?:literal|subpath) "[^"]*"\))+)\)', text)

    def verdict(path):
        for word, filters in reversed(forms):
            for kind, place in re.findall(r'\((\w+) "([^"]*)"\)', filters):
                if str(path) == place or (kind == "subpath" and path.is_relative_to(place)):
                    return word
        return "deny"

    return [name for name in names if verdict(top / name) == "allow"]


def test_the_users_refs_are_denied_by_name(rules, new_space, repo):
    git(repo, "tag", "v1")
    put(repo, {"README.md": "precious\n"})
    git(repo, "stash")
    git(repo, "pack-refs", "--all")
    space = new_space(repo, new_branch="task")
    text, own = rules(space), f"worktrees/{space.path.name}"
    users = ("refs/heads/main", "refs/heads/feature", "refs/tags/v1", "refs/stash")
    closed = [form.format(ref) for ref in users for form in ("{}", "{}.lock", "logs/{}")]
    closed += ["config", "hooks/pre-commit", "HEAD", "logs/HEAD", "packed-refs", "packed-refs.new", "gc.pid"]
    closed += [f"{own}/commondir", "worktrees/other/HEAD", "refs/notes/commits"]
    opened = [
        "refs/heads/task",
        "refs/heads/task.lock",
        "logs/refs/heads/task",
        "refs/heads/new",
        "objects/ab",
    ]
    opened += ["refs/remotes/origin/main", "refs/tags/v2", "packed-refs.lock", f"{own}/index.lock"]
    assert allowed(text, repo / ".git", *closed, *opened) == opened
    assert text.count("(") == text.count(")")


def test_switching_to_a_users_branch_does_not_open_it(rules, new_space, repo):
    space = new_space(repo, new_branch="task")
    rules(space)
    git(space.path, "switch", "-qc", "made")
    rules(space)
    git(space.path, "switch", "-q", "feature")
    assert allowed(rules(space), repo / ".git/refs/heads", "task", "made", "feature") == ["task", "made"]


def test_very_many_branches_are_denied_by_their_folder(rules, new_space, repo):
    tip = git(repo, "rev-parse", "main")
    put(repo, {f".git/refs/heads/team/{number}": f"{tip}\n" for number in range(300)})
    text = rules(new_space(repo, new_branch="team/task"))
    names = ("team/task", "team/task.lock", "team/7", "main", "new")
    assert allowed(text, repo / ".git/refs/heads", *names) == ["team/task", "team/task.lock"]
    assert f'(literal "{repo}/.git/refs/heads/team")' in text.partition("(vnode-type DIRECTORY)")[2]
    assert len(text) < 5000
    assert text.count("(") == text.count(")")
