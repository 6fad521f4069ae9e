"""File names in what users read."""

import os
from collections.abc import Collection
from itertools import islice

from dsh_atelier.base.text import Text

_MOST_NAMED = 20


def shown(name: str) -> str:
    """A file name need not be text, and JSON must be."""
    return os.fsencode(name).decode(errors="replace")


def listed(names: Collection[str]) -> Text:
    first, more = [shown(name) for name in islice(names, _MOST_NAMED)], len(names) - _MOST_NAMED
    return Text(
        ", ".join(first) + (f" and {more:,} more" if more > 0 else ""),
        "、".join(first) + (f" 等 {len(names):,} 项" if more > 0 else ""),
    )


def naming(names: Collection[str], en: str, zh: str) -> list[Text]:
    """A sentence with the names in place of its `{}`, or none if there are no names."""
    words = listed(names)
    return [Text(en.format(words.en), zh.format(words.zh))] if names else []
