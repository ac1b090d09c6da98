"""Parallel calls, compaction and what a project brings, in what the conform scenarios cannot show."""

import pytest

from tests.dialects.opencode.driving import run, saying, states, texts, until

SECRETS = {"parallel": [{"read": "a.env"}, {"read": "b.env"}]}


@pytest.mark.parametrize(("reply", "status"), [("reject", "error"), ("always", "completed")])
def test_one_reply_settles_the_other_requests_of_its_session(serve, work, reply, status):
    for name in ("a.env", "b.env"):
        (work / name).write_text("A=1")
    server = serve({"steps": [SECRETS]})
    session, stream = server.session(), server.listen()
    server.call(f"POST {session}/prompt_async", saying("hello"))
    asked = [until(stream, "permission.asked")[-1]["properties"]["id"] for _ in range(2)]
    server.call(f"POST /permission/{asked[1]}/reply", {"reply": reply})
    replied = [event["properties"] for event in until(stream, "session.idle") if event["type"] == "permission.replied"]
    assert [(one["requestID"], one["reply"]) for one in replied] == [(asked[1], reply), (asked[0], reply)]
    parts = server.call(f"GET {session}/message")[1]["parts"]
    assert [part["state"]["status"] for part in parts if part["type"] == "tool"] == [status, status]


def test_an_abort_ends_every_call_of_the_message(serve):
    server = serve({"steps": [SECRETS]})
    session, stream = server.session(), server.listen()
    server.call(f"POST {session}/prompt_async", saying("hello"))
    for _ in range(2):
        until(stream, "permission.asked")
    server.call(f"POST {session}/abort")
    parts = server.call(f"GET {session}/message")[1]["parts"]
    assert [part["state"]["error"] for part in parts if part["type"] == "tool"] == ["Tool execution aborted"] * 2


def test_edits_of_one_file_take_turns_while_they_wait_for_the_client(serve, work):
    (work / "a.txt").write_text("one two")
    edits = [{"edit": {"path": "a.txt", "old": old, "new": old.upper()}} for old in ("one", "two")]
    server = serve({"steps": [{"parallel": edits}]}, OPENCODE_PERMISSION='{"edit": "ask"}')
    session, stream = server.session(), server.listen()
    server.call(f"POST {session}/prompt_async", saying("hello"))
    for _ in edits:
        asked = until(stream, "permission.asked")[-1]["properties"]
        server.call(f"POST /permission/{asked['id']}/reply", {"reply": "once"})
    until(stream, "session.idle")
    assert (work / "a.txt").read_text() == "ONE TWO"


@pytest.mark.parametrize(("flags", "said"), [([], []), (["--auto"], ["Done."])])
def test_three_equal_calls_are_a_doom_loop(agentemu, flags, said):
    agentemu.script({"turns": [{"steps": [{"parallel": [{"shell": "true"}] * 3}, {"say": "Done."}]}]})
    lines = run(*flags)
    assert (texts(lines), lines[-1]["type"]) == (said, "step_finish" if said else "error")


def test_compact_ends_the_turn_where_compaction_is_off(agentemu):
    agentemu.script({"turns": [{"steps": [{"compact": "So far."}, {"say": "Never."}]}]})
    assert texts(run(OPENCODE_DISABLE_AUTOCOMPACT="1")) == []
    assert any("compaction is off" in event.get("message", "") for event in agentemu.events)


def test_a_built_in_formatter_runs_only_if_the_setting_is_on(agentemu, work):
    write = {"steps": [{"write": {"path": "a.go", "content": "package a"}}], "times": 2}
    agentemu.script({"turns": [write], "commands": [{"run": "gofmt -w *"}]})
    assert states(run())[0]["status"] == "completed"
    assert agentemu.commands == []
    run(OPENCODE_CONFIG_CONTENT={"formatter": True})
    assert [command["argv"] for command in agentemu.commands] == [["gofmt", "-w", str(work / "a.go")]]


def test_a_range_of_lines_is_attached(serve, work):
    (work / "a.txt").write_text("one\ntwo\nthree\n")
    server = serve({"when": {"context": "2: two", "not": {"context": "three"}}, "reply": "Seen."})
    body = saying("hello")
    body["parts"].append({"type": "file", "mime": "text/plain", "url": f"{(work / 'a.txt').as_uri()}?start=2&end=2"})
    assert server.call(f"POST {server.session()}/message", body)["parts"][1]["text"] == "Seen."
