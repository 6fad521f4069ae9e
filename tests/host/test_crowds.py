"""Many at once."""

import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

from rig import cli
from rig.dsh import UsersDsh
from rig.model import write
from rig.packages import hand_written
from rig.repos import git


def test_fifty_conversations_at_once_each_keep_their_own_setup(own_dsh, repo):
    own_dsh.start()
    hand_written(own_dsh.home / "experts", "tutor")
    everybody = threading.Barrier(50, timeout=90)

    def converse(number):
        kind = ("space", "temporary", "expert", "local", "space")[number % 5]
        chat = own_dsh.temporary_chat() if kind == "temporary" else own_dsh.conversation(repo)
        if kind == "space":
            chat.arm(new_branch=f"task-{number}")
        elif kind == "expert":
            chat.route("experts/choose", key="tutor")
        answered = threading.Event()
        script = chat.send(
            lambda: (everybody.wait(), write(f"note-{number}"))[1], lambda: answered.set() or "Done."
        )
        assert answered.wait(120)
        assert chat.wait()["kind"] == "completed"
        assert ("You are the tutor." in script.system()) == (kind == "expert")
        assert ("write" in script.tools) == (kind != "temporary")
        assert (repo / f"note-{number}").exists() == (kind in ("expert", "local"))
        if kind == "space":
            assert (
                git(chat.path, "status", "--porcelain", "--branch") == f"## task-{number}\n?? note-{number}"
            )

    with ThreadPoolExecutor(50) as pool:
        list(pool.map(converse, range(50)))
    assert own_dsh.output == [f"dsh web: {own_dsh.url}\n"]


def test_the_command_line_and_two_sidecars_share_a_store(folder, model, repo):
    """As with the desktop app and `dsh web` on one home."""
    one, other = (UsersDsh(folder / "user", model, profile) for profile in ("web", "second"))
    assert cli.run("install").returncode == 0
    shutil.copytree(one.profile, other.profile)
    try:
        with ThreadPoolExecutor(9) as pool:
            list(pool.map(UsersDsh.start, (one, other)))
            chats = [dsh.conversation(repo) for dsh in (one, other) for _ in range(3)]
            made = [pool.submit(chat.enter) for chat in chats]
            made += [pool.submit(lambda: cli.report("space", "new", cwd=repo)["path"]) for _ in range(3)]
            paths = sorted(str(space.result()) for space in made)
            changes = [
                pool.submit(dsh.route, "settings/update", feature="editor", changes={name: False})
                for dsh, name in ((one, "preload"), (other, "showDiffs"))
            ]
        assert [change.result() for change in changes] == [None, None]
        assert len(set(paths)) == 9
        assert sorted(space["path"] for space in cli.report("space", "list")) == paths
        for dsh in (one, other):
            values = next(item["values"] for item in dsh.route("settings/read") if item["name"] == "editor")
            assert (values["preload"], values["showDiffs"]) == (False, False)
    finally:
        one.stop()
        other.stop()
