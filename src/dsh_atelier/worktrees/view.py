"""What the page shows of a conversation's mode."""

from dataclasses import dataclass
from pathlib import Path

from dsh_atelier.base.conversation import Conversation
from dsh_atelier.base.errors import AtelierError
from dsh_atelier.base.tasks import Progress
from dsh_atelier.base.text import Text
from dsh_atelier.worktrees.bindings import Binding, Mode
from dsh_atelier.worktrees.detached import suggest_branch
from dsh_atelier.worktrees.modes import Modes
from dsh_atelier.worktrees.repository import Head, find_repository
from dsh_atelier.worktrees.spaces import Space
from dsh_atelier.worktrees.start import Request, short_name


@dataclass
class State:
    enabled: bool
    mode: Mode
    request: Request | None
    problem: Text | None
    notes: list[Text]
    progress: Progress | None
    confinable: bool
    path: Path
    """The folder that the conversation works in."""
    git_dir: Path | None = None
    unavailable: Text | None = None
    """Why this conversation can only be Local."""
    current: str | None = None
    """What that folder has checked out."""
    label: str | None = None
    """What the branch chip says."""
    suggested_branch: str | None = None
    space: str | None = None
    """The one that it works in, or that it has kept."""
    removed: bool = False
    offers_setup: bool = False


async def read_state(modes: Modes, conversation: Conversation) -> State:
    binding = modes.binding(conversation.id)
    progress = modes.progress.get(conversation.id)
    state = State(
        enabled=modes.is_offered(conversation),
        # While a space is being made, the record already says what a crash would leave.
        mode="armed" if progress and binding.mode == "failed" else binding.mode,
        request=binding.request,
        problem=binding.problem,
        notes=binding.notes,
        progress=progress,
        confinable=conversation.can_confine,
        path=conversation.workspace,
    )
    space = modes.space(binding)
    if space:
        state.space, state.offers_setup = space.id, binding.offers_setup
        state.removed = modes.spaces.is_removed(space)
    if space and binding.mode != "local" and binding.request is None:
        head = await modes.spaces.note_head(space)
        state.path, state.git_dir = space.cwd, space.git_dir()
        state.current = state.label = head.branch or _detached_name(space, head)
        if binding.mode == "active" and not (binding.declined_branch or conversation.running):
            state.suggested_branch = await suggest_branch(space, head)
    elif state.enabled or binding.mode != "local":
        await _describe_workspace(state, modes, conversation, binding)
    return state


async def _describe_workspace(
    state: State, modes: Modes, conversation: Conversation, binding: Binding
) -> None:
    try:
        repository = await find_repository(conversation.workspace)
        state.git_dir = repository.git_dir
        head = await repository.head()
        state.current = head.branch or head.commit[:8]
        request = binding.request or Request()
        state.label = request.new_branch or (short_name(request.ref) if request.ref else state.current)
        modes.check_available(conversation)
    except AtelierError as error:
        state.unavailable = error.text


def _detached_name(space: Space, head: Head) -> str:
    return (
        space.path.name
        if head.commit == space.base and space.base[:8] in space.path.name
        else head.commit[:8]
    )
