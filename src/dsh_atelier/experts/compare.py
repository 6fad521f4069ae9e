"""Three ways by content: what was installed, what the user has now, and what the package has now."""

from dataclasses import dataclass, field
from pathlib import Path

from dsh_atelier.base.text import Language
from dsh_atelier.experts.catalog import Offer
from dsh_atelier.experts.export import Exporter, Files, digest_of
from dsh_atelier.experts.installed import SOURCE_FILE, Expert

_NOT_A_FILE = "not a file"


@dataclass
class Plan:
    take: list[str] = field(default_factory=list)
    """Changed, added or removed in the package alone."""
    conflicts: list[str] = field(default_factory=list)
    """Changed in the package, and differently by the user."""


def language_of(expert: Expert | None, default: Language) -> Language:
    return expert.record.language if expert and expert.record else default


def plan_update(offer: Offer, files: Files) -> Plan:
    expert = offer.installed
    assert expert
    base = expert.record.files if expert.record else _unedited(offer, files)
    plan = Plan()
    for path in sorted(base.keys() | files.keys()):
        theirs = files[path].digest if path in files else None
        # Without these two there is no expert, so their absence is no edit to keep.
        if theirs == base.get(path) and not (
            path in ("expert.yml", "role.md") and not (expert.folder / path).exists()
        ):
            continue
        mine = _digest_at(expert.folder, path)
        if mine == base.get(path) or (mine is None and theirs == base.get(path)):
            plan.take.append(path)
        elif mine != theirs:
            plan.conflicts.append(path)
    return plan


def has_update(offer: Offer, exporter: Exporter) -> bool:
    expert = offer.installed
    assert expert
    if expert.record and expert.record.signature == exporter.signature:
        return False
    files = exporter.files(offer.card, offer.id, language_of(expert, "zh"))
    if expert.record:
        changed = {path: content.digest for path, content in files.items()} != expert.record.files
        return changed or offer.card.look != expert.record.look
    plan = plan_update(offer, files)
    # Files that the plugin we replace never copied are no news.
    return any(path == "role.md" or path.startswith("skills/") for path in plan.conflicts)


def is_edited(expert: Expert) -> bool:
    """Whether the folder may hold anything that its package does not."""
    if expert.record is None:
        return True
    present = (path for path in expert.folder.rglob("*") if path.is_symlink() or not path.is_dir())
    paths = {path.relative_to(expert.folder).as_posix() for path in present} - {SOURCE_FILE, ".DS_Store"}
    return any(_digest_at(expert.folder, path) != expert.record.files.get(path) for path in paths)


def _unedited(offer: Offer, files: Files) -> dict[str, str]:
    """The plugin we replace recorded no base. Only a file that matches the package is surely unedited."""
    assert offer.installed
    folder, package = offer.installed.folder, offer.card.package
    originals = {
        digest_of(package.tree.root / path)
        for path in (*(s.file for s in package.skills), *offer.card.avatars[:1])
    }
    base = {path: digest for path in files if (digest := _digest_at(folder, path)) in originals and digest}
    role = files["role.md"].origin
    if not offer.installed.problem and isinstance(role, bytes):
        # That plugin put a space between braces.
        words = ("".join(text.split()) for text in (offer.installed.text("role.md"), role.decode()))
        if len(set(words)) == 1:
            base["role.md"] = digest_of(folder / "role.md")
    # Its wording of the definition is as good as ours, and may be the user's.
    return base | {"expert.yml": files["expert.yml"].digest}


def _digest_at(folder: Path, name: str) -> str | None:
    path = folder
    for part in name.split("/"):
        if (
            part in ("", "..")
            or "\\" in part
            or (path != folder and path.is_file())
            or (path / part).is_symlink()
        ):
            return _NOT_A_FILE
        path /= part
    return digest_of(path) if path.is_file() else _NOT_A_FILE if path.exists() else None
