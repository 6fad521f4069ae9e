"""`dsh plugin add <git URL>`, from a machine without uv to the main job."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from rig import cli
from rig.dsh import Conversation, UsersDsh
from rig.installing import UV, UV_CACHE, do_the_main_job, publish
from rig.model import write
from rig.waiting import eventually


@pytest.fixture
def own_dsh(folder, model):
    dsh = UsersDsh(folder / "李 四's", model)
    dsh.environment |= UV_CACHE | {"UV_PYTHON": sys.executable}
    added = dsh.plugin("add", publish(folder / "source"))
    assert added.returncode == 0, added.stdout
    # The programs that DSH needs, and no uv.
    (folder / "bin").mkdir()
    for program in filter(None, map(shutil.which, ("git", "bash", "sh", "true", "touch", "bwrap"))):
        (folder / "bin" / Path(program).name).symlink_to(program)
    dsh.environment["PATH"] = str(folder / "bin")
    yield dsh
    dsh.stop()


def provide_uv(dsh):
    """Where its installer puts it, which is not on the PATH of a running DSH."""
    programs = dsh.home.parent / ".local" / "bin"
    programs.mkdir(parents=True)
    (programs / "uv").symlink_to(UV)


def test_the_first_start_sets_up_python(own_dsh, repo):
    provide_uv(own_dsh)
    do_the_main_job(own_dsh.start(), repo)
    assert own_dsh.route("helper/status") is None
    temporary = own_dsh.temporary_chat()
    temporary.run()
    continued = temporary.route("tempchat/continue", workspace=str(repo))
    assert "bash" in Conversation(own_dsh, continued["sessionId"]).run().tools
    environment = own_dsh.profile / "node_modules/dsh-atelier/.venv"
    assert own_dsh.sidecar().cmdline()[0].startswith(str(environment))
    assert not list(environment.glob("lib/*/site-packages/deepseek*"))
    shutil.rmtree(environment)
    own_dsh.sidecar().kill()
    eventually(lambda: environment.exists() and own_dsh.post("atelier/settings/read", b"{}")[0] == 200, 60)
    own_dsh.stop()

    assert "dsh plugin --profile web remove" in cli.refusal("uninstall", env=own_dsh.environment)
    assert own_dsh.plugin("remove", "dsh-atelier").returncode == 0
    assert not environment.exists()
    assert (own_dsh.home / "atelier/state.sqlite3").exists()


def test_settings_shows_the_command_when_python_cannot_be_set_up(own_dsh, open_app, repo, folder):
    working = dict(own_dsh.environment)
    own_dsh.environment |= {"UV_OFFLINE": "1", "UV_CACHE_DIR": str(folder / "empty-cache")}
    own_dsh.start_alone().conversation(repo).run(write(folder / "shop" / "note"))
    assert (repo / "note").exists()
    app = open_app()
    app.open_settings()
    command = app.page.locator(".atelier-settings code")
    expect(command).to_contain_text("uv/install")

    provide_uv(own_dsh)
    app.button("Try again").click()
    expect(command).to_contain_text("sync --frozen")
    subprocess.run(command.text_content(), shell=True, env=working, check=True)
    app.button("Try again").click()
    expect(app.page.get_by_role("switch", name="Worktree mode")).to_be_checked()
    app.page.keyboard.press("Escape")
    expect(app.page.locator(".atelier-capsule")).to_be_visible()
