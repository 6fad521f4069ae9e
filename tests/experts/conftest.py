import pytest

from dsh_atelier.base.store import Store
from dsh_atelier.experts.catalog import choose, make_offers, offers_for_update
from dsh_atelier.experts.install import install
from dsh_atelier.experts.library import Library
from dsh_atelier.experts.scan import Scanner


@pytest.fixture
def source(folder):
    (folder / "source").mkdir()
    return folder / "source"


@pytest.fixture
def library(home):
    return Library(Store(home))


@pytest.fixture
def scan(source, library):
    """Each card by the id that it would get."""

    def scan(folder=source):
        found = Scanner(folder).scan()
        scan.warnings = "\n".join(warning.en for warning in found.warnings)
        scan.skills = {package.name: [skill.name for skill in package.skills] for package in found.packages}
        scan.offers = make_offers(found.cards, library.experts())
        return {offer.id: offer.card for offer in scan.offers if offer.card.agent}

    return scan


@pytest.fixture
def add(scan, source, library):
    def add(*ids, folder=source):
        scan(folder)
        for group in choose(scan.offers, list(ids), []):
            install(library, group, "en", lambda _: None)
        return library.root

    return add


@pytest.fixture
def update(library):
    def update(expert_id, resolution=None):
        offers = offers_for_update(library.get(expert_id), library.experts())
        return install(library, offers, "en", lambda _: None, update=True, resolution=resolution)

    return update
