"""Starting DSH and staying with it until it ends."""

import errno
import os
import signal
import socket
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from dsh_atelier.base.errors import AtelierError, BadInputError, explain
from dsh_atelier.base.paths import BUNDLE, Home
from dsh_atelier.base.text import Text
from dsh_atelier.launcher import bubblewrap, instance
from dsh_atelier.launcher.instance import Instance
from dsh_atelier.launcher.profile import PROFILE, check_home_is_ours, prepare_profile
from dsh_atelier.launcher.runtime import bundled_version, check_version, dsh_command

Say = Callable[[Text], None]

_DEFAULT_PORT = 3080
_URL_LINE = b"dsh web: http"


@dataclass(frozen=True)
class Options:
    folder: Path | None
    port: int | None
    host: str | None
    certificate: str | None
    open_browser: bool
    patches: list[Path]
    web_flags: list[str]


def launch(home: Home, options: Options, say: Say) -> int:
    """Returns DSH's exit status."""
    if options.folder and not options.folder.is_dir():
        raise BadInputError(f"There is no folder {options.folder}.", f"文件夹 {options.folder} 不存在。")
    for patch in options.patches:
        if not patch.is_file():
            raise BadInputError(f"There is no patch file {patch}.", f"补丁文件 {patch} 不存在。")
    check_home_is_ours(home)
    check_version(bundled_version())
    with instance.claim(home) as running:
        if running:
            say(
                Text(
                    f"Already running on {home.root}.",
                    f"已在 {home.root} 上运行。",
                )
            )
            _present(running, options, say)
            return 0
        prepare_profile(home)
        return _run(home, options, say)


def _run(home: Home, options: Options, say: Say) -> int:
    if options.port:
        _check_port(options.host, options.port)
    environment = os.environ | {
        "DSH_HOME": str(home.root),
        "DSH_ATELIER_PRELOAD": str(BUNDLE / "wheel" / "preload.cjs"),
    }
    sandbox = _find_or_fetch_bubblewrap(home, say) if sys.platform == "linux" else None
    if sandbox:
        environment["PATH"] = bubblewrap.search_path_with(sandbox)
    # In a group of its own: DSH takes a second interrupt as the order to skip its cleanup.
    with subprocess.Popen(
        [*dsh_command(), *_arguments(options)],
        env=environment,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    ) as dsh:
        _stop_on_signals(home, dsh)
        if sandbox and (problem := bubblewrap.why_unusable(sandbox)):
            say(problem + bubblewrap.remedy())
        served = _interruptibly(lambda: _relay_output(home, dsh, options, say))
        status = dsh.wait()
    # The profile may name a port of its own, so the default is only blamed after the fact.
    if status and not served and options.port is None:
        _check_port(options.host, _DEFAULT_PORT)
    return status if status >= 0 else 128 - status


def _interruptibly(read: Callable[[], bool]) -> bool:
    """Windows runs no signal handler while the main thread reads a pipe or waits without a limit."""
    if os.name != "nt":
        return read()
    from concurrent.futures import ThreadPoolExecutor, wait

    with ThreadPoolExecutor(1) as pool:
        reading = pool.submit(read)
        while not reading.done():
            wait([reading], timeout=0.2)
        return reading.result()


def _arguments(options: Options) -> list[str]:
    patches = [BUNDLE / "wheel" / "launch.patch.yml", *options.patches]
    flags = {"--port": options.port, "--host": options.host, "--tls-cert": options.certificate}
    return [
        *("--profile", PROFILE),
        *(word for patch in patches for word in ("--patch", str(patch))),
        "--no-open",
        *(word for flag, value in flags.items() if value is not None for word in (flag, str(value))),
        *options.web_flags,
    ]


def _relay_output(home: Home, dsh: subprocess.Popen[bytes], options: Options, say: Say) -> bool:
    """Returns whether DSH got as far as serving."""
    # Imported while DSH boots, when waiting is free.
    import dsh_atelier.launcher.web_api  # noqa: F401

    assert dsh.stdout
    served = False
    for line in dsh.stdout:
        if line.startswith(_URL_LINE) and not served:
            served = True
            running = Instance(line.split()[2].decode(), options.certificate)
            try:
                instance.announce(home, running)
            except OSError as error:
                say(explain(error))
            _present(running, options, say)
        else:
            sys.stdout.buffer.write(line)
            sys.stdout.flush()
    return served


def _present(running: Instance, options: Options, say: Say) -> None:
    from dsh_atelier.launcher.web_api import add_workspace

    if options.folder:
        try:
            add_workspace(running, options.folder)
        except AtelierError as error:
            say(error.text)
    print(f"dsh web: {running.url}", flush=True)
    # With no display, Python would start a text browser in this terminal.
    has_screen = sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"} & os.environ.keys()
    if options.open_browser and has_screen:
        import threading
        import webbrowser

        # Some browsers do not return until they are closed.
        opener = threading.Thread(target=webbrowser.open, args=[running.url], daemon=True)
        opener.start()
        opener.join(timeout=3)


def _stop_on_signals(home: Home, dsh: subprocess.Popen[bytes]) -> None:
    def stop(*_: object) -> None:
        assert dsh.stdin
        instance.withdraw(home)
        if dsh.stdin.closed:
            dsh.kill()
        # The preload turns this into an orderly shutdown, on every system.
        dsh.stdin.close()

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, stop)


def _find_or_fetch_bubblewrap(home: Home, say: Say) -> Path | None:
    if found := bubblewrap.find(home):
        return found
    say(Text("Fetching bubblewrap, which DSH's shell needs…", "正在获取 DSH 的 shell 所需的 bubblewrap…"))
    try:
        return bubblewrap.fetch(home)
    except AtelierError as error:
        say(
            error.text
            + Text(
                "Install your distribution's bubblewrap; until then DSH refuses confined commands.",
                "请安装发行版自带的 bubblewrap；在此之前，DSH 会拒绝受限的命令。",
            )
        )
        return None


def _check_port(host: str | None, port: int) -> None:
    address = host or "127.0.0.1"
    try:
        family = socket.AF_INET6 if ":" in address else socket.AF_INET
        socket.create_server((address, port), family=family).close()
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise AtelierError(
                f"Port {port} is in use. Choose another with --port N, or any free one with --port 0.",
                f"端口 {port} 已被其他程序占用。请用 --port 另选一个，或用 --port 0 任选空闲端口。",
            ) from None
