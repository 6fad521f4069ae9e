"""Expert packages, written for the tests."""

import io
import json

from PIL import Image

from rig.repos import put


def markdown(body="You help.", **front):
    lines = "".join(f"{key}: {json.dumps(value, ensure_ascii=False)}\n" for key, value in front.items())
    return f"---\n{lines}---\n\n{body}\n"


def skill(name, body="Follow these steps."):
    return markdown(body, name=name, description=f"For {name} work")


def image(colour="red", format="PNG", side=200):
    content = io.BytesIO()
    Image.new("RGB", (side, side), colour).save(content, format)
    return content.getvalue()


def package(folder, files, manifest=None):
    put(folder, files | ({} if manifest is None else {".codebuddy-plugin/plugin.json": json.dumps(manifest)}))
    return folder


def single(source, name, role=None, files=None, **manifest):
    """One expert with one skill, `<name>-skill`."""
    own = {
        f"agents/{name}.md": markdown(role or f"You are the {name}.", name=name, description=f"About {name}"),
        f"skills/{name}-skill/SKILL.md": skill(f"{name}-skill", f"Steps of the {name}."),
    }
    return package(source / name, own | (files or {}), {"name": name, **manifest})


def team(source, **fronts):
    titles = {
        "chief": ("Chief Editor", "研究主编"),
        "analyst": ("Industry Analyst", "行业分析师"),
        "artist": ("Artist", "画师"),
    }
    files = {
        f"agents/{id}.md": markdown(
            f"You are the {id}.", name=id, description=f"Own words of {id}", **fronts.get(id, {})
        )
        for id in titles
    }
    files |= {f"avatars/portrait-{n}.png": image(colour) for n, colour in enumerate(("red", "lime", "blue"))}
    manifest = {
        "name": "newsroom",
        "expertType": "team",
        "teamInfo": {"leadAgent": "chief", "memberAgents": ["analyst", "artist"]},
        "displayName": {"en": "Newsroom", "zh": "编辑部"},
        "displayDescription": {"en": "The team's words", "zh": "团队简介"},
        "categoryId": "12-IndustryConsultant",
        "quickPrompts": [{"en": "Research the tea market", "zh": "调研茶叶市场"}],
        "members": [
            {"id": id, "profession": {"en": en, "zh": zh}, "avatar": f"avatars/portrait-{n}.png"}
            for n, (id, (en, zh)) in enumerate(titles.items())
        ],
    }
    shared = {"skills/charts/SKILL.md": skill("charts", "Draw charts."), "references/style.md": "House style"}
    return package(source / "newsroom", files | shared, manifest)


def hand_written(root, name, role=None, extra=""):
    put(root / name, {"expert.yml": f"id: {name}\n{extra}", "role.md": role or f"You are the {name}."})
    return root / name


def installed_by_the_original(root, package_folder, name, role):
    """As dsh-workbuddy-expert leaves it."""
    source = {
        "sourcePath": str(package_folder.parent),
        "pluginDir": package_folder.name,
        "agentFile": f"{name}.md",
        "fingerprint": "0" * 64,
        "importedAt": "2026-01-02T03:04:05.000Z",
    }
    skills = {
        path.relative_to(package_folder): path.read_bytes() for path in package_folder.glob("skills/*/*")
    }
    definition = f'id: "{name}"\ndisplay_name: "旧名"\norder: 200\n'
    put(
        root / name,
        {"expert.yml": definition, "role.md": role, ".expert-source.json": json.dumps(source), **skills},
    )
    return root / name
