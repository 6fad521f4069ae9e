"""Pushing a space's branch, and finding where its pull request is opened."""

import asyncio
import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from dsh_atelier.base.errors import AtelierError
from dsh_atelier.base.git import try_git
from dsh_atelier.base.tasks import Progress, together, uninterrupted
from dsh_atelier.base.text import Text, joined
from dsh_atelier.worktrees.landing.checks import check_no_markers
from dsh_atelier.worktrees.landing.conflicts import ConflictError
from dsh_atelier.worktrees.landing.moves import moved_meanwhile
from dsh_atelier.worktrees.landing.submodules import copy_commit, find_pointers, is_pushed
from dsh_atelier.worktrees.repository import HEADS, REMOTES, read_config
from dsh_atelier.worktrees.review.bench import Bench
from dsh_atelier.worktrees.review.names import listed, naming
from dsh_atelier.worktrees.review.proposal import Proposal, read_proposal
from dsh_atelier.worktrees.review.standing import default_target
from dsh_atelier.worktrees.review.trees import compare

# Long, because a pre-push hook may run tests in silence.
_SILENCE_LIMIT_SECONDS = 300
_NOT_AS_REVIEWED = Text(
    "Commit first, since the branch has other versions than the review shows of",
    "请先提交：分支中以下文件的版本与审阅中显示的不同",
)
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


async def check_push(bench: Bench, reviewed: str | None) -> Proposal:
    """The part of a push that needs the locks. The rest waits for the network, and holds none."""
    proposal = await read_proposal(bench)
    proposal.check_is(reviewed)
    if proposal.head.branch is None:
        raise AtelierError("Create a branch before pushing.", "请先创建分支，再推送。")
    head = proposal.head.commit
    await check_no_markers(bench, proposal.base, head)
    committed, uncommitted = await together(
        compare(bench, proposal.base, head), compare(bench, head, proposal.tree)
    )
    if unseen := sorted(committed.keys() & uncommitted.keys()):
        raise ConflictError(_NOT_AS_REVIEWED, unseen)
    return proposal


async def push(bench: Bench, proposal: Proposal) -> Pushed:
    """From the main checkout, so that the hooks and helpers that run are the user's own."""
    branch, commit = proposal.head.branch, proposal.head.commit
    assert branch
    remote = _remote_of(bench.config, branch)
    upstream = bench.config.get(f"branch.{branch}.merge", "").removeprefix(HEADS)
    recursion = await _submodule_setting(bench)
    notes = await _push_submodules(bench, recursion, commit, branch, remote)
    if recursion == "only":
        only = Text(
            "Only submodules were pushed, as push.recurseSubmodules says.",
            "按照 push.recurseSubmodules 的设置，只推送了子模块。",
        )
        return Pushed(joined([only, *notes]), None)
    if (await bench.space.head()) != proposal.head:
        raise moved_meanwhile()
    options = [] if upstream else ["--set-upstream"]
    try:
        answer = await _send(bench, bench.trusted, remote, f"{HEADS}{branch}:{HEADS}{branch}", *options)
    except asyncio.CancelledError:
        if not await uninterrupted(_has_arrived(bench, remote, branch, commit)):
            raise
        answer = ""
    bench.report(Progress(Text("Pushed", "已推送"), cancellable=False))
    offered = _OFFERED.search(answer)
    link = _pull_request_page(
        bench.config.get(f"remote.{remote}.url", ""), branch, await default_target(bench)
    )
    if upstream not in ("", branch):
        notes.append(Text(f"Its upstream, {upstream}, is unchanged.", f"其上游分支 {upstream} 没有变化。"))
    if await compare(bench, commit, proposal.tree):
        notes.append(Text("Uncommitted work stays in the task space.", "未提交的改动仍留在任务空间中。"))
    done = Text(f"Pushed {branch} to {remote}.", f"已将 {branch} 推送到 {remote}。")
    return Pushed(joined([done, *notes]), link or (offered[1] if offered else None))


async def _send(bench: Bench, top: Path, remote: str, refspec: str, *options: str) -> str:
    """Returns what the server said."""
    step = Text(f"Pushing to {remote}", f"正在推送到 {remote}")
    bench.report(Progress(step))
    outcome = await try_git(
        top,
        *("-c", f"remote.{remote}.mirror=false", "push", "--progress", "--no-follow-tags", *options),
        # Git would look at the main checkout's submodules, not at the task's.
        *("--recurse-submodules=no", "--", remote, refspec),
        on_percent=lambda percent: bench.report(Progress(step, percent)),
        silence_limit=_SILENCE_LIMIT_SECONDS,
    )
    return outcome.checked().errors.decode(errors="replace")


async def _has_arrived(bench: Bench, remote: str, branch: str, commit: str) -> bool:
    """A server may have taken a push that was stopped before it could answer."""
    url = await try_git(bench.trusted, "remote", "get-url", "--push", "--", remote)
    listing = await try_git(bench.trusted, "ls-remote", "--", url.text, HEADS + branch, silence_limit=10)
    if not listing.ok:
        raise AtelierError(
            f"The push was stopped, but {remote} did not say whether it had taken it already.",
            f"推送已停止，但无法确认 {remote} 是否已经收到。",
        )
    if f"{commit}\t{HEADS}{branch}" not in listing.text.split("\n"):
        return False
    # An undo warns of a pushed commit by this ref, which git had no time to move.
    await bench.run("update-ref", f"{REMOTES}{remote}/{branch}", commit, public=True)
    return True


async def _submodule_setting(bench: Bench) -> str:
    if setting := bench.config.get("push.recursesubmodules"):
        return setting.lower()
    # The last value is the one that we give to every call.
    values = (await bench.run("config", "--get-all", "--type=bool", "submodule.recurse")).text.split()
    return "on-demand" if values[-2:-1] == ["true"] else "no"


async def _push_submodules(bench: Bench, setting: str, commit: str, branch: str, remote: str) -> list[Text]:
    """Do what `push.recurseSubmodules` asks about submodule commits that no remote has."""
    pointers = [p async for p in find_pointers(bench, bench.trusted, commit, f"--remotes={remote}")]
    pushed, unpushed = set(), set()
    # Nested submodules first, and the newest commit of each before those that it may contain.
    for pointer in reversed(pointers):
        if await is_pushed(pointer):
            continue
        if setting in ("on-demand", "only") and pointer.users and await copy_commit(pointer):
            its_remote = _remote_of(await read_config(pointer.users), branch)
            await _send(bench, bench.trusted / pointer.path, its_remote, f"{pointer.commit}:{HEADS}{branch}")
            pushed.add(pointer.path)
        else:
            unpushed.add(pointer.path)
    if unpushed and setting in ("check", "on-demand", "only"):
        names = listed(sorted(unpushed))
        raise AtelierError(
            f"The branch was not pushed, because no remote has its commits in the submodule {names.en}. "
            "Push those first; your git settings ask for that.",
            f"分支未被推送：子模块 {names.zh} 中的相关提交还不在任何远程仓库中。"
            "按照你的 git 设置，需要先推送它们。",
        )
    return [
        *naming(sorted(pushed), "The submodule {} was pushed too.", "子模块 {} 也已推送。"),
        *naming(
            sorted(unpushed),
            "No remote has its commits in the submodule {} yet.",
            "子模块 {} 中的相关提交还不在任何远程仓库中。",
        ),
    ]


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
