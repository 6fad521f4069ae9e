"""The Python package, installed outside the checkout by somebody who is not root."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from dsh_atelier.base.paths import BUNDLE
from rig.dsh import Dsh
from rig.installing import ROOT, UV, UV_CACHE, do_the_main_job, ordinary_user, publish
from rig.repos import make_repo


def uv(dsh, *arguments):
    subprocess.run(
        [*ordinary_user(), UV, "-q", *arguments], env=dsh.environment, cwd=dsh.home.parent, check=True
    )


def from_a_wheel(dsh, user):
    uv(dsh, "build", "--wheel", "--out-dir", user, ROOT)
    uv(dsh, "venv", "--python", sys.executable, user / "环境")
    uv(dsh, "pip", "install", "--python", user / "环境", *user.glob("*.whl"))
    return user / "环境" / Path(sys.executable).parent.name


def from_git(dsh, user):
    dsh.environment["UV_TOOL_DIR"] = str(user / "工具")
    dsh.environment["UV_TOOL_BIN_DIR"] = str(user / "bin")
    uv(dsh, "tool", "install", "--python", sys.executable, publish(user / "源码 库"))
    return user / "bin"


@pytest.mark.parametrize("install", [from_a_wheel, from_git])
def test_an_installed_package_does_the_main_job(install, folder, model):
    user = folder / "张 三"
    dsh = Dsh(user, model)
    dsh.environment |= UV_CACHE
    dsh.command = [*ordinary_user(), shutil.which("dsh-atelier", path=install(dsh, user))]
    repo = make_repo(user / "我的 项目")
    try:
        do_the_main_job(dsh.start(repo), repo)
        assert dsh.sidecar().cmdline()[0].startswith(f"{user}{os.sep}")
        assert dsh.post("atelier/ui/main.js", None)[0] == 200
        assert dsh.temporary_chat().made["sandboxed"]
        assert dsh.output == [f"dsh web: {dsh.url}\n"]
    finally:
        dsh.stop()


def test_the_repository_and_the_bundle_declare_the_same_package():
    inner = json.loads((BUNDLE / "package.json").read_bytes())
    outer = json.loads((ROOT / "package.json").read_text().replace("./src/dsh_atelier/bundle/", "./"))
    assert {key: outer[key] for key in inner} == inner
    assert set(inner["peerDependencies"].values()) == {inner["engines"]["dsh"]}
    assert f'version = "{inner["version"]}"' in (ROOT / "pyproject.toml").read_text()
