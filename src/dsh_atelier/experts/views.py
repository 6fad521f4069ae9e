"""What the page shows of offers and experts."""

import hashlib
import os
from collections import Counter
from pathlib import Path
from typing import Any

from dsh_atelier.base.errors import AtelierError, explain
from dsh_atelier.base.text import Language, Text
from dsh_atelier.experts import search
from dsh_atelier.experts.catalog import Offer, with_teams
from dsh_atelier.experts.compatibility import shortcomings, tool_limit
from dsh_atelier.experts.edit import form_of, revision_of
from dsh_atelier.experts.export import Exporter
from dsh_atelier.experts.installed import Expert
from dsh_atelier.experts.library import Library
from dsh_atelier.experts.market import Market, State
from dsh_atelier.experts.roles import compile_role, role_text

View = dict[str, Any]
CARDS_PER_PAGE = 24
_MOST_WARNINGS = 200


class Portraits:
    """Hands the page a token for each avatar, so that it never names a file."""

    def __init__(self) -> None:
        self._files: dict[str, tuple[Path, list[str]]] = {}

    def token(self, folder: Path, names: list[str]) -> str | None:
        try:
            version = f"{folder} {names} {(folder / names[0]).stat().st_mtime_ns}"
        except (IndexError, OSError):
            return None
        token = hashlib.sha256(os.fsencode(version)).hexdigest()[:24]
        self._files[token] = folder, names
        return token

    def files(self, token: str) -> list[Path]:
        folder, names = self._files.get(token, (Path(), []))
        return [folder / name for name in names]


def market_page(
    market: Market, portraits: Portraits, query: str, category: str, state: State | None, page: int
) -> View:
    offers = market.offers
    categories = Counter(offer.card.look.category for offer in offers)
    if category:
        offers = [offer for offer in offers if offer.card.look.category == category]
    if query.strip():
        ranks = {
            offer: search.rank(query, offer.id, offer.card.look, offer.card.package.name) for offer in offers
        }
        offers = [offer for wanted in (0, 1) for offer in offers if ranks[offer] == wanted]
    if state == "installed":
        offers = [offer for offer in offers if offer.installed]
    elif state:
        offers = [offer for offer in offers if market.state(offer) == state]
    pages = -(-len(offers) // CARDS_PER_PAGE)
    page = max(0, min(page, pages - 1))
    shown = offers[page * CARDS_PER_PAGE : (page + 1) * CARDS_PER_PAGE]
    return {
        "cards": [_offer_card(market, portraits, offer) for offer in shown],
        "total": len(market.offers),
        "page": page,
        "pages": pages,
        "categories": [{"id": id, "name": search.category_name(id)} for id in sorted(categories) if id],
    }


def source_list(market: Market) -> list[View]:
    return [
        {
            "address": found.source.address,
            "kind": found.source.kind,
            "cards": len(found.scan.cards),
            "problem": found.problem,
            "missing": not found.source.folder.exists(),
            "warnings": found.scan.warnings[:_MOST_WARNINGS],
            "warning_count": len(found.scan.warnings),
        }
        for found in market.found
    ]


def _offer_card(market: Market, portraits: Portraits, offer: Offer) -> View:
    card = offer.card
    return {
        "key": offer.id,
        "look": card.look,
        "category": search.category_name(card.look.category),
        "avatar": portraits.token(card.package.tree.root, card.avatars),
        "state": market.state(offer),
        "skills_only": card.agent is None,
        "problem": offer.installed and offer.installed.problem,
    }


def offer_detail(market: Market, library: Library, portraits: Portraits, offer: Offer) -> View:
    card, package = offer.card, offer.card.package
    team = with_teams([offer], market.offers)[0]
    detail = _offer_card(market, portraits, offer) | {
        "team": [member.card.look.title for member in team] if card.look.team else [],
        "folder": package.tree.root,
        "skills": [{"name": skill.name, "description": skill.description} for skill in package.skills],
        "allow": tool_limit(card).allow,
    }
    try:
        exporter = Exporter(package)
        role = exporter.role(card)
        exporter.check_limits()
        members = {member.id: member.card.look for member in team if member is not offer and card.look.leads}
        text = role_text(role, library.root / offer.id, card.look, members)
        if offer.installed and detail["state"] == "installed":
            text = compile_role(offer.installed, library.team_of(offer.installed)).text
        return detail | {
            "text": text,
            "notes": [*shortcomings(card, [role, *exporter.skill_texts]), *package.warnings],
        }
    except (AtelierError, OSError) as error:
        return detail | {"text": "", "notes": [], "problem": explain(error), "refused": True}


def expert_card(expert: Expert, portraits: Portraits) -> View:
    avatar = None if expert.problem else expert.tree.find("avatar.png", folder=False)
    return {
        "key": expert.key,
        "look": expert.look,
        "category": search.category_name(expert.look.category),
        "avatar": portraits.token(expert.folder, [avatar] if avatar else []),
        "origin": expert.origin,
        "state": "broken" if expert.problem and not expert.foreign else None,
        "removable": expert.imported and expert.origin == "home",
        "problem": expert.problem,
    }


def expert_list(experts: list[Expert], portraits: Portraits, query: str) -> list[View]:
    ranks = {expert: search.rank(query, expert.id, expert.look) if query.strip() else 0 for expert in experts}
    return [
        expert_card(expert, portraits) for wanted in (0, 1) for expert in experts if ranks[expert] == wanted
    ]


def expert_detail(library: Library, portraits: Portraits, expert: Expert, language: Language) -> View:
    team = library.team_of(expert)
    detail = expert_card(expert, portraits) | {
        "team": [member.look.title for member in team] if expert.look.team else [],
        "folder": expert.folder,
        "allow": expert.allow,
        "notes": [],
    }
    if expert.problem:
        return detail | {"text": "", "skills": []}
    role = compile_role(expert, team)
    if (expert.folder / "agent.cordis.yml").exists():
        detail["notes"] = [
            Text("agent.cordis.yml is kept, but not run.", "agent.cordis.yml 会被保留，但不会运行。")
        ]
    return detail | {
        "text": role.text,
        "skills": [{"name": skill.name, "description": skill.description} for skill in role.skills],
        "form": form_of(expert, language),
        "revision": revision_of(expert),
    }
