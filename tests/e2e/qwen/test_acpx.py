"""acpx, unmodified, on `qwen --acp`."""

import os
import subprocess

import pytest

from tests import clients

WORK = [
    {"write": {"path": "a.txt", "content": "new"}},
    {"shell": "touch made"},
    {"say": "made it"},
]


@pytest.fixture
def acpx(agentemu, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "home").mkdir()

    def start(*words):
        env = clients.with_node(agentemu.env) | {"HOME": str(tmp_path / "home")}
        agent = ["--agent", "qwen --acp --approval-mode default"]
        command = [clients.npm("acpx"), *agent, "--format", "quiet", "--ttl", "1", *words]
        return subprocess.Popen(command, env=env, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True)

    return start


@pytest.mark.parametrize(("flag", "allowed"), [("--approve-all", True), ("--deny-all", False)])
def test_it_decides_on_each_call_and_a_refusal_ends_the_turn(agentemu, acpx, flag, allowed):
    agentemu.script({"turns": [{"steps": WORK}]})
    output, _ = acpx(flag, "exec", "work").communicate()
    assert output.strip() == ("made it" if allowed else "")
    assert os.path.exists("a.txt") == os.path.exists("made") == allowed
    assert [call.allowed for call in agentemu.tools] == ([True, True] if allowed else [False])


def test_it_cancels_a_command_and_takes_the_session_up_again(agentemu, acpx):
    turns = [{"steps": [{"shell": "touch running; exec sleep 600"}]}, {"when": {"turn": 2}, "reply": "back"}]
    agentemu.script({"turns": turns})
    acpx("sessions", "new").communicate()
    with acpx("--approve-all", "prompt", "work"):
        agentemu.wait_for(lambda: os.path.exists("running"), timeout=90)
        acpx("cancel").communicate()
        assert agentemu.wait_for("end")["outcome"] == "interrupted"
        agentemu.wait_for(lambda: agentemu.live == 0)
    assert acpx("prompt", "again").communicate()[0] == "back\n"
    agentemu.stop()  # acpx keeps the agent for its next prompt
