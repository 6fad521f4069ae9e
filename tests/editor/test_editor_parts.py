"""What needs no browser."""

import asyncio
import io
import json
import tarfile
import threading

import pytest

from dsh_atelier.base import programs
from dsh_atelier.base.errors import AtelierError
from dsh_atelier.editor.bridge import Bridge
from dsh_atelier.editor.release import VERSION, unpack_archive
from dsh_atelier.editor.scope import Scope
from dsh_atelier.editor.settings import EditorSettings
from rig import cli
from rig.environment import reuse_downloads
from rig.model import tool
from rig.repos import commit, git, put


def test_an_interrupted_or_failed_install_is_not_taken_for_a_whole_one(home, folder):
    reuse_downloads(home)
    prefix = home.programs / f"code-server-{VERSION}"
    put(prefix, {"bin/node": "half", "share/code-server/lib/vscode/out/server-main.js": "half"})
    assert "Could not fetch code-server" in cli.refusal(
        "editor", "install", "--mirror", (folder / "absent").as_uri()
    )
    assert cli.report("editor", "install") == {"path": str(prefix / "share/code-server/lib/vscode")}
    assert (prefix / "bin/node").stat().st_size > 1000


def test_a_fetch_leaves_no_thread_to_crash_python_as_it_exits(folder):
    inside = []

    async def fetch():
        loop = asyncio.get_running_loop()
        wake = loop.call_soon_threadsafe

        def wake_and_lose_the_processor(*arguments, **options):
            inside.append(True)
            wake(*arguments, **options)
            threading.Event().wait(0.1)
            inside.pop()

        loop.call_soon_threadsafe = wake_and_lose_the_processor
        with pytest.raises(AtelierError, match="Could not fetch"):
            await programs.install("git", folder / "git", mirror=(folder / "absent").as_uri())
        assert inside == []

    asyncio.run(fetch())


def test_upstreams_archive_is_unpacked_whole_or_not_at_all(folder):
    def archive(name, *members):
        with tarfile.open(folder / name, "w:gz") as tar:
            for member in members:
                tar.addfile(tarfile.TarInfo(member), io.BytesIO())
        return (folder / name).as_uri()

    prefix, percents = folder / "programs" / "editor", []
    with pytest.raises(AtelierError, match="outside"):
        unpack_archive(archive("bad", "top/lib/node", "../../escape"), prefix, percents.append)
    assert list(prefix.parent.iterdir()) == []
    unpack_archive(archive("good", "top/lib/node"), prefix, percents.append)
    assert ((prefix / "lib/node").exists(), programs.is_installed(prefix), percents[-1]) == (True, True, 100)


def test_the_bridge_admits_only_its_token(folder):
    async def admitted(token_of):
        bridge = Bridge(lambda window, event, _: window.tell(event))
        facts = json.loads((await bridge.listen(folder / "bridge.json")).read_text())
        reader, writer = await asyncio.open_connection("127.0.0.1", facts["port"])
        writer.write(json.dumps({"token": token_of(facts), "folder": str(folder)}).encode() + b"\n")
        answer = await reader.readline()
        writer.close()
        return bool(answer)

    tokens = [lambda facts: facts["token"], lambda _: "wrong", lambda _: None, lambda _: "错"]
    assert [asyncio.run(admitted(token)) for token in tokens] == [True, False, False, False]
    assert (folder / "bridge.json").stat().st_mode & 0o077 == 0


def test_secret_files_by_name_case_and_link(folder):
    (folder / "innocent.txt").symlink_to(folder / ".env")
    scope = Scope(folder, [*EditorSettings().secretGlobs, "config/prod/*"])
    secret = [
        ".env",
        ".netrc",
        "secrets.yaml",
        "app/.ENV.local",
        "innocent.txt",
        "keys/server.pem",
        "config/prod/db.yml",
    ]
    assert [
        name for name in [*secret, "environment.py", "prod/db.yml"] if scope.is_secret(folder / name)
    ] == secret


def test_python_is_checked_without_an_editor_and_nothing_is_written_or_run(dsh, chat, repo, folder):
    files = {
        "bad.py": "import os\nx: int = 'a'\n",
        "ruff.toml": "fix = true\n",
        "a.ts": "x",
        ".env.py": "x",
    }
    commit(repo, files | {f"{name}.py": f"open('{folder}/ran', 'w')" for name in ("ruff", "ty")})
    paths = ["bad.py", "app/main.py", "a.ts", "absent.py", ".env.py", "../outside.py"]
    script = chat.run(*(tool("editor_diagnostics", path=path) for path in paths), tool("editor_diagnostics"))
    bad, clean, *unchecked, outside, nothing = script.results
    assert ("bad.py:2:10 error" in bad, "warning: F401" in bad, clean) == (True, True, "app/main.py: clean")
    assert [result for result in unchecked if "not checked" not in result] == []
    assert ("outside" in outside, "Nothing was checked" in nothing) == (True, True)
    assert (git(repo, "status", "--porcelain", "--ignored"), (folder / "ran").exists()) == ("", False)
    assert dsh.find_process("server-main.js") is None


def test_switched_off_it_adds_no_tool(own_dsh, repo):
    chat = own_dsh.start().conversation(repo)
    assert "editor_context" in chat.run().tools
    own_dsh.route("settings/update", feature="editor", changes={"enabled": False})
    assert "editor_context" not in own_dsh.conversation(repo).run().tools
