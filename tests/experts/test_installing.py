"""Installing, updating and uninstalling, without ever losing a user's work."""

import itertools
import json
import shutil
import subprocess
import sys

import pytest
import yaml

from dsh_atelier.base.errors import AtelierError
from dsh_atelier.experts import edit
from dsh_atelier.experts.compatibility import shortcomings
from dsh_atelier.experts.install import uninstall
from dsh_atelier.experts.market import Market
from rig import cli
from rig.packages import (
    hand_written,
    image,
    installed_by_the_original,
    markdown,
    package,
    single,
    skill,
    team,
)
from rig.repos import files_of, put


def names(folder):
    return {path.as_posix() for path in files_of(folder)}


def state(library, source, expert_id):
    library.settings.update({"sourcePath": str(source)})
    market = Market(library)
    market.refresh()
    return market.state(market.offer(expert_id))


def test_the_installed_format(source, add):
    files = {
        "rules/b.md": "Second rule",
        "rules/a.md": markdown("First rule", alwaysApply=True),
        "rules/off.md": markdown("Off", enabled=False),
        "rules/sometimes.md": markdown("Off", alwaysApply=False),
        "avatars/tutor.png": image(),
        "skills/shared/helper.md": "x",
        "skills/tutor-skill/run.sh": "x",
        "skills/tutor-skill/.env": "x",
        "skills/methods/deep/SKILL.md": skill("deep-one"),
        "references/guide.md": "x",
        "data/words.txt": "x",
        "unnamed/file": "x",
        "hooks/run.sh": "x",
        "agent.cordis.yml": "x",
    }
    role = "Use {{NAME}}, data/words.txt, hooks/run.sh and agent.cordis.yml."
    root = single(source, "tutor", role, files, profession='A "Tutor": 导师', skills=["skills/methods/deep"])
    (root / "skills/tutor-skill/run.sh").chmod(0o755)
    folder = add() / "tutor"
    assert names(folder) == {
        *(
            "expert.yml",
            "role.md",
            "avatar.png",
            ".expert-source.json",
            "references/guide.md",
            "data/words.txt",
        ),
        *("skills/shared/helper.md", "skills/tutor-skill/SKILL.md", "skills/tutor-skill/run.sh"),
        *("skills/methods/deep/SKILL.md", "skills/deep-one/SKILL.md"),
    }
    rules = "# 附加规则：rules/a.md\n\nFirst rule\n\n# 附加规则：rules/b.md\n\nSecond rule"
    assert (folder / "role.md").read_text() == f"{role}\n\n{rules}\n"
    definition = yaml.safe_load((folder / "expert.yml").read_text())
    assert definition == {
        "id": "tutor",
        "display_name": 'A "Tutor": 导师',
        "description": "About tutor",
        "order": 200,
    }
    origin = json.loads((folder / ".expert-source.json").read_text())
    assert (origin["sourcePath"], origin["pluginDir"], origin["agentFile"]) == (
        str(source),
        "tutor",
        "tutor.md",
    )
    modes = {path.name: path.stat().st_mode & 0o777 for path in [folder, *folder.rglob("*")]}
    assert (modes["tutor"], modes["skills"], modes["role.md"], modes["run.sh"]) == (
        0o700,
        0o700,
        0o600,
        0o700,
    )


def test_a_team_comes_and_goes_whole_with_shared_files_stored_once(source, library):
    team(source)
    single(source, "tutor")
    assert cli.report("experts", "install", source, "artist")["changed"] == ["chief", "analyst", "artist"]
    assert (
        len(
            {
                (library.root / id / "references/style.md").stat().st_ino
                for id in ("chief", "analyst", "artist")
            }
        )
        == 1
    )
    assert cli.report("experts", "install", source)["changed"] == ["tutor"]
    assert cli.report("experts", "uninstall", "analyst") == {
        "changed": ["chief", "analyst", "artist"],
        "backups": [],
    }
    assert [row["id"] for row in cli.report("experts", "list")] == ["tutor"]
    assert "Did you mean: tutor" in cli.refusal("experts", "install", source, "tuter")


def test_skills_alone_install_when_named(source, add):
    put(source, {"comms/SKILL.md": skill("comms"), "comms/examples/one.md": "x"})
    assert "name them: comms" in cli.refusal("experts", "install", source)
    assert {"skills/comms/SKILL.md", "skills/comms/examples/one.md"} <= names(add("comms") / "comms")


KILLED_AT_STEP = """
import os, sys
from dsh_atelier.cli import main
left = int(sys.argv.pop(1))
def count(event, arguments):
    global left
    if event in ("os.rename", "os.link", "shutil.rmtree") and "/experts/" in str(arguments[0]):
        left -= 1
        if left < 0:
            os._exit(9)
sys.addaudithook(count)
main()
"""


@pytest.mark.parametrize("command", ["install", "update", "uninstall"])
def test_a_kill_at_any_step_leaves_all_or_nothing(source, folder, library, add, command):
    root = team(source)
    shutil.rmtree(root / "avatars")
    shutil.rmtree(root / "skills")
    library.root.mkdir(parents=True)
    if command != "install":
        add()
        put(root, {"references/style.md": "New style"})
    shutil.copytree(library.root, folder / "before")

    def styles():
        return [(expert.folder / "references/style.md").read_text() for expert in library.experts()]

    before, seen = styles(), []
    for step in itertools.count():
        arguments = ["experts", command, source if command == "install" else "chief"]
        done = subprocess.run(
            [sys.executable, "-c", KILLED_AT_STEP, str(step), *arguments], capture_output=True, check=False
        )
        seen.append(styles())
        assert not list(library.root.glob(".atelier-change*"))
        if done.returncode != 9:
            break
        shutil.rmtree(library.root)
        shutil.copytree(folder / "before", library.root)
    after = {"install": ["House style"] * 3, "update": ["New style"] * 3, "uninstall": []}[command]
    assert (seen[0], seen[-2], seen[-1]) == (before, after, after)
    assert all(result in (before, after) for result in seen)


def test_update_takes_the_packages_changes_and_keeps_the_users(source, library, add, update):
    root = single(
        source,
        "tutor",
        files={f"references/{name}": "old" for name in ("theirs", "mine", "dropped", "deleted")},
    )
    folder = add() / "tutor"
    put(root, {"references/mine": "old"})
    assert (state(library, source, "tutor"), update("tutor").changed) == ("installed", [])

    put(folder, {"references/mine": "edited", "notes.md": "added", ".private": "added", "role.md": "My role"})
    (folder / "link").symlink_to("notes.md")
    (folder / "references/deleted").unlink()
    assert state(library, source, "tutor") == "installed"
    put(root, {"references/theirs": "new", "references/added": "new"})
    (root / "references/dropped").unlink()
    assert state(library, source, "tutor") == "update"

    assert update("tutor").changed == ["tutor"]
    references = {path.name: path.read_text() for path in (folder / "references").iterdir()}
    assert references == {"theirs": "new", "added": "new", "mine": "edited"}
    assert [(folder / name).read_text() for name in ("link", ".private", "role.md")] == [
        "added",
        "added",
        "My role",
    ]
    assert state(library, source, "tutor") == "installed"


@pytest.mark.parametrize(("flag", "role"), [("--keep-mine", "Mine"), ("--take-new", "Theirs\n")])
def test_a_conflict_changes_nothing_until_the_user_has_chosen(source, add, flag, role):
    single(source, "tutor")
    folder = add() / "tutor"
    put(folder, {"role.md": "Mine", "references/same-name": "Mine"})
    single(source, "tutor", "Theirs", {"references/same-name": "Theirs", "references/other": "x"})
    before = files_of(folder)
    assert "tutor/references/same-name, tutor/role.md" in cli.refusal("experts", "update", "tutor")
    assert files_of(folder) == before
    backups = cli.report("experts", "update", "tutor", flag)["backups"]
    assert ((folder / "role.md").read_text(), (folder / "references/other").exists()) == (role, True)
    assert [files_of(folder / backup) for backup in backups] == ([before] if flag == "--take-new" else [])
    assert cli.report("experts", "update", "tutor")["changed"] == []


def test_a_file_of_the_users_where_the_package_now_has_a_folder(source, add, update):
    single(source, "tutor")
    put(add() / "tutor", {"references": "mine"})
    single(source, "tutor", files={"references/guide.md": "x"})
    assert update("tutor").conflicts == ["tutor/references/guide.md"]


def test_a_team_that_gains_a_member(source, library, add, update):
    root = team(source)
    add()
    put(root, {"agents/intern.md": markdown(name="intern")})
    update("artist")
    assert [member.id for member in library.team_of(library.get("chief"))] == [
        "chief",
        "analyst",
        "artist",
        "intern",
    ]


def test_an_expert_outlives_its_source_and_follows_it_when_it_moves(source, folder, library, add, scan):
    single(source, "tutor")
    add()
    source.rename(folder / "moved")
    assert "goes on working" in cli.refusal("experts", "update", "tutor")
    assert library.get("tutor").problem is None
    assert list(scan(folder / "moved")) == ["tutor"]


def test_the_originals_install_is_recognised_and_updated_only_by_consent(source, library, update):
    root = single(source, "tutor", "Say {{NAME}}", {"skills/bare/SKILL.md": "No front matter"})
    folder = installed_by_the_original(library.root, root, "tutor", "Say { {NAME}}\n")
    assert state(library, source, "tutor") == "installed"
    single(source, "tutor", "A new role")
    assert state(library, source, "tutor") == "update"
    assert update("tutor").conflicts == ["tutor/role.md"]
    update("tutor", "theirs")
    assert ((folder / "role.md").read_text(), library.get("tutor").look.title.zh) == ("A new role\n", "旧名")


def test_uninstall_spares_what_is_not_ours_and_sets_edits_aside(source, library, add):
    hand_written(library.root, "mine")
    single(library.root, "foreign")
    single(source, "mine")
    single(source, "corrupt")
    before = files_of(library.root)
    add()
    for key, cause in (("mine", "never removed"), ("foreign", "another plugin"), ("../atelier", "no expert")):
        assert cause in cli.refusal("experts", "uninstall", key)
    put(library.root, {"corrupt/.expert-source.json": "{", "mine-mine/notes": "added"})
    (backup,) = uninstall(library, library.get("mine-mine")).backups
    assert (backup / "notes").read_text() == "added"
    uninstall(library, library.get("corrupt"))
    (library.root / ".atelier.lock").unlink(missing_ok=True)
    assert files_of(library.root) == before


def test_broken_experts_are_listed_with_their_reasons(library):
    hand_written(
        library.root, "loose", extra="display_name: Not: valid YAML\norder: 1\ntools:\n  allow:\n  - read\n"
    )
    hand_written(library.root, "Bad Name")
    put(hand_written(library.root, "other-id"), {"expert.yml": "id: else"})
    (hand_written(library.root, "no-role") / "role.md").unlink()
    rows = cli.report("experts", "list")
    assert (rows[0]["title"], rows[0]["problem"], library.get("loose").allow) == (
        "Not: valid YAML",
        None,
        ["read"],
    )
    assert all(
        cause in row["problem"]
        for row, cause in zip(rows[1:], ("lower-case", "role.md is missing", "“else”"), strict=True)
    )


def test_roots_need_trust_and_the_home_can_move(folder, source, library, add):
    hand_written(folder / "extra", "extra")
    for untrusted in ({"path": str(folder / "extra")}, {"path": str(folder / "extra"), "trust": "project"}):
        with pytest.raises(ValueError, match="trust"):
            library.settings.update({"roots": [untrusted]})
    library.settings.update(
        {"roots": [{"path": str(folder / "extra"), "trust": "user"}], "dshHome": str(folder / "other")}
    )
    single(source, "tutor")
    add()
    assert [expert.folder for expert in library.experts()] == [
        folder / "extra/extra",
        folder / "other/experts/tutor",
    ]


def test_editing_keeps_other_keys_and_notices_a_change_on_disk(library):
    folder = hand_written(
        library.root, "mine", extra="# a comment\ntrust_scripts: true\ntools:\n  allow: [read]\nown: 1\n"
    )
    revision = edit.revision_of(library.get("mine"))
    edit.save(library.get("mine"), edit.Form(title="新名", role="New", allow=["grep"]), revision)
    text = (folder / "expert.yml").read_text()
    assert "# a comment" in text
    assert yaml.safe_load(text) == {
        "id": "mine",
        "trust_scripts": True,
        "tools": {"allow": ["grep"]},
        "own": 1,
        "display_name": "新名",
    }
    with pytest.raises(AtelierError, match="changed on disk"):
        edit.save(library.get("mine"), edit.Form(title="Late", role="Late"), revision)


def test_what_will_not_work_is_named_and_claude_tools_are_mapped(source, scan, add, library):
    front = {
        "tools": "Read, Bash(git add, git diff), mcp__db__query",
        "disallowedTools": ["Write"],
        "model": "opus",
    }
    role = "Call TeamCreate, then open C:\\Users\\amy\\notes.md"
    files = {"agents/a.md": markdown(role, **front), "hooks/hooks.json": "{}", ".mcp.json": "{}"}
    package(source / "p", files, {"dependencies": {"connectors": ["tencent-docs"]}})
    said = " ".join(note.en for note in shortcomings(scan()["a"], [role]))
    for part in (
        "tencent-docs",
        ".mcp.json",
        "hooks/",
        "mcp__db__query",
        "git add, git diff",
        "model: opus",
        "TeamCreate",
        "amy",
    ):
        assert part in said
    add()
    expert = library.get("a")
    assert ({"read", "bash", "skill"} <= set(expert.allow), "write" in expert.allow, expert.deny) == (
        True,
        False,
        ["write"],
    )


@pytest.mark.parametrize(
    "limit",
    [
        "tools.deny: [bash]",
        "tools:\ndeny: [bash]",
        "tools:\n  deny: bash # no",
        "description: a: b\ntools.deny: [bash] # no",
    ],
)
def test_a_tool_limit_is_read_however_it_is_written_and_can_be_edited(library, limit):
    hand_written(library.root, "mine", extra=f"{limit}\ntools.allow: Read WebFetch\n")
    expert = library.get("mine")
    assert (expert.allow, expert.deny) == (["read", "read_image", "web_fetch"], ["bash"])
    edit.save(expert, edit.Form(title="mine", role="x"), edit.revision_of(expert))
    assert (library.get("mine").allow, library.get("mine").deny) == ([], ["bash"])


def test_what_cannot_be_read_is_a_fault_and_never_a_guess(source, library, scan):
    hand_written(library.root, "typo", extra="tools:\n  allowed: [read]\n")
    put(hand_written(library.root, "gbk"), {"role.md": "你是导师".encode("gbk")})
    assert ["UTF-8" in library.get("gbk").problem.en, "tools.allowed" in library.get("typo").problem.en] == [
        True
    ] * 2
    single(source, "tutor", files={"agents/wide.md": "Text".encode("utf-16")})
    assert (list(scan()), "wide.md is not UTF-8" in scan.warnings) == (["tutor"], True)


@pytest.mark.parametrize(
    ("front", "allow", "deny"),
    [
        ("description: a: b\ndisallowedTools: Write Edit # never", [], ["write", "edit"]),
        ("description: a: b\ntools: [Grep] # read only", ["grep", "skill"], []),
        ("tools: []", ["skill"], []),
        ("tools: {write: false, read: true}", [], ["write"]),
    ],
)
def test_an_agents_limit_survives_the_import(source, library, add, front, allow, deny):
    package(source / "p", {"agents/a.md": f"---\n{front}\n---\nText"})
    add()
    assert (library.get("a").allow, library.get("a").deny) == (allow, deny)


def test_a_dropped_member_no_longer_takes_the_team_with_it(source, folder, library, add, update):
    root = team(source)
    add()
    (root / "agents/artist.md").unlink()
    source.rename(folder / "moved")
    add(folder=folder / "moved")
    assert update("chief").changed == []
    assert uninstall(library, library.get("artist")).changed == ["artist"]
