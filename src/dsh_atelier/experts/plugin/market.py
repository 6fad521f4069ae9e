"""The market's routes."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Callable
from typing import Annotated, TypeVar

from pydantic import Field

from dsh_atelier.base.errors import AtelierError
from dsh_atelier.base.tasks import Progress, Report, in_background, uninterrupted
from dsh_atelier.base.watch import FolderWatcher
from dsh_atelier.experts import avatars, sources, views
from dsh_atelier.experts.catalog import with_teams
from dsh_atelier.experts.install import Outcome, Resolution, install
from dsh_atelier.experts.market import Market, State
from dsh_atelier.experts.plugin.shared import Shared
from dsh_atelier.host.plugin import Plugin

Result = TypeVar("Result")
Query = Annotated[str, Field(max_length=200)]


class _Desk:
    """One piece of market work at a time, off the event loop, with its progress on the page."""

    def __init__(self, shared: Shared) -> None:
        self.market = Market(shared.library)
        self.progress: Progress | None = None
        self._shared = shared
        self._lock = asyncio.Lock()
        self._watcher = FolderWatcher(self._sources_changed)
        self._changed_deep = self._stirred = False
        self._watched: object = None

    @contextlib.asynccontextmanager
    async def reporting(self) -> AsyncIterator[Report]:
        loop = asyncio.get_running_loop()
        reported = time.monotonic()

        def report(progress: Progress | None) -> None:
            nonlocal reported
            # Quick work shows none, and long work does not flood the page.
            if progress != self.progress and (
                not progress or not progress.percent or time.monotonic() - reported > 0.1
            ):
                self.progress, reported = progress, time.monotonic()
                loop.call_soon_threadsafe(self._shared.dsh.refresh, "experts/progress")

        try:
            yield report
        finally:
            report(None)

    async def work(self, job: Callable[[Report], Result], *, rescan: bool = False) -> Result:
        def run(report: Report) -> Result:
            if self._changed_deep:
                self._changed_deep = False
                self.market.forget_updates()
            self.market.refresh(report, everything=rescan)
            return job(report)

        async with self._lock, self.reporting() as report:
            result = await uninterrupted(asyncio.to_thread(run, report))
        if self._watched is not self.market.offers or self._stirred:
            self._watched, self._stirred = self.market.offers, False
            in_background(asyncio.to_thread(self._watch))
        return result

    def _watch(self) -> None:
        self._shared.watch_roots()
        for found in self.market.found:
            if found.source.kind != "git":
                self._watcher.watch_tree(found.source.folder)

    def _sources_changed(self) -> None:
        self._changed_deep = self._stirred = True
        self.announce()

    def announce(self) -> None:
        for route in ("market", "sources", "offer"):
            self._shared.dsh.refresh(f"experts/{route}")


def add_market_routes(plugin: Plugin, shared: Shared) -> None:
    desk, library, portraits = _Desk(shared), shared.library, shared.portraits
    market = desk.market

    @plugin.route("market")
    async def cards(
        query: Query = "", category: Query = "", state: State | None = None, page: int = 0
    ) -> views.View:
        return await desk.work(lambda _: views.market_page(market, portraits, query, category, state, page))

    @plugin.route("offer")
    async def offer(key: str) -> views.View:
        return await desk.work(lambda _: views.offer_detail(market, library, portraits, market.offer(key)))

    @plugin.route("avatar")
    async def avatar(token: str) -> str | None:
        return await asyncio.to_thread(
            avatars.thumbnail, portraits.files(token), library.home.state / "thumbnails"
        )

    @plugin.route("progress")
    async def progress() -> Progress | None:
        return desk.progress

    @plugin.route("install")
    async def install_offer(key: str, update: bool = False, resolution: Resolution | None = None) -> Outcome:
        def job(report: Report) -> Outcome:
            (group,) = with_teams([market.offer(key)], market.offers)
            return install(library, group, shared.dsh.language, report, update=update, resolution=resolution)

        outcome = await desk.work(job)
        await shared.changed()
        return outcome

    @plugin.route("sources")
    async def source_list() -> list[views.View]:
        return await desk.work(lambda _: views.source_list(market))

    @plugin.route("add-source")
    async def add_source(address: Annotated[str, Field(max_length=2000)]) -> None:
        async with desk.reporting() as report:
            await sources.add_source(library, address, report)
        desk.announce()

    @plugin.route("remove-source")
    async def remove_source(address: str) -> None:
        await asyncio.to_thread(sources.remove_source, library, address)
        desk.announce()

    @plugin.route("rescan")
    async def rescan() -> None:
        failures = []
        async with desk.reporting() as report:
            for source in (source for source in sources.list_sources(library) if source.kind == "git"):
                try:
                    await sources.fetch(source, report)
                except AtelierError as error:
                    failures.append(error)
        await desk.work(lambda _: None, rescan=True)
        desk.announce()
        if failures:
            raise failures[0]
