"""A space's life inside the real DSH."""

import json
import socket
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from rig import cli
from rig.dsh import Conversation, RouteError
from rig.model import bash, write
from rig.repos import commit, files_of, git, put
from rig.waiting import eventually


def on_space(chat):
    space = chat.state["space"]
    return lambda route, **arguments: chat.dsh.route(f"worktrees/{route}", space=space, **arguments)


def test_each_turn_that_changed_files_leaves_a_checkpoint(chat):
    path = chat.enter()
    ask = on_space(chat)

    def checkpoints(count):
        return eventually(lambda: len(found := ask("review")["checkpoints"]) == count and found)

    first = chat.run(bash("echo one > shell.txt"))
    checkpoints(2)
    put(path, {"by-hand.txt": "mine"})
    chat.run(write("tool.txt"), bash("echo two > shell.txt; git add shell.txt; git commit -qm Two"))
    chat.run(bash("true"))
    found = checkpoints(4)
    assert [one["cause"] for one in found] == ["start", "turn", "between", "turn"]
    assert found[1]["prompt"] == first.prompt
    shell, tool = ask("checkpoint", number=3)["files"]
    assert tool["path"] == "tool.txt"
    assert ask("file-diff", before=shell["before"], after=shell["after"])["lines"][1:] == [
        [1, None, "-one"],
        [None, 1, "+two"],
    ]

    latest = files_of(path)
    ask("rewind", number=2)
    assert (
        (path / "shell.txt").read_text(),
        (path / "tool.txt").exists(),
        (path / "by-hand.txt").exists(),
    ) == ("one\n", False, True)
    ask("undo")
    assert files_of(path) == latest


def test_a_running_turn_stops_removal_and_a_message_restores(own_dsh, repo):
    chat = own_dsh.start().conversation(repo)
    path = chat.enter()
    ask, go = on_space(chat), threading.Event()
    script = chat.send(write("work.txt"), lambda: go.wait(60) and "Done.")
    eventually(lambda: len(script.requests) == 2)
    for action, arguments in {
        "remove": {},
        "apply": {},
        "push": {},
        "name-branch": {"name": "early"},
    }.items():
        with pytest.raises(RouteError, match="is running"):
            ask(action, **arguments)
    assert "is running" in cli.refusal("space", "remove", chat.state["space"])
    go.set()
    chat.wait()

    eventually(lambda: cli.run("space", "remove", chat.state["space"]).returncode == 0)
    assert chat.state["removed"]
    script = chat.run(bash("cat work.txt; echo more > more.txt"))
    assert "written" in script.results[0]
    assert "is restored" in script.told()
    assert ((path / "more.txt").exists(), (repo / "more.txt").exists()) == (True, False)

    ask("remove")
    ask("purge")
    chat.run(write("anew.txt"))
    assert "purged" in chat.state["notes"][0]["en"]
    assert ((chat.path / "anew.txt").exists(), (repo / "anew.txt").exists()) == (True, False)


def test_npm_and_uv_work_without_a_prompt_or_the_users_caches(dsh, repo, folder):
    with zipfile.ZipFile(repo / "tiny-1.0-py3-none-any.whl", "w") as wheel:
        wheel.writestr("tiny.py", "")
        wheel.writestr("tiny-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: tiny\nVersion: 1.0\n")
        wheel.writestr(
            "tiny-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
        )
        wheel.writestr("tiny-1.0.dist-info/RECORD", "")
    project = '[project]\nname = "x"\nversion = "1"\ndependencies = ["tiny"]\n'
    project += '[tool.uv]\nfind-links = ["."]\nno-index = true\n'
    package = {"dependencies": {"tiny": "file:tiny-1.0.0.tgz"}}
    put(
        repo,
        {
            "pyproject.toml": project,
            "package.json": json.dumps(package),
            "tiny/package.json": '{"name": "tiny", "version": "1.0.0"}',
        },
    )
    chat = dsh.conversation(repo)
    path = chat.enter(carry=True)
    npm = "npm pack ./tiny --offline && npm install --offline --no-audit --no-update-notifier"
    script = chat.run(
        bash(f"{npm} && uv sync --offline && echo ports $PORT-$ATELIER_LAST_PORT; touch ~/.npm")
    )
    low, high = on_space(chat)("commands")["ports"]
    assert f"ports {low}-{high}" in script.results[0]
    assert "Read-only file system" in script.results[0]
    assert (path / "node_modules/tiny/package.json").exists()
    assert [*path.glob(".venv/lib/*/site-packages/tiny.py")]


def test_setup_runs_before_the_first_request_once_approved_and_nothing_outlives_a_stop(own_dsh, repo):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(30)
        hold = f'python3 -c "import socket; socket.create_connection({server.getsockname()}).recv(1)"'
        setup, run = "echo installing; touch ready", f"echo serving on $PORT\n{hold} &\nwait"
        commit(repo, {".dsh-atelier.yml": json.dumps({"setup": setup, "run": run})})
        first = own_dsh.start().conversation(repo)
        assert not (first.enter() / "ready").exists()
        assert first.state["offers_setup"]
        ask = on_space(first)
        with pytest.raises(RouteError, match="not been approved"):
            ask("start-command", name="setup")
        ask("start-command", name="setup", approving=setup)
        eventually(
            lambda: (
                ask("commands")["commands"][0]["job"]
                == {"outcome": "passed", "status": 0, "output": "installing\n"}
            )
        )
        second = own_dsh.conversation(repo).arm()
        seen = []
        second.run(lambda: seen.append((second.path / "ready").exists()) or "Done.")
        assert seen == [True]

        for end in (lambda: ask("stop-command", name="run"), lambda: own_dsh.sidecar().kill()):
            ask("start-command", name="run", approving=run)
            with server.accept()[0] as held:
                with pytest.raises(RouteError, match="Stop the run command"):
                    ask("remove")
                end()
                held.settimeout(30)
                assert held.recv(1) == b""


def test_arming_prepares_a_spare_and_using_it_prepares_the_next(own_dsh, repo):
    chat = own_dsh.start().conversation(repo).arm()
    (record,) = eventually(lambda: [*own_dsh.home.glob("Worktrees/.spares/*/spare.json")])
    spare = record.with_name("files") / "README.md"
    identity = spare.stat().st_ino
    chat.run()
    assert (chat.path / "README.md").stat().st_ino == identity
    eventually(record.exists)


def test_twenty_conversations_start_and_merge_at_once(dsh, repo):
    chats = [dsh.conversation(repo).arm() for _ in range(20)]
    for number, chat in enumerate(chats):
        chat.send(write(f"{number}.txt"))
    assert {chat.wait()["kind"] for chat in chats} == {"completed"}
    with ThreadPoolExecutor(20) as pool:
        outcomes = [*pool.map(lambda chat: on_space(chat)("merge"), chats)]
    assert [outcome["conflicts"] for outcome in outcomes] == [[]] * 20
    assert (len([*repo.glob("*.txt")]), git(repo, "status", "--porcelain")) == (20, "")
    assert len({on_space(chat)("commands")["ports"][0] for chat in chats}) == 20


def test_a_conversation_can_start_in_a_worktree_of_the_original(dsh, repo):
    theirs = dsh.home / "Worktrees" / "shop" / "feature-0a1b2c"
    git(repo, "worktree", "add", "-q", theirs, "feature")
    (row,) = [row for row in dsh.route("worktrees/tasks") if row["path"] == str(theirs)]
    assert dsh.route("worktrees/details", ids=[row["id"]])[row["id"]]["files"] == 1
    chat = Conversation(dsh, dsh.route("worktrees/converse", space=row["id"]))
    chat.run(write("here.txt"), write(repo / "there.txt"))
    assert ((theirs / "here.txt").exists(), (repo / "there.txt").exists()) == (True, False)


def test_push_sets_the_upstream_and_links_to_a_pull_request(repo, folder):
    git(folder, "init", "-q", "--bare", "remote.git")
    git(repo, "remote", "add", "origin", "https://me:token@github.com/acme/shop.git")
    git(repo, "config", "remote.origin.pushurl", folder / "remote.git")
    git(repo, "config", "push.default", "upstream")
    space = cli.report("space", "new", "--repo", repo)["id"]
    assert "Create a branch" in cli.refusal("space", "push", space)
    cli.report("space", "branch", space, "功能/a#b")
    link = cli.report("space", "push", space)["link"]
    assert link == "https://github.com/acme/shop/compare/main...%E5%8A%9F%E8%83%BD/a%23b?expand=1"
    assert git(folder / "remote.git", "for-each-ref", "--format=%(refname)") == "refs/heads/功能/a#b"
    assert git(repo, "config", "branch.功能/a#b.remote") == "origin"
