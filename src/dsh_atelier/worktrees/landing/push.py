"""Pushing a space's branch, and finding where its pull request is opened."""

import re
from dataclasses import dataclass
from urllib.parse import quote

from dsh_atelier.base.errors import AtelierError
from dsh_atelier.base.git import try_git
from dsh_atelier.base.tasks import Progress, Report
from dsh_atelier.base.text import Text
from dsh_atelier.worktrees.repository import HEADS
from dsh_atelier.worktrees.review.bench import Bench
from dsh_atelier.worktrees.review.standing import default_target
from dsh_atelier.worktrees.review.trees import compare, read_files

# Long, because a pre-push hook may run tests in silence.
_SILENCE_LIMIT_SECONDS = 300
_ADDRESS = re.compile(
    r"(?:(?P<scheme>\w+)://)?(?:[^@/]+@)?(?P<host>[\w.-]+)(?P<port>:\d+(?=/))?[:/]+(?P<project>.+?)(?:\.git)?/*"
)
_OFFERED = re.compile(r"^remote:\s+(https?://[^\s@]*(?:pull|merge_requests|compare)\S*)", re.MULTILINE)
_PAGES = {
    "github": "compare/{base}...{branch}?expand=1",
    "gitlab": (
        "-/merge_requests/new?merge_request[source_branch]={branch}&merge_request[target_branch]={base}"
    ),
    "bitbucket": "pull-requests/new?source={branch}&dest={base}",
    "gitee": "compare/{base}...{branch}",
    "codeberg": "compare/{base}...{branch}",
}


@dataclass(frozen=True)
class Pushed:
    summary: Text
    link: str | None


async def push(bench: Bench, report: Report) -> Pushed:
    """From the main checkout, so that the hooks and helpers that run are the user's own."""
    own, branch = bench.own, (await bench.space.head()).branch
    if branch is None:
        raise AtelierError("Create a branch before pushing.", "请先创建分支，再推送。")
    remote = _remote_of(bench.config, branch)
    upstream = bench.config.get(f"branch.{branch}.merge", "").removeprefix(HEADS)
    step = Text(f"Pushing to {remote}", f"正在推送到 {remote}")
    report(Progress(step))
    outcome = await try_git(
        bench.trusted,
        *("-c", f"remote.{remote}.mirror=false", "push", "--progress", "--no-follow-tags"),
        *([] if upstream else ["--set-upstream"]),
        *("--recurse-submodules=no", "--", remote, f"{HEADS}{branch}:{HEADS}{branch}"),
        on_percent=lambda percent: report(Progress(step, percent)),
        silence_limit=_SILENCE_LIMIT_SECONDS,
    )
    offered = _OFFERED.search(outcome.checked().errors.decode(errors="replace"))
    link = _pull_request_page(
        bench.config.get(f"remote.{remote}.url", ""), branch, await default_target(bench)
    )
    summary = Text(f"Pushed {branch} to {remote}.", f"已将 {branch} 推送到 {remote}。")
    if upstream not in ("", branch):
        summary += Text(f"Its upstream, {upstream}, is unchanged.", f"其上游分支 {upstream} 没有变化。")
    if await compare(bench, HEADS + branch, (await read_files(bench, own)).tree):
        summary += Text("Uncommitted work stays in the task space.", "未提交的改动仍留在任务空间中。")
    return Pushed(summary, link or (offered[1] if offered else None))


def _remote_of(config: dict[str, str], branch: str) -> str:
    remotes = [key[7:-4] for key in config if key.startswith("remote.") and key.endswith(".url")]
    keys = (f"branch.{branch}.pushremote", "remote.pushdefault", f"branch.{branch}.remote")
    for name in (*map(config.get, keys), "origin", *remotes[: len(remotes) == 1]):
        if name and name in remotes:
            return name
    if remotes:
        raise AtelierError(
            "This repository has several remotes and no origin. Set remote.pushDefault.",
            "此仓库有多个远程仓库且没有 origin，请设置 remote.pushDefault。",
        )
    raise AtelierError("This repository has no remote.", "此仓库没有远程仓库。")


def _pull_request_page(url: str, branch: str, base: str | None) -> str | None:
    """Never with the user name or token that the remote's address may hold."""
    address = _ADDRESS.fullmatch(url)
    page = address and next(
        (page for name, page in _PAGES.items() if name in address["host"].split(".")), None
    )
    if not (address and page and base) or base == branch:
        return None
    port = address["port"] if address["scheme"] == "https" and address["port"] else ""
    project = f"https://{address['host']}{port}/{quote(address['project'])}"
    return f"{project}/{page.format(base=quote(base), branch=quote(branch))}"
