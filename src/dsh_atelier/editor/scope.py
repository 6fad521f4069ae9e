"""What of the editor's knowledge a conversation's model may be told."""

from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path


@dataclass(frozen=True)
class Scope:
    folder: Path
    secret_globs: list[str]

    def name_of(self, path: str | Path) -> str | None:
        """The path from the folder, or None for a file that really lies outside it."""
        real = Path(path).resolve()
        return real.relative_to(self.folder).as_posix() if real.is_relative_to(self.folder) else None

    def is_secret(self, path: str | Path) -> bool:
        """A glob may match any end of the path, as it was opened or as its links lead."""
        spellings = (Path(path).as_posix().lower(), Path(path).resolve().as_posix().lower())
        globs = (glob.lower().removeprefix("**/") for glob in self.secret_globs)
        return any(fnmatchcase(spelt, f"*/{glob}") for glob in globs for spelt in spellings)


def clipped(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[:most]}\n[cut: only the first {most} characters are shown]"
