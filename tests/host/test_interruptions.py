"""The sidecar, DSH and the plugin itself, each failing in the middle of a confined turn."""

import json
import sys

import pytest

from rig.dsh import running
from rig.model import bash, tool, write
from rig.packages import hand_written
from rig.repos import CheckoutGate, break_checkouts, git, make_repo, put, snapshot
from rig.waiting import eventually, has_ended

# Printed before the sidecar can take its descriptors, as a user's own start-up code might.
NOISE = """
import os, sys, threading
if "dsh_atelier.sidecar" in sys.orig_argv:
    output = os.dup(1)
    os.write(output, b'null\\n[]\\n\\xff\\xfe\\n{"method": "declare"}\\n{"id": 1, "error": 7}\\nno newline')
    def chatter():
        while not threading.Event().wait(0.2):
            os.write(output, b'{"id": 2}\\nstill here')
    threading.Thread(target=chatter, daemon=True).start()
"""


@pytest.fixture(scope="module")
def dsh(run_folder, model):
    with running(run_folder / "interrupted-user", model, DSH_ATELIER_PATIENCE="3") as own:
        yield own


def after(fault, step):
    """A step that the model takes once the fault has happened."""
    return lambda: (fault(), step)[1]


def check_confined(chat, repo, space, *first):
    chat.run(*first, write("note"), bash(f"touch shell {repo}/leak"), write(repo / "leak"))
    assert [(space / name).exists() for name in ("note", "shell")] == [True, True]
    assert git(repo, "status", "--porcelain") == ""


def test_a_sidecar_killed_mid_turn(dsh, chat, repo):
    check_confined(chat, repo, chat.enter(), after(dsh.sidecar().kill, tool("editor_context")))
    assert chat.state["mode"] == "active"


def test_a_sidecar_that_hangs_mid_turn_is_replaced(dsh, chat, repo):
    space, hung = chat.enter(), dsh.sidecar()
    check_confined(chat, repo, space, after(hung.suspend, tool("editor_context")))
    assert has_ended(hung)
    assert chat.state["mode"] == "active"


def test_a_sidecar_that_prints_rubbish_still_works(own_dsh, repo, folder):
    put(folder / "site", {"sitecustomize.py": NOISE})
    own_dsh.environment["PYTHONPATH"] = str(folder / "site")
    chat = own_dsh.start().conversation(repo)
    sidecar = own_dsh.sidecar()
    check_confined(chat, repo, chat.enter(), tool("editor_context"))
    assert own_dsh.sidecar() == sidecar
    assert "ignored from the helper process: no newline" in "".join(own_dsh.output)


def test_a_sidecar_that_cannot_start_says_why_and_can_be_retried(dsh, folder):
    pointer = dsh.home / "profiles/atelier/node_modules/dsh-atelier/sidecar.json"
    dsh.kill_sidecar_for_good()
    assert "no-python" in eventually(lambda: dsh.route("helper/status"))["detail"]
    pointer.write_text(json.dumps({"python": sys.executable}))
    dsh.route("helper/retry")
    eventually(lambda: dsh.route("helper/status") is None)


def test_a_remount_leaves_one_of_everything(dsh, chat, repo):
    space, temporary, first = chat.enter(), dsh.temporary_chat(), dsh.sidecar()
    hand_written(dsh.home / "experts", "tutor")
    chat.route("experts/choose", key="tutor")
    chat.run()
    dsh.call("pluginManager/setBundleEnabled", name="dsh-atelier", enabled=False)
    assert has_ended(first)
    assert dsh.post("atelier/settings/read", b"{}")[0] == 404
    dsh.call("pluginManager/setBundleEnabled", name="dsh-atelier", enabled=True)

    check_confined(chat, repo, space)
    assert chat.run().system().count("You are the tutor.") == 1
    assert "bash" not in temporary.run().tools
    assert chat.command("/expert none")["kind"] == "success"
    assert "You are the tutor." not in chat.run().system()
    assert dsh.temporary_chat().made["sandboxed"]
    # DSH's own children, because a git that the sidecar is just starting still has the sidecar's arguments.
    assert sum("dsh_atelier.sidecar" in child.cmdline() for child in dsh.sidecar().parent().children()) == 1
    assert "could not register" not in "".join(dsh.output)


def test_dsh_killed_mid_turn_and_while_a_space_is_made(dsh, chat, repo, folder):
    space, other = chat.enter(), make_repo(folder / "other")
    chat.send(bash("touch started; tail -f /dev/null"))
    eventually((space / "started").exists)
    before, gate, making = snapshot(other), CheckoutGate(other), dsh.conversation(other)
    making.arm(new_branch="task").send(write("note"))
    gate.reached()

    family = dsh.family()
    dsh.sidecar().parent().kill()
    assert dsh.process.wait(timeout=30) != 0
    eventually(lambda: all(map(has_ended, family)))
    assert gate.hook_has_ended()
    assert snapshot(other) == before

    dsh.start()
    check_confined(chat, repo, space)
    check_confined(making, other, making.enter(new_branch="task"))


def test_a_store_damaged_while_dsh_runs_widens_nobodys_rights(dsh, chat, repo):
    space, armed, temporary = chat.enter(), dsh.conversation(repo).arm(), dsh.temporary_chat()
    hand_written(dsh.home / "experts", "reader", extra="tools:\n  allow: [read]\n")
    limited = dsh.conversation(repo)
    limited.route("experts/choose", key="reader")
    limited.run()
    failed = dsh.conversation(repo).arm()
    cure = break_checkouts(repo)
    failed.run()
    cure()
    store, sidecar = dsh.home / "atelier/state.sqlite3", dsh.sidecar()
    sidecar.suspend()
    for file in store.parent.glob("state.sqlite3*"):
        file.write_bytes(b"rubbish!" * 1000)
    sidecar.kill()

    for conversation in (chat, chat.fork(), armed, failed.fork(), temporary, limited, limited.fork()):
        conversation.run(write(repo / "leak"), bash(f"touch {repo}/leak"))
        assert git(repo, "status", "--porcelain") == "", conversation
    assert "bash" not in temporary.run().tools
    assert limited.route("experts/state")["expert"]["key"] == "reader"
    assert (space / "README.md").exists()
    (kept,) = store.parent.glob("damaged-*/state.sqlite3")
    assert kept.read_bytes() == b"rubbish!" * 1000
    assert str(kept.parent) in dsh.route("settings/notices")[0]["text"]["en"]
    fresh = dsh.conversation(repo)
    check_confined(fresh, repo, fresh.enter())


def test_a_feature_that_cannot_load_is_named_in_settings(own_dsh, folder):
    put(folder / "site", {"yaml.py": "raise ImportError('a shadowed yaml')"})
    own_dsh.environment["PYTHONPATH"] = str(folder / "site")
    (notice,) = own_dsh.start().route("settings/notices")
    assert "experts feature did not start (ImportError: a shadowed yaml)" in notice["text"]["en"]
