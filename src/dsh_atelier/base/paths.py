"""Where our files live inside a DSH home."""

import contextlib
import errno
import os
import time
from dataclasses import dataclass
from pathlib import Path

BUNDLE = Path(__file__).parent.parent / "bundle"


@dataclass(frozen=True)
class Home:
    root: Path

    @classmethod
    def locate(cls) -> "Home":
        """`$DSH_HOME`, else the one that `install` recorded, else our own."""
        return cls.from_environment() or cls.recorded() or cls.own()

    @classmethod
    def at(cls, path: str) -> "Home":
        return cls(Path(os.path.expanduser(path)).resolve())  # noqa: PTH111 - Path's raises on an unknown user

    @classmethod
    def from_environment(cls) -> "Home | None":
        chosen = os.environ.get("DSH_HOME", "").strip()
        return cls.at(chosen) if chosen else None

    @classmethod
    def own(cls) -> "Home":
        return cls.at("~/.dsh-atelier")

    @classmethod
    def recorded(cls) -> "Home | None":
        # It may have been deleted since, or DSH's own command may have removed us from it.
        home = _last_recorded()
        return home if home and home.profiles_with_us() else None

    def profiles_with_us(self) -> list[str]:
        """Switched on or off. A manifest that no longer parses still counts."""
        manifests = sorted(self.root.glob("profiles/*/package.json"))
        return [path.parent.name for path in manifests if b'"dsh-atelier"' in path.read_bytes()]

    def record(self) -> None:
        write_atomically(_record(), f"{self.root}\n")

    def forget(self) -> None:
        if self == _last_recorded():
            _record().unlink()

    @property
    def state(self) -> Path:
        return self.root / "atelier"

    @property
    def programs(self) -> Path:
        return self.state / "programs"

    @property
    def worktrees(self) -> Path:
        # Resolved because users link it to a larger disk, and the sandbox compares real paths.
        return (self.root / "Worktrees").resolve()

    @property
    def scratch(self) -> Path:
        return (self.root / "scratch").resolve()


def _record() -> Path:
    return Home.own().root / "installed-home"


def _last_recorded() -> Home | None:
    try:
        chosen = _record().read_text(encoding="utf-8-sig", errors="replace").strip()
    except FileNotFoundError:
        return None
    return Home.at(chosen) if chosen else None


def write_atomically(path: Path, text: str, mode: int = 0o600, *, durable: bool = False) -> None:
    """No reader ever sees half of the file. A durable one is on the disk when this returns."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.urandom(4).hex()}.partial")
    try:
        partial.touch(mode=mode)
        partial.write_text(text, encoding="utf-8", newline="")
        if durable:
            sync_to_disk(partial)
        _replace(partial, path)
        if durable:
            sync_to_disk(path.parent)
    except OSError as error:
        # A full disk names no file, and the partial one means nothing to the user.
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()


def sync_to_disk(path: Path) -> None:
    """Have a file's content, or a folder's names, survive a loss of power."""
    # Windows syncs only what it may write, which no folder is. Its file system logs names by itself.
    if os.name == "nt" and (path.is_dir() or not os.access(path, os.W_OK)):
        return
    descriptor = os.open(path, os.O_RDWR if os.name == "nt" else os.O_RDONLY)
    try:
        os.fsync(descriptor)
    except OSError as error:
        # Some network file systems cannot sync a folder.
        if error.errno != errno.EINVAL:
            raise
    finally:
        os.close(descriptor)


def _replace(source: Path, target: Path) -> None:
    # Windows refuses while the adapter or a virus scanner is reading the target.
    for _ in range(20 if os.name == "nt" else 0):
        with contextlib.suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(0.05)
    source.replace(target)
