"""acpx, unmodified, on `qwen --acp`."""

import os

import pytest

from tests.e2e import acpx_client

WORK = [
    {"write": {"path": "a.txt", "content": "new"}},
    {"shell": "touch made"},
    {"say": "made it"},
]


@pytest.fixture
def acpx(agentemu, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "home").mkdir()

    return acpx_client.starter(agentemu, tmp_path / "home", "--agent", "qwen --acp --approval-mode default")


@pytest.mark.parametrize(("flag", "allowed"), [("--approve-all", True), ("--deny-all", False)])
def test_it_decides_on_each_call_and_a_refusal_ends_the_turn(agentemu, acpx, flag, allowed):
    agentemu.script({"turns": [{"steps": WORK}]})
    output, _ = acpx(flag, "exec", "work").communicate()
    assert output.strip() == ("made it" if allowed else "")
    assert os.path.exists("a.txt") == os.path.exists("made") == allowed
    assert [call.allowed for call in agentemu.tools] == ([True, True] if allowed else [False])


def test_it_cancels_a_command_and_takes_the_session_up_again(agentemu, acpx):
    acpx_client.check_cancel_and_resume(agentemu, acpx)
