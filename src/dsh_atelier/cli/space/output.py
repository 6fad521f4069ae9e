"""How the space commands print."""

import argparse
import json
import sys
from collections.abc import Iterable

from pydantic_core import to_jsonable_python

from dsh_atelier.base.text import Text
from dsh_atelier.cli.table import printable


def print_json(value: object) -> None:
    print(json.dumps(to_jsonable_python(value)))


def print_summary(arguments: argparse.Namespace, summary: Text, **more: str | None) -> None:
    if arguments.json:
        print_json({"id": arguments.id, "summary": str(summary), **more})
    else:
        print(printable(str(summary)), *filter(None, more.values()), sep="\n")


def print_notes(notes: Iterable[Text]) -> None:
    for note in notes:
        print(f"dsh-atelier: {printable(str(note))}", file=sys.stderr)
