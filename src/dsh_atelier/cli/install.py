"""`dsh-atelier install`"""

import argparse
from collections.abc import Callable, Iterator

from dsh_atelier.base.text import Text
from dsh_atelier.launcher.install import find_profile, install
from dsh_atelier.launcher.profile import Profile


def declare(parser: argparse.ArgumentParser, change: Callable[[Profile], Iterator[Text]] = install) -> None:
    parser.epilog = "DSH's home is $DSH_HOME, else that of the last install, else ~/.dsh."
    parser.add_argument("--profile", default="web", metavar="NAME", help="DSH's profile; default web")
    parser.set_defaults(run=lambda arguments: print(*change(find_profile(arguments.profile)), sep="\n"))
