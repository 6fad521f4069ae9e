"""From one package's folder to its agents and skills."""

import json
import posixpath
from dataclasses import dataclass, field
from functools import cached_property

from dsh_atelier.base.errors import AtelierError, explain
from dsh_atelier.base.text import Text
from dsh_atelier.experts import fields
from dsh_atelier.experts.fields import Fields
from dsh_atelier.experts.skills import Skill, read_skills, skill_file, skill_files_in
from dsh_atelier.experts.tree import NotTextError, Tree

MANIFEST_FOLDERS = (".codebuddy-plugin", ".workbuddy-plugin", ".claude-plugin")
_AGENT_FOLDERS = ("agents", ".claude/agents")
_NO_AGENTS_IN = (
    "agents",
    "skills",
    "plugins",
    "commands",
    "rules",
    "references",
    "templates",
    "output-styles",
)
_SKILL_FOLDERS = ("skills", ".claude/skills")


@dataclass(frozen=True, slots=True)
class Agent:
    file: str
    front: Fields
    heading: str
    size: int
    """Of its role, in characters."""


@dataclass
class Package:
    name: str
    tree: Tree
    entry: Fields = field(default_factory=dict)
    manifest: Fields = field(default_factory=dict)
    agents: list[Agent] = field(default_factory=list)
    skill_files: list[str] = field(default_factory=list)
    warnings: list[Text] = field(default_factory=list)
    loose: bool = False
    """A collection of agent files with no layout."""
    refusal: Text | None = None

    @cached_property
    def skills(self) -> list[Skill]:
        """Read when first asked for: a card needs none of them."""
        return read_skills(self.tree, self.skill_files, lambda why: self.warn(why.en, why.zh))

    def warn(self, en: str, zh: str) -> None:
        if (warning := Text(f"{self.name}: {en}", f"{self.name}：{zh}")) not in self.warnings[-20:]:
            self.warnings.append(warning)


def has_layout(tree: Tree, folder: str = "") -> bool:
    prefix = f"{folder}/" if folder else ""
    manifests = (f"{name}/plugin.json" for name in MANIFEST_FOLDERS)
    return any(tree.find(prefix + path, folder=False) for path in (*manifests, "SKILL.md")) or any(
        tree.find(prefix + path, folder=True) for path in (*_AGENT_FOLDERS, *_SKILL_FOLDERS)
    )


def read_package(name: str, tree: Tree, entry: Fields, *, shallow: bool = False) -> Package:
    """Never raises: a package that cannot be read has a warning and nothing else.

    `entry` is what a marketplace's index says of it. With `shallow`, only the files at its top count.
    """
    package = Package(name, tree, entry)
    try:
        package.manifest = entry | _read_manifest(package)
        package.loose = shallow or not (package.manifest or has_layout(tree))
        if package.loose:
            _add_agents(
                package, tree.children("", folders=False) if shallow else list(tree.walk()), strict=True
            )
        else:
            _read_agents(package)
            _find_skills(package)
            if not (package.manifest or skill_file(tree, "")):
                _read_stray_agents(package)
    except (AtelierError, OSError) as error:
        refused = Package(name, tree)
        refused.warn(f"refused. {explain(error).en}", f"已拒绝。{explain(error).zh}")
        refused.refusal = refused.warnings[0]
        return refused
    for link in tree.links:
        package.warn(
            f"{link} is a link or a special file, and was left out.", f"{link} 是链接或特殊文件，已跳过。"
        )
    if not (package.agents or package.skill_files or shallow):
        package.warn("it has no agent and no skill to import.", "其中没有可导入的智能体或技能。")
    return package


def read_json(tree: Tree, path: str) -> Fields:
    """Raises ValueError unless the file holds an object."""
    try:
        value = json.loads(tree.text(path), strict=False)
    except RecursionError:
        raise ValueError("nested too deeply") from None
    if not isinstance(value, dict):
        raise ValueError("not an object")
    return fields.mapping(value)


def _read_manifest(package: Package) -> Fields:
    for folder in MANIFEST_FOLDERS:
        if path := package.tree.find(f"{folder}/plugin.json", folder=False):
            try:
                return read_json(package.tree, path)
            except (ValueError, NotTextError) as error:
                package.warn(f"{path} is not valid JSON ({error}).", f"{path} 不是有效的 JSON（{error}）。")
    return {}


def _declared(package: Package, key: str) -> list[str]:
    """The paths under a manifest key that exist."""
    found = []
    for item in fields.sequence(package.manifest.get(key)):
        entry = fields.mapping(item)
        wanted = fields.string(entry.get("file-path") or entry.get("path") or item)
        # Some manifests give a bare name.
        spellings = (wanted, f"{key}/{wanted}", f"{key}/{wanted}.md") if wanted else ()
        path = next((path for path in map(package.tree.find, spellings) if path is not None), None)
        if path is None:
            package.warn(
                f"the manifest's {key} entry “{wanted}” is not in the package.",
                f"清单中 {key} 的“{wanted}”不在包内。",
            )
        else:
            found.append(path)
    return found


def _read_agents(package: Package) -> None:
    tree = package.tree
    usual = [path for folder in _AGENT_FOLDERS if (path := tree.find(folder, folder=True))]
    declared = _declared(package, "agents")
    for path in declared or usual:
        if tree.find(path, folder=True) is None:
            _add_agents(package, [path], strict=False)
            continue
        direct = [file for file in tree.children(path, folders=False) if _stem(file).lower() != "readme"]
        _add_agents(package, direct, strict=path == "")
        for nested in tree.children(path, folders=True):
            _add_agents(package, list(tree.walk(nested)), strict=True)
    folders = [path for path in declared if tree.find(path, folder=True) is not None]
    for folder in usual if declared else []:
        for file in tree.children(folder, folders=False):
            if file.lower().endswith(".md") and file not in declared and folder not in folders:
                package.warn(
                    f"{file} is not among the manifest's agents.", f"{file} 不在清单的 agents 列表中。"
                )


def _read_stray_agents(package: Package) -> None:
    """With no manifest, a folder that happens to be called `skills` does not make a collection a package."""
    for folder in package.tree.children("", folders=True):
        if folder.lower() not in _NO_AGENTS_IN:
            _add_agents(package, list(package.tree.walk(folder)), strict=True)


def _add_agents(package: Package, files: list[str], *, strict: bool) -> None:
    """With `strict`, a file is an agent only if its front matter has a name and a description."""
    known = {agent.file for agent in package.agents}
    for file in files:
        if file in known or not file.lower().endswith(".md") or _stem(file).lower() == "skill":
            continue
        try:
            front, body = fields.split_front_matter(package.tree.text(file))
        except AtelierError as error:
            # A role past the limit refuses its package. In a collection the file may be no role at all.
            if not (strict or isinstance(error, NotTextError)):
                raise
            package.warn(error.text.en, error.text.zh)
            continue
        if strict and not (front.get("name") and front.get("description")):
            continue
        if body:
            package.agents.append(Agent(file, front, fields.first_heading(body), len(body)))
        else:
            package.warn(f"{file} is empty.", f"{file} 是空文件。")


def _find_skills(package: Package) -> None:
    tree, files = package.tree, []
    for path in _declared(package, "skills"):
        if tree.find(path, folder=True) is None:
            found = [path] if _stem(path).lower() == "skill" else []
        else:
            own = path and skill_file(tree, path)
            found = [own] if own else skill_files_in(tree, path)
        if path and not found:
            package.warn(f"{path} holds no SKILL.md.", f"{path} 中没有 SKILL.md。")
        files += found
    # Several entries of one index may share a folder, each naming its own skills.
    if not (files and package.manifest.get("strict") is False):
        for folder in _SKILL_FOLDERS:
            files += skill_files_in(tree, tree.find(folder, folder=True))
    if not files and (root := skill_file(tree, "")):
        files.append(root)
    for file in files:
        tree.check_size(file)
    package.skill_files = files


def _stem(file: str) -> str:
    return posixpath.splitext(posixpath.basename(file))[0]
