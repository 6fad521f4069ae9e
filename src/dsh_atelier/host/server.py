"""Declares the plugins to the adapter and dispatches its calls to them."""

import asyncio
import contextlib
import json
import logging
from collections.abc import Awaitable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dsh_atelier.base.conversation import Conversation
from dsh_atelier.base.errors import AtelierError, NotFoundError, explain
from dsh_atelier.base.notices import Notice, outdated, rivals
from dsh_atelier.base.paths import write_atomically
from dsh_atelier.base.presence import Presence
from dsh_atelier.base.tasks import in_background
from dsh_atelier.base.text import Language, Text
from dsh_atelier.host.drafts import Drafts
from dsh_atelier.host.dsh import Dsh
from dsh_atelier.host.plugin import Endpoint, HookName, Plugin, Write
from dsh_atelier.host.setups import has_setup
from dsh_atelier.host.wire import Wire

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Reply:
    kind: str
    text: Text


class Server:
    def __init__(self, wire: Wire, dsh: Dsh, features: list[Plugin], failures: list[Notice]) -> None:
        self._failures = failures
        self._wire = wire
        self._dsh = dsh
        self._drafts = Drafts(dsh)
        self._settings = {feature.name: feature.settings for feature in features if feature.settings}

        settings = Plugin("settings")
        settings.route("read")(self._read_settings)
        settings.route("update")(self._update_settings)
        settings.route("language")(self._set_language)
        settings.route("notices")(self._notices)
        settings.on_start(self._log_notices)

        self._replies: dict[str, _Reply] = {}
        commands = Plugin("commands")
        commands.route("reply")(self._last_reply)
        commands.route("dismiss")(self._dismiss_reply)

        self._plugins = [settings, commands, self._drafts.plugin, *features]
        self._routes = {name: route for plugin in self._plugins for name, route in plugin.routes.items()}
        self._tools = {name: tool for plugin in self._plugins for name, tool in plugin.tools.items()}
        self._commands = {name: item for plugin in self._plugins for name, item in plugin.commands.items()}

    async def serve(self) -> None:
        self._declare()
        await asyncio.gather(
            *(_logging_failure(plugin, job()) for plugin in self._plugins for job in plugin.start_jobs),
            self._wire.serve(
                {
                    "ping": self._ping,
                    "route": self._route,
                    "tool": self._tool,
                    "writing": self._writing,
                    "written": self._written,
                    "command": self._command,
                    "hook": self._hook,
                    "presence": self._presence,
                    "unsent": self._drafts.keep,
                }
            ),
        )

    def _declare(self) -> None:
        language = self._dsh.language
        declarations = {
            "routes": [
                {"name": name, "maxBytes": route.max_bytes, "alias": route.alias}
                for name, route in self._routes.items()
            ],
            "tools": [
                {
                    "name": name,
                    "description": tool.handler.__doc__,
                    "parameters": tool.schema(),
                    "offeredOnly": tool.offered_only,
                }
                for plugin in self._plugins
                for name, tool in plugin.tools.items()
                if tool.offered_only or _is_enabled(plugin)
            ],
            "commands": [
                {"name": name, "description": command.description.in_language(language), "hint": command.hint}
                for name, command in self._commands.items()
            ],
        }
        self._wire.notify("declare", **declarations)
        try:
            write_atomically(self._dsh.store.home.state / "declarations.json", json.dumps(declarations))
        except OSError as error:
            log.warning("Cannot save the declarations for the next start: %s", error)

    async def _ping(self) -> None:
        """Answering shows the adapter that we are busy, not hung."""

    async def _presence(self, busy: list[dict[str, Any]], host: int) -> None:
        Presence(self._dsh.store).record(busy, host)

    async def _route(self, name: str, body: str) -> Any:
        # The adapter starts with the routes of last time.
        if name not in self._routes:
            raise NotFoundError(f"There is no route {name}.", f"路由 {name} 不存在。")
        return await self._call(self._routes[name], body or "{}")

    async def _tool(self, name: str, conversation: str, body: str) -> Any:
        return await self._call(
            self._tools[name], json.dumps(json.loads(body) | {"conversation": conversation})
        )

    async def _call(self, endpoint: Endpoint, body: str) -> Any:
        arguments = dict(endpoint.body.model_validate_json(body))
        if arguments.get("conversation"):
            arguments["conversation"] = await self._conversation(arguments["conversation"])
        return await endpoint.handler(**arguments)

    async def _conversation(self, conversation: str) -> Conversation:
        """A fork made while we were down is decided on before any one feature gives it a setup."""
        facts = await self._dsh.conversation(conversation)
        if not facts.parent or has_setup(self._dsh.store.home, conversation):
            return facts
        await self._run_hooks("forked", facts)
        return await self._dsh.conversation(conversation)

    async def _writing(self, conversation: str, path: str) -> Text | None:
        facts = await self._dsh.conversation(conversation)
        objections = [
            await p.objection(facts, Path(path)) for p in self._plugins if p.objection and p.enabled
        ]
        return next(filter(None, objections), None)

    async def _written(self, conversation: str, path: str, before: str | None) -> str:
        facts, write = await self._dsh.conversation(conversation), Write(Path(path), before)
        remarks = [await p.remark(facts, write) for p in self._plugins if p.remark and p.enabled]
        return "\n".join(filter(None, remarks))

    async def _command(self, name: str, conversation: str, argument: str) -> dict[str, str]:
        try:
            facts = await self._conversation(conversation)
            reply = _Reply("success", await self._commands[name].handler(facts, argument))
        except (AtelierError, OSError) as error:
            reply = _Reply("error", explain(error))
        self._replies[conversation] = reply
        self._dsh.refresh("commands/reply", conversation)
        return {"kind": reply.kind, "text": reply.text.in_language(self._dsh.language)}

    async def _last_reply(self, conversation: Conversation) -> _Reply | None:
        """DSH shows no reply to a command before a conversation's first message, so our page does."""
        return self._replies.get(conversation.id)

    async def _dismiss_reply(self, conversation: Conversation) -> None:
        self._replies.pop(conversation.id, None)
        self._dsh.refresh("commands/reply", conversation.id)

    async def _hook(self, name: HookName, conversation: str) -> str:
        facts = await self._conversation(conversation)
        return "" if name == "forked" else await self._run_hooks(name, facts)

    async def _run_hooks(self, name: HookName, facts: Conversation) -> str:
        remarks = [await _logging_failure(p, p.hooks[name](facts)) for p in self._plugins if name in p.hooks]
        return "\n".join(filter(None, remarks))

    async def _read_settings(self) -> list[dict[str, object]]:
        return [
            {"name": name, "title": settings.title, "summary": settings.summary, "values": settings.read()}
            for name, settings in self._settings.items()
        ]

    async def _update_settings(self, feature: str, changes: dict[str, Any]) -> None:
        if feature not in self._settings:
            raise NotFoundError(f"There is no feature {feature}.", f"功能 {feature} 不存在。")
        self._settings[feature].update(changes)
        for plugin in self._plugins:
            for job in plugin.settings_jobs if plugin.name == feature else []:
                in_background(_logging_failure(plugin, job()))
        if "enabled" in changes:
            self._declare()
        for route in self._routes:
            if route.startswith((f"{feature}/", "settings/")):
                self._dsh.refresh(route)

    async def _notices(self) -> list[Notice]:
        ours = await self._wire.request("installation")
        damage = self._dsh.store.damage()
        return [
            *self._failures,
            *([Notice(damage)] if damage else []),
            *outdated(Path(ours["bundle"]), ours["profile"]),
            *rivals(ours["plugins"], ours["profile"]),
        ]

    async def _log_notices(self) -> None:
        # DSH may stop before it answers.
        with contextlib.suppress(AtelierError):
            for notice in await self._notices():
                log.warning("%s", notice.as_line())

    async def _set_language(self, language: Language) -> None:
        if language != self._dsh.language:
            self._dsh.language = language
            self._declare()


def _is_enabled(plugin: Plugin) -> bool:
    """We must declare ourselves even when the store is damaged, or nothing could say so."""
    try:
        return plugin.enabled
    except (AtelierError, OSError):
        return False


async def _logging_failure(plugin: Plugin, work: Awaitable[str | None]) -> str | None:
    """One feature's failure leaves the others working."""
    try:
        return await work
    except (AtelierError, OSError) as error:
        log.error("The %s feature failed: %s", plugin.name, explain(error))
    except Exception:
        log.exception("The %s feature failed", plugin.name)
    return None
