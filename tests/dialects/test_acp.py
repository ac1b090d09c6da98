"""What every ACP agent does alike."""

import os
import shutil
import subprocess

import pytest

from tests import wire

ARGUMENTS = {cli: wire.TWO_WAY[cli] for cli in wire.ACP} | {"qwen": ["--acp"]}


@pytest.fixture(params=ARGUMENTS)
def agentemu_cli(request, monkeypatch):
    monkeypatch.setattr(wire, "ACP", tuple(ARGUMENTS))
    monkeypatch.setattr(wire, "TWO_WAY", ARGUMENTS)
    return request.param


def test_a_fatal_error_answers_the_open_prompt(agentemu, agentemu_cli, tmp_path):
    env = os.environ | {"AGENTEMU_STATE": str(tmp_path / "state")}
    with wire.Conversation(agentemu_cli, cwd=tmp_path, env=env, stderr=subprocess.DEVNULL) as talk:
        talk.open()
        shutil.rmtree(tmp_path / "state")
        talk.call("session/prompt", {"sessionId": talk.session, "prompt": [{"type": "text", "text": "hi"}]})
        assert "agentemu: " in str(talk.until(talk.ends_turn)[-1]["error"])
        assert talk.process.wait() == 1


def test_a_server_beyond_loopback_gets_a_notice(agentemu, agentemu_cli, tmp_path):
    agentemu.script({"default": {"reply": "Done."}})
    agentemu.allow("unemulated")
    server = {"type": "http", "name": "remote", "url": "https://mcp.invalid/", "headers": []}
    with wire.Conversation(agentemu_cli, cwd=tmp_path) as talk:
        talk.request("initialize", {"protocolVersion": 1, "clientCapabilities": {}})
        session = talk.request("session/new", {"cwd": str(tmp_path), "mcpServers": [server]})["sessionId"]
        talk.request("session/prompt", {"sessionId": session, "prompt": [{"type": "text", "text": "hi"}]})
        assert talk.finish() == 0
    [notice] = [event for event in agentemu.events if event["event"] == "unemulated"]
    assert "MCP server" in notice["what"]
    assert notice["where"].endswith("remote")
