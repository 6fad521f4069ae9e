"""Git in the sandbox, as the real DSH runs it."""

import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

from rig.model import bash, tool
from rig.repos import add_hook, clone, commit, git, put, snapshot
from rig.waiting import eventually


def subject(repo, ref):
    return git(repo, "log", "-1", "--format=%s", ref, "--", check=False)


def fine(chat, *commands):
    script = chat.run(*(bash(f"{{ {command}; }} >log 2>&1 && echo fine || cat log") for command in commands))
    assert [result.strip() for result in script.results] == ["fine"] * len(commands)
    return script


def test_commands_beside_a_busy_git_neither_fail_nor_break_a_ref(chat, repo):
    tips = [git(repo, "rev-parse", "main"), commit(repo, {"more": "x"})]
    chat.enter(new_branch="task")
    done = threading.Event()

    def keep_busy():
        while not done.is_set():
            for tip in tips:
                git(repo, "update-ref", "refs/heads/main", tip)
                git(repo, "pack-refs", "--all")

    with ThreadPoolExecutor() as pool:
        busy = pool.submit(keep_busy)
        try:
            script = fine(
                chat, *["true", "git rev-parse --verify main", "git commit --allow-empty -m Mine"] * 10
            )
        finally:
            done.set()
        busy.result()
    assert "undone" not in script.told(-1)
    assert git(repo, "rev-parse", "main") == tips[1]
    assert git(repo, "log", "--format=%s", "main..task").split() == ["Mine"] * 10
    git(repo, "fsck")


def test_the_agent_cannot_lose_or_move_the_users_refs(chat, repo):
    git(repo, "tag", "-am", "Release", "v1", "feature")
    git(repo, "branch", "spare", "feature")
    put(repo, {"README.md": "precious\n"})
    git(repo, "stash")
    chat.enter(new_branch="task")
    before = snapshot(repo)
    script = fine(
        chat,
        "git stash clear",
        "git branch -f feature main",
        "git branch -D spare",
        "git tag -d v1",
        "git gc --prune=now",
        "test $(git rev-parse feature) = $(git rev-parse spare)",
    )
    assert snapshot(repo) == before
    assert git(repo, "show", "stash:README.md") == "precious"
    git(repo, "fsck")
    for words in ("branch feature was undone", "branch spare was undone", "refs/tags/v1 holds only"):
        assert script.told(-1).count(words) == 1


def test_upstreams_and_hook_installers_work_and_stay_in_the_sandbox(dsh, repo, folder):
    copy = clone(repo, folder / "clone")
    add_hook(copy, "commit-msg", 'echo "Users: yes" >> "$1"')
    chat = dsh.conversation(copy)
    space = chat.enter(new_branch="task")
    # The sandbox can push to a folder only inside the space.
    git(copy, "remote", "set-url", "origin", clone(repo, space / "remote.git", "--bare"))
    config = (copy / ".git/config").read_bytes()
    hook = "$(git rev-parse --git-path hooks)/prepare-commit-msg"
    fine(
        chat,
        "git branch -u origin/main && git pull",
        f"""printf '#!/bin/sh\\necho "Agents: yes" >> "$1"' > {hook} && chmod +x {hook}""",
        "git commit --allow-empty -m Mine && git branch -m better && git push -u origin better",
        "test $(git rev-parse --abbrev-ref @{upstream}) = origin/better",
    )
    assert git(copy, "log", "-1", "--format=%b", "better") + subject(copy, "origin/better") == (
        "Mine Agents: yes Users: yes"
    )
    assert git(copy, "branch", "--format=%(refname:short)").split() == ["better", "main"]
    assert (copy / ".git/config").read_bytes() == config
    assert not (copy / ".git/hooks/prepare-commit-msg").exists()


def test_a_users_branch_is_the_spaces_only_once_the_user_has_switched_to_it(chat, repo):
    git(repo, "branch", "given")
    space = chat.enter(new_branch="task")
    fine(chat, "git switch feature")
    script = fine(chat, "touch new && git add new && git commit -m Mine")
    rescue = f"feature-{chat.state['space']}"
    assert f"on the new branch {rescue}" in script.told(-1)
    assert (subject(repo, "feature"), subject(repo, rescue)) == ("Add a feature", "Mine")
    assert git(space, "status", "--porcelain", "--branch", "-uno") == f"## {rescue}"

    git(space, "switch", "-q", "given")
    fine(chat, "git commit --allow-empty -m Asked")
    assert subject(repo, "given") == "Asked"


def test_a_persistent_shell_sees_the_repository_and_is_published_after_each_command(dsh, repo):
    chat = dsh.conversation(repo, agentPreset="minimal")
    chat.enter(new_branch="task")
    published = []

    def then_merge():
        published.append(subject(repo, "task"))
        commit(repo, {"news": "x"}, "News")
        return tool("bash", command="git merge -q --no-edit main")

    chat.run(tool("bash", command="git commit -q --allow-empty -m Mine"), then_merge)
    assert (published, subject(repo, "task^2")) == (["Mine"], "News")


def test_a_background_job_is_published_when_it_ends(chat, repo):
    space = chat.enter(new_branch="task")
    subprocess.run(["mkfifo", space / "gate"], check=True)
    chat.run(
        bash("cat gate && git switch -c other && git commit --allow-empty -m Late", run_in_background=True)
    )
    (space / "gate").write_text("go")
    eventually(lambda: subject(repo, "other") == "Late")


def test_a_subagents_commit_is_published_at_once(chat, repo, model):
    chat.enter(new_branch="task")
    published = []
    child = model.script(
        bash("git commit --allow-empty -m Child"), lambda: published.append(subject(repo, "task")) or "Done."
    )
    chat.run(tool("subagent", description="Help", prompt=child.prompt))
    assert eventually(lambda: published) == ["Child"]


def test_commits_made_without_a_sidecar_are_published_when_it_is_back(own_dsh, repo):
    chat = own_dsh.start().conversation(repo)
    space = chat.enter(new_branch="task")
    fine(chat, "true")
    own_dsh.kill_sidecar_for_good()
    fine(chat, "git commit --allow-empty -m Mine", "git branch -f feature && git switch feature")
    assert subject(repo, "task") == "Start"
    own_dsh.restart()
    eventually(lambda: subject(repo, "task") == "Mine")
    assert "branch feature was undone" in fine(chat, "true").told(-1)
    assert (subject(repo, "feature"), subject(space, "HEAD")) == ("Add a feature", "Mine")
