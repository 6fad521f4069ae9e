import json
import os
import re
import signal
import socket
from pathlib import Path

import pytest

from rig import cli
from rig.model import bash
from rig.repos import files_of, put
from rig.waiting import eventually, has_ended


def workspaces(dsh):
    return (dsh.home / "storages" / "workspace.json").read_text()


def test_a_boot_is_quiet_and_adds_the_folder(own_dsh, repo):
    own_dsh.start(repo)
    assert own_dsh.output == [f"dsh web: {own_dsh.url}\n"]
    assert json.dumps(str(repo)) in workspaces(own_dsh)


def test_the_session_log_is_not_uploaded(chat):
    assert "dsh_session_log" not in chat.run().requests[0]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_no_process_is_left_behind(own_dsh, repo, number):
    own_dsh.start().conversation(repo).run(bash("tail -f /dev/null", run_in_background=True))
    eventually(lambda: any(process.name() == "tail" for process in own_dsh.family()))
    family = own_dsh.family()
    own_dsh.process.send_signal(number)
    own_dsh.process.wait(timeout=30)
    eventually(lambda: all(map(has_ended, family)))
    own_dsh.start()


def test_saved_settings_last(own_dsh):
    own_dsh.start().call("settings/update", ns="ui-theme", patch={"preference": "dark"})
    patch = own_dsh.home / "profiles/atelier/cordis.patch.yml"
    saved = patch.read_text()
    assert "dark" in saved
    own_dsh.restart()
    assert patch.read_text() == saved


def test_a_second_launch_opens_the_first(own_dsh, repo, folder):
    own_dsh.start()
    put(folder, {"browser": f'#!/bin/sh\nprintf %s "$1" > "{folder}/opened"\n'})
    (folder / "browser").chmod(0o755)
    second = cli.run(repo, env=os.environ | {"BROWSER": str(folder / "browser")})
    assert (second.returncode, second.stdout) == (0, f"dsh web: {own_dsh.url}\n")
    assert eventually(lambda: (folder / "opened").exists() and (folder / "opened").read_text()) == own_dsh.url
    assert json.dumps(str(repo)) in workspaces(own_dsh)
    assert (own_dsh.home / "atelier/instance.json").stat().st_mode & 0o077 == 0


def test_a_busy_port_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} is in use" in cli.refusal("--no-open", "--port", str(port))


@pytest.mark.parametrize("trace", ["profiles/web/package.json", "settings.yaml"])
def test_another_dshs_home_is_refused_untouched(home, trace):
    put(home.root, {trace: "{}"})
    assert "DSH_HOME unset" in cli.refusal("--no-open", "--port", "0")
    assert list(files_of(home.root)) == [Path(trace)]


def test_the_default_home_is_our_own(own_dsh, folder):
    del own_dsh.environment["DSH_HOME"]
    own_dsh.start()
    assert (folder / "user/.dsh-atelier/profiles/atelier").is_dir()
    assert not (folder / "user/.dsh").exists()


def test_the_web_apps_flags_pass_through(own_dsh):
    own_dsh.start("--trusted-host", "one.test", "two.test")
    statuses = [
        own_dsh.post("atelier/settings/read", b"{}", {"host": f"{name}.test"})[0]
        for name in ("one", "two", "three")
    ]
    assert statuses == [401, 401, 403]


def test_bad_arguments_are_named(folder):
    assert "There is no folder" in cli.refusal("doctr", cwd=folder)
    assert "There is no patch file" in cli.refusal("--patch", folder / "absent.yml")
    assert "not a port" in cli.refusal("--port", "70000")


def test_the_readmes_local_model_works(own_dsh, repo, folder, model):
    readme = (Path(__file__).parents[2] / "README.md").read_text(encoding="utf-8")
    patch = re.search(r"```yaml\n(.*?)```", readme, re.DOTALL)[1]
    put(folder, {"local.yml": patch.replace("http://127.0.0.1:8000", model.url)})
    del own_dsh.environment["DEEPSEEK_API_KEY"]
    own_dsh.environment["LOCAL_API_KEY"] = "none"
    script = own_dsh.start("--patch", folder / "local.yml").conversation(repo).run()
    assert script.requests[0]["model"] == "my-model"
