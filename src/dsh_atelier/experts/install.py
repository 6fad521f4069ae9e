"""Installing, updating and uninstalling."""

import os
import shutil
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from dsh_atelier.base import files
from dsh_atelier.base.errors import AtelierError
from dsh_atelier.base.names import first_free
from dsh_atelier.base.tasks import Progress, Report
from dsh_atelier.base.text import Language, Text
from dsh_atelier.experts.catalog import Offer, agent_file_name
from dsh_atelier.experts.compare import has_update, is_edited, language_of, plan_update
from dsh_atelier.experts.export import Content, Exporter, Files, digest_of
from dsh_atelier.experts.installed import SOURCE_FILE, Expert, Record, Source
from dsh_atelier.experts.library import Library
from dsh_atelier.experts.transaction import Change, change

Resolution = Literal["mine", "theirs"]


@dataclass
class Outcome:
    changed: list[str] = field(default_factory=list)
    conflicts: list[str] = field(default_factory=list)
    """When there are any, nothing was changed."""
    backups: list[Path] = field(default_factory=list)
    """Earlier folders that held edits of the user's."""


def install(
    library: Library,
    offers: list[Offer],
    language: Language,
    report: Report,
    *,
    update: bool = False,
    resolution: Resolution | None = None,
) -> Outcome:
    """Offers of one package, all or none. Those that are installed are touched only with `update`."""
    exporter, outcome = Exporter(offers[0].card.package), Outcome()
    team = [offer.id for offer in offers if offer.card.look.team]
    with change(library.root) as pending:
        _check_unchanged(pending, offers)
        work = []
        # When a team gains a member, those who are there already must learn of it.
        joining = bool(team) and not all(offer.installed for offer in offers)
        for offer in offers:
            moved = (
                offer.installed
                and offer.installed.record
                and offer.installed.record.folder != offer.card.package.tree.root
            )
            if offer.installed and not (joining or moved or (update and _is_outdated(offer, exporter, team))):
                continue
            new = exporter.files(offer.card, offer.id, language_of(offer.installed, language))
            plan = plan_update(offer, new) if offer.installed else None
            work.append((offer, new, plan))
            outcome.conflicts += (
                [f"{offer.id}/{path}" for path in plan.conflicts] if plan and not resolution else []
            )
        if outcome.conflicts:
            return outcome

        writer = _Writer(report, offers[0].card.package.name, sum(len(new) for _, new, _ in work))
        for offer, new, plan in work:
            folder, paths = pending.stage(offer.id), list(new)
            if offer.installed and plan:
                shutil.copytree(offer.installed.folder, folder, symlinks=True, copy_function=_link_or_copy)
                paths = plan.take + (plan.conflicts if resolution == "theirs" else [])
                if plan.conflicts and resolution == "theirs":
                    outcome.backups.append(_back_up(library, pending, offer.id))
            else:
                folder.mkdir(mode=0o700)
            writer.apply(folder, paths, new)
            source = _source_file(
                library, offer, new, team, exporter.signature, language_of(offer.installed, language)
            )
            writer.apply(folder, [SOURCE_FILE], {SOURCE_FILE: source})
            outcome.changed.append(offer.id)
    return outcome


def _is_outdated(offer: Offer, exporter: Exporter, team: list[str]) -> bool:
    record = offer.installed and offer.installed.record
    return (
        not record
        or record.team != team
        or bool(offer.installed and offer.installed.problem)
        or has_update(offer, exporter)
    )


def uninstall(library: Library, expert: Expert) -> Outcome:
    """A team goes as a whole. A folder with edits is set aside, not deleted."""
    if expert.foreign:
        raise AtelierError(f"{expert.folder} belongs to another plugin.", f"{expert.folder} 属于其他插件。")
    if not expert.imported or expert.origin != "home" or expert.folder.is_symlink():
        raise AtelierError(
            f"{expert.id} was not installed from a package, so it is never removed for you. "
            f"It is in {expert.folder}.",
            f"{expert.id} 不是从专家包安装的，因此不会被自动删除。它位于 {expert.folder}。",
        )
    outcome = Outcome()
    with change(library.root) as pending:
        for member in library.team_of(expert):
            pending.remove(member.id)
            outcome.changed.append(member.id)
            if is_edited(member):
                outcome.backups.append(_back_up(library, pending, member.id))
    return outcome


def _check_unchanged(pending: Change, offers: list[Offer]) -> None:
    """The offers were made before we held the lock."""
    for offer in offers:
        folder = pending.root / offer.id
        if os.path.lexists(folder) != bool(offer.installed) or folder.is_symlink():
            raise AtelierError(
                f"{folder} has changed meanwhile, or is a link.", f"{folder} 刚刚发生了变化，或者是一个链接。"
            )


def _back_up(library: Library, pending: Change, expert_id: str) -> Path:
    shelf = library.home.state / "expert-backups"
    target = shelf / first_free(
        f"{expert_id}-{datetime.now():%Y%m%d-%H%M%S}", lambda name: (shelf / name).exists()
    )
    pending.keep_old(expert_id, target)
    return target


def _source_file(
    library: Library, offer: Offer, new: Files, team: list[str], signature: str, language: Language
) -> Content:
    package, digests = offer.card.package, {path: content.digest for path, content in new.items()}
    earlier = offer.installed and offer.installed.source
    typed = library.settings.read().sourcePath
    parent = package.tree.root.parent
    source = Source(
        **(earlier.model_extra or {} if earlier else {}),
        sourcePath=typed if typed and Path(typed).expanduser().resolve() == parent else str(parent),
        pluginDir=package.tree.root.name,
        agentFile=agent_file_name(offer.card),
        fingerprint=digest_of(ascii(sorted(digests.items())).encode()),
        importedAt=datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z"),
        atelier=Record(
            package=package.name,
            folder=package.tree.root,
            entry=package.entry,
            agent=offer.card.agent.file if offer.card.agent else "",
            language=language,
            look=offer.card.look,
            team=team,
            signature=signature,
            files=digests,
        ),
    )
    return Content(source.model_dump_json(indent=2).encode())


class _Writer:
    """Writes a team's shared files once, and hard-links them into each member's folder."""

    def __init__(self, report: Report, package: str, total: int) -> None:
        self._report = report
        self._step = Text(f"Installing {package}", f"正在安装 {package}")
        self._total = total
        self._done = 0
        self._written: dict[tuple[str, int], Path] = {}

    def apply(self, folder: Path, paths: list[str], new: Files) -> None:
        for name in (name for name in paths if name not in new):
            # The name comes from a file that anyone may have edited.
            if (folder / name).parent.resolve().is_relative_to(folder) and ".." not in Path(name).parts:
                files.remove(folder / name)
                files.remove_empty_parents(folder, Path(name))
        for name in (name for name in paths if name in new):
            self._report(Progress(self._step, min(99, self._done * 100 // self._total)))
            self._done += 1
            files.make_parents(folder, Path(name), mode=0o700)
            files.remove(folder / name)
            self._write(folder / name, name, new[name])

    def _write(self, target: Path, name: str, content: Content) -> None:
        origin, shared = content.origin, (name, id(content))
        if isinstance(origin, Path) and shared in self._written:
            _link_or_copy(self._written[shared], target)
            return
        if isinstance(origin, Path):
            shutil.copyfile(origin, target, follow_symlinks=False)
            self._written[shared] = target
        else:
            target.write_bytes(origin)
        target.chmod(0o600 | (origin.stat().st_mode & 0o100 if isinstance(origin, Path) else 0))


def _link_or_copy(source: str | Path, target: str | Path) -> None:
    try:
        os.link(source, target)
    except OSError:
        shutil.copy2(source, target)
