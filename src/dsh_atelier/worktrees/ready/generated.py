"""Folders that tools make."""

from pathlib import Path

_CACHES = frozenset(
    {
        *("node_modules", "bower_components", ".pnpm-store", ".tox", ".nox", ".atelier-cache"),
        *("__pycache__", ".mypy_cache", ".pytest_cache", ".ruff_cache"),
        *(".gradle", ".next", ".nuxt", ".svelte-kit", ".turbo", ".parcel-cache"),
    }
)
# People give these names to folders of their own too.
_LIKELY = frozenset({".venv", "venv", "Pods", "build", "dist", "target"})
_CACHE_TAG = b"Signature: 8a477f597d28d172789f06886806bc55"


def is_generated(entry: str) -> bool:
    """Whether its name suggests so. The path is as git lists it, where a folder ends in a slash."""
    return entry.endswith("/") and entry[:-1].rpartition("/")[2] in _CACHES | _LIKELY


def disposable(top: Path, ignored: list[str]) -> set[str]:
    """Those of these ignored paths that are known to be dependencies or caches."""
    # Of a folder that ignores itself, git lists the content.
    holders = (name.removesuffix(".gitignore") for name in ignored if name.endswith("/.gitignore"))
    caches = tuple(name for name in holders if _is_cache(top / name))
    return {
        name for name in ignored if name.startswith(caches) or (name[-1] == "/" and _is_cache(top / name))
    }


def _is_cache(folder: Path) -> bool:
    tag = folder / "CACHEDIR.TAG"
    return (
        folder.name in _CACHES
        or (folder / "pyvenv.cfg").is_file()
        or (folder.name == "Pods" and (folder / "Manifest.lock").is_file())
        or (tag.is_file() and tag.read_bytes().startswith(_CACHE_TAG))
    )
