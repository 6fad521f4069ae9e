import asyncio

import pytest

from dsh_atelier.base.store import Store
from dsh_atelier.base.tasks import no_report
from dsh_atelier.worktrees import lifecycle
from dsh_atelier.worktrees.create import create_space
from dsh_atelier.worktrees.detached import name_branch
from dsh_atelier.worktrees.landing import apply, commit, left_out, merge, resolve, rewind, undo, update
from dsh_atelier.worktrees.review.bench import open_bench
from dsh_atelier.worktrees.review.checkpoints import take_checkpoint
from dsh_atelier.worktrees.review.review import read_review
from dsh_atelier.worktrees.spaces import Spaces
from dsh_atelier.worktrees.start import Request


@pytest.fixture
def spaces(home):
    return Spaces(Store(home))


@pytest.fixture
def new_space(spaces):
    def new_space(folder, **request):
        space, notes = asyncio.run(create_space(spaces, folder, Request(**request), lambda _: None))
        new_space.notes = " ".join(note.en for note in notes)
        return space

    return new_space


class Task:
    """A space's actions, as both the routes and the command call them. Each gives its English summary."""

    def __init__(self, spaces, space):
        self.spaces, self.space, self.id, self.path = spaces, space, space.id, space.path

    def act(self, action):
        return asyncio.run(lifecycle.act(self.spaces, self.id, action)).en

    def read(self, reading):
        async def run():
            async with open_bench(self.spaces, self.spaces.named(self.id)) as bench:
                return await reading(bench)

        return asyncio.run(run())

    def review(self, into=None):
        return self.read(lambda bench: read_review(bench, into))

    def changed(self):
        return {change.path: change.status for change in self.review().files}

    def left_out(self):
        return {one.path: one.reason for one in self.review().left_out}

    def undoable(self):
        return self.read(undo.list_undoable)

    def apply(self, reviewed=None):
        return self.act(lambda bench: apply.apply(bench, reviewed))

    def resolve(self):
        return self.act(resolve.bring_conflicts)

    def merge(self, into=None, message=None, squash=False, reviewed=None):
        return self.act(
            lambda bench: merge.merge(self.spaces, bench, into, message, squash=squash, reviewed=reviewed)
        )

    def update(self):
        return self.act(update.update)

    def commit(self, message="Work", hooks=False, reviewed=None):
        return self.act(lambda bench: commit.commit(bench, message, hooks=hooks, reviewed=reviewed))

    def branch(self, name):
        return self.act(lambda bench: name_branch(bench, name))

    def push(self, reviewed=None):
        return asyncio.run(lifecycle.push_space(self.spaces, self.id, no_report, reviewed)).summary.en

    def include(self, path):
        return self.act(lambda bench: left_out.include(self.spaces, bench, path))

    def ignore(self, path):
        return self.act(lambda bench: left_out.ignore(bench, path))

    def checkpoint(self):
        return self.read(lambda bench: take_checkpoint(bench, "turn")).number

    def rewind(self, number):
        return self.act(lambda bench: rewind.rewind(bench, number))

    def undo(self, number=None, force=False):
        return self.act(lambda bench: undo.undo(bench, number, force=force))

    def remove(self):
        return asyncio.run(lifecycle.remove_space(self.spaces, self.id, no_report)).en

    def restore(self):
        return asyncio.run(lifecycle.restore_space(self.spaces, self.id, no_report)).en

    def purge(self, force=False):
        return asyncio.run(lifecycle.purge_space(self.spaces, self.id, no_report, force=force)).en

    @property
    def state_folder(self):
        return self.spaces.state_folder(self.space)


@pytest.fixture
def new_task(spaces, new_space):
    return lambda folder, **request: Task(spaces, new_space(folder, **request))
