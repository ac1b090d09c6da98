"""Each CLI with servers that are made with the official MCP SDKs, on stdio and over HTTP."""

import json
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from emulators.real.conform.helpers import full_mcp
from tests import clients, wire

HERE = Path(__file__).parent
NEW, USUAL, OLD = "2026-07-28", "2025-11-25", "2025-06-18"
#: For each CLI: the revisions that it agrees on with the Python server, the request that it answers, and its answer.
EXPECTED = {
    "claude": ([NEW, NEW], "elicit", "cancel"),
    "codex": ([NEW, OLD], "elicit", "decline"),
    "pi": ([USUAL, USUAL], "roots", "1 root"),
    "opencode": ([USUAL, USUAL], "roots", "1 root"),
}


@pytest.fixture(scope="module")
def servers(tmp_path_factory):
    """A command line or a URL, by name."""
    commands = {
        "python": [clients.python(), str(HERE / "server.py")],
        "node": clients.node_program(HERE / "server.mjs", tmp_path_factory.mktemp("node")),
    }
    with ExitStack() as stack:
        found = dict(commands)
        for name, command in commands.items():
            child = stack.enter_context(subprocess.Popen([*command, "http"], stdout=subprocess.PIPE))
            stack.callback(child.kill)
            found[f"{name}web"] = f"http://127.0.0.1:{int(child.stdout.readline())}/mcp"
        yield found


def configure(cli, servers, env):
    """Returns the further arguments for the CLI."""
    usual = {
        name: {"url": given} if isinstance(given, str) else {"command": given[0], "args": given[1:]}
        for name, given in servers.items()
    }
    if cli == "claude":
        typed = {name: one | {"type": "http" if "url" in one else "stdio"} for name, one in usual.items()}
        return ["--mcp-config", json.dumps({"mcpServers": typed}), "--allowedTools", *(f"mcp__{it}" for it in usual)]
    if cli == "codex":
        keys = ((name, *pair) for name, one in usual.items() for pair in (one | {"required": True}).items())
        return [f"-cmcp_servers.{name}.{key}={json.dumps(value)}" for name, key, value in keys]
    if cli == "pi":
        path = Path(env["PI_CODING_AGENT_DIR"], "mcp.json")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps({"mcpServers": {name: one | {"exposure": "direct"} for name, one in usual.items()}}))
        return []
    own = {
        name: {"type": "remote", "url": given} if isinstance(given, str) else {"type": "local", "command": given}
        for name, given in servers.items()
    }
    Path("opencode.json").write_text(json.dumps({"mcp": own}))
    return []


@pytest.mark.parametrize("cli", EXPECTED)
def test_tools_requests_resources_and_a_lost_session(agentemu, servers, cli):
    versions, asking, answer = EXPECTED[cli]
    reader = "ReadMcpResourceTool" if cli == "claude" else "read_mcp_resource"
    calls = [("python", "version"), ("pythonweb", "version"), *((name, asking) for name in servers)]
    steps = [{"server": server, "name": name} for server, name in (*calls, ("nodeweb", "forget"))]
    steps += [{"name": reader, "input": {"server": name, "uri": "note://one"}} for name in servers]
    steps.append({"server": "nodeweb", "name": "forget"})
    agentemu.workspace({})
    agentemu.script({"turns": [{"steps": [*({"tool": step} for step in steps), {"say": "Done."}]}]})
    command = [cli, *wire.ONE_SHOT[cli], *configure(cli, servers, agentemu.env)]
    subprocess.run(command, input=b"go", env=agentemu.env, stdout=subprocess.DEVNULL, check=True, timeout=300)
    outputs = [event["output"] for event in agentemu.events if event["event"] == "result"]
    assert outputs[:7] == [*versions, *[answer] * 4, "forgotten"]
    assert ["A note." in output for output in outputs[7:10]] == [True] * 3
    assert ("Connection closed" if cli == "claude" else "A note.") in outputs[10]
    assert outputs[11:] == ["forgotten"]


@pytest.mark.parametrize("cli", EXPECTED)
def test_whatever_a_server_sends_each_call_ends(agentemu, cli, tmp_path):
    odd = [None, 1, "a", [1], {"a": None}]
    kinds = ("text", "image", "resource", "resource_link")
    keys = ("text", "data", "mimeType", "uri", "resource", "description")
    results = [{"content": [{"type": kind, **dict.fromkeys(keys, one)} for kind in kinds]} for one in odd]
    results += [
        {"content": [{"type": "resource", "resource": dict.fromkeys(("blob", "mimeType"), one)}]} for one in odd
    ]
    results += [dict.fromkeys(("content", "structuredContent", "isError"), one) for one in odd]
    calls = [("give", result) for result in results]
    calls += [("refuse", {"code": one, "message": one}) for one in odd]
    calls += [("ask", {"method": "elicitation/create", "params": {"requestedSchema": one, "mode": one}}) for one in odd]
    steps = [{"tool": {"server": "odd", "name": name, "input": given}} for name, given in calls]
    agentemu.workspace({})
    agentemu.script({"turns": [{"steps": [*steps, {"say": "Done."}]}]})
    server = [sys.executable, full_mcp.__file__, str(tmp_path / "log.jsonl")]
    command = [cli, *wire.ONE_SHOT[cli], *configure(cli, {"odd": server}, agentemu.env)]
    subprocess.run(command, input=b"go", env=agentemu.env, stdout=subprocess.DEVNULL, check=True, timeout=300)
    assert len([event for event in agentemu.events if event["event"] == "result"]) == len(steps)
