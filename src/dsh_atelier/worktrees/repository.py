"""Finding a repository and reading where its checkouts stand."""

import contextlib
import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

from dsh_atelier.base.errors import AtelierError
from dsh_atelier.base.git import git, try_git
from dsh_atelier.base.locks import file_lock
from dsh_atelier.base.paths import Home

HEADS = "refs/heads/"
REMOTES = "refs/remotes/"
NOBODY = {
    f"GIT_{role}_{field}": value
    for role in ("AUTHOR", "COMMITTER")
    for field, value in (("NAME", "dsh-atelier"), ("EMAIL", "<>"), ("DATE", "2000-01-01T00:00:00Z"))
}
"""The variables for a commit that only we look at."""
_IN_USE = ("rebase-merge/head-name", "rebase-merge/update-refs", "rebase-apply/head-name", "BISECT_START")


@dataclass(frozen=True)
class Head:
    commit: str
    branch: str | None


@dataclass(frozen=True)
class Worktree:
    path: Path
    branch: str | None


@dataclass(frozen=True)
class Repository:
    """A repository as seen from one folder. Its identity is `common_dir`."""

    common_dir: Path
    git_dir: Path
    top: Path
    """The top of the folder's checkout; in a bare layout, the folder itself."""
    prefix: str
    has_checkout: bool

    @property
    def name(self) -> str:
        hidden = self.common_dir.name.startswith(".")
        return self.common_dir.parent.name if hidden else self.common_dir.name.removesuffix(".git")

    async def head(self) -> Head:
        if head := await read_head(self.git_dir):
            return head
        raise AtelierError(
            "This repository has no commit yet. Commit once to use Worktree mode.",
            "此仓库还没有提交。提交一次后即可使用 Worktree 模式。",
        )

    async def is_dirty(self) -> bool:
        if not self.has_checkout:
            return False
        # Explicit, because `status.showUntrackedFiles=no` would hide new files.
        return bool(await git(self.top, "status", "--porcelain", "--no-renames", "--untracked-files=normal"))


async def find_repository(folder: Path) -> Repository:
    # In a bare layout git prints the first three answers and then fails on the last.
    questions = ("--git-common-dir", "--git-dir", "--show-prefix", "--show-toplevel")
    outcome = await try_git(folder, "rev-parse", "--path-format=absolute", *questions)
    match outcome.text.split("\n"):
        case [common_dir, git_dir, prefix, top] if outcome.ok:
            return Repository(Path(common_dir), Path(git_dir), Path(top), prefix, has_checkout=True)
        case [common_dir, git_dir, ""]:
            return Repository(Path(common_dir), Path(git_dir), folder.resolve(), "", has_checkout=False)
    if not folder.is_dir():
        raise AtelierError(f"There is no folder {folder}.", f"文件夹 {folder} 不存在。")
    if not outcome.output and any(_has_git_data(path) for path in (folder, *folder.resolve().parents)):
        outcome.checked()
    if outcome.text.startswith("--path-format"):
        raise AtelierError(
            "Worktree mode needs git 2.31 or later.", "Worktree 模式需要 git 2.31 或更高版本。"
        )
    raise AtelierError(f"{folder} is not a git repository.", f"{folder} 不是 git 仓库。")


def _has_git_data(folder: Path) -> bool:
    return (folder / ".git").is_file() or (folder / ".git" / "HEAD").exists()


async def in_git_dir(git_dir: Path, *arguments: str | Path) -> str:
    """Run git on a git directory itself, which works in every layout and when its checkout is gone."""
    return await git(git_dir, "--git-dir=.", *arguments)


async def read_head(git_dir: Path) -> Head | None:
    outcome = await try_git(git_dir, "--git-dir=.", "rev-parse", "HEAD", "--symbolic-full-name", "HEAD", "--")
    if not outcome.ok:
        return None
    commit, ref = outcome.output.decode(errors="replace").split("\n")[:2]
    return Head(commit, ref.removeprefix(HEADS) if ref.startswith(HEADS) else None)


async def find_commit(git_dir: Path, revision: str) -> str | None:
    outcome = await try_git(
        git_dir, "--git-dir=.", "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}"
    )
    return outcome.text if outcome.ok and outcome.text.isalnum() else None


async def read_config(git_dir: Path) -> dict[str, str]:
    """The last value of each key, as that checkout sees it."""
    listing = (await try_git(git_dir, "--git-dir=.", "config", "--list", "-z")).checked()
    # A key with no value means true.
    return {
        key: value if newline else "true"
        for key, newline, value in (entry.partition("\n") for entry in listing.fields)
    }


def is_true(value: str | None) -> bool:
    return (value or "").lower() in ("true", "yes", "on", "1")


async def list_worktrees(common_dir: Path) -> list[Worktree]:
    worktrees = []
    for block in (await in_git_dir(common_dir, "worktree", "list", "--porcelain")).strip("\n").split("\n\n"):
        fields = {key: value for key, _, value in (line.partition(" ") for line in block.split("\n"))}
        branch = fields.get("branch")
        worktrees.append(Worktree(Path(fields["worktree"]), branch and branch.removeprefix(HEADS)))
    return worktrees


async def branches_in_use(common_dir: Path, apart_from: Path | None = None) -> set[str]:
    """Branches that a checkout is on, or is rebasing or bisecting. `apart_from` is one's git directory."""
    own = apart_from and worktree_pointer(apart_from)
    used = {w.branch for w in await list_worktrees(common_dir) if w.branch and w.path / ".git" != own}
    for git_dir in {common_dir, *common_dir.glob("worktrees/*")} - {apart_from}:
        for marker in _IN_USE:
            # With hundreds of worktrees, a Path for each would cost more than the call.
            with contextlib.suppress(OSError), open(f"{git_dir}/{marker}", "rb") as file:  # noqa: PTH123
                used.update(name.removeprefix(HEADS) for name in os.fsdecode(file.read()).split())
    return used


def worktree_pointer(git_dir: Path) -> Path | None:
    """The `.git` file of the worktree that this folder is for."""
    try:
        target = os.fsdecode((git_dir / "gitdir").read_bytes()).rstrip("\r\n")
    except OSError:
        return None
    return Path(os.path.normpath(git_dir / target))


def unfinished_operation(git_dir: Path) -> str | None:
    markers = {
        "rebase-merge": "rebase",
        "rebase-apply": "rebase",
        "MERGE_HEAD": "merge",
        "CHERRY_PICK_HEAD": "cherry-pick",
        "REVERT_HEAD": "revert",
    }
    return next((name for marker, name in markers.items() if (git_dir / marker).exists()), None)


def check_at_rest(top: Path, git_dir: Path) -> None:
    if operation := unfinished_operation(git_dir):
        raise AtelierError(
            f"{top} is in the middle of a {operation}. Finish or abort it first.",
            f"{top} 正在进行 {operation}，请先完成或中止。",
        )


def key_of(common_dir: Path) -> str:
    """Names what we keep for a repository."""
    return hashlib.sha256(os.fsencode(common_dir)).hexdigest()[:16]


def lock_file(home: Home, name: str) -> Path:
    return home.state / "locks" / f"{name}.lock"


def repository_lock(home: Home, common_dir: Path) -> contextlib.AbstractAsyncContextManager[None]:
    """One change at a time per repository, across processes: git's own `config.lock` does not wait."""
    return file_lock(lock_file(home, key_of(common_dir)))
