"""What the agent can ask of the editor, and what happens around its writes."""

import asyncio
import contextlib
from pathlib import Path
from typing import Annotated

from pydantic import Field

from dsh_atelier.base.conversation import Conversation
from dsh_atelier.base.errors import AtelierError, BadInputError
from dsh_atelier.base.text import Text
from dsh_atelier.editor import context, diagnostics
from dsh_atelier.editor.diagnostics import Check
from dsh_atelier.editor.plugin.shared import Shared
from dsh_atelier.host.plugin import Plugin, Write

_CLOSED = "The editor is not open on this conversation's folder."
_MOST_FILES = 20
_MOST_PENDING_WRITES = 100


def add_tools(plugin: Plugin, shared: Shared) -> None:
    @plugin.tool("editor_context")
    async def editor_context(conversation: Conversation) -> str:
        """What the user has in their editor now: active file, selection, open tabs, and unsaved text."""
        scope = shared.scope(conversation.cwd)
        windows = shared.bridge.windows_on(scope.folder)
        most = context.MOST_BUFFER_CHARACTERS + 1
        answers = [(window.folder, await window.ask("context", most=most)) for window in windows]
        return context.describe(scope, answers) if answers else _CLOSED

    @plugin.tool("editor_diagnostics")
    async def editor_diagnostics(
        conversation: Conversation,
        path: Annotated[
            str, Field(description="A file. Leave out for the files that the user has open.")
        ] = "",
    ) -> str:
        """Errors and warnings in a file. Python is always checked; other languages need the user's editor."""
        scope = shared.scope(conversation.cwd)
        if path and not scope.name_of(scope.folder / path):
            raise BadInputError(
                f"{path} is outside this conversation's folder.", f"{path} 不在此对话的文件夹内。"
            )
        paths = [scope.folder / path] if path else []
        for window in [] if path else shared.bridge.windows_on(scope.folder):
            paths += map(Path, await window.ask("interestingPaths"))
        named = {name: file for file in paths if (name := scope.name_of(file))}
        if not named:
            return "Nothing was checked: no file of this folder is open in the editor. Give a path."
        checks = {}
        for name, file in list(named.items())[:_MOST_FILES]:
            secret = Check([], "it matches the user's list of secret files")
            label = (
                f"{name} (as saved)"
                if diagnostics.is_python(file) and await shared.unsaved.includes(file.resolve())
                else name
            )
            checks[label] = (
                secret if scope.is_secret(file) else await shared.check_and_show(file, scope.folder)
            )
        rest = (
            f" Among them: {', '.join(list(named)[_MOST_FILES:][:50])}." if len(named) > _MOST_FILES else ""
        )
        return diagnostics.report(checks) + ("" if path else f"\nNo other file was checked.{rest}")


def add_write_hooks(plugin: Plugin, shared: Shared) -> None:
    earlier: dict[tuple[str, Path], asyncio.Task[Check]] = {}

    def is_checked(conversation: Conversation, path: Path) -> bool:
        scope = shared.scope(conversation.cwd)
        return bool(shared.bridge.windows_on(scope.folder) and scope.name_of(path)) and not scope.is_secret(
            path
        )

    @plugin.before_write
    async def before(conversation: Conversation, path: Path) -> Text | None:
        if is_checked(conversation, path):
            checking = asyncio.create_task(shared.check_and_show(path, conversation.cwd.resolve()))
            earlier[conversation.id, path] = checking
            # A refused write never reaches `after`.
            if len(earlier) > _MOST_PENDING_WRITES:
                del earlier[next(iter(earlier))]
            await checking
        with contextlib.suppress(AtelierError):
            if not await shared.unsaved.includes(path):
                return None
            return Text(
                f"{path} has unsaved edits in the editor. Writing it now would conflict with them.",
                f"{path} 在编辑器中有未保存的改动，现在写入会与之冲突。",
            )
        return Text(
            f"The editor did not say whether {path} has unsaved edits.",
            f"编辑器未能确认 {path} 是否有未保存的改动。",
        )

    @plugin.after_write
    async def after(conversation: Conversation, write: Write) -> str | None:
        scope, checking = shared.scope(conversation.cwd), earlier.pop((conversation.id, write.path), None)
        windows = shared.bridge.windows_on(scope.folder) if scope.name_of(write.path) else []
        if windows and write.before is not None and shared.settings.read().showDiffs:
            windows[0].tell("showDiff", path=write.path, before=write.before)
        if checking is None:
            return None
        was, now = await checking, await shared.check_and_show(write.path, scope.folder)
        errors = diagnostics.new_errors(was, now) if write.before == "" or not was.unchecked else []
        name = scope.name_of(write.path) or str(write.path)
        return (
            f"Your edit caused new errors:\n{diagnostics.report({name: Check(errors)})}" if errors else None
        )
