"""Committing a space's files."""

import asyncio

from dsh_atelier.base.errors import AtelierError, BadInputError
from dsh_atelier.base.git import git
from dsh_atelier.base.tasks import Progress, uninterrupted
from dsh_atelier.base.text import Text, joined
from dsh_atelier.worktrees.landing.checks import check_no_markers, left_behind, read_finished_proposal
from dsh_atelier.worktrees.landing.index import index_lock, replace_index, stage
from dsh_atelier.worktrees.landing.journal import Move
from dsh_atelier.worktrees.landing.moves import WRITING, make_moves, note_done, open_move
from dsh_atelier.worktrees.repository import HEADS, Head, is_true
from dsh_atelier.worktrees.review.bench import Bench
from dsh_atelier.worktrees.review.names import naming
from dsh_atelier.worktrees.review.proposal import Proposal
from dsh_atelier.worktrees.review.trees import compare, read_index

_RUNNING_HOOKS = Progress(Text("Running git hooks", "正在运行 git 钩子"))
_SIGNING = Progress(Text("Signing the commit", "正在为提交签名"))


def ref_of(head: Head) -> str:
    return HEADS + head.branch if head.branch else "HEAD"


async def write_commit(bench: Bench, tree: str, parents: list[str], message: str) -> str:
    """By the user, and signed if theirs are, which can wait for a prompt. No ref holds it yet."""
    signing = ["-S"] if is_true(bench.config.get("commit.gpgsign")) else []
    if signing:
        bench.report(_SIGNING)
    links = [word for parent in parents for word in ("-p", parent)]
    return (
        await bench.git("commit-tree", *signing, *links, tree, stdin=f"{message.strip()}\n".encode())
    ).text


async def plan_commit(bench: Bench, proposal: Proposal, commit: str) -> Move:
    """The move that makes this commit of the space's files its HEAD."""
    own, head = bench.own, proposal.head
    await bench.publish(commit, head.commit)
    index = (await read_index(bench, own), proposal.tree)
    return Move.of("commit", own, index=index, ref=(ref_of(head), head.commit, commit))


async def commit(bench: Bench, message: str, *, hooks: bool, reviewed: str | None = None) -> Text:
    """Hooks run outside the sandbox and may be the agent's own files, so only when asked for."""
    if not message.strip():
        raise BadInputError("A commit needs a message.", "提交需要说明。")
    proposal = await read_finished_proposal(bench)
    proposal.check_is(reviewed)
    parent, tree = proposal.head.commit, proposal.tree
    if not await compare(bench, parent, tree):
        raise AtelierError("There is nothing to commit.", "没有可提交的改动。")
    await check_no_markers(bench, parent, tree)
    notes = left_behind(proposal)
    if hooks:
        made = await _commit_with_hooks(bench, proposal, message)
        changed = await compare(bench, tree, made)
        notes += naming(changed, "The hooks changed {}.", "钩子修改了 {}。")
    else:
        made = await write_commit(bench, tree, [parent], message)
        await make_moves(bench, await plan_commit(bench, proposal, made))
    return joined([Text(f"Committed {made[:8]}.", f"已提交 {made[:8]}。"), *notes])


async def _commit_with_hooks(bench: Bench, proposal: Proposal, message: str) -> str:
    own, head = bench.own, proposal.head
    before = await read_index(bench, own)
    await bench.publish(proposal.tree, head.commit)
    edits = await compare(bench, before, proposal.tree)
    place = (f"--git-dir={own.git_dir}", f"--work-tree={own.top}")
    with bench.scratch_index(own) as saved:
        try:
            async with open_move(bench), index_lock(bench, own):
                await stage(bench, own, {name: edit.new for name, edit in edits.items()})
            bench.report(_RUNNING_HOOKS)
            await git(own.top, *place, "commit", "--quiet", "--file=-", stdin=message.encode())
        except (AtelierError, asyncio.CancelledError):
            # A cancel can come during a hook that runs after the commit is made.
            if await uninterrupted(bench.space.head()) == head:
                async with index_lock(bench, own):
                    replace_index(own, saved)
                raise
    bench.report(WRITING)
    made = (await bench.space.head()).commit
    index = (before, await read_index(bench, own))
    await note_done(bench, Move.of("commit", own, index=index, ref=(ref_of(head), head.commit, made)))
    return made
