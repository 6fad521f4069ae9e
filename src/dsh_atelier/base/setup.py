"""A conversation's setup: the one value through which features shape a conversation."""

from dataclasses import dataclass, field
from pathlib import Path

from dsh_atelier.base.sandbox import Rule


@dataclass(frozen=True)
class Protected:
    """A path that no tool argument may name for writing, whatever the permission mode."""

    path: Path
    instead: Path | None = None
    """The folder that mirrors it; a refusal names the matching path there."""


@dataclass(frozen=True)
class Setup:
    cwd: Path | None = None
    root: Path | None = None
    """The sandbox's writable root, in place of the workspace."""
    read_only: bool = False
    protected: list[Protected] = field(default_factory=list)
    shell: list[Rule] = field(default_factory=list)
    variables: dict[str, str] = field(default_factory=dict)
    """For the environment of the agent's shell."""
    preset: str | None = None
    """The DSH preset to hold the conversation on."""
    open_preset: bool = False
    """Lets other plugins' tools into a preset that the bundle closes."""
    role: Path | None = None
    """A file that holds a `Role`."""
    context: str = ""
    """Told to the model, literally, as part of DSH's runtime context."""
    hooks: bool = False
    """Whether the sidecar is called around this conversation's turns."""
    command_hooks: bool = False
    """Whether it is also called around the commands of the conversation and its subagents."""

    def merged_with(self, other: "Setup") -> "Setup":
        return Setup(
            cwd=other.cwd or self.cwd,
            root=other.root or self.root,
            read_only=self.read_only or other.read_only,
            protected=self.protected + other.protected,
            shell=self.shell + other.shell,
            variables=self.variables | other.variables,
            preset=other.preset or self.preset,
            open_preset=self.open_preset or other.open_preset,
            role=other.role or self.role,
            context="\n\n".join(filter(None, (self.context, other.context))),
            hooks=self.hooks or other.hooks,
            command_hooks=self.command_hooks or other.command_hooks,
        )


@dataclass(frozen=True)
class RoleSkill:
    name: str
    description: str
    content: str
    folder: Path
    for_model: bool
    for_user: bool


@dataclass(frozen=True)
class Role:
    """Kept in a file of its own, which the setups of many conversations can name."""

    text: str
    has_variables: bool
    """Whether `{{model}}`, `{{provider}}` and `{{cwd}}` in the text are filled in."""
    skills: list[RoleSkill]
    allow: list[str] | None
    """The only tools that it may keep. It never adds one."""
    deny: list[str]
    offers: list[str]
    """Those of our tools that only such a role is shown."""
