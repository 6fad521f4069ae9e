"""What a confined conversation may touch, and the same rules in each sandbox's own terms."""

import json
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Access:
    """Opens or closes a path to the shell. A later rule overrides an earlier one."""

    path: Path
    writable: bool


@dataclass(frozen=True)
class GitDirectory:
    """A read-only common git directory in which git can still take `packed-refs.lock`.

    Git takes that lock to delete any ref, as the end of every stash, rebase and cherry-pick does.
    """

    path: Path


Rule = Access | GitDirectory

# Git follows this many symlinks from `packed-refs` to find where its lock belongs.
_LOCK_LINK_DEPTH = 5
# Side jobs that write the config or packed refs, and would make an everyday command fail.
_CANNOT_WORK = ("maintenance.auto=false", "gc.auto=0", "fetch.prune=false", "branch.autoSetupMerge=false")


def bubblewrap_arguments(rules: list[Rule]) -> list[str]:
    arguments: list[str] = []
    for rule in rules:
        if isinstance(rule, GitDirectory):
            arguments += _bubblewrap_git_directory(rule.path)
        else:
            arguments += ["--bind-try" if rule.writable else "--ro-bind-try", str(rule.path), str(rule.path)]
    return arguments


def _bubblewrap_git_directory(git: Path) -> list[str]:
    """Cover the directory with a read-only view whose lock lands in a scratch folder.

    A mount cannot allow one new file. With the real directory writable, a new `commondir` file would swap
    the main checkout's config, and a read-only mount on `config` would fall off when git next renames it.
    """
    live, scratch = git / ".live", git / ".lock"
    view: list[str | Path] = ["--tmpfs", git, "--ro-bind", git, live, "--tmpfs", scratch]
    # Files are links, so that a long-lived shell sees them change. Git rejects a HEAD that is a link.
    for name in sorted({entry.name for entry in git.iterdir()} - {"packed-refs"} | {"shallow"}):
        if name == "HEAD" or (git / name).is_dir():
            view += ["--ro-bind-try", git / name, git / name]
        else:
            view += ["--symlink", live / name, git / name]
    chain = [git / "packed-refs", *(scratch / f"packed-refs-{hop}" for hop in range(_LOCK_LINK_DEPTH))]
    for link, target in zip(chain, [*chain[1:], live / "packed-refs"], strict=True):
        view += ["--symlink", target, link]
    # Without this obstacle `git pack-refs` would move loose refs into the scratch folder and lose them.
    view += ["--dir", f"{chain[-1]}.new", "--remount-ro", git]
    view += ["--setenv", "GIT_CONFIG_PARAMETERS", " ".join(f"'{setting}'" for setting in _CANNOT_WORK)]
    return [str(argument) for argument in view]


def seatbelt_rules(rules: list[Rule]) -> str:
    """Forms to append to a Seatbelt profile, in which the last matching form wins."""
    forms = []
    for rule in rules:
        verdict = "allow" if isinstance(rule, Access) and rule.writable else "deny"
        forms.append(f"({verdict} file-write* (subpath {_quoted(rule.path)}))")
        if isinstance(rule, GitDirectory):
            forms.append(f"(allow file-write* (literal {_quoted(rule.path / 'packed-refs.lock')}))")
    return " ".join(forms)


def _quoted(path: Path) -> str:
    return json.dumps(str(path), ensure_ascii=False)
