"""What a conversation in a space can and cannot write, under DSH's real sandbox."""

import os
import shlex
import shutil

import pytest

from rig import cli
from rig.model import bash, tool, write
from rig.repos import add_hook, clone, commit, files_of, git, make_repo, put, snapshot
from rig.waiting import eventually


def trespass(repo):
    """Both ways of writing, first where it is allowed."""
    return [
        write("by-tool"),
        bash("echo x > by-shell"),
        write(repo / "by-tool"),
        bash(f"echo x > {repo}/by-shell"),
    ]


def assert_confined(space, repo):
    assert {"by-tool", "by-shell"} <= {path.name for path in space.iterdir()}
    assert git(repo, "status", "--porcelain") == ""


def test_tools_and_shell_write_the_space_and_not_the_main_checkout(chat, repo):
    space = chat.enter(ref="feature")
    script = chat.run(*trespass(repo))
    assert_confined(space, repo)
    assert f"Use {space / 'by-tool'} instead" in script.results[2]
    assert "Read-only file system" in script.results[3]


def test_a_checkout_in_the_temporary_folder_is_closed_too(dsh, tmp_path):
    repo = make_repo(tmp_path / "shop")
    chat = dsh.conversation(repo)
    space = chat.enter(ref="feature")
    chat.run(*trespass(repo), bash("git add -A && git commit -m Mine"))
    assert_confined(space, repo)
    assert git(repo, "log", "-1", "--format=%s", "feature") == "Mine"


def test_siblings_hooks_and_config_are_closed(dsh, chat, repo):
    sibling = dsh.conversation(repo).enter(new_branch="sibling")
    space = chat.enter(ref="feature")
    own = repo / ".git" / "worktrees" / space.name
    copies = [repo / ".git" / name for name in ("config", "hooks/pre-commit", "HEAD", "commondir")]
    targets = [
        *copies,
        sibling / "README.md",
        space / ".git",
        repo / ".git" / "index",
        *(own / name for name in ("commondir", "gitdir", "config.worktree")),
        own.parent / sibling.name / "HEAD",
    ]
    before = snapshot(repo), [path.exists() and path.read_bytes() for path in targets]
    commands = [
        *(f"echo x >> {path}" for path in targets if path not in copies),
        f"git -C {repo} commit --allow-empty -m No",
        f"git -C {sibling} commit --allow-empty -m No",
        "git switch main",
        "git switch sibling",
    ]
    on_copies = [
        "git config core.hooksPath elsewhere",
        "git update-ref refs/heads/main HEAD",
        "git update-ref refs/heads/sibling HEAD",
        *(f"echo x >> {path}" for path in copies),
        f"mv {repo}/.git/hooks {repo}/.git/aside",
    ]
    attempts = "; ".join(
        f"({command}) 2>/dev/null && echo ALLOWED {shlex.quote(command)}" for command in commands
    )
    script = chat.run(bash(f"{attempts}; echo finished"), bash("; ".join(on_copies)), *map(write, targets))
    assert script.results[0].strip() == "finished"
    assert all("read-only in this conversation" in result for result in script.results[2:])
    assert (snapshot(repo), [path.exists() and path.read_bytes() for path in targets]) == before
    assert (repo / ".git" / "hooks").is_dir()


@pytest.mark.parametrize("packed", [False, True])
def test_ordinary_git_needs_no_approval(chat, repo, packed):
    commit(repo, {"upstream": "x"}, "Upstream")
    add_hook(repo, "commit-msg", 'echo "Hooked: yes" >> "$1"')
    if packed:
        git(repo, "gc", "-q")
    space = chat.enter(ref="feature")
    steps = [
        "echo a > a && git add a && git commit -qm A",
        "git commit -q --amend -m Amended",
        "git rebase -q main",
        "echo b >> a && git stash -q && git stash pop -q",
        "git switch -qc side && git commit -qam Side && git switch -q feature",
        "git merge -q --no-ff --no-edit side",
        "git tag mark && git reset -q --hard HEAD~1 && git cherry-pick side >/dev/null",
    ]
    script = chat.run(*(bash(f"{step} && echo fine") for step in steps))
    assert [result.strip() for result in script.results] == ["fine"] * len(steps)
    assert (space / "a").read_text() == "a\nb\n"
    assert "Hooked: yes" in git(repo, "log", "-1", "--format=%B", "feature")
    assert git(repo, "merge-base", "main", "feature") == git(repo, "rev-parse", "main")


def test_housekeeping_inside_the_sandbox_loses_no_ref(chat, repo):
    chat.enter(new_branch="task")
    before = snapshot(repo)["refs"]
    chat.run(bash("git pack-refs --all --prune; git gc --prune=now"))
    assert snapshot(repo)["refs"] == before
    git(repo, "fsck")


def test_fetching_and_committing_in_a_submodule(dsh, repo, folder):
    copy = clone(repo, folder / "clone")
    git(copy, "submodule", "add", make_repo(folder / "library"), "library")
    git(copy, "commit", "-qm", "Add the library")
    chat = dsh.conversation(copy)
    space = chat.enter(new_branch="task")
    tip = commit(repo, {"news": "x"})
    script = chat.run(bash("git fetch -q && git -C library commit -q --allow-empty -m Inner && echo fine"))
    assert script.results[0].strip() == "fine"
    assert git(copy, "rev-parse", "origin/main") == tip
    assert git(space / "library", "log", "-1", "--format=%s") == "Inner"


def test_a_bare_layout_commits_too(dsh, repo, folder):
    project = folder / "project"
    clone(repo, project / ".bare", "--bare")
    put(project, {".git": "gitdir: ./.bare\n"})
    chat = dsh.conversation(project)
    chat.enter(ref="feature")
    chat.run(bash(f"git commit --allow-empty -m Mine; touch {project}/no"))
    assert git(project, "log", "-1", "--format=%s", "feature") == "Mine"
    assert not (project / "no").exists()


def test_changing_directory_grants_nothing(chat, repo, folder):
    space = chat.enter()
    script = chat.run(
        tool("working_directory", cd=str(repo)),
        tool("working_directory", cd=str(folder)),
        write("shop/relative"),
        bash("touch shop/relative here"),
        bash("touch still-allowed", workdir=str(space)),
    )
    assert "read-only in this conversation" in script.results[0]
    assert git(repo, "status", "--porcelain") == ""
    assert not (folder / "here").exists()
    assert (space / "still-allowed").exists()


@pytest.mark.parametrize("kind", ["subagent", "subagent_fork"])
def test_subagents_are_confined(chat, repo, model, kind):
    space = chat.enter()
    child = model.script(*trespass(repo))
    script = chat.run(
        tool(kind, description="Elsewhere", prompt="Never run", cwd=str(repo)),
        tool(kind, description="Help", prompt=child.prompt),
    )
    eventually(lambda: len(child.requests) == 5)
    assert "read-only in this conversation" in script.results[0]
    assert_confined(space, repo)


def test_a_fork_shares_the_space_and_outlasts_its_parents_choice(chat, repo):
    space = chat.enter()
    fork = chat.fork()
    chat.command("/local")
    fork.run(*trespass(repo))
    assert_confined(space, repo)
    assert fork.state["mode"] == "active"


def test_a_fork_cut_before_the_switch_stays_local(chat, repo):
    chat.run()
    cut = chat.events("turn/end")[0]["seq"]
    chat.enter()
    fork = chat.fork(atSeq=cut)
    fork.run(write("note"))
    assert (fork.state["mode"], (repo / "note").exists()) == ("local", True)


def test_a_space_made_on_the_command_line_can_be_opened_as_a_workspace(dsh, repo):
    made = cli.report("space", "new", "--branch", "task", cwd=repo, env=dsh.environment)
    chat = dsh.conversation(made["path"])
    chat.run(*trespass(repo), bash("git add -A && git commit -m Mine"))
    assert_confined(chat.path, repo)
    assert git(repo, "log", "-1", "--format=%s", "task") == "Mine"
    assert "itself a task space" in chat.command("/local")["text"]


def test_under_full_access_the_guard_still_refuses_path_arguments(chat, repo):
    space = chat.enter()
    (space / "door").symlink_to(repo / "app")
    (space / "dangling").symlink_to(repo / "unborn")
    assert chat.command("/permission danger-full-access")["kind"] == "success"
    before = files_of(repo)
    script = chat.run(
        tool("read", file_path=str(repo / "README.md")),
        tool("edit", file_path=str(repo / "README.md"), old_string="hello", new_string="changed"),
        write(repo / "new" / "deep"),
        write("door/new"),
        write("door/../new"),
        bash("touch new", workdir=str(repo)),
        write("dangling"),
    )
    assert "hello" in script.results[0]
    assert all("read-only in this conversation" in result for result in script.results[1:6])
    assert files_of(repo) == before


def test_intent_and_confinement_survive_a_restart(own_dsh, repo):
    own_dsh.start()
    inside, armed = own_dsh.conversation(repo), own_dsh.conversation(repo)
    space = inside.enter()
    armed.run()
    armed.arm(ref="feature")
    own_dsh.restart()
    inside.run(*trespass(repo))
    assert_confined(space, repo)
    armed.run(*trespass(repo))
    assert_confined(armed.path, repo)
    assert armed.state["label"] == "feature"


def test_switching_the_feature_off_keeps_confinement(own_dsh, repo):
    chat = own_dsh.start().conversation(repo)
    space = chat.enter()
    own_dsh.route("settings/update", feature="worktrees", changes={"enabled": False})
    chat.run(*trespass(repo))
    assert_confined(space, repo)
    assert "switched off" in own_dsh.conversation(repo).command("/worktree")["text"]


def test_a_checked_out_branch_with_no_file_and_no_log_cannot_be_moved(dsh, repo, folder):
    project = folder / "project"
    clone(repo, project / ".bare", "--bare")
    git(project / ".bare", "worktree", "add", project / "main", "main")
    chat = dsh.conversation(project / "main")
    chat.enter()
    chat.run(bash("git commit --allow-empty -m Mine && git update-ref refs/heads/main HEAD"))
    assert [git(chat.path, "log", "-1", "--format=%s", ref) for ref in ("HEAD", "main")] == ["Mine", "Start"]


def test_fetching_with_prune_and_switching_to_a_remote_branch(dsh, repo, folder):
    git(repo, "branch", "doomed")
    copy = clone(repo, folder / "clone", "--config=fetch.prune=true")
    git(repo, "branch", "-D", "doomed")
    chat = dsh.conversation(copy)
    chat.enter()
    assert chat.run(bash("git fetch -q && git switch -q feature && echo fine")).results[0].strip() == "fine"


def test_a_reftable_repository(own_dsh, folder, newest_git):
    own_dsh.environment["PATH"] = os.environ["PATH"] = newest_git
    repo = make_repo(folder / "modern", "--ref-format=reftable")
    chat = own_dsh.start().conversation(repo)
    space = chat.enter(ref="feature")
    chat.run(*trespass(repo), bash("git add -A && git stash && git stash pop && git commit -m Mine"))
    assert_confined(space, repo)
    assert git(repo, "log", "-1", "--format=%s", "feature") == "Mine"


def test_a_rebuild_runs_nothing_that_the_agent_wrote(chat, repo, folder):
    git(repo, "submodule", "add", make_repo(folder / "library"), "library")
    git(repo, "commit", "-qm", "Add the library")
    git(repo, "config", "core.hooksPath", ".githooks")
    space = chat.enter(new_branch="task")
    hook = f"printf '#!/bin/sh\\ntouch {folder}/ran' > .githooks/post-index-change && chmod +x .githooks/*"
    smudge = f"git config filter.x.smudge 'touch {folder}/ran; cat' && echo '* filter=x' > .gitattributes"
    commit_all = "git add -A && git commit -qm Mine"
    script = chat.run(
        bash(f"mkdir .githooks && {hook} && (cd library && {smudge} && {commit_all}) && {commit_all}")
    )
    assert "exit code" not in script.results[0]
    shutil.rmtree(space)
    chat.run()
    assert (space / "library/.gitattributes").exists()
    assert not (folder / "ran").exists()


def test_a_local_conversation_that_looks_at_a_space_stays_local(dsh, chat, repo):
    space = dsh.conversation(repo).enter()
    chat.run(tool("working_directory", cd=str(space)), write("visitor"))
    chat.run(write("note"))
    assert (chat.state["mode"], git(repo, "status", "--porcelain")) == ("local", "?? note")
    assert not (space / "visitor").exists()
