"""`opencode acp`, in what the conform scenarios cannot show."""

import json

import pytest

from tests import wire
from tests.dialects.opencode.driving import opencode, run

INITIALIZE = json.dumps({"jsonrpc": "2.0", "id": "last", "method": "initialize", "params": {"protocolVersion": 1}})


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("{", None),
        ("[]", None),
        ('{"id": [], "result": {}}', None),
        ('{"method": "session/cancel", "params": 3}', None),
        ('{"id": 1, "method": ["a"]}', -32601),
        ('{"id": 1, "method": "session/new"}', -32602),
        ('{"id": 1, "method": "session/new", "params": {"cwd": ".", "mcpServers": [{"name": "a", "env": 1}]}}', -32602),
        ('{"id": 1, "method": "session/prompt", "params": {"sessionId": "a", "prompt": [{"type": "text"}]}}', -32602),
    ],
)
def test_a_bad_message_is_a_violation_and_the_next_is_answered(agentemu, line, code):
    agentemu.expect("violation")
    done = opencode("acp", stdin=f"{line}\n{INITIALIZE}\n")
    *before, last = map(json.loads, done.stdout.splitlines())
    assert [frame["error"]["code"] for frame in before] == ([code] if code else [])
    assert (last["id"], done.returncode) == ("last", 0)


@pytest.mark.parametrize("response", [{"result": {"outcome": {"outcome": "cancelled"}}}, {"result": 3}, {"error": {}}])
def test_any_answer_but_a_grant_rejects_the_call(agentemu, monkeypatch, work, response):
    monkeypatch.setenv("OPENCODE_PERMISSION", '{"bash": "ask"}')
    agentemu.script({"turns": [{"steps": [{"shell": "touch made"}]}]})
    with wire.Conversation("opencode") as talk:
        talk.open().prompt("go")
        asked = talk.until(lambda frame: frame.get("method") == "session/request_permission")[-1]
        talk.send({"jsonrpc": "2.0", "id": asked["id"], **response})
        assert talk.until(talk.ends_turn)[-1]["result"]["stopReason"] == "end_turn"
    assert not (work / "made").exists()


def test_a_session_of_run_is_loaded_and_its_turns_go_on_counting(agentemu, work):
    agentemu.script({"turns": [{"reply": "first"}, {"when": {"turn": 2}, "reply": "second"}]})
    session = run()[0]["sessionID"]
    with wire.Conversation("opencode") as talk:
        talk.session = session
        talk.call("session/load", {"sessionId": session, "cwd": str(work), "mcpServers": []})
        assert wire.said(talk.until(talk.ends_turn)) == ["first"]
        talk.prompt("go on")
        assert wire.said(talk.until(talk.ends_turn)) == ["second"]


def test_logged_out_a_prompt_asks_for_authentication(agentemu):
    agentemu.script({"clis": {"opencode": {"logged_in": False}}})
    with wire.Conversation("opencode") as talk:
        talk.open().prompt("go")
        assert talk.until(talk.ends_turn)[-1]["error"]["code"] == -32000


def test_a_patch_is_asked_about_with_its_file_and_its_diff(agentemu, work):
    (work / "opencode.json").write_text('{"model": "openai/gpt-5", "permission": {"edit": "ask"}}')
    (work / "a.txt").write_text("one\n")
    agentemu.script({"turns": [{"steps": [{"edit": {"path": "a.txt", "old": "one", "new": "two"}}]}]})
    with wire.Conversation("opencode") as talk:
        talk.open().prompt("go")
        call = talk.until(lambda frame: frame.get("method") == "session/request_permission")[-1]["params"]["toolCall"]
    path = str(work / "a.txt")
    assert (call["rawInput"]["files"][0]["type"], call["locations"]) == ("update", [{"path": path}])
    assert call["content"] == [{"type": "diff", "path": path, "oldText": "one\n", "newText": "two\n"}]


def test_parallel_calls_are_asked_about_one_at_a_time(agentemu, monkeypatch, work):
    monkeypatch.setenv("OPENCODE_PERMISSION", '{"bash": "ask"}')
    agentemu.script({"turns": [{"steps": [{"parallel": [{"shell": "touch a"}, {"shell": "touch b"}]}]}]})
    with wire.Conversation("opencode") as talk:
        talk.open().prompt("go")
        for _ in range(2):
            asked = talk.until(lambda frame: frame.get("method") == "session/request_permission")[-1]
            talk.call("session/list", {})
            between = talk.until(lambda frame: "sessions" in frame.get("result", ()))
            assert "session/request_permission" not in [frame.get("method") for frame in between]
            granted = {"outcome": {"outcome": "selected", "optionId": "once"}}
            talk.send({"jsonrpc": "2.0", "id": asked["id"], "result": granted})
        talk.until(lambda frame: "stopReason" in frame.get("result", ()))
    assert ((work / "a").exists(), (work / "b").exists()) == (True, True)
