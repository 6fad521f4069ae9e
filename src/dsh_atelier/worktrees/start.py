"""From what the user asked for to the commit and branch that a new space starts on."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import BaseModel, ConfigDict, StringConstraints

from dsh_atelier.base.errors import BadInputError
from dsh_atelier.worktrees.branches import Branches, check_new_branch, clashing_branch, list_branches
from dsh_atelier.worktrees.repository import (
    HEADS,
    REMOTES,
    Repository,
    branches_in_use,
    find_commit,
    in_git_dir,
    read_head,
)

RefName = Annotated[str, StringConstraints(min_length=1, max_length=1000, pattern=r"^[^\x00]*$")]


class Request(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)

    ref: RefName | None = None
    """Where to start; None is whatever the workspace has checked out when the space is made."""
    new_branch: RefName | None = None
    carry: bool = False


@dataclass(frozen=True)
class Start:
    commit: str
    label: str
    """What the space is named after."""
    base_ref: str | None
    branch: str | None = None
    """None for a detached HEAD."""
    is_new_branch: bool = False
    upstream: str | None = None
    is_on_base: bool = False


def short_name(ref: str) -> str:
    return ref.removeprefix(HEADS) if ref.startswith(HEADS) else ref.removeprefix(REMOTES)


async def plan_start(repository: Repository, request: Request) -> Start:
    """Decide how a space would start. Reads only."""
    from_head = request.ref is None or request.ref == "HEAD"
    head = await repository.head() if from_head else await read_head(repository.git_dir)
    current = HEADS + head.branch if head and head.branch else None
    # The usual case, for which one git call is enough.
    if head and from_head and repository.has_checkout and not request.new_branch:
        return Start(head.commit, head.branch or "HEAD", current, is_on_base=True)
    branches = await list_branches(repository.common_dir)
    ref = _full_name(request.ref, branches) if request.ref and not from_head else current or "HEAD"
    commit = await find_commit(repository.git_dir, ref)
    named = ref if ref.startswith((HEADS, REMOTES)) else current
    if commit is None:
        raise BadInputError(
            f"There is no branch, tag or commit named {short_name(ref)}.",
            f"不存在名为 {short_name(ref)} 的分支、标签或提交。",
        )
    if request.carry and not (repository.has_checkout and head and commit == head.commit):
        raise BadInputError(
            "Uncommitted work can only be carried to a space that starts from the current checkout's commit.",
            "只有从当前检出的提交开始的任务空间才能带上未提交的改动。",
        )

    if request.new_branch:
        await check_new_branch(repository.common_dir, request.new_branch, branches.local)
        return Start(
            commit, request.new_branch, named, request.new_branch, is_new_branch=True, is_on_base=ref == named
        )

    name = short_name(ref)
    if ref.startswith(REMOTES) and name in branches.remote:
        name = await _without_remote(repository, name)
        if not clashing_branch(name, branches.local):
            await check_new_branch(repository.common_dir, name, branches.local)
            return Start(commit, name, current, name, is_new_branch=True, upstream=ref)
        # A local branch of that name is never moved: it serves only if it is at the same commit.
        if await find_commit(repository.git_dir, HEADS + name) == commit:
            ref = HEADS + name
    attachable = ref == HEADS + name and name in branches.local and not name.startswith("-")
    if attachable and name not in await branches_in_use(repository.common_dir):
        return Start(commit, name, current if current != ref else None, name)
    return Start(commit, name, named, is_on_base=ref == named)


def _full_name(name: str, branches: Branches) -> str:
    """A branch wins over a tag of the same name, and a branch of just one remote needs no prefix."""
    if name in branches.local:
        return HEADS + name
    if name in branches.remote:
        return REMOTES + name
    match [remote for remote in branches.remote if remote.partition("/")[2] == name]:
        case []:
            return name
        case [only]:
            return REMOTES + only
        case several:
            raise BadInputError(
                f"Several remotes have {name}. Name one of: {', '.join(several)}.",
                f"多个远程仓库都有 {name}，请指定其一：{'、'.join(several)}。",
            )


async def _without_remote(repository: Repository, name: str) -> str:
    # A remote's own name may hold slashes.
    remotes = (await in_git_dir(repository.common_dir, "remote")).split("\n")
    owners = [remote for remote in remotes if name.startswith(f"{remote}/")]
    return name[len(max(owners, key=len)) + 1 :] if owners else name.partition("/")[2] or name
