"""What we cost a DSH that is not using us."""

import json
import time
from http.client import HTTPConnection
from urllib.parse import urlsplit

from timing import heading, medians, row, timed

from dsh_atelier.base.paths import BUNDLE
from dsh_atelier.launcher.boot import dsh_command
from rig.dsh import Dsh
from rig.repos import make_repo

IDLE_SECONDS = 20


class PlainDsh(Dsh):
    """The bare executable with its stock web profile and the wheel's repair."""

    def launch(self):
        self.environment["DSH_ATELIER_PRELOAD"] = str(BUNDLE / "wheel" / "repair.cjs")
        super().launch(command=[*dsh_command(), "web", "--patch", BUNDLE / "wheel" / "launch.patch.yml"])


def run(folder, model):
    both = Dsh(folder / "ours", model), PlainDsh(folder / "plain", model)
    repo = make_repo(folder / "repo")
    heading("Beside DSH without us")
    try:
        row("Boot to URL", *medians(15, *(lambda dsh=dsh: boot(dsh) for dsh in both)), 1.15)
        both[0].start()
        both[1].launch()
        both[1].log_in()
        row(
            "Send to first request, Local",
            *medians(40, *(lambda dsh=dsh: send(dsh.conversation(repo)) for dsh in both)),
            1.15,
        )
        idle(both[0], repo)
    finally:
        for dsh in both:
            dsh.stop()


def keep_alive(dsh):
    """Calls routes over one connection, as a browser does."""
    url = urlsplit(dsh.url)
    connection = HTTPConnection(url.netloc)
    connection.request("GET", f"/?{url.query}")
    login = connection.getresponse()
    login.read()
    headers = {"cookie": login.getheader("set-cookie").partition(";")[0]}

    used_at = time.monotonic()

    def ask(route, /, **arguments):
        nonlocal used_at
        # DSH closes a connection that has been idle for five seconds.
        if time.monotonic() - used_at > 4:
            connection.close()
        used_at = time.monotonic()
        connection.request("POST", f"/api/atelier/{route}", json.dumps(arguments).encode(), headers)
        response = connection.getresponse()
        assert response.status == 200, (route, response.read())
        return json.load(response)

    return ask


def boot(dsh):
    seconds = timed(dsh.launch)()
    dsh.stop()
    return seconds


def send(conversation):
    script = conversation.dsh.model.script()
    start = time.perf_counter()
    conversation.prompt(script.prompt)
    script.asked.wait(60)
    conversation.wait()
    return script.arrivals[0] - start


def idle(dsh, repo):
    dsh.conversation(repo).enter()
    sidecar = dsh.sidecar()

    def wakeups():
        threads = [type(sidecar)(thread.id) for thread in sidecar.threads()]
        return sum(thread.num_ctx_switches().voluntary for thread in threads)

    time.sleep(2)
    before = wakeups()
    time.sleep(IDLE_SECONDS)
    megabytes = sidecar.memory_info().rss / 1e6
    print(f"\nIdle sidecar: {megabytes:.0f} MB resident, {wakeups() - before} wake-ups in {IDLE_SECONDS} s")
