"""What all features share in the page."""

from playwright.sync_api import expect

from rig.repos import git


def test_dsh_still_has_every_part_that_we_use(open_app, repo):
    app = open_app(repo)
    expect(app.mode).to_be_visible()
    parts = app.page.evaluate(
        "import('/api/atelier/ui/shared/dsh.js').then((all) => Object.entries(all).map(([k, v]) => [k, !!v]))"
    )
    assert len(parts) > 20
    assert [name for name, present in parts if not present] == []


def test_ten_tabs_follow_a_change(open_app, repo):
    first = open_app(repo)
    expect(first.branch).to_have_text("main")
    others = [open_app(context=first.page.context) for _ in range(9)]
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
