"""The real VS Code inside DSH's page."""

from pathlib import Path

from playwright.sync_api import expect

from dsh_atelier.base.paths import Home
from dsh_atelier.base.store import Store
from dsh_atelier.editor.settings import editor_settings
from rig.waiting import eventually

RELEASE = Path(__file__).parents[2] / ".tools" / "code-server"
OFFLINE = {"EXTENSIONS_GALLERY": "{}"}


def configure(dsh, **changes):
    """Before DSH starts: the release that `scripts/test` fetched, and nothing that goes online."""
    dsh.environment |= OFFLINE
    editor_settings(Store(Home(dsh.home))).update({"installPath": str(RELEASE), **changes})


class Editor:
    def __init__(self, app):
        self.app = app
        self.element = app.page.locator(".atelier-editor-frame")
        self.frame = app.page.frame_locator(".atelier-editor-frame")
        self.lines = self.frame.locator(".editor-group-container.active .view-lines").last

    def open(self):
        self.app.button("Open editor").click()
        return self.connected()

    def connected(self):
        expect(self.element).to_be_visible(timeout=60_000)
        # Asking more often takes the processor from the VS Code that we wait for.
        eventually(lambda: self.app.conversation.route("editor/health")["connected"], 60, every=0.25)
        return self

    def show(self, path, line=None):
        self.app.conversation.route("editor/reveal", path=path, line=line)
        expect(self.frame.locator(".tab.active").last).to_contain_text(Path(path).name)

    def type_at_top(self, text):
        self.lines.click()
        self.app.page.keyboard.press("Control+Home")
        self.app.page.keyboard.insert_text(text)

    def server(self):
        return eventually(lambda: self.app.dsh.find_process("server-main.js"))
