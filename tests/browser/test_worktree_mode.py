"""Worktree mode, as a person uses it."""

import re
import subprocess

from playwright.sync_api import expect

from rig.model import bash, write
from rig.repos import CheckoutGate, break_checkouts, clone, commit, git, put, snapshot
from rig.waiting import eventually


def test_pick_a_branch_send_and_commit_in_isolation(open_shared_app, repo):
    app = open_shared_app(repo)
    expect(app.mode).to_have_text("Local")
    expect(app.branch).to_have_text("main")
    conversation, before = app.conversation, snapshot(repo)

    app.choose_mode("Worktree")
    app.branch.click()
    app.option("feature").click()
    expect(app.branch).to_have_text("feature")
    app.page.reload()
    expect(app.mode).to_have_text("Worktree")
    expect(app.branch).to_have_text("feature")
    assert snapshot(repo) == before

    app.run(
        write("cart.py"),
        write(repo / "cart.py"),
        bash(f"git add cart.py && git commit -m 'Add the cart'; touch {repo}/stray"),
        prompt="Add a cart",
    )
    space = conversation.path
    assert app.conversation.id == conversation.id
    assert git(repo, "show", "--name-only", "--format=%s", "feature").split("\n\n") == [
        "Add the cart",
        "cart.py",
    ]
    assert (git(repo, "branch", "--show-current"), snapshot(repo)["files"]) == ("main", before["files"])
    row = app.page.get_by_role("treeitem", name="Add a cart")
    expect(row.get_by_role("img", name="Worktree")).to_be_visible()

    app.branch.click()
    app.page.get_by_role("menuitem", name="Copy path").click()
    expect(app.page.get_by_text("Path copied")).to_be_visible()
    assert app.page.evaluate("navigator.clipboard.readText()") == str(space)
    git(space, "switch", "-qc", "from-a-terminal")
    expect(app.branch).to_have_text("from-a-terminal")

    conversation.command("/permission danger-full-access")
    expect(app.mode).to_contain_text("shell not confined")
    conversation.command("/local")
    expect(app.mode).to_have_text("Local")
    expect(row.get_by_role("img", name="Worktree")).to_have_count(0)


def test_five_thousand_branches_by_keyboard(open_shared_app, repo):
    names = [f"team/topic-{number:04}" for number in range(5000)]
    updates = "".join(f"create refs/heads/{name} HEAD\n" for name in [*names, "<img/src=x>"])
    subprocess.run(["git", "-C", repo, "update-ref", "--stdin"], input=updates.encode(), check=True)
    app = open_shared_app(repo)
    keys = app.page.keyboard
    app.branch.press("Enter")
    expect(app.option("<img/src=x>")).to_be_visible()
    expect(app.page.get_by_role("combobox")).to_be_focused()
    assert app.page.get_by_role("option").count() < 40
    for _ in range(3):
        keys.press("ArrowUp")
    expect(app.option("team/topic-4999")).to_be_in_viewport()
    keys.press("Escape")
    expect(app.branch).to_be_focused()

    keys.press("Enter")
    expect(app.option("feature")).to_be_visible()
    keys.type("TOPIC 432")
    keys.press("ArrowDown")
    keys.press("Enter")
    expect(app.branch).to_have_text("team/topic-1432")
    expect(app.mode).to_have_text("Worktree")
    assert git(repo, "branch", "--show-current") == "main"


def test_pull_carry_and_a_new_branch_in_chinese(open_shared_app, repo, folder):
    copy = clone(repo, folder / "空 格")
    commit(repo, {"news": "x"})
    put(copy, {"draft": "mine"})
    app = open_shared_app(copy, locale="zh-CN")
    expect(app.mode).to_have_text("本地模式")
    app.branch.click()
    expect(app.option("有未提交的改动")).to_be_visible()
    expect(app.option("origin/feature")).to_be_visible()
    app.option("拉取更新").click()
    expect(app.page.get_by_text("已将 main 快进 1 个提交")).to_be_visible()
    app.option("带上未提交的改动").click()
    expect(app.mode).to_have_text("Worktree 模式")
    app.option("新建分支").click()
    name = app.page.get_by_role("combobox", name="新分支的名称")
    name.fill("不 行")
    name.press("Enter")
    expect(app.page.get_by_text("不是有效的分支名")).to_be_visible()
    name.fill("功能/登录")
    name.press("Enter")
    expect(app.branch).to_have_text("功能/登录 + 改动")

    app.run()
    space = app.conversation.path
    assert git(space, "status", "--porcelain", "--branch") == "## 功能/登录\n?? draft"
    assert "任务空间保留在" in app.conversation.command("/local")["text"]


def test_cancel_failure_retry_and_a_branch_name(open_shared_app, repo):
    app = open_shared_app(repo)
    before, gate = snapshot(repo), CheckoutGate(repo)
    app.choose_mode("Worktree")
    script = app.send(write("note"), prompt="Fix the cart")
    gate.reached()
    app.notice.get_by_role("button", name="Cancel").click()
    expect(app.input).to_have_text(script.prompt)
    assert (snapshot(repo), script.requests) == (before, [])

    cure = break_checkouts(repo)
    app.input.press("Enter")
    expect(app.notice).to_contain_text("the filter broke")
    expect(app.mode).to_contain_text("read-only")
    expect(app.page.get_by_text("Done.")).to_be_visible()
    expect(app.input).to_have_text("")
    assert not (repo / "note").exists()

    cure()
    app.notice.get_by_role("button", name="Retry").click()
    expect(app.mode).to_have_text("Worktree")
    app.run(bash("git commit --allow-empty -m 'Fix the total'"))
    expect(app.notice.get_by_role("textbox")).to_have_value("task/fix-the-total")
    app.button("Create branch").click()
    expect(app.branch).to_have_text("task/fix-the-total")
    expect(app.notice).to_have_count(0)


def test_a_cancel_after_a_reload_still_restores_the_draft(open_shared_app, repo):
    app = open_shared_app(repo)
    gate = CheckoutGate(repo)
    app.choose_mode("Worktree")
    script = app.send()
    gate.reached()
    app.page.reload()
    app.notice.get_by_role("button", name="Cancel").click()
    expect(app.input).to_have_text(script.prompt)


def test_a_plain_folder_offers_local_only_with_the_reason(open_shared_app, folder):
    (folder / "plain").mkdir()
    app = open_shared_app(folder / "plain")
    app.mode.click()
    expect(app.page.get_by_role("menu")).to_contain_text("is not a git repository")
    expect(app.page.get_by_role("menuitem")).to_have_text([re.compile("Local")])
    expect(app.branch).to_have_count(0)


def test_the_mode_follows_a_draft_to_another_workspace(open_shared_app, page_dsh, repo, folder):
    app = open_shared_app(repo)
    app.choose_mode("Worktree")
    app.input.fill("Meant for a worktree")
    first = app.conversation.id
    page_dsh.call("workspace/create", request={"path": str(clone(repo, folder / "other"))})
    app.button("Choose workspace").click()
    app.page.get_by_role("menuitem", name="other").click()
    expect(app.button("Choose workspace")).to_have_text("other")
    eventually(lambda: app.conversation.id != first and app.conversation.state["mode"] == "armed")
