"""A home that cannot be written: its disk is full, or it is read-only."""

import contextlib
import subprocess
import threading
from pathlib import Path

import psutil
import pytest

from rig.dsh import COMMAND, RouteError
from rig.installing import ordinary_user
from rig.model import bash, write
from rig.repos import commit, files_of, git, snapshot
from rig.waiting import eventually


@pytest.fixture
def small_disk(own_dsh):
    """Our folders on a disk of their own, which only DSH's processes see. Returns the way to it."""
    state = own_dsh.home / "atelier"
    state.mkdir(parents=True)
    own_dsh.command = [*ordinary_user("--size", 4_000_000, "--tmpfs", state), *COMMAND]
    launcher = psutil.Process(own_dsh.start().process.pid).children()[0]
    return Path(f"/proc/{launcher.pid}/root{state}")


def fill(disk):
    with contextlib.suppress(OSError):
        (disk / "filler").write_bytes(bytes(5_000_000))
    return (disk / "filler").unlink


def run(command, *arguments, cwd):
    return subprocess.run([*command, *arguments], cwd=cwd, capture_output=True, text=True, check=False)


def set_writable(top, writable):
    for path in [top, *top.rglob("*")]:
        if path.is_symlink():
            continue
        mode = path.stat().st_mode
        path.chmod(mode | 0o200 if writable else mode & ~0o222)


def test_a_full_disk_is_named_widens_nothing_and_is_recovered_from(own_dsh, small_disk, repo):
    inside, armed, local = (own_dsh.conversation(repo) for _ in range(3))
    space = inside.enter()
    armed.arm(new_branch="task")
    # A checkpoint under way would free its scratch files later. After a turn's first tool none is.
    full = threading.Event()
    held = inside.send(bash("true"), lambda: full.wait(60) and "Done.")
    eventually(lambda: len(held.requests) == 2)
    before, free = snapshot(repo), fill(small_disk)
    full.set()
    inside.wait()

    for refused in (
        local.arm,
        lambda: own_dsh.route("tempchat/new"),
        lambda: own_dsh.route("settings/update", feature="editor", changes={"preload": False}),
    ):
        with pytest.raises(RouteError, match=r"No space left|disk is full"):
            refused()
    assert not list(own_dsh.home.glob("scratch/*"))
    for chat in (inside, armed):
        chat.run(write("note"), bash(f"touch {repo}/leak"))
    assert snapshot(repo) == before
    local.run(write("mine"))
    assert git(repo, "status", "--porcelain") == "?? mine"

    free()
    inside.run(write("later"))
    assert (space / "later").exists()
    assert armed.enter(new_branch="task").exists()
    assert own_dsh.route("settings/notices") == []
    assert "Traceback" not in "".join(own_dsh.output)


def test_a_read_only_home_is_named_and_left_as_it_is(own_dsh, repo):
    own_dsh.command = [*ordinary_user(), *COMMAND]
    inside, local = own_dsh.start().conversation(repo), own_dsh.conversation(repo)
    inside.enter()
    set_writable(own_dsh.home / "atelier", False)
    with pytest.raises(RouteError, match="Permission denied"):
        local.arm()
    inside.run(write("note"), bash(f"touch {repo}/leak"))
    assert git(repo, "status", "--porcelain") == ""
    family = own_dsh.family()
    own_dsh.stop()
    psutil.wait_procs(family, timeout=30)

    set_writable(own_dsh.home, False)
    before = files_of(own_dsh.home), snapshot(repo)
    for arguments in (["--no-open", "--port", "0"], ["space", "new"], ["doctor"]):
        done = run(own_dsh.command, *arguments, cwd=repo)
        assert done.returncode == 1
        assert len(done.stderr.splitlines()) == 1
        assert str(own_dsh.home) in done.stdout + done.stderr
    assert (files_of(own_dsh.home), snapshot(repo)) == before


@pytest.mark.parametrize(
    ("full", "arguments"), [("Worktrees", ["space", "new"]), ("profiles/web/node_modules", ["install"])]
)
def test_a_command_that_fills_the_disk_changes_nothing(home, repo, full, arguments):
    commit(repo, {"large": "text\n" * 20_000})
    (home.root / full).mkdir(parents=True)
    before = snapshot(repo)
    done = run(
        [*ordinary_user("--size", 50_000, "--tmpfs", home.root / full), *COMMAND], *arguments, cwd=repo
    )
    assert done.returncode == 1
    assert len(done.stderr.splitlines()) == 1
    assert snapshot(repo) == before
    assert not (home.root / "profiles/web/package.json").exists()
