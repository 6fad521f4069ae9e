"""Plain columns, which stay easy to pipe."""

import unicodedata
from collections.abc import Iterable


def printable(text: str) -> str:
    """Strangers and models wrote some of these texts, and a terminal would obey their control characters."""
    return "".join(char if char.isprintable() else " " for char in text)


def print_table(rows: Iterable[list[str]]) -> None:
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        print(
            "  ".join(
                cell + " " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)
            ).rstrip()
        )


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in text)
