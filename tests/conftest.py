import contextlib
import os
import re
import shutil
import signal
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import HealthCheck, settings
from playwright.sync_api import sync_playwright

from dsh_atelier.base import files
from dsh_atelier.base.paths import Home
from rig.dsh import Dsh, running
from rig.environment import DSH_CACHE, isolated, make_folder
from rig.model import Model
from rig.page import Opener, launch_chromium
from rig.repos import git, make_repo

RESULTS = Path(__file__).parent.parent / "test-results"
USERS_ENVIRONMENT = dict(os.environ)

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_sessionstart(session):
    # A shell's background job ignores Ctrl-C, and would pass that on to the commands that we interrupt.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if not hasattr(session.config, "workerinput"):
        shutil.rmtree(RESULTS, ignore_errors=True)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.failed and report.when == "call":
        folder = RESULTS / re.sub(r"\W+", "-", item.name)
        folder.mkdir(parents=True, exist_ok=True)
        for name, fixture in item.funcargs.items():
            if isinstance(fixture, Dsh):
                (folder / f"{name}.log").write_text("".join(fixture.output), encoding="utf-8")
        openers = [fixture for fixture in item.funcargs.values() if isinstance(fixture, Opener)]
        for number, app in enumerate(app for opener in openers for app in opener.opened):
            (folder / f"console-{number}.log").write_text("\n".join(app.errors), encoding="utf-8")
            if not app.page.is_closed():
                app.page.screenshot(path=folder / f"page-{number}.png")
    return report


@pytest.fixture(scope="session")
def run_folder():
    folder = make_folder()
    yield folder
    files.remove(folder)


@pytest.fixture
def folder(run_folder):
    path = run_folder / f"test-{len(list(run_folder.iterdir()))}"
    path.mkdir()
    return path


@pytest.fixture(autouse=True)
def home(folder):
    with mock.patch.dict(os.environ, isolated(folder / "user"), clear=True):
        yield Home.locate()


@pytest.fixture(scope="session")
def original_repo(run_folder):
    with mock.patch.dict(os.environ, isolated(run_folder / "original-user"), clear=True):
        original = make_repo(run_folder / "original")
    for sample in original.glob(".git/hooks/*.sample"):
        sample.unlink()
    return original


@pytest.fixture
def repo(folder, original_repo):
    """What `make_repo` makes, with one git call in place of nine."""
    copy = shutil.copytree(original_repo, folder / "shop", copy_function=shutil.copy)
    # The index holds the original's inodes and times.
    git(copy, "update-index", "--refresh")
    return copy


@pytest.fixture
def newest_git():
    """A PATH whose git is conda-forge's, for what older ones cannot do."""
    prefix = RESULTS.with_name(".tools") / "git"
    assert prefix.exists(), "scripts/test fetches it"
    return f"{prefix / 'bin'}{os.pathsep}{os.environ['PATH']}"


@pytest.fixture(scope="session")
def model():
    with Model() as server:
        yield server
        server.shutdown()


@pytest.fixture(scope="session")
def dsh(run_folder, model):
    """Shared between tests, each of which brings its own repository."""
    with running(run_folder / "shared-user", model) as shared:
        yield shared


@pytest.fixture
def own_dsh(folder, model):
    """Not yet started, on this test's own home."""
    own = Dsh(folder / "user", model)
    own.environment |= DSH_CACHE
    yield own
    own.stop()


@pytest.fixture
def chat(dsh, repo):
    return dsh.conversation(repo)


@pytest.fixture(scope="module")
def chromium(run_folder):
    # Playwright keeps its own Chromium in the real user's home.
    with mock.patch.dict(os.environ, USERS_ENVIRONMENT), sync_playwright() as playwright:
        browser = launch_chromium(playwright, isolated(run_folder / "browser-user"))
        yield browser
        browser.close()


@pytest.fixture
def open_app(chromium, own_dsh):
    """Starts DSH on a folder, as a user would, and opens its page."""

    def start(workspace):
        if own_dsh.process is None:
            own_dsh.start(*filter(None, [workspace]))

    with contextlib.closing(Opener(chromium, own_dsh, start)) as opener:
        yield opener


@pytest.fixture(scope="session")
def page_dsh(run_folder, model):
    """Shared between browser tests. It is not `dsh`, whose workspaces would crowd the page."""
    with running(run_folder / "page-user", model) as shared:
        yield shared


@pytest.fixture
def open_shared_app(chromium, page_dsh):
    """Like `open_app`, for a test that harms no process and undoes what it changes in DSH's home."""
    page_dsh.clear_sidebar()

    def add(workspace):
        if workspace:
            page_dsh.call("workspace/create", request={"path": str(workspace)})

    with contextlib.closing(Opener(chromium, page_dsh, add)) as opener:
        yield opener
