"""The setup and run commands that a repository declares, and the user's approval of their text."""

import hashlib
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, get_args

from pydantic import BaseModel

from dsh_atelier.base.errors import AtelierError, BadInputError
from dsh_atelier.base.store import Table
from dsh_atelier.worktrees.ready.user_file import read_user_file
from dsh_atelier.worktrees.repository import key_of
from dsh_atelier.worktrees.spaces import Space, Spaces

FILE_NAME = ".dsh-atelier.yml"
Name = Literal["setup", "run"]


@dataclass(frozen=True)
class Command:
    name: Name
    text: str
    approved: bool


class _Approval(BaseModel):
    at: datetime


def declared_commands(spaces: Spaces, space: Space) -> dict[Name, Command]:
    """From the main checkout's file, or else the space's own."""
    for path in (space.source / FILE_NAME, space.path / FILE_NAME):
        if (content := read_user_file(path)) is not None:
            return {
                name: Command(name, text, _approvals(spaces).get(_key(space, name, text)) is not None)
                for name, text in _parse(path, content).items()
            }
    return {}


def command_to_run(spaces: Spaces, space: Space, name: Name, approving: str | None = None) -> Command:
    """`approving` is the text that the user has just been shown and has agreed to."""
    command = declared_commands(spaces, space).get(name)
    if command is None:
        raise AtelierError(f"{FILE_NAME} declares no {name} command.", f"{FILE_NAME} 没有声明 {name} 命令。")
    if approving == command.text:
        _approvals(spaces).put(_key(space, name, command.text), _Approval(at=datetime.now(UTC)))
    elif not command.approved:
        raise AtelierError(
            f"This text of the {name} command has not been approved: {command.text}",
            f"{name} 命令的当前内容尚未获得批准：{command.text}",
        )
    return command


def _approvals(spaces: Spaces) -> Table[_Approval]:
    return Table(spaces.store, "approved-commands", _Approval)


def _key(space: Space, name: Name, text: str) -> str:
    return f"{key_of(space.common_dir)} {name} {hashlib.sha256(text.encode()).hexdigest()}"


def _parse(path: Path, content: str) -> dict[Name, str]:
    import yaml

    try:
        # This loader keeps `run: true` as the command that it is.
        document = yaml.load(content, yaml.BaseLoader) or {}
    except (yaml.YAMLError, RecursionError) as error:
        reason = " ".join(str(error).split())[:200]
        raise BadInputError(
            f"{path} is not valid YAML: {reason}", f"{path} 不是有效的 YAML：{reason}"
        ) from None
    entries = (
        {key.lower(): value for key, value in document.items()} if isinstance(document, dict) else {"": ""}
    )
    if not entries.keys() <= set(get_args(Name)) or not all(
        isinstance(value, str) for value in entries.values()
    ):
        raise BadInputError(
            f"{path} may hold only `setup:` and `run:`, each with one command as text.",
            f"{path} 只能包含 `setup:` 和 `run:`，且各为一段命令文本。",
        )
    texts = {name: text for name in get_args(Name) if (text := entries.get(name, "").strip())}
    # The user approves what they see.
    for name, text in texts.items():
        if hidden := [char for char in text if not (char.isprintable() or char in "\n\t\u3000")]:
            code = f"U+{ord(hidden[0]):04X}"
            raise BadInputError(
                f"The {name} command in {path} holds an invisible character, {code}.",
                f"{path} 中的 {name} 命令含有不可见字符 {code}。",
            )
    return texts
