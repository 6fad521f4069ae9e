"""The setups of Worktree mode: what a conversation may write, and what its model is told."""

from pathlib import Path

from dsh_atelier.base.conversation import Conversation
from dsh_atelier.base.errors import AtelierError
from dsh_atelier.base.paths import Home
from dsh_atelier.base.sandbox import Access, GitDirectory, Rule
from dsh_atelier.base.setup import Protected, Setup
from dsh_atelier.base.tasks import together
from dsh_atelier.base.text import Text
from dsh_atelier.worktrees.ready.environment import (
    PORTS_PER_SPACE,
    cache_variables,
    make_cache,
    space_variables,
)
from dsh_atelier.worktrees.repository import HEADS, is_true, list_worktrees, read_config
from dsh_atelier.worktrees.spaces import Space

# What everyday git writes in the common directory. Everything else there stays closed.
_SHARED_FOLDERS = ("objects", "refs", "logs", "reftable", "lfs", "rr-cache")
# Whoever writes these decides which config git reads, and so which programs it runs outside the sandbox.
_OWN_POINTERS = ("commondir", "gitdir", "config.worktree")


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


async def space_setup(home: Home, space: Space, notes: list[Text]) -> Setup:
    git_dir, common = space.git_dir(), space.common_dir
    if git_dir is None:
        raise AtelierError(f"git no longer knows {space.path}.", f"git 已不再识别 {space.path}。")
    worktrees, config = await together(list_worktrees(common), read_config(git_dir))
    others = [worktree for worktree in worktrees if worktree.path != space.path]
    checkouts = {space.source} | {w.path for w in others if not w.path.is_relative_to(home.worktrees)}
    # A reftable keeps all refs in one store, in which none can be closed by itself.
    held_refs = [HEADS + w.branch for w in others if w.branch and not (common / "reftable").is_dir()]
    _make_mount_points(common, git_dir, held_refs, config)
    cache = make_cache(home, space)

    closed = [*sorted(checkouts), home.worktrees]
    shell: list[Rule] = [
        # Closed by name, because the sandbox leaves temporary folders open and a checkout may lie in one.
        *(Access(path, False) for path in closed),
        Access(space.path, True),
        Access(space.path / ".git", False),
        *([] if cache.is_relative_to(space.path) else [Access(cache, True)]),
        GitDirectory(common),
        *(Access(common / name, True) for name in _SHARED_FOLDERS),
        Access(common / "logs" / "HEAD", False),
        # A packed branch has no file to close, but git will not move a branch whose log it cannot write.
        *(Access(folder / ref, False) for ref in held_refs for folder in (common, common / "logs")),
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
        "The stash is shared with the user, so pop only what you pushed. "
        "The repository's config and packed refs are read-only too, so setting an upstream, and renaming or "
        "deleting a branch, can fail; leave those to the user. "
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
    )


def _make_mount_points(common: Path, git_dir: Path, held_refs: list[str], config: dict[str, str]) -> None:
    """A sandbox can only open or close what exists, and git cannot make these from inside it."""
    (common / "logs").mkdir(exist_ok=True)
    for file in (git_dir / "config.worktree", *(common / "logs" / ref for ref in held_refs)):
        if not file.exists():
            file.parent.mkdir(parents=True, exist_ok=True)
            file.touch()
    # Making this folder would itself switch rerere on.
    if is_true(config.get("rerere.enabled")):
        (common / "rr-cache").mkdir(exist_ok=True)
