import contextlib
import sqlite3

from rig import cli


def test_a_newer_store_is_refused_and_left_as_it_is(home, repo):
    cli.report("space", "new", cwd=repo)
    path = home.state / "state.sqlite3"
    with contextlib.closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA user_version = 999")
    before = path.read_bytes()
    assert "newer dsh-atelier" in cli.refusal("space", "new", cwd=repo)
    assert path.read_bytes() == before


def test_a_damaged_store_is_named(home):
    home.state.mkdir(parents=True)
    (home.state / "state.sqlite3").write_text("not a database" * 100)
    assert "state.sqlite3" in cli.refusal("space", "list")
    assert "state.sqlite3" in cli.run("doctor").stdout
