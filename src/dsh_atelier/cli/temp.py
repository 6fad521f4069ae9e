"""`dsh-atelier temp`"""

import argparse
import asyncio
import json
import sys

from dsh_atelier.base.paths import Home
from dsh_atelier.base.store import Store
from dsh_atelier.base.text import Text
from dsh_atelier.cli.table import print_table
from dsh_atelier.tempchat.chats import Chats


def list_chats(arguments: argparse.Namespace) -> None:
    chats = Chats(Store(Home.locate()))
    summaries = chats.summaries()
    sizes = chats.sizes([chat.name for chat in summaries])
    if arguments.json:
        rows = [
            {
                "name": chat.name,
                "dir": str(chats.root / chat.name),
                "title": chat.title,
                "created_at": chat.created_at.isoformat(),
                "size": sizes[chat.name],
            }
            for chat in summaries
        ]
        print(json.dumps(rows))
        return
    from rich.filesize import decimal

    if not summaries:
        print(Text("No temporary chats.", "没有临时对话。"), file=sys.stderr)
    print_table(
        [c.name, f"{c.created_at:%Y-%m-%d %H:%M}", decimal(sizes[c.name]), c.title or ""] for c in summaries
    )


def clean(arguments: argparse.Namespace) -> None:
    chats = Chats(Store(Home.locate()))
    names = list(dict.fromkeys(arguments.names))
    # A refusal of one comes before the deletion of any.
    for name in names:
        chats.cleanable(name)
    for name in names:
        asyncio.run(chats.clean(name))
        if not arguments.json:
            print(
                Text(
                    f"Deleted {name}. Its conversation goes to DSH's archive, where the transcript stays.",
                    f"已删除 {name}。其对话将被 DSH 归档，对话记录仍会保留。",
                )
            )
    if arguments.json:
        print(json.dumps({"cleaned": names}))
