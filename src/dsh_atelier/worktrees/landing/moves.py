"""Making moves whole or not at all.

Both states are on the disk before anything changes. Undoing a move and clearing up after a crash are then the
same steps.
"""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from pathlib import Path

from dsh_atelier.base import files
from dsh_atelier.base.errors import AtelierError
from dsh_atelier.base.git import nul_separated
from dsh_atelier.base.paths import write_atomically
from dsh_atelier.base.tasks import Progress, uninterrupted
from dsh_atelier.base.text import Text
from dsh_atelier.worktrees.landing import swap
from dsh_atelier.worktrees.landing.common import amend_common, read_common, retain_common
from dsh_atelier.worktrees.landing.conflicts import ConflictError
from dsh_atelier.worktrees.landing.index import index_lock, read_staged, release_stale_lock, stage
from dsh_atelier.worktrees.landing.journal import Journal, Move, forget_unbegun, read_journals
from dsh_atelier.worktrees.repository import HEADS, branches_in_use, find_commit, read_head
from dsh_atelier.worktrees.review.bench import Bench, Checkout
from dsh_atelier.worktrees.review.checkout_files import read_files
from dsh_atelier.worktrees.review.keeper import keep
from dsh_atelier.worktrees.review.trees import ABSENT, compare, read_index
from dsh_atelier.worktrees.spaces import OPEN_MOVE

WRITING = Progress(Text("Writing the changes", "正在写入改动"), cancellable=False)
_IN_THE_WAY = Text(
    "These ignored or unversioned files are in the way", "以下被忽略或未纳入版本控制的文件挡住了改动"
)
_EDITED_MEANWHILE = Text("These files were edited meanwhile", "以下文件在此期间被修改")


async def make_moves(bench: Bench, *moves: Move) -> None:
    """Make all of them or none. Hold the space's lock and the repository's."""
    async with open_move(bench):
        journals = [await _prepare(bench, move) for move in moves]
        async with contextlib.AsyncExitStack() as locks:
            for move in moves:
                await locks.enter_async_context(index_lock(bench, move.checkout))
                await _check_nothing_moved(bench, move)
            bench.report(WRITING)
            await uninterrupted(_go_forward(bench, journals))


@contextlib.asynccontextmanager
async def open_move(bench: Bench) -> AsyncIterator[None]:
    """Whatever is half done when this ends is settled then or, after a kill, at the next start."""
    write_atomically(bench.folder / OPEN_MOVE, "", durable=True)
    try:
        yield
    finally:
        await uninterrupted(settle(bench))


async def note_done(bench: Bench, move: Move) -> None:
    """Record a move that git has made itself, and that changed no file."""
    move.stage = "done"
    await _keep_objects(bench, move)
    Journal.begin(bench.folder, move).save()


async def _prepare(bench: Bench, move: Move) -> Journal:
    journal = Journal.begin(bench.folder, move)
    if move.tree and move.checkout:
        await _save_both_states(bench, journal, move.checkout, *move.tree)
    await uninterrupted(asyncio.to_thread(files.sync_tree, journal.folder))
    return journal


async def _save_both_states(bench: Bench, journal: Journal, checkout: Checkout, old: str, new: str) -> None:
    move = journal.move
    # Like git, we leave the inside of a submodule alone.
    edits = {name: edit for name, edit in (await compare(bench, old, new)).items() if not edit.is_submodule}
    deleted = {name for name, edit in edits.items() if edit.new.mode == ABSENT}
    added = [name for name, edit in edits.items() if edit.old.mode == ABSENT]
    with bench.scratch_index() as index:
        # This also refuses a crafted path, such as one into `.git`.
        await bench.git("read-tree", new, index=index)
        target = f"--prefix={journal.new.as_posix()}/"
        written = nul_separated(name for name in edits if name not in deleted)
        await bench.git("checkout-index", target, "-z", "--stdin", at=checkout, index=index, stdin=written)
    blocked = await asyncio.to_thread(swap.obstacles, checkout.top, added, deleted)
    harmful = {blocker for name, blocker in blocked.items() if not swap.same(checkout.top, journal.new, name)}
    # What has become ignored since a checkpoint is no longer ours to rewind.
    if harmful and move.kind != "rewind":
        raise ConflictError(_IN_THE_WAY, sorted(harmful))
    move.names = [name for name in edits if name not in blocked]
    await uninterrupted(asyncio.to_thread(swap.save, checkout.top, move.names, journal.old))
    await uninterrupted(asyncio.to_thread(swap.keep_permissions, move.names, journal.old, journal.new))
    now = await read_files(bench, checkout, set(move.names))
    if edited := sorted((await compare(bench, old, now)).keys() & set(move.names)):
        raise ConflictError(_EDITED_MEANWHILE, edited)


async def _check_nothing_moved(bench: Bench, move: Move) -> None:
    """The user may have switched, committed or staged since the move was planned."""
    if move.ref:
        is_as_planned = await stands_at(bench, move, move.ref[1])
    else:
        head = await read_head(Path(move.git_dir))
        is_as_planned = (head and head.commit) == move.head
    if is_as_planned and move.checkout and move.index:
        is_as_planned = await read_index(bench, move.checkout) == move.index[0]
    if not is_as_planned:
        raise moved_meanwhile()


def moved_meanwhile() -> AtelierError:
    return AtelierError(
        "Nothing was changed. A branch was moved or switched, or files were staged, meanwhile. Try again.",
        "未做任何改动。期间有分支被移动或切换，或有文件被暂存，请重试。",
    )


async def stands_at(bench: Bench, move: Move, commit: str) -> bool:
    """Whether the move's branch is at this commit, and checked out where the move has it and nowhere else."""
    assert move.ref
    name = move.ref[0]
    if move.checkout is None:
        is_free = name.removeprefix(HEADS) not in await branches_in_use(bench.space.common_dir)
        return is_free and await find_commit(bench.space.common_dir, name) == commit
    head = await read_head(move.checkout.git_dir)
    # A detached HEAD that has been given a branch since is still the same line of work.
    return head is not None and head.commit == commit and name in ("HEAD", f"{HEADS}{head.branch}")


async def _go_forward(bench: Bench, journals: list[Journal]) -> None:
    try:
        for journal in journals:
            await _make(bench, journal)
    except (AtelierError, OSError):
        for journal in (journal for journal in journals if journal.move.stage == "done"):
            journal.move.stage = "undoing"
            journal.save()
        raise


async def _make(bench: Bench, journal: Journal) -> None:
    move, checkout = journal.move, journal.move.checkout
    await _keep_objects(bench, move)
    if checkout and move.head:
        move.staged = await read_staged(bench, checkout, move.head, move.names)
    common, earlier = move.common, read_common(bench)
    move.common = {name: earlier.get(name) for name in common}
    journal.save()
    if checkout:
        if strays := await asyncio.to_thread(swap.switch, checkout.top, move.names, journal.old, journal.new):
            raise ConflictError(_EDITED_MEANWHILE, strays)
        if move.index:
            edits = await compare(bench, *move.index)
            await stage(bench, checkout, {name: edit.new for name, edit in edits.items()})
    amend_common(bench, common)
    if move.ref:
        name, old, new = move.ref
        await _move_ref(bench, move, name, new, old, move.kind)
    move.stage = "done"
    journal.save()


async def _keep_objects(bench: Bench, move: Move) -> None:
    if move.commits:
        await keep(bench, *move.commits, bench.space.base)
    await bench.retain(move.trees, move.commits)
    await retain_common(bench, move.common)


async def _move_ref(bench: Bench, move: Move, name: str, new: str, old: str, reason: str) -> None:
    # From the checkout, so that its HEAD's log has the step too.
    await bench.git(
        "update-ref", "-m", f"{reason}: dsh-atelier", name, new, old, at=move.checkout, public=True
    )


async def settle(bench: Bench) -> None:
    """Finish or take back the moves that were cut short. Hold both locks."""
    for journal in read_journals(bench.folder):
        move = journal.move
        if move.stage == "doing" and await _reached_its_end(bench, move):
            move.stage = "done"
            journal.save()
        elif move.stage != "done":
            async with index_lock(bench, move.checkout):
                await go_back(bench, journal)
    common_dir = bench.space.common_dir
    for git_dir in (common_dir, *common_dir.glob("worktrees/*")):
        release_stale_lock(bench, git_dir)
    await forget_unbegun(bench.folder)
    (bench.folder / OPEN_MOVE).unlink()


async def _reached_its_end(bench: Bench, move: Move) -> bool:
    """The branch moves last."""
    tip = move.ref and await find_commit(Path(move.git_dir), move.ref[0])
    return bool(move.ref and tip and await bench.is_ancestor(move.ref[2], tip))


async def go_back(bench: Bench, journal: Journal) -> None:
    """Whatever the user has changed or committed since stays as it is. Hold the index's lock."""
    move, checkout = journal.move, journal.move.checkout
    if move.ref and await find_commit(Path(move.git_dir), move.ref[0]) == move.ref[2]:
        await _move_ref(bench, move, *move.ref, "undo")
    if checkout and checkout.top.is_dir() and checkout.git_dir.is_dir():
        committed = await committed_since(bench, move)
        names = [name for name in move.names if name not in committed]
        await asyncio.to_thread(swap.switch, checkout.top, names, journal.new, journal.old)
        if move.index:
            before, after = move.index
            settled = committed | (await compare(bench, after, await read_index(bench, checkout))).keys()
            edits = await compare(bench, after, before)
            await bench.publish(before, *move.commits[:1])
            await stage(bench, checkout, {name: edits[name].new for name in edits.keys() - settled})
    amend_common(bench, move.common)
    await journal.forget()


async def committed_since(bench: Bench, move: Move) -> set[str]:
    """The files in which the checkout's commit now differs from the one before the move."""
    head = await read_head(Path(move.git_dir))
    if not (head and move.commits) or head.commit == move.commits[0]:
        return set()
    return set(await compare(bench, move.commits[0], head.commit))
