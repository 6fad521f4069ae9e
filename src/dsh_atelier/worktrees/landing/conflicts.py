"""Refusals that name files."""

from dsh_atelier.base.errors import AtelierError
from dsh_atelier.base.text import Text
from dsh_atelier.worktrees.review.names import listed, shown


class ConflictError(AtelierError):
    """Raised before anything is touched."""

    def __init__(self, reason: Text, paths: list[str], *, resolvable: bool = False) -> None:
        names = listed(paths)
        super().__init__(
            f"Nothing was changed. {reason.en}: {names.en}", f"未做任何改动。{reason.zh}：{names.zh}"
        )
        self.reason = reason
        self.paths = [shown(path) for path in paths]
        self.resolvable = resolvable
        """Whether the agent can settle it from inside the space."""
