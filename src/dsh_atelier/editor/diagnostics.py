"""Problems in files: from ty and ruff for Python, and from the editor for the rest."""

import asyncio
import json
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dsh_atelier.base.errors import AtelierError
from dsh_atelier.base.tasks import together
from dsh_atelier.editor.bridge import Window

_PATIENCE_SECONDS = 20
_MOST_PROBLEMS = 100


@dataclass(frozen=True)
class Problem:
    line: int
    column: int
    end_line: int
    end_column: int
    is_error: bool
    message: str
    source: str

    def __str__(self) -> str:
        kind = "error" if self.is_error else "warning"
        return f"{self.line}:{self.column} {kind}: {' '.join(self.message.split())[:300]} ({self.source})"


@dataclass(frozen=True)
class Check:
    problems: list[Problem]
    unchecked: str = ""
    """Why the absence of problems proves nothing."""


def is_python(path: Path) -> bool:
    return path.suffix.lower() in (".py", ".pyi")


async def check(path: Path, folder: Path, window: Window | None) -> Check:
    if not path.is_file():
        return Check([], "there is no such file")
    try:
        if is_python(path):
            return Check(await check_python(path, folder))
        if window is None:
            return Check([], "the editor is not open on this folder")
        answer = await window.ask("diagnose", path=path)
    except (AtelierError, OSError) as error:
        return Check([], str(error))
    reason = "" if answer["checked"] else "no language server is known to have looked at it"
    return Check([Problem(**problem) for problem in answer["problems"]], reason)


async def check_python(path: Path, folder: Path) -> list[Problem]:
    """Of the file on disk. Neither tool runs the project's code, and the flags keep ruff from writing."""
    typed, linted = await together(
        _run("ty", folder, "--output-format=gitlab", "--no-force-exclude", "--", path),
        _run(
            "ruff",
            folder,
            "--output-format=json",
            "--no-cache",
            "--no-fix",
            "--no-fix-only",
            "--no-force-exclude",
            "--",
            path,
        ),
    )
    problems = [
        Problem(
            *_span(item["location"]["positions"]["begin"], item["location"]["positions"]["end"], "line"),
            item["severity"] not in ("info", "minor"),
            item["description"],
            "ty",
        )
        for item in typed
        if "positions" in item["location"] and (folder / item["location"]["path"]).resolve() == path.resolve()
    ]
    # Syntax errors and undefined names come from both.
    problems += [
        Problem(
            *_span(item["location"], item["end_location"], "row"),
            False,
            f"{item['code']}: {item['message']}",
            "ruff",
        )
        for item in linted
        if item["code"] not in (None, "invalid-syntax", "F821")
    ]
    return sorted(problems, key=lambda problem: (problem.line, problem.column))


def new_errors(before: Check, after: Check) -> list[Problem]:
    """By their words, since an edit moves the lines of errors that were there already."""
    known = Counter(problem.message for problem in before.problems if problem.is_error)
    added = []
    for problem in (problem for problem in after.problems if problem.is_error):
        known[problem.message] -= 1
        if known[problem.message] < 0:
            added.append(problem)
    return added


def report(checks: dict[str, Check]) -> str:
    lines, room = [], _MOST_PROBLEMS
    for name, result in checks.items():
        if not result.problems:
            lines.append(
                f"{name}: not checked ({result.unchecked})" if result.unchecked else f"{name}: clean"
            )
        worst_first = sorted(result.problems, key=lambda problem: not problem.is_error)
        lines += [f"{name}:{problem}" for problem in worst_first[:room]]
        if len(result.problems) > room:
            lines.append(f"{name}: {len(result.problems) - room} more not shown")
        room = max(0, room - len(result.problems))
    return "\n".join(lines)


def _span(start: dict[str, int], end: dict[str, int], row: str) -> tuple[int, int, int, int]:
    return start[row], start["column"], end[row], end["column"]


async def _run(tool: str, folder: Path, *arguments: str | Path) -> list[dict[str, Any]]:
    def run() -> subprocess.CompletedProcess[bytes]:
        # `-P`: the project may have a module of the tool's name.
        command = [sys.executable, "-P", "-m", tool, "check", *arguments]
        return subprocess.run(
            command,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_PATIENCE_SECONDS,
            check=False,
        )

    try:
        done = await asyncio.to_thread(run)
        if done.returncode not in (0, 1):
            raise ValueError(done.stderr.decode(errors="replace").strip()[-300:])
        return list(json.loads(done.stdout))
    except (subprocess.TimeoutExpired, ValueError) as error:
        raise AtelierError(f"{tool} failed: {error}", f"{tool} 运行失败：{error}") from error
