"""What the emulator does to a `CODEX_HOME` that is the user's own, and to the files that it replaces."""

import json
import os
import resource
import signal
from pathlib import Path

import pytest

from tests.dialects.codex.driving import Server, codex, events
from tests.wire import said


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.fixture
def users_home(agentemu, tmp_path_factory, monkeypatch):
    home = tmp_path_factory.mktemp("user") / ".codex"
    (home / "sessions").mkdir(parents=True)
    (home / "config.toml").write_text('developer_instructions = "be brief"\n')
    (home / "AGENTS.md").write_text("Mine.")
    hook = {"type": "command", "command": "touch hooked"}
    (home / "hooks.json").write_text(json.dumps({"hooks": {"Stop": [{"hooks": [hook]}]}}))
    monkeypatch.setenv("HOME", str(home.parent))
    monkeypatch.setenv("CODEX_HOME", str(home))
    return home


def test_exec_reads_the_users_own_home_and_keeps_its_threads_elsewhere(agentemu, users_home):
    agentemu.script(
        {"turns": [{"when": {"system": "be brief"}, "reply": "one"}, {"when": {"turn": 2}, "reply": "two"}]}
    )
    before = contents(users_home)
    assert said(events("--trust", "--dangerously-bypass-hook-trust", "go")) == ["one"]
    assert said(events("resume", "--last", "go")) == ["two"]
    assert Path("hooked").exists()
    assert contents(users_home) == before


def test_the_app_server_writes_nothing_in_the_users_own_home(users_home):
    before = contents(users_home)
    with Server().start(cwd=os.getcwd()) as server:
        server.turn("go")
        for method in ("thread/name/set", "thread/goal/set", "thread/fork", "thread/archive"):
            assert "result" in server.about_thread(method, name="n", objective="o", status="paused")
        edit = {"keyPath": "developer_instructions", "value": "be thorough", "mergeStrategy": "replace"}
        server.request("config/value/write", edit | {"filePath": str(users_home / "config.toml")})
        assert server.request("config/read", {})["config"]["developer_instructions"] == "be thorough"
        opened = server.request("thread/start", {"cwd": os.getcwd()})
    assert opened["sandbox"]["type"] == "workspaceWrite"  # the first thread made the folder trusted
    assert opened["instructionSources"] == [str(users_home / "AGENTS.md")]
    assert contents(users_home) == before


def test_a_write_that_fails_leaves_the_old_file_whole(agentemu):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))

    config = Path(os.environ["CODEX_HOME"], "config.toml")
    config.write_text(text := "#" * 199_990 + "\n")
    assert codex("exec", "--trust", "--ephemeral", "go", preexec_fn=limit_file_size).returncode == 0
    assert config.read_text() == text


def test_the_last_message_replaces_its_file_in_one_step(agentemu):
    Path("last.txt").write_text("old")
    with open("last.txt") as reader:
        events("-o", "last.txt", "go")
        assert (reader.read(), Path("last.txt").read_text()) == ("old", "ok")
