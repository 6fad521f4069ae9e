"""Arming, sending, failing and returning, in the real DSH."""

import shutil
import threading
from pathlib import Path

import pytest

from rig import cli
from rig.dsh import RouteError
from rig.model import bash, tool, write
from rig.repos import CheckoutGate, break_checkouts, commit, git, snapshot
from rig.waiting import eventually


def test_a_local_conversation_is_left_alone(chat, repo):
    assert (chat.state["mode"], chat.state["label"]) == ("local", "main")
    script = chat.run(write("note"), bash("echo x > shell-note"))
    assert {"note", "shell-note"} <= {path.name for path in repo.iterdir()}
    assert "worktree" not in script.told().lower()


def test_choosing_changes_nothing_and_concerns_one_conversation(dsh, chat, repo):
    before = snapshot(repo)
    chat.arm(ref="feature", new_branch="task")
    assert (chat.state["mode"], chat.state["label"]) == ("armed", "task")
    assert snapshot(repo) == before
    assert dsh.conversation(repo).state["mode"] == "local"


def test_the_first_request_already_sees_only_the_space(chat, repo):
    git(repo, "switch", "-q", "feature")
    commit(repo, {"AGENTS.md": "Rules of the feature branch"})
    git(repo, "switch", "-q", "main")
    commit(repo, {"AGENTS.md": "Rules of the main branch"})
    script = chat.arm(ref="feature").run()
    assert len(script.requests) == 1
    assert f'Current working directory: "{chat.path}"' in script.told()
    assert "Rules of the feature branch" in script.told()
    assert "Rules of the main branch" not in script.told()


def test_a_branch_name_reaches_the_model_as_text(chat):
    assert "made from {{cwd}}" in chat.arm(new_branch="{{cwd}}").run().told()


def test_commands_switch_mid_conversation_and_keep_the_space(chat, repo):
    chat.run()
    assert "from feature" in chat.command("/worktree feature")["text"]
    chat.run(write("in-space"))
    space = chat.path
    assert str(space) in chat.command("/local")["text"]
    chat.run(write("in-main"), write(space / "late"))
    chat.command("/worktree")
    chat.run(write("back"))
    assert git(repo, "status", "--porcelain") == "?? in-main"
    assert git(space, "status", "--porcelain") == "?? back\n?? in-space"


def test_a_bad_ref_is_refused_at_once(chat):
    assert chat.command("/worktree nothing") == {
        "kind": "error",
        "text": "There is no branch, tag or commit named nothing.",
    }
    assert chat.state["mode"] == "local"


def test_arming_during_a_turn_waits_for_the_next(chat, repo):
    def arm_then_write():
        chat.command("/worktree feature")
        return write("this-turn")

    chat.run(arm_then_write)
    chat.run(write("next-turn"))
    assert (repo / "this-turn").exists()
    assert (chat.path / "next-turn").exists()
    assert not (repo / "next-turn").exists()


@pytest.mark.parametrize("line", ["/worktree feature", "/local"])
def test_no_switch_while_a_job_is_alive(chat, line):
    if line == "/local":
        chat.enter()
    mode = chat.state["mode"]
    job = chat.run(bash("tail -f /dev/null", run_in_background=True)).results[0].split()[-1]
    assert "tail -f /dev/null" in chat.command(line)["text"]
    assert chat.state["mode"] == mode
    chat.run(tool("job_kill", job_id=job), tool("job_output", job_id=job, wait=True))
    assert chat.command(line)["kind"] == "success"


def test_no_switch_while_a_persistent_shell_is_alive(dsh, repo):
    chat = dsh.conversation(repo, agentPreset="minimal")
    chat.run(tool("bash", command="true"))
    assert "shell" in chat.command("/worktree")["text"]
    assert chat.state["mode"] == "local"


@pytest.mark.parametrize("permission", ["workspace-write", "danger-full-access"])
def test_after_a_failure_the_message_runs_read_only(chat, repo, permission):
    chat.command(f"/permission {permission}")
    cure = break_checkouts(repo)
    before = snapshot(repo)
    script = chat.arm(new_branch="task").run(write("note"), bash("echo x > shell-note; cat README.md"))
    assert "the filter broke" in script.told()
    assert "hello" in script.results[1]
    assert "the filter broke" in chat.state["problem"]["en"]
    cure()
    chat.run(write("note"))
    assert snapshot(repo) == before

    chat.route("worktrees/retry")
    chat.run(write("note"))
    assert (chat.state["label"], git(chat.path, "status", "--porcelain")) == ("task", "?? note")


def test_choosing_local_after_a_failure_opens_the_main_checkout(chat, repo):
    chat.arm(ref="feature")
    git(repo, "branch", "-D", "feature")
    chat.run()
    assert "no branch, tag or commit named feature" in chat.state["problem"]["en"]
    chat.command("/local")
    chat.run(write("note"))
    assert (repo / "note").exists()


def test_a_cancel_rolls_back_and_keeps_the_message_and_the_choice(chat, repo):
    before, gate = snapshot(repo), CheckoutGate(repo)
    script = chat.arm(new_branch="task").send()
    gate.reached()
    assert chat.state["progress"]
    chat.cancel()
    assert chat.wait()["kind"] == "aborted"
    assert gate.hook_has_ended()
    assert (snapshot(repo), script.requests) == (before, [])
    assert chat.route("drafts/unsent") == {"text": script.prompt}
    assert (chat.state["mode"], chat.state["progress"]) == ("armed", None)
    assert chat.enter(new_branch="task").exists()


def test_a_slow_checkout_holds_up_no_other_conversation(dsh, chat, repo):
    gate = CheckoutGate(repo)
    chat.arm().send()
    gate.reached()
    other = dsh.conversation(repo)
    other.run(write("note"))
    assert "feature" in other.route("worktrees/branches")["local"]
    gate.open()
    assert chat.wait()["kind"] == "completed"


def test_a_detached_space_is_offered_a_branch_once_it_has_a_commit(chat, repo):
    space = chat.enter()
    assert (chat.state["label"], chat.state["suggested_branch"]) == (space.name, None)
    chat.run(write("cart"), bash("git add cart && git commit -m 'Fix the cart.'"))
    assert eventually(lambda: chat.state["suggested_branch"]) == "task/fix-the-cart"
    with pytest.raises(RouteError, match="already exists"):
        chat.dsh.route("worktrees/name-branch", space=chat.state["space"], name="feature")
    chat.dsh.route("worktrees/name-branch", space=chat.state["space"], name="购物车")
    assert (chat.state["label"], chat.state["suggested_branch"]) == ("购物车", None)
    chat.run(bash("git commit --allow-empty -m More"))
    assert git(repo, "log", "--format=%s", "main..购物车") == "More\nFix the cart."


@pytest.mark.parametrize("pruned", [False, True])
@pytest.mark.parametrize("ref", ["feature", "main"])
def test_a_vanished_space_is_rebuilt_and_said_so(chat, repo, ref, pruned):
    space = chat.enter(ref=ref)
    chat.run(write("kept"), bash("git add kept && git commit -m Keep"))
    chat.run()
    shutil.rmtree(space)
    if pruned:
        git(repo, "worktree", "prune")
    script = chat.run(write("after"), bash("git add after && git commit -m After"))
    assert "was rebuilt" in script.told()
    assert "was rebuilt" in chat.state["notes"][0]["en"]
    assert git(space, "log", "-2", "--format=%s") == "After\nKeep"
    assert git(space, "status", "--porcelain") == git(repo, "status", "--porcelain") == ""
    assert len(script.requests) == 3


def test_a_space_that_vanishes_mid_turn_never_leads_to_the_main_checkout(chat, repo):
    space = chat.enter(ref="feature")

    def vanish():
        shutil.rmtree(space)
        return write("first")

    chat.run(vanish, write("second"))
    assert git(repo, "status", "--porcelain") == ""
    assert (space / "second").exists()


def test_local_is_refused_while_a_turn_works_in_the_space(chat):
    chat.enter()
    answer = threading.Event()
    assert chat.send(lambda: answer.wait(30) and "Done.").asked.wait(30)
    assert chat.command("/local")["kind"] == "error"
    chat.command("/worktree feature")
    assert chat.command("/local")["kind"] == "error"
    answer.set()
    chat.wait()
    assert chat.state["mode"] == "armed"


def test_a_folder_without_commits_says_why_it_is_local_only(dsh, folder):
    (folder / "plain").mkdir()
    chat = dsh.conversation(folder / "plain")
    assert "is not a git repository" in chat.state["unavailable"]["en"]
    git(folder / "plain", "init", "-q")
    assert "no commit" in chat.state["unavailable"]["en"]
    assert chat.command("/worktree")["kind"] == "error"


def test_naming_the_kept_spaces_branch_returns_to_it(chat):
    space = chat.enter(ref="feature")
    chat.command("/local")
    assert f"returns to {space}" in chat.command("/worktree feature")["text"]
    assert f"earlier one stays at {space}" in chat.command("/worktree main")["text"]


def test_a_commit_made_in_a_terminal_is_rebuilt_and_a_move_is_told_from_a_loss(chat, repo, folder):
    space = chat.enter()
    tip = commit(space, {"by-hand": "x"})
    assert chat.state["label"] == tip[:8]
    git(repo, "worktree", "remove", space)
    assert f"back at {tip[:8]}" in chat.run().told()
    git(repo, "worktree", "move", space, folder / "moved")
    chat.run()
    assert f"was moved to {folder / 'moved'}" in chat.state["problem"]["en"]


def open_as_workspace(dsh, repo, subfolder=""):
    made = cli.report("space", "new", "--branch", "task", cwd=repo, env=dsh.environment)
    return dsh.conversation(Path(made["path"], subfolder)), Path(made["path"]), made["id"]


@pytest.mark.parametrize("subfolder", ["", "app"])
@pytest.mark.parametrize("loss", ["deleted", "removed"])
def test_a_space_that_is_itself_the_workspace_comes_back(dsh, repo, loss, subfolder):
    chat, space, space_id = open_as_workspace(dsh, repo, subfolder)
    chat.run(bash("git commit --allow-empty -m Keep"))
    if loss == "deleted":
        shutil.rmtree(space)
    else:
        cli.report("space", "remove", space_id, env=dsh.environment)
    script = chat.run(write("after"), bash("git add after && git commit -m After"))
    assert ("was rebuilt" if loss == "deleted" else "is restored") in script.told()
    assert git(repo, "log", "-2", "--format=%s", "task") == "After\nKeep"
    assert git(space, "status", "--porcelain") == git(repo, "status", "--porcelain") == ""
    assert len(script.requests) == 3


def test_a_workspace_that_vanishes_before_the_first_turn_or_during_one_comes_back(dsh, repo):
    chat, space, _ = open_as_workspace(dsh, repo)
    shutil.rmtree(space)
    chat.run(lambda: shutil.rmtree(space) or write("first"), write("second"))
    assert {"README.md", "second"} <= {path.name for path in space.iterdir()}


def test_workspaces_that_vanished_while_dsh_was_stopped_come_back(own_dsh, repo):
    deleted, space, _ = open_as_workspace(own_dsh.start(), repo)
    made = cli.report("space", "new", cwd=repo, env=own_dsh.environment)
    removed = own_dsh.conversation(made["path"])
    for chat in (deleted, removed):
        chat.run(bash("git commit --allow-empty -m Keep"))
    own_dsh.stop()
    shutil.rmtree(space)
    cli.report("space", "remove", made["id"], env=own_dsh.environment)
    own_dsh.start()
    for chat in (deleted, removed):
        assert chat.run(bash("git log -1 --format=%s")).results[0].strip() == "Keep"


def test_work_goes_on_at_the_top_when_only_the_workspaces_subfolder_is_gone(dsh, repo):
    chat, space, _ = open_as_workspace(dsh, repo, "app")
    chat.run(bash("rm -r ../app"), write("same-turn"))
    chat.run(write("next-turn"))
    assert {"same-turn", "next-turn"} <= {path.name for path in space.iterdir()}


def test_a_vanished_workspace_that_cannot_come_back_says_why(dsh, repo, folder):
    chat, space, _ = open_as_workspace(dsh, repo)
    chat.run()
    git(repo, "worktree", "move", space, folder / "moved")
    assert f"was moved to {folder / 'moved'}" in chat.run(write("note")).told()
    assert not space.exists()
