"""Everything that the sources offer, kept between visits."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from dsh_atelier.base.errors import AtelierError, NotFoundError, explain
from dsh_atelier.base.tasks import Report
from dsh_atelier.base.text import Text
from dsh_atelier.experts.catalog import Offer, make_offers
from dsh_atelier.experts.compare import has_update
from dsh_atelier.experts.export import Exporter
from dsh_atelier.experts.installed import Expert
from dsh_atelier.experts.library import Library
from dsh_atelier.experts.package import Package
from dsh_atelier.experts.scan import Scan, Scanner
from dsh_atelier.experts.sources import Source, list_sources

State = Literal["available", "installed", "update", "broken"]
_NOTHING = Scan()


@dataclass(frozen=True)
class Found:
    source: Source
    scan: Scan
    problem: Text | None


class Market:
    def __init__(self, library: Library) -> None:
        self._library = library
        self._scanners: dict[Path, Scanner] = {}
        self._experts: list[Expert] = []
        self._updates: dict[Offer, bool] = {}
        self._exporter: tuple[Package, Exporter] | None = None
        self.found: list[Found] = []
        self.offers: list[Offer] = []

    def refresh(self, report: Report = lambda _: None, *, everything: bool = False) -> None:
        sources = list({source.folder: source for source in reversed(list_sources(self._library))}.values())[
            ::-1
        ]
        known = {} if everything else self._scanners
        self._scanners = {
            source.folder: known.get(source.folder) or Scanner(source.folder) for source in sources
        }
        found, experts = [self._scan(source, report) for source in sources], self._library.experts()
        if found != self.found or experts != self._experts:
            # One source may lie inside another.
            cards = {
                (card.package.tree.root, card.package.name, card.agent and card.agent.file): card
                for one in found
                for card in one.scan.cards
            }
            self.offers = make_offers(list(cards.values()), experts)
            self.forget_updates()
        self.found, self._experts = found, experts

    def forget_updates(self) -> None:
        """For a change deep in a package, where a scan does not look."""
        self._updates, self._exporter = {}, None

    def offer(self, expert_id: str) -> Offer:
        for offer in self.offers:
            if offer.id == expert_id:
                return offer
        raise NotFoundError(f"No source offers {expert_id}.", f"没有任何来源提供 {expert_id}。")

    def state(self, offer: Offer) -> State:
        if offer.installed is None:
            return "available"
        if offer.installed.problem:
            return "broken"
        if offer not in self._updates:
            if not self._exporter or self._exporter[0] is not offer.card.package:
                self._exporter = offer.card.package, Exporter(offer.card.package)
            try:
                self._updates[offer] = has_update(offer, self._exporter[1])
            except (AtelierError, OSError):
                # What is installed goes on working, and its details give the reason.
                self._updates[offer] = False
        return "update" if self._updates[offer] else "installed"

    def _scan(self, source: Source, report: Report) -> Found:
        try:
            return Found(source, self._scanners[source.folder].scan(report), None)
        except (AtelierError, OSError) as error:
            return Found(source, _NOTHING, explain(error))
