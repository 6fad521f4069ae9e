"""`dsh-atelier experts`"""

import argparse
import json
import sys
from pathlib import Path

from dsh_atelier.base.errors import AtelierError, explain
from dsh_atelier.base.paths import Home
from dsh_atelier.base.store import Store
from dsh_atelier.base.text import Text, terminal_language
from dsh_atelier.cli.progress import progress_bar
from dsh_atelier.cli.table import print_table, printable
from dsh_atelier.experts.catalog import Offer, choose, make_offers, offers_for_update
from dsh_atelier.experts.install import Outcome, install, uninstall
from dsh_atelier.experts.library import Library
from dsh_atelier.experts.scan import Scan, Scanner


def run(arguments: argparse.Namespace) -> None:
    commands = {"scan": _scan, "install": _install, "list": _list, "update": _update, "uninstall": _uninstall}
    commands[arguments.command](Library(Store(Home.locate())), arguments)


def _read(library: Library, folder: Path) -> tuple[Scan, list[Offer]]:
    with progress_bar() as report:
        scan = Scanner(folder.expanduser().resolve()).scan(report)
    return scan, make_offers(scan.cards, library.experts())


def _scan(library: Library, arguments: argparse.Namespace) -> None:
    scan, offers = _read(library, arguments.folder)
    language = terminal_language()
    if not arguments.json:
        alone = Text("(skills only)", "（仅技能）")
        print_table(
            [o.id, o.card.package.name, str(o.card.look.title if o.card.agent else alone)] for o in offers
        )
        _warn(scan.warnings)
        return
    cards = [
        {
            "id": offer.id,
            "package": offer.card.package.name,
            "title": offer.card.look.title.in_language(language),
            "description": offer.card.look.description.in_language(language),
            "skills": [skill.name for skill in offer.card.package.skills],
        }
        for offer in offers
        if offer.card.agent
    ]
    packages = [{"name": p.name, "skills": [skill.name for skill in p.skills]} for p in scan.packages]
    print(
        json.dumps(
            {
                "cards": cards,
                "packages": packages,
                "warnings": [w.in_language(language) for w in scan.warnings],
            }
        )
    )


def _install(library: Library, arguments: argparse.Namespace) -> None:
    scan, offers = _read(library, arguments.folder)
    total, failures = Outcome(), [] if arguments.ids else [p.refusal for p in scan.packages if p.refusal]
    groups = choose(offers, arguments.ids, failures)
    with progress_bar() as report:
        for group in groups:
            try:
                outcome = install(library, group, terminal_language(), report)
                _check_conflicts(outcome)
                total.changed += outcome.changed
            except (AtelierError, OSError) as error:
                name = group[0].card.package.name
                failures.append(Text(f"{name}:", f"{name}：") + explain(error))
    _print(
        total, arguments, Text("Installed", "已安装"), Text("Nothing new to install.", "没有需要安装的内容。")
    )
    if failures:
        problem = sum(failures, Text("Not installed:", "未安装："))
        raise AtelierError(problem.en, problem.zh)
    _warn([warning for group in groups for warning in group[0].card.package.warnings])


def _list(library: Library, arguments: argparse.Namespace) -> None:
    rows = [
        {
            "id": expert.key,
            "title": str(expert.look.title),
            "description": str(expert.look.description),
            "path": str(expert.folder),
            "origin": "package" if expert.imported else "project" if expert.origin == "project" else "user",
            "problem": expert.problem and str(expert.problem),
        }
        for expert in library.experts(Path.cwd())
    ]
    if arguments.json:
        print(json.dumps(rows))
    elif rows:
        print_table(
            [row["id"] or "", row["origin"] or "", row["problem"] or row["title"] or ""] for row in rows
        )
    else:
        print(Text("No experts yet.", "还没有专家。"), file=sys.stderr)


def _update(library: Library, arguments: argparse.Namespace) -> None:
    offers = offers_for_update(library.get(arguments.id), library.experts())
    with progress_bar() as report:
        outcome = install(
            library, offers, terminal_language(), report, update=True, resolution=arguments.resolution
        )
    _check_conflicts(outcome)
    _print(outcome, arguments, Text("Updated", "已更新"), Text("Already up to date.", "已是最新。"))


def _check_conflicts(outcome: Outcome) -> None:
    if outcome.conflicts:
        raise AtelierError(
            f"You and the package differ in {', '.join(outcome.conflicts)}. "
            "Update with --keep-mine or --take-new.",
            f"你和专家包都改动了 {'、'.join(outcome.conflicts)}。"
            "请在 update 时选择 --keep-mine 或 --take-new。",
        )


def _uninstall(library: Library, arguments: argparse.Namespace) -> None:
    _print(uninstall(library, library.get(arguments.id)), arguments, Text("Uninstalled", "已卸载"))


def _print(outcome: Outcome, arguments: argparse.Namespace, verb: Text, nothing: Text | None = None) -> None:
    if arguments.json:
        print(json.dumps({"changed": outcome.changed, "backups": [str(path) for path in outcome.backups]}))
        return
    print("\n".join(f"{verb} {expert_id}" for expert_id in outcome.changed) or nothing)
    for path in outcome.backups:
        print(Text(f"Your earlier folder is kept at {path}", f"原来的文件夹保留在 {path}"))


def _warn(warnings: list[Text]) -> None:
    for warning in warnings:
        print(f"dsh-atelier: {printable(str(warning))}", file=sys.stderr)
