"""How each agent of a package is presented."""

import posixpath
from dataclasses import dataclass, field

from dsh_atelier.base.text import Text
from dsh_atelier.experts import fields
from dsh_atelier.experts.fields import Fields
from dsh_atelier.experts.package import Agent, Package
from dsh_atelier.experts.tree import Tree

_IMAGES = (".png", ".jpg", ".jpeg", ".webp", ".gif")


@dataclass(frozen=True, slots=True)
class Look:
    """What lists show of an expert, before and after it is installed."""

    title: Text
    description: Text
    nickname: Text | None = None
    emoji: str = ""
    category: str = ""
    tags: list[Text] = field(default_factory=list)
    prompts: list[Text] = field(default_factory=list)
    team: Text | None = None
    leads: bool = False


@dataclass(frozen=True, slots=True, eq=False)
class Card:
    name: str
    """The id that it asks for."""
    look: Look
    package: Package
    agent: Agent | None
    """None for the offer of a package's skills alone."""
    avatars: list[str]
    """Files to try, best first."""


def make_cards(package: Package) -> list[Card]:
    manifest = package.manifest
    if not package.agents:
        return [_skills_card(package)] if package.skills else []
    members = {
        fields.make_id(fields.string(member.get("id"))): member
        for member in map(fields.mapping, fields.sequence(manifest.get("members")))
        if member.get("id")
    }
    lead = _find_lead(package, members)
    is_team = len(package.agents) > 1 and bool(
        fields.string(manifest.get("experttype")).lower() == "team"
        or manifest.get("teaminfo")
        or len(members) > 1
    )
    team = (
        fields.bilingual(manifest.get("displayname"), manifest.get("profession"), package.name)
        if is_team
        else None
    )
    cards, images = [], _images(package.tree)
    for agent in package.agents:
        aliases = _aliases(agent)
        member = next((members[alias] for alias in aliases if alias in members), {})
        speaks_for_package = (
            agent is (lead or package.agents[0]) if is_team else agent is lead or len(package.agents) == 1
        )
        look = _look(package, agent, member, team, manifest if speaks_for_package else {})
        cards.append(Card(aliases[0], look, package, agent, _avatars(package, images, aliases, member)))
    return sorted(cards, key=lambda card: not card.look.leads)


def _aliases(agent: Agent) -> list[str]:
    stem = posixpath.splitext(posixpath.basename(agent.file))[0]
    name = fields.string(agent.front.get("name"))
    return [fields.make_id(name, stem), fields.make_id(stem), fields.make_id(name or stem)]


def _find_lead(package: Package, members: dict[str, Fields]) -> Agent | None:
    manifest = package.manifest
    named = [
        fields.mapping(manifest.get("teaminfo")).get("leadagent"),
        manifest.get("agentname"),
        *(name for name, member in members.items() if fields.string(member.get("role")).lower() == "lead"),
    ]
    wanted = [fields.make_id(name) for name in map(fields.string, named) if name]
    return next((agent for name in wanted for agent in package.agents if name in _aliases(agent)), None)


def _look(package: Package, agent: Agent, member: Fields, team: Text | None, own: Fields) -> Look:
    """`own` is the manifest when this agent is the package's only one or its lead, and empty otherwise."""
    front, alone = agent.front, {} if team else own
    nicknames = (
        front.get("displayname"),
        member.get("displayname"),
        member.get("name"),
        alone.get("displayname"),
    )
    name = fields.string(front.get("name"))
    title = fields.bilingual(
        alone.get("profession"), front.get("profession"), member.get("profession"), *nicknames
    )
    title = title or fields.bilingual(None if fields.is_id(name) else name, agent.heading, _aliases(agent)[0])
    description = fields.bilingual(
        own.get("displaydescription"),
        {"en": own.get("description_en"), "zh": own.get("description_zh")},
        {"en": front.get("description_en"), "zh": front.get("description_zh")},
        front.get("description"),
        own.get("description"),
    )
    nickname = fields.bilingual(*nicknames)
    folder = agent.file.partition("/")[0] if package.loose and "/" in agent.file else ""
    assert title
    return Look(
        title=title,
        description=description or Text("", ""),
        nickname=None if nickname == title else nickname,
        emoji=fields.string(front.get("emoji"))[:8],
        category=fields.string(package.manifest.get("categoryid") or package.manifest.get("category"))
        or folder,
        tags=_texts(own.get("tags")),
        prompts=_texts(own.get("quickprompts") or own.get("defaultinitprompt")),
        team=team,
        leads=bool(team and own),
    )


def _texts(value: object) -> list[Text]:
    return [text for item in fields.sequence(value) if (text := fields.bilingual(item))]


def _images(tree: Tree) -> dict[str, str]:
    """Each image in `avatars/`, and the id that its name spells."""
    return {
        file: fields.make_id(posixpath.splitext(posixpath.basename(file))[0])
        for file in tree.children(tree.find("avatars", folder=True), folders=False)
        if file.lower().endswith(_IMAGES)
    }


def _avatars(package: Package, images: dict[str, str], aliases: list[str], member: Fields) -> list[str]:
    def declared(value: object) -> str | None:
        path = fields.string(value)
        found = package.tree.find(path, folder=False) if path else None
        if path and not found:
            package.warn(f"the avatar {path} is not in the package.", f"头像 {path} 不在包内。")
        return found

    candidates = [
        declared(member.get("avatar")),
        *(file for file, stem in images.items() if stem in aliases),
        declared(package.manifest.get("avatar")),
        *(file for file, stem in images.items() if stem == "team"),
        *images,
    ]
    return list(dict.fromkeys(filter(None, candidates)))


def _skills_card(package: Package) -> Card:
    manifest = package.manifest
    title = fields.bilingual(manifest.get("profession"), manifest.get("displayname"), package.name)
    description = fields.bilingual(
        manifest.get("displaydescription"), manifest.get("description"), package.skills[0].description
    )
    assert title and description
    look = Look(
        title, description, category=fields.string(manifest.get("categoryid") or manifest.get("category"))
    )
    return Card(
        fields.make_id(package.name), look, package, None, _avatars(package, _images(package.tree), [], {})
    )
