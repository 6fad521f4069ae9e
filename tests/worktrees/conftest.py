import asyncio

import pytest

from dsh_atelier.base.store import Store
from dsh_atelier.worktrees import lifecycle
from dsh_atelier.worktrees.create import create_space
from dsh_atelier.worktrees.landing import apply, commit, merge, rewind
from dsh_atelier.worktrees.review.bench import Bench
from dsh_atelier.worktrees.review.changes import read_review
from dsh_atelier.worktrees.review.checkpoints import take_checkpoint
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
        async def run():
            async with lifecycle.changing(self.spaces, self.id) as bench:
                return await action(bench)

        return asyncio.run(run())

    def review(self):
        async def run():
            return await read_review(await Bench.open(self.spaces, self.spaces.named(self.id)))

        return asyncio.run(run())

    def changed(self):
        return {change.path: change.status for change in self.review().files}

    def apply(self):
        return self.act(apply.apply).en

    def resolve(self):
        return self.act(apply.bring_conflicts).en

    def merge(self, into=None, message=None, squash=False):
        return self.act(lambda bench: merge.merge(self.spaces, bench, into, message, squash=squash)).en

    def update(self):
        return self.act(merge.update).en

    def commit(self, message="Work", hooks=False):
        return self.act(lambda bench: commit.commit(bench, message, hooks=hooks)).en

    def checkpoint(self):
        return self.act(lambda bench: take_checkpoint(bench, "turn")).number

    def rewind(self, number):
        return self.act(lambda bench: rewind.rewind(bench, number)).en

    def undo(self):
        return self.act(commit.undo).en

    def remove(self):
        return asyncio.run(lifecycle.remove_space(self.spaces, self.id, lambda _: None)).en

    def restore(self):
        notes = asyncio.run(lifecycle.bring_back(self.spaces, self.spaces.named(self.id), lambda _: None))
        return " ".join(note.en for note in notes)


@pytest.fixture
def new_task(spaces, new_space):
    return lambda folder, **request: Task(spaces, new_space(folder, **request))
