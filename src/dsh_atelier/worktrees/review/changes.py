"""What a reviewer is shown: changed files, their diffs, and commits."""

import os
import re
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated

from pydantic import StringConstraints

from dsh_atelier.base.git import try_git
from dsh_atelier.base.tasks import together
from dsh_atelier.base.text import Text
from dsh_atelier.worktrees.repository import unfinished_operation
from dsh_atelier.worktrees.review.bench import Bench, Checkout
from dsh_atelier.worktrees.review.standing import Landed, base_tip, default_target, find_base, find_landed
from dsh_atelier.worktrees.review.trees import ABSENT, SUBMODULE, compare, edit_of, hidden_edits, read_files
from dsh_atelier.worktrees.start import short_name

ObjectId = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{40,64}$")]

LARGEST_DIFFED_FILE = 2_000_000
MOST_DIFF_LINES = 3000
_MOST_LINE_CHARACTERS = 2000
_MOST_COMMITS = 100
_HUNK = re.compile(r"@@ -(\d+)(?:,\d+)? \+(\d+)")


@dataclass
class Change:
    path: str
    status: str
    """Git's letter: A, D, M, R or T."""
    renamed_from: str | None
    added: int | None
    """None for a binary or very large file."""
    removed: int | None
    before: str | None
    after: str | None
    mode: str | None
    """The new mode, where only that tells what changed."""
    uncommitted: bool = False


@dataclass(frozen=True)
class Commit:
    id: str
    subject: str
    at: datetime


@dataclass(frozen=True)
class Review:
    branch: str | None
    base: str
    base_name: str | None
    target: str | None
    """The branch that a merge goes into unless another is named."""
    tree: str
    ahead: int
    behind: int
    commits: list[Commit]
    files: list[Change]
    uncommitted: int
    left_out: list[str]
    landed: Landed
    operation: str | None
    """A merge or rebase that is under way."""


@dataclass(frozen=True)
class FileDiff:
    lines: list[tuple[int | None, int | None, str]]
    """The old and new line number, and the line as git prints it."""
    note: Text | None = None


def shown(name: str) -> str:
    """A file name need not be text, and JSON must be."""
    return os.fsencode(name).decode(errors="replace")


async def read_review(bench: Bench) -> Review:
    own = bench.own
    head, tip, current = await together(bench.space.head(), base_tip(bench), read_files(bench, own))
    base = await find_base(bench, head.commit, tip)
    changes, uncommitted, commits, landed, unseen = await together(
        list_changes(bench, base, current.tree),
        compare(bench, head.commit, current.tree),
        _commits(bench, base, head.commit),
        find_landed(bench, head.commit, base, current.tree),
        unseen_edits(bench),
    )
    names = set(map(shown, uncommitted))
    for change in changes:
        change.uncommitted = change.path in names
    ahead, behind, target = await together(
        _count(bench, base, head.commit), _count(bench, head.commit, tip), default_target(bench)
    )
    return Review(
        branch=head.branch,
        base=base,
        base_name=bench.space.base_ref and short_name(bench.space.base_ref),
        target=target,
        tree=current.tree,
        ahead=ahead,
        behind=behind,
        commits=commits,
        files=changes,
        uncommitted=len(uncommitted),
        left_out=[shown(name) for name in (*current.left_out, *unseen)],
        landed=landed,
        operation=unfinished_operation(own.git_dir),
    )


async def _count(bench: Bench, known: str, tip: str | None) -> int:
    return int((await bench.git("rev-list", "--count", tip, f"^{known}", "--")).text) if tip else 0


async def _commits(bench: Bench, base: str, head: str) -> list[Commit]:
    options = (f"-{_MOST_COMMITS}", "-z", "--no-show-signature", "--encoding=UTF-8", "--format=%H %cI %s")
    lines = (line.split(" ", 2) for line in (await bench.git("log", *options, head, f"^{base}", "--")).fields)
    return [Commit(commit, shown(subject), datetime.fromisoformat(at)) for commit, at, subject in lines]


async def unseen_edits(bench: Bench) -> list[str]:
    """What no tree of the space holds. Carried work brings its index flags along."""
    flagged = await hidden_edits(bench, bench.own) if bench.space.carried else []
    return flagged + await _edited_submodules(bench)


async def _edited_submodules(bench: Bench) -> list[str]:
    """Read through their indexes alone, so that their config is never in force."""
    own = bench.own
    if not (own.top / ".gitmodules").exists():
        return []
    edited = []
    for line in (await bench.git("ls-files", "--stage", "-z", at=own)).fields:
        name = line.partition("\t")[2]
        if not line.startswith(SUBMODULE):
            continue
        found = await try_git(bench.trusted, "rev-parse", "--resolve-git-dir", own.top / name / ".git")
        if found.ok:
            inner, index = Checkout(own.top / name, own.git_dir), bench.trusted / found.text / "index"
            if (await bench.run("ls-files", "-mo", "--exclude-standard", at=inner, index=index)).output:
                edited.append(f"{name}/")
    return edited


async def list_changes(bench: Bench, old: str, new: str) -> list[Change]:
    options = ("-r", "-z", "-M", "-l1000", "--raw", "--numstat", "--no-abbrev", "--ignore-submodules=none")
    limit = ("-c", f"core.bigFileThreshold={LARGEST_DIFFED_FILE}")
    fields = iter((await bench.git(*limit, "diff-tree", *options, old, new, "--")).fields)
    changes: list[Change] = []
    counted = 0
    for field in fields:
        if field.startswith(":"):
            (before, after), status = edit_of(field), field.rpartition(" ")[2][0]
            source = shown(next(fields)) if status == "R" else None
            oids = [None if side.mode in (ABSENT, SUBMODULE) else side.oid for side in (before, after)]
            tells = after.mode == SUBMODULE or (status in "MT" and before.mode != after.mode)
            path = shown(next(fields))
            changes.append(
                Change(path, status, source, None, None, oids[0], oids[1], after.mode if tells else None)
            )
            continue
        added, removed, name = field.split("\t", 2)
        if not name:
            next(fields), next(fields)
        if added != "-":
            changes[counted].added, changes[counted].removed = int(added), int(removed)
        counted += 1
    return changes


async def diff_file(bench: Bench, before: str | None, after: str | None) -> FileDiff:
    empty = (await bench.git("hash-object", "-w", "--stdin", stdin=b"")).text
    sides = (before or empty, after or empty)
    sizes = [int((await bench.git("cat-file", "-s", side)).text) for side in sides]
    if max(sizes) > LARGEST_DIFFED_FILE:
        return FileDiff([], Text("This file is too large to show here.", "文件过大，无法在此显示。"))
    patch = await bench.git("diff", "--no-ext-diff", "--no-textconv", "--no-color", "-U3", *sides, "--")
    header, found, body = patch.output.decode(errors="replace").partition("\n@@")
    if not found:
        binary = Text("This is a binary file.", "这是二进制文件。")
        return FileDiff(
            [], binary if "Binary files" in header else Text("No line changed.", "没有行发生变化。")
        )
    rows = f"@@{body}".split("\n")[:-1]
    lines: list[tuple[int | None, int | None, str]] = []
    old = new = 0
    for row in rows[:MOST_DIFF_LINES]:
        if hunk := _HUNK.match(row):
            old, new = int(hunk[1]) - 1, int(hunk[2]) - 1
        in_old, in_new = row[:1] in " -", row[:1] in " +"
        old, new = old + in_old, new + in_new
        text = row if len(row) <= _MOST_LINE_CHARACTERS else f"{row[:_MOST_LINE_CHARACTERS]}…"
        lines.append((old if in_old else None, new if in_new else None, text))
    more = len(rows) - len(lines)
    return FileDiff(
        lines, Text(f"{more:,} more lines are not shown.", f"另有 {more:,} 行未显示。") if more else None
    )
