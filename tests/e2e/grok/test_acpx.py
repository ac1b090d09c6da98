"""acpx, unmodified, on grok's ACP mode."""

import os
import subprocess

import pytest

from tests import clients

WORK = [{"write": {"path": "a.txt", "content": "new"}}, {"shell": "cp a.txt b.txt"}, {"say": "made it"}]


@pytest.fixture
def acpx(agentemu, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def start(*words):
        env = clients.with_node(agentemu.env) | {"HOME": str(tmp_path / "home")}
        command = [clients.npm("acpx"), "--agent", "grok agent stdio", "--format", "quiet", "--ttl", "1", *words]
        return subprocess.Popen(command, env=env, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True)

    return start


@pytest.mark.parametrize(("flag", "allowed"), [("--approve-all", True), ("--deny-all", False)])
def test_acpx_decides_on_each_call(agentemu, acpx, flag, allowed):
    agentemu.script({"turns": [{"when": {"model": "grok-4.5"}, "steps": WORK}]})
    output, _ = acpx(flag, "--model", "grok-4.5", "exec", "work").communicate()
    assert output.strip() == ("made it" if allowed else "")  # a refusal ends the turn
    assert os.path.exists("a.txt") == os.path.exists("b.txt") == allowed


def test_acpx_cancels_a_command_and_takes_the_session_up_again(agentemu, acpx):
    agentemu.script(
        {"turns": [{"steps": [{"shell": "touch running; sleep 600"}]}, {"when": {"turn": 2}, "reply": "back"}]}
    )
    acpx("sessions", "new").communicate()
    with acpx("--approve-all", "prompt", "work"):
        agentemu.wait_for(lambda: os.path.exists("running"), timeout=90)
        acpx("cancel").communicate()
        assert agentemu.wait_for("end")["outcome"] == "interrupted"
        agentemu.wait_for(lambda: agentemu.live == 0)
    assert acpx("prompt", "again").communicate()[0] == "back\n"
    agentemu.stop()  # acpx keeps the agent for its next prompt
