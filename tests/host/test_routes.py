import json
import urllib.error
import urllib.request

import pytest

from rig.dsh import RouteError


def test_every_route_is_behind_the_login_and_the_origin_check(dsh):
    declared = json.loads((dsh.home / "atelier" / "declarations.json").read_text())["routes"]
    names = [route["name"] for route in declared]
    assert "worktrees/pull" in names
    for name, body in [*((name, b"{}") for name in names), ("events", None), ("ui/main.js", None)]:
        with pytest.raises(urllib.error.HTTPError, match="401"):
            urllib.request.urlopen(f"{dsh.origin}/api/atelier/{name}", body)
        assert dsh.post(f"atelier/{name}", body, {"origin": "http://127.0.0.1:1"})[0] == 403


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
