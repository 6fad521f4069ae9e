"""Finding skills, and repairing those that DSH would reject."""

import json
import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass

import yaml

from dsh_atelier.base.errors import AtelierError, explain
from dsh_atelier.base.names import first_free
from dsh_atelier.base.text import Text
from dsh_atelier.experts import fields
from dsh_atelier.experts.tree import Tree, join

_FLAGS = ("disable-model-invocation", "user-invocable")
_REJECTED_KEYS = ("disableModelInvocation", "modelInvocable", "userInvocable")
_STRICT_FRONT_MATTER = re.compile(r"---\r?\n(.*?\n)---\r?(\n|\Z)", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Skill:
    name: str
    description: str
    file: str
    for_model: bool
    for_user: bool

    @property
    def folder(self) -> str:
        return posixpath.dirname(self.file)


def skill_file(tree: Tree, folder: str) -> str | None:
    return tree.find(join(folder, "SKILL.md"), folder=False)


def skill_files_in(tree: Tree, folder: str | None) -> list[str]:
    return [file for child in tree.children(folder, folders=True) if (file := skill_file(tree, child))]


def read_skills(tree: Tree, files: list[str], unreadable: Callable[[Text], None]) -> list[Skill]:
    """Each file once, under a name of its own."""
    skills: dict[str, Skill] = {}
    for file in dict.fromkeys(files):
        try:
            front, body = fields.split_front_matter(tree.text(file))
        except (AtelierError, OSError) as error:
            unreadable(explain(error))
            continue
        given = fields.string(front.get("name"))
        folder = posixpath.basename(posixpath.dirname(file)) or tree.root.name
        valid = [name for name in (given, folder) if fields.is_id(name) and name not in skills]
        name = valid[0] if valid else first_free(fields.make_id(given, folder), skills.__contains__)
        described = fields.bilingual(
            front.get("description"), fields.first_prose(body) if "description" not in front else None
        )
        hidden = fields.flag(front.get(_FLAGS[0], front.get("disablemodelinvocation")))
        skills[name] = Skill(
            name,
            described.en if described else fields.first_prose(body) or name,
            file,
            for_model=not hidden and fields.flag(front.get("modelinvocable")) is not False,
            for_user=fields.flag(front.get(_FLAGS[1], front.get("userinvocable"))) is not False,
        )
    return list(skills.values())


def repaired(tree: Tree, skill: Skill) -> bytes | None:
    """The file with front matter that DSH accepts, or None when it needs no repair."""
    if _is_acceptable((tree.root / skill.file).read_bytes(), skill):
        return None
    front, body = fields.split_front_matter(tree.text(skill.file))
    replaced = {"name", "description", *_FLAGS, *map(str.lower, _REJECTED_KEYS)}
    kept = {
        key: value
        for key, value in front.items()
        if key not in replaced and isinstance(value, str) and key != "metadata"
    }
    header: dict[str, object] = {"name": skill.name, "description": skill.description}
    header |= {
        "whenToUse" if key == "whentouse" else key: fields.string(value) for key, value in kept.items()
    }
    header |= {} if skill.for_model else {_FLAGS[0]: True}
    header |= {} if skill.for_user else {_FLAGS[1]: False}
    lines = (
        f"{key}: {json.dumps(value, ensure_ascii=False)}\n" for key, value in header.items() if _is_plain(key)
    )
    return f"---\n{''.join(lines)}---\n\n{body}\n".encode()


def _is_plain(key: str) -> bool:
    return bool(re.fullmatch(r"[\w-]+", key))


def _is_acceptable(content: bytes, skill: Skill) -> bool:
    try:
        match = _STRICT_FRONT_MATTER.match(content.decode())
        front = yaml.safe_load(match[1]) if match else None
    except (ValueError, yaml.YAMLError, RecursionError):
        return False
    return (
        isinstance(front, dict)
        and front.get("name") == skill.name
        and bool(fields.string(front.get("description")))
        and isinstance(front.get("metadata", {}), dict)
        and not any(key in front for key in _REJECTED_KEYS)
        and all(isinstance(front.get(key, True), bool) for key in _FLAGS)
    )
