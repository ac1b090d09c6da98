"""npm's @agentclientprotocol/codex-acp, unmodified, on the emulator and on the real codex."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from emulators.testing import emulate
from tests import clients

WRITE = [{"think": "Hm."}, {"write": {"path": "a.txt", "content": "one\n"}}, {"say": "Written."}]
SCRIPT = {
    "turns": [
        {"when": {"prompt": "allow", "turn": 1}, "steps": WRITE},
        {"when": {"prompt": "reject"}, "steps": [{"shell": "rm -f a.txt", "expect": "refused"}]},
        {"when": {"prompt": "cancel"}, "steps": [{"say": "Waiting."}, {"sleep": 150}]},
        {"when": {"prompt": "again", "turn": 4}, "reply": "Resumed."},
        {"when": {"prompt": "the parser"}, "reply": "Reviewed."},
    ],
    "default": {"reply": "A title"},
}
THOUGHT, WRITTEN, WAITING = "agent_thought_chunk: Hm.", "agent_message_chunk: Written.", "agent_message_chunk: Waiting."


@pytest.mark.parametrize("real", [False, True], ids=["emulated", "real"])
def test_approvals_a_cancel_a_load_and_a_review(tmp_path, monkeypatch, real):
    argv = [*clients.node_program(Path(__file__).with_name("acp_client.mjs"), tmp_path), clients.npm("codex-acp")]
    monkeypatch.setenv("PATH", clients.real_path() if real else clients.with_node(os.environ)["PATH"])
    with emulate(SCRIPT, real=real):
        done = subprocess.run(argv, cwd=tmp_path, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=140)
        assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == {
        "allow": [THOUGHT, "allow_once edit", "tool completed", WRITTEN, "end_turn"],
        "reject": ["reject_once execute", "tool failed", "cancelled"],
        "cancel": [WAITING, "cancelled"],
        "load": [
            *("user_message_chunk: allow", THOUGHT, "tool completed", WRITTEN),
            *("user_message_chunk: reject", "tool failed"),
            *("user_message_chunk: cancel", WAITING),
        ],
        "again": ["agent_message_chunk: Resumed.", "end_turn"],
        "/review the parser": ["agent_message_chunk: Reviewed.", "end_turn"],
        "left": [],
    }
    assert (tmp_path / "a.txt").read_text() == "one\n"
