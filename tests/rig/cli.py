"""The `dsh-atelier` command."""

import json
import subprocess

from rig.dsh import COMMAND


def run(*arguments, **options):
    return subprocess.run(
        [*COMMAND, *arguments], capture_output=True, encoding="utf-8", check=False, **options
    )


def report(*arguments, **options):
    done = run(*arguments, "--json", **options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def refusal(*arguments, **options):
    """The one line with which a command fails."""
    done = run(*arguments, **options)
    assert done.returncode != 0
    assert done.stdout == ""
    (line,) = done.stderr.splitlines()
    return line
