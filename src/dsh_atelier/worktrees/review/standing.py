"""Where a space stands against the branch that it came from."""

from dataclasses import dataclass
from typing import Literal

from dsh_atelier.base.errors import BadInputError
from dsh_atelier.base.tasks import together
from dsh_atelier.worktrees.repository import HEADS, REMOTES, Head, find_commit
from dsh_atelier.worktrees.review.bench import Bench
from dsh_atelier.worktrees.review.trees import compare
from dsh_atelier.worktrees.spaces import Squash

Landed = Literal["empty", "open", "merged"]


@dataclass(frozen=True)
class Standing:
    head: Head
    tip: str | None
    """The newest commit of the branch that the space is compared with."""
    base: str
    """The commit from which all that would land there counts."""


async def read_standing(bench: Bench, ref: str | None = None) -> Standing:
    """Compare the space with this branch, by default its base branch."""
    ref = ref or bench.space.base_ref
    if ref is None:
        return Standing(await bench.space.head(), None, bench.space.base)
    head, tip = await together(bench.space.head(), find_commit(bench.space.common_dir, ref))
    return Standing(head, tip, await find_base(bench, head.commit, ref, tip) if tip else bench.space.base)


async def last_squash(bench: Bench, tip: str | None) -> Squash | None:
    for squash in reversed(bench.space.squashes):
        if tip and await bench.is_ancestor(squash.landed, tip):
            return squash
    return None


async def find_base(bench: Bench, head: str, ref: str, tip: str) -> str:
    """Where `head` forked from the branch, or a later commit that the branch needs nothing of."""
    space = bench.space
    fork = tip if tip == head else (await bench.run("merge-base", head, tip)).text
    starts = []
    if squash := await last_squash(bench, tip):
        starts.append(squash.task)
    # The branch once had this commit. If it has lost it to an amend or a reset, it does not want it back.
    if space.began_on_base and ref == space.base_ref:
        starts.append(space.base)
    for start in starts:
        if start == fork:
            break
        if await bench.is_ancestor(start, head) and (not fork or await bench.is_ancestor(fork, start)):
            return start
    return fork or space.base


async def default_target(bench: Bench) -> str | None:
    """The local branch that the base is, or that has the name of a remote base."""
    ref = bench.space.base_ref or ""
    name = ref.removeprefix(REMOTES).partition("/")[2] if ref.startswith(REMOTES) else ref.removeprefix(HEADS)
    return name if name and await find_commit(bench.space.common_dir, HEADS + name) else None


async def target_tip(bench: Bench, branch: str) -> str:
    # Unlike `rev-parse`, this takes no expression such as `main~1` for a branch.
    found = await bench.run("show-ref", "--verify", "--hash", HEADS + branch)
    if not found.ok:
        raise BadInputError(f"There is no local branch {branch}.", f"本地分支 {branch} 不存在。")
    return found.text


async def find_landed(bench: Bench, head: str, base: str, tree: str) -> Landed:
    """`tree` holds its files. A pull request that was merged on the remote counts once it is fetched."""
    edits = await compare(bench, base, tree)
    if not edits:
        return "merged" if head == base and await _has_own_commits(bench, head) else "empty"
    target = await default_target(bench)
    names = [bench.space.base_ref, *([HEADS + target, f"{target}@{{upstream}}"] if target else [])]
    tips = {await find_commit(bench.space.common_dir, name) for name in dict.fromkeys(names) if name}
    for tip in filter(None, tips - {base}):
        if not edits.keys() & (await compare(bench, tip, tree)).keys():
            return "merged"
        # A squash whose files have changed again since is still known by its patch.
        if (await bench.run("cherry", tip, await bench.stand_in(tree, base), base)).text.startswith("-"):
            return "merged"
    return "open"


async def _has_own_commits(bench: Bench, head: str) -> bool:
    """A space that only caught up with its base has none."""
    git_dir = bench.space.git_dir()
    if head == bench.space.base or git_dir is None:
        return head != bench.space.base
    log = await bench.run("log", "-g", "--no-show-signature", "--format=%gs", "HEAD", "--", at=bench.own)
    return any(line.startswith(("commit", "cherry-pick", "am:", "revert")) for line in log.text.split("\n"))
