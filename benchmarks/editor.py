"""The editor beside the stock `code-server` command."""

import itertools
import subprocess
import threading
import time
from urllib.parse import quote

import psutil
from playwright.sync_api import sync_playwright
from timing import heading, medians, row, timed

from dsh_atelier.editor.server import free_port
from rig.dsh import Dsh
from rig.editor import RELEASE, Editor, configure
from rig.model import tool
from rig.page import App, launch_chromium
from rig.repos import make_repo

POLL_MEAN_WAIT_MS = 300


def run(folder, model):
    repo, dsh, port = make_repo(folder / "repo"), Dsh(folder / "user", model), free_port()
    configure(dsh)
    flags = f"--auth none --bind-addr 127.0.0.1:{port} --disable-telemetry --disable-update-check"
    command = [RELEASE / "bin/node", RELEASE / "share/code-server/out/node/entry.js", *flags.split()]
    stock = psutil.Popen(command, env=dsh.environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    heading("Editor")
    try:
        dsh.start(repo)
        with sync_playwright() as playwright, launch_chromium(playwright, dsh.environment) as browser:
            app, plain = App(browser.new_context(), dsh), browser.new_page()
            app.run()
            editor = Editor(app).open()
            editor.show("README.md")
            payload = f'[["openFile","vscode-remote://127.0.0.1:{port}{repo}/README.md"]]'
            url = f"http://127.0.0.1:{port}/?folder={quote(str(repo))}&payload={quote(payload)}"
            row(
                "Click to visible file, preloaded / warm page load",
                *medians(5, lambda: reveal(app, editor), lambda: load(plain, url)),
                0.1,
            )
            time.sleep(10)
            row("Server memory with one window", megabytes(editor.server()), megabytes(stock), 0.85, "MB")
            unseen = dsh.conversation(repo)
            on_screen, off_screen = medians(
                21, lambda: keystroke(editor, app.conversation), lambda: keystroke(editor, unseen)
            )
            name = "`editor_context` just after a keystroke / mean wait of a 600 ms poll"
            row(name, on_screen, POLL_MEAN_WAIT_MS, 0.1)
            row("The same, while DSH is not drawing that conversation", off_screen, POLL_MEAN_WAIT_MS, 0.1)
            files = itertools.cycle(["app/main.py", "README.md"])
            opening = timed(lambda: app.conversation.route("editor/reveal", path=next(files)))
            print(f"\n`editor/reveal`: {medians(9, opening)[0]:.0f} ms")
    finally:
        dsh.stop()
        for process in [*stock.children(recursive=True), stock]:
            process.terminate()


def megabytes(process):
    return sum(each.memory_info().rss for each in [process, *process.children(recursive=True)]) / 1e6


def load(page, url):
    page.goto("about:blank")
    time.sleep(2)
    start = time.perf_counter()
    page.goto(url)
    page.wait_for_function("document.querySelector('.view-lines')?.textContent.includes('hello')")
    return time.perf_counter() - start


def reveal(app, editor):
    """On a freshly loaded page, on which the editor has not been shown yet."""
    app.button("Exit fullscreen").click()
    app.button("Collapse right sidebar").click()
    app.page.reload()
    app.page.wait_for_timeout(7000)
    frame, button = (
        editor.element.element_handle().content_frame(),
        app.button("Open editor").element_handle(),
    )
    start = time.perf_counter()
    button.evaluate("button => button.click()")
    frame.wait_for_function(
        "innerWidth > 0 && document.querySelector('.view-lines')?.textContent.includes('hello')"
    )
    return time.perf_counter() - start


def keystroke(editor, conversation):
    """From the call to its result, by DSH's log. A result without the text counts as forever."""
    editor.lines.click()
    time.sleep(1)
    word = f"w{time.monotonic_ns()}"
    typed = threading.Event()
    script = conversation.send(lambda: typed.wait(30) and tool("editor_context"))
    script.asked.wait(30)
    editor.app.page.keyboard.insert_text(word)
    typed.set()
    conversation.wait()
    called, answered = (conversation.events(f"tool/{name}")[-1]["time"] for name in ("call", "result"))
    return (answered - called) / 1000 if word in script.results[0] else float("inf")
