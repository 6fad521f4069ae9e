"""Running an approved command in a space, outside the sandbox."""

import asyncio
import contextlib
import sys
from collections.abc import Callable
from pathlib import Path

from dsh_atelier.base.children import Child
from dsh_atelier.base.errors import AtelierError
from dsh_atelier.base.git import neutral_environment
from dsh_atelier.base.locks import lock_if_free
from dsh_atelier.base.tasks import uninterrupted
from dsh_atelier.worktrees.ready.commands import Command, Name
from dsh_atelier.worktrees.ready.environment import space_variables
from dsh_atelier.worktrees.repository import lock_file
from dsh_atelier.worktrees.spaces import Space, Spaces


def job_lock_file(spaces: Spaces, space: Space, name: Name) -> Path:
    return lock_file(spaces.home, f"{name}-{space.id}")


async def run_command(
    spaces: Spaces, space: Space, command: Command, output: Callable[[bytes], object]
) -> int:
    """Returns its exit status. Cancelling ends it."""
    with lock_if_free(job_lock_file(spaces, space, command.name)) as held:
        if not held:
            raise AtelierError(
                f"The {command.name} command is already running.", f"{command.name} 命令已在运行。"
            )
        child = Child(
            # Without -P, Python would import from the space.
            *(sys.executable, "-P", "-m", "dsh_atelier.worktrees.ready.lifeline", command.text),
            cwd=space.path,
            env=neutral_environment() | space_variables(space) | {"PYTHONUNBUFFERED": "1"},
        )

        async def relay() -> None:
            stream = await child.output()
            while chunk := await stream.read(65_536):
                output(chunk)

        # Shielded, since what the command prints as it is stopped is worth showing too.
        relaying = asyncio.create_task(relay())
        with contextlib.closing(child):
            try:
                await asyncio.shield(relaying)
            finally:
                child.end_input()
                await uninterrupted(asyncio.gather(child.wait(), relaying, return_exceptions=True))
        return child.status.result()
