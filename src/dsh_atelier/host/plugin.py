"""The API through which a feature declares its routes, commands and hooks."""

import inspect
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, StringConstraints, create_model

from dsh_atelier.base.conversation import Conversation
from dsh_atelier.base.settings import Settings
from dsh_atelier.base.text import Text

Handler = TypeVar("Handler", bound=Callable[..., Awaitable[Any]])
CommandHandler = Callable[[Conversation, str], Awaitable[Text]]
Hook = Callable[[Conversation], Awaitable[str | None]]
HookName = Literal[
    "forked",
    "turn_starting",
    "turn_started",
    "turn_ended",
    "retitled",
    "command_starting",
    "command_ended",
    "job_ended",
    "commands_idle",
]

_ConversationId = Annotated[str, StringConstraints(min_length=1, max_length=200)]


@dataclass
class Endpoint:
    handler: Callable[..., Awaitable[Any]]

    @cached_property
    def body(self) -> type[BaseModel]:
        """The handler's parameters as a model. A `conversation` arrives as its id."""
        fields: dict[str, Any] = {
            name: (
                _ConversationId if name == "conversation" else parameter.annotation,
                ... if parameter.default is parameter.empty else parameter.default,
            )
            for name, parameter in inspect.signature(self.handler).parameters.items()
        }
        return create_model("Body", __config__=ConfigDict(extra="forbid", strict=True), **fields)


@dataclass
class Route(Endpoint):
    max_bytes: int
    alias: str | None


@dataclass
class Tool(Endpoint):
    offered_only: bool

    def schema(self) -> dict[str, Any]:
        """What the model fills in. The conversation is the one that it runs in."""
        schema = self.body.model_json_schema()
        properties = {
            name: {
                key: value for key, value in field.items() if key in ("type", "description", "items", "enum")
            }
            for name, field in schema["properties"].items()
            if name != "conversation"
        }
        return {
            "type": "object",
            "properties": properties,
            "required": [n for n in schema["required"] if n in properties],
        }


@dataclass(frozen=True)
class Write:
    path: Path
    before: str | None
    """Empty for a new file, and None when it is not known."""


@dataclass
class Command:
    handler: CommandHandler
    description: Text
    hint: str | None


class Plugin:
    def __init__(self, name: str, settings: Settings[Any] | None = None) -> None:
        self.name = name
        self.settings = settings
        self.routes: dict[str, Route] = {}
        self.tools: dict[str, Tool] = {}
        self.commands: dict[str, Command] = {}
        self.hooks: dict[HookName, Hook] = {}
        self.objection: Callable[[Conversation, Path], Awaitable[Text | None]] | None = None
        self.remark: Callable[[Conversation, Write], Awaitable[str | None]] | None = None
        self.settings_jobs: list[Callable[[], Awaitable[None]]] = []
        self.start_jobs: list[Callable[[], Awaitable[None]]] = []

    def on_start(self, job: Callable[[], Awaitable[None]]) -> None:
        """Run in the background whenever the sidecar starts."""
        self.start_jobs.append(job)

    def on_settings_change(self, job: Callable[[], Awaitable[None]]) -> None:
        self.settings_jobs.append(job)

    def before_write(self, objection: Callable[[Conversation, Path], Awaitable[Text | None]]) -> None:
        """While `dsh.watch_writes` is on. An objection is put to the user, or else refuses the write."""
        self.objection = objection

    def after_write(self, remark: Callable[[Conversation, Write], Awaitable[str | None]]) -> None:
        """While `dsh.watch_writes` is on. The model gets the remark along with the tool's result."""
        self.remark = remark

    @property
    def enabled(self) -> bool:
        return self.settings is None or bool(self.settings.read().enabled)

    def route(
        self, name: str, max_bytes: int = 16_384, alias: str | None = None
    ) -> Callable[[Handler], Handler]:
        """Serve `POST /api/atelier/<plugin>/<name>`. The JSON body holds the handler's arguments.

        An alias, such as `GET /old/path`, serves it there too.
        """

        def register(handler: Handler) -> Handler:
            self.routes[f"{self.name}/{name}"] = Route(handler, max_bytes, alias)
            return handler

        return register

    def tool(self, name: str, *, offered_only: bool = False) -> Callable[[Handler], Handler]:
        """Give the model a tool, described by the handler's docstring. It returns text."""

        def register(handler: Handler) -> Handler:
            self.tools[name] = Tool(handler, offered_only)
            return handler

        return register

    def command(
        self, name: str, description: Text, hint: str | None = None
    ) -> Callable[[CommandHandler], CommandHandler]:
        """Add `/<name>`. The handler gets what the user typed after it, and returns the reply."""

        def register(handler: CommandHandler) -> CommandHandler:
            self.commands[name] = Command(handler, description, hint)
            return handler

        return register

    def hook(self, name: HookName) -> Callable[[Hook], Hook]:
        """Run for a new fork, or around the turns of conversations whose setup asks for hooks.

        A turn waits for `turn_starting` and then runs under the setup that it leaves.
        `turn_started` runs beside the first model request, and only the turn's tools wait for it.

        The others need `command_hooks` in the setup. A tool call that may run commands waits for
        `command_starting` and `command_ended`, and the model gets the text that the latter returns.
        `job_ended` follows a background job. `commands_idle` follows any of these, and a turn, when no
        command, job or shell is left in any conversation with the same root.
        """

        def register(handler: Hook) -> Hook:
            self.hooks[name] = handler
            return handler

        return register
