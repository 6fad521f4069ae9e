"""Dropping from a removed space what git holds byte for byte, and putting it back."""

import asyncio
import contextlib
import json
import stat
from collections.abc import AsyncIterator
from pathlib import Path
from typing import NamedTuple

from dsh_atelier.base import files
from dsh_atelier.base.errors import AtelierError
from dsh_atelier.base.paths import write_atomically
from dsh_atelier.base.tasks import Progress, Report, uninterrupted
from dsh_atelier.base.text import Text
from dsh_atelier.worktrees.review.bench import Bench

_BATCH_BYTES = 32_000_000
_BATCH_FILES = 4000
_COMPARING = Text("Comparing files with git's copies", "正在与 git 中的副本比对文件")
_RESTORING = Text("Restoring files", "正在恢复文件")


class _File(NamedTuple):
    name: str
    oid: str
    mode: int
    size: int


async def thin(bench: Bench, archive: Path, report: Report) -> None:
    """Safe to repeat: what goes is listed before any of it goes."""
    top, manifest = archive / "files", archive / "thinned.json"
    if not manifest.exists():
        identical: list[_File] = []
        async for batch in _with_contents(bench, await _tracked(bench, archive), _COMPARING, report):
            identical += await asyncio.to_thread(_identical, top, batch)
        write_atomically(manifest, json.dumps(identical))
    await uninterrupted(asyncio.to_thread(_unlink, top, _listed(manifest)))


async def fill(bench: Bench, archive: Path, report: Report) -> None:
    async for batch in _with_contents(bench, _listed(archive / "thinned.json"), _RESTORING, report):
        await uninterrupted(asyncio.to_thread(_write, archive / "files", batch))


def _listed(manifest: Path) -> list[_File]:
    return [_File(*entry) for entry in json.loads(manifest.read_bytes())] if manifest.exists() else []


async def _tracked(bench: Bench, archive: Path) -> list[_File]:
    listing = await bench.git(
        "ls-files", "--stage", "--full-name", "-z", ":/", index=archive / "git" / "index"
    )

    def regular_files() -> list[_File]:
        found = []
        for header, _, name in (entry.partition("\t") for entry in listing.fields):
            _, oid, stage = header.split()
            status = files.status_of(archive / "files", name)
            if (
                stage == "0"
                and status
                and stat.S_ISREG(status.st_mode)
                and 0 < status.st_size <= _BATCH_BYTES
            ):
                found.append(_File(name, oid, stat.S_IMODE(status.st_mode), status.st_size))
        return found

    return await asyncio.to_thread(regular_files)


async def _with_contents(
    bench: Bench, wanted: list[_File], step: Text, report: Report
) -> AsyncIterator[dict[_File, bytes | None]]:
    """Raw, so that no filter runs and no line ending changes."""
    start = 0
    while start < len(wanted):
        report(Progress(step, start * 100 // len(wanted)))
        end, size = start, 0
        while end < min(len(wanted), start + _BATCH_FILES) and size < _BATCH_BYTES:
            end, size = end + 1, size + wanted[end].size
        asked = "".join(f"{file.oid}\n" for file in wanted[start:end]).encode()
        output, place = (await bench.git("cat-file", "--batch", stdin=asked, public=True)).output, 0
        batch: dict[_File, bytes | None] = {}
        for file in wanted[start:end]:
            body = output.index(b"\n", place) + 1
            length = output[place:body].split()[-1]
            batch[file] = output[body : body + int(length)] if length.isdigit() else None
            place = body + int(length) + 1 if length.isdigit() else body
        yield batch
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
