"""The one way that async code starts a child process.

Asyncio's own subprocesses cannot be cancelled while they start. Asyncio then kills the child outright,
takes its exit status from under the thread that waits for it, and may wait for its pipes for good.
"""

import asyncio
import contextlib
import os
import subprocess
import sys
import threading
from pathlib import Path
from typing import Literal, Protocol

if sys.platform == "win32":
    # The event loop cannot wait on an ordinary pipe there.
    from asyncio.windows_utils import Popen
else:
    from subprocess import Popen


class _Closable(Protocol):
    def close(self) -> None: ...


class Child:
    """Starts without an `await`, so no cancel can come between that and the caller's `try`."""

    def __init__(
        self,
        *command: str | Path,
        env: dict[str, str],
        cwd: Path | None = None,
        stderr: int = subprocess.STDOUT,
    ) -> None:
        self._loop = asyncio.get_running_loop()
        theirs, ours = os.pipe()
        self._input = os.fdopen(ours, "wb")
        try:
            self._process = Popen(
                command,
                env=env,
                cwd=cwd,
                bufsize=0,
                stdin=theirs,
                stdout=subprocess.PIPE,
                stderr=stderr,
                # With no terminal, it gets no Ctrl-C and cannot ask for a password.
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        except BaseException:
            self._input.close()
            raise
        finally:
            os.close(theirs)
        self.pid = self._process.pid
        self.status: asyncio.Future[int] = self._loop.create_future()
        """Wait for it through `wait` or `asyncio.wait`, since a bare `await` would pass a cancel on to it."""
        # A pipe that is handed to the event loop is closed through its transport from then on.
        self._pipes: dict[str, _Closable | None] = {
            "stdin": self._input,
            "stdout": self._process.stdout,
            "stderr": self._process.stderr,
        }
        threading.Thread(target=self._reap, daemon=True).start()

    async def wait(self) -> int:
        return await asyncio.shield(self.status)

    async def connect(self, name: Literal["stdout", "stderr"], protocol: asyncio.Protocol) -> None:
        self._pipes[name], _ = await self._loop.connect_read_pipe(lambda: protocol, self._pipes.pop(name))

    async def output(self) -> asyncio.StreamReader:
        reader = asyncio.StreamReader()
        await self.connect("stdout", asyncio.StreamReaderProtocol(reader))
        return reader

    def end_input(self, data: bytes = b"") -> None:
        """Gives it all of `data` even after a cancel, since git would act on a part as if it were whole."""

        def write() -> None:
            # It may end without reading.
            with contextlib.suppress(OSError), self._input:
                self._input.write(data)

        if not self._pipes.pop("stdin", None):
            return
        if data:
            threading.Thread(target=write, daemon=True).start()
        else:
            self._input.close()

    def close(self) -> None:
        """Closes our ends of its pipes, and sends it no signal."""
        for pipe in filter(None, self._pipes.values()):
            pipe.close()

    def _reap(self) -> None:
        """An exit status can be read only once, so nothing else may poll or wait for the process."""
        status = self._process.wait()
        # The child may outlive the event loop.
        with contextlib.suppress(RuntimeError):
            self._loop.call_soon_threadsafe(self.status.set_result, status)
