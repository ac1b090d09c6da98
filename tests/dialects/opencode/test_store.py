"""The session store beside the real CLI's: neither may damage the other's."""

import json
import os
import sqlite3
import subprocess
from contextlib import closing

import pytest

from tests import clients
from tests.dialects.opencode.driving import opencode, run, texts

RELEASED = clients.FIXTURES / "formats/1/state/homes/data/opencode/opencode.db.sql"
OFFLINE = {f"OPENCODE_DISABLE_{name}": "1" for name in ("MODELS_FETCH", "AUTOUPDATE")} | {"npm_config_offline": "true"}


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def make_store(data, sql):
    (data / "opencode").mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(data / "opencode/opencode.db")) as store:
        store.executescript(f"PRAGMA journal_mode = WAL; {sql}")


def schema(data):
    """Each table's columns, the names of the indexes, and the migrations."""
    with closing(sqlite3.connect(data / "opencode/opencode.db")) as store:
        columns = "SELECT m.name, c.* FROM sqlite_master m LEFT JOIN pragma_table_info(m.name) c"
        return set(store.execute(columns)), set(store.execute("SELECT id FROM migration"))


@pytest.fixture
def home(tmp_path, monkeypatch):
    (tmp_path / "home").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def real(home):
    """Runs a command of the real opencode that needs no model, and returns what it prints."""

    def call(data, *argv):
        env = {"HOME": str(home), "PATH": clients.real_path(), "XDG_DATA_HOME": str(data), **OFFLINE}
        argv = [clients.real("opencode"), "--pure", *argv]
        done = subprocess.run(argv, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return call


@pytest.mark.parametrize("place", ["home/.local/share", "elsewhere"])
def test_a_store_of_the_real_cli_is_left_alone(agentemu, home, tmp_path, place):
    data = tmp_path / place
    make_store(data, "CREATE TABLE session (id); CREATE TABLE __drizzle_migrations (id)")
    before = contents(data)
    agentemu.script({"turns": [{"reply": "one"}, {"when": {"turn": 2}, "reply": "two"}]})
    done = opencode("run", "hello", XDG_DATA_HOME=str(data))
    assert (done.stdout, str(data) in done.stderr) == ("one\n", True)
    assert texts(run("--continue", XDG_DATA_HOME=str(data))) == ["two"]
    assert contents(data) == before


def test_a_store_that_the_real_cli_has_since_used_is_left_alone(agentemu, tmp_path):
    session = run(XDG_DATA_HOME=str(tmp_path / "data"))[0]["sessionID"]
    make_store(tmp_path / "data", "INSERT INTO event_sequence VALUES ('ses_real', 1, NULL)")
    before = contents(tmp_path / "data")
    assert run("--continue", XDG_DATA_HOME=str(tmp_path / "data"))[0]["sessionID"] != session
    assert contents(tmp_path / "data") == before


def test_nothing_is_written_in_the_users_own_home(agentemu, home, work):
    agentemu.script({"turns": [{"steps": [{"shell": "seq 3000"}]}]})
    subprocess.run([*clients.GIT, "init", "-q"], check=True)
    places = {"XDG_DATA_HOME": ".local/share", "XDG_CONFIG_HOME": ".config", "OPENCODE_DB": "own.db"}
    lines = run(**{name: str(home / place) for name, place in places.items()})
    assert os.path.exists(lines[1]["part"]["state"]["metadata"]["outputPath"])
    assert list(home.iterdir()) == []


def test_the_real_cli_opens_a_store_that_the_emulator_made(agentemu, real, tmp_path):
    agentemu.script({"default": {"reply": "scripted words"}})
    session = run(XDG_DATA_HOME=str(tmp_path / "data"))[0]["sessionID"]
    assert "scripted words" in real(tmp_path / "data", "export", session)


def test_the_real_cli_opens_a_released_store_once_the_emulator_has_used_it(agentemu, real, tmp_path):
    make_store(tmp_path / "data", RELEASED.read_text())
    with closing(sqlite3.connect(tmp_path / "data/opencode/opencode.db")) as store:
        [(session,)] = store.execute("SELECT id FROM session")
    exported = opencode("export", session, XDG_DATA_HOME=str(tmp_path / "data"))
    assert (exported.returncode, "agentemu" in exported.stderr) == (0, False)
    assert '"text": "first"' in real(tmp_path / "data", "export", session)


def test_the_emulator_leaves_the_real_clis_new_store_alone_and_has_its_schema(agentemu, real, tmp_path):
    real(tmp_path / "theirs", "session", "list")
    before = contents(tmp_path / "theirs")
    assert texts(run(XDG_DATA_HOME=str(tmp_path / "theirs"))) == ["ok"]
    after = contents(tmp_path / "theirs")
    index = tmp_path / "theirs/opencode/opencode.db-shm"  # SQLite's scratch file, which any reader rewrites
    assert after | {index: b""} == before | {index: b""}
    run(XDG_DATA_HOME=str(tmp_path / "ours"))
    assert schema(tmp_path / "ours") == schema(tmp_path / "theirs")


def test_what_was_shown_before_a_kill_is_stored(agentemu):
    agentemu.script({"turns": [{"steps": [{"say": "so far"}, {"exit": "SIGKILL"}]}]})
    lines = run()
    exported = json.loads(opencode("export", lines[0]["sessionID"]).stdout)
    assert [part.get("text") for part in exported["messages"][-1]["parts"]] == [None, "so far"]
