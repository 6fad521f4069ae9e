"""What the model of a temporary chat is shown and can call, beside a real second plugin."""

import json
from pathlib import Path

import pytest

import rig
from rig.dsh import Conversation
from rig.model import bash, tool, write

CHAT_TOOLS = {"ask_user_question", "skill", "todo_write", "web_fetch", "web_search"}


@pytest.fixture
def traces(folder):
    (folder / "traces").mkdir()
    return folder / "traces"


@pytest.fixture
def start(own_dsh, traces):
    def start(on_agent=("agent_tool",)):
        plugin = Path(rig.__file__).with_name("other-plugin.mjs")
        config = {"traces": str(traces), "onAgent": on_agent}
        own_dsh.add_rows({"insert": [{"id": "other", "name": str(plugin), "config": config}]})
        return own_dsh.start()

    return start


def assert_restricted(chat, traces, tools=CHAT_TOOLS):
    script = chat.run(
        tool("global_tool"),
        tool("agent_tool"),
        tool("working_directory", cd="/"),
        tool("read", file_path=__file__),
        tool("run_code", code="1"),
        tool("subagent", description="Help", prompt="Help"),
        write(traces / "write"),
        bash(f"touch {traces}/bash"),
    )
    assert script.tools == tools
    assert "global_tool" not in json.dumps(script.requests[0]["system"])
    assert [result for result in script.results if not result.startswith("Error")] == []
    assert list(traces.iterdir()) == []


def test_only_chat_tools_also_in_a_fork_after_a_restart_and_without_a_sidecar(start, traces):
    dsh = start()
    chat = dsh.temporary_chat()
    assert chat.made["sandboxed"] is True
    assert_restricted(chat, traces)
    todo = chat.run(tool("todo_write", todos=[{"content": "Think", "status": "pending"}]))
    assert not todo.results[0].startswith("Error")
    assert f'Current working directory: "{chat.folder}"' in todo.told()
    fork = chat.fork()
    assert_restricted(fork, traces)

    dsh.restart()
    dsh.kill_sidecar_for_good()
    for conversation in (chat, fork, chat.fork(), dsh.conversation(chat.folder.parent)):
        assert_restricted(conversation, traces)


def test_dshs_own_new_session_in_that_workspace_is_restricted_too(start, traces):
    dsh = start()
    blank = dsh.temporary_chat()
    root = blank.folder.parent
    reused, fresh = dsh.conversation(root, sessionId=blank.id), dsh.conversation(root)
    assert reused.id == blank.id
    for chat in (reused, fresh):
        assert_restricted(chat, traces)
        assert "belongs to no project" in chat.run().requests[0]["system"]
    wide = dsh.temporary_chat(preset="default")
    assert dsh.conversation(root, sessionId=wide.id).id != wide.id
    wide.folder.rmdir()
    (own,) = set(root.iterdir()) - {blank.folder}
    assert f'Current working directory: "{own}"' in fresh.run().told()


def test_the_preset_is_as_closed_in_a_project(start, traces, repo):
    dsh = start()
    assert_restricted(dsh.conversation(repo, agentPreset="temp-chat"), traces)
    assert {"global_tool", "agent_tool", "bash"} <= dsh.conversation(repo).run().tools


def test_another_plugins_tool_cannot_borrow_an_allowed_name(start, traces):
    script = start(["web_fetch"]).temporary_chat().run(tool("web_fetch"))
    assert script.tools == CHAT_TOOLS - {"web_fetch"}
    assert list(traces.iterdir()) == []


def test_opting_out_lasts_and_keeps_each_chat_to_its_folder(start, traces):
    dsh = start()
    plain, unmasked, full = (
        dsh.temporary_chat(),
        dsh.temporary_chat(tools="all"),
        dsh.temporary_chat(preset="default"),
    )
    assert [chat.made["sandboxed"] for chat in (plain, unmasked, full)] == [True, False, False]
    dsh.restart()

    def sandboxed():
        folders = json.loads(dsh.request("/dsh-temp-chat/status")[1])["folders"]
        return {folder["sessionId"]: folder["sandboxed"] for folder in folders}

    asleep = sandboxed()
    assert asleep == {plain.id: True, unmasked.id: False, full.id: False}
    assert unmasked.run(tool("global_tool")).tools == CHAT_TOOLS | {
        "global_tool",
        "agent_tool",
        "working_directory",
        "editor_context",
        "editor_diagnostics",
    }
    assert (traces / "global_tool").exists()
    root = full.folder.parent
    full.run(
        write("by-tool"),
        write(plain.folder / "by-tool"),
        write(root / "by-tool"),
        bash(f"touch by-shell {plain.folder}/by-shell ../by-shell"),
    )
    assert {path.relative_to(root) for path in root.rglob("by-*")} == {
        Path(full.folder.name, name) for name in ("by-tool", "by-shell")
    }
    assert sandboxed() == asleep


def test_worktree_commands_do_not_move_a_chat(dsh):
    chat = dsh.temporary_chat(preset="default")
    assert "no repository" in chat.command("/worktree")["text"]
    chat.command("/local")
    chat.run(write("note"))
    assert (chat.folder / "note").exists()


def test_continuing_takes_history_and_files_into_a_project(dsh, repo):
    chat = dsh.temporary_chat(preset="default")
    chat.command("/permission danger-full-access")
    first = chat.run(
        write("README.md", "the chat's"), bash("ln -s /etc link; mkfifo pipe"), "The answer is 42."
    )
    taken = repo / chat.folder.name
    taken.write_text("the user's")

    made = chat.route("tempchat/continue", workspace=str(repo))
    copy = Path(made["files"])
    assert (copy.parent, (copy / "README.md").read_text(), (copy / "link").readlink()) == (
        repo,
        "the chat's",
        Path("/etc"),
    )
    assert ((repo / "README.md").read_text(), taken.read_text()) == ("hello\n", "the user's")
    assert (chat.folder / "README.md").exists()

    successor = Conversation(dsh, made["sessionId"])
    script = successor.run(bash("touch here ../outside"))
    successor.fork(atSeq=successor.events("turn/end")[0]["seq"]).run(bash("touch forked ../outside"))
    assert (repo / "forked").exists()
    assert first.prompt in script.told()
    assert "The answer is 42." in script.told()
    assert str(copy) in script.told()
    assert [(repo / "here").exists(), (repo.parent / "outside").exists()] == [True, False]


def test_a_restricted_chat_continues_with_full_tools_across_a_restart(own_dsh, repo):
    chat = own_dsh.start().temporary_chat()
    first = chat.run()
    made = chat.route("tempchat/continue", workspace=str(repo))
    assert made["files"] is None
    own_dsh.restart()
    successor = Conversation(own_dsh, made["sessionId"])
    assert first.prompt in successor.run(write("note")).told()
    assert (repo / "note").exists()
    assert successor.enter(ref="feature").exists()
    assert chat.run().tools == CHAT_TOOLS
