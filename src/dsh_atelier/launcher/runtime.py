"""Finding DSH, ours or the user's, and whether we run in its version."""

import json
import os
import shutil
import subprocess
from collections.abc import Sequence

from dsh_atelier.base.errors import AtelierError
from dsh_atelier.base.paths import BUNDLE, Home
from dsh_atelier.base.text import Text

UNKNOWN = Text(
    "No dsh is on PATH, so its version was not checked. DSH checks it at each start.",
    "PATH 中没有 dsh，因此未检查其版本。DSH 每次启动时会自行检查。",
)

_WHEEL = "deepseek-harness-runtime-bin"


def dsh_command() -> tuple[str, ...]:
    try:
        from deepseek_harness_runtime import resolve_bundled_launch_args
    except ImportError:
        raise _no_wheel() from None
    return resolve_bundled_launch_args()


def bundled_version() -> str:
    from importlib.metadata import PackageNotFoundError, version

    try:
        return version(_WHEEL)
    except PackageNotFoundError:
        raise _no_wheel() from None


def users_version(home: Home) -> str | None:
    """None when there is no command to ask, as with npx or the desktop app."""
    import sysconfig

    # Our own environment has a dsh too, which counts only when there is no other.
    ours = sysconfig.get_path("scripts")
    search = sorted(os.get_exec_path(), key=lambda folder: os.path.normcase(folder) == os.path.normcase(ours))
    program = shutil.which("dsh", path=os.pathsep.join(search))
    return ask_version([program], home) if program else None


def ask_version(command: Sequence[str], home: Home) -> str:
    try:
        answer = subprocess.run(
            [*command, "--version"],
            env=os.environ | {"DSH_HOME": str(home.root)},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            timeout=60,
            check=False,
        )
        if answer.returncode == 0 and answer.stdout.split():
            return answer.stdout.split()[-1]
        reason = " ".join(answer.stderr.split())
    except subprocess.TimeoutExpired as error:
        reason = str(error)
    raise AtelierError(
        f"{command[0]} does not tell its version ({reason}). Reinstall it.",
        f"{command[0]} 无法给出版本号（{reason}），请重新安装。",
    )


def check_version(version: str) -> None:
    """DSH would start without a plugin that does not fit it, and so confine nothing."""
    from packaging.version import InvalidVersion, Version

    supported = json.loads((BUNDLE / "package.json").read_bytes())["engines"]["dsh"]
    oldest, too_new = (Version(bound.lstrip("<>=")) for bound in supported.split())
    try:
        if oldest <= Version(version) < too_new:
            return
    except InvalidVersion:
        pass
    raise AtelierError(
        f"dsh-atelier needs DSH {supported}, and this one is {version}. Upgrade whichever is older.",
        f"dsh-atelier 需要 DSH {supported}，而当前为 {version}。请升级较旧的一方。",
    )


def _no_wheel() -> AtelierError:
    return AtelierError(
        f"This copy of dsh-atelier came without DSH ({_WHEEL}). Start your own DSH instead.",
        f"这份 dsh-atelier 不含 DSH（{_WHEEL}），请启动你自己的 DSH。",
    )
