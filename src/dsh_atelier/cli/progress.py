"""Progress of long work, on a terminal."""

import contextlib
import sys
from collections.abc import Iterator

from dsh_atelier.base.tasks import Report


@contextlib.contextmanager
def progress_bar() -> Iterator[Report]:
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn

    columns = (TextColumn("{task.description}", markup=False), BarColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=100)
        yield lambda progress: bar.update(
            task, description=str(progress.step), completed=progress.percent or 0
        )
