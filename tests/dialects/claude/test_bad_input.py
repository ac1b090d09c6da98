"""Whatever a client, a hook, a settings file or a script's tool step gives it, claude neither crashes nor hangs."""

import json
import shlex
from pathlib import Path

import pytest

from emulators.dialects.claude import validation
from emulators.dialects.claude.rpc import methods
from tests import wire

GO = {"type": "user", "message": {"role": "user", "content": "go"}}
ODD = [None, 3, -1.5, "", "a\0b", [], [[3]], {"a": None}, {"a": {"type": 3, "command": [], "model": 3}}]
ID = "0a1b2c3d-0000-4000-8000-000000000001"


def violations(agentemu):
    return [event["message"] for event in agentemu.events if event["event"] == "violation"]


@pytest.mark.parametrize(
    ("line", "status"),
    [
        (b"{nope", 1),
        (b"\xff\xfe", 1),
        (b"null", 1),
        (b"[" * 100_000, 1),
        ({"type": "user", "message": "hi"}, 1),
        ({"type": "control_request", "request": 3}, 1),
        ([], 0),
        ({"type": "user", "message": {"role": "user"}}, 0),
        ({"type": "control_response", "response": []}, 0),
        ({"type": "control_request", "request": {"subtype": ["interrupt"]}}, 0),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_protocol_violation_is_journalled_and_ends_the_process_where_the_real_one_does(
    agentemu, claude, line, status
):
    agentemu.expect("violation")
    assert claude.feed([line, GO]).returncode == status
    assert (len(violations(agentemu)), agentemu.prompts) == (1, [] if status else ["go"])


def test_what_a_correct_client_may_send_is_no_violation(agentemu, claude):
    late = {"type": "control_response", "response": {"subtype": "success", "request_id": "gone"}}
    unemulated = {"type": "control_request", "request_id": "a", "request": {"subtype": "ui_render"}}
    picture = {
        "type": "user",
        "message": {"role": "user", "content": [{"type": "image"}, {"type": "text", "text": "go"}]},
    }
    frames = wire.frames(claude.feed([b"", {"type": "keep_alive"}, late, unemulated, picture]).stdout)
    assert "not emulated" in frames[0]["response"]["error"]
    assert (violations(agentemu), agentemu.prompts) == ([], ["go"])


@pytest.mark.parametrize("odd", ODD, ids=repr)
def test_every_control_request_is_answered(agentemu, claude, odd):
    agentemu.allow("violation")
    keys = "hooks agents systemPrompt jsonSchema model mode settings servers serverName title path directory query tool"
    keys += " source add_plugins max_bytes mtime uri message server_name user_message_id message_uuid send_now"
    lines = [
        {
            "type": "control_request",
            "request_id": subtype,
            "request": {"subtype": subtype, **dict.fromkeys(keys.split(), odd)},
        }
        for subtype in methods.METHODS
        if subtype != "end_session"
    ]
    frames = wire.frames(claude.feed([*lines, GO | {"uuid": odd}]).stdout)
    answered = [frame["response"]["request_id"] for frame in frames if frame["type"] == "control_response"]
    assert sorted(answered) == sorted(line["request_id"] for line in lines)
    assert agentemu.prompts == ["go"]


@pytest.mark.parametrize("odd", ODD, ids=repr)
def test_every_tool_call_gets_a_result(agentemu, claude, odd):
    steps = [{"answer": odd}]
    for name, schema in validation.TOOL_INPUTS.items():
        fitting = dict.fromkeys(schema["required"], "x")
        steps += [{"tool": {"name": name, "input": fitting | {key: odd}}} for key in schema["properties"]]
    agentemu.script({"turns": [{"steps": steps}]})
    offered = ",".join(validation.TOOL_INPUTS)
    schema = {"type": "object", "required": ["absent"]}
    words = ["--tools", offered, "--permission-mode", "acceptEdits", "--json-schema", schema]
    assert len(claude.results(*words, "--disallowedTools", "Edit(a/**),Bash(b *)")) == len(steps)


@pytest.mark.parametrize("odd", ODD, ids=repr)
def test_invalid_settings_and_hook_outputs_are_ignored(agentemu, claude, odd):
    agentemu.script({"default": {"steps": [{"shell": "touch a"}, {"say": "done"}]}})
    keys = ("decision", "reason", "permissionDecision", "updatedInput", "systemMessage", "continue")
    output = dict.fromkeys(keys, odd) | {"hookSpecificOutput": dict.fromkeys(keys, odd)}
    hooks = [{"type": "command", "command": f"printf %s {shlex.quote(json.dumps(output))}"}]
    handlers = [odd, *({"type": "command", "command": "true", key: odd} for key in ("command", "args", "if", "shell"))]
    handlers.append({"type": "command", "command": odd, "args": [odd]})
    settings = dict.fromkeys(("env", "model", "effortLevel", "mcpServers"), odd) | {
        "permissions": dict.fromkeys(("allow", "deny", "ask", "defaultMode", "additionalDirectories"), odd),
        "hooks": {"Stop": odd, "UserPromptSubmit": [odd, {"hooks": handlers}]}
        | dict.fromkeys(("PreToolUse", "PermissionRequest"), ({"hooks": hooks},)),
    }
    (claude.folder / ".mcp.json").write_text(json.dumps(settings))
    assert claude.frames("--settings", settings)[-1]["result"] == "done"


def test_a_broken_settings_file_is_named_and_left_out(claude):
    (claude.folder / ".claude").mkdir()
    (claude.folder / ".claude/settings.json").write_bytes(b"{\xff")
    done = claude.run("-p", "go")
    assert (done.returncode, done.stdout) == (0, b"ok\n")
    assert b".claude/settings.json: Invalid or malformed JSON" in done.stderr


def test_a_session_file_with_torn_and_odd_rows_is_resumed(agentemu, claude):
    claude.frames("--session-id", ID)
    (path,) = Path(agentemu.env["CLAUDE_CONFIG_DIR"]).glob("projects/*/*.jsonl")
    rows = [{"type": "cost-state", "modelUsage": odd, "message": odd} for odd in ODD]
    path.write_text(path.read_text() + "\n".join(map(json.dumps, rows)) + '\n{"type": "us')
    assert claude.frames("--resume", ID)[-1]["result"] == "ok"
    assert [event["turn"] for event in agentemu.events if event["event"] == "prompt"] == [1, 2]


def test_a_search_takes_braces_passes_over_binaries_and_refuses_a_huge_pattern(agentemu, claude):
    for name, text in {"a.ts": "hit", "b.tsx": "hit\0", "c.js": "hit"}.items():
        (claude.folder / name).write_text(text)
    inputs = [{"pattern": "hit", "glob": "*.{ts,tsx}"}, {"pattern": "a{99999999999999999999}"}]
    agentemu.script({"turns": [{"steps": [{"tool": {"name": "Grep", "input": given}} for given in inputs]}]})
    found, refused = (block["content"] for block in claude.results("--tools", "Grep"))
    assert found == "Found 1 file\na.ts"
    assert refused.startswith("Search failed")
    assert refused.splitlines()[1].startswith("rg: regex parse error")
