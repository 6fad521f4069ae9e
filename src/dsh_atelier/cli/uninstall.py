"""`dsh-atelier uninstall`"""

import argparse

from dsh_atelier.cli import install
from dsh_atelier.launcher.install import uninstall


def declare(parser: argparse.ArgumentParser) -> None:
    install.declare(parser, uninstall)
