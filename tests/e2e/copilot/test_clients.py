"""Unmodified clients on copilot: GitHub's SDK for Python, and acpx."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from tests import clients
from tests.e2e import acpx_client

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
    return acpx_client.starter(agentemu, tmp_path / "home")


@pytest.mark.parametrize(("flag", "allowed"), [("--approve-all", True), ("--deny-all", False)])
def test_acpx_decides_on_a_call(agentemu, acpx, flag, allowed):
    agentemu.script({"turns": [{"steps": [{"shell": "touch made", "if_refused": []}, {"say": "made it"}]}]})
    output, _ = acpx(flag, "copilot", "exec", "work").communicate()
    assert output == ("made it\n" if allowed else "Info: Operation cancelled by user\n")
    assert os.path.exists("made") == allowed
    assert agentemu.unemulated == []


def test_acpx_cancels_a_command_and_takes_the_session_up_again(agentemu, acpx):
    acpx_client.check_cancel_and_resume(agentemu, acpx, "copilot")
