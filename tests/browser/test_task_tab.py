"""The Task tab and the Tasks page."""

from playwright.sync_api import expect

from rig.model import bash, write
from rig.repos import commit, git, numbered, put


def test_reviewing_landing_and_putting_away(open_app, repo, model):
    commit(repo, {"lines.txt": numbered(), ".gitignore": ".env\nnode_modules/\n"})
    put(
        repo,
        {".env": "KEY=1", ".dsh-atelier.yml": "setup: mkdir -p node_modules/x; echo '<b>installed</b>'\n"},
    )
    app = open_app(repo)
    page, tab, dialog = app.page, app.page.locator(".atelier-task"), app.page.get_by_role("dialog")
    app.choose_mode("Worktree")
    app.run(bash("sed -i s/^5$/agent/ lines.txt"), write("<img src=x>.txt"))
    path = app.conversation.path

    app.button("Review…").click()
    expect(dialog).to_contain_text("mkdir -p node_modules/x")
    app.button("Approve and run").click()
    expect(tab.get_by_role("log")).to_have_text("<b>installed</b>")
    expect(tab.locator(".atelier-names")).to_have_text(".env")

    tab.get_by_text("Changes 2").click()
    expect(tab).to_contain_text("<img src=x>.txt")
    app.button("lines.txt").press("Enter")
    expect(tab.locator('[data-kind="+"]')).to_contain_text("+agent")

    put(repo, {"lines.txt": numbered(line5="user")})
    app.button("Apply to main checkout").click()
    expect(tab.get_by_role("alert")).to_contain_text("lines.txt")
    settled = numbered(line5="both")
    script = model.script(
        bash("seq 30 | sed s/^5$/both/ > lines.txt"), prompt="conflict with the main checkout"
    )
    app.button("Have the agent resolve them").click()
    expect(page.locator("[data-chat-flow-kind=turn-tail]")).to_have_count(2)
    assert "in: lines.txt" in script.told()
    app.button("Apply to main checkout").click()
    expect(tab).to_contain_text("Applied 2 files")
    assert (repo / "lines.txt").read_text() == settled
    app.button("Undo apply").click()
    expect(tab).to_contain_text("Undid")
    assert (repo / "lines.txt").read_text() == numbered(line5="user")

    tab.get_by_text("Checkpoints").click()
    app.button("Before the first turn").click()
    app.button("Rewind files to here").click()
    expect(tab).to_contain_text("back as at checkpoint 0")
    assert (path / "lines.txt").read_text() == numbered()
    app.button("Undo rewind").click()

    app.button("Commit…").click()
    page.keyboard.type("Settle line five")
    page.keyboard.press("Control+Enter")
    expect(tab).to_contain_text("1 ahead of main")
    app.button("Merge…").click()
    dialog.get_by_label("Branch to merge into").fill("nowhere")
    app.button("Merge", exact=True).click()
    expect(dialog).to_contain_text("no local branch nowhere")
    dialog.get_by_label("Branch to merge into").fill("main")
    app.button("Merge", exact=True).click()
    expect(tab.locator("header").first).to_contain_text("Merged")
    assert git(repo, "log", "-1", "--format=%s") == "Settle line five"

    app.button("Tasks", exact=True).click()
    row = page.locator(".atelier-tasks li").first
    expect(row).to_contain_text("Merged")
    expect(row).to_contain_text("kB")
    app.button("Remove…").click()
    expect(dialog.locator(".atelier-names")).to_have_text([".env", "node_modules/"])
    app.button("Remove", exact=True).click()
    expect(row).to_contain_text("Removed")
    assert not path.exists()
    app.button("Restore").click()
    row.get_by_role("button", name="Open").click()
    expect(app.input).to_be_visible()
    assert (path / ".env").read_text() == "KEY=1"


def test_a_huge_change_stays_usable_and_dshs_own_views_are_labelled(open_app, repo):
    app = open_app(repo)
    tab = app.page.locator(".atelier-task")
    app.choose_mode("Worktree")
    app.run(write("note.txt"))
    label = "element => getComputedStyle(element, '::before').content"
    assert "Task tab" in app.page.locator("[data-changed-files]").evaluate(label)
    app.button("Open right sidebar").click()
    app.page.get_by_text("Workspace files").click()
    assert "main checkout" in app.page.locator("[data-files-state=tree]").evaluate(label)

    put(
        app.conversation.path,
        {f"many/{number}.txt": str(number) for number in range(5000)} | {"big.log": "a line\n" * 7_200_000},
    )
    app.button("Review task").click()
    expect(tab).to_contain_text("Changes 5002")
    expect(tab.locator("li")).to_have_count(100)
    app.button("big.log").click()
    expect(tab).to_contain_text("too large")
    tab.get_by_label("Filter files").fill("4999")
    expect(tab.locator("li")).to_have_count(1)
