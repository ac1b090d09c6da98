"""Unmodified clients on copilot: GitHub's SDK for Python, and acpx."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from tests import clients

WORK = [
    {"write": {"path": "a.txt", "content": "new"}, "expect": "ok"},
    {"shell": "touch made", "expect": "refused"},
    {"shell": "rm a.txt", "expect": "refused"},
    {"ask": {"question": "Which?", "options": ["this", "that"]}, "if_answer": {"this": [{"say": "wrong"}]}},
    {"tool": {"name": "add", "input": {"a": 1, "b": 2}}},
    {"say": {"template": "sum {output}"}},
]
LASTS = [{"shell": "touch running; exec sleep 600"}]
SCRIPT = {
    "turns": [
        {"steps": WORK},
        {"steps": LASTS},
        {"when": {"turn": 3, "resumed": True, "schema": True}, "reply": {"good": True}},
    ]
}


@pytest.fixture(autouse=True)
def _in_a_fresh_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_sdk_approves_cancels_and_resumes(agentemu):
    agentemu.script(SCRIPT)
    command = [clients.python(), Path(__file__).with_name("python_sdk.py")]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr  # it logs that this release has no `session.sendAndWait`
    assert json.loads(done.stdout) == ["sum 3", "work", "stop", True]
    assert os.path.exists("a.txt") and not os.path.exists("made")
    assert agentemu.unemulated == []


@pytest.fixture
def acpx(agentemu, tmp_path):
    def start(*words):
        env = clients.with_node(agentemu.env) | {"HOME": str(tmp_path / "home")}
        command = [clients.npm("acpx"), "--format", "quiet", "--ttl", "1", *words]
        return subprocess.Popen(command, env=env, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True)

    return start


@pytest.mark.parametrize(("flag", "allowed"), [("--approve-all", True), ("--deny-all", False)])
def test_acpx_decides_on_a_call(agentemu, acpx, flag, allowed):
    agentemu.script({"turns": [{"steps": [{"shell": "touch made", "if_refused": []}, {"say": "made it"}]}]})
    output, _ = acpx(flag, "copilot", "exec", "work").communicate()
    assert output == ("made it\n" if allowed else "Info: Operation cancelled by user\n")
    assert os.path.exists("made") == allowed
    assert agentemu.unemulated == []


def test_acpx_cancels_a_command_and_takes_the_session_up_again(agentemu, acpx):
    agentemu.script({"turns": [{"steps": LASTS}, {"when": {"turn": 2}, "reply": "back"}]})
    acpx("copilot", "sessions", "new").communicate()
    with acpx("--approve-all", "copilot", "prompt", "work"):
        agentemu.wait_for(lambda: os.path.exists("running"), timeout=90)
        acpx("copilot", "cancel").communicate()
        assert agentemu.wait_for("end")["outcome"] == "interrupted"
        agentemu.wait_for(lambda: agentemu.live == 0)
    assert acpx("copilot", "prompt", "again").communicate()[0] == "back\n"
    agentemu.stop()  # acpx keeps the agent for its next prompt
