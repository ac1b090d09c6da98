"""The routes under `/api`, in what the conform scenarios cannot show."""

import json

import pytest

from tests.dialects.opencode.driving import until

ENDED = "session.next.step.ended"


def new(server):
    return f"/api/session/{server.call('POST /api/session', {})['data']['id']}"


def say(server, session, text, **more):
    return server.call(f"POST {session}/prompt", {"prompt": {"text": text}, **more})["data"]


def history(server, session):
    messages = server.call(f"GET {session}/context")["data"]
    return [message.get("text") or message["content"][-1].get("text") for message in messages]


def test_a_prompt_steers_or_waits_for_the_turns_end(serve):
    steered = {"steps": [{"say": "first"}, {"wait": "steer"}]}
    server = serve(steered, {"when": {"prompt": "now"}, "reply": "second"}, {"when": {"turn": 3}, "reply": "third"})
    session, stream = new(server), server.listen("/api/event")
    say(server, session, "start")
    until(stream, "session.next.text.ended")
    say(server, session, "later", delivery="queue")
    say(server, session, "now")
    for _ in range(3):
        until(stream, ENDED)
    assert history(server, session) == ["start", "first", "now", "second", "later", "third"]


def test_another_process_goes_on_with_the_messages_and_their_numbers(serve):
    turns = {"when": {"turn": 1}, "reply": "one"}, {"when": {"turn": 2, "resumed": True}, "reply": "two"}
    server = serve(*turns)
    session = new(server)
    say(server, session, "a")
    number = until(server.open(f"GET {session}/event"), ENDED)[-1]["durable"]["seq"]
    later = type(server)(["--port", "0"], {})
    try:
        assert say(later, session, "b")["admittedSeq"] == number + 1
        assert until(later.open(f"GET {session}/event?after={number}"), ENDED)[-2]["data"]["text"] == "two"
        assert history(later, session) == ["a", "one", "b", "two"]
    finally:
        later.stop()


def test_a_prompt_is_acknowledged_though_its_turn_exits_at_once(serve, agentemu):
    server = serve({"steps": [{"exit": 3}]})
    text = "x" * 8_000_000  # the answer repeats it, and so cannot be sent before it is read
    answer = server.open(f"POST {new(server)}/prompt", {"prompt": {"text": text}})
    agentemu.wait_for("fault")
    assert len(json.load(answer)["data"]["prompt"]["text"]) == len(text)
    assert server.process.wait() == 3


def test_a_rule_from_a_variable_does_not_hold_and_a_relative_path_may_not_leave(serve, work):
    outside = {"tool": {"name": "write", "input": {"path": "../out", "content": ""}}, "expect": "failed"}
    server = serve({"steps": [{"shell": "touch a"}, outside, {"say": "done"}]}, OPENCODE_PERMISSION='{"bash": "deny"}')
    session = new(server)
    say(server, session, "go")
    until(server.open(f"GET {session}/event"), "session.next.text.ended")
    assert ((work / "a").exists(), (work.parent / "out").exists()) == (True, False)


def test_a_client_may_ask_the_rules_and_forget_what_it_has_allowed(serve, work):
    (work / "opencode.json").write_text('{"permission": {"deploy": "ask"}}')
    server = serve()
    session = new(server)

    def ask():
        return server.call(f"POST {session}/permission", {"action": "deploy", "resources": ["a"], "save": ["*"]})[
            "data"
        ]

    first, _ = ask(), ask()
    server.call(f"POST {session}/permission/{first['id']}/reply", {"reply": "always"})
    assert (first["effect"], server.call(f"GET {session}/permission")["data"], ask()["effect"]) == ("ask", [], "allow")
    server.call(f"DELETE /api/permission/saved/{server.call('GET /api/permission/saved')['data'][0]['id']}")
    assert ask()["effect"] == "ask"


@pytest.mark.parametrize(
    ("path", "key", "name"),
    [
        ("agent", "id", "plan"),
        ("command", "name", "greet"),
        ("skill", "name", "tidy"),
        ("model", "id", "claude-haiku-4-5"),
    ],
)
def test_a_directory_is_described(serve, work, path, key, name):
    (work / "opencode.json").write_text('{"command": {"greet": {"template": "Hi"}}}')
    (work / ".opencode/skills/tidy").mkdir(parents=True)
    (work / ".opencode/skills/tidy/SKILL.md").write_text("---\nname: tidy\n---\nSort it.")
    assert name in [one[key] for one in serve().call(f"GET /api/{path}")["data"]]
