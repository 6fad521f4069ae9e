"""`expert.yml`, written so that the plugin we replace can still read it line by line."""

import json
import re

_Value = str | int | dict[str, list[str]]


def write_fields(text: str, values: dict[str, _Value]) -> str:
    """Set top-level keys, leaving every other line as it is."""
    text = f"{text.rstrip()}\n" if text.strip() else ""
    for key, value in values.items():
        spellings = r"(?:tools(?:\.\w+)?|allow|deny)" if key == "tools" else key
        block = re.compile(rf"^{spellings}\s*:.*\n(?:(?:[ \t]+.*|- .*|)\n)*", re.MULTILINE | re.IGNORECASE)
        rendered = _render(key, value)
        match = block.search(text)
        text = (
            text[: match.start()] + rendered + block.sub("", text[match.end() :])
            if match
            else text + rendered
        )
    return text


def _render(key: str, value: _Value) -> str:
    if not isinstance(value, dict):
        return f"{key}: {_quoted(value)}\n"
    lists = (
        f"  {name}:\n" + "".join(f"    - {_quoted(item)}\n" for item in items)
        for name, items in value.items()
        if items
    )
    body = "".join(lists)
    return f"{key}:\n{body}" if body else ""


def _quoted(value: str | int) -> str:
    # YAML takes these for line breaks or refuses them, and JSON leaves them bare.
    bare = json.dumps(value, ensure_ascii=False)
    return re.sub("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]", lambda match: f"\\u{ord(match[0]):04x}", bare)
