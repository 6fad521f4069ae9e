"""What a reviewer is shown of a space."""

from dataclasses import dataclass
from datetime import datetime

from dsh_atelier.base.tasks import together
from dsh_atelier.base.text import Text
from dsh_atelier.worktrees.ready.generated import disposable
from dsh_atelier.worktrees.repository import HEADS, unfinished_operation
from dsh_atelier.worktrees.review.bench import Bench
from dsh_atelier.worktrees.review.changes import Change, list_changes
from dsh_atelier.worktrees.review.names import shown
from dsh_atelier.worktrees.review.proposal import read_proposal, version_of
from dsh_atelier.worktrees.review.snapshot import GUESSES, UNTRACKED, Reason
from dsh_atelier.worktrees.review.standing import (
    Landed,
    default_target,
    find_base,
    find_landed,
    read_standing,
    target_tip,
)
from dsh_atelier.worktrees.review.trees import compare, pair_up
from dsh_atelier.worktrees.start import short_name

_MOST_COMMITS = 100
_WHY: dict[Reason, Text] = {
    "repository": Text("a repository of its own", "独立的仓库"),
    "submodule": Text("uncommitted edits inside a submodule", "子模块内未提交的修改"),
    "copied": Text("an ignored file that was copied in", "复制进来的被忽略文件"),
    "large": Text("a new file of over 500 MB", "超过 500 MB 的新文件"),
    "crowded": Text("over 10,000 new files", "超过 10,000 个新文件"),
    "link": Text("a link in place of an ignored folder", "代替被忽略文件夹的链接"),
    "flagged": Text("an edit that git is told to overlook", "git 被设为不跟踪的修改"),
    "outdated": Text("a submodule that is checked out at an earlier commit", "检出在较早提交上的子模块"),
}


@dataclass(frozen=True)
class Commit:
    id: str
    subject: str
    at: datetime
    inherited: bool
    """It was there when the task began, but the branch that it would land in lacks it."""


@dataclass(frozen=True)
class LeftOut:
    path: str
    reason: Reason
    why: Text
    can_include: bool
    can_ignore: bool


@dataclass(frozen=True)
class Review:
    version: str
    """A landing that is given this refuses if the space has changed since."""
    branch: str | None
    base: str
    base_name: str | None
    target: str | None
    """The branch that a merge goes into unless another is named."""
    head: str
    tree: str
    ahead: int
    behind: int
    inherited: int
    commits: list[Commit]
    files: list[Change]
    uncommitted: int
    left_out: list[LeftOut]
    ignored: list[str]
    """What git ignores, without caches and the files that were copied in."""
    landed: Landed
    operation: str | None
    """A merge or rebase that is under way."""


@dataclass(frozen=True)
class Surplus:
    """What a merge into another branch brings beyond the review."""

    version: str
    count: int
    commits: list[Commit]
    files: list[Change]


async def read_review(bench: Bench, into: str | None = None) -> Review:
    """All that would land in the local branch `into`, by default in the base branch."""
    space, ref = bench.space, into and HEADS + into
    if into:
        await target_tip(bench, into)
    proposal = await read_proposal(bench, ref)
    head, base, tree = proposal.head.commit, proposal.base, proposal.tree
    known = [base, *filter(None, [proposal.tip])]
    starts = [space.base, *([(await read_standing(bench)).base] if into else [])]
    changes, uncommitted, landed, target, behind = await together(
        list_changes(bench, base, tree),
        pair_up(bench, head, tree),
        find_landed(bench, head, base, tree),
        default_target(bench),
        _list_ids(bench, proposal.tip or head, [head]),
    )
    ahead = await _list_ids(bench, head, known)
    inherited = set(ahead) - set(await _list_ids(bench, head, [*known, *starts])) if ahead else set()
    names = {shown(name) for path, (source, _) in uncommitted.items() for name in (source, path)}
    own = set(map(shown, await compare(bench, space.base, tree))) if inherited else None
    for change in changes:
        change.uncommitted = change.path in names
        change.inherited = own is not None and change.path not in own
    unremarkable = disposable(space.path, proposal.ignored) | set(space.included)
    return Review(
        version=proposal.version,
        branch=proposal.head.branch,
        base=base,
        base_name=into or (space.base_ref and short_name(space.base_ref)),
        target=into or target,
        head=head,
        tree=tree,
        ahead=len(ahead),
        behind=len(behind),
        inherited=len(inherited),
        commits=await _describe(bench, ahead, inherited),
        files=sorted(changes, key=lambda change: change.inherited),
        uncommitted=len(uncommitted),
        left_out=[
            LeftOut(shown(name), reason, _WHY[reason], reason in GUESSES, reason in UNTRACKED)
            for name, reason in proposal.left_out.items()
        ],
        ignored=[shown(name) for name in proposal.ignored if name not in unremarkable],
        landed=landed,
        operation=unfinished_operation(bench.own.git_dir),
    )


async def read_surplus(bench: Bench, into: str, base: str, head: str, tree: str) -> Surplus:
    """The three ids are those of a review, so this holds for that review whatever has happened since."""
    tip = await target_tip(bench, into)
    start = await find_base(bench, head, HEADS + into, tip)
    ids = await _list_ids(bench, base, [start, tip])
    files = await list_changes(bench, start, base) if ids else []
    return Surplus(version_of(start, head, tree), len(ids), await _describe(bench, ids, set(ids)), files)


async def _list_ids(bench: Bench, tip: str, known: list[str]) -> list[str]:
    """The commits that lead to `tip` and to none of the known ones, newest first."""
    if tip in known:
        return []
    return (await bench.git("rev-list", "--ignore-missing", tip, "--not", *known, "--")).text.split()


async def _describe(bench: Bench, ids: list[str], inherited: set[str]) -> list[Commit]:
    if not ids:
        return []
    options = ("--no-walk=unsorted", "-z", "--no-show-signature", "--encoding=UTF-8", "--format=%H %cI %s")
    log = await bench.git("log", *options, *ids[:_MOST_COMMITS], "--")
    return [
        Commit(commit, shown(subject), datetime.fromisoformat(at), commit in inherited)
        for commit, at, subject in (line.split(" ", 2) for line in log.fields)
    ]
