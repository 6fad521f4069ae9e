"""A space's submodules: filled from the source checkout without the network, and read safely."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from dsh_atelier.base import files
from dsh_atelier.base.errors import AtelierError
from dsh_atelier.base.git import GitError, Outcome, git, try_git, without_hooks
from dsh_atelier.base.tasks import Progress, Report
from dsh_atelier.base.text import Text
from dsh_atelier.worktrees.carry import carry, read_work
from dsh_atelier.worktrees.spaces import point_at_git_dir

_HARMLESS_KEY = re.compile(
    r"core\.(repositoryformatversion|filemode|bare|symlinks|ignorecase)|extensions\.(objectformat|refstorage)"
    r"|remote\..+\.(url|fetch)|branch\..+\.(remote|merge)"
)


async def fill_submodules(source: Path, target: Path, report: Report, *, carrying: bool) -> list[Text]:
    """Returns the reason for each submodule that stays empty."""
    notes = []
    for name, path in await _declared(target):
        report(Progress(Text(f"Filling submodule {path}", f"正在填充子模块 {path}")))
        try:
            await _clone(name, path, source, target)
        except AtelierError as error:
            if carrying and (source / path / ".git").exists():
                raise
            notes.append(Text(f"Submodule {path} is empty.", f"子模块 {path} 为空。") + error.text)
            continue
        if carrying:
            await git(
                target / path, "checkout", "-q", "--detach", await git(source / path, "rev-parse", "HEAD")
            )
            notes += await carry(await read_work(source / path), target / path, report)
        notes += await fill_submodules(source / path, target / path, report, carrying=carrying)
    return notes


async def git_dir_of(top: Path) -> Path | None:
    """The repository of a submodule that is checked out in this folder."""
    if not os.path.lexists(top / ".git"):
        return None
    found = await try_git(Path(top.anchor), "rev-parse", "--resolve-git-dir", top / ".git")
    return (top / found.text).resolve() if found.ok else None


async def read_submodule(git_dir: Path, *arguments: str, stdin: bytes | None = None) -> Outcome:
    """Ask a question of a repository whose config the agent can write, so that no program in it runs."""
    with without_hooks():
        place, offline = ("--git-dir=.", "--work-tree=."), {"GIT_ALLOW_PROTOCOL": "none"}
        return await try_git(git_dir, *place, *arguments, stdin=stdin, variables=offline)


async def has_staged_changes(git_dir: Path) -> bool:
    return bool((await read_submodule(git_dir, "diff-index", "--cached", "--name-only", "HEAD", "--")).output)


def module_dirs(git_dir: Path) -> Iterator[Path]:
    """The repositories of a checkout's submodules, nested ones too."""
    for folder, subfolders, names in os.walk(git_dir / "modules"):
        if "HEAD" in names:
            subfolders[:] = [name for name in subfolders if name == "modules"]
            yield Path(folder)


async def reconnect_submodules(top: Path, git_dir: Path) -> None:
    """Mend the paths between submodules and their repositories after either has moved."""
    for name, path in await named_in_gitmodules(top):
        inner, module = top / path, git_dir / "modules" / name
        is_inside = inner.resolve().is_relative_to(top) and module.resolve().is_relative_to(git_dir)
        if is_inside and (inner / ".git").is_file() and (module / "HEAD").exists():
            if await git_dir_of(inner) != module:
                point_at_git_dir(inner, module)
                await git(git_dir, "config", "--file", module / "config", "core.worktree", inner)
            await reconnect_submodules(inner, module)


async def defuse_submodules(git_dir: Path) -> None:
    """The agent can write the config of a space's submodules. Drop all that could name a program."""
    for folder in module_dirs(git_dir):
        config = folder / "config"
        listing = await try_git(git_dir, "config", "-z", "--no-includes", "--file", config, "--list")
        for name in ("config", "config.worktree", "commondir"):
            files.remove(folder / name)
        for key, _, value in (entry.partition("\n") for entry in listing.text.split("\0")):
            if _HARMLESS_KEY.fullmatch(key):
                await git(git_dir, "config", "--file", config, "--add", "--", key, value)


async def _declared(top: Path) -> list[tuple[str, str]]:
    """The name and path of each submodule that is both in `.gitmodules` and in the checkout."""
    if not (top / ".gitmodules").is_file():
        return []
    index = (await git(top, "ls-files", "--stage", "-z")).split("\0")
    linked = {entry.partition("\t")[2] for entry in index if entry.startswith("160000 ")}
    return [(name, path) for name, path in await named_in_gitmodules(top) if path in linked]


async def named_in_gitmodules(top: Path) -> list[tuple[str, str]]:
    if not (top / ".gitmodules").is_file():
        return []
    # From outside, since git would fail on a `.git` file that leads nowhere.
    question = ("--no-includes", "--file", top / ".gitmodules", "--get-regexp", r"^submodule\..*\.path$")
    listing = await try_git(Path(top.anchor), "config", "-z", *question)
    entries = (entry.partition("\n") for entry in listing.fields)
    return [(key.removeprefix("submodule.").removesuffix(".path"), path) for key, _, path in entries]


async def _clone(name: str, path: str, source: Path, target: Path) -> None:
    if not (source / path / ".git").exists():
        raise AtelierError("It is not checked out in the main checkout either.", "主检出中也没有检出它。")
    original = await git(source / path, "rev-parse", "--path-format=absolute", "--git-common-dir")
    # Given for this call alone: `submodule init` would write them to the repository's shared config.
    settings = (
        "protocol.file.allow=always",
        f"submodule.{name}.url={original}",
        f"submodule.{name}.active=true",
    )
    options = [word for setting in settings for word in ("-c", setting)]
    update = ("submodule", "update", "--checkout", "--no-fetch", "--no-recommend-shallow")
    await git(target, *options, "--literal-pathspecs", *update, "--", path)
    if not (target / path / ".git").exists():
        raise GitError("submodule update skipped it")
    # A push from the space must go to the real remote, not into the main checkout.
    remote = await git(target / path, "remote")
    url = await try_git(source / path, "config", "remote.origin.url")
    await git(
        target / path, "remote", *(("set-url", "--", remote, url.text) if url.ok else ("remove", remote))
    )
