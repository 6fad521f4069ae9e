"""Commits made inside a space's submodules, which are nowhere else until they follow their pointers."""

from collections.abc import AsyncIterator
from dataclasses import dataclass
from pathlib import Path

from dsh_atelier.base.git import Outcome, try_git, without_hooks
from dsh_atelier.base.text import Text
from dsh_atelier.worktrees.review.bench import Bench
from dsh_atelier.worktrees.review.names import naming
from dsh_atelier.worktrees.review.trees import SUBMODULE, compare, edit_of
from dsh_atelier.worktrees.submodules import git_dir_of, read_submodule


@dataclass(frozen=True)
class Pointer:
    path: str
    commit: str
    own: Path
    """The submodule's repository in the space."""
    users: Path | None
    """Its repository in the user's checkout, if that has one."""


async def moved_pointers(bench: Bench, old: str, new: str) -> list[Text]:
    moved = [name for name, edit in (await compare(bench, old, new)).items() if edit.new.mode == SUBMODULE]
    return naming(
        moved,
        "It moves the submodule {}; `git submodule update` checks that out.",
        "其中移动了子模块 {}，运行 `git submodule update` 即可检出。",
    )


async def bring_commits(bench: Bench, top: Path, new: str, *known: str) -> list[Text]:
    """Give the checkout at `top` the submodule commits that the commits up to `new` point at."""
    stranded = {
        pointer.path
        async for pointer in find_pointers(bench, top, new, *known)
        if not await copy_commit(pointer) and not await is_pushed(pointer)
    }
    return naming(
        sorted(stranded),
        "The commits of {} are only in the task space: push them from there.",
        "{} 的提交只存在于任务空间中，请从那里推送。",
    )


async def find_pointers(bench: Bench, top: Path, new: str, *known: str) -> AsyncIterator[Pointer]:
    """Each commit of the space's submodules, nested ones too, that these commits newly point at."""
    waiting = [("", bench.space.common_dir, [new, "--not", *known])]
    while waiting:
        prefix, git_dir, commits = waiting.pop()
        if not (bench.space.path / prefix / ".gitmodules").exists():
            continue
        for name, commit in await _pointers_set_by(git_dir, commits):
            path = prefix + name
            own = await git_dir_of(bench.space.path / path)
            if own and (await read_submodule(own, "cat-file", "-e", commit)).ok:
                users = await git_dir_of(top / path) or await git_dir_of(bench.trusted / path)
                yield Pointer(path, commit, own, users)
                waiting.append((f"{path}/", own, [commit, "--not", "--remotes"]))


async def _pointers_set_by(git_dir: Path, commits: list[str]) -> list[tuple[str, str]]:
    ids = (await read_submodule(git_dir, "rev-list", "--reverse", *commits, "--")).output
    options = ("--stdin", "--root", "-m", "-r", "-z", "--raw", "--no-commit-id", "--ignore-submodules=none")
    fields = (await read_submodule(git_dir, "diff-tree", *options, stdin=ids)).fields
    edits = ((name, edit_of(header).new) for header, name in zip(fields[::2], fields[1::2], strict=True))
    return list(dict.fromkeys((name, entry.oid) for name, entry in edits if entry.mode == SUBMODULE))


async def copy_commit(pointer: Pointer) -> bool:
    """Returns whether the user's submodule has the commit now. A ref there keeps it from being pruned."""
    users = pointer.users
    if users is None:
        return False
    # Quoted, since a path may hold the separator of this list.
    borrowed = (pointer.own / "objects").as_posix().replace("\\", "\\\\").replace('"', '\\"')

    async def run(*arguments: str | Path, stdin: bytes | None = None, borrowing: bool = False) -> Outcome:
        variables = {"GIT_ALTERNATE_OBJECT_DIRECTORIES": f'"{borrowed}"'} if borrowing else {}
        with without_hooks():
            return await try_git(users, "--git-dir=.", *arguments, stdin=stdin, variables=variables)

    lacking = await run("rev-list", "--objects", pointer.commit, "--not", "--all", "--", borrowing=True)
    if lacking.ok and lacking.output:
        await run("pack-objects", "-q", users / "objects/pack/pack", stdin=lacking.output, borrowing=True)
        return (await run("update-ref", f"refs/atelier-{pointer.commit[:12]}", pointer.commit)).ok
    return lacking.ok


async def is_pushed(pointer: Pointer) -> bool:
    if pointer.users and await _is_reached(pointer.users, pointer.commit, "--remotes"):
        return True
    # The space's submodule was cloned from the user's, so at first its remote branches are their local ones.
    is_users = pointer.users and await _is_reached(pointer.users, pointer.commit, "--branches")
    return not is_users and await _is_reached(pointer.own, pointer.commit, "--remotes")


async def _is_reached(git_dir: Path, commit: str, refs: str) -> bool:
    outside = await read_submodule(git_dir, "rev-list", "-1", commit, "--not", refs, "--")
    return outside.ok and not outside.output
