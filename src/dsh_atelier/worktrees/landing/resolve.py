"""Putting the conflicts of an apply into the space, for the agent to resolve there.

Only the conflicting blocks cross. The user's other uncommitted lines would otherwise become the task's work,
which a merge commits and a push publishes.
"""

from dsh_atelier.base.errors import AtelierError
from dsh_atelier.base.text import Text
from dsh_atelier.worktrees.landing.apply import Trial, try_apply
from dsh_atelier.worktrees.landing.common import Shared, common_on
from dsh_atelier.worktrees.landing.hunks import diff_lines, touching, with_hunks
from dsh_atelier.worktrees.landing.journal import Move
from dsh_atelier.worktrees.landing.moves import make_moves
from dsh_atelier.worktrees.review.bench import Bench
from dsh_atelier.worktrees.review.checkpoints import take_checkpoint
from dsh_atelier.worktrees.review.names import listed
from dsh_atelier.worktrees.review.trees import Edit, Entry, compare, merge_trees, pair_up, patched


async def bring_conflicts(bench: Bench) -> Text:
    """Returns what to ask of the agent."""
    trial = await try_apply(bench)
    conflicts, start, tree = trial.combined.conflicts, trial.combined.start, trial.proposal.tree
    if not conflicts:
        raise AtelierError("There is no conflict left to resolve.", "已没有需要解决的冲突。")
    if blocks := await _conflicting_blocks(bench, trial):
        crossing = await patched(bench, start, blocks)
        merged = await merge_trees(bench, start, crossing, tree)
        edits = await compare(bench, tree, merged.tree)
        marked = await patched(bench, tree, {name: edits[name].new for name in edits.keys() & set(conflicts)})
        users = await compare(bench, trial.base, crossing)
        common: dict[str, Shared | None] = {
            name: Shared(users[name], "conflict") for name in blocks.keys() & users.keys()
        }
        await take_checkpoint(bench, "between")
        head = trial.proposal.head.commit
        await make_moves(bench, Move.of("resolve", bench.own, tree=(tree, marked), head=head, common=common))
    names = listed(conflicts)
    return Text(
        f"Your changes conflict with the main checkout, {trial.main.top}, in: {names.en}. "
        "Resolve this in the worktree, keeping the intent of both sides. "
        "Between conflict markers the upper side is the main checkout's and the lower is yours. "
        "Copy nothing else from the main checkout: its other edits are not part of this task. "
        "A file without markers stays in conflict until it equals the main checkout's copy, or the user "
        "discards that copy's changes; say which you recommend.",
        f"你的改动与主检出 {trial.main.top} 在以下文件中冲突：{names.zh}。"
        "请在 worktree 中解决，并保留双方的意图。"
        "冲突标记中，上半部分来自主检出，下半部分是你的改动。"
        "不要从主检出复制其他内容：那里的其他改动不属于此任务。"
        "没有标记的文件要等到与主检出中的同名文件一致，或用户放弃那边的改动后才算解决，请说明你的建议。",
    )


async def _conflicting_blocks(bench: Bench, trial: Trial) -> dict[str, Entry]:
    """Each text file in conflict, with only those of the main checkout's hunks that meet the task's."""
    start, conflicts = trial.combined.start, set(trial.combined.conflicts)
    in_main = await compare(bench, start, trial.main_files)
    in_task = await pair_up(bench, start, trial.proposal.tree)
    # A binary or deleted file has no markers. It stays in conflict, so that neither side wins unasked.
    sides = {
        source: (in_main[source], tasks)
        for name, (source, tasks) in in_task.items()
        if name in conflicts and source in in_main and tasks.new.is_file and in_main[source].new.is_file
    }
    for name, shared in (await common_on(bench, trial.base)).items():
        if name in sides and shared.edit.new.is_file:
            users, tasks = sides[name]
            sides[name] = (
                Edit(users.old, await _without_insertions(bench, shared.edit.new, users.new, tasks.new)),
                tasks,
            )
    hunks = await diff_lines(bench, (edit for pair in sides.values() for edit in pair))
    blocks = {}
    for name, (users, tasks) in sides.items():
        if meeting := [hunk for hunk in hunks[users] if touching(hunks[tasks], hunk.old)]:
            mode = tasks.old.mode if tasks.old.is_file else tasks.new.mode
            blocks[name] = Entry(mode, await with_hunks(bench, tasks.old, meeting))
    return blocks


async def _without_insertions(bench: Bench, shared: Entry, users: Entry, tasks: Entry) -> Entry:
    """The user's file without the lines that they merely added to work that had crossed before.

    Seen from the base, those lines and that work are one hunk.
    """
    edits = Edit(shared, users), Edit(shared, tasks)
    hunks = await diff_lines(bench, edits)
    kept = [hunk for hunk in hunks[edits[0]] if hunk.removed or touching(hunks[edits[1]], hunk.old)]
    return users if kept == hunks[edits[0]] else Entry(users.mode, await with_hunks(bench, shared, kept))
