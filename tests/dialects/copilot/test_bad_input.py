"""What a client or a file can get wrong."""

import json
import os
from pathlib import Path

import pytest

from emulators.protocols import framing

SERVER = ("--headless", "--stdio")


def answers(copilot, *requests):
    frames = (
        {"jsonrpc": "2.0", "id": at, "method": name, "params": given} for at, (name, given) in enumerate(requests)
    )
    done = copilot(*SERVER, stdin=b"".join(map(framing.render, frames)))
    assert (done.returncode, done.stderr) == (0, b"")
    found = [json.loads(body) for batch in framing.batches([done.stdout]) for body in batch]
    return [frame.get("error", {}).get("message") for frame in found if "id" in frame]


@pytest.mark.parametrize("words", [["login"], ["-i", "go"], ["--headless"], ["--acp", "--port", "0"]])
def test_a_mode_that_is_not_emulated_says_so(agentemu, copilot, words):
    done = copilot(*words)
    assert done.returncode == 2 and b"is not emulated" in done.stderr
    agentemu.allow("error")


def test_lines_in_place_of_framed_messages_end_the_server(agentemu, copilot):
    done = copilot(*SERVER, stdin=b'{"id": 1, "method": "ping"}\n')
    assert done.returncode == 1 and b"Content-Length" in done.stderr
    agentemu.allow("error")


def test_a_wrong_request_gets_an_error_and_the_server_goes_on(agentemu, copilot):
    errors = answers(
        copilot,
        ("session.create", {"sessionId": "../out"}),
        ("session.create", {"workingDirectory": "absent"}),
        ("session.create", {"tools": [1]}),
        ("session.send", {"sessionId": "absent", "prompt": "go"}),
        ("ping", []),
        ("session.delete", {"sessionId": ".."}),
        ("ping", None),
    )
    assert [bool(error) for error in errors] == [True] * 5 + [False] * 2
    assert os.path.isdir(os.environ["COPILOT_HOME"])
    agentemu.expect("violation")


@pytest.mark.parametrize("hooks", ["{", '{"hooks": 1}', '{"hooks": {"preToolUse": [1, {"bash": 2}]}}'])
def test_a_broken_hook_file_gets_a_notice(agentemu, copilot, hooks):
    Path(".github/hooks").mkdir(parents=True)
    Path(".github/hooks/a.json").write_text(hooks)
    assert copilot("-sp", "go", "--trust-folder").stdout == b"ok\n\n"
    assert "a.json" in str(agentemu.unemulated[0])


def test_a_damaged_session_is_resumed(copilot):
    copilot("-p", "one", "--name", "a: 'b'")
    (path,) = Path(os.environ["COPILOT_HOME"]).glob("session-state/*/events.jsonl")
    path.write_text(path.read_text() + '[]\n{"type": "session.usage_record", "data": {"usage": 1}}\n{"type": "cut')
    done = copilot("-p", "two", "--resume", "A: 'B'")
    assert done.stdout == b"ok\n\n" and path.parent.name.encode() in done.stderr


def test_a_call_with_wrong_input_fails(agentemu, copilot):
    calls = [("bash", {"command": 1}), ("view", {"path": "a\0"}), ("edit", {"path": "."}), ("task", {}), ("skill", {})]
    steps = [{"tool": {"name": name, "input": given}, "expect": "failed"} for name, given in calls]
    agentemu.script({"default": {"steps": steps}})
    assert copilot("-p", "go", "--yolo").stdout.count("✗".encode()) == len(calls)
