"""Checks of what we depend on, each with its remedy."""

import asyncio
import operator
import os
import re
import shutil
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import reduce
from pathlib import Path

from dsh_atelier.base.bundle import PACKAGE
from dsh_atelier.base.errors import AtelierError, explain
from dsh_atelier.base.git import OLDEST_VERSION, git
from dsh_atelier.base.notices import Notice, outdated, rivals
from dsh_atelier.base.paths import Home
from dsh_atelier.base.store import Store
from dsh_atelier.base.text import Text
from dsh_atelier.editor.release import find_release
from dsh_atelier.editor.settings import EditorSettings, editor_settings
from dsh_atelier.experts.library import ExpertSettings, Library
from dsh_atelier.experts.sources import sources_in
from dsh_atelier.launcher import bubblewrap, runtime
from dsh_atelier.launcher.profile import PROFILE, check_home_is_ours, installed_in, profiles_of

_LEAST_FREE_BYTES = 1_000_000
_SWITCHED_OFF = Notice(
    Text(
        "dsh-atelier is switched off, so no conversation is confined. Switch it on in DSH's Plugins page.",
        "dsh-atelier 已停用，因此所有对话都不再受限。请在 DSH 的“插件”页面中启用。",
    )
)


@dataclass(frozen=True)
class Finding:
    name: str
    ok: bool
    detail: Text


def examine(home: Home) -> list[Finding]:
    checks = {
        "git": _git,
        "sandbox": _sandbox,
        "host": _host,
        "home": _home,
        "plugins": _plugins,
        "editor": _editor,
        "sources": _sources,
    }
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
    # Only the launcher puts a fetched one on DSH's PATH.
    if installed_in(home) and not shutil.which("bwrap"):
        raise AtelierError(
            "bubblewrap is missing. Install your distribution's bubblewrap package.",
            "缺少 bubblewrap，请安装发行版自带的 bubblewrap 软件包。",
        )
    if program is None:
        raise AtelierError(
            "bubblewrap is missing. Run dsh-atelier, which fetches it, or install it yourself.",
            "缺少 bubblewrap。运行 dsh-atelier 即可自动获取，也可安装发行版自带的软件包。",
        )
    if problem := bubblewrap.why_unusable(program):
        advice = problem + bubblewrap.remedy()
        raise AtelierError(advice.en, advice.zh)
    return Text(f"bubblewrap works ({program}).", f"bubblewrap 可用（{program}）。")


def _host(home: Home) -> Text:
    version = (
        runtime.users_version(home)
        if installed_in(home)
        else runtime.ask_version(runtime.dsh_command(), home)
    )
    if version is None:
        return runtime.UNKNOWN
    runtime.check_version(version)
    return Text(f"DSH {version}", f"DSH {version}")


def _home(home: Home) -> Text:
    if not installed_in(home):
        check_home_is_ours(home)
    existing = next(folder for folder in (home.state, *home.state.parents) if folder.exists())
    if not os.access(existing, os.W_OK):
        raise AtelierError(
            f"{existing} is read-only. Make it writable.", f"{existing} 是只读的，请使其可写。"
        )
    if shutil.disk_usage(existing).free < _LEAST_FREE_BYTES:
        raise AtelierError(
            f"The disk of {home.root} is full. Free some space.", f"{home.root} 所在的磁盘已满，请释放空间。"
        )
    store = Store(home)
    store.check()
    _fail_on([store.damage()])
    return Text(str(home.root), str(home.root))


def _plugins(home: Home) -> Text:
    theirs = installed_in(home)
    for profile in theirs or [one for one in profiles_of(home) if one.name == PROFILE]:
        notices = rivals(profile.bundles(), profile.name)
        # The launcher renews its own copy at each start.
        notices += outdated(profile.our_package, profile.name) if theirs else []
        notices += [_SWITCHED_OFF] * (PACKAGE not in profile.bundles())
        _fail_on([notice.as_line() for notice in notices])
    return Text("No plugin that dsh-atelier replaces is active.", "没有启用被 dsh-atelier 取代的插件。")


def _sources(home: Home) -> Text:
    """Git sources are judged by their last fetch; nothing is contacted."""
    store = Store(home)
    settings = Library(store).settings.read() if store.path.exists() else ExpertSettings()
    sources = sources_in(home, settings)
    chosen = [source for source in sources if source.address in (settings.sourcePath, *settings.sources)]
    _fail_on(
        [
            Text(
                f"The source {source.address} is missing or unreadable. "
                "Refresh or remove it in Settings → Experts → Sources.",
                f"来源 {source.address} 不存在或无法读取。请在“设置 → 专家 → 来源”中刷新或移除。",
            )
            for source in chosen
            if not os.access(source.folder, os.R_OK)
        ]
    )
    if present := ", ".join(source.address for source in sources if source.folder.exists()):
        return Text(present, present)
    return Text("None yet. Add one in Settings → Experts.", "尚无来源，可在“设置 → 专家”中添加。")


def _fail_on(problems: Iterable[Text | None]) -> None:
    if found := list(filter(None, problems)):
        told = reduce(operator.add, found)
        raise AtelierError(told.en, told.zh)


def _editor(home: Home) -> Text:
    store = Store(home)
    release = find_release(home, editor_settings(store).read() if store.path.exists() else EditorSettings())
    if release is None:
        return Text(
            "Fetched on first use, or by `dsh-atelier editor install`.",
            "首次使用时获取，也可运行 `dsh-atelier editor install`。",
        )
    return Text(str(release.vscode), str(release.vscode))
