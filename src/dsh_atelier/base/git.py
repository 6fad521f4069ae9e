"""The one way we run git: never interactive, never locking for a read, always cancellable."""

import asyncio
import contextlib
import os
import re
import subprocess
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path

from dsh_atelier.base import processes
from dsh_atelier.base.children import Child
from dsh_atelier.base.errors import AtelierError
from dsh_atelier.base.tasks import uninterrupted

OLDEST_VERSION = (2, 31)

# Set when we are started from a git hook or alias; they would point every call at that repository.
_REPOSITORY_VARIABLES = frozenset(
    f"GIT_{name}"
    for name in (
        *("DIR", "WORK_TREE", "COMMON_DIR", "INDEX_FILE", "PREFIX", "NAMESPACE", "SHALLOW_FILE"),
        *("OBJECT_DIRECTORY", "ALTERNATE_OBJECT_DIRECTORIES", "GRAFT_FILE", "IMPLICIT_WORK_TREE"),
        *("GLOB_PATHSPECS", "NOGLOB_PATHSPECS", "ICASE_PATHSPECS"),
    )
)
_OUR_VARIABLES = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_PROGRESS_DELAY": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
}
_OPTIONS = ("-c", "core.longpaths=true", "-c", "submodule.recurse=false", "-c", "color.ui=false")
_extra_options: ContextVar[tuple[str, ...]] = ContextVar("git_options", default=())
_CHATTER = (b"hint:", b"Preparing worktree", b"HEAD is now at")
_PERCENT = re.compile(rb"(\d+)% \(\d+/\d+\)")


class GitError(AtelierError):
    def __init__(self, reason: str) -> None:
        super().__init__(f"git: {reason}", f"git：{reason}")


@dataclass(frozen=True)
class Outcome:
    ok: bool
    output: bytes
    errors: bytes

    @property
    def text(self) -> str:
        return os.fsdecode(self.output).removesuffix("\n")

    @property
    def fields(self) -> list[str]:
        """The output of a command that was given `-z`."""
        return os.fsdecode(self.output).split("\0")[:-1]

    @property
    def reason(self) -> str:
        """Git's last lines, without its progress meters and hints."""
        lines = [line.strip() for line in self.errors.splitlines() if not _PERCENT.search(line)]
        words = b"\n".join([line for line in lines if line and not line.startswith(_CHATTER)][-6:])
        return words.decode(errors="replace")[-600:] or "failed without a message"

    def checked(self) -> "Outcome":
        if not self.ok:
            raise GitError(self.reason)
        return self


@contextlib.contextmanager
def without_hooks() -> Iterator[None]:
    """For work on an agent's files, among which a relative path in the config could find a program."""
    token = _extra_options.set(("-c", f"core.hooksPath={os.devnull}", "-c", "core.fsmonitor=false"))
    try:
        yield
    finally:
        _extra_options.reset(token)


def nul_separated(words: Iterable[str]) -> bytes:
    return os.fsencode("".join(f"{word}\0" for word in words))


def neutral_environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in _REPOSITORY_VARIABLES}


async def git(folder: Path, *arguments: str | Path, stdin: bytes | None = None) -> str:
    return (await try_git(folder, *arguments, stdin=stdin)).checked().text


async def try_git(
    folder: Path,
    *arguments: str | Path,
    stdin: bytes | None = None,
    on_percent: Callable[[int], None] | None = None,
    silence_limit: float | None = None,
    variables: dict[str, str] | None = None,
    idle: bool = False,
) -> Outcome:
    """Run git to its end. With `silence_limit`, that many seconds without output count as a failure."""
    try:
        child = Child(
            *("git", "-C", folder, *_OPTIONS, *_extra_options.get(), *arguments),
            env=neutral_environment() | _OUR_VARIABLES | (variables or {}),
            stderr=subprocess.PIPE,
        )
    except FileNotFoundError:
        raise AtelierError(
            "git is not installed, or not on PATH.", "未安装 git，或它不在 PATH 中。"
        ) from None
    output, errors = _Collector(None), _Collector(on_percent)
    try:
        if idle:
            processes.lower_priority(child.pid)
        child.end_input(stdin or b"")
        await child.connect("stdout", output)
        await child.connect("stderr", errors)
        heard = -1
        while not child.status.done():
            if heard == len(errors.data):
                return Outcome(False, b"", f"no answer for {silence_limit:g} seconds".encode())
            heard = len(errors.data)
            await asyncio.wait([child.status], timeout=silence_limit)
        # A hook's background job or a shared ssh connection may hold the pipes open for good.
        await asyncio.wait([output.drained, errors.drained], timeout=1)
        return Outcome(child.status.result() == 0, bytes(output.data), bytes(errors.data))
    finally:
        with contextlib.closing(child):
            if not child.status.done():
                await uninterrupted(_stop(child))


class _Collector(asyncio.Protocol):
    def __init__(self, on_percent: Callable[[int], None] | None) -> None:
        self._on_percent = on_percent
        self.data = bytearray()
        self.drained: asyncio.Future[None] = asyncio.get_running_loop().create_future()

    def data_received(self, data: bytes) -> None:
        self.data.extend(data)
        if self._on_percent and (percents := _PERCENT.findall(data)):
            self._on_percent(int(percents[-1]))

    def connection_lost(self, exc: Exception | None) -> None:
        self.drained.set_result(None)


async def _stop(child: Child) -> None:
    """End git with its hooks and filters: gently first, so that it removes its lock files."""
    family = processes.family_of(child.pid)
    for force in (False, True):
        processes.end(family, force=force)
        await asyncio.wait([child.status], timeout=5)
