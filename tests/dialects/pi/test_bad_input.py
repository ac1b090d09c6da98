"""Whatever a client sends, and whatever its files hold, pi answers and goes on."""

import json
from pathlib import Path

import pytest

from emulators.dialects.pi.rpc.methods import METHODS
from tests.dialects.pi.driving import Rpc, pi, write_in_home
from tests.wire import said

FIELDS = (
    "id message images streamingBehavior provider modelId level mode enabled name since entryId sessionPath "
    "parentSession outputPath command excludeFromContext"
)
ODD = [None, True, 5, "", "\0", "\ud800", [], [5, {}], {"a": {}}]


@pytest.mark.parametrize("value", ODD, ids=ascii)
def test_every_command_is_answered_whatever_its_fields_contain(agentemu, value):
    agentemu.allow("violation")
    with Rpc() as client:
        client.turn("first")
        for kind in ("prompt", "bash", "abort_bash", "abort_retry", "steer", "follow_up", *METHODS):
            client.process.stdin.write(
                json.dumps({"type": kind, **dict.fromkeys(FIELDS.split(), value)}).encode() + b"\n"
            )
            client.process.stdin.flush()
            assert client.until(lambda frame: frame["type"] == "response")[-1]["command"] == kind
        assert said(client.turn("last")) == ["ok"]
        assert client.finish() == 0


@pytest.mark.parametrize(
    ("line", "violation"),
    [
        (b"\xff\xfe", "Failed to parse command"),
        (b"[" * 100_000, "Failed to parse command"),
        (b'{"type": "nope"}', "Unknown command: nope"),
        (b'{"type": ["prompt"]}', "Unknown command"),
        (b'{"type": "prompt", "text": "hello"}', "prompt: `message` must be a string"),
    ],
    ids=["bytes", "nesting", "unknown", "list", "field"],
)
def test_a_protocol_violation_is_refused_and_journalled(agentemu, line, violation):
    agentemu.expect("violation")
    with Rpc() as client:
        client.process.stdin.write(line + b"\n")
        client.process.stdin.flush()
        assert client.until(bool)[0]["success"] is False
    assert agentemu.wait_for("violation")["message"].startswith(violation)


def test_a_prompt_during_a_run_is_refused_but_is_no_violation(agentemu):
    agentemu.script({"turns": [{"steps": [{"sleep": 600}]}]})
    with Rpc() as client:
        client.command("prompt", message="one")
        assert client.command("prompt", message="two")["error"].startswith("Agent is already processing.")
        client.command("abort")


@pytest.mark.parametrize("value", ODD, ids=ascii)
def test_configuration_of_the_wrong_types_is_ignored(agentemu, value):
    keys = "retry compaction defaultTools enabledModels defaultModel defaultThinkingLevel extensions skills prompts"
    write_in_home("settings.json", dict.fromkeys([*keys.split(), "modelThinkingLevels", "steeringMode"], value))
    model = dict.fromkeys(["name", "cost", "input", "contextWindow", "thinkingLevelMap", "compat"], value)
    write_in_home(
        "models.json", {"providers": {"odd": value, "own": {"models": [value, model | {"id": "m"}], "compat": value}}}
    )
    write_in_home(
        "mcp.json", {"mcpServers": {"odd": value, "own": dict.fromkeys(["command", "args", "env", "url"], value)}}
    )
    assert pi("-p", "--model", "own/m", "go").stdout == b"ok\n"
    assert b"own" in pi("--list-models").stdout


def test_a_damaged_session_file_is_resumed(agentemu):
    pi("-p", "--session", "talk.jsonl", "one")
    kinds = ["message", "compaction", "context_edit", "label", "custom_message", "model_change", "session_info"]
    keys = ["targetId", "firstKeptEntryId", "name", "timestamp", "usage", "provider", "label"]
    rows = [
        {"type": kind, "message": {"role": role, "content": value, "usage": value, "sections": value}}
        | dict.fromkeys(keys, value)
        for kind in kinds
        for role in ("user", "assistant", "system")
        for value in ODD
    ]
    with Path("talk.jsonl").open("a") as file:
        file.write("".join(f"{json.dumps(row)}\n" for row in rows) + '{"type": "mess')
    with Rpc() as client:
        assert client.command("switch_session", sessionPath="talk.jsonl")["success"]
        assert all(client.command(kind)["success"] for kind in METHODS if kind.startswith("get_"))
        assert said(client.turn("two")) == ["ok"]
