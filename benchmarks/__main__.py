"""`python benchmarks [NAME...]` prints the tables of docs/performance.md."""

import importlib
import os
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parent.parent / "tests"))

from dsh_atelier.base import files
from rig.environment import isolated, make_folder
from rig.model import Model

folder = make_folder()
os.environ.update(isolated(folder / "user"))
try:
    for name in sys.argv[1:] or [
        "host",
        "worktrees",
        "spaces",
        "sandbox",
        "tempchat",
        "experts",
        "editor",
        "interfaces",
    ]:
        importlib.import_module(name).run(folder / name, Model())
        files.remove(folder / name)
finally:
    files.remove(folder)
