"""All features in one conversation."""

from playwright.sync_api import expect

from rig import cli
from rig.editor import Editor, configure
from rig.model import bash, tool, write
from rig.packages import single
from rig.repos import git
from rig.waiting import eventually


def test_a_days_work(open_app, own_dsh, repo, folder, model):
    single(folder / "source", "tutor")
    cli.report("experts", "install", folder / "source")
    configure(own_dsh, fullscreenOnOpen=False)
    app = open_app(repo)
    app.page.locator(".atelier-capsule button").click()
    app.option("tutor").click()
    app.choose_mode("Worktree")
    first = app.run(write("notes.md", "notes\n"), prompt="Tidy the shop")
    space = app.conversation.path
    assert "You are the tutor." in first.system()
    assert ((space / "notes.md").exists(), (repo / "notes.md").exists()) == (True, False)

    editor = Editor(app).open()
    expect(editor.frame.get_by_role("treeitem", name="notes.md")).to_be_visible()
    editor.show("app/main.py")
    editor.type_at_top("total = 1; ")
    app.page.keyboard.press("Shift+Home")
    app.page.keyboard.press("Control+Alt+K")
    ask = app.page.get_by_role("dialog", name="Ask DSH")
    steps = tool("read", file_path="app/main.py"), write("app/main.py", "print(2)\n"), "Rewritten."
    asked = model.script(*steps, prompt="Simplify this")
    ask.get_by_role("textbox").fill(asked.prompt)
    app.page.keyboard.press("Enter")
    ask.get_by_role("button", name="Allow once").click()
    expect(ask).to_contain_text("Rewritten.")
    assert "total = 1; " in asked.told()
    ask.get_by_role("button", name="Close").click()
    app.button("Review task").click()
    expect(app.page.locator(".atelier-task")).to_contain_text("Changes 2")

    assert not app.errors
    # VS Code backs an edit up a moment later. A person who left sooner would be asked to stay.
    backups = own_dsh.home / "atelier/editor/user/User/Backups"
    eventually(lambda: any(file.stat().st_size for file in backups.glob("*/*/*") if not file.suffix))
    app.page.close()
    own_dsh.restart()
    app = open_app()
    page, tab = app.page, app.page.locator(".atelier-task")
    page.get_by_role("treeitem", name="Tidy the shop").click()
    expect(Editor(app).open().frame.locator(".tab.dirty")).to_contain_text("main.py")
    app.button("Review task").click()
    app.button("app/main.py").click()
    expect(tab.locator('[data-kind="+"]')).to_contain_text("print(2)")
    app.button("Merge…").click()
    page.get_by_label("Commit message (optional)").fill("Tidy up")
    app.button("Merge", exact=True).click()
    expect(tab.locator("header").first).to_contain_text("Merged")
    assert (git(repo, "log", "-1", "--format=%s"), git(repo, "status", "--porcelain")) == ("Tidy up", "")
    assert (repo / "app/main.py").read_text() == "print(2)\n"

    app.button("Tasks", exact=True).click()
    app.button("Remove…").click()
    app.button("Remove", exact=True).click()
    row = page.locator(".atelier-tasks li")
    expect(row).to_contain_text("Removed")
    assert not space.exists()
    app.button("Restore").click()
    row.get_by_role("button", name="Open").click()
    expect(page.locator("[data-chat-flow-kind=turn-tail]")).to_have_count(2)
    later = app.run(bash(f"cat notes.md; touch {repo}/leak"))
    assert later.results[0].startswith("notes")
    assert "You are the tutor." in later.system()
    assert not (repo / "leak").exists()

    app.button("Temporary chat", exact=True).click()
    expect(app.button("Temporary chat: Restricted")).to_be_visible()
    aside = app.run(prompt="What is a monad?")
    assert "bash" not in aside.tools
    assert "You are the tutor." not in aside.system()
