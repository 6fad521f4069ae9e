"""A space's private git directory under bubblewrap, with the syncs called by hand."""

import asyncio
import contextlib
import itertools
import os
import shutil
import subprocess
import tarfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import mock

import pytest

from dsh_atelier.base.paths import Home
from dsh_atelier.base.sandbox import bubblewrap_arguments
from dsh_atelier.base.setup import Setup
from dsh_atelier.host.setups import save_setup, saved_part
from dsh_atelier.worktrees.isolation import space_setup
from dsh_atelier.worktrees.private_git import refs
from dsh_atelier.worktrees.private_git.sync import UnpublishedError, publish_refs, refresh_sandbox, take_notes
from rig.repos import add_hook, add_submodule, clone, collect_garbage, commit, git, make_repo, put
from rig.waiting import eventually

# As DSH starts it.
BUBBLEWRAP = "bwrap --ro-bind / / --dev /dev --unshare-pid --proc /proc --die-with-parent --tmpfs /tmp"
COMMIT = "echo $RANDOM >> work && git add work && git commit -qm"


class Agent:
    def __init__(self, task):
        self.task, self.spaces, self.space, self.path = task, task.spaces, task.space, task.path
        self.private = self.spaces.state_folder(self.space) / "git"
        self.keeper = f"refs/atelier-{task.id}-sandbox"
        self.start_turn()

    def start_turn(self):
        self.arguments = bubblewrap_arguments(asyncio.run(space_setup(self.spaces, self.space, [])).shell)

    def alone(self, command, *, ok=True):
        """Runs a command with no sync around it."""
        done = subprocess.run(
            [*BUBBLEWRAP.split(), *self.arguments, "--", "bash", "-c", command],
            cwd=self.path,
            capture_output=True,
            check=False,
        )
        assert (done.returncode == 0) == ok, done.stderr
        return os.fsdecode(done.stdout).strip()

    def run(self, command, *, ok=True):
        self.refresh()
        output = self.alone(command, ok=ok)
        self.publish()
        return output

    def refresh(self):
        asyncio.run(refresh_sandbox(self.spaces, self.space))

    def publish(self):
        asyncio.run(publish_refs(self.spaces, self.space))

    def told(self):
        return asyncio.run(take_notes(self.spaces, self.space))

    def status(self):
        """As the user's terminal shows it."""
        return git(self.path, "status", "--porcelain", "--branch").removeprefix("## ")


@pytest.fixture
def new_agent(new_task):
    return lambda folder, **request: Agent(new_task(folder, **request))


@pytest.fixture
def agent(new_agent, repo):
    return new_agent(repo, new_branch="task")


def subject(repo, ref):
    return git(repo, "log", "-1", "--format=%s", ref, "--")


def branches(repo):
    return git(repo, "branch", "--format=%(refname:short)").split()


def times_of(top):
    return {path: path.lstat().st_ctime_ns for path in (top, *top.rglob("*"))}


def git_calls(work):
    with mock.patch.object(refs, "try_git", wraps=refs.try_git) as spy:
        work()
    return spy.call_count


def test_a_command_changes_nothing_in_the_repository_and_an_idle_sync_runs_no_git(agent, repo):
    git(repo, "pack-refs", "--all")
    before = times_of(repo / ".git")
    agent.run("true")
    assert times_of(repo / ".git") == before
    eventually(lambda: git_calls(agent.refresh) == 0)
    assert git_calls(lambda: agent.run("git log && git status")) == 0
    tip = commit(repo, {"news": "x"})
    assert git_calls(agent.publish) == 0
    assert agent.run("git rev-parse main") == tip


def test_the_arguments_do_not_grow_with_the_number_of_worktrees(agent, repo, folder):
    before = agent.arguments
    for number in range(10):
        for parent in (agent.path.parent, folder):
            git(repo, "worktree", "add", "-q", "--no-checkout", parent / f"{parent.name}-{number}")
    agent.start_turn()
    assert agent.arguments == before
    assert len(before) < 70
    agent.run(f"touch {folder}/{folder.name}-0/no", ok=False)


def test_a_space_that_never_had_a_sandbox_is_left_alone(new_task, repo):
    task = new_task(repo)
    asyncio.run(publish_refs(task.spaces, task.space))
    assert not (task.spaces.state_folder(task.space) / "git").exists()


@pytest.mark.parametrize("kind", ["system", "newest", "reftable", "sha256"])
def test_everyday_git_in_each_kind_of_repository(kind, new_agent, folder, newest_git):
    if kind in ("newest", "reftable"):
        os.environ["PATH"] = newest_git
    options = {"reftable": ["--ref-format=reftable"], "sha256": ["--object-format=sha256"]}.get(kind, [])
    origin = make_repo(folder / "origin", *options)
    repo = clone(origin, folder / "shop", *(options if kind == "reftable" else []))
    put(repo, {"README.md": "precious\n"})
    git(repo, "stash")
    git(repo, "branch", "users")
    new_agent(repo, new_branch="sibling")
    agent = new_agent(repo, new_branch="task")
    tip = commit(origin, {"news": "x"})
    for command in (
        f"{COMMIT} One && git commit -q --amend -m Two",
        "git fetch -q --prune && git rebase -q origin/main",
        "echo x > work && git stash -q && git tag -am Mine mine",
        "git switch -q feature && git branch -m a && git switch -q task",
        "git branch -m a a/b",
        "git branch -q -D a/b && git branch -q -D users && git branch kept",
        "git gc -q --prune=now && git maintenance run --quiet",
    ):
        assert agent.run(f"({command}) 2>&1") == ""
    agent.run("git switch main", ok=False)
    agent.run("git switch sibling", ok=False)
    assert branches(repo) == ["kept", "main", "sibling", "task", "users"]
    assert git(repo, "rev-parse", "task^", "origin/main").split() == [tip, tip]
    assert (git(repo, "show", "stash:README.md"), git(repo, "tag")) == ("precious", "")
    collect_garbage(repo)
    assert agent.run("git stash pop -q && cat work && git describe") == "x\nmine"
    git(repo, "fsck")


def test_the_sandbox_follows_the_users_refs_and_reads_the_other_checkouts(new_agent, repo, folder):
    add_submodule(repo, make_repo(folder / "library"))
    agent, sibling = new_agent(repo), new_agent(repo, new_branch="sibling")
    sibling.run(f"{COMMIT} Theirs && echo x > work && git stash")
    git(repo, "branch", "-m", "feature", "feature/renamed")
    git(repo, "tag", "v1")
    git(repo, "symbolic-ref", "refs/heads/alias", "refs/heads/main")
    git(repo, "switch", "-qc", os.fsdecode(b"caf\xe9"))
    put(repo, {"README.md": "edited\n"})
    listing = "for-each-ref --format=%(refname),%(objectname),%(symref)"
    real = [line for line in git(repo, *listing.split()).split("\n") if "atelier" not in line]
    assert agent.run(f"git for-each-ref '{listing.split()[1]}'").split("\n") == real
    assert agent.run(f"git -C {repo} status -sb") == git(repo, "status", "-sb")
    assert agent.run(f"git -C {repo}/lib status -sb") == git(repo / "lib", "status", "-sb")
    assert agent.run(f"git -C {sibling.path} log -1 --format=%s") == "Theirs"


def test_the_branch_that_a_space_was_started_on_moves_but_is_never_deleted(new_agent, repo):
    agent = new_agent(repo, ref="feature")
    agent.run("git commit -q --amend -m Reworded")
    agent.run("git branch -m renamed")
    assert (branches(repo), agent.status()) == (["feature", "main", "renamed"], "renamed")
    assert subject(repo, "feature") == "Reworded"
    agent.run("git update-ref -d HEAD")
    assert (agent.status(), agent.run("git status -sb")) == ("renamed", "## renamed")


@pytest.mark.parametrize("way", ["checked out", "being rebased", "worked on"])
def test_a_branch_of_the_agents_that_the_user_has_taken_up_stays(agent, repo, way):
    agent.run(f"git switch -qc side && {COMMIT} Side && git switch -q task")
    git(repo, "switch", "-q", "side")
    if way == "being rebased":
        git(repo, "rebase", "--exec=false", "main", check=False)
    elif way == "worked on":
        commit(repo, {"more": "x"})
        git(repo, "switch", "-q", "main")
    tip = git(repo, "rev-parse", "side")
    agent.run("git update-ref refs/heads/side main")
    agent.run("git update-ref -d refs/heads/side")
    assert git(repo, "rev-parse", "side") == agent.run("git rev-parse side") == tip
    assert "side was undone" in agent.told()


def test_commits_left_behind_on_a_users_branch_get_a_branch(agent, repo):
    for message in ("One", "Two"):
        agent.run(f"git switch -q feature && {COMMIT} {message} && git switch -q task")
    name = f"feature-{agent.space.id}"
    assert [subject(repo, ref) for ref in ("feature", name, f"{name}-2")] == ["Add a feature", "One", "Two"]
    assert agent.status() == "task"


def test_when_both_sides_move_the_spaces_branch_neither_loses(agent, repo):
    agent.alone(f"{COMMIT} Mine")
    git(repo, "update-ref", "refs/heads/task", "feature")
    agent.publish()
    assert (subject(repo, "task"), subject(agent.path, "HEAD")) == ("Add a feature", "Mine")
    assert agent.status() == f"task-{agent.space.id}"
    assert "the user has changed it meanwhile" in agent.told()
    agent.run(f"{COMMIT} More")
    assert (subject(agent.path, "HEAD"), agent.told()) == ("More", "")


@pytest.mark.parametrize("users", ["new", "new/deep"])
@pytest.mark.parametrize("agents", ["new", "new/deep"])
def test_two_new_branches_whose_names_clash_are_both_kept(agent, repo, agents, users):
    agent.alone(f"git switch -qc {agents} && {COMMIT} Mine")
    git(repo, "branch", users, "feature")
    agent.publish()
    assert (subject(repo, users), subject(agent.path, "HEAD")) == ("Add a feature", "Mine")
    assert agent.run(f"git log -1 --format=%s {users}") == "Add a feature"


@pytest.mark.parametrize("case", ["held", "moved"])
def test_the_space_leaves_a_branch_that_would_move_under_its_files(agent, repo, case):
    if case == "moved":
        git(repo, "branch", "-f", "feature", "main")
    agent.alone("git switch -q feature" if case == "moved" else "git switch -q --ignore-other-worktrees main")
    agent.publish()
    commit(repo, {"news": "x"})
    assert agent.status() == "HEAD (no branch)"
    assert "HEAD is detached" in agent.told()


def test_our_actions_and_the_users_terminal_share_the_branch_with_the_agent(new_agent, repo):
    agent = new_agent(repo)
    agent.run(f"{COMMIT} One")
    agent.task.branch("named")
    agent.run(f"{COMMIT} Two && echo x > loose")
    agent.task.commit("Three")
    agent.run(f"{COMMIT} Four")
    commit(agent.path, {"by-hand": "x"}, "Five")
    agent.run(f"{COMMIT} Six")
    log = git(repo, "log", "--reverse", "--format=%s", "main..named")
    assert (log.split(), agent.told()) == (["One", "Two", "Three", "Four", "Five", "Six"], "")


def test_only_new_and_advanced_refs_of_known_remotes_are_published(new_agent, repo, folder):
    git(repo, "branch", "doomed")
    copy = clone(repo, folder / "clone")
    agent, rewritten = new_agent(copy), git(repo, "rev-parse", "feature")
    tip = commit(repo, {"news": "x"})
    git(repo, "branch", "-f", "feature")
    git(repo, "branch", "-m", "doomed", "fresh")
    agent.run(f"git fetch -q --prune && git remote add -f other {repo}")
    listing = git(copy, "for-each-ref", "--format=%(refname:lstrip=2)", "refs/remotes").split()
    assert listing == [f"origin/{name}" for name in ("HEAD", "doomed", "feature", "fresh", "main")]
    assert git(copy, "rev-parse", "origin/main", "origin/feature").split() == [tip, rewritten]
    assert agent.run("git rev-parse origin/feature other/main").split() == [tip, tip]


def test_what_stays_private_survives_the_users_gc_and_a_removal(agent, repo):
    agent.run("for n in 1 2; do echo $n > README.md && git stash -q; done")
    agent.run(f"git switch -q --detach && {COMMIT} Tagged && git tag -am Note mine && git switch -q task")
    assert "stash@{1}" in git(repo, "log", "-1", agent.keeper)
    assert git(repo, "stash", "list") == git(repo, "tag") == ""
    agent.task.remove()
    git(repo, "branch", "-D", "feature")
    collect_garbage(repo)
    agent.task.restore()
    agent.start_turn()
    assert agent.run("git show stash@{0}:README.md stash@{1}:README.md").split() == ["2", "1"]
    assert agent.run("git tag -n && git log -1 --format=%s mine").split() == ["mine", "Note", "Tagged"]
    assert "atelier" not in agent.run("git log --all --decorate=full && git for-each-ref")
    agent.run(f"git stash clear && git tag -d mine && {COMMIT} After")
    assert subject(repo, "task") == "After"
    assert "sandbox" not in git(repo, "for-each-ref")


def test_a_ref_whose_history_is_incomplete_never_reaches_the_repository(agent, repo):
    tree = "$(printf '100644 blob %040d\\tgone' 1 | git mktree --missing)"
    agent.run(f"git branch holed $(git commit-tree -m Holed {tree}) && git tag holed-tag holed")
    assert "holed" not in git(repo, "for-each-ref")
    assert "objects in its history are missing" in agent.told()
    collect_garbage(repo)
    agent.run(f"{COMMIT} After")
    assert "no longer there" in agent.told()
    assert subject(repo, "task") == "After"


def test_a_shallow_clone_fetches_but_keeps_its_depth(new_agent, repo, folder):
    commit(repo, {"second": "x"})
    git(repo, "clone", "-q", "--depth=1", repo.as_uri(), folder / "shallow")
    agent, tip = new_agent(folder / "shallow", new_branch="task"), commit(repo, {"third": "x"})
    agent.run(f"git fetch -q && {COMMIT} Mine && git gc -q")
    agent.run("git fetch -q --depth=1 origin feature:other", ok=False)
    assert git(folder / "shallow", "rev-parse", "origin/main") == tip
    git(folder / "shallow", "fsck")


def test_large_files_reach_the_repository_and_the_users_are_not_pruned(new_agent, repo, folder):
    copy = clone(repo, folder / "clone")
    git(copy, "lfs", "install", "--local")
    commit(copy, {".gitattributes": "*.bin filter=lfs -text\n", "a.bin": "first"})
    put(copy, {"a.bin": "stashed"})
    git(copy, "stash")
    agent = new_agent(copy, new_branch="task")
    agent.run("printf mine > b.bin && git add b.bin && git commit -qm Mine; git lfs prune; true")
    stored = {path.read_text() for path in (copy / ".git/lfs/objects").glob("*/*/*")}
    assert stored == {"first", "stashed", "mine"}


def test_the_users_config_and_hooks_are_followed_and_the_agents_own_are_kept(agent, repo):
    agent.run("git config mine.key 1 && git config --unset core.filemode")
    agent.run("git config --unset extensions.preciousObjects; touch $(git rev-parse --git-path hooks)/mine")
    odd = ' a "b" \\ # c\n\td; '
    git(repo, "config", 'odd.x"y\\.z.key', odd)
    git(repo, "config", "include.path", "more")
    put(repo, {".git/more": "[included]\nflag\n", ".git/info/exclude": "ignored\n"})
    add_hook(repo, "pre-commit", "exit 1")
    assert agent.run("git config -z --get-regexp '^(odd|mine|included|core.filemode)'").split("\0") == [
        f'odd.x"y\\.z.key\n{odd}',
        "included.flag",
        "mine.key\n1",
        "",
    ]
    agent.run("git prune", ok=False)
    agent.run(f"{COMMIT} No", ok=False)
    (repo / ".git/hooks/pre-commit").unlink()
    agent.run(f"{COMMIT} Yes && git check-ignore ignored && test -f $(git rev-parse --git-path hooks)/mine")
    agent.run(f"echo '[broken' >> {repo}/.git/config")
    agent.run("git status")


def test_a_sync_runs_nothing_of_the_agents(agent, repo, folder):
    hook = f"#!/bin/sh\ntouch {folder}/ran\n"
    put(agent.private, {"hooks/reference-transaction": hook})
    put(agent.path, {"tools/reference-transaction": hook})
    for path in (agent.private / "hooks", agent.path / "tools"):
        (path / "reference-transaction").chmod(0o755)
    git(repo, "config", "core.hooksPath", agent.path / "tools")
    agent.alone(f"git config core.fsmonitor {agent.path}/tools/reference-transaction")
    git(repo, "-c", "core.hooksPath=none", "branch", "news")
    agent.run(f"git -c core.hooksPath=none switch -q feature; {COMMIT} Mine; true")
    assert not (folder / "ran").exists()


@pytest.mark.parametrize(
    "name", ["refs", "refs/heads", "logs", "logs/refs", "packed-refs", "config", "HEAD", "hooks", "modules"]
)
def test_a_sync_goes_through_no_link_of_the_agents(new_agent, repo, folder, name):
    add_hook(repo, "old", "true")
    agent = new_agent(repo, new_branch="task")
    agent.run(f"{COMMIT} Mine")
    outside = folder / "outside"
    shutil.copytree(repo / ".git", outside)
    before = times_of(outside)
    agent.alone(f"cd {repo}/.git && rm -rf {name} && ln -s {outside}/{name} {name}")
    commit(repo, {"news": "x"})
    git(repo, "branch", "-D", "feature")
    git(repo, "config", "new.key", "1")
    (repo / ".git/hooks/old").rename(repo / ".git/hooks/new")
    agent.refresh()
    assert times_of(outside) == before
    assert agent.run("git rev-parse main") == git(repo, "rev-parse", "main")
    assert subject(repo, "task") == "Mine"


def test_a_busy_branch_is_published_later(agent, repo):
    (repo / ".git/refs/heads/task.lock").touch()
    agent.alone(f"{COMMIT} Mine && git branch other")
    with pytest.raises(UnpublishedError, match=r"task\.lock"):
        agent.publish()
    agent.start_turn()
    assert (subject(repo, "other"), agent.told().count("will reach the repository later")) == ("Mine", 1)
    (repo / ".git/refs/heads/task.lock").unlink()
    agent.publish()
    assert (subject(repo, "task"), agent.status()) == ("Mine", "task")


def test_damage_to_the_private_refs_is_reported_and_can_be_mended(agent, repo):
    agent.alone(f"{COMMIT} Mine && echo nonsense > {repo}/.git/packed-refs")
    agent.start_turn()
    assert "not reaching the repository" in agent.told()
    agent.alone(f"rm {repo}/.git/packed-refs")
    agent.publish()
    assert (branches(repo), subject(repo, "task")) == (["feature", "main", "task"], "Mine")


@pytest.mark.parametrize("lost", ["git", "git-sync"])
def test_a_lost_folder_deletes_and_moves_nothing(agent, repo, lost):
    agent.run(f"{COMMIT} Mine && git branch made")
    before = git(repo, "for-each-ref")
    shutil.rmtree(agent.private.with_name(lost))
    agent.start_turn()
    assert git(repo, "for-each-ref") == agent.run("git for-each-ref") == before


def test_a_moved_repository_still_gets_the_commits(agent, repo, folder):
    agent.alone(f"{COMMIT} One")
    moved = repo.rename(folder / "moved")
    agent.publish()
    git(moved, "worktree", "repair")
    agent.space = agent.space.model_copy(update={"common_dir": moved / ".git", "source": moved})
    agent.start_turn()
    agent.run(f"{COMMIT} Two")
    assert git(moved, "log", "--format=%s", "main..task").split() == ["Two", "One"]


def test_agents_that_commit_side_by_side_while_others_publish(new_agent, repo):
    agents = [new_agent(repo, new_branch=f"task-{number}") for number in range(3)]

    def work(agent):
        with ThreadPoolExecutor() as pool:
            committing = pool.submit(agent.alone, f"for n in $(seq 15); do {COMMIT} $n || exit; done")
            while not committing.done():
                list(pool.map(lambda sync: sync(), [agent.publish, agent.refresh]))
            committing.result()
        agent.publish()
        return agent.status(), git(agent.path, "rev-list", "--count", "main.."), agent.told()

    with ThreadPoolExecutor() as pool:
        assert list(pool.map(work, agents)) == [(f"task-{number}", "15", "") for number in range(3)]


class Killed(BaseException):
    pass


@contextlib.contextmanager
def killed_before_change(number):
    """A sync undoes nothing, so an exception leaves just what a kill would."""
    changes = itertools.count(1)

    def counted(real, counts):
        def call(*arguments, **options):
            if counts(arguments) and next(changes) >= number:
                raise Killed
            return real(*arguments, **options)

        return call

    writing = counted(refs.try_git, lambda words: {"update-ref", "symbolic-ref"} & {*words})
    with (
        mock.patch.object(refs, "try_git", writing),
        mock.patch.object(os, "replace", counted(os.replace, bool)),
    ):
        yield


def test_a_kill_at_any_point_of_a_sync_loses_nothing(new_agent, folder):
    for number in itertools.count(1):
        repo = make_repo(folder / f"shop-{number}")
        agent = new_agent(repo, new_branch="task")
        agent.run("git branch old")
        agent.alone(f"{COMMIT} Own && git branch -m old new && echo x > work && git stash -q")
        agent.alone(f"git switch -q feature && {COMMIT} Strayed")
        tip = commit(repo, {"news": "x"})
        try:
            with killed_before_change(number):
                agent.publish()
        except Killed:
            pass
        else:
            break
        agent.alone("git branch -f task $(git commit-tree -p task -m Later task^{tree})")
        agent.run("git branch -m new newer")
        collect_garbage(repo)
        rescue = f"feature-{agent.space.id}"
        assert (branches(repo), agent.status()) == (["feature", rescue, "main", "newer", "task"], rescue)
        assert [subject(repo, ref) for ref in ("task", "feature", rescue)] == [
            "Later",
            "Add a feature",
            "Strayed",
        ]
        assert agent.run("git rev-parse main && git show stash:work").split() == [tip, "x"]
    assert number > 7


def test_the_released_versions_setups_keep_their_parts(folder):
    with tarfile.open(Path(__file__).parents[1] / "stored" / "home-1.tar.xz") as archive:
        files = [archive.extractfile(m).read() for m in archive if m.isfile() and "/setups/" in m.name]
    home, old = (
        Home(folder / "home"),
        next(file for file in files if b'"experts"' in file and b"/Worktrees/" in file),
    )
    save_setup(home, "old", "other", Setup())
    next((home.state / "setups").iterdir()).write_bytes(old)
    save_setup(home, "old", "other", Setup())
    assert saved_part(home, "old", "experts").role
    assert saved_part(home, "old", "worktrees").root
