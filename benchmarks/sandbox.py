"""What the private git directory adds to an agent's command."""

import asyncio
import json
import time

from repositories import SIZES, generate
from timing import heading, medians, row, timed

from dsh_atelier.base import files
from dsh_atelier.base.paths import Home
from dsh_atelier.base.store import Store
from dsh_atelier.worktrees.private_git.sync import make_private_git
from dsh_atelier.worktrees.spaces import Spaces
from rig.dsh import Dsh
from rig.model import bash
from rig.repos import git

OTHER_SPACES = 299
COMMIT = "git commit -q --allow-empty -m More"


def run(folder, model):
    dsh = Dsh(folder / "user", model).start()
    try:
        alone, crowded = (generate(folder / name, SIZES["small"]) for name in ("alone", "crowded"))
        for number in range(OTHER_SPACES):
            git(crowded, "worktree", "add", "-q", dsh.home / "Worktrees" / "crowded" / f"other-{number}")
        chats = [in_space(dsh, repo) for repo in (crowded, alone)]
        heading(f"A command with {OTHER_SPACES + 1} spaces, beside one with a single space")
        row("`true`", *commands("true", *chats), 1.1)
        row("`git commit`", *commands(COMMIT, *chats))
        setups = [json.loads(path.read_bytes()) for path in (dsh.home / "atelier/setups").iterdir()]
        print(f"\nOur arguments to bubblewrap: {[len(setup['bubblewrap']) for setup in setups]}")

        for name in ("small", "large"):
            repo = generate(folder / name, SIZES[name])
            chats = [in_space(dsh, repo), dsh.conversation(repo)]
            heading(f"A command in a space, beside one in a Local conversation: {SIZES[name]}")
            row("`true`", *commands("true", *chats))
            row("`git commit`", *commands(COMMIT, *chats))
            print(f"\nMaking the private git directory: {making(dsh, chats[0]):.1f} ms")
    finally:
        dsh.stop()


def in_space(dsh, repo):
    chat = dsh.conversation(repo)
    chat.enter(new_branch="task")
    return chat


def commands(command, *chats):
    """From the model's tool call to its next request. A turn's first command waits for a checkpoint."""

    def measure(chat):
        # A model takes longer than this to answer, so the file clock has moved on.
        answered = []

        def call():
            time.sleep(0.1)
            answered.append(time.perf_counter())
            return bash(command)

        return chat.run(call, call, call).arrivals[3] - answered[2]

    return medians(15, *(lambda chat=chat: measure(chat) for chat in chats))


def making(dsh, chat):
    spaces = Spaces(Store(Home(dsh.home)))
    space = spaces.named(chat.state["space"])

    def measure():
        for name in ("git", "git-sync"):
            files.remove(spaces.state_folder(space) / name)
        return timed(lambda: asyncio.run(make_private_git(spaces, space)))()

    return medians(9, measure)[0]
