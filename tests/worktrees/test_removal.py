"""Remove, restore and purge."""

import os
import shutil

import pytest

from dsh_atelier.base.errors import AtelierError
from dsh_atelier.base.unsaved import UnsavedFiles, UnsavedPaths
from rig import cli
from rig.repos import add_hook, add_submodule, collect_garbage, commit, files_of, git, make_repo, put

CACHE_TAG = "Signature: 8a477f597d28d172789f06886806bc55\n"


def state_of(top):
    return {
        "files": files_of(top),
        "modes": {path: (top / path).lstat().st_mode for path in files_of(top)},
        "index": git(top, "ls-files", "--stage", "-v"),
        "status": git(top, "status", "--porcelain=v2", "--branch", "-uall", "--ignored"),
        "log": git(top, "log", "--format=%H"),
        "staged": git(top, "diff", "--cached"),
    }


@pytest.fixture
def repo(repo):
    commit(repo, {".gitignore": ".env\nnode_modules\ndata/\ndist/\n", "build/kept.txt": "tracked"})
    return repo


@pytest.mark.parametrize("new_branch", [None, "task"])
def test_every_byte_returns_also_after_gc(repo, new_task, new_branch):
    git(repo, "config", "status.showUntrackedFiles", "no")
    git(repo, "config", "core.autocrlf", "input")
    task = new_task(repo, new_branch=new_branch)
    commit(task.path, {"committed.txt": "on no branch\n", "crlf.txt": "clean\r\nto git\r\n"})
    put(task.path, {"README.md": "staged\n", "planned.txt": "x"})
    git(task.path, "add", "README.md")
    git(task.path, "add", "-N", "planned.txt")
    git(task.path, "update-index", "--assume-unchanged", "app/main.py")
    put(
        task.path,
        {
            "README.md": "unstaged\n",
            "app/main.py": "hidden\n",
            os.fsdecode(b"new/\xff.bin"): b"\0",
            ".env": "SECRET=1",
            "data/rows.db": "rows",
        },
    )
    (task.path / "committed.txt").chmod(0o600)
    (task.path / "link").symlink_to("nowhere")
    make_repo(task.path / "nested")
    git(task.path, "init", "-q", "unborn")
    before, nested = state_of(task.path), state_of(task.path / "nested")
    put(task.path, {"node_modules/x/index.js": "x", "app/dist/CACHEDIR.TAG": CACHE_TAG})
    git(repo, "config", "commit.gpgsign", "true")
    git(repo, "config", "gpg.program", "missing-gpg")
    for hook in ("pre-commit", "reference-transaction", "post-checkout"):
        add_hook(repo, hook, "exit 1")

    said = task.remove()
    assert "kept: .env, data/." in said
    assert "Deleted: app/dist/, node_modules/." in said
    assert not task.path.exists()
    assert len(git(repo, "worktree", "list").splitlines()) == 1
    assert not (task.spaces.archive_folder(task.space) / "files/committed.txt").exists()
    assert "SECRET" not in git(repo, "cat-file", "--batch-all-objects", "--batch")
    shutil.rmtree(repo / ".git/hooks")
    if new_branch:
        git(repo, "branch", "-D", new_branch)
    collect_garbage(repo)

    assert "app/dist/, node_modules/" in task.restore()
    assert (state_of(task.path), state_of(task.path / "nested")) == (before, nested)
    git(repo, "fsck", "--full")


def test_a_conflicted_rebase_and_a_submodules_work_return(repo, new_task, folder):
    add_submodule(repo, make_repo(folder / "library"))
    task = new_task(repo)
    commit(task.path, {"README.md": "task\n"})
    last = commit(task.path, {"later.txt": "still to be picked"})
    commit(repo, {"README.md": "main\n"})
    git(task.path, "rebase", "main", check=False)
    commit(task.path / "lib", {"inner.txt": "only here"})
    put(task.path / "lib", {"README.md": "edited"})
    before, inner = state_of(task.path), state_of(task.path / "lib")
    task.remove()
    collect_garbage(repo)
    task.restore()
    assert (state_of(task.path), state_of(task.path / "lib")) == (before, inner)
    git(task.path, "rebase", "--abort")
    assert git(task.path, "rev-parse", "HEAD") == last


def test_links_are_never_followed(repo, new_task):
    put(repo, {"node_modules/x/index.js": "the user's"})
    task = new_task(repo)
    (task.path / "node_modules").symlink_to(repo / "node_modules")
    put(task.path, {"app/node_modules/.keep": ""})
    (task.path / "app/node_modules/x").symlink_to(repo / "node_modules/x")
    shutil.rmtree(task.path / "build")
    (task.path / "build").symlink_to(repo / "build")
    before = files_of(repo)
    task.remove()
    cli.report("space", "purge", task.id)
    assert files_of(repo) == before


def test_it_refuses_when_the_snapshot_would_be_incomplete(repo, new_task):
    task = new_task(repo)
    git(repo, "worktree", "lock", task.path)
    with pytest.raises(AtelierError, match="locked"):
        task.remove()
    git(repo, "worktree", "unlock", task.path)
    git(repo, "worktree", "add", "-q", "--detach", task.path / "inner")
    with pytest.raises(AtelierError, match="Another worktree"):
        task.remove()
    git(repo, "worktree", "remove", task.path / "inner")
    commit(task.path, {"lost.txt": "its object goes missing"})
    blob = git(task.path, "rev-parse", "HEAD:lost.txt")
    (repo / ".git/objects" / blob[:2] / blob[2:]).unlink()
    before = files_of(task.path)
    with pytest.raises(AtelierError, match=blob[:8]):
        task.remove()
    assert files_of(task.path) == before
    assert not task.spaces.archive_folder(task.space).exists()


def test_restore_leaves_a_moved_branch_and_stray_files_alone(repo, new_task):
    task = new_task(repo, ref="feature")
    was = git(repo, "rev-parse", "feature")
    task.remove()
    git(repo, "switch", "-q", "feature")
    moved = commit(repo, {"more.txt": "x"})
    put(task.path, {"saved-late.txt": "from an editor"})
    said = task.restore()
    assert (git(task.path, "rev-parse", "HEAD"), git(repo, "rev-parse", "feature")) == (was, moved)
    assert git(task.path, "status", "--porcelain") == ""
    assert "detached" in said
    assert (task.path.with_name(f"{task.path.name}.found") / "saved-late.txt").exists()


def test_our_ref_is_never_pushed_and_only_a_purge_forgets(repo, new_task, folder):
    task = new_task(repo)
    secret = commit(task.path, {"private.txt": "not for the remote"})
    assert "Only a removed" in cli.refusal("space", "purge", task.id)
    task.remove()
    git(folder, "init", "-q", "--bare", "remote.git")
    git(repo, "push", "-q", "--mirror", folder / "remote.git")
    assert git(folder / "remote.git", "for-each-ref", "--format=%(refname)").split() == [
        "refs/heads/feature",
        "refs/heads/main",
    ]
    assert (cli.report("space", "list"), cli.report("space", "list", "--removed")[0]["id"]) == ([], task.id)

    cli.report("space", "purge", task.id)
    collect_garbage(repo)
    assert secret not in git(repo, "cat-file", "--batch-all-objects", "--batch-check")
    assert not [*task.spaces.home.worktrees.glob(".removed/*"), *task.spaces.home.state.glob("spaces/*")]
    assert "no task space" in cli.refusal("space", "restore", task.id)


def test_a_space_whose_repository_is_gone_can_still_be_put_away(repo, new_task):
    task = new_task(repo)
    shutil.rmtree(repo)
    task.remove()
    assert (task.spaces.archive_folder(task.space) / "files/README.md").exists()
    with pytest.raises(AtelierError, match="no longer at"):
        task.restore()


def test_the_originals_worktrees_and_archives_after_a_lost_store_are_found(repo, new_task, home):
    removed = new_task(repo)
    put(removed.path, {"work.txt": "kept"})
    removed.remove()
    theirs = home.worktrees / "shop" / "feature-a1b2c3"
    git(repo, "worktree", "add", "-q", theirs, "feature")
    for file in home.state.glob("state.sqlite3*"):
        file.unlink()

    (found,) = cli.report("space", "list")
    assert (found["path"], found["branch"]) == (str(theirs), "feature")
    cli.report("space", "apply", found["id"])
    assert (repo / "feature.txt").exists()
    assert cli.report("space", "restore", removed.id)["path"] == str(removed.path)
    assert (removed.path / "work.txt").read_text() == "kept"


def test_only_what_is_known_to_be_a_cache_is_deleted(repo, new_task):
    commit(repo, {".gitignore": "build/\ndist/\ntarget/\nvenv/\nenv/\n"})
    task = new_task(repo)
    by_hand = [
        "app/build/steps.py",
        "dist/notes.md",
        "target/plan.txt",
        "venv/mine.py",
        "app/target/CACHEDIR.TAG",
    ]
    put(task.path, dict.fromkeys(by_hand, "by hand"))
    before = files_of(task.path)
    put(task.path, {"rust/target/CACHEDIR.TAG": CACHE_TAG, "env/pyvenv.cfg": ""})
    put(task.path, {".venv/pyvenv.cfg": "", ".venv/.gitignore": "*", ".venv/lib/x.py": ""})
    task.remove()
    task.restore()
    assert files_of(task.path) == before


def test_unsaved_text_in_the_editor_is_named(repo, new_task):
    task = new_task(repo)
    unsaved = UnsavedPaths(paths={task.path / "app/main.py", repo / "README.md"})
    UnsavedFiles(task.spaces.store).put(str(task.path), unsaved)
    assert "unsaved text in app/main.py, which" in task.remove()
