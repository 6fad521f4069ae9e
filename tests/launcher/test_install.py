"""`dsh-atelier install` and `uninstall`, on a DSH that the user already has."""

import json
import os
import sysconfig

import pytest

from dsh_atelier.base.errors import AtelierError
from dsh_atelier.base.paths import Home
from dsh_atelier.launcher.profile import Profile
from dsh_atelier.launcher.runtime import check_version
from rig import cli
from rig.dsh import UsersDsh
from rig.environment import DSH_CACHE
from rig.installing import do_the_main_job, other_plugin
from rig.model import write
from rig.repos import files_of, git, put
from rig.waiting import eventually

# It takes names that we want too, as the original does.
ORIGINAL = """
export const inject = ['tools']
export function apply(ctx) {
  const output = { schema: { type: 'string' }, render: () => [] }
  ctx.tools.register({ name: 'editor_context', description: 'Theirs', parameters: { type: 'object' }, output, execute: async () => '' })
  ctx.inject(['webServer'], (scope) => void scope.webServer.register({ kind: 'exact', path: '/dsh-temp-chat/new', handler() {} }))
}
"""  # noqa: E501


@pytest.fixture
def theirs(folder, model):
    dsh = UsersDsh(folder / "user", model)
    dsh.environment |= DSH_CACHE
    yield dsh
    dsh.stop()


def succeed(*arguments):
    done = cli.run(*arguments)
    assert done.returncode == 0, done.stderr
    return done.stdout


def put_dsh_on_path(folder, version):
    name, script = (
        ("dsh.cmd", f"@echo {version}") if os.name == "nt" else ("dsh", f"#!/bin/sh\necho {version}")
    )
    put(folder / "bin", {name: script})
    (folder / "bin" / name).chmod(0o755)
    # Behind the dsh of our own environment, and before any that the developer has.
    os.environ["PATH"] = os.pathsep.join(
        [sysconfig.get_path("scripts"), str(folder / "bin"), os.environ["PATH"]]
    )


def test_install_upgrade_and_uninstall_leave_the_rest_as_it_was(theirs, repo, folder):
    theirs.start_alone().call("settings/update", ns="ui-theme", patch={"preference": "dark"})
    theirs.stop()
    other_plugin(theirs.profile, "their-plugin")
    before = files_of(theirs.profile)

    assert "Installed in" in succeed("install", "--profile", "web")
    after = files_of(theirs.profile)
    assert [path.name for path in before if before[path] != after[path]] == ["package.json"]
    chat = do_the_main_job(theirs.start(), repo)
    space, temporary = chat.path, theirs.temporary_chat()
    temporary.run()
    assert theirs.route("settings/notices") == []

    put(theirs.profile / "node_modules/dsh-atelier", {"client/main.js": "// older", "retired.js": ""})
    assert theirs.route("settings/notices")[0]["command"] == "dsh-atelier install --profile web"
    assert "Upgraded in" in succeed("install")
    assert files_of(theirs.profile) == after
    theirs.stop()

    said = succeed("uninstall")
    assert "no longer confined" in said
    assert "Temporary chats" in said
    assert files_of(theirs.profile) == before
    assert "not installed" in succeed("uninstall")
    assert theirs.start_alone().post("atelier/settings/read", b"{}")[0] == 404
    with pytest.raises(AssertionError, match="temp-chat"):
        temporary.run()
    theirs.stop()

    succeed("install")
    theirs.start()
    chat.run(write("later"), write(repo / "leak"))
    assert (space / "later").exists()
    assert git(repo, "status", "--porcelain") == ""
    assert "bash" not in temporary.run().tools


def test_we_outlast_dshs_own_package_commands(theirs, folder):
    succeed("install")
    put(folder / "extra", {"package.json": '{"name": "extra", "version": "1.0.0"}'})
    added = theirs.plugin("add", f"file:{folder / 'extra'}")
    assert added.returncode == 0, added.stdout
    assert theirs.start().route("settings/notices") == []
    theirs.stop()
    succeed("uninstall")
    assert theirs.plugin("remove", "extra").returncode == 0
    assert not (theirs.profile / "node_modules/dsh-atelier").exists()


def test_an_active_original_is_explained_and_costs_no_confinement(theirs, repo, home):
    profile = Profile(home, "web")
    profile.write(profile.stock_manifest())
    other_plugin(theirs.profile, "dsh-temp-chat", ORIGINAL)
    remedy = "dsh plugin --profile web remove dsh-temp-chat"
    assert remedy in succeed("install")
    assert remedy in cli.run("doctor").stdout
    do_the_main_job(theirs.start(), repo)
    assert [notice["command"] for notice in theirs.route("settings/notices")] == [remedy]
    eventually(lambda: remedy in "".join(theirs.output))
    assert theirs.route("tempchat/new")["sandboxed"]
    theirs.call("pluginManager/setBundleEnabled", name="dsh-temp-chat", enabled=False)
    assert theirs.route("settings/notices") == []


def test_the_recorded_home_is_ours_until_uninstall(folder):
    del os.environ["DSH_HOME"]
    assert "There is no DSH at" in cli.refusal("install")
    (folder / "user/.dsh").mkdir()
    succeed("install")
    assert Home.locate().root == folder / "user/.dsh"
    assert "dsh --profile web" in cli.refusal("--no-open", "--port", "0")
    os.environ["DSH_HOME"] = str(folder / "other")
    assert Home.locate().root == folder / "other"
    del os.environ["DSH_HOME"]
    succeed("uninstall")
    assert Home.locate().root == folder / "user/.dsh-atelier"


@pytest.mark.parametrize(
    ("profile", "files", "cause"),
    [
        ("desktop", {}, "Plugins page"),
        ("../web", {}, "not a profile's name"),
        ("wbe", {}, "Choose from: web"),
        ("web", {"profiles/web/package.json": "{"}, "line 1 column 2"),
        ("web", {"profiles/web/package.json": "[]"}, "dsh.profile.bundles"),
        ("web", {"profiles/atelier/package.json": "{}"}, "launcher's own home"),
    ],
)
def test_a_refused_install_writes_nothing(home, profile, files, cause):
    put(home.root, files)
    before = files_of(home.root.parent)
    assert cause in cli.refusal("install", "--profile", profile)
    assert files_of(home.root.parent) == before


def test_the_supported_versions():
    for version in ("0.2.1-rc.2", "0.2.1rc2", "0.2.1-rc.10", "0.2.1", "0.2.12"):
        check_version(version)
    for version in ("0.2.0", "0.2.1-rc.1", "0.2.1-alpha.3", "0.3.0", "1.0.0", "unknown"):
        with pytest.raises(AtelierError, match="needs DSH"):
            check_version(version)


def test_another_version_is_refused_at_install_and_launch(home, folder):
    put_dsh_on_path(folder, "0.2.0-rc.2")
    assert "this one is 0.2.0-rc.2" in cli.refusal("install")
    metadata = "Name: deepseek-harness-runtime-bin\nVersion: 0.3.0\n"
    put(folder / "site", {"deepseek_harness_runtime_bin-0.3.0.dist-info/METADATA": metadata})
    assert "this one is 0.3.0" in cli.refusal(
        "--no-open", env=os.environ | {"PYTHONPATH": str(folder / "site")}
    )
    assert not home.root.exists()


def test_dsh_itself_skips_us_when_the_range_does_not_fit(theirs):
    succeed("install")
    manifest = theirs.profile / "node_modules/dsh-atelier/package.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_bytes()) | {"engines": {"dsh": ">=0.3.0"}}))
    assert theirs.start_alone().post("atelier/helper/status", b"{}")[0] == 404
    assert "is incompatible with dsh" in "".join(theirs.output)


def test_doctor_and_the_commands_follow_what_dsh_did_to_the_install(home):
    succeed("install")
    manifest = home.root / "profiles/web/package.json"
    listed = json.loads(manifest.read_bytes())
    listed["dsh"]["profile"]["bundles"].remove("dsh-atelier")
    manifest.write_text(json.dumps(listed))
    assert "switched off, so no conversation is confined" in cli.run("doctor").stdout
    assert "is on again" in succeed("install")

    del os.environ["DSH_HOME"]
    assert Home.locate() == home
    manifest.write_text(json.dumps(listed | {"dependencies": {}}))
    assert Home.locate() == Home.own()
