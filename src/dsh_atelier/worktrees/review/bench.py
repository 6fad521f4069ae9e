"""Git as we run it near an agent's files.

It executes nothing that the agent could have written, and keeps the objects that it makes in a store of the
space's own until they are published.
"""

import contextlib
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from dsh_atelier.base.errors import AtelierError
from dsh_atelier.base.git import Outcome, try_git, without_hooks
from dsh_atelier.worktrees.repository import read_config
from dsh_atelier.worktrees.spaces import Space, Spaces

_FILTER = re.compile(r"filter\..+\.(clean|smudge|process)")
# LFS runs nothing from a work tree, and has to see the real one.
_LFS = re.compile(r"git[- ]lfs [\w %-]+")
# A filter such as `./scripts/strip` must be the main checkout's copy, not the agent's.
_IN_TRUSTED_FOLDER = (
    'unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_OBJECT_DIRECTORY; cd "$ATELIER_TRUSTED" && '
)
_STAND_IN = {
    f"GIT_{role}_{field}": value
    for role in ("AUTHOR", "COMMITTER")
    for field, value in (("NAME", "dsh-atelier"), ("EMAIL", "<>"), ("DATE", "2000-01-01T00:00:00Z"))
}


@dataclass(frozen=True)
class Checkout:
    top: Path
    git_dir: Path


@dataclass(frozen=True)
class Bench:
    space: Space
    folder: Path
    trusted: Path
    """A folder of the repository that no agent writes."""
    config: dict[str, str]

    @classmethod
    async def open(cls, spaces: Spaces, space: Space) -> "Bench":
        if not space.common_dir.is_dir():
            raise AtelierError(
                f"The repository of this task space is no longer at {space.common_dir}.",
                f"此任务空间的仓库已不在 {space.common_dir}。",
            )
        folder = spaces.state_folder(space)
        alternates = folder / "objects" / "info" / "alternates"
        if not (folder / "objects" / "pack").is_dir():
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            alternates.parent.mkdir(parents=True, exist_ok=True)
            alternates.write_bytes(os.fsencode((space.common_dir / "objects").as_posix()) + b"\n")
            (folder / "objects" / "pack").mkdir(exist_ok=True)
        safe = space.source.is_dir() and not space.source.is_relative_to(spaces.home.worktrees)
        config = await read_config(space.git_dir() or space.common_dir)
        return cls(space, folder, space.source if safe else space.common_dir, config)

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
            variables["GIT_OBJECT_DIRECTORY"] = str(self.folder / "objects")
            settings += ["core.looseCompression=1", "core.safecrlf=false"]
        if index:
            variables["GIT_INDEX_FILE"] = str(index)
            settings += ["core.splitIndex=false", "core.sparseCheckout=false", "index.sparse=false"]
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
        with tempfile.TemporaryDirectory(dir=self.folder, prefix="scratch-") as scratch:
            index = Path(scratch, "index")
            # With its time, by which git tells the files that it must read again.
            if like and (like.git_dir / "index").exists():
                shutil.copy2(like.git_dir / "index", index)
            yield index

    async def stand_in(self, tree: str, *parents: str, public: bool = False) -> str:
        """A commit that only we look at."""
        links = [word for parent in parents for word in ("-p", parent)]
        arguments = ("commit-tree", "--no-gpg-sign", "-m", f"dsh-atelier {self.space.id}", *links, tree)
        return (await self.run(*arguments, public=public, variables=_STAND_IN)).checked().text

    async def is_ancestor(self, older: str, newer: str) -> bool:
        return older == newer or (await self.run("merge-base", "--is-ancestor", older, newer)).ok

    async def publish(self, tip: str, *known: str) -> None:
        """Give the repository what `tip` needs beyond these commits."""
        request = ("pack-objects", "-q", "--revs", "--local", "--window=0", "--stdout")
        pack = await self.git(
            *request, stdin=_beyond(tip, [*known, *(f"{commit}^{{tree}}" for commit in known)])
        )
        await self.git("unpack-objects", "-q", stdin=pack.output, public=True)

    async def retain(self, tree: str, known: str) -> None:
        """Keep our own copy of what a tree adds, since the repository may prune what it has of it."""
        target = self.folder / "objects" / "pack" / "pack"
        request = ("pack-objects", "-q", "--revs", "--non-empty", "--window=0", "--compression=1", target)
        await self.git(*request, stdin=_beyond(tree, [f"{known}^{{tree}}"]))


def _beyond(tip: str, known: list[str]) -> bytes:
    return "".join([f"{tip}\n", *(f"^{name}\n" for name in known)]).encode()
