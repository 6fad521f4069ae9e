"""Nothing that we do by ourselves runs what the agent could have written."""

import shutil

from rig import cli
from rig.repos import add_submodule, commit, git, make_repo, put


def test_no_hook_filter_driver_or_submodule_setting_of_the_spaces_runs(repo, new_task, folder):
    ran = folder / "ran"
    add_submodule(repo, make_repo(folder / "library"))
    commit(repo, {"tools/filter": "#!/bin/sh\ntr a-z A-Z\n", "tools/driver": "#!/bin/sh\nexit 0\n"})
    for tool in (repo / "tools").iterdir():
        tool.chmod(0o755)
    git(repo, "commit", "-qam", "Make them executable")
    task = new_task(repo)
    # Settings that many repositories have, and that name a file of whichever checkout git runs in.
    for key, value in {
        "core.hooksPath": "tools",
        "core.fsmonitor": "tools/monitor",
        "filter.own.clean": "tools/filter",
        "filter.own.smudge": "cat",
        "diff.own.textconv": "tools/driver",
        "diff.own.command": "tools/driver",
        "merge.own.driver": "tools/driver",
    }.items():
        git(repo, "config", key, value)
    commit(repo, {"README.md": "moved on\n"})

    make_repo(task.path / "nested")
    for inner in (task.path / "lib", task.path / "nested"):
        put(inner, {".gitattributes": "* filter=own\n", "README.md": "HELLO\n"})
        for key in ("core.fsmonitor", "filter.own.clean"):
            git(inner, "config", key, f"touch {ran}")
    for name in (
        "filter",
        "driver",
        "monitor",
        "post-index-change",
        "reference-transaction",
        "post-checkout",
        "pre-commit",
    ):
        put(task.path, {f"tools/{name}": f"#!/bin/sh\ntouch {ran}\n"})
        (task.path / "tools" / name).chmod(0o755)
    put(
        task.path,
        {
            ".gitattributes": "*.txt filter=own diff=own merge=own\n",
            "new.txt": "quiet\n",
            "dsh_atelier.py": "1/0",
        },
    )

    first = task.checkpoint()
    assert "+QUIET" in cli.run("space", "diff", task.id).stdout
    cli.report("space", "list", "--long")
    put(task.path, {"new.txt": "later\n"})
    task.rewind(first)
    task.update()
    task.commit()
    task.remove()
    task.restore()
    cli.report("space", "branch", task.id, "named")
    task.merge("feature", reviewed=task.review("feature").version)
    shutil.rmtree(task.path)
    task.restore()
    assert not ran.exists()
    git(task.path, "status", check=False)
    assert ran.exists()
