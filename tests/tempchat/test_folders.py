"""Listing and cleaning, through the routes and the command line."""

import json
import re
import threading
import urllib.error
import urllib.request

import pytest

from rig import cli
from rig.dsh import RouteError
from rig.model import bash, tool
from rig.repos import put
from rig.waiting import eventually

LEFTOVER = "tmp-20260102-030405-k3x9zq"


def status(dsh):
    return json.loads(dsh.request("/dsh-temp-chat/status")[1])


def clean(dsh, name):
    return dsh.request("/dsh-temp-chat/clean", json.dumps({"name": name}).encode())[0]


def test_status_describes_each_folder(dsh):
    chat = dsh.temporary_chat()
    assert chat.folder == dsh.home / "scratch" / chat.made["name"]
    assert re.fullmatch(r"tmp-\d{8}-\d{6}-[0-9a-f]{6}", chat.folder.name)
    put(chat.folder, {"a": "123", "deep/b": "4567"})
    prompt = chat.run().prompt
    entry = eventually(lambda: next((f for f in status(dsh)["folders"] if f["title"] == prompt), None))
    assert (entry["name"], entry["size"], entry["sandboxed"]) == (chat.folder.name, 7, True)
    assert status(dsh)["root"] == str(dsh.home / "scratch")
    assert status(dsh)["preset"] == {"id": "temp-chat", "installed": True, "problem": None}
    listed = {row["name"]: row for row in cli.report("temp", "list", env=dsh.environment)}
    assert (listed[chat.folder.name]["title"], listed[chat.folder.name]["size"]) == (prompt, 7)


@pytest.mark.parametrize(("name", "body"), [("status", None), ("new", b"{}"), ("clean", b"{}")])
def test_the_routes_are_behind_the_login_and_the_origin_check(dsh, name, body):
    path = f"/dsh-temp-chat/{name}"
    with pytest.raises(urllib.error.HTTPError, match="401"):
        urllib.request.urlopen(dsh.origin + path, body)
    assert dsh.request(path, body, {"origin": "http://127.0.0.1:1"})[0] == 403
    assert dsh.request(path, None if body else b"{}")[0] == 405


@pytest.mark.parametrize(
    ("body", "code"),
    [(b'{"preset": "absent"}', 400), (b'{"tools": "some"}', 400), (b"{", 400), (b" " * 20_000, 413)],
    ids=range(4),
)
def test_a_bad_request_makes_no_folder(dsh, body, code):
    before = status(dsh)["folders"]
    assert dsh.request("/dsh-temp-chat/new", body)[0] == code
    assert len(status(dsh)["folders"]) == len(before)


def test_cleaning_archives_the_chat_and_its_forks_and_follows_no_link(dsh, repo):
    chat, other = dsh.temporary_chat(), dsh.temporary_chat()
    chat.run()
    fork = chat.fork()
    (chat.folder / "link").symlink_to(repo)
    assert clean(dsh, chat.folder.name) == 200
    assert [chat.folder.exists(), other.folder.exists(), (repo / "README.md").exists()] == [False, True, True]
    assert {chat.id, fork.id} <= set(dsh.archived())
    assert chat.events("user/message")
    assert clean(dsh, chat.folder.name) == 404


def test_cleaning_never_leaves_the_scratch_root(dsh, repo):
    chat = dsh.temporary_chat()
    root, name = chat.folder.parent, chat.folder.name
    put(root, {"mine/file": "x"})
    for bad in (
        "",
        ".",
        "..",
        "mine",
        "../atelier",
        str(repo),
        f"{name}/..",
        f"{name}/",
        f"{name}\n",
        "..\\x",
    ):
        assert clean(dsh, bad) == 400
    (root / LEFTOVER).symlink_to(repo)
    assert LEFTOVER not in [folder["name"] for folder in status(dsh)["folders"]]
    clean(dsh, LEFTOVER)
    assert [(repo / "README.md").exists(), (root / "mine/file").exists(), chat.folder.exists()] == [True] * 3


def test_a_running_chat_is_refused_by_route_and_command(dsh):
    chat, idle, answer = dsh.temporary_chat(), dsh.temporary_chat(), threading.Event()
    assert chat.send(lambda: answer.wait(30) and "Done.").asked.wait(30)
    assert clean(dsh, chat.folder.name) == 409
    assert "is running" in cli.refusal(
        "temp", "clean", idle.folder.name, chat.folder.name, env=dsh.environment
    )
    with pytest.raises(RouteError, match="Wait for this turn"):
        chat.route("tempchat/continue", workspace=str(dsh.home))
    answer.set()
    chat.wait()
    assert chat.folder.exists()
    assert idle.folder.exists()

    assert "transcript stays" in cli.run("temp", "clean", chat.folder.name, env=dsh.environment).stdout
    assert not chat.folder.exists()
    eventually(lambda: chat.id in dsh.archived())


def test_what_is_cleaned_while_dsh_is_stopped_is_archived_at_its_next_start(own_dsh):
    chat, answer = own_dsh.start().temporary_chat(), threading.Event()
    assert chat.send(lambda: answer.wait(30) and "Done.").asked.wait(30)
    own_dsh.kill_sidecar_for_good()
    assert "helper is down" in cli.refusal("temp", "clean", chat.folder.name)
    own_dsh.stop()
    answer.set()
    assert cli.report("temp", "clean", chat.folder.name) == {"cleaned": [chat.folder.name]}
    own_dsh.start()
    eventually(lambda: chat.id in own_dsh.archived())


def test_a_chat_whose_folder_was_deleted_gets_it_back(dsh):
    chat = dsh.temporary_chat()
    chat.folder.rmdir()
    assert f'Current working directory: "{chat.folder}"' in chat.run().told()
    assert chat.folder.is_dir()


def test_folders_from_the_original_plugin_are_listed_and_cleaned(own_dsh, home):
    assert cli.report("temp", "list") == []
    put(home.scratch, {f"{LEFTOVER}/old": "12345", "tmp-20269999-999999-odd/x": ""})
    (row,) = [row for row in cli.report("temp", "list") if row["name"] == LEFTOVER]
    assert (row["size"], row["created_at"][:19]) == (5, "2026-01-02T03:04:05")
    assert len(status(own_dsh.start())["folders"]) == 2
    assert clean(own_dsh, LEFTOVER) == 200
    assert not (home.scratch / LEFTOVER).exists()


def test_a_chat_that_is_older_than_our_records_keeps_its_folder_title_and_restriction(own_dsh, home):
    chat = own_dsh.start().temporary_chat()
    prompt = chat.run().prompt
    eventually(lambda: chat.events("session/title"))
    own_dsh.stop()
    home.state.rename(home.root / "aside")
    (entry,) = status(own_dsh.start())["folders"]
    assert (entry["sessionId"], entry["title"]) == (chat.id, prompt)
    script = chat.run(tool("working_directory"))
    assert "not available" in script.results[0]
    assert list(home.scratch.iterdir()) == [chat.folder]


def test_switched_off_it_starts_none_and_keeps_the_restriction(own_dsh):
    chat = own_dsh.start().temporary_chat()
    own_dsh.route("settings/update", feature="tempchat", changes={"enabled": False})
    assert own_dsh.request("/dsh-temp-chat/new", b"")[0] == 409
    assert "working_directory" not in chat.run().tools


def test_a_job_in_a_fork_keeps_the_whole_chat(dsh):
    chat = dsh.temporary_chat(preset="default")
    chat.run()
    fork = chat.fork()
    job = fork.run(bash("tail -f /dev/null", run_in_background=True)).results[0].split()[-1]
    assert "has a job" in cli.refusal("temp", "clean", chat.folder.name, env=dsh.environment)
    assert clean(dsh, chat.folder.name) == 409
    assert chat.id not in dsh.archived()
    fork.run(tool("job_kill", job_id=job), tool("job_output", job_id=job, wait=True))
    eventually(lambda: clean(dsh, chat.folder.name) == 200)
