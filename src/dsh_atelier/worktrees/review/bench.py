"""Git as we run it near an agent's files.

It executes nothing that the agent could have written. The objects that it makes go to a scratch folder, and
are gone afterwards unless they were retained in the space's own store or published to the repository.
"""

import asyncio
import contextlib
import os
import re
import shutil
import tempfile
from collections.abc import AsyncIterator, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from dsh_atelier.base import files
from dsh_atelier.base.errors import AtelierError
from dsh_atelier.base.git import Outcome, try_git, without_hooks
from dsh_atelier.base.tasks import Report, no_report, uninterrupted
from dsh_atelier.worktrees.private_git.sync import publish_refs, sync_or_tell
from dsh_atelier.worktrees.repository import NOBODY, read_config
from dsh_atelier.worktrees.spaces import Space, Spaces

_FILTER = re.compile(r"filter\..+\.(clean|smudge|process)")
# LFS runs nothing from a work tree, and has to see the real one.
_LFS = re.compile(r"git[- ]lfs [\w %-]+")
# A filter such as `./scripts/strip` must be the main checkout's copy, not the agent's.
_IN_TRUSTED_FOLDER = (
    'unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_OBJECT_DIRECTORY; cd "$ATELIER_TRUSTED" && '
)


@dataclass(frozen=True)
class Checkout:
    top: Path
    git_dir: Path


@dataclass(frozen=True)
class Bench:
    space: Space
    folder: Path
    """The space's state folder."""
    scratch: Path
    trusted: Path
    """A folder of the repository that no agent writes."""
    config: dict[str, str]
    report: Report

    @property
    def own(self) -> Checkout:
        git_dir = self.space.git_dir()
        if git_dir is None or not self.space.path.is_dir():
            raise AtelierError(
                f"The task space {self.space.path} is not there. Restore it first.",
                f"任务空间 {self.space.path} 不存在，请先恢复。",
            )
        return Checkout(self.space.path, git_dir)

    async def run(
        self,
        *arguments: str | Path,
        at: Checkout | None = None,
        index: Path | None = None,
        stdin: bytes | None = None,
        public: bool = False,
        variables: dict[str, str] | None = None,
    ) -> Outcome:
        """With `public`, on the repository's own objects, as a ref or a real index needs."""
        variables = {"ATELIER_TRUSTED": str(self.trusted), "GIT_NO_REPLACE_OBJECTS": "1", **(variables or {})}
        settings = [
            f"{key}={_IN_TRUSTED_FOLDER}{command}"
            for key, command in self.config.items()
            if command and _FILTER.fullmatch(key) and not _LFS.fullmatch(command)
        ]
        if not public:
            variables["GIT_OBJECT_DIRECTORY"] = str(self.scratch / "objects")
            settings += ["core.looseCompression=0", "core.safecrlf=false"]
        if index:
            variables["GIT_INDEX_FILE"] = str(index)
            settings += ["core.splitIndex=false", "index.sparse=false"]
            # The user's own choices could make git overlook an edit.
            settings += ["core.ignoreStat=false", "core.checkStat=default", "core.trustctime=true"]
        place = (
            (f"--git-dir={at.git_dir}", f"--work-tree={at.top}")
            if at
            else (f"--git-dir={self.space.common_dir}",)
        )
        options = [word for setting in settings for word in ("-c", setting)]
        with without_hooks():
            return await try_git(
                at.top if at else self.trusted, *place, *options, *arguments, stdin=stdin, variables=variables
            )

    async def git(
        self,
        *arguments: str | Path,
        at: Checkout | None = None,
        index: Path | None = None,
        stdin: bytes | None = None,
        public: bool = False,
    ) -> Outcome:
        return (await self.run(*arguments, at=at, index=index, stdin=stdin, public=public)).checked()

    @contextlib.contextmanager
    def scratch_index(self, like: Checkout | None = None) -> Iterator[Path]:
        with tempfile.TemporaryDirectory(dir=self.scratch) as scratch:
            index = Path(scratch, "index")
            # With its time, by which git tells the files that it must read again.
            if like and (like.git_dir / "index").exists():
                shutil.copy2(like.git_dir / "index", index)
            yield index

    @property
    def stand_in_subject(self) -> str:
        return f"dsh-atelier {self.space.id}"

    async def stand_in(self, tree: str, *parents: str, public: bool = False) -> str:
        """A commit that only we look at."""
        links = [word for parent in parents for word in ("-p", parent)]
        arguments = ("commit-tree", "--no-gpg-sign", "-m", self.stand_in_subject, *links, tree)
        return (await self.run(*arguments, public=public, variables=NOBODY)).checked().text

    async def is_ancestor(self, older: str, newer: str) -> bool:
        return older == newer or (await self.run("merge-base", "--is-ancestor", older, newer)).ok

    async def existing(self, names: Iterable[str], kind: str | None = None) -> list[str]:
        """The ids of those of these objects that have not been pruned."""
        asked = "".join(f"{name}\n" for name in names).encode()
        listing = await self.git("cat-file", "--batch-check", stdin=asked)
        answers = (line.split() for line in listing.text.split("\n"))
        return sorted({words[0] for words in answers if len(words) == 3 and kind in (None, words[1])})

    async def publish(self, tip: str, *known: str) -> None:
        """Give the repository what `tip` needs beyond these commits, which it has."""
        request = _beyond([tip], [*known, *(f"{commit}^{{tree}}" for commit in known)])
        pack = await self.git("pack-objects", "-q", "--revs", "--window=0", "--stdout", stdin=request)
        await self.git("unpack-objects", "-q", stdin=pack.output, public=True)

    async def retain(self, wanted: Iterable[str], known: Iterable[str], *, deltas: bool = False) -> str:
        """Copy trees and blobs into the space's store, and return the name of their pack.

        What the trees of `known` hold is left out, so those must be retained or kept from pruning.
        """
        request = _beyond(wanted, [f"{name}^{{tree}}" for name in known])
        # The objects in the scratch folder are not compressed, and must not be copied as they are.
        packing = ("--window=10", "--delta-base-offset") if deltas else ("--window=0", "--no-reuse-object")
        options = ("-q", "--revs", "--non-empty", *packing)
        target = self.folder / "objects" / "pack" / "pack"
        return (await self.git("pack-objects", *options, "--compression=1", target, stdin=request)).text


def _beyond(wanted: Iterable[str], known: Iterable[str]) -> bytes:
    return "".join([*(f"{name}\n" for name in wanted), *(f"^{name}\n" for name in known)]).encode()


@contextlib.asynccontextmanager
async def open_bench(spaces: Spaces, space: Space, report: Report = no_report) -> AsyncIterator[Bench]:
    if not space.common_dir.is_dir():
        raise AtelierError(
            f"The repository of this task space is no longer at {space.common_dir}. "
            "If it was moved, open its new folder, or run `dsh-atelier space list` there.",
            f"此任务空间的仓库已不在 {space.common_dir}。"
            "如果仓库已移动，请打开它的新位置，或在那里运行 `dsh-atelier space list`。",
        )
    # A background job may have committed since the agent's last command.
    await sync_or_tell(spaces, space, publish_refs)
    folder = spaces.state_folder(space)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    _make_store(folder / "objects", space.common_dir / "objects")
    safe = space.source.is_dir() and not space.source.is_relative_to(spaces.home.worktrees)
    config = await read_config(space.git_dir() or space.common_dir)
    scratch = Path(tempfile.mkdtemp(dir=folder, prefix="scratch-"))
    try:
        _make_store(scratch / "objects", folder / "objects")
        yield Bench(space, folder, scratch, space.source if safe else space.common_dir, config, report)
    finally:
        await uninterrupted(asyncio.to_thread(files.remove, scratch))


def _make_store(objects: Path, alternate: Path) -> None:
    """Make a folder of git objects that also offers those of another."""
    file, content = objects / "info" / "alternates", os.fsencode(alternate.as_posix()) + b"\n"
    if not (file.exists() and file.read_bytes() == content):
        for name in ("info", "pack"):
            (objects / name).mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)
