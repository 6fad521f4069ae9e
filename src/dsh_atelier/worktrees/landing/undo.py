"""Taking a move back, whole or not at all."""

import asyncio
from dataclasses import dataclass
from pathlib import Path

from dsh_atelier.base import files
from dsh_atelier.base.errors import AtelierError, NotFoundError
from dsh_atelier.base.tasks import together, uninterrupted
from dsh_atelier.base.text import Text, joined
from dsh_atelier.worktrees.landing import swap
from dsh_atelier.worktrees.landing.conflicts import ConflictError
from dsh_atelier.worktrees.landing.index import index_lock, read_staged
from dsh_atelier.worktrees.landing.journal import Journal, Kind, Move, read_journals
from dsh_atelier.worktrees.landing.moves import WRITING, committed_since, go_back, open_move, stands_at
from dsh_atelier.worktrees.repository import HEADS, REMOTES, check_at_rest
from dsh_atelier.worktrees.review.bench import Bench, Checkout
from dsh_atelier.worktrees.review.trees import compare, patched, read_index

_NAMES: dict[Kind, str] = {
    "apply": "应用",
    "merge": "合并",
    "update": "更新",
    "commit": "提交",
    "rewind": "回退",
    "resolve": "冲突标记",
}
_EDITED_SINCE = Text("These files have been edited or staged since", "以下文件此后已被修改或暂存")
_COMMITTED_SINCE = Text("These files have been committed since", "以下文件此后已被提交")


@dataclass(frozen=True)
class Undoable:
    number: int
    kind: Kind
    obstacle: Text | None
    """Why it can no longer be undone."""
    pushed_to: str | None
    """The remote branch that has its commit."""


async def list_undoable(bench: Bench) -> list[Undoable]:
    """Newest first."""
    journals = [journal for journal in read_journals(bench.folder) if journal.move.stage == "done"]

    async def describe(journal: Journal) -> Undoable:
        obstacle = await _obstacle(bench, journal, journals)
        pushed_to = None if obstacle else await _pushed_to(bench, journal.move)
        return Undoable(journal.number, journal.move.kind, obstacle.text if obstacle else None, pushed_to)

    return list(await together(*map(describe, journals)))


async def undo(bench: Bench, number: int | None = None, *, force: bool = False) -> Text:
    """Take back this move, by default the newest that history has not gone past. Hold both locks."""
    journals = read_journals(bench.folder)
    journal = await _choose(bench, journals, number)
    move = journal.move
    if not force and (remote := await _pushed_to(bench, move)):
        raise AtelierError(
            f"This {move.kind} has been pushed to {remote}, and an undo would take it back only here. "
            "To undo it all the same, confirm that; on the command line, with --force.",
            f"这次{_NAMES[move.kind]}已推送到 {remote}，撤销只会在本地生效。"
            "如仍要撤销，请再次确认；在命令行中请加上 --force。",
        )
    async with open_move(bench), index_lock(bench, move.checkout):
        if obstacle := await _obstacle(bench, journal, journals):
            raise obstacle
        if move.checkout:
            await _check_files(journal, move.checkout)
            await _plan_index(bench, move, move.checkout)
        bench.report(WRITING)
        move.stage = "undoing"
        journal.save()
        await uninterrupted(go_back(bench, journal))
    if journal == journals[0]:
        return Text(f"Undid the last {move.kind}.", f"已撤销上一次{_NAMES[move.kind]}。")
    later = journals[0].move.kind
    return joined(
        [
            Text(f"Undid an earlier {move.kind}.", f"已撤销较早的一次{_NAMES[move.kind]}。"),
            Text(f"The later {later} stays.", f"其后的{_NAMES[later]}保持不变。"),
        ]
    )


async def _choose(bench: Bench, journals: list[Journal], number: int | None) -> Journal:
    wanted = [journal for journal in journals if number in (None, journal.number)]
    if not wanted:
        raise NotFoundError("There is nothing to undo.", "没有可撤销的操作。")
    obstacles = []
    for journal in wanted:
        obstacle = await _obstacle(bench, journal, journals)
        if obstacle is None:
            return journal
        obstacles.append(obstacle)
    raise obstacles[0]


async def _obstacle(bench: Bench, journal: Journal, journals: list[Journal]) -> AtelierError | None:
    """What has made the move a part of history."""
    move = journal.move
    if not Path(move.git_dir).is_dir():
        return AtelierError(f"The checkout {move.top} is gone.", f"检出 {move.top} 已不存在。")
    if move.ref is None and (committed := await committed_since(bench, move) & set(move.names)):
        return ConflictError(_COMMITTED_SINCE, sorted(committed))
    if move.ref and not await stands_at(bench, move, move.ref[2]):
        branch = move.ref[0].removeprefix(HEADS)
        return AtelierError(
            f"{branch} has moved or been switched since, so this can no longer be undone.",
            f"{branch} 此后已移动或被切换，因此无法再撤销。",
        )
    for later in (other.move for other in journals if other.number > journal.number):
        if _builds_on(later, move):
            return AtelierError(
                f"A later {later.kind} builds on this {move.kind}. Undo that first.",
                f"其后的{_NAMES[later.kind]}以这次{_NAMES[move.kind]}为基础，请先撤销它。",
            )
    return None


def _builds_on(later: Move, earlier: Move) -> bool:
    has_merged_it = later.kind == "merge" and earlier.kind in ("commit", "update")
    return has_merged_it or (later.top == earlier.top and not set(later.names).isdisjoint(earlier.names))


async def _pushed_to(bench: Bench, move: Move) -> str | None:
    if move.ref is None:
        return None
    name, _, commit = move.ref
    branch = name.removeprefix(HEADS)
    listing = await bench.git("for-each-ref", "--format=%(refname)", f"--contains={commit}", REMOTES)
    remote, upstream = (bench.config.get(f"branch.{branch}.{key}", "") for key in ("remote", "merge"))
    for holder in (ref.removeprefix(REMOTES) for ref in listing.text.split() if not ref.endswith("/HEAD")):
        # A merge may only have moved the branch to a commit that the remote had under another name.
        is_this_branch = holder.endswith(f"/{branch}") or holder == f"{remote}/{upstream.removeprefix(HEADS)}"
        if move.kind == "commit" or is_this_branch:
            return holder
    return None


async def _check_files(journal: Journal, checkout: Checkout) -> None:
    top, names = checkout.top, journal.move.names
    if journal.move.ref:
        check_at_rest(top, checkout.git_dir)

    def find_edited() -> set[str]:
        edited = {n for n in names if not (swap.same(top, journal.new, n) or swap.same(top, journal.old, n))}
        returning = [
            name for name in names if files.status_of(journal.old, name) and not files.status_of(top, name)
        ]
        return edited | set(swap.obstacles(top, returning, set(names)).values())

    if edited := await asyncio.to_thread(find_edited):
        raise ConflictError(_EDITED_SINCE, sorted(edited))


async def _plan_index(bench: Bench, move: Move, checkout: Checkout) -> None:
    """Have the undo leave nothing of the move staged, or refuse."""
    if move.index:
        staged_since = await compare(bench, move.index[1], await read_index(bench, checkout))
        if edited := staged_since.keys() & {*await compare(bench, *move.index), *move.names}:
            raise ConflictError(_EDITED_SINCE, sorted(edited))
    elif move.tree and move.head:
        staged, edits = (
            await read_staged(bench, checkout, "HEAD", move.names),
            await compare(bench, *move.tree),
        )
        since = {
            name for name, entry in staged.items() if entry not in (move.staged.get(name), edits[name].old)
        }
        if in_part := [name for name in sorted(since) if staged[name] != edits[name].new]:
            raise ConflictError(_EDITED_SINCE, in_part)
        if since:
            now = await read_index(bench, checkout)
            move.index = (await patched(bench, now, {name: edits[name].old for name in since}), now)
            await bench.retain(move.index, [move.head])
