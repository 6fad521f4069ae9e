"""The files that installing a card would write."""

import hashlib
import os
import posixpath
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from dsh_atelier.base.names import first_free
from dsh_atelier.base.text import Language
from dsh_atelier.experts import avatars, fields, limits
from dsh_atelier.experts.cards import Card
from dsh_atelier.experts.compatibility import tool_limit
from dsh_atelier.experts.definition import write_fields
from dsh_atelier.experts.package import Package
from dsh_atelier.experts.skills import Skill, repaired
from dsh_atelier.experts.tree import Tree

_INSTALLED_ORDER = 200
_SHARED_FOLDERS = ("references", "bin", "templates")
# Our own files, and those that the other host or the plugin we replace would run.
_NEVER_SHARED = (
    "expert.yml",
    "role.md",
    "avatar.png",
    "agent.cordis.yml",
    "skills",
    "rules",
    "hooks",
    "commands",
)
_BESIDE_SCRIPTS = {"lib", "src", "requirements.txt", "pyproject.toml", "package.json"}
_LICENCE = re.compile(r"(licen[cs]e|notice|copying|attribution)", re.IGNORECASE)


@dataclass(frozen=True)
class Content:
    """A file of the package, or bytes that we made."""

    origin: Path | bytes

    @cached_property
    def digest(self) -> str:
        return digest_of(self.origin)


Files = dict[str, Content]


def digest_of(origin: Path | bytes) -> str:
    if isinstance(origin, bytes):
        return hashlib.sha256(origin).hexdigest()
    with origin.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class Exporter:
    """Of one package as it is now. What its cards share is read and hashed once."""

    def __init__(self, package: Package) -> None:
        self._package = package
        self._tree = Tree(package.tree.root)
        self._contents: dict[str, Content] = {}

    @cached_property
    def _sizes(self) -> dict[str, tuple[int, int]]:
        """The size and time of every file that could be copied. Raises when the package is past a limit."""
        hidden = [skill.folder for skill in self._package.skills if skill.folder.startswith(".")]
        found, total = {}, 0
        for path in (path for top in ("", *hidden) for path in self._tree.walk(top)):
            status = os.lstat(f"{self._tree.root}/{path}")
            found[path] = (status.st_size, status.st_mtime_ns)
            total += status.st_size
            limits.check_package(len(found), total)
        return found

    def check_limits(self) -> None:
        limits.check_package(len(self._sizes))

    @cached_property
    def signature(self) -> str:
        """Changes when the package may have; equal signatures spare us reading every file."""
        agents = [self._tree.text(agent.file) for agent in self._package.agents if agent.file.startswith(".")]
        return digest_of(ascii((self._sizes, self._package.manifest, agents)).encode())

    @cached_property
    def skill_folders(self) -> dict[Skill, str]:
        """Where each skill is installed."""
        usual = self._tree.find("skills", folder=True)
        taken = {posixpath.basename(child).lower() for child in self._tree.listing(usual)} if usual else set()
        folders = {}
        for skill in self._package.skills:
            in_place = skill.folder and posixpath.dirname(skill.folder) == usual
            name = (
                posixpath.basename(skill.folder) if in_place else first_free(skill.name, taken.__contains__)
            )
            taken.add(name.lower())
            folders[skill] = f"skills/{name}"
        return folders

    @cached_property
    def skill_texts(self) -> list[str]:
        return [self._tree.text(skill.file) for skill in self._package.skills]

    def role(self, card: Card) -> str:
        if card.agent is None:
            return f"Use the skills of {self._package.name} whenever they fit the user's request.\n"
        parts = [fields.split_front_matter(self._tree.text(card.agent.file))[1]]
        for file in self._tree.children(
            None if self._package.loose else self._tree.find("rules", folder=True), folders=False
        ):
            if not file.lower().endswith((".md", ".mdc")):
                continue
            front, rule = fields.split_front_matter(self._tree.text(file))
            if rule and False not in (
                fields.flag(front.get("alwaysapply")),
                fields.flag(front.get("enabled")),
            ):
                parts.append(f"# 附加规则：rules/{posixpath.basename(file)}\n\n{rule}")
        role = "\n\n".join(parts) + "\n"
        limits.check_text(card.agent.file, len(role.encode()))
        return role

    def files(self, card: Card, expert_id: str, language: Language) -> Files:
        role, limit = self.role(card), tool_limit(card)
        definition = write_fields(
            "",
            {
                "id": expert_id,
                "display_name": card.look.title.in_language(language),
                "description": card.look.description.in_language(language),
                "order": _INSTALLED_ORDER,
                "tools": {"allow": limit.allow, "deny": limit.deny},
            },
        )
        made = {"expert.yml": Content(definition.encode()), "role.md": Content(role.encode())}
        if image := avatars.first_image(self._tree.root / path for path in card.avatars):
            made["avatar.png"] = Content(image)
        return self._referred_to(role) | self._skill_files | made

    def _content(self, path: str) -> Content:
        if path not in self._contents:
            self._contents[path] = Content(self._tree.root / path)
        return self._contents[path]

    def _below(self, folder: str, target: str) -> Files:
        prefix = f"{folder}/" if folder else ""
        return {
            f"{target}/{path[len(prefix) :]}": self._content(path)
            for path in self._sizes
            if path.startswith(prefix)
        }

    @cached_property
    def _skill_files(self) -> Files:
        usual = None if self._package.loose else self._tree.find("skills", folder=True)
        # The whole tree, since skills refer to folders in it that are no skills.
        files = self._below(usual, "skills") if usual else {}
        for skill, target in self.skill_folders.items():
            if posixpath.dirname(skill.folder) != usual:
                files |= self._below(skill.folder, target)
            files.pop(f"{target}/{posixpath.basename(skill.file)}", None)
            repair = repaired(self._tree, skill)
            files[f"{target}/SKILL.md"] = Content(repair) if repair else self._content(skill.file)
        if usual:
            # An entry of an index brings only the skills that it names.
            ours = set(self.skill_folders.values())
            others = tuple(
                f"{folder}/"
                for path in files
                if (folder := posixpath.dirname(path)).count("/") == 1
                and posixpath.basename(path).lower() == "skill.md"
                and folder not in ours
            )
            files = {path: content for path, content in files.items() if not path.startswith(others)}
        return files

    def _referred_to(self, role: str) -> Files:
        said = "\n".join([role, *self.skill_texts]).replace("\\", "/")
        loose = self._package.loose
        tops = {
            name
            for name, is_folder in self._tree.listing().items()
            if name.lower() not in _NEVER_SHARED
            and (
                (f"{name}/" in said or (name.lower() in _SHARED_FOLDERS and not loose))
                if is_folder
                else name in said or _LICENCE.match(name)
            )
        }
        if not loose and tops & {"scripts", "bin"}:
            tops |= _BESIDE_SCRIPTS
        # In a collection a folder holds other agents, so only the very files that are named come along.
        return {
            path: self._content(path)
            for path in self._sizes
            if (path.partition("/")[0] in tops and (not loose or "/" not in path or path in said))
            or (path.startswith(("commands/", "rules/")) and path in said.replace(f"# 附加规则：{path}", ""))
        }
