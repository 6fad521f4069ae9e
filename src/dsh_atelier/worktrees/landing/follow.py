"""Moving a checkout along with its branch, around whatever is uncommitted there."""

from dsh_atelier.base.tasks import together
from dsh_atelier.base.text import Text
from dsh_atelier.worktrees.landing.combine import Combined, combine
from dsh_atelier.worktrees.landing.common import read_common
from dsh_atelier.worktrees.landing.conflicts import ConflictError
from dsh_atelier.worktrees.landing.journal import Kind, Move
from dsh_atelier.worktrees.review.bench import Bench, Checkout
from dsh_atelier.worktrees.review.checkout_files import read_files
from dsh_atelier.worktrees.review.trees import compare, read_index


async def plan_following(
    bench: Bench, kind: Kind, checkout: Checkout, ref: str, old: str, new: str
) -> tuple[Move, list[Text]]:
    """The move of a checkout whose branch goes from `old` to `new`, and what to tell the user of it."""
    is_main, is_own = checkout.top == bench.space.source, checkout.top == bench.space.path
    shared = read_common(bench) if is_main else {}
    arriving = await compare(bench, old, new)
    files, index = await together(
        read_files(bench, checkout, arriving.keys() | shared.keys()), read_index(bench, checkout)
    )

    async def carried(tree: str) -> Combined:
        """Work that crossed earlier may now come back as a part of the commit."""
        if is_own:
            return await combine(bench, old, new, tree, new)
        return await combine(bench, old, tree, new, old if is_main else None)

    new_files, new_index = await together(carried(files), carried(index))
    if conflicts := sorted({*new_files.conflicts, *new_index.conflicts}):
        reason = Text(
            f"Uncommitted work in {checkout.top} changes the same lines in",
            f"{checkout.top} 中未提交的改动也修改了以下文件中的相同位置",
        )
        raise ConflictError(reason, conflicts, resolvable=is_own)
    await bench.publish(new_index.tree, old, new)
    move = Move.of(
        kind,
        checkout,
        tree=(files, new_files.tree),
        index=(index, new_index.tree),
        ref=(ref, old, new),
        # What the main checkout shared with the task is now committed there.
        common=dict.fromkeys(shared),
    )
    return move, new_files.notes() if is_main else []
