"""The Task tab and the Tasks page."""

import re
from pathlib import Path

from playwright.sync_api import expect

from rig import cli
from rig.model import bash, write
from rig.repos import CheckoutGate, clone, commit, git, numbered, put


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
    expect(tab.locator('[data-kind="+"]')).to_have_text([re.compile(r"\+both$")])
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


def test_a_huge_change_stays_usable_and_dshs_own_views_are_labelled(open_shared_app, repo):
    app = open_shared_app(repo)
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
    app.button("Next").click()
    expect(tab).to_contain_text("2 / 51")
    expect(app.button("big.log")).to_have_count(0)
    tab.get_by_label("Filter files").fill("4999")
    expect(tab.locator("li")).to_have_count(1)


def test_a_landing_is_held_to_what_the_page_showed(open_shared_app, repo):
    commit(repo, {"lines.txt": numbered()})
    git(repo, "branch", "release")
    commit(repo, {"unreleased.txt": "x"}, "Not for the release")
    app = open_shared_app(repo)
    tab, dialog = app.page.locator(".atelier-task"), app.page.get_by_role("dialog")
    app.choose_mode("Worktree")
    app.run(write("seen.txt"))
    path = app.conversation.path
    app.button("Review task").click()
    expect(tab).to_contain_text("Changes 1")

    # The edit comes between the click and its arrival, so the page cannot have drawn it.
    app.page.route(
        "**/worktrees/apply", lambda route: (put(path, {"unseen.txt": "x"}), route.continue_()), times=1
    )
    app.button("Apply to main checkout").click()
    expect(tab.get_by_role("alert")).to_contain_text("changed since this review")
    expect(tab).to_contain_text("unseen.txt")
    assert git(repo, "status", "--porcelain") == ""

    app.button("Merge…").click()
    dialog.get_by_label("Commit message").fill("Typed once")
    commit(path, {"behind-the-dialog.txt": "x"})
    expect(dialog).to_contain_text("has changed since you opened this")
    expect(app.button("Merge", exact=True)).to_be_disabled()
    app.page.reload()
    app.button("Review task").click()
    app.button("Merge…").click()
    expect(dialog.get_by_label("Commit message")).to_have_value("Typed once")
    dialog.get_by_label("Branch to merge into").fill("release")
    expect(dialog).to_contain_text("release would get 1 commit, with changes to 1 file")
    expect(dialog).to_contain_text("A unreleased.txt")
    app.button("Merge", exact=True).click()
    expect(tab).to_contain_text("Merged into release")
    assert git(repo, "log", "-1", "--format=%s", "release") == "Typed once"
    app.button("Merge…").click()
    expect(dialog.get_by_label("Commit message")).to_have_value("")


def test_what_is_inherited_left_out_dropped_or_pushed_is_said(open_shared_app, repo, folder):
    git(repo, "remote", "add", "origin", clone(repo, folder / "remote.git", "--bare"))
    put(repo, {".git/info/exclude": "node_modules/\n"})
    app = open_shared_app(repo)
    tab, dialog = app.page.locator(".atelier-task"), app.page.get_by_role("dialog")
    expect(app.mode).to_be_visible()
    app.conversation.arm(ref="feature")
    app.run(bash("ln -s app node_modules; echo x > own.txt"))
    path = app.conversation.path
    app.button("Review task").click()
    expect(tab).to_contain_text("began on 1 commit that main lacks")
    expect(app.button("feature.txt")).to_contain_text("inherited")
    link = tab.get_by_role("listitem", name="node_modules")
    expect(link).to_contain_text("a link in place of an ignored folder")
    link.get_by_role("button", name="Ignore").click()
    expect(app.button(".gitignore")).to_be_visible()

    app.button("Apply to main checkout").click()
    app.button("Commit…").click()
    app.page.keyboard.type("Work")
    app.page.keyboard.press("Control+Enter")
    expect(tab).to_contain_text("Committed")
    app.button("More", exact=True).click()
    expect(app.page.get_by_role("menuitem", name="Undo the earlier apply")).to_be_visible()
    app.page.get_by_role("menuitem", name="Push").click()
    expect(tab).to_contain_text("Pushed feature")
    app.button("Undo commit").click()
    expect(dialog).to_contain_text("origin/feature has it already")
    dialog.get_by_role("button", name="Undo commit").click()
    expect(tab).to_contain_text("Undid the last commit")

    git(path, "reset", "-q", "--hard", "main")
    git(path, "clean", "-fdq")
    app.button("Refresh").click()
    expect(tab).to_contain_text("Apply takes it back")
    app.button("Apply to main checkout").click()
    expect(tab).to_contain_text("That takes back")
    assert git(repo, "status", "--porcelain") == ""


def test_a_cancel_and_a_failed_checkpoint_are_reported(open_shared_app, repo):
    app = open_shared_app(repo)
    tab, dialog = app.page.locator(".atelier-task"), app.page.get_by_role("dialog")
    app.choose_mode("Worktree")
    app.run(write("first.txt"))
    app.button("Review task").click()
    for hook, said in (
        ("pre-commit", "Cancelled. Nothing was changed."),
        ("post-commit", "too late to cancel"),
    ):
        gate = CheckoutGate(repo, hook)
        app.button("Commit…").click()
        dialog.get_by_label("Commit message").fill("Work")
        dialog.get_by_text("Run git hooks").click()
        app.button("Commit", exact=True).click()
        gate.reached()
        dialog.get_by_role("button", name="Cancel").click()
        expect(tab).to_contain_text(said)

    put(repo, {".git/info/attributes": "*.bad filter=broken\n"})
    git(repo, "config", "filter.broken.clean", "echo the filter broke >&2; exit 1")
    git(repo, "config", "filter.broken.required", "true")
    app.run(write("file.bad"))
    expect(app.notice).to_contain_text("No checkpoint could be taken")
    expect(app.notice).to_contain_text("the filter broke")
    app.run(bash("rm file.bad"))
    expect(app.page.get_by_text("No checkpoint could be taken")).to_have_count(0)


def test_spaces_follow_when_the_moved_repository_is_opened(open_app, repo):
    made = cli.report("space", "new", cwd=repo)
    put(Path(made["path"]), {"work.txt": "x"})
    app = open_app(repo.rename(repo.with_name("renamed")))
    expect(app.mode).to_be_visible()
    app.button("Tasks", exact=True).click()
    expect(app.page.locator(".atelier-tasks li")).to_contain_text("renamed · no branch · 1 file changed")
