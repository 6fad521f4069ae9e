"""The real DSH, started by our own command and driven through its web API."""

import contextlib
import http.cookiejar
import json
import os
import queue
import shutil
import subprocess
import sys
import threading
import urllib.error
import urllib.request
import uuid
from pathlib import Path

import psutil

from dsh_atelier.base.paths import BUNDLE
from dsh_atelier.launcher.runtime import dsh_command
from rig.environment import DSH_CACHE, isolated
from rig.waiting import eventually

COMMAND = [sys.executable, "-m", "dsh_atelier"]


class RouteError(Exception):
    def __init__(self, status, text):
        super().__init__(f"{status}: {text}")
        self.status = status


class Dsh:
    def __init__(self, folder, model):
        self.model = model
        self.environment = isolated(folder) | {"DEEPSEEK_BASE_URL": model.url, "DEEPSEEK_API_KEY": "scripted"}
        self.home = Path(self.environment["DSH_HOME"])
        self.command = COMMAND
        self.output = []
        self.process = None
        self.patch = folder / "test.patch.yml"
        # A copy, since DSH would take a file inside our repository for a part of our package.
        turn_ends = Path(shutil.copy(Path(__file__).with_name("turn-ends.mjs"), folder))
        rows = [
            {"insert": [{"id": "turn-ends", "name": turn_ends.as_uri()}]},
            {"id": "ui-settings-general", "config": {"welcomeNoticeVersion": "2026-09-28.1"}},
            {"id": "workspace-controller", "config": {"documentsDirectory": str(folder / "Documents")}},
        ]
        self.patch.write_text(json.dumps(rows))

    def launch(self, *arguments, command=None):
        """Returns as soon as the URL is printed."""
        self.process = subprocess.Popen(
            [*(command or self.command), "--patch", self.patch, "--no-open", "--port", "0", *arguments],
            env=self.environment,
            cwd=self.patch.parent,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        urls = queue.Queue()
        threading.Thread(target=self._read, args=[self.process.stdout, urls], daemon=True).start()
        self.url = urls.get(timeout=90)
        assert self.url, "".join(self.output)
        self.origin = self.url.partition("/?")[0]

    def _read(self, stream, urls):
        with stream:
            for line in stream:
                self.output.append(line)
                if line.startswith("dsh web: http"):
                    urls.put(line.split()[2])
        urls.put(None)

    def log_in(self):
        self.browser = urllib.request.build_opener(
            urllib.request.HTTPCookieProcessor(http.cookiejar.CookieJar())
        )
        self.browser.open(self.url).close()

    def start(self, *arguments):
        self.launch(*arguments)
        self.log_in()
        eventually(lambda: self.post("atelier/settings/read", b"{}")[0] != 404)
        return self

    def stop(self):
        if self.process and self.process.poll() is None:
            self.process.terminate()
            self.process.wait(timeout=30)

    def restart(self):
        self.stop()
        self.start()

    def add_rows(self, *rows):
        self.patch.write_text(json.dumps([*json.loads(self.patch.read_text()), *rows]))

    def kill_sidecar_for_good(self):
        config = self.home / "profiles/atelier/node_modules/dsh-atelier/sidecar.json"
        config.write_text(json.dumps({"python": str(self.home / "no-python")}))
        sidecar = self.sidecar()
        sidecar.kill()
        eventually(lambda: not sidecar.is_running())

    def archived(self):
        return self._workspaces()["global"]["archivedSessionIds"]

    def clear_sidebar(self):
        for session in self.call("session/list", _request={})["items"]:
            request = {"sessionId": session["sessionId"], "stopActivity": True}
            self.call("workspace/archiveSession", request=request)
        for workspace in self._workspaces()["global"]["workspaceIds"]:
            self.call("workspace/delete", request={"workspaceId": workspace})

    def _workspaces(self):
        return json.loads((self.home / "storages" / "workspace.json").read_bytes())

    def family(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def find_process(self, argument):
        for process in self.family():
            with contextlib.suppress(psutil.Error):
                if any(word.endswith(argument) for word in process.cmdline()):
                    return process
        return None

    def sidecar(self):
        return eventually(lambda: self.find_process("dsh_atelier.sidecar"))

    def post(self, path, body, headers=None):
        return self.request(f"/api/{path}", body, headers)

    def request(self, path, body=None, headers=None):
        headers = {"content-type": "application/json", **(headers or {})}
        try:
            response = self.browser.open(urllib.request.Request(f"{self.origin}{path}", body, headers))
        except urllib.error.HTTPError as error:
            response = error
        with response:
            return response.status, response.read()

    def route(self, route, /, **arguments):
        status, body = self.post(f"atelier/{route}", json.dumps(arguments).encode())
        if status != 200:
            raise RouteError(status, json.loads(body)["error"]["en"])
        return json.loads(body)

    def call(self, method, **arguments):
        message = {
            "type": "client-request",
            "rpcId": "test",
            "method": method,
            "payload": {"args": arguments},
        }
        result = json.loads(self.post(method, json.dumps(message).encode())[1])["result"]
        assert result["ok"], result
        return result.get("value")

    def temporary_chat(self, **options):
        status, body = self.request("/dsh-temp-chat/new", json.dumps(options).encode())
        made = json.loads(body)
        assert status == 200, made
        chat = Conversation(self, made["sessionId"])
        chat.made, chat.folder = made, Path(made["dir"])
        return chat

    def conversation(self, folder, **request):
        workspace = self.call("workspace/create", request={"path": str(folder)})["workspace"]["workspaceId"]
        created = self.call("session/create", request={"workspaceId": workspace, **request})
        return Conversation(self, created["sessionId"])


@contextlib.contextmanager
def running(folder, model, **variables):
    """A started DSH for several tests."""
    dsh = Dsh(folder, model)
    dsh.environment |= DSH_CACHE | variables
    try:
        yield dsh.start()
    finally:
        dsh.stop()


class UsersDsh(Dsh):
    """A DSH that the user had before us: the bare executable, with the repair that its PyPI build needs."""

    def __init__(self, folder, model, profile="web"):
        super().__init__(folder, model)
        self.profile = self.home / "profiles" / profile
        self.environment["DSH_ATELIER_PRELOAD"] = str(BUNDLE / "wheel" / "repair.cjs")
        self.command = [
            *dsh_command(),
            "--profile",
            profile,
            "--patch",
            BUNDLE / "wheel" / "launch.patch.yml",
        ]

    def start_alone(self):
        """Without waiting for our routes."""
        self.launch()
        self.log_in()
        return self

    def plugin(self, *arguments):
        """`dsh plugin`, which needs pnpm."""
        pnpm = Path(__file__).parents[2] / ".tools" / "pnpm"
        assert pnpm.exists(), "scripts/test fetches it"
        path = os.pathsep.join([str(pnpm / "bin"), str(pnpm), self.environment["PATH"]])
        return subprocess.run(
            [*dsh_command(), "plugin", "--profile", self.profile.name, *arguments],
            env=self.environment | {"PATH": path, "npm_config_update_notifier": "false"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            check=False,
        )


class Conversation:
    def __init__(self, dsh, id):
        self.dsh = dsh
        self.id = id
        self._turns_before = 0

    def route(self, route, /, **arguments):
        return self.dsh.route(route, conversation=self.id, **arguments)

    @property
    def state(self):
        return self.route("worktrees/state")

    @property
    def path(self):
        return Path(self.state["path"])

    def arm(self, **request):
        self.route("worktrees/arm", request=request)
        return self

    def enter(self, **request):
        """Arm, send, and return the space's folder."""
        self.arm(**request).run()
        assert self.state["mode"] == "active", self.state
        return self.path

    def command(self, line):
        return self.dsh.call("commands/execute", agentId=self.id, line=line, submittedAttachments=[])[
            "result"
        ]

    def events(self, type):
        latest = self.dsh.call("session/projections", request={"sessionId": self.id})["asOfSeq"]
        address = {"kind": "session", "sessionId": self.id}
        page = self.dsh.call(
            "session/page", request={"address": address, "throughSeq": latest, "maxMessages": 500}
        )
        return [record["event"] for record in page["records"] if record["event"]["type"] == type]

    def send(self, *steps):
        script = self.dsh.model.script(*steps)
        self._turns_before = len(self.events("turn/end"))
        self.prompt(script.prompt)
        return script

    def prompt(self, text):
        content = [{"type": "text", "text": text}]
        request = {"requestId": uuid.uuid4().hex, "sessionId": self.id, "mode": "queue", "content": content}
        self.dsh.call("session/prompt", request=request)

    def wait(self):
        """How the turn last sent ended."""

        def ended():
            ends = self.events("turn/end")
            if len(ends) <= self._turns_before:
                after = ends[-1]["seq"] if ends else -1
                self.dsh.post("rig/turn-end", json.dumps({"id": self.id, "after": after}).encode())
                ends = self.events("turn/end")
            return ends[self._turns_before :]

        return eventually(ended, 60)[0]["data"]["reason"]

    def run(self, *steps):
        script = self.send(*steps)
        reason = self.wait()
        assert reason["kind"] == "completed", reason
        return script

    def cancel(self):
        self.dsh.call("session/cancel", request={"sessionId": self.id})

    def fork(self, **request):
        return Conversation(
            self.dsh, self.dsh.call("session/fork", request={"sessionId": self.id, **request})["sessionId"]
        )
