"""The surface table against the real CLI's own descriptions, and the notices that it leads to."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest

from emulators.dialects.claude import surface
from emulators.dialects.claude.rpc import methods
from emulators.dialects.claude.settings_check import SettingsReport
from tests import clients

#: These are answered, with a notice that the answer has less than the real CLI's.
PARTLY_ANSWERED = {"export_conversation", "get_context_usage", "get_memory_dialog", "get_status"}


def declarations(name="sdk.d.ts"):
    modules = Path(clients.npm("ccusage")).parent.parent
    return re.sub(r"(?s)/\*\*.*?\*/", "", (modules / "@anthropic-ai/claude-agent-sdk" / name).read_text())


def body(text, name, indent=""):
    """What is between the braces of this type, or of this member."""
    return re.search(rf"(?s)\b{name}\??(?: =|:)? \{{\n(.*?)\n{indent}\}}", text)[1]


def members(text, indent="    "):
    found = set(re.findall(rf"(?m)^{indent}([\w$]+)\??:", text))
    assert found
    return found


def unlisted(names, section, prefix=""):
    listed = [name.removeprefix(prefix) for name in section.names if name.startswith(prefix)]
    return set(names) - {re.split("[.=]", name)[0] for name in listed}


def test_the_table_has_every_flag_and_subcommand_of_the_help(tmp_path):
    env = {"HOME": str(tmp_path), "PATH": clients.real_path()}
    options, commands = subprocess.check_output([clients.real("claude"), "--help"], env=env, text=True).split(
        "\nCommands:\n"
    )
    flags = [name for line in re.findall(r"(?m)^  (-[\w-]+(?:, -[\w-]+)*)", options) for name in line.split(", ")]
    subcommands = [name for line in re.findall(r"(?m)^  ([\w|-]+)", commands) for name in line.split("|")]
    assert {"--print", "--worktree", "mcp", "upgrade"} <= {*flags, *subcommands}
    assert not unlisted(flags, surface.FLAGS) | unlisted(subcommands, surface.SUBCOMMANDS)


def test_the_table_has_every_setting_and_field_of_the_sdk():
    types = declarations()
    settings = body(types, "interface Settings")
    assert not unlisted(members(settings), surface.SETTINGS)
    assert not unlisted(members(body(settings, "permissions", "    "), " " * 8), surface.SETTINGS, "permissions.")
    assert not unlisted(members(body(types, "type SDKControlInitializeRequest")), surface.INITIALIZE_FIELDS)
    assert not unlisted(members(body(types, "type AgentDefinition")), surface.AGENT_FIELDS)
    assert not unlisted(members(body(types, "type SDKUserMessage")), surface.MESSAGE_FIELDS)
    for kind in ("Stdio", "Http", "SSE", "Sdk"):
        assert not unlisted(members(body(types, f"type Mcp{kind}ServerConfig")), surface.SERVER_FIELDS)


def test_the_table_has_every_request_and_tool_of_the_sdk():
    types = declarations()
    requests = re.search(r"type SDKControlRequestInner = (.*?);", types)[1].split(" | ")
    subtypes = {re.search(r"subtype: '(\w+)'", body(types, f"type {name}"))[1] for name in requests}
    subtypes |= set(re.findall(r'request\(\{subtype:"(\w+)"', declarations("sdk.mjs")))
    assert not unlisted(unlisted(subtypes, surface.REQUESTS), surface.REQUESTS_TO_CLIENT)
    tools = re.findall(r"(?m)^export interface (?:File)?(\w+)Input ", declarations("sdk-tools.d.ts"))
    assert unlisted(tools, surface.TOOLS) == {"Mcp"}


def test_a_settings_file_is_dropped_when_the_sdk_drops_it(tmp_path):
    """The SDK's `resolveSettings` is the CLI's own loader."""
    keys = sorted(members(body(declarations(), "interface Settings")) - {"hooks"})
    cases = [{"probe": 1, key: value} for key in keys for value in (None, "a b", [1])]
    program = clients.node_program(Path(__file__).with_name("resolve_settings.mjs"), tmp_path)
    env = {"HOME": str(tmp_path), "PATH": os.environ["PATH"]}
    loaded = subprocess.check_output(program, input=json.dumps(cases), env=env, cwd=tmp_path, text=True)
    expected = dict(zip(map(json.dumps, cases), json.loads(loaded), strict=True))
    assert {json.dumps(case): "probe" in SettingsReport().check(dict(case), "file") for case in cases} == expected


def test_the_requests_that_the_table_promises_are_served():
    promised = {name for name, support in surface.REQUESTS.names.items() if support != "not emulated"}
    assert promised == set(methods.METHODS) - PARTLY_ANSWERED


def notices(agentemu):
    return {(it.details["what"], os.path.basename(it.details["where"])) for it in agentemu.unemulated}


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content))


def test_an_ordinary_project_has_no_notice(agentemu, claude):
    agentemu.script({"default": {"steps": [{"shell": "echo hi"}, {"say": "done"}]}})
    settings = {
        "$schema": "https://json.schemastore.org/claude-code-settings.json",
        "_comment": "Ours.",
        "model": "sonnet",
        "env": {"NODE_ENV": "test", "CLAUDE_FLOW_MODE": "1", "DISABLE_TELEMETRY": "1"},
        "permissions": {"allow": ["Read"], "deny": [], "defaultMode": "acceptEdits"},
        "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true", "timeout": 5}]}]},
        "statusLine": {"type": "command", "command": "true"},
        "sandbox": {"enabled": False, "excludedCommands": ["docker"]},
        "enableAllProjectMcpServers": True,
    }
    write(claude.folder / ".claude/settings.json", settings)
    write(claude.folder / ".claude/agents/unused.md", "---\nname: unused\ndescription: Unused.\nmemory: user\n---\n")
    write(claude.folder / "CLAUDE.md", "Be careful.")
    claude.frames("--thinking", "adaptive")
    assert notices(agentemu) == set()


def test_what_is_dropped_gets_a_notice_that_says_where(agentemu, claude):
    settings = {"sandbox": {"enabled": True}, "novelty": 1, "env": {"MAX_MCP_OUTPUT_TOKENS": 1}, "agent": "own"}
    write(claude.folder / ".claude/settings.json", settings)
    write(claude.folder / ".claude/agents/own.md", "---\nname: own\ndescription: Own.\nmemory: user\n---\n")
    write(claude.folder / ".claude/workflows/ship.js", "")
    write(claude.folder / ".mcp.json", {"mcpServers": {"local": {"command": "true", "headersHelper": "true"}}})
    requests = [{"subtype": "initialize", "toolAliases": {"Bash": "Read"}}, {"subtype": "get_status"}]
    lines = [{"type": "control_request", "request_id": "a", "request": request} for request in requests]
    claude.feed(lines, "--brief", "--settings", {"permissions": {"novelty": True}})
    claude.frames("--setting-sources", "", env=os.environ | {"CLAUDE_CODE_NOVELTY": "1"})
    assert notices(agentemu) == {
        ("flag --brief", "--brief"),
        ("setting sandbox.enabled=true", "settings.json"),
        ("setting novelty", "settings.json"),
        ("setting permissions.novelty", "--settings"),
        ("environment variable MAX_MCP_OUTPUT_TOKENS", "settings.json"),
        ("environment variable CLAUDE_CODE_NOVELTY", "the environment"),
        ("agent field memory", "own.md"),
        ("file .claude/workflows", "workflows"),
        ("MCP server field headersHelper", ".mcp.json"),
        ("initialize field toolAliases", "initialize"),
        ("control request get_status", "get_status"),
    }


@pytest.mark.parametrize("then", [[], [{"shell": "echo hi"}]])
def test_settings_that_change_before_a_call_get_a_notice(agentemu, claude, then):
    change = {"shell": 'mkdir .claude; echo \'{"model": "haiku"}\' > .claude/settings.json'}
    agentemu.script({"default": {"steps": [change, *then, {"say": "done"}]}})
    claude.frames("--dangerously-skip-permissions", env=os.environ | {"IS_SANDBOX": "1"})
    assert notices(agentemu) == ({("reloading of a changed settings file", "settings.json")} if then else set())
