"""Worktree mode through its routes and its page."""

import itertools
import subprocess
import time
from functools import partial

from host import keep_alive
from playwright.sync_api import sync_playwright
from repositories import SIZES, generate
from timing import heading, medians, row, timed

from rig.dsh import Dsh
from rig.page import App, launch_chromium
from rig.repos import git

# Each resolves to the milliseconds until the frame that shows the result.
OPEN_MENU = """async () => {
  const start = performance.now()
  document.querySelectorAll('.atelier-worktree-chips .atelier-chip')[1].click()
  while (!document.querySelector('[role=option][title^=new-]')) await new Promise(requestAnimationFrame)
  return performance.now() - start
}"""
TYPE = """async (text) => {
  const start = performance.now()
  document.execCommand('selectAll')
  document.execCommand('insertText', false, text)
  await new Promise(requestAnimationFrame)
  return performance.now() - start
}"""
SCROLL = """async () => {
  const start = performance.now()
  document.querySelector('.atelier-scroller').scrollBy(0, 600)
  await new Promise(requestAnimationFrame)
  return performance.now() - start
}"""


def run(folder, model):
    for name, size in SIZES.items():
        repo = generate(folder / name / "repo", size)
        # Git rereads files that are as new as its index, which would slow the baseline.
        time.sleep(2.1)
        git(repo, "status")
        dsh = Dsh(folder / name / "user", model)
        heading(str(size))
        try:
            dsh.start(repo)
            branch_list(dsh, repo, None if name == "small" else 0.1)
            page = branch_menu(dsh)
            print(f"\n{page}")
        finally:
            dsh.stop()


def original_status(repo):
    git(repo, "rev-parse", "--is-inside-work-tree")
    together = (
        "rev-parse --show-toplevel",
        "worktree list --porcelain",
        "symbolic-ref --short HEAD",
        "rev-list --count HEAD",
        "status --porcelain",
    )
    for process in [
        subprocess.Popen(["git", "-C", repo, *line.split()], stdout=subprocess.PIPE) for line in together
    ]:
        process.communicate()


def original_branch_list(repo):
    original_status(repo)
    for refs in ("refs/heads", "refs/remotes"):
        git(repo, "for-each-ref", "--format=%(refname)", refs)


def branch_list(dsh, repo, target):
    ask = partial(keep_alive(dsh), conversation=dsh.conversation(repo).id)
    names = itertools.count()

    def after_a_change():
        git(repo, "branch", f"new-{next(names)}")
        return timed(lambda: ask("worktrees/branches"))()

    baseline = timed(lambda: original_branch_list(repo))
    row("Branch list, route", *medians(40, timed(lambda: ask("worktrees/branches")), baseline), target)
    row("The same, just after a branch was made", *medians(40, after_a_change, baseline))
    row(
        "Chip state, route",
        *medians(40, timed(lambda: ask("worktrees/state")), timed(lambda: original_status(repo))),
    )


def branch_menu(dsh):
    with sync_playwright() as playwright, launch_chromium(playwright, dsh.environment) as browser:
        app = App(browser.new_context(), dsh)
        app.branch.wait_for()

        def open_menu():
            app.page.keyboard.press("Escape")
            app.page.wait_for_timeout(300)
            return app.page.evaluate(OPEN_MENU) / 1000

        (opening,) = medians(15, open_menu)
        (scrolling,) = medians(40, lambda: app.page.evaluate(SCROLL) / 1000)
        queries = itertools.cycle(["t", "topic 1", "team1", "9"])
        (typing,) = medians(40, lambda: app.page.evaluate(TYPE, next(queries)) / 1000)
    return f"Menu, ms to the next frame: open {opening:.0f}, scroll {scrolling:.0f}, key {typing:.0f}"
