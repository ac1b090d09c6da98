"""acpx, unmodified, on grok's ACP mode."""

import os

import pytest

from tests.e2e import acpx_client

WORK = [{"write": {"path": "a.txt", "content": "new"}}, {"shell": "cp a.txt b.txt"}, {"say": "made it"}]


@pytest.fixture
def acpx(agentemu, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    return acpx_client.starter(agentemu, tmp_path / "home", "--agent", "grok agent stdio")


@pytest.mark.parametrize(("flag", "allowed"), [("--approve-all", True), ("--deny-all", False)])
def test_acpx_decides_on_each_call(agentemu, acpx, flag, allowed):
    agentemu.script({"turns": [{"when": {"model": "grok-4.5"}, "steps": WORK}]})
    output, _ = acpx(flag, "--model", "grok-4.5", "exec", "work").communicate()
    assert output.strip() == ("made it" if allowed else "")  # a refusal ends the turn
    assert os.path.exists("a.txt") == os.path.exists("b.txt") == allowed


def test_acpx_cancels_a_command_and_takes_the_session_up_again(agentemu, acpx):
    acpx_client.check_cancel_and_resume(agentemu, acpx, command="touch running; sleep 600")
