"""Worktree mode as DSH sees it."""

from functools import partial

from dsh_atelier.base.setup import Setup
from dsh_atelier.host.dsh import Dsh
from dsh_atelier.host.plugin import Plugin
from dsh_atelier.worktrees.lifecycle import recover
from dsh_atelier.worktrees.modes import Modes
from dsh_atelier.worktrees.plugin import conversation, listing, task
from dsh_atelier.worktrees.plugin.commands import Commands
from dsh_atelier.worktrees.plugin.sandbox_git import SandboxGit
from dsh_atelier.worktrees.plugin.turns import Turns


def create(dsh: Dsh) -> Plugin:
    def set_setup(conversation: str, setup: Setup) -> None:
        dsh.set_setup(conversation, "worktrees", setup)
        dsh.refresh("worktrees/marks")

    commands = Commands(dsh)
    modes = Modes(
        dsh.store,
        set_setup,
        partial(dsh.setup_of, feature="worktrees"),
        partial(dsh.refresh, "worktrees/state"),
        commands.set_up,
    )
    turns = Turns(dsh, modes)
    plugin = Plugin("worktrees", modes.settings)
    plugin.on_start(partial(recover, modes.spaces))
    for part in (commands, turns, SandboxGit(modes)):
        part.add_to(plugin)
    conversation.add_to(plugin, dsh, modes, turns.warm_for)
    task.add_to(plugin, dsh, modes)
    listing.add_to(plugin, dsh, modes)
    return plugin
