"""The folders and git repositories that the market reads."""

import hashlib
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from dsh_atelier.base import files
from dsh_atelier.base.errors import BadInputError
from dsh_atelier.base.git import try_git
from dsh_atelier.base.names import folder_name
from dsh_atelier.base.paths import Home
from dsh_atelier.base.tasks import Progress, Report
from dsh_atelier.base.text import Text
from dsh_atelier.experts.library import ExpertSettings, Library, expand

_GIT_URL = re.compile(r"(https?|ssh|git|file)://\S+|[\w.-]+@[\w.-]+:\S+")
_SILENCE_LIMIT_SECONDS = 60


@dataclass(frozen=True)
class Source:
    address: str
    """As the user typed it."""
    folder: Path
    kind: Literal["workbuddy", "my-experts", "folder", "git"]


def list_sources(library: Library) -> list[Source]:
    return sources_in(library.home, library.settings.read())


def sources_in(home: Home, settings: ExpertSettings) -> list[Source]:
    marketplaces = f"{os.environ.get('WORKBUDDY_CONFIG_DIR') or '~/.workbuddy'}/plugins/marketplaces"
    main, mine = settings.sourcePath or f"{marketplaces}/experts/plugins", f"{marketplaces}/my-experts"
    return [
        Source(main, expand(main), "workbuddy"),
        Source(mine, expand(mine), "my-experts"),
        *(source_at(home, address) for address in settings.sources),
    ]


def source_at(home: Home, address: str) -> Source:
    if _GIT_URL.fullmatch(address):
        name = folder_name(re.split("[/:]", address.rstrip("/"))[-1].removesuffix(".git"))
        place = hashlib.sha256(address.encode()).hexdigest()[:12]
        return Source(address, home.state / "expert-sources" / place / name, "git")
    return Source(address, expand(address), "folder")


async def add_source(library: Library, address: str, report: Report) -> None:
    """A folder may be missing. A repository is saved only once it has been fetched."""
    address = address.strip().strip('"')
    if "\0" in address or not (
        _GIT_URL.fullmatch(address) or address.startswith("~") or Path(address).is_absolute()
    ):
        raise BadInputError(
            "Give a folder's full path, or a git URL.", "请输入文件夹的完整路径，或 git 地址。"
        )
    if re.match(r"https?://[^/]*@", address):
        raise BadInputError(
            "Leave the login out of the URL, and use a git credential helper.",
            "请不要在地址中写入登录信息，改用 git 凭据助手。",
        )
    source = source_at(library.home, address)
    if source.folder in [known.folder for known in list_sources(library)]:
        raise BadInputError(f"{address} is already a source.", f"{address} 已经是来源。")
    if source.kind == "git":
        await fetch(source, report)
    library.settings.update({"sources": [*library.settings.read().sources, address]})


def remove_source(library: Library, address: str) -> None:
    """Experts that were installed from it stay."""
    library.settings.update(
        {"sources": [other for other in library.settings.read().sources if other != address]}
    )
    if _GIT_URL.fullmatch(address):
        files.remove(source_at(library.home, address).folder.parent)


async def fetch(source: Source, report: Report) -> None:
    """A fresh shallow clone replaces the last one only when it is whole."""
    step = Text(f"Fetching {source.address}", f"正在获取 {source.address}")
    report(Progress(step))
    incoming = source.folder.with_name(".incoming")
    files.remove(incoming)
    incoming.parent.mkdir(parents=True, exist_ok=True)
    # No hook and no filter of the user's is set off by what a stranger's repository contains.
    inert = ("-c", f"core.hooksPath={os.devnull}", "-c", "core.symlinks=false", "-c", "core.autocrlf=false")
    try:
        (
            await try_git(
                incoming.parent,
                *(
                    *inert,
                    "clone",
                    "--progress",
                    "--depth=1",
                    "--no-checkout",
                    "--template=",
                    "--",
                    source.address,
                    incoming,
                ),
                on_percent=lambda percent: report(Progress(step, percent)),
                silence_limit=_SILENCE_LIMIT_SECONDS,
            )
        ).checked()
        (incoming / ".git" / "info").mkdir(exist_ok=True)
        (incoming / ".git" / "info" / "attributes").write_text("* -filter\n")
        (await try_git(incoming, *inert, "read-tree", "--reset", "-u", "HEAD")).checked()
        files.remove(incoming / ".git")
        files.remove(source.folder)
        incoming.rename(source.folder)
    finally:
        files.remove(incoming)
