"""`dsh-atelier editor`"""

import argparse
import asyncio
import json

from dsh_atelier.base.paths import Home
from dsh_atelier.base.store import Store
from dsh_atelier.cli.progress import progress_bar
from dsh_atelier.editor.release import ensure_release
from dsh_atelier.editor.settings import editor_settings


def install(arguments: argparse.Namespace) -> None:
    store = Store(Home.locate())
    settings = editor_settings(store).read()
    settings.mirror = arguments.mirror or settings.mirror
    with progress_bar() as report:
        release = asyncio.run(ensure_release(store.home, settings, report))
    print(json.dumps({"path": str(release.vscode)}) if arguments.json else release.vscode)
