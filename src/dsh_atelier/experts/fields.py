"""Front matter and manifest fields as people really write them."""

import json
import re
from typing import Any

import yaml
from anyascii import anyascii

from dsh_atelier.base.text import Text

Fields = dict[str, Any]

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)^---[ \t]*(?:\n|\Z)", re.DOTALL | re.MULTILINE)
_KEY = re.compile(r"""["']?([\w.-]+)["']?\s*[:：]\s*(.*)""")
_BLOCK_MARK = re.compile(r"[|>][+-]?")
# Text pasted from a terminal. YAML refuses it, and line by line it would hide a key.
_TERMINAL_CODES = re.compile(r"\x1b\[[\d;]*m|\0")
_ID = re.compile(r"[a-z0-9]+(-[a-z0-9]+)*")
_MOST_ID_CHARACTERS = 64
# The YAML parser recurses in C, so thousands of brackets would end the process.
_MOST_YAML_BYTES = 20_000


def split_front_matter(text: str) -> tuple[Fields, str]:
    """The fields, and the text after them."""
    match = _FRONT_MATTER.match(text)
    fields = parse_fields(match[1]) if match else {}
    # Two rules with prose between them are no front matter.
    if match and (fields or not match[1].strip()):
        return fields, text[match.end() :].strip()
    return {}, text.strip()


def parse_fields(text: str) -> Fields:
    """Every value is a string, list or mapping. What is not valid YAML is read line by line."""
    text = _TERMINAL_CODES.sub("", text)
    try:
        fields = (
            _plain(yaml.CBaseLoader(text).get_single_node(), {}) if len(text) < _MOST_YAML_BYTES else None
        )
    except (yaml.YAMLError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        fields = _parse_lines(text.split("\n"), depth=3)
    return {str(key).lower(): value for key, value in fields.items()}


def _plain(node: yaml.Node | None, seen: dict[int, Any]) -> Any:
    """Several times faster than PyYAML's constructor. `seen` keeps aliases from multiplying the work."""
    if node is None or isinstance(node.value, str):
        return node and node.value
    if id(node) not in seen:
        seen[id(node)] = None
        if isinstance(node, yaml.MappingNode):
            seen[id(node)] = {
                key.value: _plain(value, seen) for key, value in node.value if isinstance(key.value, str)
            }
        else:
            seen[id(node)] = [_plain(item, seen) for item in node.value]
    return seen[id(node)]


def _parse_lines(lines: list[str], depth: int) -> Fields:
    lines = [line for line in lines if line.strip() and not line.lstrip().startswith("#")]
    margin = _indent(lines[0]) if lines else 0
    blocks: list[tuple[str, str, list[str]]] = []
    for line in lines:
        key = _KEY.fullmatch(line.strip())
        if key and _indent(line) <= margin and not line.lstrip().startswith("- "):
            blocks.append((key[1], key[2], []))
        elif blocks:
            blocks[-1][2].append(line)
    fields: Fields = {}
    for name, value, below in blocks:
        # A description that runs over several lines may hold lines that look like keys.
        fields.setdefault(name, _parse_value(value, below, depth))
    return fields


def _parse_value(value: str, below: list[str], depth: int) -> Any:
    stripped = [line.strip() for line in below]
    if not value and stripped and all(line.startswith("-") for line in stripped):
        return [_unquote(line[1:]) for line in stripped]
    if not value and stripped and depth and _KEY.fullmatch(stripped[0]):
        return _parse_lines(below, depth - 1)
    if value.startswith("[") and value.endswith("]"):
        return [_unquote(item) for item in value[1:-1].split(",") if item.strip()]
    if value.startswith("{") and value.endswith("}") and depth:
        return _parse_lines(re.split(r""",\s*(?=["']?\w+["']?\s*:)""", value[1:-1].strip()), depth - 1)
    return _unquote(" ".join(["" if _BLOCK_MARK.fullmatch(value) else value, *stripped]))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _unquote(text: str) -> str:
    text = text.strip()
    if len(text) < 2 or text[0] != text[-1] or text[0] not in "\"'":
        return text
    try:
        return str(json.loads(text))
    except ValueError:
        return text[1:-1]


def string(value: object) -> str:
    # JSON can spell half of a surrogate pair, which nothing can encode again.
    return value.encode(errors="replace").decode().strip() if isinstance(value, str) else ""


def mapping(value: object) -> Fields:
    return {str(key).lower(): item for key, item in value.items()} if isinstance(value, dict) else {}


def sequence(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def names(value: object) -> list[str]:
    """From a list, or from one string with commas. A comma inside `Bash(a, b)` separates nothing."""
    parts = (
        part for item in sequence(value) for part in re.findall(r"(?:[^,，(]|\([^)]*\)?)+", string(item))
    )
    return [name for part in parts if (name := part.strip())]


def tool_names(value: object) -> list[str]:
    """Also separated by spaces, and where invalid YAML left a comment or brackets in the text."""
    text = " ".join(re.sub(r"(^|\s)#.*", "", string(item)) for item in sequence(value))
    return re.findall(r"(?:[^\s,，()\[\]\"'`]|\([^)]*\))+", text)


def flag(value: object) -> bool | None:
    words = {
        "true": True,
        "yes": True,
        "on": True,
        "1": True,
        "false": False,
        "no": False,
        "off": False,
        "0": False,
    }
    return words.get(string(value).lower())


def bilingual(*candidates: object) -> Text | None:
    """Per language, the first candidate that has it; failing that, the other language's."""
    en = zh = ""
    for candidate in filter(None, candidates):
        if en and zh:
            break
        if isinstance(candidate, dict):
            by_language = {key[:2].lower(): value for key, value in reversed(candidate.items())}
            en, zh = en or string(by_language.get("en")), zh or string(by_language.get("zh"))
        else:
            en, zh = en or string(candidate), zh or string(candidate)
    return Text(en or zh, zh or en) if en or zh else None


def is_id(text: str) -> bool:
    return bool(_ID.fullmatch(text))


def kebab(text: str) -> str:
    """Keeps only what is ASCII already."""
    return "-".join(re.findall(r"[a-z0-9]+", text.lower()))[:_MOST_ID_CHARACTERS].strip("-")


def make_id(*candidates: str) -> str:
    """The first candidate with something usable; failing that, the first spelt in Latin letters."""
    if len(candidates[0]) <= _MOST_ID_CHARACTERS and is_id(candidates[0]):
        return candidates[0]
    usable = (kebab(anyascii(text) if _is_latin(text) else text) for text in candidates)
    spelt = (kebab(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", anyascii(text))) for text in candidates)
    return next(filter(None, usable), None) or next(filter(None, spelt), "expert")


def _is_latin(text: str) -> bool:
    return not text.isascii() and max(text) < "\u0250"


def first_heading(body: str) -> str:
    """One that names the whole text. A later, lower one only names a section, such as "Steps"."""
    match = re.search(r"^(#{1,6})[ \t]+(.+)|^```", body[:1000], re.MULTILINE)
    return match[2].strip()[:200] if match and (match[1] == "#" or (match[1] and match.start() == 0)) else ""


def first_prose(body: str) -> str:
    """The first line of text, or the first heading when there is nothing else."""
    match = re.search(r"^[ \t>*-]*([^\s#>*|`<=-].*)", body, re.MULTILINE)
    return (match[1].strip() if match else first_heading(body))[:500]
