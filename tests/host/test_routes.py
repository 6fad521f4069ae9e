import json
import os
import urllib.error
import urllib.request

import pytest

from rig.dsh import RouteError
from rig.packages import hand_written
from rig.repos import files_of

ADAPTERS_OWN = [{"name": f"helper/{name}", "maxBytes": 1024, "alias": None} for name in ("status", "retry")]


@pytest.fixture
def routes(dsh):
    """Each path that takes a body, with its limit."""
    declared = json.loads((dsh.home / "atelier" / "declarations.json").read_text())["routes"]
    found = {f"/api/atelier/{route['name']}": route["maxBytes"] for route in [*declared, *ADAPTERS_OWN]}
    for route in declared:
        method, _, path = (route["alias"] or "").partition(" ")
        if method == "POST":
            found[path] = route["maxBytes"]
    assert {"/api/atelier/worktrees/pull", "/dsh-temp-chat/clean"} <= found.keys()
    return found


def test_every_route_is_behind_the_login_and_the_origin_check(dsh, routes):
    reads = ["/api/atelier/events", "/api/atelier/ui/main.js", "/dsh-temp-chat/status"]
    for path, body in (dict.fromkeys(routes, b"{}") | dict.fromkeys(reads)).items():
        with pytest.raises(urllib.error.HTTPError, match="401"):
            urllib.request.urlopen(f"{dsh.origin}{path}", body)
        for foreign in (
            {"origin": "http://127.0.0.1:1"},
            {"sec-fetch-site": "cross-site"},
            {"host": "a.test"},
        ):
            assert dsh.request(path, body, foreign)[0] == 403, (path, foreign)


def test_every_route_refuses_a_malformed_body(dsh, routes):
    for path in routes:
        for body in (b"{", b"[]", b"null", b'{"a": "\xff"}', b'{"surplus": 1}', b"[" * 1000):
            status, answer = dsh.request(path, body)
            assert status == 400, (path, body)
            assert json.loads(answer)["error"].keys() == {"en", "zh"}


def test_every_route_refuses_an_oversized_body(dsh, routes):
    for path, limit in routes.items():
        assert dsh.request(path, b"{}".ljust(limit + 1))[0] == 413, path


def test_no_route_reaches_outside_its_root(dsh, chat, folder):
    outside = hand_written(folder, "outside", "The secret role.")
    before, chat_folder = files_of(outside), dsh.temporary_chat().folder
    climb = os.path.relpath(outside, chat_folder.parent)
    form = {"title": "T", "description": "", "role": "R", "allow": []}
    for name in (
        str(outside),
        climb,
        climb.replace("/", "\\"),
        f"{chat_folder.name}/../{climb}",
        "..",
        "a\0",
    ):
        for route, arguments in {
            "tempchat/clean": {"name": name},
            "tempchat/sizes": {"names": [name]},
            "experts/expert": {"key": name},
            "experts/offer": {"key": name},
            "experts/install": {"key": name},
            "experts/uninstall": {"key": name},
            "experts/choose": {"key": name, "conversation": chat.id},
            "experts/create": {"template": name, "form": form},
            "experts/save": {"key": name, "form": form, "revision": ""},
            "worktrees/state": {"conversation": name},
            **{f"worktrees/{route}": {"space": name} for route in ("review", "remove", "restore", "purge")},
            "worktrees/arm": {"conversation": chat.id, "request": {"ref": name}},
        }.items():
            with pytest.raises(RouteError, match=r"^4"):
                dsh.route(route, **arguments)
        assert dsh.route("experts/avatar", token=name) is None
        dsh.route("experts/remove-source", address=name)
    assert files_of(outside) == before
    for file in ("../sidecar.json", "%2e%2e/sidecar.json", "..%2fsidecar.json", "..%5csidecar.json"):
        assert dsh.post(f"atelier/ui/{file}", None)[0] == 404


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b"{", 400, "Invalid JSON"),
        (b"\xff\xfe", 400, "Invalid JSON"),
        (b"[]", 400, "object"),
        (b"", 400, "conversation: Field required"),
        (b'{"conversation": 7}', 400, "valid string"),
        (b'{"conversation": "\\ud800"}', 400, "Invalid"),
        (b'{"conversation": "x", "surplus": 1}', 400, "surplus"),
        (b'{"conversation": "x", "request": {"carry": "yes"}}', 400, "request.carry"),
        (b'{"conversation": "x", "request": {"ref": "a\\u0000"}}', 400, "request.ref"),
        (b'{"conversation": "../nobody"}', 404, "no conversation"),
        (b" " * 20_000, 413, "larger than 16384 bytes"),
    ],
    ids=range(11),
)
def test_bad_input_names_its_cause(dsh, body, status, cause):
    answer = dsh.post("atelier/worktrees/arm", body)
    assert answer[0] == status
    assert cause in json.loads(answer[1])["error"]["en"]


def test_bad_settings_are_not_saved(dsh):
    before = dsh.route("settings/read")
    for feature, changes in [("worktrees", {"enabled": "no"}), ("worktrees", {"other": 1}), ("other", {})]:
        with pytest.raises(RouteError, match=r"^40[04]"):
            dsh.route("settings/update", feature=feature, changes=changes)
    assert dsh.route("settings/read") == before
