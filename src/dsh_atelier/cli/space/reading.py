"""The commands that show what a space holds."""

import sys
from argparse import Namespace

from dsh_atelier.base.text import Text
from dsh_atelier.cli.space.output import print_json, print_notes
from dsh_atelier.cli.table import print_table, printable
from dsh_atelier.worktrees.landing.common import dropped_since_apply
from dsh_atelier.worktrees.landing.undo import list_undoable
from dsh_atelier.worktrees.review.bench import Bench, open_bench
from dsh_atelier.worktrees.review.changes import Change, list_changes
from dsh_atelier.worktrees.review.checkpoints import find_checkpoint, list_checkpoints
from dsh_atelier.worktrees.review.names import naming
from dsh_atelier.worktrees.review.records import damage_in
from dsh_atelier.worktrees.review.review import Review, read_review
from dsh_atelier.worktrees.review.trees import FIND_RENAMES
from dsh_atelier.worktrees.spaces import Spaces


async def diff(spaces: Spaces, arguments: Namespace) -> None:
    async with open_bench(spaces, spaces.named(arguments.id)) as bench:
        report: object
        if arguments.checkpoint is None:
            report = review = await read_review(bench, arguments.into)
            old, new, files = review.base, review.tree, review.files
            print_notes(await _notes_on(bench, review, arguments.into))
        else:
            checkpoint = find_checkpoint(bench, arguments.checkpoint)
            old, new = checkpoint.before, checkpoint.tree
            files = await list_changes(bench, old, new)
            report = {"files": files}
        if arguments.json:
            print_json(report)
        elif arguments.stat:
            print_table(map(_stat_row, files))
        else:
            await _print_patch(bench, old, new)


async def _notes_on(bench: Bench, review: Review, into: str | None) -> list[Text]:
    notes = [
        Text(f"Left out: {one.path}", f"未包含：{one.path}") + Text(f"({one.why.en})", f"（{one.why.zh}）")
        for one in review.left_out[:20]
    ]
    notes += naming([one.path for one in review.left_out[20:]], "Also left out: {}.", "另外未包含：{}。")
    notes += naming(review.ignored, "Ignored by git: {}.", "被 git 忽略：{}。")
    notes += naming(
        await dropped_since_apply(bench, review.base, review.tree),
        "Applied earlier and dropped since, so the next apply takes it back: {}.",
        "先前已应用、此后被任务放弃，下次应用时将撤回：{}。",
    )
    if count := review.inherited:
        notes.append(
            Text(
                f"This includes {count:,} commit{'s' * (count > 1)} from before the task, "
                f"which {review.base_name} lacks.",
                f"其中包含任务开始前已有、而 {review.base_name} 还没有的 {count:,} 个提交。",
            )
        )
    if into:
        command = f"dsh-atelier space merge {bench.space.id} --into {into} --reviewed {review.version}"
        notes.append(Text(f"To land exactly this: {command}", f"要合入的正是这些内容时，请运行：{command}"))
    return notes + damage_in(bench.folder)


def _stat_row(file: Change) -> list[str]:
    lines = "" if file.added is None else f"+{file.added} -{file.removed}"
    inherited = str(Text(" (inherited)", "（继承）")) if file.inherited else ""
    return [file.status, lines, file.path + inherited]


async def _print_patch(bench: Bench, old: str, new: str) -> None:
    options = ("-p", *FIND_RENAMES, "--binary", "--ignore-submodules=none")
    patch = (await bench.git("-c", "core.quotePath=false", "diff-tree", *options, old, new, "--")).output
    if sys.stdout.isatty():
        print(
            *(printable(line.expandtabs()) for line in patch.decode(errors="replace").splitlines()), sep="\n"
        )
    else:
        sys.stdout.buffer.write(patch)


async def checkpoints(spaces: Spaces, arguments: Namespace) -> None:
    async with open_bench(spaces, spaces.named(arguments.id)) as bench:
        found = list_checkpoints(bench)
        print_notes(damage_in(bench.folder))
    if arguments.json:
        print_json(found)
    else:
        print_table(
            [str(one.number), f"{one.at.astimezone():%F %R}", one.cause, str(one.files), one.prompt]
            for one in found
        )


async def history(spaces: Spaces, arguments: Namespace) -> None:
    async with open_bench(spaces, spaces.named(arguments.id)) as bench:
        found = await list_undoable(bench)
        print_notes(damage_in(bench.folder))
    rows = [
        {"number": one.number, "kind": one.kind, "obstacle": one.obstacle and str(one.obstacle)}
        for one in found
    ]
    if arguments.json:
        print_json(rows)
    else:
        print_table([str(value or "") for value in row.values()] for row in rows)
