"""Folders that a tool can make again."""

DEPENDENCIES_AND_BUILDS = frozenset(
    {
        *("node_modules", "bower_components", ".pnpm-store", ".venv", "venv", ".tox", ".nox", "Pods"),
        *("__pycache__", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".atelier-cache"),
        *("build", "dist", "target", ".gradle", ".next", ".nuxt", ".svelte-kit", ".turbo", ".parcel-cache"),
    }
)


def is_generated(entry: str) -> bool:
    """For a path as git lists it, where a folder ends in a slash. It counts only if it is also ignored."""
    return entry.endswith("/") and entry[:-1].rpartition("/")[2] in DEPENDENCIES_AND_BUILDS
