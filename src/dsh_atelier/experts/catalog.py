"""Cards matched with what is installed, each under the id that it has or would get."""

import difflib
import posixpath
from dataclasses import dataclass

from dsh_atelier.base.errors import AtelierError, NotFoundError
from dsh_atelier.base.names import first_free
from dsh_atelier.base.text import Text
from dsh_atelier.experts import fields
from dsh_atelier.experts.cards import Card, make_cards
from dsh_atelier.experts.installed import Expert
from dsh_atelier.experts.package import read_package
from dsh_atelier.experts.tree import Tree


@dataclass(frozen=True, slots=True, eq=False)
class Offer:
    id: str
    card: Card
    installed: Expert | None


def make_offers(cards: list[Card], experts: list[Expert]) -> list[Offer]:
    """An installed id never changes, and a newcomer whose id is taken gets its package's name before it."""
    by_origin: dict[tuple[str, str], list[Expert]] = {}
    for expert in experts:
        if expert.source and expert.origin == "home":
            package = expert.record.package if expert.record else expert.source.pluginDir
            by_origin.setdefault((package, expert.source.agentFile), []).append(expert)
    # `/expert none` clears the choice.
    taken = {expert.id for expert in experts} | {"none"}
    offers = []
    for card in cards:
        candidates = by_origin.get((card.package.name, agent_file_name(card)), [])
        installed = next((expert for expert in candidates if _came_from(expert, card)), None)
        if installed:
            candidates.remove(installed)
            expert_id = installed.id
        else:
            free = card.name not in taken
            expert_id = (
                card.name
                if free
                else first_free(f"{fields.make_id(card.package.name)}-{card.name}", taken.__contains__)
            )
            taken.add(expert_id)
        offers.append(Offer(expert_id, card, installed))
    return offers


def agent_file_name(card: Card) -> str:
    return posixpath.basename(card.agent.file) if card.agent else "SKILL.md"


def with_teams(chosen: list[Offer], offers: list[Offer]) -> list[list[Offer]]:
    """The chosen offers by package, a team's always whole."""
    groups: dict[int, list[Offer]] = {id(offer.card.package): [] for offer in chosen}
    wanted = set(chosen)
    for offer in offers:
        if id(offer.card.package) in groups and (offer.card.look.team or offer in wanted):
            groups[id(offer.card.package)].append(offer)
    return list(groups.values())


def choose(offers: list[Offer], ids: list[str], refusals: list[Text]) -> list[list[Offer]]:
    """What to install for these ids; with none, every card that has a role."""
    known = {offer.id: offer for offer in offers}
    for unknown in (expert_id for expert_id in ids if expert_id not in known):
        near = difflib.get_close_matches(unknown[:100], known)
        raise NotFoundError(
            f"That folder offers no {unknown}." + (f" Did you mean: {', '.join(near)}?" if near else ""),
            f"该文件夹中没有 {unknown}。" + (f"你是否想找：{'、'.join(near)}？" if near else ""),
        )
    chosen = [known[expert_id] for expert_id in ids] or [offer for offer in offers if offer.card.agent]
    if not (chosen or refusals):
        alone = ", ".join(known)
        raise NotFoundError(
            "That folder offers no expert."
            + (f" To install skills alone, name them: {alone}." if alone else ""),
            "该文件夹中没有专家。" + (f"如只安装技能，请指定：{alone}。" if alone else ""),
        )
    return with_teams(chosen, offers)


def offers_for_update(expert: Expert, experts: list[Expert]) -> list[Offer]:
    """What the package that it came from offers now, for it and its team."""
    if not (expert.source and expert.origin == "home"):
        raise AtelierError(
            f"{expert.id} has no record of a package to update from.",
            f"{expert.id} 没有可用于更新的来源记录。",
        )
    folder, record = expert.source.package_folder, expert.record
    if not folder.is_dir():
        raise NotFoundError(
            f"The package of {expert.id} is no longer at {folder}. The expert goes on working.",
            f"{expert.id} 的专家包已不在 {folder}。该专家仍可继续使用。",
        )
    package = read_package(
        record.package if record else folder.name, Tree(folder), record.entry if record else {}
    )
    offers = make_offers(make_cards(package), experts)
    if own := [offer for offer in offers if offer.installed and offer.installed.folder == expert.folder]:
        return with_teams(own, offers)[0]
    problem = package.refusal or Text(
        f"{folder} no longer offers {expert.id}.", f"{folder} 已不再提供 {expert.id}。"
    )
    raise NotFoundError(problem.en, problem.zh)


def _came_from(expert: Expert, card: Card) -> bool:
    assert expert.source
    if expert.record and card.agent and expert.record.agent != card.agent.file:
        return False
    # A package that has moved is still the same package.
    folder = expert.source.package_folder
    return folder == card.package.tree.root or not folder.exists()
