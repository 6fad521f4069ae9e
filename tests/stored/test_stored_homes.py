"""What a released version stored opens whole."""

import json
import tarfile
from pathlib import Path

import pytest

from dsh_atelier.base.store import SCHEMA_VERSION
from rig import cli
from rig.dsh import Dsh
from rig.model import bash
from rig.repos import git
from rig.stored import empty_root


@pytest.fixture(params=range(1, SCHEMA_VERSION + 1))
def stored(request, model):
    with empty_root() as root:
        with tarfile.open(Path(__file__).with_name(f"home-{request.param}.tar.xz")) as archive:
            archive.extractall(root, filter="data")
        dsh = Dsh(root / "user", model)
        try:
            yield dsh.start(), root / "shop", json.loads((root / "names.json").read_bytes())
        finally:
            dsh.stop()


def test_spaces_experts_chats_and_settings_are_all_there(stored):
    dsh, repo, names = stored
    space = names["spaces"]["working"]

    def command(*words):
        return cli.report(*words, env=dsh.environment)

    settings = {feature["name"]: feature["values"] for feature in dsh.route("settings/read")}
    assert settings["worktrees"]["spareMegabytes"] == 0
    assert cli.run("space", "run", space, env=dsh.environment).stdout == "approved\n"
    assert (repo / "second.txt").read_text() == "second\n"
    command("space", "undo", space)
    assert not (repo / "second.txt").exists()
    assert [each["files"] for each in command("space", "checkpoints", space)] == [0, 1, 1]
    command("space", "rewind", space, "1")

    working = dsh.conversation(repo, sessionId=names["working"])
    script = working.run(
        bash(f"git branch --show-current; ls *.txt; touch {repo}/leak"), bash("git stash show -p")
    )
    assert ("+aside" in script.results[1]) == names.get("has_stash", False)
    assert script.results[0].startswith("task\nfirst.txt\n")
    assert "second.txt" not in script.results[0]
    assert not (repo / "leak").exists()
    assert "You are the edited tutor." in script.system()

    removed = dsh.conversation(repo, sessionId=names["removed"])
    removed.run()
    assert git(removed.path, "log", "-1", "--format=%s") == "Kept"
    assert (git(removed.path, "show", ":staged"), (removed.path / "staged").read_text()) == ("a", "b\n")
    assert (removed.path / ".env").read_text() == "KEY=1"

    (chat,) = command("temp", "list")
    assert Path(chat["dir"], "note.txt").read_text() == "note"
    assert (
        "bash" not in dsh.conversation(dsh.home / "scratch", sessionId=names["chat"]["sessionId"]).run().tools
    )
