"""Packages as people really publish them."""

import base64
import io
import json
import os

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from dsh_atelier.base.text import Text
from dsh_atelier.experts import avatars, fields, limits, search
from dsh_atelier.experts.definition import write_fields
from dsh_atelier.experts.scan import Scanner
from rig import cli
from rig.packages import image, markdown, package, single, skill, team
from rig.repos import files_of, put


def colour_of(card, folder):
    url = avatars.thumbnail([card.package.tree.root / name for name in card.avatars], folder / "thumbnails")
    if url is None:
        return None
    small = Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2])))
    assert small.size == (96, 96)
    pixel = small.getpixel((48, 48))[:3]
    return ("red", "lime", "blue")[pixel.index(max(pixel))]


def test_scan_reports_in_the_documented_shape_and_writes_nothing(source):
    single(source, "tutor", profession={"en": "Tutor", "zh": "导师"})
    package(source / "hollow", {}, {"name": "hollow"})
    put(source, {"index.json": "{}", "tutor.zip": "x"})
    single(source, "tutor-copy").rename(source / "git:tutor")
    before = files_of(source)
    assert cli.report("experts", "scan", source) == {
        "cards": [
            {
                "id": "tutor",
                "package": "tutor",
                "title": "Tutor",
                "description": "About tutor",
                "skills": ["tutor-skill"],
            }
        ],
        "packages": [{"name": "hollow", "skills": []}, {"name": "tutor", "skills": ["tutor-skill"]}],
        "warnings": ["hollow: it has no agent and no skill to import."],
    }
    assert [card["id"] for card in cli.report("experts", "scan", source / "tutor")["cards"]] == ["tutor"]
    assert files_of(source) == before
    assert "There is no folder" in cli.refusal("experts", "scan", source / "absent")


SAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "bom": lambda text: "\ufeff" + text,
    "blank lines": lambda text: f"\n\n{text}\n\n",
    "trailing spaces": lambda text: text.replace("---\n", "---  \n"),
}


@pytest.mark.parametrize("way", SAVED)
def test_however_a_file_was_saved(source, folder, scan, way):
    clean = team(source)
    for path, (content, _) in files_of(clean).items():
        saved = content if path.suffix == ".png" else SAVED[way](content.decode())
        put(folder / "saved" / "newsroom", {path: saved})
    expected = {id: card.look for id, card in scan().items()}, scan.skills
    assert ({id: card.look for id, card in scan(folder / "saved").items()}, scan.skills) == expected


def test_other_letter_case_and_backslashes(source, scan):
    files = {
        "Agents/Tutor.MD": "---\nName: tutor\nDescription: Teaches\n---\nHello",
        "Skills/x/skill.md": skill("x"),
    }
    package(source / "p", files, {"Agents": [".\\agents\\tutor.md"]})
    assert (scan()["tutor"].look.description.en, scan.skills, scan.warnings) == ("Teaches", {"p": ["x"]}, "")


def test_front_matter_that_is_not_yaml(source, scan):
    front = """---
name: sleuth
description: Use when: facts are missing. Example: "who?"
  and more
user: hello
name: overwritten-by-an-example
profession:
  en: "Sleuth"
  zh: 侦探
displayName: {en: Sam, zh: 山姆}
skills:
  - one
---
Body"""
    package(
        source / "p", {"agents/a.md": front, "skills/s/SKILL.md": "---\nname: s\ndescription: Do: it\n---\nx"}
    )
    card = scan()["sleuth"]
    assert (card.look.title, card.look.nickname) == (Text("Sleuth", "侦探"), Text("Sam", "山姆"))
    assert card.look.description.en == 'Use when: facts are missing. Example: "who?" and more'
    assert (card.agent.front["skills"], card.package.skills[0].description) == (["one"], "Do: it")


@pytest.mark.parametrize(
    ("file", "text", "expert_id", "title"),
    [
        ("plain_one.md", "# The Plain One\nText", "plain-one", "The Plain One"),
        ("a.md", markdown(name="UI Designer_2"), "ui-designer-2", "UI Designer_2"),
        ("a.md", markdown("Intro\n## Steps", name="unlike-its-file"), "unlike-its-file", "unlike-its-file"),
        ("lawyer.md", markdown(name="律师"), "lawyer", "律师"),
        ("文案.md", "Text", "wen-an", "wen-an"),
        ("a.md", markdown(name="Rédacteur"), "redacteur", "Rédacteur"),
        ("a.md", "---\nname: 404\n---\nText", "404", "404"),
        ("a.md", markdown(name="../../out"), "out", "../../out"),
        ("rules.md", "---\nJust prose\n---\nMore", "rules", "rules"),
    ],
)
def test_ids_and_titles(source, scan, file, text, expert_id, title):
    package(source / "p", {f"agents/{file}": text})
    assert {id: card.look.title.en for id, card in scan().items()} == {expert_id: title}


def test_empty_and_unlisted_agents_are_named(source, scan):
    files = {"agents/real.md": markdown(), "agents/empty.md": "\n", "agents/scaffold.md": markdown()}
    package(source / "p", files, {"agents": ["agents/real.md", "agents/empty.md", "agents/gone.md"]})
    assert list(scan()) == ["real"]
    assert all(name in scan.warnings for name in ("empty.md", "scaffold.md", "gone.md"))


def test_one_id_in_two_packages_never_changes_an_installed_one(source, scan, add):
    package(source / "second", {"agents/writer.md": "Second"})
    add()
    package(source / "first", {"agents/writer.md": "First"})
    assert {id: card.package.name for id, card in scan().items()} == {
        "first-writer": "first",
        "writer": "second",
    }


@pytest.mark.parametrize(
    "declared",
    ["./tools", ["tools/"], ["tools/a", "tools/b/SKILL.md"], [{"file-path": "tools/a/SKILL.md"}, "tools/b"]],
)
def test_every_way_to_declare_skills_and_agents(source, scan, declared):
    files = {"tools/a/SKILL.md": skill("a"), "tools/b/SKILL.md": skill("b"), "crew/x.md": markdown()}
    package(source / "p", files, {"skills": declared, "agents": "./crew"})
    assert (list(scan()), scan.skills, scan.warnings) == (["x"], {"p": ["a", "b"]}, "")


def test_which_skills_count_and_what_they_are_called(source, scan):
    files = {
        "SKILL.md": skill("plain"),
        "skills/plain/SKILL.md": skill("plain"),
        "skills/folder/SKILL.md": skill("own-name"),
        "skills/valid-folder/SKILL.md": skill("中文名"),
        "skills/Some Thing/SKILL.md": skill("Some Thing"),
        "skills/图表/SKILL.md": "# Heading\n\nFirst words.",
        "skills/twin/SKILL.md": skill("plain"),
        "skills/methods/deep/SKILL.md": skill("declared"),
        "skills/methods/other/SKILL.md": skill("undeclared"),
    }
    package(source / "p", files, {"skills": ["skills/methods/deep", "skills/plain", "skills/gone"]})
    put(source, {"alone/SKILL.md": skill("alone")})
    assert scan() == {}
    assert scan.skills == {
        "alone": ["alone"],
        "p": ["declared", "plain", "some-thing", "own-name", "twin", "valid-folder", "tu-biao"],
    }
    assert scan.offers[1].card.package.skills[-1].description == "First words."
    assert "skills/gone" in scan.warnings


def test_a_team_takes_titles_and_avatars_from_its_members(source, folder, scan):
    team(source)
    cards = scan()
    assert [
        (id, card.look.title.zh, card.look.leads, colour_of(card, folder)) for id, card in cards.items()
    ] == [
        ("chief", "研究主编", True, "red"),
        ("analyst", "行业分析师", False, "lime"),
        ("artist", "画师", False, "blue"),
    ]
    assert [cards[id].look.description.en for id in ("chief", "artist")] == [
        "The team's words",
        "Own words of artist",
    ]
    assert {card.look.team for card in cards.values()} == {Text("Newsroom", "编辑部")}


def test_the_first_readable_manifest_wins(source, scan):
    manifests = {
        ".codebuddy-plugin": "{oops",
        ".workbuddy-plugin": '{"profession": "Two"}',
        ".claude-plugin": '{"profession": "Three"}',
    }
    package(
        source / "p", {"agents/a.md": "x"} | {f"{name}/plugin.json": text for name, text in manifests.items()}
    )
    assert scan()["a"].look.title.en == "Two"
    assert "not valid JSON" in scan.warnings


@pytest.mark.parametrize(
    ("files", "colour"),
    [
        ({"avatars/a.jpg": image("blue", "JPEG")}, "blue"),
        ({"avatars/expert.png": image("blue", "JPEG")}, "blue"),
        ({"avatars/expert.png": base64.encodebytes(image("blue"))}, "blue"),
        ({"avatars/expert.png": image()[:60], "avatars/team.png": image("lime")}, "lime"),
        ({"avatars/expert.png": "<svg onload=alert(1)>", "avatars/notes.txt": "x"}, None),
        ({}, None),
    ],
    ids=range(6),
)
def test_avatars_go_by_content(source, folder, scan, files, colour):
    single(source, "a", files=files, avatar="avatars/expert.png")
    assert colour_of(scan()["a"], folder) == colour


def test_a_loose_collection_alone_or_among_packages(source, scan):
    loose = {
        "design/deep/ui.md": markdown(name="UI Designer", description="Draws"),
        "guide/START.md": "# Not an agent",
    }
    put(source / "agency", loose)
    assert scan(source / "agency")["ui-designer"].look.category == "design"
    single(source, "tutor")
    put(source, {"stray.md": markdown(name="stray", description="At the top")})
    assert list(scan()) == ["ui-designer", "tutor", "stray"]


def test_a_claude_code_marketplace_and_home(source, scan):
    index = {
        "plugins": [
            {"name": "tutor", "source": "./plugins/tutor"},
            {"name": "documents", "source": "./", "strict": False, "skills": ["./skills/pdf"]},
            {"name": "art", "source": "./", "strict": False, "skills": ["./skills/paint"]},
            {"name": "remote", "source": {"source": "github", "repo": "a/b"}},
            {"name": "outside", "source": "../outside"},
        ]
    }
    market = source / "market"
    put(
        market,
        {
            ".claude-plugin/marketplace.json": json.dumps(index),
            "skills/pdf/SKILL.md": skill("pdf"),
            "skills/paint/SKILL.md": skill("paint"),
        },
    )
    single(market / "plugins", "tutor")
    single(source, "outside")
    assert list(scan(market)) == ["tutor"]
    assert scan.skills == {"tutor": ["tutor-skill"], "documents": ["pdf"], "art": ["paint"]}
    assert [line.partition(":")[0] for line in scan.warnings.splitlines()] == ["remote", "outside"]
    put(source, {"project/.claude/agents/reviewer.md": markdown(name="reviewer", description="Reviews")})
    assert list(scan(source / "project")) == list(scan(source / "project/.claude/agents")) == ["reviewer"]


def test_nothing_reaches_outside_the_package(source, folder, add, scan):
    put(
        folder,
        {"secret/SKILL.md": skill("secret", "SECRET"), "secret/a.md": "SECRET", "secret/a.png": image()},
    )
    outside = {
        "agents": ["agents", "../../secret/a.md", str(folder / "secret/a.md")],
        "skills": "../../secret",
        "avatar": "../../secret/a.png",
    }
    root = single(source, "tutor", "See references/a.md", **outside)
    for link, target in {
        "agents/link.md": "a.md",
        "skills/link": "",
        "references": "",
        "skills/tutor-skill/a.md": "a.md",
    }.items():
        (root / link).symlink_to(folder / "secret" / target)
    os.mkfifo(root / "agents" / "pipe.md")
    installed = files_of(add() / "tutor")
    assert list(scan()) == ["tutor"]
    assert {path.as_posix() for path in installed} == {
        "expert.yml",
        "role.md",
        ".expert-source.json",
        "skills/tutor-skill/SKILL.md",
    }
    assert not any(b"SECRET" in content for content, _ in installed.values())


def test_a_package_past_a_limit_is_refused_and_the_rest_kept(source, library):
    single(source, "long", "字" * 77_000)
    single(source, "huge", "x" * limits.TEXT_BYTES)
    with (single(source, "heavy") / "skills/heavy-skill/blob").open("wb") as sparse:
        sparse.truncate(limits.PACKAGE_BYTES + 1)
    done = cli.run("experts", "install", source)
    assert done.returncode == 1
    assert "huge.md is over the limit of 2 MB" in done.stderr
    assert "heavy: It is larger than 1 GB" in done.stderr
    (kept,) = library.experts()
    assert kept.text("role.md").count("字") == 77_000


def test_only_what_changed_is_read_again(source):
    single(source, "one")
    two, scanner = single(source, "two"), Scanner(source)
    first = scanner.scan()
    assert scanner.scan() is first
    put(two, {"skills/more/SKILL.md": skill("more")})
    second = scanner.scan()
    assert second.packages[0] is first.packages[0]
    assert [skill.name for skill in second.packages[1].skills] == ["more", "two-skill"]


@pytest.mark.parametrize(
    "query", ["analyst", "ＩＮＤＵＳＴＲＹ an", "行业", "hangye", "hang ye fenxi", "hyfxs", "bianjibu 分析"]
)
def test_search_in_english_chinese_and_pinyin(source, scan, query):
    team(source)
    ranks = {id: search.rank(query, id, card.look) for id, card in scan().items()}
    assert min((id for id in ranks if ranks[id] is not None), key=ranks.get) == "analyst"
    assert search.rank("absent", "analyst", scan()["analyst"].look) is None


JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.text(max_size=8)
    | st.sampled_from(["a", "team", "agents", "..", "/", "."]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["en", "zh", "id", "role", "avatar", "leadAgent"]), inner)
    ),
    max_leaves=6,
)
KEYS = "name agents skills members teamInfo expertType agentName "
KEYS += "profession displayName avatar tags quickPrompts categoryId tools"


def test_no_shape_of_field_breaks_a_scan(source, scan):
    shapes = st.dictionaries(st.sampled_from(KEYS.split()), JSON)

    @given(shapes, shapes)
    def check(manifest, front):
        package(source / "p", {"agents/a.md": markdown(**front), "agents/b.md": "x"}, manifest)
        cards = scan()
        assert len(cards) == 2 or "agents" in manifest
        assert all(fields.is_id(id) and card.look.title.en for id, card in cards.items())

    check()


@given(st.text(), st.lists(st.text(min_size=1), max_size=3))
def test_a_definition_is_valid_yaml_with_one_scalar_a_line(name, allow):
    text = write_fields(
        "# mine\nother: kept\ndisplay_name: >\n  old\n", {"display_name": name, "tools": {"allow": allow}}
    )
    assert yaml.safe_load(text) == {"other": "kept", "display_name": name} | (
        {"tools": {"allow": allow}} if allow else {}
    )
    assert len(text.splitlines()) == 3 + (2 + len(allow) if allow else 0)


def test_a_skills_folder_or_a_huge_document_hides_no_agent(source, scan):
    put(source, {"eng/a.md": markdown(name="a", description="x"), "skills/s/SKILL.md": skill("s")})
    put(source, {"docs/CHANGELOG.md": "x" * (limits.TEXT_BYTES + 1), "plugins/p/agents/b.md": "x"})
    assert list(scan()) == ["a", "b"]
