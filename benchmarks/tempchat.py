"""Temporary chats through the page, the routes and the command."""

import subprocess
import time

from playwright.sync_api import sync_playwright
from timing import heading, medians, row, timed

from rig import cli
from rig.dsh import Dsh
from rig.page import App, launch_chromium
from rig.repos import make_repo, put

FOLDERS = 2000
CLICK_TO_INPUT = """async (button) => {
  const shown = () => document.querySelector('[data-conversation-session]')?.dataset.conversationSession
  const before = shown()
  const start = performance.now()
  button.click()
  const focused = () => document.activeElement.matches('[data-composer-input][contenteditable=true]')
  while (shown() === before || !focused()) {
    if (performance.now() - start > 20000) throw new Error('no focused input')
    await new Promise(requestAnimationFrame)
  }
  return (performance.now() - start) / 1000
}"""


def run(folder, model):
    repo = make_repo(folder / "repo")
    empty, crowded = Dsh(folder / "empty", model), Dsh(folder / "crowded", model)
    for number in range(FOLDERS):
        put(crowded.home / "scratch" / f"tmp-20260101-000000-{number:06}", {f"f{n}": "x" for n in range(10)})
    heading("Temporary chats")
    try:
        for dsh in (empty, crowded):
            dsh.start(repo)
        row("Click to focused input / DSH's New Session", *click(empty), 1.2)
        row(
            f"Create with {FOLDERS:,} folders / with none",
            *medians(30, *(create(dsh) for dsh in (crowded, empty))),
            1,
        )
        du = timed(
            lambda: subprocess.run(["du", "-d1", crowded.home / "scratch"], capture_output=True, check=True)
        )
        row(
            "List without sizes, route / `du`",
            *medians(10, timed(lambda: crowded.route("tempchat/list")), du),
        )
        row(
            "`status`, with sizes / `du`",
            *medians(10, timed(lambda: crowded.request("/dsh-temp-chat/status")), du),
        )
        listing = timed(lambda: cli.report("temp", "list", env=crowded.environment))
        row("`temp list` / `du`", *medians(10, listing, du))
    finally:
        for dsh in (empty, crowded):
            dsh.stop()


def create(dsh):
    def measure():
        # What the last creation set off in the background must not count against this one.
        time.sleep(0.2)
        return timed(dsh.temporary_chat)()

    return measure


def click(dsh):
    with sync_playwright() as playwright, launch_chromium(playwright, dsh.environment) as browser:
        app = App(browser.new_context(), dsh)
        app.run(prompt="A project conversation")

        def measure(button):
            app.page.get_by_role("treeitem", name="A project conversation").click()
            app.page.wait_for_timeout(500)
            return button.evaluate(CLICK_TO_INPUT)

        buttons = app.button("Temporary chat", exact=True), app.button("New Session").last
        return medians(20, *(lambda button=button: measure(button) for button in buttons))
