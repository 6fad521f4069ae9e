"""Fetching, then fast-forwarding the current branch when that cannot hurt."""

from dataclasses import dataclass
from functools import partial

from dsh_atelier.base.git import git, try_git
from dsh_atelier.base.paths import Home
from dsh_atelier.base.tasks import Progress, Report, uninterrupted
from dsh_atelier.base.text import Text
from dsh_atelier.worktrees.repository import HEADS, Repository, repository_lock, unfinished_operation

SILENCE_LIMIT_SECONDS = 30


@dataclass(frozen=True)
class PullResult:
    ok: bool
    """Whether nothing is left for the user to do."""
    summary: Text


async def pull(home: Home, repository: Repository, report: Report) -> PullResult:
    remotes = (await git(repository.top, "remote")).split()
    if not remotes:
        return PullResult(False, Text("This repository has no remote.", "此仓库没有远程仓库。"))
    failures = {}
    for remote in remotes:
        step = Text(f"Fetching {remote}", f"正在获取 {remote}")
        report(Progress(step))
        outcome = await try_git(
            repository.top,
            *("fetch", "--progress", "--no-recurse-submodules", "--", remote),
            on_percent=partial(_report_percent, report, step),
            silence_limit=SILENCE_LIMIT_SECONDS,
        )
        if not outcome.ok:
            failures[remote] = Text(
                f"Could not fetch {remote}: {outcome.reason}", f"无法获取 {remote}：{outcome.reason}"
            )
    if len(failures) == len(remotes):
        first, *others = failures.values()
        return PullResult(False, sum(others, first))
    async with repository_lock(home, repository.common_dir):
        result = await uninterrupted(_fast_forward(repository, set(failures)))
    return PullResult(
        result.ok and not failures, sum(failures.values(), Text("Fetched.", "已获取。") + result.summary)
    )


def _report_percent(report: Report, step: Text, percent: int) -> None:
    report(Progress(step, percent))


async def _fast_forward(repository: Repository, unfetched: set[str]) -> PullResult:
    top, branch = repository.top, (await repository.head()).branch
    if operation := unfinished_operation(repository.git_dir):
        return PullResult(
            False,
            Text(
                f"A {operation} is in progress, so no branch was moved.",
                f"正在进行 {operation}，未移动任何分支。",
            ),
        )
    if not (branch and repository.has_checkout):
        return PullResult(
            True, Text("No branch is checked out, so none was moved.", "没有检出分支，未移动任何分支。")
        )
    fields = "--format=%(upstream:remotename)%00%(upstream:short)"
    remote, _, upstream = (await git(top, "for-each-ref", fields, HEADS + branch)).partition("\0")
    counts = await try_git(top, "rev-list", "--left-right", "--count", "HEAD...@{upstream}", "--")
    if not counts.ok:
        return PullResult(
            True, Text(f"{branch} has no upstream to follow.", f"{branch} 没有可跟随的上游分支。")
        )
    unmoved = Text(f"{branch} was not moved:", f"未移动 {branch}：")
    if remote in unfetched:
        return PullResult(False, unmoved + Text("its remote was not reached.", "未能连接它的远程仓库。"))
    ahead, behind = map(int, counts.text.split())
    if not behind:
        return PullResult(
            True, Text(f"{branch} is up to date with {upstream}.", f"{branch} 已包含 {upstream} 的全部提交。")
        )
    if ahead:
        return PullResult(
            False,
            unmoved
            + Text(
                f"it has diverged from {upstream} ({ahead} ahead, {behind} behind).",
                f"它与 {upstream} 已分叉（领先 {ahead}，落后 {behind}）。",
            ),
        )
    # Git checks every file before it changes any. By default it would overwrite ignored ones, such as `.env`.
    careful = ("--ff-only", "--no-squash", "--no-autostash", "--no-overwrite-ignore")
    merged = await try_git(top, "merge", "--quiet", *careful, "@{upstream}")
    if not merged.ok:
        return PullResult(False, unmoved + Text(merged.reason, merged.reason))
    return PullResult(
        True,
        Text(
            f"Fast-forwarded {branch} by {behind} commit{'s' if behind > 1 else ''}.",
            f"已将 {branch} 快进 {behind} 个提交。",
        ),
    )
