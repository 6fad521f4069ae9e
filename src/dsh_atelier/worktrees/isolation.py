"""The setups of Worktree mode: what a conversation may write, and what its model is told."""

import shutil
import sys
import tempfile
from pathlib import Path

from dsh_atelier.base.conversation import Conversation
from dsh_atelier.base.errors import AtelierError
from dsh_atelier.base.paths import Home
from dsh_atelier.base.sandbox import Access, PrivateGit, Rule
from dsh_atelier.base.setup import Protected, Setup
from dsh_atelier.base.tasks import together
from dsh_atelier.base.text import Text
from dsh_atelier.worktrees.private_git.sync import make_private_git
from dsh_atelier.worktrees.ready.environment import (
    PORTS_PER_SPACE,
    cache_variables,
    make_cache,
    space_variables,
)
from dsh_atelier.worktrees.repository import HEADS, is_true, list_worktrees, read_config
from dsh_atelier.worktrees.shared_git import shared_git
from dsh_atelier.worktrees.spaces import Space, Spaces

# Whoever writes these decides which config git reads, and so which programs it runs outside the sandbox.
_OWN_POINTERS = ("commondir", "gitdir", "config.worktree")
_PRIVATE_GIT = (
    "This worktree's branch, and the branches that you create, reach the repository after each command. "
    "You cannot change the user's other branches: commits made on one are moved to a new branch. "
    "The stash, new tags, git's config and its hooks are private to your shell. "
    "The user does not see them, so leave no work in the stash."
)
_SHARED_GIT = (
    "The user's other branches, tags and stash are not yours to change. "
    "To set work aside, commit it rather than stash it. "
    "The repository's config and packed refs are read-only too, so setting an upstream, and renaming or "
    "deleting a branch, can fail; leave those to the user."
)


def local_setup(conversation: Conversation, home: Home) -> Setup:
    # A temporary chat's folder is not ours to choose.
    return (
        Setup() if conversation.workspace.is_relative_to(home.scratch) else Setup(cwd=conversation.workspace)
    )


def waiting_setup(problem: Text | None) -> Setup:
    """For a conversation that asked for a space and has none: it may read, and nothing more."""
    reason = f" Reason: {problem.en}" if problem else ""
    return Setup(
        read_only=True,
        hooks=True,
        context=(
            f"The user asked for this conversation to work in an isolated git worktree, "
            f"but none is ready.{reason}\n"
            "Every file is read-only until the user retries Worktree mode or chooses Local (/worktree or "
            "/local). Do what needs no change to a file, and tell the user what has to wait. "
            "Do not ask for wider permissions."
        ),
    )


async def space_setup(spaces: Spaces, space: Space, notes: list[Text]) -> Setup:
    home, git_dir, common = spaces.home, space.git_dir(), space.common_dir
    if git_dir is None:
        raise AtelierError(f"git no longer knows {space.path}.", f"git 已不再识别 {space.path}。")
    worktrees, config = await together(list_worktrees(common), read_config(git_dir))
    others = [worktree for worktree in worktrees if worktree.path != space.path]
    checkouts = {space.source} | {w.path for w in others if not w.path.is_relative_to(home.worktrees)}
    _make_mount_points(common, git_dir, config)
    cache = make_cache(home, space)
    git: Rule
    if is_private := sys.platform == "linux" and bool(shutil.which("bwrap")):
        git = PrivateGit(common, await make_private_git(spaces, space))
    else:
        git = await shared_git(spaces, space, {HEADS + w.branch for w in others if w.branch})

    shell: list[Rule] = [
        # The sandbox closes every other checkout by itself, but leaves the temporary folders open.
        *(Access(path, False) for path in sorted(checkouts) if path == space.source or _is_temporary(path)),
        Access(home.worktrees, False),
        Access(space.path, True),
        Access(space.path / ".git", False),
        *([] if cache.is_relative_to(space.path) else [Access(cache, True)]),
        git,
        Access(git_dir, True),
        *(Access(git_dir / name, False) for name in _OWN_POINTERS),
    ]
    protected = [
        *(Protected(path, instead=space.path) for path in sorted(checkouts - {common})),
        *(Protected(path) for path in (home.worktrees, common, space.path / ".git")),
    ]
    context = (
        f"This conversation works in its own git worktree, {space.path}, made from {space.label}. "
        f"The main checkout, {space.source}, and all other worktrees are read-only here: "
        "make every change and every commit in this worktree. Committing on a detached HEAD is fine; "
        "the user will be offered a branch name. "
        f"{_PRIVATE_GIT if is_private else _SHARED_GIT} "
        f"This worktree has {PORTS_PER_SPACE} ports of its own, from {space.port} ($ATELIER_PORT) up."
    )
    return Setup(
        cwd=space.cwd if space.cwd.is_dir() else space.path,
        root=space.path,
        protected=protected,
        shell=shell,
        variables=space_variables(space) | cache_variables(cache),
        context="\n".join([context, *(note.en for note in notes)]),
        hooks=True,
        command_hooks=is_private,
    )


def _is_temporary(path: Path) -> bool:
    return any(path.is_relative_to(Path(folder).resolve()) for folder in ("/tmp", tempfile.gettempdir()))


def _make_mount_points(common: Path, git_dir: Path, config: dict[str, str]) -> None:
    """A sandbox can only open or close what exists, and git cannot make these from inside it."""
    if not (git_dir / "config.worktree").exists():
        (git_dir / "config.worktree").touch()
    if "filter.lfs.clean" in config:
        (common / "lfs").mkdir(exist_ok=True)
    # Making this folder would itself switch rerere on.
    if is_true(config.get("rerere.enabled")):
        (common / "rr-cache").mkdir(exist_ok=True)
