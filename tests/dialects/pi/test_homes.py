"""pi never changes the files of the user's real pi, however they are named."""

import json
import os
import resource
from pathlib import Path

import pytest

from tests.dialects.pi.driving import Rpc, pi

HOME = "{home}/.pi/agent"
FOLDER = f"{HOME}/sessions/--project--"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def home(agentemu, tmp_path, monkeypatch):
    """A user's home, with sessions in pi's usual place and in a folder of the user's choice."""
    home = tmp_path / "home"
    header = {"type": "session", "version": 3, "id": "real", "cwd": os.getcwd()}
    for folder in (Path(FOLDER.format(home=home)), home / "chats"):
        folder.mkdir(parents=True)
        (folder / "real.jsonl").write_text(json.dumps(header) + "\n")
    (home / ".pi/agent/settings.json").write_text("{}")
    monkeypatch.setenv("HOME", str(home))
    return home


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("PI_CODING_AGENT_DIR", HOME),
        ("--agent-dir", HOME),
        ("PI_CODING_AGENT_SESSION_DIR", "{home}/chats"),
        ("PI_CODING_AGENT_SESSION_DIR", f"{HOME}/sessions"),
        ("--session-dir", "~/chats"),
        ("--session-dir", FOLDER),
    ],
)
def test_sessions_go_to_the_state_and_can_be_continued(agentemu, home, monkeypatch, name, value):
    before, arguments = contents(home), [name, value.format(home=home)]
    if not name.startswith("--"):
        monkeypatch.setenv(arguments.pop(0), arguments.pop())
    assert b"is your own" in pi(*arguments, "-p", "one").stderr
    pi(*arguments, "-p", "--continue", "two")
    assert [session.prompts for session in agentemu.sessions] == [["one", "two"]]
    assert contents(home) == before


def test_a_session_that_is_named_by_its_path_is_not_added_to(home):
    before, path = contents(home), f"{FOLDER}/real.jsonl".format(home=home)
    assert pi("-p", "--session", path, "one").stdout == b"ok\n"
    with Rpc() as client:
        assert client.command("switch_session", sessionPath=path)["success"]
        client.turn("two")
    assert contents(home) == before


def test_a_changed_setting_is_kept_in_memory(home, monkeypatch):
    before = contents(home)
    monkeypatch.setenv("PI_CODING_AGENT_DIR", HOME.format(home=home))
    with Rpc() as client:
        client.command("set_steering_mode", mode="all")
        assert client.command("get_state")["data"]["steeringMode"] == "all"
    assert contents(home) == before


def test_an_export_that_does_not_fit_leaves_the_old_page(agentemu):
    agentemu.script({"default": {"steps": [{"say": {"repeat": "<", "times": 100_000}}]}})  # the page has "&lt;"
    pi("-p", "--session", "talk.jsonl", "go")
    Path("page.html").write_text("old")
    limit = (300_000, 300_000)
    done = pi(
        "--export", "talk.jsonl", "page.html", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit)
    )
    assert (done.returncode, done.stderr[:5], Path("page.html").read_text()) == (1, b"EFBIG", "old")
