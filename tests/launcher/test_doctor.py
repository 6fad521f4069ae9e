import json
import os
import shutil
from pathlib import Path

import pytest

from dsh_atelier.base.store import Store
from dsh_atelier.experts.library import Library
from rig import cli
from rig.environment import reuse_downloads
from rig.model import bash
from rig.repos import put


@pytest.fixture
def without_bubblewrap(folder):
    """A PATH with everything else that DSH needs."""
    (folder / "bin").mkdir()
    for program in ("git", "bash", "sh", "true"):
        (folder / "bin" / program).symlink_to(shutil.which(program))
    return {"PATH": str(folder / "bin")}


def findings(environment):
    done = cli.run("doctor", "--json", env=os.environ | environment)
    return done, {finding["name"]: finding for finding in json.loads(done.stdout)}


def test_a_healthy_machine():
    done, found = findings({})
    assert done.returncode == 0
    assert {name: finding["ok"] for name, finding in found.items()} == dict.fromkeys(
        ["git", "sandbox", "host", "home", "plugins", "editor", "sources"], True
    )
    assert "0.2.1" in found["host"]["detail"]


def test_missing_bubblewrap_is_fetched_and_then_confines_the_shell(
    own_dsh, repo, folder, home, without_bubblewrap
):
    done, found = findings(without_bubblewrap)
    assert (done.returncode, done.stderr) == (1, "dsh-atelier: Needs attention: sandbox.\n")
    assert "fetches it" in found["sandbox"]["detail"]

    reuse_downloads(home)
    own_dsh.environment |= without_bubblewrap
    own_dsh.start().conversation(repo).run(bash(f": > inside; : > {folder}/outside"))
    assert "Fetching bubblewrap" in own_dsh.output[0]
    assert [(repo / "inside").exists(), (folder / "outside").exists()] == [True, False]
    assert findings(without_bubblewrap)[0].returncode == 0


def test_bubblewrap_that_cannot_run_is_explained(own_dsh, without_bubblewrap):
    programs = Path(without_bubblewrap["PATH"])
    put(programs, {"bwrap": "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2\nexit 1\n"})
    (programs / "bwrap").chmod(0o755)
    own_dsh.environment |= without_bubblewrap
    for said in (findings(without_bubblewrap)[1]["sandbox"]["detail"], own_dsh.start().output[0]):
        assert "setting up uid map" in said
        assert "user namespaces" in said


def test_a_missing_expert_source_is_named(home, folder):
    Library(Store(home)).settings.update({"sources": [str(folder / "专家")]})
    found = findings({})[1]["sources"]
    assert not found["ok"]
    assert f"{folder / '专家'} is missing" in found["detail"]
    (folder / "专家").mkdir()
    assert findings({})[0].returncode == 0
