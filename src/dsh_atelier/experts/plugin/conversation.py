"""An expert in a conversation: choosing one, and a lead's tool."""

import asyncio
from typing import Annotated

from pydantic import Field

from dsh_atelier.base.conversation import Conversation
from dsh_atelier.base.errors import AtelierError, NotFoundError
from dsh_atelier.base.setup import Setup
from dsh_atelier.base.tasks import in_background
from dsh_atelier.base.text import Text
from dsh_atelier.experts import views
from dsh_atelier.experts.choices import Choice, find_expert
from dsh_atelier.experts.compatibility import DELEGATE_TOOL
from dsh_atelier.experts.installed import Expert
from dsh_atelier.experts.plugin.shared import Shared
from dsh_atelier.experts.roles import members_led_by
from dsh_atelier.host.plugin import Plugin

_FEATURE = "experts"
_QUEUED = Text("It takes effect after this turn.", "本轮结束后生效。")
_DROPPED = Text("This conversation's preset ignores roles.", "此对话的预设会忽略角色。")
_GONE = Text(
    "It is no longer installed. The conversation keeps its last role.",
    "该专家已不存在，此对话仍沿用它最后的角色。",
)


def add_conversation_parts(plugin: Plugin, shared: Shared) -> None:
    dsh, library, choices = shared.dsh, shared.library, shared.choices

    def record(conversation: str, choice: Choice | None) -> None:
        dsh.set_setup(
            conversation, _FEATURE, Setup(role=choices.role_file(choice.folder) if choice else None)
        )
        if choice:
            choices.put(conversation, choice)
        else:
            choices.delete(conversation)
        dsh.refresh("experts/state", conversation)

    async def switch(conversation: Conversation, expert: Expert) -> None:
        if not library.settings.read().enabled:
            raise AtelierError("Experts are switched off in Settings.", "专家功能已在设置中关闭。")
        await asyncio.to_thread(choices.publish, expert)
        record(conversation.id, Choice.of(expert))
        in_background(shared.follow_chosen())

    @plugin.hook("forked")
    async def inherit(conversation: Conversation) -> None:
        choice = choices.get(conversation.parent or "") or await asyncio.to_thread(
            choices.recover, conversation
        )
        if choice or not conversation.role:
            record(conversation.id, choice)
        else:
            dsh.set_setup(conversation.id, _FEATURE, Setup(role=conversation.role))

    @plugin.route("choose")
    async def choose(conversation: Conversation, key: str | None) -> None:
        if key is None:
            record(conversation.id, None)
        else:
            await switch(conversation, await asyncio.to_thread(library.get, key, conversation.workspace))

    @plugin.route("state")
    async def state(conversation: Conversation) -> views.View:
        choice = choices.get(conversation.id)
        if conversation.role and not (choice or conversation.running):
            choice = await asyncio.to_thread(choices.recover, conversation)
        queued = conversation.running and conversation.role != (choice and choices.role_file(choice.folder))
        view: views.View = {"enabled": library.settings.read().enabled, "queued": queued, "expert": None}
        if choice:
            expert = await asyncio.to_thread(choices.refreshed, choice)
            card = views.expert_card(expert, shared.portraits)
            if not choice.folder.exists():
                card |= {"problem": _GONE, "look": {"title": choice.title, "prompts": []}}
            view |= {"expert": card, "dropped": not await dsh.keeps_roles(conversation.id)}
        return view

    @plugin.command(
        "expert",
        Text("List experts, or switch this conversation's", "列出专家，或切换此对话的专家"),
        hint="[name | none]",
    )
    async def expert_command(conversation: Conversation, name: str) -> Text:
        experts = await asyncio.to_thread(library.experts, conversation.workspace)
        if not name:
            return _listing(experts, choices.get(conversation.id))
        if name.casefold() in ("none", "无"):
            record(conversation.id, None)
            reply = Text("This conversation has no expert now.", "此对话已不再使用专家。")
        else:
            expert = find_expert(name, experts)
            await switch(conversation, expert)
            reply = Text(f"Expert: {_line(expert).en}.", f"专家：{_line(expert).zh}。")
            reply = reply if await dsh.keeps_roles(conversation.id) else reply + _DROPPED
        return reply + _QUEUED if conversation.running else reply

    @plugin.tool(DELEGATE_TOOL, offered_only=True)
    async def delegate(
        conversation: Conversation,
        member: Annotated[str, Field(description="The member's id, from the list in your role.")],
        task: Annotated[
            str, Field(min_length=1, description="The whole task. The member sees nothing else.")
        ],
    ) -> str:
        """Hand a task to a member of your team. It runs in the background; you are told when it finishes."""

        def find() -> Expert:
            # The lead of this turn, although another expert may be queued.
            lead = next(
                (
                    e
                    for e in library.experts(conversation.workspace)
                    if choices.role_file(e.folder) == conversation.role
                ),
                None,
            )
            members = members_led_by(lead, library.team_of(lead)) if lead else []
            # A role calls its members by their names in the package, which an id may have before it.
            named = [e for e in members if e.id.endswith(f"-{member}")]
            try:
                return (
                    named[0]
                    if len(named) == 1 and member not in [e.id for e in members]
                    else find_expert(member, members)
                )
            except NotFoundError:
                known = ", ".join(e.id for e in members) or "none is installed"
                raise NotFoundError(
                    f"Your team has no member {member}. Members: {known}.", f"团队中没有成员 {member}。"
                ) from None

        chosen, child = await asyncio.to_thread(find), dsh.new_id()
        dsh.set_setup(child, _FEATURE, Setup(role=await asyncio.to_thread(choices.publish, chosen)))
        await dsh.start_subagent(conversation.id, child, chosen.look.title.in_language(dsh.language), task)
        return f"Started {chosen.id} as agent {child}."


def _line(expert: Expert) -> Text:
    line = Text(f"{expert.key} — {expert.look.title.en}", f"{expert.key} — {expert.look.title.zh}")
    if expert.origin == "project":
        line += Text("(from the repository)", "（来自仓库）")
    return (
        line + Text(f"(broken: {expert.problem.en})", f"（已损坏：{expert.problem.zh}）")
        if expert.problem
        else line
    )


def _listing(experts: list[Expert], choice: Choice | None) -> Text:
    if not experts:
        return Text(
            "No experts yet. Install or create one in Settings → Experts.",
            "还没有专家。请在“设置 → 专家”中安装或创建。",
        )
    current = Text("(current)", "（当前）")
    lines = [_line(e) + current if choice and choice.folder == e.folder else _line(e) for e in experts]
    return Text("\n".join(line.en for line in lines), "\n".join(line.zh for line in lines))
