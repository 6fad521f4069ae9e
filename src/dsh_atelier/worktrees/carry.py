"""Copying a checkout's uncommitted work into a fresh worktree at the same commit.

A stash or a patch would write to the source's repository and pass through its filters. This copies index
entries and file bytes, and only reads the source.
"""

import asyncio
import os
import shutil
from dataclasses import dataclass, field
from pathlib import Path

from dsh_atelier.base import files
from dsh_atelier.base.errors import AtelierError
from dsh_atelier.base.git import git, nul_separated
from dsh_atelier.base.tasks import Progress, Report, together, uninterrupted
from dsh_atelier.base.text import Text
from dsh_atelier.worktrees.repository import check_at_rest

_ABSENT = "000000"
_SUBMODULE = "160000"
_FILES_PER_STEP = 200
_STEP = Text("Carrying uncommitted work", "正在带上未提交的改动")


@dataclass
class Work:
    source: Path
    staged: list[str] = field(default_factory=list)
    """Lines for `update-index --index-info`."""
    intended: list[str] = field(default_factory=list)
    """Added with `git add -N`."""
    flagged: dict[str, list[str]] = field(default_factory=dict)
    """By the `update-index` flag that hides their edits from `git status`."""
    deleted: list[str] = field(default_factory=list)
    written: list[str] = field(default_factory=list)


async def read_work(source: Path) -> Work:
    check_at_rest(source, Path(await git(source, "rev-parse", "--absolute-git-dir")))
    work = Work(source)
    options = ("--porcelain=v2", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=dirty")
    status, index = await together(git(source, "status", *options), git(source, "ls-files", "-vz"))
    for entry in status.split("\0"):
        if entry.startswith("? "):
            work.written.append(entry[2:])
        elif entry.startswith("1 "):
            _note_change(work, entry)
        elif entry.startswith("u "):
            path = entry.split(" ", 10)[10]
            raise AtelierError(
                f"{path} has an unresolved conflict. Resolve it before carrying uncommitted work.",
                f"{path} 有未解决的冲突，请先解决，再带上未提交的改动。",
            )
    for entry in index.split("\0"):
        if entry[:1] in ("h", "S", "s") and os.path.lexists(source / entry[2:]):
            flag = "--assume-unchanged" if entry[0] == "h" else "--skip-worktree"
            work.flagged.setdefault(flag, []).append(entry[2:])
            if not (source / entry[2:]).is_dir():
                work.written.append(entry[2:])
    return work


def _note_change(work: Work, entry: str) -> None:
    _, states, _, _, index_mode, file_mode, _, index_object, path = entry.split(" ", 8)
    if states[0] != ".":
        # A path added with `-N` that has since vanished shows as deleted, yet with an empty file's mode.
        index_mode = _ABSENT if states[0] == "D" else index_mode
        work.staged.append(f"{index_mode} {index_object}\t{path}")
    if states[1] == "A":
        work.intended.append(path)
    if file_mode == _ABSENT:
        work.deleted.append(path)
    elif file_mode != _SUBMODULE:
        work.written.append(path)


async def carry(work: Work, target: Path, report: Report) -> list[Text]:
    """Returns a note for each thing left behind."""
    notes: list[Text] = []
    await uninterrupted(asyncio.to_thread(_delete, work.deleted, target))
    for done in range(0, len(work.written), _FILES_PER_STEP):
        report(Progress(_STEP, done * 100 // len(work.written)))
        paths = work.written[done : done + _FILES_PER_STEP]
        notes += await uninterrupted(asyncio.to_thread(_copy, paths, work.source, target))

    intend = ("--literal-pathspecs", "add", "-Nf", "--pathspec-from-file=-", "--pathspec-file-nul")
    for arguments, lines in (
        (("update-index", "-z", "--index-info"), work.staged),
        (intend, work.intended),
        *((("update-index", flag, "-z", "--stdin"), paths) for flag, paths in work.flagged.items()),
    ):
        if lines:
            await git(target, *arguments, stdin=nul_separated(lines))
    return notes


def _delete(paths: list[str], target: Path) -> None:
    for path in map(Path, paths):
        files.remove(target / path)
        files.remove_empty_parents(target, path)


def _copy(paths: list[str], source: Path, target: Path) -> list[Text]:
    notes = []
    for name in paths:
        path = Path(name)
        # Git lists a nested repository as one folder. A copy of a nested worktree would share its index.
        nested = name.endswith("/")
        if nested and (source / path / ".git").is_file():
            notes.append(Text(f"The worktree in {path} was not carried.", f"未带上位于 {path} 的 worktree。"))
            continue
        if os.path.lexists(source / path):
            files.make_parents(target, path)
            files.remove(target / path)
            if nested:
                files.copy_tree(source / path, target / path)
            else:
                shutil.copy2(source / path, target / path, follow_symlinks=False)
    return notes
