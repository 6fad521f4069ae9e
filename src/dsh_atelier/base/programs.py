"""Programs fetched from conda-forge."""

from pathlib import Path

from dsh_atelier.base.errors import AtelierError

_COMPLETE = ".complete"


def is_installed(prefix: Path) -> bool:
    return (prefix / _COMPLETE).exists()


async def install(spec: str, prefix: Path) -> None:
    """Install a package and what it needs, with progress bars on a terminal.

    A conda prefix cannot be renamed into place, so a marker tells a whole install from an interrupted one.
    """
    import rattler

    cache = prefix.parent / "cache"
    try:
        records = await rattler.solve(
            ["conda-forge"],
            [spec],
            gateway=rattler.Gateway(cache_dir=cache / "index", show_progress=True),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, prefix, cache_dir=cache / "packages", show_progress=True)
    except Exception as error:  # rattler's errors have no common base
        reason = " ".join(str(error).split())
        raise AtelierError(
            f"Could not fetch {spec} from conda-forge: {reason}", f"无法从 conda-forge 获取 {spec}：{reason}"
        ) from error
    (prefix / _COMPLETE).touch()
