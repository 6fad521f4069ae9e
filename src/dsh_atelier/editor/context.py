"""What the model is told of the editor's windows."""

from pathlib import Path
from typing import Any

from dsh_atelier.editor.scope import Scope, clipped

MOST_BUFFER_CHARACTERS = 30_000
_MOST_CHARACTERS = 60_000
_MOST_TABS = 50
_WITHHELD = "[withheld: it matches the user's list of secret files]"

Facts = dict[str, Any]


def describe(scope: Scope, windows: list[tuple[Path, Facts]]) -> str:
    """From each window's folder and answer, the one last used first."""
    tabs: list[str] = []
    active: list[str] = []
    buffers: dict[str, str] = {}
    for folder, facts in windows:
        tabs += [name for document in facts["tabs"] if (name := _name(scope, folder, document))]
        for document in facts["unsaved"]:
            if name := _name(scope, folder, document):
                buffers.setdefault(name, _text(scope, document, document["text"]))
        if not active and facts["active"] and (name := _name(scope, folder, facts["active"])):
            active = _active(scope, name, facts["active"])
    parts = [
        *(active or ["No file of this conversation's folder is active."]),
        f"Open tabs: {', '.join(list(dict.fromkeys(tabs))[:_MOST_TABS]) or 'none'}",
        f"Unsaved: {', '.join(buffers) or 'none'}",
        *(
            f"--- {name}, as it is in the editor and not on disk ---\n{text}"
            for name, text in buffers.items()
        ),
    ]
    return clipped("\n".join(parts), _MOST_CHARACTERS)


def quotation(scope: Scope, question: Facts) -> Facts:
    """What goes along with a question that the user asks from the editor."""
    name = question["untitled"] or scope.name_of(question["path"]) or question["path"]
    first, last = question["first"], question["last"]
    place = name if not first else f"{name}:{first}" if first == last else f"{name}:{first}-{last}"
    text = _text(scope, question, question["text"]) if question["text"] else ""
    fence = "`" * max(3, 1 + _longest_backticks(text))
    problems = [] if question["path"] and scope.is_secret(question["path"]) else question["problems"]
    lines = [
        f"{place}{' (unsaved)' if question['unsaved'] else ''}",
        *([f"{fence}{question['language']}", text, fence] if text else []),
        *(f"- {problem}" for problem in problems),
    ]
    return {"place": place, "quote": "\n".join(lines), "fix": bool(question["fix"])}


def _longest_backticks(text: str) -> int:
    length = 0
    while "`" * (length + 1) in text:
        length += 1
    return length


def _name(scope: Scope, folder: Path, document: Facts) -> str | None:
    # An untitled buffer belongs to its window's folder.
    if document["untitled"]:
        return str(document["untitled"]) if folder.is_relative_to(scope.folder) else None
    return scope.name_of(document["path"])


def _text(scope: Scope, document: Facts, text: str) -> str:
    secret = scope.is_secret(document["path"] or f"/{document['untitled']}")
    return _WITHHELD if secret else clipped(text, MOST_BUFFER_CHARACTERS)


def _active(scope: Scope, name: str, active: Facts) -> list[str]:
    if not active["text"]:
        return [f"Active file: {name}, cursor on line {active['first']}"]
    return [
        f"Active file: {name}, lines {active['first']}-{active['last']} selected:",
        _text(scope, active, active["text"]),
    ]
