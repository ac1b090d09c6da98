"""What each format version stored still opens: a script, a snapshot, and a state folder with a session of each CLI."""

import json
import sqlite3
import subprocess
from contextlib import closing

import pytest

from emulators.state.folder import FORMAT
from tests.clients import FIXTURES


@pytest.fixture(params=range(1, FORMAT + 1))
def stored(request, tmp_path):
    """A copy in which the folder that it was made in is `tmp_path`."""
    source = FIXTURES / "formats" / str(request.param)
    for path in filter(lambda path: path.is_file(), source.rglob("*")):
        copy = tmp_path / path.relative_to(source)
        copy.parent.mkdir(parents=True, exist_ok=True)
        text = path.read_text().replace(f"/tmp/format-{request.param}/", f"{tmp_path}/")
        if path.suffix == ".sql":
            with closing(sqlite3.connect(copy.with_suffix(""))) as database:
                database.executescript(text)
        else:
            copy.write_text(text)
    (tmp_path / "work").mkdir()
    return tmp_path


def agentemu(stored, command, *arguments):
    argv = ["agentemu", command, "--state", stored / "state", *arguments]
    return subprocess.run(argv, cwd=stored / "work", stdin=subprocess.DEVNULL, capture_output=True, text=True)


def test_the_snapshot_still_matches(stored):
    verdict = json.loads(agentemu(stored, "verify", "--json", "--snapshot", stored / "snapshot.txt").stdout)
    assert verdict["prompts"] == 4
    assert [(problem["kind"], problem["entry"]) for problem in verdict["problems"]] == [("unused", 1)]


def test_the_counts_hold_and_each_session_resumes(stored):
    events = map(json.loads, agentemu(stored, "log", "--json").stdout.splitlines())
    ids = {event["cli"]: event["session"] for event in events if event["event"] == "prompt"}
    for command in (
        ["claude", "--resume", ids["claude"], "-p"],
        ["codex", "exec", "--skip-git-repo-check", "resume", ids["codex"]],
        ["pi", "--session", next(stored.rglob(f"*_{ids['pi']}.jsonl")), "-p"],
        ["opencode", "run", "--session", ids["opencode"]],
    ):
        assert agentemu(stored, "run", "-s", stored / "script.yaml", "--", *command, "first").stdout == "two\n"
    assert agentemu(stored, "verify").returncode == 0
