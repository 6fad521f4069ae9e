"""Where our files live inside a DSH home."""

import os
from dataclasses import dataclass
from pathlib import Path

BUNDLE = Path(__file__).parent.parent / "bundle"


@dataclass(frozen=True)
class Home:
    root: Path

    @classmethod
    def locate(cls) -> "Home":
        chosen = os.environ.get("DSH_HOME", "").strip() or "~/.dsh-atelier"
        return cls(Path(chosen).expanduser().resolve())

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


def write_atomically(path: Path, text: str) -> None:
    """Replace a file that only its owner may read; no reader ever sees half of it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.urandom(4).hex()}.partial")
    try:
        partial.touch(mode=0o600)
        partial.write_text(text, encoding="utf-8", newline="")
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
