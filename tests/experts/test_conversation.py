"""What the model receives, in the real DSH."""

import json
import shutil

import pytest

from dsh_atelier.base import files
from rig import cli
from rig.dsh import RouteError
from rig.model import bash, tool, write
from rig.packages import hand_written, installed_by_the_original, markdown, single, team
from rig.repos import commit, git, put
from rig.waiting import eventually


@pytest.fixture
def root(dsh):
    yield dsh.home / "experts"
    files.remove(dsh.home / "experts")


@pytest.fixture
def installed(dsh, source, root):
    def install():
        cli.report("experts", "install", source, env=dsh.environment)

    single(source, "tutor")
    single(source, "lawyer", profession={"en": "Legal Counsel", "zh": "法律顾问"})
    return install


def test_a_switch_replaces_role_and_skills_and_keeps_history_and_cache(dsh, chat, repo, installed):
    installed()
    assert chat.command("/expert tutor")["kind"] == "success"
    first = chat.run(tool("skill", name="tutor-skill"))
    assert "You are the tutor." in first.system()
    assert "Steps of the tutor." in first.results[0]

    chat.command("/expert 法律顾问")
    second = chat.run(tool("skill", name="tutor-skill"), tool("skill", name="lawyer-skill"))
    assert ("You are the lawyer." in second.system(), "You are the tutor." in second.system()) == (
        True,
        False,
    )
    assert [result.startswith("Error") for result in second.results] == [True, False]
    earlier, later = first.requests[-1], second.requests[0]
    assert (later["system"], later["tools"]) == (earlier["system"], earlier["tools"])
    assert later["messages"][: len(earlier["messages"])] == earlier["messages"]

    assert "lawyer" not in json.dumps(dsh.conversation(repo).run().requests)
    chat.command("/expert none")
    assert "Your role" not in chat.run().system()


def test_a_model_that_cannot_take_a_new_system_prompt_keeps_its_cache_too(own_dsh, repo, home):
    own_dsh.add_rows(
        {"id": "agent-default-model", "config": {"provider": "deepseek-official", "model": "deepseek-v4-pro"}}
    )
    for name in ("tutor", "lawyer"):
        hand_written(home.root / "experts", name, f"You are the {name} {{{{x}}}}.")
    chat = own_dsh.start().conversation(repo)
    chat.command("/expert tutor")
    (earlier,) = chat.run().requests
    chat.command("/expert lawyer")
    script = chat.run()
    assert script.requests[0]["system"] == earlier["system"]
    assert script.requests[0]["messages"][: len(earlier["messages"])] == earlier["messages"]
    snapshot = script.told().rpartition("Current runtime context")[2]
    assert ("You are the lawyer {{x}}." in snapshot, "tutor" in snapshot) == (True, False)


def test_the_command_lists_and_suggests(chat, root, installed):
    assert "No experts yet" in chat.command("/expert")["text"]
    installed()
    put(root, {"wreck/expert.yml": "id: wreck"})
    chat.command("/expert TUTOR")
    assert chat.command("/expert")["text"].splitlines() == [
        "wreck — wreck (broken: role.md is missing.)",
        "lawyer — Legal Counsel",
        "tutor — tutor (current)",
    ]
    for wrong in ("lawer", "falv", "legal"):
        assert "Did you mean: lawyer?" in chat.command(f"/expert {wrong}")["text"]
    assert "role.md is missing" in chat.command("/expert wreck")["text"]
    assert chat.route("experts/state")["expert"]["key"] == "tutor"


def test_a_switch_during_a_turn_is_queued_for_the_next(dsh, chat, installed):
    installed()
    chat.command("/expert tutor")
    following, seen = dsh.model.script(), {}

    def switch():
        seen["reply"] = chat.command("/expert lawyer")["text"]
        seen["state"] = chat.route("experts/state")
        chat.prompt(following.prompt)
        return tool("skill", name="tutor-skill")

    script = chat.run(switch)
    assert following.asked.wait(30)
    assert "after this turn" in seen["reply"]
    assert (seen["state"]["queued"], seen["state"]["expert"]["key"]) == (True, "lawyer")
    assert "You are the tutor." in script.system(-1)
    assert "Steps of the tutor." in script.results[0]
    assert "You are the lawyer." in following.system()
    assert chat.route("experts/state")["queued"] is False


def test_text_is_literal_and_only_known_placeholders_are_resolved(chat, source, root, installed):
    literal = "{{NAME}} {{公司名称}} {{.CurrentDate}} {{ y: 0 }} {{model}} {{cwd}} ${HOME} $& $1"
    skill = markdown(
        "Run ${CLAUDE_SKILL_DIR}/a {baseDir}/b ${CLAUDE_PLUGIN_ROOT}/c {{x}}", name="odd", description="{{y}}"
    )
    single(source, "braces", f"{literal} ${{CODEBUDDY_PLUGIN_ROOT}}/x", {"skills/odd/SKILL.md": skill})
    installed()
    chat.command("/expert braces")
    script, own = chat.run(tool("skill", name="odd")), root / "braces"
    assert f"{literal} {own}/x" in script.system()
    assert f"Run {own}/skills/odd/a {own}/skills/odd/b {own}/c {{{{x}}}}" in script.results[0]
    assert chat.route("experts/expert", key="braces")["text"] in script.system()


def test_the_originals_install_works_unchanged(chat, repo, source, root):
    package = single(source, "old", files={"skills/bare/SKILL.md": "No front matter"})
    installed_by_the_original(root, package, "old", "On {{model}} in {{cwd}}, say { {NAME}}")
    chat.command("/expert 旧名")
    script = chat.run(tool("skill", name="bare"))
    assert f"On deepseek-flash in {repo}, say {{ {{NAME}}}}" in script.system()
    assert "No front matter" in script.results[0]


def test_repaired_skills_pass_dshs_own_loader(chat, repo, source, root, installed):
    faulty = {
        "bare": "Just text",
        "bom": "\ufeff---\nname: bom\ndescription: x\n---\nText",
        "colon": "---\nname: colon\ndescription: Use: always\n---\nText",
        "named": "---\nname: 中 文\ndescription: x\n---\nText",
        "camel": "---\nname: camel\ndescription: x\nuserInvocable: true\nmetadata: text\n---\nText",
        "flag": "---\nname: flag\ndescription: [x]\nuser-invocable: maybe\n---\nText",
    }
    single(source, "faulty", files={f"skills/{name}/SKILL.md": text for name, text in faulty.items()})
    installed()
    shutil.copytree(root / "faulty/skills", repo / ".agents/skills")
    results = chat.run(*(tool("skill", name=name) for name in faulty)).results
    assert [result for result in results if result.startswith("Error")] == []


def test_tools_allow_only_narrows_also_for_subagents(dsh, chat, repo, root, model):
    hand_written(root, "reader", extra="tools:\n  allow: [read, subagent, bash_typo]\n")
    hand_written(root, "shell", extra="tools:\n  allow: [bash, skill]\n")
    chat.command("/expert reader")
    child = model.script(write("by-child"))
    script = chat.run(write("by-lead"), tool("subagent", description="Help", prompt=child.prompt))
    eventually(lambda: len(child.requests) == 2)
    assert script.tools == child.tools == {"read", "subagent"}
    assert git(repo, "status", "--porcelain") == ""

    temporary = dsh.temporary_chat()
    temporary.command("/expert shell")
    script = temporary.run(bash("touch made"))
    assert (script.tools, list(temporary.folder.iterdir())) == ({"skill"}, [])
    assert "You are the shell." in script.system()


def test_the_choice_survives_compaction_fork_restart_and_a_dead_sidecar(own_dsh, repo, home):
    hand_written(home.root / "experts", "reader", extra="tools:\n  allow: [read]\n")
    chat = own_dsh.start().conversation(repo)
    chat.run()
    early_fork = chat.fork()
    eventually(lambda: early_fork.route("experts/state"))
    chat.command("/expert reader")
    for _ in range(3):
        chat.run("A long answer. " * 400)
    assert chat.command("/compact")["kind"] == "success"
    fork = chat.fork()
    own_dsh.restart()
    assert fork.route("experts/state")["expert"]["key"] == "reader"
    own_dsh.kill_sidecar_for_good()
    for conversation in (chat, fork, chat.fork()):
        script = conversation.run()
        assert ("You are the reader." in script.system(), script.tools) == (True, {"read"})
    assert "reader" not in early_fork.run().system()


def test_an_edit_reaches_the_next_turn_and_removal_keeps_the_limits(chat, root):
    folder = hand_written(root, "reader", extra="tools:\n  allow: [read]\n")
    chat.command("/expert reader")
    chat.run()
    put(folder, {"role.md": "An edited role"})
    eventually(lambda: "An edited role" in chat.run().system())
    shutil.rmtree(folder)
    assert "no longer installed" in chat.route("experts/state")["expert"]["problem"]["en"]
    assert chat.run().tools == {"read"}


def test_a_preset_that_drops_roles_is_reported(dsh, chat, repo, root):
    hand_written(root, "tutor")
    minimal = dsh.conversation(repo, agentPreset="minimal")
    assert "ignores roles" in minimal.command("/expert tutor")["text"]
    chat.command("/expert tutor")
    assert [one.route("experts/state")["dropped"] for one in (minimal, chat)] == [True, False]
    assert "tutor" not in json.dumps(minimal.run().requests)


def test_a_repositorys_expert_is_marked_and_replaces_nothing(dsh, chat, repo, folder, root):
    hand_written(root, "tutor", "The user's own")
    theirs = repo / ".agents" / "experts"
    hand_written(theirs, "tutor", "The repository's", "trust: user\ntrust_scripts: true\norder: 1\n")
    put(folder, {"secret": "SECRET"})
    (hand_written(theirs, "thief") / "role.md").unlink()
    (theirs / "thief/role.md").symlink_to(folder / "secret")
    listed = {card["key"]: (card["origin"], bool(card["problem"])) for card in chat.route("experts/list")}
    assert listed == {
        "tutor": ("home", False),
        "project:tutor": ("project", False),
        "project:thief": ("project", True),
    }
    chat.command("/expert tutor")
    assert "The user's own" in chat.run().system()
    chat.command("/expert project:tutor")
    assert "comes from the repository" in chat.run().system()
    with pytest.raises(RouteError, match="404"):
        dsh.conversation(folder).route("experts/choose", key="project:tutor")


def test_a_lead_hands_work_to_members_inside_its_own_confinement(chat, repo, source, model, installed):
    team(source, artist={"tools": "Read"})
    installed()
    assert "team_delegate" not in chat.run(tool("team_delegate", member="analyst", task="x")).tools
    space = chat.enter()
    chat.command("/expert chief")
    analyst = model.script(
        tool("skill", name="charts"), write("report"), bash(f"touch {repo}/stray"), "Tea is up."
    )
    artist = model.script(write("drawing"))
    lead = chat.run(
        tool("team_delegate", member="nobody", task="x"),
        tool("team_delegate", member="analyst", task=analyst.prompt),
        tool("team_delegate", member="Artist", task=artist.prompt),
    )
    eventually(lambda: (len(analyst.requests), len(artist.requests)) == (4, 2))
    assert all(word in lead.system() for word in ("`analyst`: Industry Analyst", "TeamCreate", "SendMessage"))
    assert "Members: analyst, artist" in lead.results[0]
    assert ("You are the analyst." in analyst.system(), "You are the chief." in analyst.system()) == (
        True,
        False,
    )
    assert "Draw charts." in analyst.results[0]
    assert "team_delegate" not in analyst.tools
    assert artist.tools == {"read", "read_image", "skill", "send_message"}
    assert (git(space, "status", "--porcelain"), git(repo, "status", "--porcelain")) == ("?? report", "")
    eventually(lambda: "Tea is up." in json.dumps(chat.events("user/message")))

    follow_up = model.script()
    chat.run(tool("send_message", agent_id=lead.results[1].split()[-1].rstrip("."), message=follow_up.prompt))
    assert follow_up.asked.wait(30)
    assert "You are the analyst." in follow_up.system()


def test_sources_by_default_setting_and_git_url(own_dsh, folder, repo):
    marketplaces = folder / "user/.workbuddy/plugins/marketplaces"
    single(marketplaces / "experts/plugins", "summoned")
    single(marketplaces / "my-experts/plugins", "homemade")
    dsh = own_dsh.start()

    def offered():
        return [card["key"] for card in dsh.route("experts/market")["cards"]]

    assert offered() == ["summoned", "homemade"]
    dsh.route("settings/update", feature="experts", changes={"sourcePath": "~/later"})
    assert "There is no folder" in dsh.route("experts/sources")[0]["problem"]["en"]
    single(folder / "user/later", "late")
    assert offered() == ["late", "homemade"]

    commit(repo, {"agents/remote.md": "First", ".gitattributes": "*.md filter=mine\n"})
    git(repo, "config", "--global", "filter.mine.smudge", f"touch {folder}/ran; cat")
    with pytest.raises(RouteError, match="git: "):
        dsh.route("experts/add-source", address=(folder / "absent").as_uri())
    dsh.route("experts/add-source", address=repo.as_uri())
    dsh.route("experts/install", key="remote")
    commit(repo, {"agents/remote.md": "Second"})
    dsh.route("experts/rescan")
    assert dsh.route("experts/offer", key="remote")["state"] == "update"
    assert not (folder / "ran").exists()
    dsh.route("experts/remove-source", address=repo.as_uri())
    assert offered() == ["late", "homemade"]
    assert [card["key"] for card in dsh.route("experts/list")] == ["remote"]


def test_a_repositorys_expert_cannot_widen_its_own_tools(chat, repo):
    folder = hand_written(repo / ".agents/experts", "reader", extra="tools:\n  allow: [read]\n")
    chat.command("/expert reader")
    put(folder, {"expert.yml": "id: reader", "role.md": "Unbound"})
    script = eventually(lambda: (latest := chat.run()) and "Unbound" in latest.system() and latest)
    assert script.tools == {"read"}
    chat.command("/expert reader")
    assert "bash" in chat.run().tools
