"""What a confined conversation may touch, and the same rules in each sandbox's own terms."""

import json
from dataclasses import dataclass
from pathlib import Path

REPOSITORY = ".repository"
"""Where, inside a private git directory, the sandbox can read the real one."""
MOUNTED = {"objects": True, "lfs": True, "rr-cache": True, "worktrees": False, "modules": False}
"""The folders of a private git directory that are the repository's own, and whether they are writable."""


@dataclass(frozen=True)
class Access:
    """Opens or closes a path to the shell. A later rule overrides an earlier one."""

    path: Path
    writable: bool


@dataclass(frozen=True)
class PrivateGit:
    """Puts a writable folder in place of a common git directory. Only bubblewrap can."""

    path: Path
    private: Path


@dataclass(frozen=True)
class SharedGit:
    """A common git directory that is closed, but for some folders and refs. Only Seatbelt can open them."""

    path: Path
    folders: tuple[str, ...] = ()
    closed_refs: tuple[str, ...] = ()
    """A name that ends in a slash stands for all refs below it."""
    open_refs: tuple[str, ...] = ()


Rule = Access | PrivateGit | SharedGit


def bubblewrap_arguments(rules: list[Rule]) -> list[str]:
    arguments: list[str | Path] = []
    for rule in rules:
        if isinstance(rule, PrivateGit):
            arguments += _private_git_mounts(rule.path, rule.private)
        else:
            arguments += _mount(rule.path, writable=isinstance(rule, Access) and rule.writable)
    return [str(argument) for argument in arguments]


def _mount(path: Path, *, writable: bool) -> list[str | Path]:
    return ["--bind-try" if writable else "--ro-bind-try", path, path]


def _private_git_mounts(git: Path, private: Path) -> list[str | Path]:
    """Bubblewrap creates a mount point that is missing, so each of these lies in the private folder."""
    mounts: list[str | Path] = ["--bind", private, git, "--ro-bind", git, git / REPOSITORY]
    # Where the repository has no store for large files, they must not land in one that only the sandbox has.
    mounts += ["--ro-bind", private / "lfs", git / "lfs"]
    for name, writable in MOUNTED.items():
        mounts += _mount(git / name, writable=writable)
    return mounts


def seatbelt_rules(rules: list[Rule]) -> str:
    """Forms to append to a Seatbelt profile, in which the last matching form wins."""
    forms = []
    for rule in rules:
        verdict = "allow" if isinstance(rule, Access) and rule.writable else "deny"
        forms.append(_form(verdict, [_filter("subpath", rule.path)]))
        if isinstance(rule, SharedGit):
            forms += _shared_git_forms(rule)
    return " ".join(forms)


def _shared_git_forms(rule: SharedGit) -> list[str]:
    git = rule.path
    # Git takes this lock to delete any ref, as the end of every stash, rebase and cherry-pick does.
    opened = [_filter("literal", git / "packed-refs.lock")]
    opened += [_filter("subpath", git / name) for name in rule.folders]
    closed = [_filter("literal", git / "logs" / "HEAD")]
    closed += [item for ref in rule.closed_refs for item in _ref_filters(git, ref)]
    forms = [_form("allow", opened), _form("deny", closed)]
    if rule.open_refs:
        forms.append(_form("allow", [item for ref in rule.open_refs for item in _ref_filters(git, ref)]))
        # Git removes a branch's folder when it packs the branch, and makes it again for the next commit.
        folders = {folder for ref in rule.open_refs for folder in Path(ref).parents[:-2]}
        paths = [top / folder for folder in sorted(folders) for top in (git, git / "logs")]
        each = " ".join(_filter("literal", path) for path in paths)
        forms.append(f"(allow file-write-create (require-all (vnode-type DIRECTORY) (require-any {each})))")
    return forms


def _ref_filters(git: Path, ref: str) -> list[str]:
    """Git changes no ref, packed or not, without its lock file."""
    if ref.endswith("/"):
        return [_filter("subpath", git / ref), _filter("subpath", git / "logs" / ref)]
    return [_filter("literal", git / name) for name in (ref, f"{ref}.lock", f"logs/{ref}")]


def _form(verdict: str, filters: list[str]) -> str:
    return f"({verdict} file-write* {' '.join(filters)})"


def _filter(kind: str, path: Path) -> str:
    return f"({kind} {json.dumps(str(path), ensure_ascii=False)})"
