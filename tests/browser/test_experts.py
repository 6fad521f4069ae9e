"""Experts, as a person uses them."""

import threading

import pytest
from playwright.sync_api import expect

from dsh_atelier.base import files
from rig.packages import hand_written, single, team
from rig.repos import put


@pytest.fixture
def experts(page_dsh):
    """The shared DSH's folder of experts, which other tests expect to be empty."""
    yield page_dsh.home / "experts"
    files.remove(page_dsh.home / "experts")


def capsule(app):
    return app.page.locator(".atelier-capsule button")


def test_from_an_empty_market_to_a_conversation_with_a_team(open_app, repo, folder):
    app = open_app(repo)
    app.open_settings("Experts")
    app.button("Add a source").click()
    address = app.page.get_by_role("textbox", name="Add a source")
    address.fill(str(folder / "source"))
    address.press("Enter")
    expect(app.page.get_by_role("listitem").filter(has_text=str(folder / "source"))).to_contain_text(
        "as soon as it appears"
    )
    app.page.get_by_role("tab", name="Market").click()
    expect(app.page.get_by_text("No packages were found")).to_be_visible()
    team(folder / "source")
    single(folder / "source", "tutor", profession="<img src=x> Tutor")

    cards = app.page.locator(".atelier-cards > button")
    expect(cards).to_have_count(4)
    expect(cards.last).to_contain_text("<img src=x> Tutor")
    app.page.get_by_placeholder("Search experts").fill("yjzb")
    expect(cards).to_have_count(1)
    expect(cards.locator("img")).to_have_js_property("naturalWidth", 96)
    cards.click()
    shown = app.page.locator(".atelier-detail pre").text_content()
    app.button("Install the team").click()
    expect(app.page.locator(".atelier-detail")).to_contain_text("Installed")
    app.page.keyboard.press("Escape")

    capsule(app).click()
    app.page.keyboard.type("chief")
    app.page.keyboard.press("Enter")
    expect(capsule(app)).to_have_text("Chief Editor")
    app.button("Research the tea market").click()
    expect(app.input).to_have_text("Research the tea market")
    assert shown in app.run().system()
    expect(app.button("Research the tea market")).to_have_count(0)


def test_the_capsule_follows_the_disk_and_shows_a_queued_switch(open_shared_app, repo, experts):
    app = open_shared_app(repo, locale="zh-CN")
    capsule(app).click()
    expect(app.page.get_by_text("还没有专家")).to_be_visible()
    hand_written(experts, "tutor", extra="display_name: 导师\n")
    expect(app.option("导师")).to_be_visible()
    app.page.keyboard.press("Escape")

    answer = threading.Event()
    assert app.send(lambda: answer.wait(60) and "Uninterrupted.").asked.wait(30)
    capsule(app).click()
    app.option("导师").click()
    expect(capsule(app)).to_contain_text("排队中")
    answer.set()
    expect(app.page.get_by_text("Uninterrupted.")).to_be_visible()
    expect(capsule(app)).not_to_contain_text("排队中")
    assert "You are the tutor." in app.run().system()


def test_the_capsule_says_when_the_preset_drops_roles(open_shared_app, repo, experts):
    hand_written(experts, "tutor")
    app = open_shared_app(repo)
    expect(capsule(app)).to_be_visible()
    app.conversation.command("/expert tuter")
    expect(app.notice).to_contain_text("Did you mean: tutor?")
    capsule(app).click()
    app.option("tutor").click()
    expect(capsule(app)).to_contain_text("tutor")
    app.button("Standard mode").click()
    app.page.get_by_role("menuitem", name="Minimal").click()
    expect(capsule(app)).to_contain_text("role ignored")


def test_create_edit_duplicate_update_and_uninstall(open_app, repo, folder, home):
    source, root = folder / "user/.workbuddy/plugins/marketplaces/experts/plugins", home.root / "experts"
    single(source, "tutor")
    app = open_app(repo)
    app.open_settings("Experts")
    detail, role = app.page.locator(".atelier-detail"), app.page.get_by_role("textbox", name="Role")

    app.button("Create an expert").click()
    app.page.get_by_role("textbox", name="Name", exact=True).fill("翻译")
    role.fill("Translate {{text}}.")
    app.page.keyboard.press("Escape")
    app.open_settings("Experts")
    app.button("Create an expert").click()
    app.button("Save").click()
    expect(detail).to_contain_text("Translate {{text}}.")
    expect(app.button("Uninstall")).to_have_count(0)
    assert (root / "fan-yi/role.md").read_text() == "Translate {{text}}."

    app.button("Back").click()
    app.button("tutor").click()
    app.button("Install", exact=True).click()
    expect(detail).to_contain_text("Installed")
    app.button("Back").click()
    app.page.get_by_role("tab", name="My experts").click()
    app.button("tutor").click()
    app.button("Edit", exact=True).click()
    role.fill("My own words")
    app.button("Save").click()
    expect(detail).to_contain_text("My own words")
    app.button("Duplicate").click()
    app.button("Save").click()
    expect(detail).to_contain_text("tutor-copy")
    assert (root / "tutor-copy/skills/tutor-skill/SKILL.md").exists()

    app.button("Back").click()
    app.page.get_by_role("tab", name="Market").click()
    app.button("tutor").click()
    put(source / "tutor", {"agents/tutor.md": "The package's new words", "skills/tutor-skill/more.md": "x"})
    app.button("Update", exact=True).click()
    expect(app.page.get_by_text("tutor/role.md")).to_be_visible()
    app.button("Keep mine").click()
    expect(detail).to_contain_text("Installed")
    assert ((root / "tutor/role.md").read_text(), (root / "tutor/skills/tutor-skill/more.md").exists()) == (
        "My own words",
        True,
    )

    app.button("Uninstall").click()
    app.page.get_by_role("dialog", name="Uninstall tutor?").get_by_role("button", name="Uninstall").click()
    expect(detail).to_contain_text("Your earlier files are kept in")
    assert not (root / "tutor").exists()
