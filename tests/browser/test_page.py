"""What all features share in the page."""

import json

from playwright.sync_api import expect

from rig.model import bash
from rig.packages import hand_written
from rig.repos import git, make_repo, put


def test_dsh_still_has_every_part_that_we_use(open_shared_app, repo):
    app = open_shared_app(repo)
    expect(app.mode).to_be_visible()
    parts = app.page.evaluate(
        "import('/api/atelier/ui/shared/dsh.js').then((all) => Object.entries(all).map(([k, v]) => [k, !!v]))"
    )
    assert len(parts) > 20
    assert [name for name, present in parts if not present] == []


def test_ten_tabs_follow_a_change(open_shared_app, repo):
    first = open_shared_app(repo)
    expect(first.branch).to_have_text("main")
    others = [open_shared_app(context=first.page.context) for _ in range(9)]
    for app in others:
        expect(app.branch).to_have_text("main")
    # It held the one connection that they share.
    first.page.close()
    git(repo, "switch", "-q", "feature")
    for app in others:
        expect(app.branch).to_have_text("feature")


def test_the_page_follows_changes_after_the_sidecar_is_killed(open_app, own_dsh, repo):
    app = open_app(repo)
    expect(app.branch).to_have_text("main")
    own_dsh.sidecar().kill()
    git(repo, "switch", "-q", "feature")
    expect(app.branch).to_have_text("feature")


def test_a_feature_is_switched_off_in_settings(open_app, repo):
    app = open_app(repo)
    expect(app.mode).to_be_visible()
    app.open_settings()
    switch = app.page.get_by_role("switch", name="Worktree mode")
    switch.click()
    expect(switch).not_to_be_checked()
    expect(app.mode).to_have_count(0)
    switch.click()
    expect(app.mode).to_have_count(1)


def test_without_a_key_the_page_opens_on_dshs_onboarding(open_app, own_dsh):
    del own_dsh.environment["DEEPSEEK_API_KEY"]
    expect(open_app().page.get_by_role("dialog")).to_contain_text("API")


def test_markup_and_shell_syntax_stay_text(open_app, own_dsh, folder):
    text = "<img/src=x/onerror=alert(1)>$(touch${IFS}ran)`touch${IFS}ran`;'\"&"
    name = text.replace("/", "|")
    repo = make_repo(folder / name)
    git(repo, "switch", "-qc", text)
    put(repo, {name: "carried"})
    role = f"<script>alert(1)</script> {{{{model}}}} {text}"
    hand_written(own_dsh.home / "experts", "odd", role, f"display_name: {json.dumps(text)}\n")
    app = open_app(repo)
    app.page.on("dialog", lambda dialog: app.errors.append(dialog.message))

    expect(app.branch).to_have_text(text)
    app.branch.click()
    expect(app.option(text).first).to_be_visible()
    app.page.keyboard.press("Escape")
    app.page.locator(".atelier-capsule button").click()
    app.option(text).click()
    expect(app.page.locator(".atelier-capsule")).to_contain_text(text)
    chat = app.conversation.arm(ref=text, new_branch=f"{text}2", carry=True)
    assert role in app.run(bash("git add -A && git commit -m Mine"), prompt=text).system()
    assert git(repo, "show", f"refs/heads/{text}2:{name}") == "carried"
    assert chat.state["mode"] == "active"

    app.open_settings("Experts")
    app.page.get_by_role("tab", name="My experts").click()
    app.page.locator(".atelier-cards > button").click()
    expect(app.page.locator(".atelier-detail pre")).to_contain_text(role)
    expect(app.page.locator("img[src^=x]")).to_have_count(0)
    assert not list(folder.rglob("ran"))
