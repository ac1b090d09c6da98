"""pi's own RPC client and the npm package pi-acp, unmodified, and the examples in docs/pi.md."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest

from tests import clients
from tests.wire import Conversation, said


def output(argv, folder):
    env = clients.with_node(os.environ)
    done = subprocess.run(
        argv, cwd=folder, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=150
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


class Editor(Conversation):
    """An Agent Client Protocol client of pi-acp."""

    def __init__(self, folder):
        # pi-acp keeps a file in HOME, and asks npm for pi's latest version: this npm does not reach the registry.
        stubs = folder / "stubs"
        stubs.mkdir(exist_ok=True)
        (stubs / "npm").write_text("#!/bin/sh\nexit 1\n")
        (stubs / "npm").chmod(0o755)
        env = clients.with_node(os.environ)
        env |= {"HOME": str(folder), "PATH": os.pathsep.join([str(stubs), env["PATH"]])}
        super().__init__("opencode", clients.npm("pi-acp"), cwd=folder, env=env)  # whose two-way mode is this protocol


def test_the_rpc_client_steers_aborts_and_forks(agentemu, tmp_path):
    turns = [
        {"steps": [{"shell": "touch built"}, {"say": "Built."}], "usage": {"input": 1200, "output": 300}},
        {"steps": [{"say": "Waiting."}, {"wait": "steer"}]},
        {"when": {"prompt": "left"}, "reply": "Turned left."},
        {"steps": [{"say": "Sleeping."}, {"sleep": 600}]},
    ]
    agentemu.script({"turns": turns})
    program = clients.node_program(Path(__file__).with_name("rpc-client.mjs"), tmp_path)
    assert json.loads(output([*program, agentemu.path("pi", node=True)], tmp_path)) == {
        "tools": ["bash"],
        "tokens": 1500,
        "steered": "Turned left.",
        "aborted": True,
        "fork": {"text": "wait", "cancelled": False},
        "roles": ["system", "user", "assistant", "toolResult", "assistant"],
        "bash": "built\n",
        "refused": "Model not found: nope/x",
    }


def test_pi_acp_shows_an_edit_cancels_and_loads_the_session_again(agentemu, tmp_path):
    (tmp_path / "a.txt").write_text("one\n")
    editing = [{"edit": {"path": "a.txt", "old": "one", "new": "two"}}, {"say": "Edited."}]
    turns = [
        {"steps": editing},
        {"steps": [{"say": "Sleeping."}, {"sleep": 600}]},
        {"when": {"turn": 3}, "reply": "Back."},
    ]
    agentemu.script({"turns": turns})
    with Editor(tmp_path) as editor:
        seen = editor.open().turn("edit it")
        updates = [frame["params"]["update"] for frame in seen if "params" in frame]
        assert [update["status"] for update in updates if "toolCallId" in update][-1] == "completed"
        assert (said(seen)[-1], seen[-1]["result"]["stopReason"]) == ("Edited.", "end_turn")
        editor.prompt("sleep")
        editor.until(lambda frame: said([frame]) == ["Sleeping."])
        editor.send({"jsonrpc": "2.0", "method": "session/cancel", "params": {"sessionId": editor.session}})
        assert editor.until(editor.ends_turn)[-1]["result"]["stopReason"] == "cancelled"
        editor.finish()
    assert (tmp_path / "a.txt").read_text() == "two\n"
    with Editor(tmp_path) as later:
        later.request("initialize", {"protocolVersion": 1, "clientCapabilities": {}})
        later.session = editor.session
        later.call("session/load", {"sessionId": later.session, "cwd": later.cwd, "mcpServers": []})
        assert "Edited." in said(later.until(later.ends_turn))
        assert said(later.turn("again"))[-1] == "Back."
        later.finish()


@pytest.mark.parametrize("example", [0, 1])
def test_the_examples_in_the_manual(tmp_path, example):
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", (clients.ROOT / "docs/pi.md").read_text(), re.DOTALL))
    (tmp_path / "client.mjs").write_text(blocks["js"])
    (tmp_path / "work").mkdir()
    clients.node_program(tmp_path / "client.mjs", tmp_path / "work")
    (tmp_path / "work/script.yaml").write_text(blocks["yaml"])
    assert output(blocks["sh"].splitlines()[example].split(), tmp_path / "work") == "Hello to you.\n"
