"""Checks of what we depend on, each with its remedy."""

import asyncio
import re
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from dsh_atelier.base.errors import AtelierError, explain
from dsh_atelier.base.git import OLDEST_VERSION, git
from dsh_atelier.base.paths import Home
from dsh_atelier.base.store import Store
from dsh_atelier.base.text import Text
from dsh_atelier.editor.release import find_release
from dsh_atelier.editor.settings import EditorSettings, editor_settings
from dsh_atelier.launcher import bubblewrap
from dsh_atelier.launcher.boot import dsh_command
from dsh_atelier.launcher.profile import check_home_is_ours


@dataclass(frozen=True)
class Finding:
    name: str
    ok: bool
    detail: Text


def examine(home: Home) -> list[Finding]:
    checks = {"git": _git, "sandbox": _sandbox, "host": _host, "home": _home, "editor": _editor}
    return [_finding(name, check, home) for name, check in checks.items()]


def _finding(name: str, check: Callable[[Home], Text], home: Home) -> Finding:
    try:
        return Finding(name, True, check(home))
    except (AtelierError, OSError) as error:
        return Finding(name, False, explain(error))


def _git(_: Home) -> Text:
    version = asyncio.run(git(Path(Path.cwd().anchor), "--version"))
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < OLDEST_VERSION:
        oldest = ".".join(map(str, OLDEST_VERSION))
        raise AtelierError(
            f"{version} is too old. Install git {oldest} or later.",
            f"{version} 过旧，请安装 git {oldest} 或更高版本。",
        )
    return Text(version, version)


def _sandbox(home: Home) -> Text:
    if sys.platform == "darwin":
        return Text("Seatbelt, which is part of macOS.", "Seatbelt（macOS 自带）。")
    if sys.platform == "win32":
        return Text(
            "A restricted token. In a task space, git writes ask for approval.",
            "受限令牌。在任务空间中，git 的写操作需要批准。",
        )
    program = bubblewrap.find(home)
    if program is None:
        raise AtelierError(
            "bubblewrap is missing. Run dsh-atelier, which fetches it, or install it yourself.",
            "缺少 bubblewrap。运行 dsh-atelier 即可自动获取，也可安装发行版自带的软件包。",
        )
    if problem := bubblewrap.why_unusable(program):
        advice = problem + bubblewrap.remedy()
        raise AtelierError(advice.en, advice.zh)
    return Text(f"bubblewrap works ({program}).", f"bubblewrap 可用（{program}）。")


def _host(_: Home) -> Text:
    answer = subprocess.run([*dsh_command(), "--version"], capture_output=True, errors="replace", check=False)
    if answer.returncode:
        reason = " ".join(answer.stderr.split())
        raise AtelierError(
            f"DSH does not start ({reason}). Reinstall dsh-atelier.",
            f"DSH 无法启动（{reason}），请重新安装 dsh-atelier。",
        )
    version = f"DSH {answer.stdout.strip()}"
    return Text(version, version)


def _home(home: Home) -> Text:
    check_home_is_ours(home)
    store = Store(home)
    if store.path.exists() and (verdict := store.execute("PRAGMA quick_check")[0][0]) != "ok":
        raise AtelierError(
            f"{store.path} is damaged ({verdict}). Restore it from a backup, or move it aside.",
            f"{store.path} 已损坏（{verdict}）。请从备份恢复，或将其移走。",
        )
    return Text(str(home.root), str(home.root))


def _editor(home: Home) -> Text:
    store = Store(home)
    release = find_release(home, editor_settings(store).read() if store.path.exists() else EditorSettings())
    if release is None:
        return Text(
            "Fetched on first use, or by `dsh-atelier editor install`.",
            "首次使用时获取，也可运行 `dsh-atelier editor install`。",
        )
    return Text(str(release.vscode), str(release.vscode))
