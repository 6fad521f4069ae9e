"""Every route and command, at a usual size and at ten times that."""

import json
import statistics
import time
from collections import defaultdict

from experts import generate as generate_experts
from host import keep_alive
from repositories import Size, generate
from spaces import edit, settle
from timing import heading, row

from rig import cli
from rig.dsh import Dsh
from rig.editor import configure
from rig.repos import commit, git, put

ROUNDS = 3
USUAL = {"files": 2000, "branches": 30, "changed": 10, "spaces": 10, "cards": 30, "chats": 20}


def run(folder, model):
    usual, large = (Tour(folder / str(scale), model, scale).take() for scale in (1, 10))
    heading(f"Ten times the usual size, beside the usual size: {USUAL}")
    for name in sorted(large, key=large.get, reverse=True):
        row(f"`{name}`", large[name], usual[name])


class Tour:
    def __init__(self, folder, model, scale):
        self.size = {name: count * scale for name, count in USUAL.items()}
        self.folder, self.dsh = folder, Dsh(folder / "user", model)
        self.samples = defaultdict(list)

    def take(self):
        """The median milliseconds of each."""
        try:
            self.furnish()
            for number in range(ROUNDS):
                for part in (self.modes, self.task, self.space_commands, self.experts, self.chats, self.rest):
                    part(number)
            declared = json.loads((self.dsh.home / "atelier/declarations.json").read_bytes())["routes"]
        finally:
            self.dsh.stop()
        if untimed := {route["name"] for route in declared} - self.samples.keys():
            print(f"\nNot timed here: {', '.join(sorted(untimed))}")
        return {name: statistics.median(times) * 1000 for name, times in self.samples.items()}

    def furnish(self):
        size, home = self.size, self.dsh.home
        self.repo = generate(self.folder / "repo", Size(size["files"], size["files"], size["branches"]))
        git(self.folder, "clone", "-q", "--bare", self.repo, "origin")
        git(self.repo, "remote", "add", "origin", self.folder / "origin")
        commit(self.repo, {".dsh-atelier.yml": "setup: true\nrun: true\n"})
        settle(self.repo)
        other = generate(self.folder / "other", Size(50, 20, 3))
        for number in range(size["spaces"]):
            git(other, "worktree", "add", "-q", "--detach", home / "Worktrees" / "other" / str(number))
        for number in range(size["chats"]):
            put(home / "scratch" / f"tmp-20260101-000000-{number:06}", {f"f{n}": "x" for n in range(10)})
        self.source = self.folder / "source"
        generate_experts(self.source, size["cards"])
        installed = [f"agent-{number}-0" for number in range(1, size["cards"] // 15)]
        cli.report("experts", "install", self.source, *installed, env=self.dsh.environment)
        configure(self.dsh)
        self.call = keep_alive(self.dsh.start(self.repo))
        # A spare that is being prepared would slow whatever is timed meanwhile.
        self.call("settings/update", feature="worktrees", changes={"spareMegabytes": 0})

    def ask(self, route, /, **arguments):
        start = time.perf_counter()
        answer = self.call(route, **arguments)
        self.samples[route].append(time.perf_counter() - start)
        return answer

    def command(self, name, *arguments, **variables):
        start = time.perf_counter()
        done = cli.run(*name.split(), *arguments, cwd=self.repo, env=self.dsh.environment | variables)
        self.samples[name].append(time.perf_counter() - start)
        assert done.returncode == 0, done
        return done.stdout

    def modes(self, _):
        chat = self.dsh.conversation(self.repo)
        for route in ["state", "branches", "dirty", "pull", "pull-progress", "arm", "retry", "local"]:
            self.ask(f"worktrees/{route}", conversation=chat.id)
        for route in ("dismiss-notes", "decline-setup", "decline-branch"):
            self.ask(f"worktrees/{route}", conversation=chat.id)
        self.ask("worktrees/marks")

    def work_in(self, path):
        edit(path, self.size["changed"])
        commit(self.repo, {"news.txt": path.name + str(time.time())})
        settle(path)

    def task(self, number):
        chat = self.dsh.conversation(self.repo)
        path, space = chat.enter(), chat.state["space"]
        # Checkpoints are taken in the background.
        time.sleep(2)
        self.work_in(path)
        chat.run()
        time.sleep(2)

        def ask(route, **arguments):
            return self.ask(f"worktrees/{route}", space=space, **arguments)

        first = ask("review")["review"]["files"][0]
        ask("file-diff", before=first["before"], after=first["after"])
        ask("checkpoint", number=1)
        ask("start-command", name="run", approving="true")
        ask("stop-command", name="run")
        ask("rewind", number=0)
        for route in ["undo", "targets", "removal", "commands", "resolve-merge", "apply", "undo"]:
            ask(route)
        put(self.repo, {first["path"]: "conflict\n"})
        ask("resolve-apply")
        ask("undo")
        git(self.repo, "checkout", "-q", "--", first["path"])
        ask("name-branch", name=f"route-{number}")
        ask("commit", message="Work")
        for route in ["update", "push", "merge", "converse", "remove", "restore", "remove", "purge"]:
            ask(route)
        page = [each["id"] for each in self.ask("worktrees/tasks")[:20]]
        self.ask("worktrees/details", ids=page)
        self.ask("worktrees/size", ids=page)
        self.ask("worktrees/progress")

    def space_commands(self, number):
        made = json.loads(self.command("space new", "--json"))
        space, path = made["id"], self.folder / made["path"]
        self.work_in(path)
        for name in ("setup", "run"):
            self.command(f"space {name}", space, "--approve", "true")
        for name in ("diff", "apply", "undo"):
            self.command(f"space {name}", space)
        put(self.repo, {"package0/module0/file0.py": "conflict\n"})
        self.command("space resolve", space)
        git(self.repo, "checkout", "-q", ".")
        self.command("space checkpoints", space)
        self.command("space rewind", space, "0")
        self.command("space branch", space, f"command-{number}")
        self.command("space commit", space, "-m", "Work")
        for name in ["update", "push", "merge", "remove", "restore", "remove", "purge"]:
            self.command(f"space {name}", space)
        self.command("space list")
        self.command("space list --long")
        self.call("settings/update", feature="worktrees", changes={"spareMegabytes": 4000})
        self.command("space warm")
        self.call("settings/update", feature="worktrees", changes={"spareMegabytes": 0})

    def experts(self, _):
        def ask(route, **arguments):
            return self.ask(f"experts/{route}", **arguments)

        ask("add-source", address=str(self.source))
        ask("rescan")
        ask("avatar", token=ask("market")["cards"][0]["avatar"])
        for route in ("offer", "install", "expert"):
            ask(route, key="agent-0-0")
        chat = self.dsh.conversation(self.repo)
        ask("choose", conversation=chat.id, key="agent-0-0")
        ask("state", conversation=chat.id)
        for route in ("list", "sources", "progress"):
            ask(route)
        form = {"title": "Mine", "role": "You help."}
        key = ask("create", form=form)
        ask("save", key=key, form=form, revision=ask("expert", key=key)["revision"])
        ask("uninstall", key="agent-0-0")
        self.command("experts scan", self.source)
        self.command("experts install", self.source, "agent-0-0")
        self.command("experts list")
        self.command("experts update", "agent-0-0")
        self.command("experts uninstall", "agent-0-0")
        ask("remove-source", address=str(self.source))

    def chats(self, number):
        made = self.ask("tempchat/new")
        chat = self.dsh.temporary_chat()
        chat.run()
        self.ask("tempchat/state", conversation=chat.id)
        self.ask("tempchat/continue", conversation=chat.id, workspace=str(self.repo))
        self.ask("tempchat/sizes", names=[each["name"] for each in self.ask("tempchat/list")[:20]])
        self.ask("tempchat/status")
        self.ask("tempchat/clean", name=made["name"])
        self.command("temp list")
        self.command("temp clean", f"tmp-20260101-000000-{number:06}")

    def rest(self, number):
        chat = self.dsh.conversation(self.repo)
        for route in (
            *("commands/reply", "commands/dismiss", "drafts/unsent", "drafts/restored"),
            *("editor/address", "editor/health", "editor/question", "editor/question-taken"),
        ):
            self.ask(route, conversation=chat.id)
        self.ask("editor/window", folder=str(self.repo))
        self.ask("editor/leave", window=None)
        for route in ("settings/read", "settings/notices", "editor/progress"):
            self.ask(route)
        self.ask("settings/language", language="en")
        self.ask("settings/update", feature="editor", changes={"showDiffs": True})
        for name in ("--help", "space --help", "doctor"):
            self.command(name)
        for name in ("install", "uninstall"):
            self.command(name, DSH_HOME=str(self.folder / f"users-dsh-{number}"))
