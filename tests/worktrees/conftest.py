import asyncio

import pytest

from dsh_atelier.base.store import Store
from dsh_atelier.worktrees.create import create_space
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
