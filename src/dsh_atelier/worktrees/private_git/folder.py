"""The files of a private git directory. The agent writes it, so no link in it is ever followed.

git/        what the sandbox has in place of the common directory
git-sync/   ours alone: the record, and a git directory with the same refs but a config that we wrote
"""

import contextlib
import hashlib
import os
import stat
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from dsh_atelier.base import files
from dsh_atelier.base.sandbox import MOUNTED, REPOSITORY
from dsh_atelier.worktrees.spaces import Space, Spaces

_REF_FOLDERS = ("refs", "logs", "reftable")
_COPIED_FOLDERS = ("hooks", "info")
_OWN_FILES = ("HEAD", "config", "packed-refs")
# Linked even while the repository has none. A shallow history of the sandbox's own could not be published.
_ALWAYS_LINKED = ("index", "shallow")
_TEMPORARY = (".lock", ".new", ".pid", ".log")


@dataclass(frozen=True)
class PrivateFolder:
    path: Path
    ours: Path
    common_dir: Path

    @classmethod
    def of(cls, spaces: Spaces, space: Space) -> "PrivateFolder":
        state = spaces.state_folder(space)
        return cls(state / "git", state / "git-sync", space.common_dir)

    @property
    def is_reftable(self) -> bool:
        return (self.common_dir / "reftable").is_dir()

    def make(self) -> None:
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        for folder in (self.ours, self.path):
            folder.mkdir(exist_ok=True)
        # As in git's own `git-new-workdir`.
        for name in (*_REF_FOLDERS, "packed-refs"):
            if not (self.ours / name).is_symlink():
                (self.ours / name).symlink_to(Path("..", self.path.name, name))
        if not (self.ours / "HEAD").exists():
            self.write_ours("HEAD", b"ref: refs/heads/.invalid\n")

    def sweep(self) -> None:
        """Remove each link or pipe that git, bubblewrap or we would otherwise go through."""
        for name in (*_REF_FOLDERS, *MOUNTED, REPOSITORY, *_OWN_FILES):
            is_right_kind = stat.S_ISREG if name in _OWN_FILES else stat.S_ISDIR
            with contextlib.suppress(FileNotFoundError):
                if not is_right_kind((self.path / name).lstat().st_mode):
                    files.remove(self.path / name)
        for entry in (entry for name in _REF_FOLDERS for entry in entries_below(self.path / name)):
            if not (entry.is_dir(follow_symlinks=False) or entry.is_file(follow_symlinks=False)):
                Path(entry).unlink(missing_ok=True)
        # Bubblewrap makes the other mount points. An empty `rr-cache` would switch rerere on.
        for name in ("logs", "lfs"):
            (self.path / name).mkdir(exist_ok=True)

    def has_refs(self) -> bool:
        return (self.path / "refs").is_dir() and (self.path / "reftable").is_dir() == self.is_reftable

    def begin_refs(self, packed: dict[str, str]) -> None:
        """Start again with these refs, which a reftable cannot take."""
        for name in _REF_FOLDERS:
            files.remove(self.path / name)
        (self.path / "logs").mkdir()
        if self.is_reftable:
            (self.path / "reftable").mkdir()
            self.write("reftable/tables.list", b"")
        else:
            lines = (b"%s %s\n" % (packed[ref].encode(), os.fsencode(ref)) for ref in packed)
            self.write("packed-refs", b"".join(lines))
        # Made last, because it says that the rest is there.
        (self.path / "refs").mkdir()

    def read(self, name: str) -> bytes | None:
        status = files.status_of(self.path, name)
        return (self.path / name).read_bytes() if status and stat.S_ISREG(status.st_mode) else None

    def write(self, name: str, content: bytes, mode: int = 0o644) -> None:
        self._make_room(name)
        self._replace(self.path / name, content, mode)

    def write_ours(self, name: str, content: bytes) -> None:
        self._replace(self.ours / name, content)

    def show_the_rest(self) -> None:
        """Let the sandbox read the main checkout's HEAD, its index, and what other tools keep beside them."""
        head = (self.common_dir / "HEAD").read_bytes()
        if self.read("HEAD") != head:
            self.write("HEAD", head)
        own = {*_REF_FOLDERS, *_COPIED_FOLDERS, *_OWN_FILES, *MOUNTED, REPOSITORY}
        names = {path.name for path in self.common_dir.iterdir() if not path.name.endswith(_TEMPORARY)}
        wanted = (names - own) | {*_ALWAYS_LINKED}
        linked = {
            path.name
            for path in self.path.iterdir()
            if path.is_symlink() and path.readlink() == Path(REPOSITORY, path.name)
        }
        for name in linked - wanted:
            (self.path / name).unlink()
        for name in wanted - linked:
            if name in _ALWAYS_LINKED or not os.path.lexists(self.path / name):
                self._link(name, Path(REPOSITORY, name))

    def originals(self) -> list[Path]:
        """The hooks and the files under `info/`, with their folders."""
        found = []
        for top in (self.common_dir / name for name in _COPIED_FOLDERS):
            below = [] if top.is_symlink() else entries_below(top)
            found += [top, *(Path(entry) for entry in below if not entry.name.endswith(".sample"))]
        return found

    def copy_originals(self, copied: dict[str, str]) -> dict[str, str]:
        """Copy those that the user has changed since `copied`, which is what the last call returned."""
        now: dict[str, str] = {}
        for path in self.originals():
            name = path.relative_to(self.common_dir).as_posix()
            # The user may delete one at any moment.
            with contextlib.suppress(FileNotFoundError, PermissionError):
                if path.is_symlink():
                    now[name] = f"-> {path.readlink()}"
                    if copied.get(name) != now[name]:
                        self._link(name, path.readlink())
                elif path.is_file():
                    content, mode = path.read_bytes(), path.stat().st_mode & 0o777
                    now[name] = f"{mode:o} {digest(content)}"
                    if copied.get(name) != now[name]:
                        self.write(name, content, mode)
        for name in copied.keys() - now.keys():
            if files.status_of(self.path, name):
                (self.path / name).unlink()
        # Hook installers expect these.
        for name in _COPIED_FOLDERS:
            if not os.path.lexists(self.path / name):
                (self.path / name).mkdir()
        return now

    def _link(self, name: str, target: Path) -> None:
        self._make_room(name)
        (self.path / name).unlink(missing_ok=True)
        (self.path / name).symlink_to(target)

    def _make_room(self, name: str) -> None:
        files.make_parents(self.path, Path(name))
        if not files.status_of(self.path, name):
            files.remove(self.path / name)

    def _replace(self, target: Path, content: bytes, mode: int = 0o644) -> None:
        """A rename replaces a link, where a write would follow it."""
        partial = self.ours / "partial"
        partial.unlink(missing_ok=True)
        partial.write_bytes(content)
        partial.chmod(mode)
        partial.replace(target)


def entries_below(top: Path) -> Iterator[os.DirEntry[str]]:
    """Git makes and removes folders while we look."""
    waiting = [str(top)]
    while waiting:
        with contextlib.suppress(FileNotFoundError, NotADirectoryError), os.scandir(waiting.pop()) as entries:
            for entry in entries:
                if entry.is_dir(follow_symlinks=False):
                    waiting.append(entry.path)
                yield entry


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
