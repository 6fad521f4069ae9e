"""Programs fetched from conda-forge."""

import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

from dsh_atelier.base import files
from dsh_atelier.base.errors import AtelierError

_COMPLETE = ".complete"


def is_installed(prefix: Path) -> bool:
    return (prefix / _COMPLETE).exists()


def mark_installed(prefix: Path) -> None:
    """A conda prefix cannot be renamed into place, so a marker tells that an install is whole."""
    (prefix / _COMPLETE).touch()


async def install(
    spec: str, prefix: Path, *, mirror: str = "", on_percent: Callable[[int], None] | None = None
) -> None:
    """Install a package and what it needs. Without `on_percent`, a terminal gets progress bars."""
    import asyncio

    import rattler

    cache, channel = prefix.parent / "cache", mirror or "conda-forge"
    files.remove(prefix)
    others = _foreign_threads()
    try:
        records = await rattler.solve(
            [channel],
            [spec],
            gateway=rattler.Gateway(cache_dir=cache / "index", show_progress=on_percent is None),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        reporter = on_percent and _reporter(sum(record.size or 0 for record in records), on_percent)
        await rattler.install(
            records, prefix, cache_dir=cache / "packages", show_progress=not reporter, reporter=reporter
        )
    except Exception as error:  # rattler's errors have no common base
        reason = " ".join(str(error).split())
        raise AtelierError(
            f"Could not fetch {spec} from {channel}: {reason}", f"无法从 {channel} 获取 {spec}：{reason}"
        ) from error
    finally:
        # The thread that woke us may not have returned yet, and would crash a Python that is exiting.
        while _foreign_threads() - others:
            await asyncio.sleep(0.005)
    mark_installed(prefix)


def _foreign_threads() -> set[int]:
    """Those that are running Python code though Python did not start them, as rattler's do."""
    return sys._current_frames().keys() - {thread.ident for thread in threading.enumerate()}


def _reporter(total_bytes: int, on_percent: Callable[[int], None]) -> Any:
    from rattler.install.installer import InstallerReporter

    downloaded: dict[int, int] = {}

    class Reporter(InstallerReporter):
        def on_populate_cache_start(self, operation: int, package_name: str) -> int:
            return operation

        def on_download_start(self, cache_entry: int) -> int:
            return cache_entry

        def on_download_progress(self, download_idx: int, progress: int, total: int | None) -> None:
            downloaded[download_idx] = progress
            on_percent(min(100, sum(downloaded.copy().values()) * 100 // (total_bytes or 1)))

    return Reporter()  # type: ignore[abstract]  # the other callbacks are optional
