"""A task space's life, beside the git commands that one would type instead."""

import itertools
import os
import subprocess
import time

from host import keep_alive, send
from playwright.sync_api import sync_playwright
from repositories import SIZES, generate
from timing import heading, medians, row, timed

from dsh_atelier.base import files
from rig import cli
from rig.dsh import Dsh
from rig.page import App, launch_chromium
from rig.repos import git, make_repo, put
from rig.waiting import eventually

# Resolves to the milliseconds until each of two things shows, and the longest gap between frames meanwhile.
WATCH = """async (button, texts) => {
  const start = performance.now()
  let last = start, gap = 0
  button.click()
  const times = []
  for (const text of texts) {
    while (!document.querySelector('.atelier-task, .atelier-tasks')?.textContent.includes(text)) {
      await new Promise(requestAnimationFrame)
      gap = Math.max(gap, performance.now() - last)
      last = performance.now()
    }
    times.push(performance.now() - start)
  }
  return [...times, gap].map(Math.round)
}"""
_numbers = itertools.count()


def run(folder, model):
    for name, rounds in (("medium", 7), ("large", 3)):
        repo, dsh = generate(folder / name / "repo", SIZES[name]), Dsh(folder / name / "user", model)
        put(repo, {".git/info/exclude": ".env\n", ".env": "KEY=1"})
        git(repo, "switch", "-qc", "near")
        edit(repo, 50)
        git(repo, "commit", "-qam", "Fifty files")
        git(repo, "switch", "-q", "main")
        settle(repo)
        heading(f"Task spaces: {SIZES[name]}")
        try:
            dsh.start(repo)
            creation(dsh, repo, rounds)
            landing(dsh, repo)
        finally:
            dsh.stop()
        files.remove(folder / name)
    pages(Dsh(folder / "pages", model), make_repo(folder / "small"))


def settle(top):
    """Git rereads files that are as new as its index."""
    time.sleep(1.1)
    git(top, "status")


def edit(top, count):
    for number in range(count):
        with (top / f"package{number % 40}/module{number // 40}/file{number}.py").open("a") as file:
            file.write(f"edit = {next(_numbers)}\n")


def plain_worktree(repo):
    path = repo.parent / f"plain-{next(_numbers)}"
    git(repo, "worktree", "add", "--detach", path)
    return path


def quiet():
    """What the last checkout left for the disk to do must not count against the next."""
    os.sync()
    time.sleep(0.3)


def creation(dsh, repo, rounds):
    def budget(megabytes):
        dsh.route("settings/update", feature="worktrees", changes={"spareMegabytes": megabytes})

    def with_spare(**request):
        budget(4000)
        chat = dsh.conversation(repo).arm(**request)
        # Waits for the one that arming began, and has it stand at `main`.
        time.sleep(0.3)
        assert cli.report("space", "warm", cwd=repo, env=dsh.environment)["ready"]
        time.sleep(1.2)
        quiet()
        seconds = send(chat)
        cli.report("space", "warm", cwd=repo, env=dsh.environment)
        return seconds

    def without_spare():
        budget(0)
        chat = dsh.conversation(repo).arm()
        eventually(lambda: not any(dsh.home.glob("Worktrees/.spares/*")), 120)
        quiet()
        return send(chat)

    def plain():
        quiet()
        return timed(lambda: plain_worktree(repo))()

    def local():
        chat = dsh.conversation(repo)
        quiet()
        return send(chat)

    same, near, none, unarmed, baseline = medians(
        rounds,
        with_spare,
        lambda: with_spare(ref="near", new_branch=f"task-{next(_numbers)}"),
        without_spare,
        local,
        plain,
    )
    row("Delay added to a send, with a spare / `git worktree add`", same - unarmed, baseline, 0.1)
    row("The same, on a new branch 50 files away", near - unarmed, baseline, 0.25)
    row("The same, without a spare", none - unarmed, baseline, 1.15)


def landing(dsh, repo):
    chat, theirs = dsh.conversation(repo), plain_worktree(repo)
    ours, space = chat.enter(), chat.state["space"]
    for top in (ours, theirs):
        edit(top, 50)
        settle(top)

    def ask(route):
        return timed(lambda: dsh.route(f"worktrees/{route}", space=space))()

    def shell(top, line):
        return timed(lambda: subprocess.run(line, shell=True, cwd=top, check=True, capture_output=True))()

    review = "git status; git diff --stat main; git log main..; git rev-list --count ..main"
    row(
        "Review of 50 files / `git status`, `diff`, `log`",
        *medians(7, lambda: ask("review"), lambda: shell(theirs, review)),
    )

    def then_undone(route):
        seconds = ask(route)
        ask("undo")
        settle(repo)
        return seconds

    def patch():
        seconds = shell(theirs, f"git add -AN; git diff --binary main | git -C '{repo}' apply")
        git(repo, "checkout", "-q", ".")
        settle(repo)
        return seconds

    row("Apply / `git diff`, `git apply`", *medians(3, lambda: then_undone("apply"), patch))

    def remove():
        ask("restore")
        quiet()
        return ask("remove")

    def plain_remove():
        path = plain_worktree(repo)
        quiet()
        return timed(lambda: git(repo, "worktree", "remove", path))()

    row("Remove, with its snapshot / `git worktree remove`", *medians(2, remove, plain_remove))


def pages(dsh, repo):
    for number in range(200):
        git(repo, "worktree", "add", "-q", "--detach", dsh.home / "Worktrees" / "small" / f"main-{number}")
    try:
        dsh.start(repo)
        keep_alive(dsh)("worktrees/tasks")
        with sync_playwright() as playwright, launch_chromium(playwright, dsh.environment) as browser:
            app = App(browser.new_context(), dsh)
            app.choose_mode("Worktree")
            app.run(prompt="The task")
            many = {f"many/{number}.txt": f"{number}\n" * 20 for number in range(5000)}
            put(app.conversation.path, many | {"big.log": os.urandom(25_000_000).hex()})
            shown, gap = app.button("Review task").evaluate(WATCH, ["Changes 5001"])
            print(f"\nTask tab, 5,000 files and one of 50 MB, ms: list {shown}, longest frame {gap}")
            rows, sizes, gap = app.button("Tasks", exact=True).evaluate(WATCH, ["main-199", " B"])
            print(f"Tasks page, 200 spaces, ms: rows {rows}, sizes {sizes}, longest frame {gap}")
    finally:
        dsh.stop()
