"""Committing a space's files, and undoing."""

from dataclasses import dataclass

from dsh_atelier.base.errors import AtelierError, BadInputError
from dsh_atelier.base.git import git
from dsh_atelier.base.tasks import together
from dsh_atelier.base.text import Text
from dsh_atelier.worktrees.landing.apply import check_no_markers, with_omissions
from dsh_atelier.worktrees.landing.moves import Move, make_move, note_done, undo_last
from dsh_atelier.worktrees.repository import HEADS, Head, check_at_rest, is_true
from dsh_atelier.worktrees.review.bench import Bench
from dsh_atelier.worktrees.review.trees import Files, compare, read_files, read_index


@dataclass(frozen=True)
class Pending:
    """A space's files beside its HEAD."""

    head: Head
    files: Files
    is_clean: bool

    @classmethod
    async def read(cls, bench: Bench) -> "Pending":
        own = bench.own
        check_at_rest(own.top, own.git_dir)
        await check_no_markers(bench)
        head, files = await together(bench.space.head(), read_files(bench, own))
        return cls(head, files, not await compare(bench, head.commit, files.tree))


def ref_of(head: Head) -> str:
    return HEADS + head.branch if head.branch else "HEAD"


async def write_commit(bench: Bench, tree: str, parents: list[str], message: str) -> str:
    """By the user, and signed if theirs are. No ref holds it yet."""
    if not message.strip():
        raise BadInputError("A commit needs a message.", "提交需要说明。")
    signing = ["-S"] if is_true(bench.config.get("commit.gpgsign")) else []
    links = [word for parent in parents for word in ("-p", parent)]
    return (
        await bench.git("commit-tree", *signing, *links, tree, stdin=f"{message.strip()}\n".encode())
    ).text


async def record_commit(bench: Bench, pending: Pending, commit: str) -> None:
    own, head = bench.own, pending.head
    index = await read_index(bench, own)
    await bench.retain(index, head.commit)
    await bench.publish(commit, head.commit)
    move = Move(
        "commit",
        str(own.top),
        str(own.git_dir),
        index=(index, pending.files.tree),
        ref=(ref_of(head), head.commit, commit),
    )
    await make_move(bench, move)


async def commit(bench: Bench, message: str, *, hooks: bool) -> Text:
    """Hooks run outside the sandbox and may be the agent's own files, so only when asked for."""
    pending = await Pending.read(bench)
    if pending.is_clean:
        raise AtelierError("There is nothing to commit.", "没有可提交的改动。")
    if hooks and message.strip():
        await _commit_with_hooks(bench, pending, message)
    else:
        await record_commit(
            bench, pending, await write_commit(bench, pending.files.tree, [pending.head.commit], message)
        )
    short = (await bench.space.head()).commit[:8]
    return await with_omissions(
        bench, Text(f"Committed {short}.", f"已提交 {short}。"), pending.files.left_out
    )


async def _commit_with_hooks(bench: Bench, pending: Pending, message: str) -> None:
    own, head = bench.own, pending.head
    before = await read_index(bench, own)
    await bench.retain(before, head.commit)
    place = (f"--git-dir={own.git_dir}", f"--work-tree={own.top}")
    omitted = [f":(exclude,literal){name}" for name in pending.files.left_out]
    await git(own.top, *place, "add", "--all", "--", ".", *omitted)
    await git(own.top, *place, "commit", "--quiet", "--file=-", stdin=message.encode())
    index = (before, await read_index(bench, own))
    ref = (ref_of(head), head.commit, (await bench.space.head()).commit)
    note_done(bench, Move("commit", str(own.top), str(own.git_dir), index=index, ref=ref))


async def undo(bench: Bench) -> Text:
    kind = await undo_last(bench)
    return Text(f"Undid the last {kind}.", "已撤销上一次操作。")
