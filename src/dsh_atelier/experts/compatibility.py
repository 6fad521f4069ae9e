"""What a package expects of the program that it was written for, and how much of that DSH has."""

import re
from dataclasses import dataclass

from dsh_atelier.base.text import Text
from dsh_atelier.experts import fields
from dsh_atelier.experts.cards import Card

DELEGATE_TOOL = "team_delegate"
_TALKING = ("send_message", "list_agents", "interrupt_agent")
_SAME_JOB = {
    "read": ("read", "read_image"),
    "write": ("write",),
    "edit": ("edit",),
    "multiedit": ("edit",),
    "glob": ("glob",),
    "ls": ("glob",),
    "grep": ("grep",),
    "bash": ("bash", "pwsh", "job_list", "job_output", "job_kill"),
    "powershell": ("pwsh",),
    "bashoutput": ("job_output",),
    "killshell": ("job_kill",),
    "webfetch": ("web_fetch",),
    "websearch": ("web_search",),
    "todowrite": ("todo_write",),
    "askuserquestion": ("ask_user_question",),
    "skill": ("skill",),
    "task": ("subagent", "subagent_fork", *_TALKING),
    "agent": ("subagent", "subagent_fork", *_TALKING),
    "sendmessage": ("send_message",),
}
_TEAM_TOOLS = re.compile(r"\b(TeamCreate|TeamDelete|SendMessage)\b")
_AUTHORS_PATH = re.compile(
    r"(?<![\w/:.])([A-Z]:[\\/]+\w[^\s`'\"]*|/(?:Users|home)/\w[^\s`'\"]*|~/\.(?:work|code)buddy\S*)"
)


@dataclass(frozen=True)
class ToolLimit:
    allow: list[str]
    """Empty for no limit."""
    deny: list[str]


def tool_limit(card: Card) -> ToolLimit:
    front = card.agent.front if card.agent else {}
    given, refused = front.get("tools"), fields.tool_names(front.get("disallowedtools"))
    if isinstance(given, dict):
        refused += [name for name, on in given.items() if fields.flag(on) is False]
    wanted = fields.tool_names(given)
    allow = []
    if (wanted or given == []) and not {"*", "all", "inherit"} & {name.lower() for name in wanted}:
        # `skill` also keeps the list from being empty, which would lift the limit.
        allow = [tool for name in wanted for tool in _counterparts(name)] + ["skill"]
        allow += [DELEGATE_TOOL, *_TALKING] if card.look.leads else ["send_message"] if card.look.team else []
    deny = [tool for name in refused if "(" not in name for tool in _counterparts(name)]
    return ToolLimit(list(dict.fromkeys(allow)), list(dict.fromkeys(deny)))


def in_dsh_terms(names: list[str]) -> list[str]:
    """For a hand-written list, in which `Read` or `WebFetch` means DSH's tool for that."""
    return list(
        dict.fromkeys(
            tool for name in names for tool in ((not name.islower() and _counterparts(name)) or [name])
        )
    )


def _counterparts(name: str) -> tuple[str, ...]:
    return _SAME_JOB.get(name.partition("(")[0].strip().lower().replace("_", ""), ())


def shortcomings(card: Card, texts: list[str]) -> list[Text]:
    """What will not work in DSH. `texts` are the role and the skills."""
    manifest, tree = card.package.manifest, card.package.tree
    front = card.agent.front if card.agent else {}
    needs = fields.mapping(manifest.get("dependencies"))
    tools = fields.tool_names(front.get("tools")) + fields.tool_names(front.get("disallowedtools"))
    own_skills = {
        name for skill in card.package.skills for name in (skill.name, skill.folder.rpartition("/")[2])
    }

    def present(key: str, path: str) -> list[str]:
        declared = manifest.get(key) or needs.get(key) or front.get(key)
        return [path] if tree.find(path) else list(fields.mapping(declared)) or fields.names(declared)

    found = {
        Text("Connectors that DSH does not have", "DSH 没有这些连接器"): fields.names(needs.get("connectors"))
        + fields.names(manifest.get("connectorids")),
        Text("MCP servers, which are not started", "不会启动这些 MCP 服务器"): present(
            "mcpservers", ".mcp.json"
        ),
        Text("Hooks, which are not run", "不会运行这些钩子"): present("hooks", "hooks/"),
        Text("Slash commands, which are not added", "不会添加这些斜杠命令"): present("commands", "commands/"),
        Text("Tools that DSH does not have", "DSH 没有这些工具"): [
            n for n in tools if not _counterparts(n) and n != "*"
        ],
        Text("Argument patterns, which DSH cannot enforce", "DSH 无法执行这些参数限制"): [
            n for n in tools if "(" in n
        ],
        Text("Settings that are not applied", "不会应用这些设置"): [
            f"{key}: {value}"
            for key in ("model", "permissionMode", "maxTurns")
            if (value := fields.string(front.get(key.lower()))) and value != "inherit"
        ],
        Text("Skills that it names but does not bring", "它提到但未附带这些技能"): [
            name for name in fields.names(front.get("skills")) if name not in own_skills
        ],
        Text(
            "It expects WorkBuddy's team tools; in DSH members talk through their lead",
            "它依赖 WorkBuddy 的团队工具；在 DSH 中成员须经由主理人沟通",
        ): [tool for text in texts for tool in _TEAM_TOOLS.findall(text)],
        Text("Paths on its author's machine or in WorkBuddy", "作者电脑或 WorkBuddy 中的路径"): [
            path[:80] for text in texts for path in _AUTHORS_PATH.findall(text)
        ][:3],
    }
    return [
        Text(f"{what.en}: {', '.join(dict.fromkeys(items))}", f"{what.zh}：{'、'.join(dict.fromkeys(items))}")
        for what, items in found.items()
        if items
    ]
