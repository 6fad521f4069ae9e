"""Uses every feature once, and packs what that stores. DSH's own files are left out."""

import json
import os
import tarfile
from pathlib import Path

from dsh_atelier.base.store import SCHEMA_VERSION
from rig import cli
from rig.dsh import Dsh
from rig.model import Model, bash, write
from rig.packages import single
from rig.repos import commit, git, make_repo, put
from rig.stored import empty_root

OURS = ("atelier/state.sqlite3*", "atelier/setups", "atelier/roles", "atelier/spaces")
FOLDERS = ("Worktrees", "scratch", "experts")


def use(dsh, root):
    repo = make_repo(root / "shop", "--template=")
    commit(repo, {".gitignore": ".env\n"})
    put(repo, {".env": "KEY=1", ".dsh-atelier.yml": "run: echo approved\n"})
    dsh.route("settings/update", feature="worktrees", changes={"spareMegabytes": 0})
    single(root / "source", "tutor")
    cli.report("experts", "install", root / "source")
    put(dsh.home, {"experts/tutor/role.md": "You are the edited tutor."})

    working, removed = dsh.conversation(repo), dsh.conversation(repo)
    working.route("experts/choose", key="tutor")
    working.enter(new_branch="task")
    working.run(write("first.txt", "first\n"))
    working.run(write("second.txt", "second\n"), bash("echo aside > README.md; git stash -q"))
    dsh.route("worktrees/apply", space=working.state["space"])
    cli.run("space", "run", working.state["space"], "--approve", "echo approved")

    removed.enter()
    removed.run(bash("git commit -qm Kept --allow-empty; echo a > staged; git add staged; echo b > staged"))
    spaces = {"working": working.state["space"], "removed": removed.state["space"]}
    dsh.route("worktrees/remove", space=spaces["removed"])
    git(repo, "gc", "-q")

    chat = dsh.temporary_chat()
    chat.run()
    put(chat.folder, {"note.txt": "note"})
    return {
        "spaces": spaces,
        "working": working.id,
        "removed": removed.id,
        "chat": chat.made,
        "has_stash": True,
    }


def anonymous(member):
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


if __name__ == "__main__":
    with empty_root() as root, Model() as model:
        dsh = Dsh(root / "user", model)
        os.environ.update(dsh.environment)
        try:
            (root / "names.json").write_text(json.dumps(use(dsh.start(), root)))
        finally:
            dsh.stop()
            model.shutdown()
        stored = [path for name in (*OURS, *FOLDERS) for path in dsh.home.glob(name)]
        with tarfile.open(Path(__file__).with_name(f"home-{SCHEMA_VERSION}.tar.xz"), "x:xz") as archive:
            for path in (root / "names.json", root / "shop", root / "source", *stored):
                archive.add(path, path.relative_to(root), filter=anonymous)
