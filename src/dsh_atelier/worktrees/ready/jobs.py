"""Running an approved command in a space, outside the sandbox."""

import asyncio
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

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
        process = await asyncio.create_subprocess_exec(
            # Without -P, Python would import from the space.
            *(sys.executable, "-P", "-m", "dsh_atelier.worktrees.ready.lifeline", command.text),
            cwd=space.path,
            env=neutral_environment() | space_variables(space) | {"PYTHONUNBUFFERED": "1"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        assert process.stdin and process.stdout

        async def relay(stream: asyncio.StreamReader) -> None:
            while chunk := await stream.read(65_536):
                output(chunk)

        relaying = asyncio.create_task(relay(process.stdout))
        try:
            await asyncio.shield(relaying)
        finally:
            process.stdin.close()
            await uninterrupted(process.wait())
        assert process.returncode is not None
        return process.returncode
