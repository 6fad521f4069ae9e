"""Temporary chats, as a person uses them."""

import json
from functools import partial

import pytest
from playwright.sync_api import expect

from rig import cli
from rig.model import write
from rig.repos import put
from rig.waiting import eventually

NEW = "**/api/atelier/tempchat/new"


def folders(dsh):
    return sorted((dsh.home / "scratch").iterdir())


@pytest.fixture
def open_shared_app(open_shared_app, page_dsh):
    """With no earlier test's chat."""

    def cleaned(name):
        return page_dsh.request("/dsh-temp-chat/clean", json.dumps({"name": name}).encode())[0] == 200

    for folder in page_dsh.home.glob("scratch/*"):
        # It is refused until DSH has noticed that the last test's tab is gone.
        eventually(partial(cleaned, folder.name))
    return open_shared_app


def start_chat(app):
    before = app.conversation.id
    app.button("Temporary chat", exact=True).click()
    eventually(lambda: app.conversation.id != before)
    expect(app.button("Temporary chat: Restricted")).to_be_visible()


def test_one_click_on_a_first_launch_from_the_collapsed_rail(open_app, own_dsh):
    app = open_app(locale="zh-CN")
    expect(app.input).to_be_editable()
    app.button("收起侧边栏").click()
    expect(app.page.locator(".atelier-sidebar-button")).to_have_text("")
    app.button("临时对话", exact=True).click()
    expect(app.button("临时对话: 受限")).to_be_visible()
    expect(app.input).to_be_focused()
    expect(app.button("选择工作区")).to_have_text("临时对话")
    chat = app.conversation
    app.page.reload()
    expect(app.button("临时对话: 受限")).to_be_visible()
    assert app.conversation.id == chat.id
    assert "bash" not in app.run().tools
    assert len(folders(own_dsh)) == 1


def test_a_pending_click_takes_no_second_and_yields_to_navigation(open_shared_app, page_dsh, repo):
    app = open_shared_app(repo)
    app.run(prompt="An earlier question")
    earlier = app.conversation.id
    app.button("New Session").last.click()
    held = []
    app.page.route(NEW, lambda route, _: held.append(route))
    button = app.button("Temporary chat", exact=True)
    button.dblclick()
    expect(button).to_have_attribute("aria-busy", "true")
    app.page.get_by_role("treeitem", name="An earlier question").click()
    held.pop().continue_()
    expect(button).to_have_attribute("aria-busy", "false")
    assert (held, len(folders(page_dsh)), app.conversation.id) == ([], 1, earlier)


def test_when_the_list_is_slow_the_same_chat_is_opened_on_retry(open_app, own_dsh, repo):
    app = open_app(repo)
    expect(app.mode).to_be_visible()
    # To the page this is a conversation that its list has not heard of yet.
    app.page.route(NEW, lambda route: route.fulfill(body=json.dumps({"sessionId": "session-late"})))
    app.button("Temporary chat", exact=True).click()
    expect(app.page.get_by_text("did not open")).to_be_visible()
    (own_dsh.home / "scratch").mkdir()
    own_dsh.conversation(own_dsh.home / "scratch", sessionId="session-late")
    app.page.route(NEW, lambda route: route.abort())
    app.button("Open the new chat").click()
    expect(app.button("Temporary chat: Restricted")).to_be_visible()
    assert app.conversation.id == "session-late"


def test_a_chat_is_kept_while_any_tab_shows_it(open_shared_app, page_dsh, repo):
    app = open_shared_app(repo)
    start_chat(app)
    app.run(prompt="A quick question")
    (folder,) = folders(page_dsh)
    second = open_shared_app(context=app.page.context)
    expect(second.button("Temporary chat: Restricted")).to_be_visible()
    start_chat(app)
    assert "open in a DSH tab" in cli.refusal("temp", "clean", folder.name, env=page_dsh.environment)
    assert page_dsh.request("/dsh-temp-chat/clean", json.dumps({"name": folder.name}).encode())[0] == 409
    second.page.close()
    eventually(lambda: cli.run("temp", "clean", folder.name, env=page_dsh.environment).returncode == 0)
    expect(app.page.get_by_role("treeitem", name="A quick question")).to_have_count(0)


def test_settings_lists_and_cleans_after_a_confirmation(open_shared_app, page_dsh, repo):
    put(
        page_dsh.home / "scratch",
        {f"tmp-20200101-0000{number:02}-abcdef/file": "x" * 1500 for number in range(25)},
    )
    app = open_shared_app(repo)
    start_chat(app)
    app.run(prompt="<b>On screen</b>")
    app.open_settings()
    rows = app.page.locator(".atelier-chats li")
    expect(rows.first).to_contain_text("<b>On screen</b>")
    expect(rows.nth(1)).to_contain_text("years ago")
    expect(rows.nth(1)).to_contain_text("1.5 kB")

    rows.nth(1).get_by_role("button", name="Clean").click()
    expect(app.page.get_by_text("DSH cannot delete a transcript")).to_be_visible()
    app.button("Cancel").click()
    assert len(folders(page_dsh)) == 26
    app.page.get_by_label("Select all (26)").check()
    app.button("Clean selected").click()
    app.page.get_by_role("dialog", name="Clean 26 chats?").get_by_role("button", name="Clean").click()
    expect(rows).to_have_count(1)
    expect(app.page.get_by_role("alert")).to_contain_text("open in a DSH tab")
    assert len(folders(page_dsh)) == 1


def test_continue_in_a_project(open_shared_app, page_dsh, repo):
    app = open_shared_app(repo)
    start_chat(app)
    app.run("Use a dictionary.", prompt="How do I count words?")
    (folder,) = folders(page_dsh)
    put(folder, {"notes.md": "mine"})
    app.button("Temporary chat: Restricted").click()
    app.page.get_by_role("menuitem", name="Continue in a project").click()
    app.page.get_by_role("radio", name="shop").check()
    app.button("Continue", exact=True).click()
    expect(app.mode).to_have_text("Local")
    expect(app.page.get_by_text("Use a dictionary.")).to_be_visible()
    app.run(write("count.py"))
    assert (repo / "count.py").exists()
    assert (repo / folder.name / "notes.md").read_text() == "mine"


def test_an_attached_text_file_reaches_the_model(open_shared_app, repo, folder):
    put(folder, {"error.log": "EACCES: 权限不足", "blob.bin": b"\0\1"})
    app = open_shared_app(repo)
    start_chat(app)
    app.page.locator("input[type=file]").set_input_files([folder / "error.log", folder / "blob.bin"])
    expect(app.button("Send message")).to_be_enabled()
    told = app.run().told()
    assert "EACCES: 权限不足" in told
    assert '"blob.bin" cannot be read' in told
