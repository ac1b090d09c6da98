"""`agentemu`'s commands on acp-agent, its further names, and users' own programs of the same names."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from emulators import emulate
from emulators.drill.catalogue import PIPE_FAULTS as FAULTS
from tests import clients
from tests.wire import frames, one_shot, said

NAMED = {"clis": {"acp-agent": {"names": ["my-agent"]}}, "default": {"reply": "scripted"}}
#: Prints the answer to a turn on the executable that is its argument.
ASKING = """
import sys
from tests.wire import frames, one_shot, said
print(*said(frames(one_shot("acp-agent", executable=sys.argv[1]).stdout)))
"""
ASK = [sys.executable, "-c", ASKING]


@pytest.fixture(autouse=True)
def _in_a_fresh_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(clients.ROOT))
    Path("named.json").write_text(json.dumps(NAMED))


@pytest.fixture
def own(tmp_path, monkeypatch):
    """A folder on PATH with the user's own acp-agent and my-agent."""
    (tmp_path / "own").mkdir()
    for name in ("acp-agent", "my-agent"):
        (tmp_path / "own" / name).write_text("#!/bin/sh\necho my own\n")
        (tmp_path / "own" / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "own"), prepend=os.pathsep)
    return tmp_path / "own"


def command(*words, status=0):
    done = subprocess.run(["agentemu", *words], capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    return done


def test_a_name_plays_whatever_its_arguments(agentemu):
    earlier = dict(agentemu.env)
    agentemu.script(NAMED)
    request = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"protocolVersion": 1}}
    argv = ["my-agent", "--acp", "--version", "2", "-x"]
    done = subprocess.run(argv, input=json.dumps(request).encode(), capture_output=True, env=earlier)
    assert frames(done.stdout)[0]["result"]["agentInfo"]["name"] == "acp-agent"
    assert said(frames(one_shot("acp-agent", executable="my-agent").stdout)) == ["scripted"]


def test_a_name_belongs_to_one_script_of_one_run(own):
    def version():
        return subprocess.check_output(["my-agent", "--version"], text=True)

    with emulate(NAMED) as agentemu:
        assert version() == "1.0.0\n"
        agentemu.script({"default": {"reply": "ok"}})
        assert version() == "my own\n"
        agentemu.script(NAMED)
    with emulate():
        assert version() == "my own\n"


def test_run_and_env_give_the_names():
    assert command("run", "-s", "named.json", "--", *ASK, "my-agent").stdout == "scripted\n"
    exports = command("env", "-s", "named.json", "--state", "state").stdout
    assert subprocess.check_output(["sh", "-c", f'{exports}"$@"', "sh", *ASK, "my-agent"], text=True) == "scripted\n"


def test_a_second_env_replaces_the_first_ones_names():
    Path("plain.yaml").write_text("default: {reply: ok}")
    lines = 'for script in named.json plain.yaml; do eval "$(agentemu env -s $script)"; echo "$PATH"; done'
    first, second = subprocess.check_output(["sh", "-c", f"{lines}; ! command -v my-agent"], text=True).splitlines()
    assert first.count(":") == second.count(":")


@pytest.mark.parametrize("script", [NAMED, {"turns": [{"when": {"cli": "acp-agent"}, "reply": "scripted"}]}])
def test_the_users_own_acp_agent_stays_unless_the_script_asks(own, script):
    done = command("run", "--", "sh", "-c", "acp-agent; pi -p hi </dev/null")
    assert done.stdout == "my own\nok\n" and "already has a program named acp-agent" in done.stderr
    Path("asks.json").write_text(json.dumps(script))
    done = command("run", "-s", "asks.json", "--", *ASK, "acp-agent")
    assert (done.stdout, done.stderr) == ("scripted\n", "")


def test_path_gives_the_emulator_beside_the_users_own(own):
    with emulate() as agentemu:
        assert subprocess.check_output([agentemu.path("acp-agent"), "--version"], text=True) == "1.0.0\n"


@pytest.mark.parametrize("name", ["acp-agent", "my-agent"])
def test_under_real_the_emulator_plays_and_run_says_so(name):
    done = command("run", "--real", "-s", "named.json", "--", *ASK, name)
    assert done.stdout == "scripted\n" and "acp-agent has no real counterpart" in done.stderr


def test_install_writes_the_names_and_later_removes_them(tmp_path):
    assert "acp-agent, my-agent" in command("install", "bin", "-s", "named.json", "--state", "state").stdout
    assert subprocess.check_output([*ASK, "bin/my-agent"], text=True) == "scripted\n"
    command("install", "bin", "-s", "not-written-yet.yaml")
    assert not os.path.lexists("bin/my-agent") and os.path.exists("bin/acp-agent")


def test_install_skips_a_later_name_that_is_taken(own):
    done = command("install", "own", "-s", "named.json")
    assert done.stdout.startswith("Installed claude, codex, pi, opencode, qwen, copilot, grok in ")
    assert "skipped acp-agent" in done.stderr and "skipped my-agent" in done.stderr
    assert {(own / name).read_text() for name in ("acp-agent", "my-agent")} == {"#!/bin/sh\necho my own\n"}


def test_install_goes_on_with_a_broken_script():
    Path("bad.yaml").write_text("trns: []")
    assert "bad.yaml:1" in command("install", "bin", "-s", "bad.yaml").stderr
    assert os.path.exists("bin/claude")


def test_sessions_are_kept_beside_the_journal_if_the_home_cannot_be_written(agentemu, start):
    Path(agentemu.state, "homes/acp-agent").touch()
    first = start().initialize().new()
    first.turn("hi")
    assert said(start().initialize().reopen(first.session)) == ["ok"]


def test_a_snapshot_matches_another_run():
    for state, update in (("one", ["--update"]), ("two", [])):
        command("run", "--state", state, "-s", "named.json", "--", *ASK, "acp-agent")
        command("verify", "--state", state, "--snapshot", "snapshot.txt", *update)
    assert "scripted" in Path("snapshot.txt").read_text()
    assert "scripted" in command("log", "--state", "two").stdout


def test_validate_and_capabilities_know_it():
    command("validate", "--strict", "--cli", "acp-agent", "named.json")
    assert "permissions" in json.loads(command("capabilities", "--json").stdout)["acp-agent"]["features"]


def test_a_careful_driver_copes_with_every_fault_of_the_drill():
    done = command(
        "drill", "--json", "--", sys.executable, "-S", clients.ROOT / "tests/drill/flawed.py", "acp-agent", "hi"
    )
    grades = {row["fault"]: row["grade"] for row in json.loads(done.stdout)}
    assert grades == {name: "coped" for name in FAULTS if name != "retry-notice"}
