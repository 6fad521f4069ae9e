"""`dsh-atelier space list`"""

import argparse
import asyncio
import sys
from dataclasses import asdict
from typing import Any

from dsh_atelier.base.tasks import together
from dsh_atelier.base.text import Text
from dsh_atelier.cli.space.output import print_json
from dsh_atelier.cli.table import print_table
from dsh_atelier.worktrees.discover import discover
from dsh_atelier.worktrees.repository import find_repository
from dsh_atelier.worktrees.spaces import Spaces


async def list_spaces(spaces: Spaces, arguments: argparse.Namespace) -> None:
    common_dir = (await find_repository(arguments.repo.absolute())).common_dir if arguments.repo else None
    await discover(spaces)
    found = [space for space in spaces.finished(common_dir) if spaces.is_removed(space) == arguments.removed]
    rows = [summary.model_dump(mode="json") for summary in await spaces.summaries(found)]
    if arguments.long:
        from dsh_atelier.worktrees.overview import measure, read_all_details

        details, sizes = await together(
            read_all_details(spaces, found),
            asyncio.to_thread(lambda: [measure(spaces, one) for one in found]),
        )
        for space, row, size in zip(found, rows, sizes, strict=True):
            created_at = space.created_at.isoformat(timespec="seconds")
            row.update(asdict(details[space.id]), created_at=created_at, size=size)
    if arguments.json:
        print_json(rows)
        return
    if not rows:
        print(Text("No task spaces yet.", "还没有任务空间。"), file=sys.stderr)
    detached = str(Text("(detached)", "（分离）"))
    print_table(
        [row["id"], row["branch"] or detached, *(_long_columns(row) if arguments.long else []), row["path"]]
        for row in rows
    )


def _long_columns(row: dict[str, Any]) -> list[str]:
    changed = Text(f"{row['files']} changed", f"{row['files']} 个改动")
    return [str(changed), row["landed"] or "-", row["created_at"][:10], f"{row['size'] / 1e6:.1f} MB"]
