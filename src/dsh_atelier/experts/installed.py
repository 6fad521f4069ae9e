"""Experts as they lie in their folders."""

import contextlib
import json
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict

from dsh_atelier.base.errors import AtelierError, BadInputError, explain
from dsh_atelier.base.text import Language, Text
from dsh_atelier.experts import fields
from dsh_atelier.experts.cards import Look
from dsh_atelier.experts.compatibility import in_dsh_terms
from dsh_atelier.experts.package import MANIFEST_FOLDERS
from dsh_atelier.experts.skills import Skill, read_skills, skill_files_in
from dsh_atelier.experts.tree import Tree

SOURCE_FILE = ".expert-source.json"
PROJECT_PREFIX = "project:"
_DEFAULT_ORDER = 100

Origin = Literal["home", "root", "project"]


class Record(BaseModel):
    """Our addition to the source file. Its presence marks `role.md` as literal text."""

    package: str
    folder: Path
    """The package's."""
    entry: fields.Fields = {}
    """What a marketplace's index said of the package."""
    agent: str
    language: Language
    look: Look
    team: list[str] = []
    """The ids of all who were installed as its team, the lead first."""
    signature: str
    files: dict[str, str]
    """The digest of each file as it came from the package: the base of a three-way update."""


class Source(BaseModel):
    """`.expert-source.json`. The camel-case keys are those of the plugin we replace."""

    model_config = ConfigDict(extra="allow")

    sourcePath: str
    pluginDir: str
    agentFile: str
    fingerprint: str
    importedAt: str
    atelier: Record | None = None

    @property
    def package_folder(self) -> Path:
        return (
            self.atelier.folder
            if self.atelier
            else (Path(self.sourcePath).expanduser() / self.pluginDir).resolve()
        )


@dataclass(eq=False)
class Expert:
    folder: Path
    origin: Origin
    tree: Tree
    look: Look
    order: float = _DEFAULT_ORDER
    allow: list[str] = field(default_factory=list)
    deny: list[str] = field(default_factory=list)
    imported: bool = False
    """It has a source file, even a corrupt one. Otherwise somebody wrote it by hand."""
    source: Source | None = None
    foreign: bool = False
    """Another plugin's package, which we leave alone."""
    problem: Text | None = None

    @property
    def id(self) -> str:
        return self.folder.name

    @property
    def key(self) -> str:
        """A project's expert has a name of its own, so that it never stands in for the user's."""
        return PROJECT_PREFIX + self.id if self.origin == "project" else self.id

    @property
    def record(self) -> Record | None:
        return self.source.atelier if self.source else None

    def text(self, name: str) -> str:
        path = self.tree.find(name, folder=False)
        if path is None:
            linked = " (links are not followed)" if name in self.tree.links else ""
            raise BadInputError(
                f"{name} is missing{linked}.", f"缺少 {name}{'（不会跟随链接）' if linked else ''}。"
            )
        return self.tree.text(path)

    def skills(self) -> list[Skill]:
        return read_skills(
            self.tree, skill_files_in(self.tree, self.tree.find("skills", folder=True)), lambda _: None
        )


def read_expert(folder: Path, origin: Origin) -> Expert:
    """Never raises: a faulty folder is an expert with a problem."""
    name = Text(folder.name, folder.name)
    expert = Expert(folder, origin, Tree(folder), Look(name, Text("", "")))
    try:
        _read_source(expert)
        _read_definition(expert)
        if not expert.text("role.md").strip():
            raise BadInputError("role.md is empty.", "role.md 是空文件。")
    except (AtelierError, OSError) as error:
        expert.problem = explain(error)
    return expert


def _read_source(expert: Expert) -> None:
    tree = expert.tree
    if not tree.find("expert.yml") and any(tree.find(name) for name in (*MANIFEST_FOLDERS, "agents")):
        expert.foreign = True
        raise BadInputError(
            "This package is another plugin's. Add its folder as a source to import it.",
            "这是其他插件的专家包，不会被改动。将其文件夹添加为来源即可导入。",
        )
    # What a repository says of its own provenance counts for nothing.
    if expert.origin != "project" and tree.find(SOURCE_FILE, folder=False):
        expert.imported = True
        with contextlib.suppress(ValueError, RecursionError):
            expert.source = Source.model_validate(json.loads(tree.text(SOURCE_FILE, limited=False)))


def _read_tool_limit(values: fields.Fields) -> tuple[list[str], list[str]]:
    """A limit that is not understood is a fault. Ignoring it would hand out every tool."""
    tools = values.get("tools")
    limit = fields.mapping(tools) if isinstance(tools, dict) else {"allow": tools}
    limit |= {key.removeprefix("tools."): value for key, value in values.items() if key.startswith("tools.")}
    limit |= {key: values[key] for key in ("allow", "deny") if key in values and "tools" in values}
    for key, value in limit.items():
        if key not in ("allow", "deny") or isinstance(value, dict):
            raise BadInputError(
                f"tools.{key} in expert.yml is not understood. Give lists under tools.allow or tools.deny.",
                f"无法理解 expert.yml 中的 tools.{key}。请在 tools.allow 或 tools.deny 下写出列表。",
            )
    return in_dsh_terms(fields.tool_names(limit.get("allow"))), in_dsh_terms(
        fields.tool_names(limit.get("deny"))
    )


def _read_definition(expert: Expert) -> None:
    if not fields.is_id(expert.id):
        raise BadInputError(
            "Its folder's name may have only lower-case letters, digits and hyphens.",
            "文件夹名只能包含小写字母、数字和连字符。",
        )
    values = fields.parse_fields(expert.text("expert.yml"))
    if not (declared := fields.string(values.get("id"))):
        raise BadInputError(
            f"expert.yml has no id. Add the line “id: {expert.id}”.",
            f"expert.yml 中没有 id，请添加一行“id: {expert.id}”。",
        )
    if declared.lower() != expert.id:
        raise BadInputError(
            f"The id in expert.yml (“{declared}”) is not its folder's name.",
            f"expert.yml 中的 id（“{declared}”）与文件夹名不一致。",
        )
    expert.allow, expert.deny = _read_tool_limit(values)
    with contextlib.suppress(ValueError):
        expert.order = int(fields.string(values.get("order")))

    # The package's two languages hold until the user words it differently.
    known = expert.record.look if expert.record else expert.look
    title = fields.bilingual(values.get("display_name")) or expert.look.title
    description = fields.bilingual(values.get("description")) or Text("", "")
    expert.look = replace(
        known,
        title=known.title if title.en in (known.title.en, known.title.zh) else title,
        description=known.description
        if description.en in (known.description.en, known.description.zh)
        else description,
    )
