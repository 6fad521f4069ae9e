"""The `dsh-atelier` command. Its modules print, and decide nothing."""

import argparse
import os
import sys
from pkgutil import resolve_name
from typing import NoReturn

from dsh_atelier.base.errors import AtelierError, explain

COMMANDS = {
    "doctor": "check git, the sandbox, DSH, the editor and expert sources",
    "editor": "fetch VS Code ahead of time",
    "experts": "scan, install, list, update and uninstall experts",
    "install": "add dsh-atelier to a DSH that you already have, or upgrade it there",
    "space": "make, review, land and put away task spaces",
    "temp": "list and clean the folders of temporary chats",
    "uninstall": "remove it from that DSH, keeping your data",
}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"dsh-atelier: {message} (see {self.prog} --help)\n")


def main() -> NoReturn:
    words = sys.argv[1:]
    # A terminal that cannot show a name must not turn a success into a failure.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    # Only the command that runs is imported, since a boot should not wait for the others.
    if words and words[0] in COMMANDS:
        name = words.pop(0)
        parser = Parser(prog=f"dsh-atelier {name}", description=COMMANDS[name])
        declare = f"arguments.{name}"
    else:
        declare, parser = "launch.declare", Parser(prog="dsh-atelier")
    resolve_name(f"{__name__}.{declare}")(parser)
    arguments = parser.parse_args(words)
    try:
        sys.exit(resolve_name(f"{__name__}.{arguments.run}")(arguments))
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would complain again as it flushes.
        os._exit(1)
    except (AtelierError, OSError) as error:
        sys.exit(f"dsh-atelier: {' '.join(str(explain(error)).splitlines())}")
    except KeyboardInterrupt:
        sys.exit(130)
