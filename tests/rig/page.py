"""DSH's page in Chromium, used as a person would."""

import shutil

from playwright.sync_api import expect

from rig.dsh import Conversation

expect.set_options(timeout=20_000)

# VS Code's highlighter says this now and then on a busy machine, with no address to tell it by.
_VS_CODES_OWN = "No TM Grammar registered for this language."


def launch_chromium(playwright, environment):
    return playwright.chromium.launch(
        executable_path=shutil.which("chromium-headless-shell") or shutil.which("chromium"),
        args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
        env=environment,
    )


class App:
    def __init__(self, context, dsh):
        self.dsh = dsh
        self.page = context.new_page()
        self.errors = []
        self.page.on("pageerror", self._note_uncaught)
        self.page.on("console", self._note)
        self.page.goto(dsh.url)
        self.input = self.page.locator("[data-composer-input][contenteditable=true]")

    def _note_uncaught(self, error):
        if str(error) != _VS_CODES_OWN:
            self.errors.append(str(error))

    def _note(self, message):
        # The browser logs every refused request, and tests make some on purpose.
        # VS Code's own complaints, such as of a missing signing library, are not ours.
        if (
            message.type == "error"
            and "/static/out/" not in message.location["url"]
            and not message.text.startswith(("Failed to load resource", "WebSocket", "A bad HTTP response"))
            and message.text != _VS_CODES_OWN
        ):
            self.errors.append(message.text)

    def button(self, name, **options):
        return self.page.get_by_role("button", name=name, **options)

    def option(self, name, **options):
        return self.page.get_by_role("option", name=name, **options)

    @property
    def mode(self):
        return self.page.locator(".atelier-worktree-chips .atelier-chip").first

    @property
    def branch(self):
        return self.page.locator(".atelier-worktree-chips .atelier-chip").nth(1)

    @property
    def notice(self):
        return self.page.locator(".atelier-notice")

    @property
    def conversation(self):
        holder = self.page.locator("[data-conversation-session]")
        return Conversation(self.dsh, holder.get_attribute("data-conversation-session"))

    def open_settings(self, section="Atelier"):
        self.button("Account menu").click()
        self.page.get_by_role("menuitem", name="Settings").click()
        self.page.get_by_role("dialog").get_by_role("button", name=section, exact=True).click()

    def choose_mode(self, name):
        self.mode.click()
        self.page.get_by_role("menuitem", name=name).click()
        expect(self.mode).to_contain_text(name)

    def send(self, *steps, prompt=None):
        script = self.dsh.model.script(*steps, prompt=prompt)
        self.input.fill(script.prompt)
        self.input.press("Enter")
        return script

    def run(self, *steps, prompt=None):
        finished = self.page.locator("[data-chat-flow-kind=turn-tail]")
        before = finished.count()
        script = self.send(*steps, prompt=prompt)
        expect(finished).to_have_count(before + 1)
        return script


class Opener:
    """Opens pages of one DSH. Closing it fails the test if any of them logged an error."""

    def __init__(self, chromium, dsh, prepare):
        self._chromium, self._dsh, self._prepare = chromium, dsh, prepare
        self.opened = []

    def __call__(self, workspace=None, *, context=None, locale="en-US"):
        self._prepare(workspace)
        context = context or self._chromium.new_context(
            locale=locale,
            viewport={"width": 1280, "height": 800},
            permissions=["clipboard-read", "clipboard-write"],
        )
        self.opened.append(App(context, self._dsh))
        return self.opened[-1]

    def close(self):
        errors = [error for app in self.opened for error in app.errors]
        for context in {app.page.context for app in self.opened}:
            context.close()
        assert not errors, errors
