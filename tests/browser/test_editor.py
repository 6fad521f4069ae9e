"""The editor, as a person uses it, and what the agent learns through it."""

import json
import socket
import urllib.error
import urllib.request
from urllib.parse import quote, urlsplit

import pytest
from playwright.sync_api import expect

from dsh_atelier.editor.settings import EditorSettings
from rig.dsh import running
from rig.editor import OFFLINE, RELEASE, Editor, configure
from rig.model import bash, tool, write
from rig.repos import commit, git, put
from rig.waiting import eventually, has_ended


@pytest.fixture(scope="module")
def page_dsh(run_folder, model):
    """These tests share a VS Code server too, which other tests' pages should not load."""
    with running(run_folder / "editor-user", model, **OFFLINE) as shared:
        yield shared


@pytest.fixture
def open_editor(open_app, own_dsh, repo):
    def open_editor(**settings):
        configure(own_dsh, **settings)
        return with_editor(open_app(repo))

    return open_editor


@pytest.fixture
def open_shared_editor(open_shared_app, page_dsh, repo):
    def open_shared_editor(**settings):
        reconfigure(page_dsh, **settings)
        return with_editor(open_shared_app(repo))

    return open_shared_editor


def reconfigure(dsh, **settings):
    """As for a first user, whose editor is not preloaded, whatever the test before has set."""
    first = EditorSettings(installPath=str(RELEASE), preload=False).model_dump(exclude={"port"})
    dsh.route("settings/update", feature="editor", changes=first | settings)


def with_editor(app):
    app.run()
    return app, Editor(app).open()


def status_of(url):
    try:
        return urllib.request.urlopen(url).status
    except urllib.error.HTTPError as error:
        return error.code


@pytest.mark.parametrize("serving", ["port", "mount"])
def test_the_agent_reads_what_is_typed_and_strangers_read_nothing(
    open_shared_editor, page_dsh, repo, folder, serving
):
    put(repo, {".env": "KEY=saved\n", "page.html": "<script>alert(1)</script>"})
    put(folder, {"elsewhere.txt": "x"})
    app, editor = open_shared_editor(serving=serving)
    expect(app.page.locator("[data-sidebar-right-panel=fullscreen]")).to_be_visible()
    for name, text in (
        (str(folder / "elsewhere.txt"), "OUTSIDE"),
        (".env", "HUNTER2"),
        ("README.md", "未保存 draft"),
    ):
        editor.show(name)
        editor.type_at_top(text)
    app.page.keyboard.press("Shift+Home")
    script = app.conversation.run(tool("editor_context"))
    assert "Active file: README.md, lines 1-1 selected:\n未保存 draft\n" in script.results[0]
    assert "未保存 drafthello" in script.results[0]
    assert "withheld" in script.results[0]
    assert not any(word in json.dumps(script.requests) for word in ("HUNTER2", "OUTSIDE", "elsewhere"))
    assert (repo / "README.md").read_text() == "hello\n"
    assert "not open" in page_dsh.conversation(page_dsh.home).run(tool("editor_context")).results[0]

    url = urlsplit(editor.element.evaluate("frame => frame.src"))
    resource = f"{url.path}vscode-remote-resource?path={quote(str(repo / 'page.html'))}"
    refusal = 403 if serving == "port" else 401
    assert [status_of(f"http://{url.netloc}{path}") for path in (url.path, resource)] == [refusal] * 2
    if serving == "mount":
        assert (
            page_dsh.browser.open(page_dsh.origin + resource).headers["content-security-policy"] == "sandbox"
        )
        assert page_dsh.request(url.path, None, {"origin": "http://127.0.0.1:1"})[0] == 403
        name = page_dsh.browser.open(f"{page_dsh.origin}/code-server/version").read().decode()
        with socket.create_connection((url.hostname, url.port)) as stranger:
            upgrade = f"Host: {url.netloc}\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n"
            stranger.sendall(f"GET /code-server/stable-{name} HTTP/1.1\r\n{upgrade}".encode())
            assert stranger.recv(12) == b"HTTP/1.1 401"


def test_diagnostics_diffs_and_new_errors(open_shared_editor, repo):
    commit(
        repo, {"app/old.py": "x: int = 'old'\n", "sum.ts": "export const n: number = 1\n", "notes.rs": "fn"}
    )
    app, editor = open_shared_editor(fullscreenOnOpen=False)
    editor.show("app/old.py")
    expect(editor.frame.locator(".squiggly-error")).to_have_count(1)
    app.input.click()
    script = app.conversation.run(
        tool("editor_diagnostics"),
        tool("editor_diagnostics", path="sum.ts"),
        tool("editor_diagnostics", path="notes.rs"),
        tool("read", file_path="sum.ts"),
        tool("edit", file_path="sum.ts", old_string="1", new_string="'one'"),
        tool("read", file_path="app/old.py"),
        tool("edit", file_path="app/old.py", old_string="x:", new_string="print(missing)\nx:"),
        tool("read", file_path="README.md"),
        write("README.md", "goodbye\n"),
    )
    assert "app/old.py:1:10 error" in script.results[0]
    assert (script.results[1], "notes.rs: not checked" in script.results[2]) == ("sum.ts: clean", True)
    _, in_script, in_python = script.told(-1).split("Your edit caused new errors:")
    assert "sum.ts:1:14 error: Type 'string' is not assignable" in in_script
    assert ("`missing`" in in_python, "old" in in_python.replace("old.py", "")) == (True, False)
    diff = editor.frame.locator(".monaco-diff-editor")
    expect(diff).to_contain_text("goodbye")
    expect(diff).to_contain_text("hello")
    expect(app.input).to_be_focused()

    editor.show("notes.rs")
    editor.type_at_top("before ")
    app.conversation.run(write("late.txt"))
    expect(editor.frame.get_by_role("tab", name="late.txt (DSH)")).to_be_visible()
    app.page.keyboard.insert_text("after ")
    expect(editor.lines).to_contain_text("before after fn")


def test_asking_from_the_editor_and_approving_in_the_dialog(open_shared_editor, repo, model):
    app, editor = open_shared_editor()
    editor.show("app/main.py")
    editor.type_at_top("unsaved = 1; ")
    app.page.keyboard.press("Shift+Home")
    app.page.keyboard.press("Control+Alt+K")
    dialog = app.page.get_by_role("dialog", name="Ask DSH")
    expect(dialog).to_contain_text("app/main.py:1")
    before = dialog.bounding_box()
    dialog.get_by_text("Ask DSH").drag_to(
        app.page.locator("body"), target_position={"x": 400, "y": 200}, force=True
    )
    assert dialog.bounding_box()["x"] < before["x"]

    steps = [tool("read", file_path="app/main.py"), *[write("app/main.py", "print(2)\n")] * 2]
    script = model.script(*steps, "It is **done**.", prompt="Simplify this")
    dialog.get_by_role("textbox").fill(script.prompt)
    app.page.keyboard.press("Enter")
    expect(dialog.get_by_role("alert")).to_contain_text("has unsaved edits")
    expect(dialog.get_by_role("alert")).to_contain_text("print(2)")
    dialog.get_by_role("button", name="Reject").click()
    eventually(lambda: len(script.requests) == 3)
    assert (repo / "app/main.py").read_text() == "print(1)\n"
    dialog.get_by_role("button", name="Allow once").click()
    expect(dialog.locator("strong", has_text="done")).to_be_visible()
    assert "app/main.py:1 (unsaved)\n```python\nunsaved = 1; \n```" in script.told()
    assert (repo / "app/main.py").read_text() == "print(2)\n"

    dialog.get_by_role("button", name="Close").click()
    app.page.get_by_role("button", name="Exit fullscreen").click()
    app.conversation.command("/permission danger-full-access")
    refused = app.run(write("app/main.py", "print(3)\n"))
    assert "save or discard" in refused.results[0]


def test_one_frame_follows_the_working_directory_and_loses_no_edit(open_editor, own_dsh, repo):
    app, editor = open_editor(fullscreenOnOpen=False)
    chat, server = app.conversation, editor.server()
    editor.element.evaluate("frame => { window.loads = 0; frame.onload = () => window.loads++ }")
    app.run("See [main](app/main.py#L1).")
    app.page.locator("[data-chat-flow-kind]").get_by_text("main", exact=True).click()
    expect(editor.lines).to_contain_text("print(1)")
    app.button("Collapse right sidebar").click()
    expect(editor.element).to_be_hidden()
    editor.open()
    assert app.page.evaluate("window.loads") == 0

    editor.type_at_top("typed_a_moment_before = ")
    chat.command("/worktree feature")
    chat.run()
    expect(editor.frame.get_by_role("treeitem", name="feature.txt")).to_be_visible(timeout=60_000)
    app.input.click()
    chat.command("/local")
    restored = editor.lines.get_by_text("typed_a_moment_before")
    eventually(lambda: app.page.keyboard.type("x") or restored.is_visible(), 60)
    expect(app.input).to_be_focused()
    expect(editor.lines).to_have_text("typed_a_moment_before = print(1)", timeout=2000)
    assert editor.server() == server

    editor.connected()
    family = server.children(recursive=True)
    server.kill()
    eventually(lambda: own_dsh.find_process("server-main.js") not in (None, server))
    eventually(lambda: app.page.evaluate("window.loads") == 3, 60)
    expect(editor.connected().lines).to_contain_text("typed_a_moment_before")
    family += [editor.server(), *editor.server().children(recursive=True)]
    own_dsh.kill_sidecar_for_good()
    eventually(lambda: all(map(has_ended, family)))


def test_it_is_preloaded_only_for_those_who_used_it_and_runs_nothing_of_the_repositorys(
    open_app, own_dsh, repo, folder
):
    task = {
        "label": "x",
        "type": "shell",
        "command": f"touch {folder}/ran",
        "runOptions": {"runOn": "folderOpen"},
    }
    settings = {"task.allowAutomaticTasks": "on", "security.workspace.trust.enabled": False}
    put(
        repo,
        {
            ".vscode/tasks.json": json.dumps({"version": "2.0.0", "tasks": [task]}),
            ".vscode/settings.json": json.dumps(settings),
        },
    )
    configure(own_dsh)
    app = open_app(repo)
    app.run(bash("true"))
    git(repo, "config", "core.fsmonitor", f"touch {folder}/ran; false")
    assert app.conversation.route("editor/address", preloading=True) is None
    assert own_dsh.find_process("server-main.js") is None

    editor = Editor(app).open()
    expect(editor.frame.locator(".statusbar").get_by_text("Restricted Mode")).to_be_visible()
    expect(editor.element).to_be_focused()
    editor.show("README.md")
    app.page.get_by_role("button", name="Exit fullscreen").click()
    app.button("Collapse right sidebar").click()
    app.page.reload()
    expect(editor.element).to_have_count(1)
    expect(editor.element).to_be_hidden()
    editor.open()
    expect(editor.lines).to_contain_text("hello")
    assert not (folder / "ran").exists()


def test_a_failed_start_says_why_and_can_be_retried(open_app, own_dsh, repo):
    with socket.create_server(("127.0.0.1", 0)) as rival:
        configure(own_dsh, port=rival.getsockname()[1])
        app = open_app(repo)
        app.run()
        app.button("Open editor").click()
        expect(app.page.get_by_role("alert")).to_contain_text("is in use")
    app.button("Retry").click()
    Editor(app).connected()


def test_a_link_opens_in_its_own_page_and_switching_off_stops_the_server(open_editor, open_app, own_dsh):
    app, editor = open_editor(fullscreenOnOpen=False)
    other = Editor(open_app(context=app.page.context))
    other.frame.get_by_role("treeitem", name="README.md").click(timeout=60_000)
    expect(other.lines).to_contain_text("hello")
    app.run("See [main](app/main.py#L1).")
    app.page.locator("[data-chat-flow-kind]").get_by_text("main", exact=True).click()
    expect(editor.lines).to_contain_text("print(1)")

    server = editor.server()
    own_dsh.route("settings/update", feature="editor", changes={"installPath": "~/wrong"})
    expect(app.page.get_by_role("alert")).to_contain_text("holds no code-server")
    expect(editor.element).to_be_hidden()
    assert server.is_running()
    own_dsh.route("settings/update", feature="editor", changes={"enabled": False})
    expect(editor.element).to_have_count(0)
    eventually(lambda: not server.is_running())


def test_produced_and_delivered_files_open_as_the_task_space_has_them(open_shared_app, page_dsh, repo):
    reconfigure(page_dsh, fullscreenOnOpen=False)
    app = open_shared_app(repo)
    app.choose_mode("Worktree")
    app.run(
        bash("echo delivered = 1 > app/main.py"),
        tool("present", files=[{"path": "app/main.py"}]),
        write("made.py", "produced = 1\n"),
        "See `made.py`.",
    )
    app.page.locator("[data-presented-file]").click()
    editor = Editor(app).connected()
    expect(editor.lines).to_contain_text("delivered = 1")
    app.page.locator("[data-chat-flow-kind] code").get_by_text("made.py").click()
    expect(editor.lines).to_contain_text("produced = 1")
