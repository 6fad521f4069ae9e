"""Ignored files, LFS, declared commands and ports."""

import pytest

from rig import cli
from rig.repos import commit, files_of, git, put


def extra_files(repo, space):
    tracked = git(space.path, "ls-files").split("\n")
    return sorted(path.as_posix() for path in files_of(space.path) if path.as_posix() not in tracked)


@pytest.fixture
def repo(repo):
    commit(
        repo,
        {".gitignore": ".env*\n!.env.example\nnode_modules/\ncerts/\n*.local\n*.pem\n", ".env.example": ""},
    )
    names = (
        ".env",
        "app/.env.test",
        "node_modules/x/.env",
        "node_modules/x/a.pem",
        "certs/a.pem",
        "certs/old.pem",
        "only/b.local",
        "untracked.txt",
    )
    put(repo, dict.fromkeys(names, "secret"))
    return repo


def test_env_files_are_copied_by_default(repo, new_space):
    (repo / ".env").chmod(0o600)
    put(repo, {"app/.env/bin/python": "a virtual environment"})
    space = new_space(repo)
    assert extra_files(repo, space) == space.included == [".env", "app/.env.test"]
    assert (space.path / ".env").stat().st_mode & 0o777 == 0o600
    assert git(space.path, "status", "--porcelain") == ""


@pytest.mark.parametrize(
    "saved", [lambda text: text, lambda text: "\ufeff" + text.replace("\n", " \r\n\r\n")]
)
def test_the_list_has_gitignores_syntax(repo, new_space, saved):
    put(repo, {".worktreeinclude": saved("*.pem\n# not this\n!old.pem\n*.local\nuntracked.txt\n")})
    assert extra_files(repo, new_space(repo)) == ["certs/a.pem", "only/b.local"]
    put(repo, {".worktreeinclude": saved("node_modules/x/\n")})
    assert extra_files(repo, new_space(repo)) == ["node_modules/x/.env", "node_modules/x/a.pem"]


def test_what_the_space_could_commit_stays_behind(repo, new_space):
    space = new_space(repo, ref="feature")
    assert extra_files(repo, space) == []
    assert "does not ignore it: .env, app/.env.test" in new_space.notes


def test_a_list_that_cannot_be_read_is_named(repo, new_space):
    put(repo, {".worktreeinclude": ".env\n".encode("utf-16")})
    assert extra_files(repo, new_space(repo)) == []
    assert ".worktreeinclude is not UTF-8" in new_space.notes


def test_a_linked_env_file_still_leads_to_its_content(repo, new_space, folder):
    put(folder, {"shared.env": "shared"})
    (repo / ".env.shared").symlink_to("../shared.env")
    assert (new_space(repo).path / ".env.shared").read_text() == "shared"


def test_lfs_files_are_populated_landed_and_restored_without_a_remote(repo, new_task):
    git(repo, "lfs", "install", "--local")
    git(repo, "lfs", "track", "*.bin")
    commit(repo, {"model.bin": b"\1" * 5000, ".gitattributes": (repo / ".gitattributes").read_text()})
    assert not cli.report("space", "warm", "--repo", repo)["ready"]
    task = new_task(repo)
    assert ((task.path / "model.bin").read_bytes(), task.changed()) == (b"\1" * 5000, {})
    put(task.path, {"model.bin": b"\2" * 9000})
    task.merge()
    assert (repo / "model.bin").read_bytes() == b"\2" * 9000
    assert git(repo, "show", "HEAD:model.bin").startswith("version https://git-lfs")
    task.remove()
    task.restore()
    assert (task.path / "model.bin").read_bytes() == b"\2" * 9000


def test_a_command_runs_only_after_its_exact_text_was_approved(repo):
    setup = 'echo "$ATELIER_PORT $ATELIER_LAST_PORT" > ports.txt'
    put(repo, {".dsh-atelier.yml": f"\ufeffSetup: {setup}\r\n\r\nrun: |\r\n  echo serving\r\n  exit 3\r\n"})
    first = cli.report("space", "new", "--repo", repo)
    assert setup in cli.refusal("space", "setup", first["id"], "--approve", "echo", input="")
    assert not [*repo.parent.rglob("ports.txt")]
    assert cli.run("space", "setup", first["id"], "--approve", setup).returncode == 0
    cli.report("space", "new", "--repo", repo)
    low, high = sorted([*map(int, file.read_text().split())] for file in repo.parent.rglob("ports.txt"))
    assert low[0] + 9 == low[1] < high[0]

    done = cli.run("space", "run", first["id"], "--approve", "echo serving\nexit 3")
    assert (done.stdout, done.returncode) == ("serving\n", 3)
    put(repo, {".dsh-atelier.yml": f"setup: {setup}; touch more\n"})
    assert "awaits your approval" in cli.run("space", "new", "--repo", repo).stderr
    assert not [*repo.parent.rglob("more")]
    for content, cause in {
        "setup: [": "not valid YAML",
        "steup: x": "may hold only",
        'run: "a\\rb"': "invisible",
    }.items():
        put(repo, {".dsh-atelier.yml": content})
        assert cause in cli.refusal("space", "run", first["id"])
