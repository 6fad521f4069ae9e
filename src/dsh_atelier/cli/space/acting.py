"""The commands that land and put away one space."""

from argparse import Namespace

from dsh_atelier.cli.progress import progress_bar
from dsh_atelier.cli.space.making import set_up
from dsh_atelier.cli.space.output import print_json, print_notes, print_summary
from dsh_atelier.worktrees import lifecycle
from dsh_atelier.worktrees.detached import name_branch
from dsh_atelier.worktrees.landing import apply, commit, left_out, merge, resolve, rewind, undo, update
from dsh_atelier.worktrees.review.records import damage_in
from dsh_atelier.worktrees.spaces import Spaces, SpaceSummary


async def _act(spaces: Spaces, arguments: Namespace, action: lifecycle.Action) -> None:
    print_summary(arguments, await lifecycle.act(spaces, arguments.id, action))
    print_notes(damage_in(spaces.state_folder(spaces.named(arguments.id))))


async def commit_files(spaces: Spaces, arguments: Namespace) -> None:
    message, hooks, reviewed = arguments.message, arguments.hooks, arguments.reviewed
    await _act(spaces, arguments, lambda bench: commit.commit(bench, message, hooks=hooks, reviewed=reviewed))


async def merge_into(spaces: Spaces, arguments: Namespace) -> None:
    into, message, squash, reviewed = arguments.into, arguments.message, arguments.squash, arguments.reviewed
    await _act(
        spaces,
        arguments,
        lambda bench: merge.merge(spaces, bench, into, message, squash=squash, reviewed=reviewed),
    )


async def update_space(spaces: Spaces, arguments: Namespace) -> None:
    await _act(spaces, arguments, update.update)


async def apply_changes(spaces: Spaces, arguments: Namespace) -> None:
    await _act(spaces, arguments, lambda bench: apply.apply(bench, arguments.reviewed))


async def resolve_conflicts(spaces: Spaces, arguments: Namespace) -> None:
    await _act(spaces, arguments, resolve.bring_conflicts)


async def rewind_files(spaces: Spaces, arguments: Namespace) -> None:
    await _act(spaces, arguments, lambda bench: rewind.rewind(bench, arguments.number))


async def undo_move(spaces: Spaces, arguments: Namespace) -> None:
    await _act(spaces, arguments, lambda bench: undo.undo(bench, arguments.number, force=arguments.force))


async def branch(spaces: Spaces, arguments: Namespace) -> None:
    await _act(spaces, arguments, lambda bench: name_branch(bench, arguments.name))


async def include(spaces: Spaces, arguments: Namespace) -> None:
    await _act(spaces, arguments, lambda bench: left_out.include(spaces, bench, arguments.path))


async def ignore(spaces: Spaces, arguments: Namespace) -> None:
    await _act(spaces, arguments, lambda bench: left_out.ignore(bench, arguments.path))


async def push_branch(spaces: Spaces, arguments: Namespace) -> None:
    with progress_bar() as report:
        pushed = await lifecycle.push_space(spaces, arguments.id, report, arguments.reviewed)
    print_summary(arguments, pushed.summary, link=pushed.link)


async def remove(spaces: Spaces, arguments: Namespace) -> None:
    with progress_bar() as report:
        summary = await lifecycle.remove_space(spaces, arguments.id, report)
    print_summary(arguments, summary)


async def restore(spaces: Spaces, arguments: Namespace) -> None:
    with progress_bar() as report:
        summary = await lifecycle.restore_space(spaces, arguments.id, report)
    print_notes([summary])
    space = spaces.named(arguments.id)
    if summary != lifecycle.ALREADY_THERE:
        spaces.amend(space, needs_setup=False)
        print_notes(await set_up(spaces, space))
    if arguments.json:
        print_json(SpaceSummary.of(space, (await space.head()).branch))
    else:
        print(space.cwd)


async def purge(spaces: Spaces, arguments: Namespace) -> None:
    with progress_bar() as report:
        summary = await lifecycle.purge_space(spaces, arguments.id, report, force=arguments.force)
    print_summary(arguments, summary)
