"""A space's setup and run commands, as the page starts, follows and stops them."""

import asyncio
import re
from dataclasses import dataclass, field
from typing import Literal

from dsh_atelier.base.errors import AtelierError, explain
from dsh_atelier.base.tasks import Progress, Report
from dsh_atelier.base.text import Text
from dsh_atelier.host.dsh import Dsh
from dsh_atelier.host.plugin import Plugin
from dsh_atelier.worktrees.bindings import Bindings
from dsh_atelier.worktrees.ready.commands import Command, Name, command_to_run, declared_commands
from dsh_atelier.worktrees.ready.environment import PORTS_PER_SPACE
from dsh_atelier.worktrees.ready.jobs import run_command
from dsh_atelier.worktrees.spaces import Space, SpaceId, Spaces

_KEPT_BYTES = 64_000
_REFRESH_SECONDS = 0.15
_TERMINAL_CODES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\))")


@dataclass
class _Job:
    task: asyncio.Task[None] = field(init=False)
    output: bytearray = field(default_factory=bytearray)
    status: int | None = None
    outcome: Literal["running", "passed", "failed", "stopped"] = "running"

    @property
    def text(self) -> str:
        lines = _TERMINAL_CODES.sub("", self.output.decode(errors="replace")).split("\n")
        # A progress meter writes over its line.
        return "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in lines)


class Commands:
    def __init__(self, dsh: Dsh) -> None:
        self._dsh = dsh
        self._spaces = Spaces(dsh.store)
        self._jobs: dict[tuple[str, Name], _Job] = {}
        self._refresh: asyncio.TimerHandle | None = None

    def add_to(self, plugin: Plugin) -> None:
        plugin.route("commands")(self._describe)
        plugin.route("start-command", max_bytes=400_000)(self._start_approved)
        plugin.route("stop-command")(self._stop)

    async def set_up(self, conversation: str, space: Space, report: Report) -> list[Text]:
        """Run an approved setup command to its end, or have the page offer one that is not approved."""
        try:
            command = declared_commands(self._spaces, space).get("setup")
        except AtelierError as error:
            return [error.text]
        if command is None:
            return []
        if not command.approved:
            bindings = Bindings(self._dsh.store)
            if binding := bindings.get(conversation):
                bindings.put(conversation, binding.model_copy(update={"offers_setup": True}))
            return []
        report(Progress(Text("Running the setup command", "正在运行 setup 命令")))
        job = self._start(space, command)
        try:
            await asyncio.wait([job.task])
        finally:
            job.task.cancel()
        if job.outcome == "passed":
            return []
        last = "\n".join(job.text.strip().split("\n")[-8:])[-1000:]
        return [
            Text(
                f"The setup command {job.outcome}.\n{last}",
                f"setup 命令{'失败' if job.status else '已停止'}。\n{last}",
            )
        ]

    async def _describe(self, space: SpaceId) -> dict[str, object]:
        record, problem = self._spaces.named(space), None
        try:
            commands = declared_commands(self._spaces, record)
        except AtelierError as error:
            commands, problem = {}, error.text
        # One that is running stays in view, and stoppable, whatever has become of the file.
        running = {
            name: Command(name, "", False)
            for (id, name), job in self._jobs.items()
            if id == space and not job.task.done()
        }
        described = []
        for name, command in (running | commands).items():
            job = self._jobs.get((space, name))
            state = job and {"outcome": job.outcome, "status": job.status, "output": job.text}
            described.append({"name": name, "text": command.text, "approved": command.approved, "job": state})
        ports = (record.port, record.port + PORTS_PER_SPACE - 1)
        return {"commands": described, "problem": problem, "ports": ports, "included": record.included}

    async def _start_approved(self, space: SpaceId, name: Name, approving: str | None = None) -> None:
        record = self._spaces.named(space)
        self._start(record, command_to_run(self._spaces, record, name, approving))

    async def _stop(self, space: SpaceId, name: Name) -> None:
        if job := self._jobs.get((space, name)):
            job.task.cancel()
            await asyncio.wait([job.task])

    def _start(self, space: Space, command: Command) -> _Job:
        job = self._jobs.get((space.id, command.name))
        if job is None or job.task.done():
            job = self._jobs[space.id, command.name] = _Job()
            job.task = asyncio.create_task(self._run(space, command, job))
            self._changed()
        return job

    async def _run(self, space: Space, command: Command, job: _Job) -> None:
        def output(chunk: bytes) -> None:
            job.output += chunk
            del job.output[:-_KEPT_BYTES]
            self._changed()

        try:
            job.status = await run_command(self._spaces, space, command, output)
            job.outcome = "failed" if job.status else "passed"
        except asyncio.CancelledError:
            job.outcome = "stopped"
        except (AtelierError, OSError) as error:
            output(explain(error).in_language(self._dsh.language).encode(errors="replace"))
            job.status, job.outcome = 1, "failed"
        self._changed()
        self._dsh.refresh("worktrees/review")

    def _changed(self) -> None:
        def tell() -> None:
            self._refresh = None
            self._dsh.refresh("worktrees/commands")

        self._refresh = self._refresh or asyncio.get_running_loop().call_later(_REFRESH_SECONDS, tell)
