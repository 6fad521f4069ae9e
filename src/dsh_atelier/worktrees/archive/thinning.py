"""Dropping from a removed space what git holds byte for byte, and putting it back."""

import asyncio
import contextlib
import json
import os
import stat
from collections.abc import AsyncIterator
from pathlib import Path
from typing import NamedTuple

from dsh_atelier.base import files
from dsh_atelier.base.errors import AtelierError
from dsh_atelier.base.paths import write_atomically
from dsh_atelier.base.tasks import Progress, uninterrupted
from dsh_atelier.base.text import Text
from dsh_atelier.worktrees.review.bench import Bench
from dsh_atelier.worktrees.review.trees import Entry, read_blobs

_BATCH_BYTES = 32_000_000
_BATCH_FILES = 4000
_COMPARING = Text("Comparing files with git's copies", "正在与 git 中的副本比对文件")
_RESTORING = Text("Restoring files", "正在恢复文件")
_LIST_DAMAGED = Text(
    "Its list of files was damaged, so a file that had been deleted but not staged may be back.",
    "其文件清单已损坏，因此已删除但未暂存的文件可能重新出现。",
)


class _File(NamedTuple):
    name: str
    oid: str
    mode: int
    size: int


async def thin(bench: Bench, archive: Path) -> None:
    """Safe to repeat: what goes is listed before any of it goes."""
    top, manifest = archive / "files", archive / "thinned.json"
    if not manifest.exists():
        identical: list[_File] = []
        async for batch in _with_contents(bench, await _tracked(bench, archive), _COMPARING):
            identical += await asyncio.to_thread(_identical, top, batch)
        write_atomically(manifest, json.dumps(identical), durable=True)
    await uninterrupted(asyncio.to_thread(_unlink, top, _listed(manifest) or []))


async def fill(bench: Bench, archive: Path) -> list[Text]:
    """Returns what to tell the user."""
    wanted, notes = _listed(archive / "thinned.json"), []
    if wanted is None:
        wanted, notes = await _missing(bench, archive), [_LIST_DAMAGED]
    async for batch in _with_contents(bench, wanted, _RESTORING):
        await uninterrupted(asyncio.to_thread(_write, archive / "files", batch))
    return notes


def _listed(manifest: Path) -> list[_File] | None:
    """None if the list is damaged."""
    try:
        return [_File(*entry) for entry in json.loads(manifest.read_bytes())]
    except FileNotFoundError:
        return []
    except (ValueError, TypeError):
        return None


async def _staged(bench: Bench, archive: Path) -> list[tuple[str, Entry]]:
    listing = await bench.git(
        "ls-files", "--stage", "--full-name", "-z", ":/", index=archive / "git" / "index"
    )
    entries = (
        (name, header.split()) for header, _, name in (line.partition("\t") for line in listing.fields)
    )
    return [(name, Entry(mode, oid)) for name, (mode, oid, stage) in entries if stage == "0"]


async def _missing(bench: Bench, archive: Path) -> list[_File]:
    """Every staged file that is absent from a folder that is there."""
    top = archive / "files"
    return [
        _File(name, entry.oid, int(entry.mode, 8) & 0o777, 0)
        for name, entry in await _staged(bench, archive)
        if entry.is_file
        and not (os.path.lexists(top / name) or files.non_folder_above(top, name))
        and (top / name).parent.is_dir()
    ]


async def _tracked(bench: Bench, archive: Path) -> list[_File]:
    staged = await _staged(bench, archive)

    def regular_files() -> list[_File]:
        found = []
        for name, entry in staged:
            status = files.status_of(archive / "files", name)
            if status and stat.S_ISREG(status.st_mode) and 0 < status.st_size <= _BATCH_BYTES:
                found.append(_File(name, entry.oid, stat.S_IMODE(status.st_mode), status.st_size))
        return found

    return await asyncio.to_thread(regular_files)


async def _with_contents(
    bench: Bench, wanted: list[_File], step: Text
) -> AsyncIterator[dict[_File, bytes | None]]:
    """Raw, so that no filter runs and no line ending changes."""
    start = 0
    while start < len(wanted):
        bench.report(Progress(step, start * 100 // len(wanted)))
        end, size = start, 0
        while end < min(len(wanted), start + _BATCH_FILES) and size < _BATCH_BYTES:
            end, size = end + 1, size + wanted[end].size
        contents = await read_blobs(bench, (file.oid for file in wanted[start:end]), public=True)
        yield {file: contents.get(file.oid) for file in wanted[start:end]}
        start = end


def _identical(top: Path, batch: dict[_File, bytes | None]) -> list[_File]:
    identical = []
    for file, content in batch.items():
        with contextlib.suppress(OSError):
            if (
                content is not None
                and len(content) == file.size
                and (top / file.name).read_bytes() == content
            ):
                identical.append(file)
    return identical


def _unlink(top: Path, listed: list[_File]) -> None:
    for file in listed:
        with contextlib.suppress(OSError):
            (top / file.name).unlink()


def _write(top: Path, batch: dict[_File, bytes | None]) -> None:
    for file, content in batch.items():
        path = top / file.name
        if path.is_file() and path.stat().st_size == file.size:
            continue
        if content is None:
            raise AtelierError(
                f"The repository no longer has the content of {file.name}. What else was saved is in {top}.",
                f"仓库中已没有 {file.name} 的内容。其余已保存的文件位于 {top}。",
            )
        path.write_bytes(content)
        path.chmod(file.mode)
