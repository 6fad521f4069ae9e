"""`dsh-atelier [DIR]`"""

import argparse
import sys
from pathlib import Path

from dsh_atelier.base.paths import Home
from dsh_atelier.cli import COMMANDS
from dsh_atelier.launcher.boot import Options, launch

_PASSED_ON = {
    "--public-url": "the address to print and open",
    "--tls-key": "the key of --tls-cert",
    "--trusted-host": "another host name to accept",
}


def declare(parser: argparse.ArgumentParser) -> None:
    parser.description = "Open DeepSeek Harness, with an isolated git worktree for each conversation."
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.epilog = "commands:\n" + "\n".join(f"  {name:22}{summary}" for name, summary in COMMANDS.items())
    parser.add_argument("folder", nargs="?", type=_path, metavar="DIR", help="add this folder as a workspace")
    parser.add_argument("--port", type=_port, metavar="N", help="default 3080; 0 picks a free one")
    parser.add_argument("--no-open", action="store_true", help="do not open the browser")
    parser.add_argument(
        "--patch",
        type=_path,
        action="append",
        default=[],
        metavar="FILE",
        help="a DSH patch list for this run",
    )
    parser.add_argument("--version", action="store_true", help="print the version")
    web = parser.add_argument_group("passed on to DSH's web app")
    web.add_argument("--host", metavar="IP", help="the address to listen on")
    web.add_argument("--tls-cert", type=_path, metavar="FILE", help="serve HTTPS with this certificate")
    for flag, summary in _PASSED_ON.items():
        repeated = "+" if flag == "--trusted-host" else 1
        web.add_argument(flag, dest=flag, nargs=repeated, action="extend", metavar="VALUE", help=summary)
    parser.set_defaults(run="launch.run")


def run(arguments: argparse.Namespace) -> int:
    if arguments.version:
        from importlib.metadata import version

        print(f"dsh-atelier {version('dsh-atelier')}")
        return 0
    given = vars(arguments)
    options = Options(
        folder=arguments.folder,
        port=arguments.port,
        host=arguments.host,
        certificate=arguments.tls_cert and str(arguments.tls_cert),
        open_browser=not arguments.no_open,
        patches=arguments.patch,
        web_flags=[f"{flag}={value}" for flag in _PASSED_ON for value in given[flag] or []],
    )
    return launch(Home.locate(), options, lambda text: print(f"dsh-atelier: {text}", file=sys.stderr))


def _path(text: str) -> Path:
    return Path(text).expanduser().resolve()


def _port(text: str) -> int:
    if not (text.isdecimal() and int(text) < 2**16):
        raise argparse.ArgumentTypeError(f"{text} is not a port from 0 to 65535")
    return int(text)
