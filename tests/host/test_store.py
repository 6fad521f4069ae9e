import contextlib
import sqlite3
from pathlib import Path

import pytest
from pydantic import BaseModel

from dsh_atelier.base.errors import AtelierError
from dsh_atelier.base.store import Store, Table
from rig import cli


class Note(BaseModel):
    pass


def test_a_newer_store_is_refused_and_left_as_it_is(home, repo):
    cli.report("space", "new", cwd=repo)
    path = home.state / "state.sqlite3"
    with contextlib.closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA user_version = 999")
    before = path.read_bytes()
    assert "newer dsh-atelier" in cli.refusal("space", "new", cwd=repo)
    assert path.read_bytes() == before


@pytest.mark.parametrize("offset", [0, 4096], ids=["header", "page"])
def test_a_damaged_store_is_set_aside_as_it_is(home, repo, offset):
    first = cli.report("space", "new", cwd=repo)
    path = home.state / "state.sqlite3"
    damaged = path.read_bytes()[:offset] + b"rubbish!" * 512 + path.read_bytes()[offset + 4096 :]
    path.write_bytes(damaged)
    said = cli.refusal("space", "list")
    (kept,) = home.state.glob("damaged-*/state.sqlite3")
    assert str(kept.parent) in said
    assert str(kept.parent) in cli.run("doctor").stdout
    assert cli.report("space", "new", cwd=repo)["path"] != first["path"]
    assert kept.read_bytes() == damaged
    assert Path(first["path"], "README.md").exists()


def test_an_open_store_follows_when_another_sets_it_aside(home):
    one, other = (Table(Store(home), "notes", Note) for _ in range(2))
    one.put("before", Note())
    other.get("before")
    vandal = Store(home)
    vandal.execute("PRAGMA writable_schema = ON")
    vandal.execute("UPDATE sqlite_schema SET sql = 'rubbish' WHERE name = 'records'")
    with pytest.raises(AtelierError, match="was damaged"):
        Store(home).check()
    one.put("after", Note())
    assert list(other.all()) == ["after"]
    assert len(list(home.state.glob("damaged-*"))) == 1


def test_an_unreadable_record_is_named_and_kept(home):
    store = Store(home)
    store.execute("INSERT INTO records VALUES ('notes', 'odd', '{')")
    with pytest.raises(AtelierError, match="notes/odd"):
        Table(store, "notes", Note).all()
    assert store.execute("SELECT value FROM records") == [("{",)]
