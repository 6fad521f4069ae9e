"""The market, installing, and a turn with an expert."""

import itertools
import json
import os
import random
import time
import tracemalloc

import yaml
from host import keep_alive, send
from timing import heading, medians, row, timed

from dsh_atelier.experts.scan import Scanner
from rig import cli
from rig.dsh import Dsh
from rig.packages import image, markdown, package
from rig.repos import make_repo

# Shaped like a real WorkBuddy folder: 55 packages, 42 of them teams, with 295 agents and 20,000 files.
AGENTS_PER_PACKAGE = (6, 6, 7, 1)
SKILLS_PER_PACKAGE = 5
FILES_PER_SKILL = 66


def generate(source, cards):
    chance, portrait = random.Random(1), image(side=512)

    def prose(words):
        return " ".join(
            chance.choices(["research", "行业", "report", "分析", "the", "of", "数据", "plan"], k=words)
        )

    def both(words):
        return {"en": prose(words), "zh": prose(words)}

    for number, size in enumerate(itertools.cycle(AGENTS_PER_PACKAGE)):
        ids = [f"agent-{number}-{n}" for n in range(min(size, cards))]
        files = {
            f"agents/{id}.md": markdown(
                prose(1500), name=id, description=prose(40), profession=both(3), displayName=both(2)
            )
            for id in ids
        }
        files |= {f"avatars/{id}.png": portrait for id in ids}
        for skill in (f"skill-{n}" for n in range(SKILLS_PER_PACKAGE)):
            files[f"skills/{skill}/SKILL.md"] = markdown(prose(800), name=skill, description=prose(50))
            files |= {f"skills/{skill}/references/{n % 4}/{n}.md": "x" * 200 for n in range(FILES_PER_SKILL)}
        manifest = {
            "expertType": "team" if size > 1 else "agent",
            "agentName": ids[0],
            "agents": [f"./agents/{id}.md" for id in ids],
            "displayDescription": both(20),
            "quickPrompts": [both(10)] * 3,
            "members": [{"id": id, "profession": both(3), "avatar": f"avatars/{id}.png"} for id in ids],
        }
        package(source / f"package-{number}", files, manifest)
        cards -= len(ids)
        if not cards:
            return


def plain_loop(source):
    """Stats every file, and parses every manifest, agent and SKILL.md with the fastest YAML parser."""
    for folder, _, names in os.walk(source):
        for name in names:
            path = f"{folder}/{name}"
            os.stat(path)  # noqa: PTH116 - a Path would slow the baseline
            if name in ("plugin.json", "SKILL.md") or folder.endswith("agents"):
                with open(path, encoding="utf-8") as file:  # noqa: PTH123
                    text = file.read()
                json.loads(text) if name == "plugin.json" else yaml.load(
                    text.split("---")[1], yaml.CSafeLoader
                )


def run(folder, model):
    for cards in (300, 3000):
        source, dsh = folder / str(cards) / "source", Dsh(folder / str(cards) / "user", model)
        generate(source, cards)
        heading(f"Experts: {cards:,} cards")
        try:
            market(dsh.start(), source)
            if cards == 300:
                turn(dsh, source, make_repo(folder / "repo"))
        finally:
            dsh.stop()
        tracemalloc.start()
        kept = Scanner(source).scan()
        print(f"\n{len(kept.cards):,} cards hold {tracemalloc.get_traced_memory()[0] / 1e6:.1f} MB")
        tracemalloc.stop()


def market(dsh, source):
    def first_scan():
        for path in ("", str(source)):
            dsh.route("settings/update", feature="experts", changes={"sourcePath": path})
            seconds = timed(lambda: dsh.route("experts/market"))()
        # The folders are watched in the background, which must not slow the baseline.
        time.sleep(1)
        return seconds

    baseline, queries = timed(lambda: plain_loop(source)), itertools.cycle(["hangye", "report", "分析"])
    row("First scan, route", *medians(5, first_scan, baseline), 0.5)
    ask = keep_alive(dsh)
    row("Reopen, route", *medians(9, timed(lambda: ask("experts/market")), baseline), 0.05)
    row(
        "Search, route",
        *medians(9, timed(lambda: ask("experts/market", query=next(queries))), baseline),
    )
    row("`experts scan`", *medians(5, timed(lambda: cli.report("experts", "scan", source)), baseline))


def turn(dsh, source, repo):
    cli.report("experts", "install", source, "agent-0-0", env=dsh.environment)

    def first_turn(key):
        conversation = dsh.conversation(repo)
        conversation.route("experts/choose", key=key)
        time.sleep(0.1)
        return send(conversation)

    row(
        "Send to first request, a team's lead / no expert",
        *medians(40, lambda: first_turn("agent-0-0"), lambda: first_turn(None)),
        1.1,
    )
