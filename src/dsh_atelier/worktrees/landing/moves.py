"""A change to a checkout's files, index and branch that happens whole or not at all, and can be undone.

Both states are written down first. Undoing a move and clearing up after a crash are then the same steps.
"""

import asyncio
import json
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Literal

from dsh_atelier.base import files
from dsh_atelier.base.errors import AtelierError
from dsh_atelier.base.git import nul_separated
from dsh_atelier.base.paths import write_atomically
from dsh_atelier.base.tasks import uninterrupted
from dsh_atelier.base.text import Text
from dsh_atelier.worktrees.landing import swap
from dsh_atelier.worktrees.landing.common import Common, parse_common, read_common, write_common
from dsh_atelier.worktrees.landing.conflicts import ConflictError
from dsh_atelier.worktrees.repository import HEADS, branches_in_use, find_commit, read_head
from dsh_atelier.worktrees.review.bench import Bench, Checkout
from dsh_atelier.worktrees.review.trees import (
    ABSENT,
    SUBMODULE,
    Edit,
    compare,
    index_info,
    read_files,
    read_flags,
    read_index,
)
from dsh_atelier.worktrees.spaces import OPEN_MOVE

Kind = Literal["apply", "merge", "update", "commit", "rewind", "resolve"]

MOST_UNDOS = 5
_IN_THE_WAY = Text(
    "These ignored or unversioned files are in the way", "以下被忽略或未纳入版本控制的文件挡住了改动"
)
_EDITED_MEANWHILE = Text("These files were edited meanwhile", "以下文件在此期间被修改")
_EDITED_SINCE = Text(
    "These files have been edited, staged or committed since", "以下文件此后已被修改、暂存或提交"
)


@dataclass
class Move:
    kind: Kind
    top: str | None
    """None when only a branch moves."""
    git_dir: str
    tree: tuple[str, str] | None = None
    """The files, before and after."""
    index: tuple[str, str] | None = None
    ref: tuple[str, str, str] | None = None
    """Its name, with the commit before and after."""
    head: str | None = None
    """The checkout's commit at the time, to tell whether the files have been committed since."""
    common: Common | None = None
    """What the two sides had in common before, if this move changes that."""
    names: list[str] = field(default_factory=list)
    stage: Literal["doing", "done", "undoing"] = "doing"

    @property
    def checkout(self) -> Checkout | None:
        return Checkout(Path(self.top), Path(self.git_dir)) if self.top else None


def journals(state_folder: Path) -> list[Path]:
    """Oldest first."""
    return sorted((state_folder / "moves").glob("[0-9]*"), key=lambda folder: int(folder.name))


def read_move(journal: Path) -> Move | None:
    """None if it never got as far as touching anything."""
    try:
        stored = json.loads((journal / "move.json").read_bytes())
    except FileNotFoundError:
        return None
    common = stored.pop("common")
    return Move(**stored, common=None if common is None else parse_common(common))


def last_move(state_folder: Path) -> Move | None:
    moves = map(read_move, reversed(journals(state_folder)))
    return next((move for move in moves if move and move.stage == "done"), None)


def _record(journal: Path, move: Move) -> None:
    write_atomically(journal / "move.json", json.dumps(asdict(move)))


def _next_journal(bench: Bench) -> Path:
    earlier = journals(bench.folder)
    return bench.folder / "moves" / str(int(earlier[-1].name) + 1 if earlier else 1)


def note_done(bench: Bench, move: Move) -> None:
    """For a move that git has made itself, and that changed no file."""
    _record(_next_journal(bench), replace(move, stage="done"))


async def make_move(bench: Bench, move: Move, common: Common | None = None) -> None:
    """Hold the space's lock and the repository's."""
    earlier, journal = journals(bench.folder), _next_journal(bench)
    (bench.folder / OPEN_MOVE).touch()
    try:
        journal.mkdir(parents=True)
        if move.tree and move.checkout:
            await _save_both_states(bench, move, move.checkout, *move.tree, journal)
        move.common = None if common is None else read_common(bench)
        _record(journal, move)
        await uninterrupted(_go_forward(bench, move, common, journal))
    finally:
        await uninterrupted(settle(bench))
    for old in earlier[: 1 - MOST_UNDOS]:
        await _forget(old)


async def _save_both_states(
    bench: Bench, move: Move, checkout: Checkout, old: str, new: str, journal: Path
) -> None:
    edits = await compare(bench, old, new)
    # Like git, we leave the inside of a submodule alone.
    edits = {name: edit for name, edit in edits.items() if SUBMODULE not in (edit.old.mode, edit.new.mode)}
    deleted = {name for name, edit in edits.items() if edit.new.mode == ABSENT}
    added = [name for name, edit in edits.items() if edit.old.mode == ABSENT]
    with bench.scratch_index() as index:
        # This also refuses a crafted path, such as one into `.git`.
        await bench.git("read-tree", new, index=index)
        target = f"--prefix={(journal / 'new').as_posix()}/"
        written = nul_separated(name for name in edits if name not in deleted)
        await bench.git("checkout-index", target, "-z", "--stdin", at=checkout, index=index, stdin=written)
    blocked = await asyncio.to_thread(swap.obstacles, checkout.top, added, deleted)
    harmful = {
        blocker for name, blocker in blocked.items() if not swap.same(checkout.top, journal / "new", name)
    }
    # What has become ignored since a checkpoint is no longer ours to rewind.
    if harmful and move.kind != "rewind":
        raise ConflictError(_IN_THE_WAY, sorted(harmful))
    move.names = [name for name in edits if name not in blocked]
    await uninterrupted(asyncio.to_thread(swap.save, checkout.top, move.names, journal / "old"))
    await uninterrupted(
        asyncio.to_thread(swap.keep_permissions, move.names, journal / "old", journal / "new")
    )
    now = await read_files(bench, checkout, set(move.names))
    if edited := sorted((await compare(bench, old, now.tree)).keys() & set(move.names)):
        raise ConflictError(_EDITED_MEANWHILE, edited)


async def _go_forward(bench: Bench, move: Move, common: Common | None, journal: Path) -> None:
    if move.checkout:
        if strays := await asyncio.to_thread(
            swap.switch, move.checkout.top, move.names, journal / "old", journal / "new"
        ):
            raise ConflictError(_EDITED_MEANWHILE, strays)
        if move.index:
            await _stage(bench, move.checkout, await compare(bench, *move.index))
    if common is not None:
        write_common(bench, common)
    if move.ref:
        name, old, new = move.ref
        await _move_ref(bench, move, name, new, old, move.kind)
    move.stage = "done"
    _record(journal, move)


async def _stage(bench: Bench, checkout: Checkout, edits: dict[str, Edit]) -> None:
    if edits:
        entries = index_info({name: edit.new for name, edit in edits.items()})
        flags = await read_flags(bench, checkout)
        await bench.git("update-index", "-z", "--index-info", at=checkout, stdin=entries, public=True)
        flagged = [name for name in flags if name in edits and edits[name].new.mode != ABSENT]
        for option, letters in (("--assume-unchanged", "hs"), ("--skip-worktree", "Ss")):
            if names := nul_separated(name for name in flagged if flags[name] in letters):
                await bench.git(
                    "update-index", option, "-z", "--stdin", at=checkout, stdin=names, public=True
                )
        await bench.run("update-index", "-q", "--ignore-submodules", "--refresh", at=checkout, public=True)


async def _move_ref(bench: Bench, move: Move, name: str, new: str, old: str, reason: str) -> None:
    # From the checkout, so that its HEAD's log has the step too.
    await bench.git(
        "update-ref", "-m", f"{reason}: dsh-atelier", name, new, old, at=move.checkout, public=True
    )


async def settle(bench: Bench) -> None:
    """Finish or take back a move that was cut short. Hold both locks."""
    for journal in journals(bench.folder)[-1:]:
        move = read_move(journal)
        if move is None:
            await _forget(journal)
        elif move.stage == "doing" and await _reached_its_end(bench, move):
            move.stage = "done"
            _record(journal, move)
        elif move.stage != "done":
            await _go_back(bench, move, journal)
    (bench.folder / OPEN_MOVE).unlink()


async def _reached_its_end(bench: Bench, move: Move) -> bool:
    """The branch moves last."""
    tip = move.ref and await find_commit(Path(move.git_dir), move.ref[0])
    return bool(move.ref and tip and await bench.is_ancestor(move.ref[2], tip))


async def _go_back(bench: Bench, move: Move, journal: Path) -> None:
    """Whatever the user has changed since stays as it is."""
    if move.ref and await find_commit(Path(move.git_dir), move.ref[0]) == move.ref[2]:
        await _move_ref(bench, move, *move.ref, "undo")
    if move.checkout and move.checkout.top.is_dir():
        await asyncio.to_thread(swap.switch, move.checkout.top, move.names, journal / "new", journal / "old")
        if move.index:
            before, after = move.index
            staged_since = await compare(bench, after, await read_index(bench, move.checkout))
            edits = {
                name: edit
                for name, edit in (await compare(bench, after, before)).items()
                if name not in staged_since
            }
            await bench.publish(before, *move.ref[1:2] if move.ref else ())
            await _stage(bench, move.checkout, edits)
    if move.common is not None:
        write_common(bench, move.common)
    await _forget(journal)


async def _forget(journal: Path) -> None:
    # The record first: without its saved files it would read as "these did not exist".
    (journal / "move.json").unlink(missing_ok=True)
    await asyncio.to_thread(files.remove, journal)


async def undo_last(bench: Bench) -> Kind:
    """Hold both locks."""
    move = last_move(bench.folder)
    if move is None:
        raise AtelierError("There is nothing to undo.", "没有可撤销的操作。")
    journal = journals(bench.folder)[-1]
    await _check_branch(bench, move)
    if checkout := move.checkout:
        states = (journal / "new", journal / "old")
        edited = await asyncio.to_thread(
            lambda: {
                name
                for name in move.names
                if not any(swap.same(checkout.top, state, name) for state in states)
            }
        )
        returning = [
            name
            for name in move.names
            if files.status_of(states[1], name) and not files.status_of(checkout.top, name)
        ]
        edited |= set(swap.obstacles(checkout.top, returning, set(move.names)).values())
        if move.index:
            staged_since = await compare(bench, move.index[1], await read_index(bench, checkout))
            edited |= staged_since.keys() & (await compare(bench, *move.index)).keys()
        if move.head and (head := await read_head(checkout.git_dir)):
            edited |= set(move.names) & (await compare(bench, move.head, head.commit)).keys()
        if edited:
            raise ConflictError(_EDITED_SINCE, sorted(edited))
    (bench.folder / OPEN_MOVE).touch()
    move.stage = "undoing"
    _record(journal, move)
    await uninterrupted(settle(bench))
    return move.kind


async def _check_branch(bench: Bench, move: Move) -> None:
    if move.ref is None:
        return
    head = await read_head(Path(move.git_dir))
    name, _, commit = move.ref
    branch = name.removeprefix(HEADS)
    if move.checkout:
        in_place = head is not None and (head.branch or "HEAD") == branch
    else:
        in_place = branch not in await branches_in_use(bench.space.common_dir)
    if not in_place or await find_commit(Path(move.git_dir), name) != commit:
        raise AtelierError(
            f"{branch} has moved or been switched since, so this can no longer be undone.",
            f"{branch} 此后已移动或被切换，因此无法再撤销。",
        )
