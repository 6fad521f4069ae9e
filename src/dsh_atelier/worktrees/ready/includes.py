"""Copying the ignored files that a project needs, such as `.env`, into a new space."""

import asyncio
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from dsh_atelier.base import files
from dsh_atelier.base.errors import AtelierError, explain
from dsh_atelier.base.git import nul_separated, try_git
from dsh_atelier.base.tasks import Progress, Report, uninterrupted
from dsh_atelier.base.text import Text
from dsh_atelier.worktrees.ready.generated import is_generated
from dsh_atelier.worktrees.ready.user_file import read_user_file

LIST_NAME = ".worktreeinclude"
MOST_FILES = 200_000
MOST_BYTES = 10_000_000_000
_DEFAULT = [".env*"]
_FILES_PER_STEP = 200
_STEP = Text("Copying ignored files", "正在复制被忽略的文件")


@dataclass
class Includes:
    source: Path
    groups: dict[str, list[str]] = field(default_factory=dict)
    """Files, by the ignored file or folder that holds them."""
    problem: Text | None = None


async def find_includes(source: Path) -> Includes:
    try:
        text = read_user_file(source / LIST_NAME)
        # Git does not look inside an ignored folder for this.
        listing = await try_git(
            source, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"
        )
        entries = listing.checked().fields
        return Includes(source, await asyncio.to_thread(_match, source, entries, text) if entries else {})
    except (AtelierError, OSError, ValueError) as error:
        return Includes(
            source, problem=Text("No ignored file was copied.", "未复制任何被忽略的文件。") + explain(error)
        )


def _match(source: Path, entries: list[str], text: str | None) -> dict[str, list[str]]:
    from pathspec import GitIgnoreSpec

    lines = _DEFAULT if text is None else text.split("\n")
    wanted = GitIgnoreSpec.from_lines(lines)
    named = {part.strip() for line in lines if not line.startswith(("#", "!")) for part in line.split("/")}

    def walk(entry: str) -> Iterator[str]:
        if not entry.endswith("/"):
            if wanted.match_file(entry):
                yield entry
            return
        folder, is_named = source / entry, entry[:-1].rpartition("/")[2] in named
        # Without a list only files are meant: a folder called `.env` is a virtual environment.
        if text is None or (not (is_named or wanted.match_file(entry)) and is_generated(entry)):
            return
        if os.path.lexists(folder / ".git"):
            return
        for child in os.scandir(folder):
            if child.is_file() or child.is_symlink() or files.is_real_folder(child):
                yield from walk(entry + child.name + "/" * files.is_real_folder(child))

    groups: dict[str, list[str]] = {}
    seen: set[str] = set()
    size = 0
    # A folder that holds only ignored files is listed together with them.
    for entry in sorted(entries, reverse=True):
        for name in (name for name in walk(entry) if name not in seen):
            seen.add(name)
            groups.setdefault(entry, []).append(name)
            size += (source / name).lstat().st_size
            if len(seen) > MOST_FILES or size > MOST_BYTES:
                raise AtelierError(
                    f"{LIST_NAME} names more than {MOST_FILES:,} files or 10 GB.",
                    f"{LIST_NAME} 指定的内容超过 {MOST_FILES:,} 个文件或 10 GB。",
                )
    return dict(sorted(groups.items()))


async def copy_includes(includes: Includes, target: Path, report: Report) -> tuple[list[str], list[Text]]:
    """Returns what was copied, and notes. What the space does not ignore could be committed, so it stays."""
    notes = [includes.problem] if includes.problem else []
    names = [name for group in includes.groups.values() for name in group]
    free = await asyncio.to_thread(
        lambda: [
            name
            for name in names
            if not (os.path.lexists(target / name) or files.non_folder_above(target, name))
        ]
    )
    if not free:
        return [], notes
    # With `./`, a name that starts with a colon is no pathspec magic.
    checked = await try_git(
        target,
        "check-ignore",
        "--no-index",
        "-z",
        "--stdin",
        stdin=nul_separated(f"./{name}" for name in free),
    )
    ignored = [name[2:] for name in checked.fields]
    ignored.sort(key=lambda name: (includes.source / name).is_symlink())
    failed: dict[str, str] = {}
    for done in range(0, len(ignored), _FILES_PER_STEP):
        report(Progress(_STEP, done * 100 // len(ignored)))
        step = ignored[done : done + _FILES_PER_STEP]
        failed |= await uninterrupted(asyncio.to_thread(_copy, step, includes.source, target))
    if exposed := sorted(set(free) - set(ignored))[:5]:
        notes.append(
            Text(
                f"Not copied, because this branch does not ignore it: {', '.join(exposed)}.",
                f"以下文件未被此分支忽略，因此没有复制：{'、'.join(exposed)}。",
            )
        )
    notes += [
        Text(f"Could not copy {name}: {reason}.", f"无法复制 {name}：{reason}。")
        for name, reason in list(failed.items())[:5]
    ]
    copied = set(ignored) - failed.keys()
    arrived = {entry: [name for name in group if name in copied] for entry, group in includes.groups.items()}
    return [
        name for entry, group in arrived.items() for name in (group if len(group) <= 10 else [entry])
    ], notes


def _copy(names: list[str], source: Path, target: Path) -> dict[str, str]:
    failed = {}
    for name in names:
        original, copy = source / name, target / name
        try:
            copy.parent.mkdir(parents=True, exist_ok=True)
            if not original.is_symlink():
                files.clone(original, copy)
            elif (copy.parent / original.readlink()).exists() or not original.exists():
                copy.symlink_to(original.readlink())
            else:
                copy.symlink_to(original.resolve())
        except OSError as error:
            copy.unlink(missing_ok=True)
            failed[name] = error.strerror or str(error)
    return failed
