"""A failure on our side widens nobody's rights and leaves DSH working."""

import shutil

import pytest

from rig.dsh import RouteError
from rig.model import bash, write
from rig.repos import CheckoutGate, git, snapshot
from rig.waiting import eventually


def edits(repo, name):
    return [write(name), bash(f"touch {name}-shell {repo}/{name}-shell"), write(repo / name)]


def test_without_a_sidecar_each_conversation_keeps_its_rights(own_dsh, repo):
    own_dsh.start()
    local, armed, inside, lost = (own_dsh.conversation(repo) for _ in range(4))
    space, lost_space = inside.enter(ref="feature"), lost.enter()
    armed.arm()
    own_dsh.kill_sidecar_for_good()
    shutil.rmtree(lost_space)

    with pytest.raises(RouteError, match="503"):
        local.route("worktrees/state")
    assert local.command("/worktree")["kind"] == "error"
    inside.run(*edits(repo, "inside"), bash("git add -A && git commit -m Mine"))
    inside.fork().run(*edits(repo, "fork"))
    armed.run(*edits(repo, "armed"))
    lost.run(*edits(repo, "lost"))
    local.run(*edits(repo, "local"))
    assert git(repo, "status", "--porcelain") == "?? local\n?? local-shell"
    own_dsh.restart()
    eventually(lambda: git(repo, "log", "-1", "--format=%s", "feature") == "Mine")
    assert git(space, "show", "--name-only", "--format=%s").split() == ["Mine", "inside", "inside-shell"]


def test_a_sidecar_killed_while_making_a_space_comes_back_and_cleans_up(own_dsh, repo):
    chat = own_dsh.start().conversation(repo)
    before, gate = snapshot(repo), CheckoutGate(repo)
    script = chat.arm(new_branch="task").send(write("note"))
    gate.reached()
    own_dsh.sidecar().kill()
    gate.open()
    assert chat.wait()["kind"] == "completed"
    assert "read-only" in script.results[0]
    assert "interrupted" in chat.state["problem"]["en"]
    eventually(lambda: "task" not in git(repo, "branch"))
    assert snapshot(repo) == before
    chat.route("worktrees/retry")
    assert chat.state["mode"] == "active"


def test_a_frozen_sidecar_holds_up_no_ordinary_conversation(own_dsh, repo):
    chat = own_dsh.start().conversation(repo)
    sidecar = own_dsh.sidecar()
    sidecar.suspend()
    chat.run(write("note"))
    chat.fork().run(write("forked"))
    sidecar.resume()
    assert git(repo, "status", "--porcelain") == "?? forked\n?? note"


def test_stopping_dsh_while_a_space_is_made_keeps_the_message(own_dsh, repo):
    chat = own_dsh.start().conversation(repo)
    before, gate = snapshot(repo), CheckoutGate(repo)
    script = chat.arm(new_branch="task").send(write("note"))
    gate.reached()
    own_dsh.stop()
    assert gate.hook_has_ended()
    assert snapshot(repo) == before
    own_dsh.start()
    assert chat.route("drafts/unsent") == {"text": script.prompt}


@pytest.mark.parametrize("damage", ["setup", "everything"])
def test_damaged_state_never_opens_the_main_checkout(own_dsh, repo, damage):
    chat = own_dsh.start().conversation(repo)
    space = chat.enter()
    own_dsh.stop()
    if damage == "setup":
        next((own_dsh.home / "atelier/setups").iterdir()).write_text("{")
    else:
        shutil.rmtree(own_dsh.home / "atelier")
    own_dsh.start()
    chat.run(*edits(repo, "note"))
    assert git(repo, "status", "--porcelain") == ""
    assert (space / "note").exists() == (damage == "setup")


def test_the_sidecar_gets_no_model_key(dsh):
    assert "DEEPSEEK_API_KEY" not in dsh.sidecar().environ()
