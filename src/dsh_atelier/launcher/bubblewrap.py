"""The program behind DSH's shell sandbox on Linux. Without it DSH refuses every confined command."""

import os
import shutil
import subprocess
from pathlib import Path

from dsh_atelier.base import programs
from dsh_atelier.base.paths import Home
from dsh_atelier.base.text import Text

# The same test that DSH makes before it chooses bubblewrap.
_PROBE = "--ro-bind / / --dev /dev --unshare-pid --proc /proc --die-with-parent -- true"
_SWITCHES = (
    ("kernel.apparmor_restrict_unprivileged_userns", "1", "0"),
    ("kernel.unprivileged_userns_clone", "0", "1"),
    ("user.max_user_namespaces", "0", "15000"),
)


def find(home: Home) -> Path | None:
    if found := shutil.which("bwrap"):
        return Path(found)
    return _prefix(home) / "bin" / "bwrap" if programs.is_installed(_prefix(home)) else None


def fetch(home: Home) -> Path:
    import asyncio

    asyncio.run(programs.install("bubblewrap", _prefix(home)))
    return _prefix(home) / "bin" / "bwrap"


def search_path_with(program: Path) -> str:
    """PATH for DSH. Our folder comes last, so that it hides nothing of the user's."""
    path = os.environ.get("PATH", os.defpath)
    return path if shutil.which("bwrap") else f"{path}{os.pathsep}{program.parent}"


def why_unusable(program: Path) -> Text | None:
    try:
        probe = subprocess.run([program, *_PROBE.split()], capture_output=True, timeout=10, check=False)
    except (OSError, subprocess.TimeoutExpired) as error:
        reason = str(error)
    else:
        if probe.returncode == 0:
            return None
        reason = " ".join(probe.stderr.decode(errors="replace").split())
    return Text(
        f"bubblewrap cannot run, so DSH will refuse confined commands ({reason}).",
        f"bubblewrap 无法运行，因此 DSH 会拒绝受限的命令（{reason}）。",
    )


def remedy() -> Text:
    for name, closed, opened in _SWITCHES:
        switch = Path("/proc/sys", *name.split("."))
        if switch.exists() and switch.read_text().strip() == closed:
            command = f"sudo sysctl -w {name}={opened}"
            return Text(
                f"This system restricts user namespaces. Allow them with: {command}",
                f"此系统限制了用户命名空间，可用以下命令放开：{command}",
            )
    return Text(
        "It needs user namespaces. Install your distribution's bubblewrap package; in a container, "
        "start the container with a profile that allows them.",
        "它需要用户命名空间。请安装发行版自带的 bubblewrap 软件包；"
        "若在容器中，请用允许用户命名空间的配置启动容器。",
    )


def _prefix(home: Home) -> Path:
    return home.programs / "bubblewrap"
