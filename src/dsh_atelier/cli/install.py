"""`dsh-atelier install` and `uninstall`"""

import argparse

from dsh_atelier.launcher.install import find_profile, install, uninstall


def add(arguments: argparse.Namespace) -> None:
    print(*install(find_profile(arguments.profile)), sep="\n")


def remove(arguments: argparse.Namespace) -> None:
    print(*uninstall(find_profile(arguments.profile)), sep="\n")
