"""The sandbox's git config: a copy of the repository's, with the agent's own changes on top."""

import itertools
import os
import re
from pathlib import Path

from dsh_atelier.base.git import Outcome, try_git
from dsh_atelier.worktrees.private_git.folder import PrivateFolder, digest
from dsh_atelier.worktrees.private_git.record import ConfigEntry, Record

_GUARDS: dict[str, str | None] = {
    # Git there does not see all refs, such as the user's stash, so it cannot tell what is garbage.
    "extensions.preciousobjects": "true",
    "maintenance.auto": "false",
    "gc.auto": "0",
    # LFS has no such switch, but prunes nothing that it cannot find on this remote, which does not exist.
    "lfs.pruneremotetocheck": "no-pruning-in-the-sandbox",
    "lfs.pruneverifyremotealways": "true",
    "lfs.pruneverifyunreachablealways": "true",
    # These steps of `git gc` would fail on the other worktrees, which are read-only.
    "gc.reflogexpire": "never",
    "gc.reflogexpireunreachable": "never",
    "gc.worktreepruneexpire": "never",
    "maintenance.reflog-expire.enabled": "false",
    "maintenance.worktree-prune.enabled": "false",
}
_FORMAT = ("core.repositoryformatversion", "extensions.objectformat", "extensions.refstorage")
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "\t": "\\t", "\b": "\\b"})
_NEEDS_QUOTES = re.compile(r"^\s|\s$|[#;\r\v\f]")


async def refresh_config(folder: PrivateFolder, record: Record) -> None:
    original, copy = (folder.common_dir / "config").read_bytes(), folder.read("config")
    if record.config_digests == [digest(original), digest(copy or b"")]:
        return
    users = _entries((await _list(folder, folder.common_dir / "config")).checked())
    given = [*(entry for entry in users if entry[0] not in _GUARDS), *_GUARDS.items()]
    # A copy that is gone or cannot be parsed is made anew.
    listing = await _list(folder, folder.path / "config") if copy else None
    agents = _entries(listing) if listing and listing.ok else None
    merged = given if agents is None else _merge(record.config, agents, given)

    formats = [entry for entry in users if entry[0] in _FORMAT]
    folder.write_ours("config", _text([*formats, ("core.bare", "true"), ("core.logallrefupdates", "true")]))
    if agents is None or _by_key(merged) != _by_key(agents):
        copy = _text(merged)
        folder.write("config", copy)
    record.config, record.config_digests = given, [digest(original), digest(copy or b"")]


def _merge(
    before: list[ConfigEntry], agents: list[ConfigEntry], given: list[ConfigEntry]
) -> list[ConfigEntry]:
    old, new = _by_key(before), _by_key(agents)
    changed = {
        key
        for key in old.keys() | new.keys()
        if old.get(key) != new.get(key) and not (key in (*_GUARDS, *_FORMAT) or key.startswith("extensions."))
    }
    return [
        *(entry for entry in given if entry[0] not in changed),
        *(entry for entry in agents if entry[0] in changed),
    ]


async def _list(folder: PrivateFolder, file: Path) -> Outcome:
    arguments = ("config", "--file", file, "--no-includes", "--list", "-z")
    return await try_git(folder.common_dir, "--git-dir=.", *arguments)


def _entries(listing: Outcome) -> list[ConfigEntry]:
    fields = (field.partition("\n") for field in listing.fields)
    return [(key, value if newline else None) for key, newline, value in fields]


def _by_key(entries: list[ConfigEntry]) -> dict[str, list[str | None]]:
    values: dict[str, list[str | None]] = {}
    for key, value in entries:
        values.setdefault(key, []).append(value)
    return values


def _text(entries: list[ConfigEntry]) -> bytes:
    """Laid out as git does it, because some tools read the file with a parser of their own."""
    lines = []
    for heading, group in itertools.groupby(entries, lambda entry: entry[0].rpartition(".")[0]):
        section, dot, subsection = heading.partition(".")
        quoted = subsection.replace("\\", "\\\\").replace('"', '\\"')
        lines.append(f'[{section} "{quoted}"]' if dot else f"[{section}]")
        lines += (f"\t{key.rpartition('.')[2]}{_assignment(value)}" for key, value in group)
    return os.fsencode("".join(f"{line}\n" for line in lines))


def _assignment(value: str | None) -> str:
    if value is None:
        return ""
    escaped = value.translate(_ESCAPES)
    return f' = "{escaped}"' if _NEEDS_QUOTES.search(value) else f" = {escaped}"
