"""Giving a new space its branch and its files."""

import asyncio
import os
from pathlib import Path

from dsh_atelier.base.git import Outcome, git, try_git
from dsh_atelier.base.locks import lock_if_free
from dsh_atelier.base.paths import Home
from dsh_atelier.base.tasks import Progress, Report
from dsh_atelier.base.text import Text
from dsh_atelier.worktrees.ready.spare import Record, Spare, has_same_permissions, read_conditions
from dsh_atelier.worktrees.repository import read_config
from dsh_atelier.worktrees.spaces import Space
from dsh_atelier.worktrees.start import Start

_FINISHING = Text("Running the repository's filters and hooks", "正在运行仓库的过滤器和钩子")
_CHECKING_OUT = Text("Checking out files", "正在检出文件")


async def check_out(
    home: Home, space: Space, start: Start, config: dict[str, str], report: Report
) -> list[Text]:
    """Returns notes. `config` is the source checkout's."""
    if space.made_branch:
        # A task branch gets no upstream, whatever `branch.autoSetupMerge` says: a push could hit its base.
        tracking = ("--track", start.upstream) if start.upstream else ("--no-track", start.commit)
        await git(space.source, "branch", tracking[0], "--", space.made_branch, tracking[1])
    target = (
        ("--", space.path, start.branch) if start.branch else ("--detach", "--", space.path, start.commit)
    )
    # Relative to the source, as `git worktree add` takes it.
    hooks = space.source / Path(config.get("core.hookspath") or space.common_dir / "hooks").expanduser()

    async def run(folder: Path, *arguments: str | Path) -> Outcome:
        return await try_git(
            folder,
            *("-c", f"checkout.workers={config.get('checkout.workers') or os.cpu_count() or 1}", *arguments),
            on_percent=lambda percent: report(
                Progress(_CHECKING_OUT, percent) if percent < 100 else Progress(_FINISHING)
            ),
        )

    spare = Spare.of(home, space.common_dir)
    with lock_if_free(spare.lock_file) as held:
        if record := held and spare.record:
            if not await _take(spare, record, space, target):
                (await run(space.path, "reset", "--hard", "--no-recurse-submodules")).checked()
            outcome = await _run_hook(space, hooks, config)
    if not record:
        outcome = await run(space.source, "worktree", "add", *target)
        # When the checkout itself fails, git removes the worktree. It keeps it when only the hook fails.
        if not (git_dir := space.git_dir()) or (git_dir / "locked").exists():
            outcome.checked()
    failure = Text(
        f"The repository's post-checkout hook failed: {outcome.reason}",
        f"仓库的 post-checkout 钩子执行失败：{outcome.reason}",
    )
    return [*([] if outcome.ok else [failure]), *_missing_hooks(space, hooks, config)]


async def _take(spare: Spare, record: Record, space: Space, target: tuple[str | Path, ...]) -> bool:
    """Adds the worktree in any case. Returns whether it got the spare's files."""

    async def register() -> tuple[Path, str | None]:
        await git(space.source, "worktree", "add", "--no-checkout", *target)
        git_dir = space.git_dir()
        assert git_dir
        # The new worktree's own, which can differ from the source's.
        return git_dir, read_conditions(space.common_dir, await read_config(git_dir))

    bringing = asyncio.create_task(spare.bring_to(record, space.base))
    try:
        git_dir, conditions = await register()
    finally:
        ready = await bringing
    if not (ready and conditions == record.conditions and has_same_permissions(spare, space.path)):
        return False
    if spare.top.stat().st_dev != space.path.stat().st_dev:
        return False
    spare.hand_over(space.path, git_dir)
    return True


async def _run_hook(space: Space, hooks: Path, config: dict[str, str]) -> Outcome:
    if not (any(hooks.glob("post-checkout*")) or any(key.startswith("hook.") for key in config)):
        return Outcome(True, b"", b"")
    arguments = ("post-checkout", "--", "0" * len(space.base), space.base, "1")
    return await try_git(
        space.path, "-c", f"core.hooksPath={hooks}", "hook", "run", "--ignore-missing", *arguments
    )


def _missing_hooks(space: Space, hooks: Path, config: dict[str, str]) -> list[Text]:
    """Tools such as husky generate their hooks into an ignored folder of each checkout."""
    name = config.get("core.hookspath")
    if not name or not hooks.is_dir() or (space.path / Path(name).expanduser()).is_dir():
        return []
    return [
        Text(
            f"The git hooks in {name} are not tracked, so none runs here until they are installed again.",
            f"{name} 中的 git 钩子未被跟踪，重新安装之前不会在此运行。",
        )
    ]
