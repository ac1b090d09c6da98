"""Parallel calls, compaction and what a project brings, in what the conform scenarios cannot show."""

import sys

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


PROMPT_SERVER = """
import json, sys
for request in map(json.loads, sys.stdin):
    who = request.get("params", {}).get("arguments", {}).get("who")
    result = {
        "initialize": {"protocolVersion": "2025-11-25", "capabilities": {"prompts": {}}, "serverInfo": {}},
        "prompts/list": {"prompts": [{"name": "greet", "arguments": [{"name": "who"}]}]},
        "prompts/get": {"messages": [{"role": "user", "content": {"type": "text", "text": f"Greet {who}."}}]},
    }.get(request.get("method"))
    if result:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
"""


def test_a_prompt_of_an_mcp_server_is_a_command(agentemu):
    config = {"mcp": {"my.server": {"type": "local", "command": [sys.executable, "-c", PROMPT_SERVER]}}}
    run("--command", "my_server:greet", prompt="Ann", OPENCODE_CONFIG_CONTENT=config)
    assert agentemu.prompts == ["Greet Ann."]


def test_a_subtask_command_takes_one_entry_and_prints_its_reply(agentemu):
    agentemu.script({"turns": [{"when": {"prompt": "Review"}, "reply": "Fine."}]})
    lines = run("--command", "review")
    assert (states(lines)[0]["input"]["command"], texts(lines)) == ("review", ["Fine."])


def test_an_abort_ends_a_subagent_in_the_background_after_the_turn(serve):
    task = {"type": "general", "task": "Wait", "steps": [{"say": "Waiting."}, {"wait": {"file": "never"}}]}
    entry = {"steps": [{"subagent": task, "background": True}]}
    server = serve(entry, OPENCODE_EXPERIMENTAL_BACKGROUND_SUBAGENTS="true")
    session, stream = server.session(), server.listen()
    server.call(f"POST {session}/message", saying("hello"))
    until(stream, "message.part.delta")
    server.call(f"POST {session}/abort")
    aborted = until(stream, "session.error")[-1]["properties"]
    assert [child["id"] for child in server.call(f"GET {session}/children")] == [aborted["sessionID"]]


def test_the_model_goes_on_after_a_summary_that_is_asked_for_as_auto(serve):
    server = serve({"reply": "ok"})
    session = server.session()
    server.call(f"POST {session}/message", saying("hello"))
    server.call(f"POST {session}/summarize", {"providerID": "anthropic", "modelID": "claude-sonnet-4-5", "auto": True})
    *_, summary, prompt, reply = server.call(f"GET {session}/message")
    assert (summary["info"]["summary"], prompt["parts"][0]["metadata"]) == (True, {"compaction_continue": True})
    assert (reply["info"]["parentID"], reply["info"]["finish"]) == (prompt["info"]["id"], "stop")


def test_a_command_has_the_scratch_folder_and_no_path_leads_through_a_file(agentemu, work):
    (work / "a.txt").write_text("one")
    steps = [{"shell": 'cp a.txt "$TMPDIR/opencode/"', "expect": "ok"}, {"read": "a.txt/b", "expect": "failed"}]
    agentemu.script({"turns": [{"steps": steps}]})
    run("go")
    assert agentemu.tools[1].output == f"BadResource: FileSystem.stat ({work}/a.txt/b)"
