import os
from pathlib import Path

from rig import cli
from rig.repos import git, make_repo, put


def test_new_and_list(repo, folder):
    put(repo, {"app/draft": "mine"})
    first = cli.report("space", "new", "--branch", "task", "--carry", cwd=repo / "app")
    assert first == {
        "id": first["id"],
        "path": first["path"],
        "cwd": str(Path(first["path"], "app")),
        "branch": "task",
    }
    assert Path(first["cwd"], "draft").read_text() == "mine"
    second = cli.report("space", "new", "--repo", make_repo(folder / "other"))
    assert second["branch"] is None

    assert cli.report("space", "list") == [first, second]
    git(first["path"], "switch", "-q", "feature")
    assert cli.report("space", "list", "--repo", repo) == [first | {"branch": "feature"}]
    assert cli.run("space", "list").stdout.splitlines()[1].split() == [
        second["id"],
        "(detached)",
        second["path"],
    ]


def test_plain_output_is_the_folder_to_enter(repo):
    assert Path(cli.run("space", "new", "--from", "feature", cwd=repo).stdout.strip(), "feature.txt").exists()


def test_each_failure_is_one_line_with_its_cause(repo, folder):
    assert "no branch, tag or commit named gone" in cli.refusal("space", "new", "--from", "gone", cwd=repo)
    assert "is not a git repository" in cli.refusal("space", "new", "--json", cwd=folder)
    assert "There is no folder" in cli.refusal("space", "list", "--repo", folder / "absent")
    assert "--branch" in cli.refusal("space", "new", "--branch", "", cwd=repo)
    assert "COMMAND" in cli.refusal("space")
    assert "git is not installed" in cli.refusal(
        "space", "new", cwd=repo, env=os.environ | {"PATH": str(folder)}
    )


def test_errors_follow_the_terminals_language(folder):
    assert "不是 git 仓库" in cli.refusal(
        "space", "new", cwd=folder, env=os.environ | {"LANG": "zh_CN.UTF-8"}
    )
