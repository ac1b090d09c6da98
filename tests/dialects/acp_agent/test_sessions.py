"""Prompts, sessions, choices and errors on acp-agent."""

import json
import os
import signal
import subprocess
import sys

import pytest

from tests.dialects.acp_agent.driving import updates
from tests.wire import said

HELLO = {"protocolVersion": 1}


def events(agentemu, kind):
    return [event for event in agentemu.events if event["event"] == kind]


def test_a_turn_has_thoughts_text_and_usage(agentemu, start):
    entry = {"steps": [{"think": "hm"}, {"say": "one"}, {"answer": {"n": 1}}], "times": 2}
    agentemu.script({"turns": [entry | {"usage": {"input": 7, "output": 3, "cache_read": 2, "cost": 0.25}}]})
    client = start().initialize().new()
    frames = client.turn("hi")
    assert [update["content"]["text"] for update in updates(frames, "agent_thought_chunk")] == ["hm"]
    assert said(frames) == ["one", '{"n":1}']
    tokens = {"inputTokens": 7, "outputTokens": 3, "cachedReadTokens": 2, "cachedWriteTokens": 0, "totalTokens": 12}
    assert frames[-1]["result"] == {"stopReason": "end_turn", "usage": tokens}
    assert updates(client.turn("hi"), "usage_update")[0]["cost"] == {"amount": 0.5, "currency": "USD"}


def test_every_kind_of_content_block_reaches_the_script(agentemu, start):
    blocks = [
        {"type": "text", "text": "look"},
        {"type": "image", "mimeType": "image/png", "data": "AA=="},
        {"type": "audio", "mimeType": "audio/wav", "data": "AA=="},
        {"type": "resource_link", "name": "a", "uri": "file:///a", "mimeType": None},
        {"type": "resource", "resource": {"uri": "file:///b", "text": "inside"}},
        {"type": "resource", "resource": {"uri": "file:///c", "blob": "AA=="}},
    ]
    client = start().initialize().new()
    client.request("session/prompt", {"sessionId": client.session, "prompt": blocks})
    assert agentemu.prompts == ["look\n[image/png]\n[audio/wav]\nfile:///a\nfile:///b\ninside\nfile:///c"]
    replayed = updates(client.reopen(client.session), "user_message_chunk")
    assert [update["content"]["type"] for update in replayed] == [block["type"] for block in blocks]


def test_paced_pieces_share_a_message_and_are_replayed_as_one(agentemu, start):
    agentemu.script({"pace": 200, "turns": [{"reply": "0123456789" * 3}]})
    client = start().initialize().new()
    frames = client.turn("hi")
    assert said(frames) == ["0123456789"] * 3
    assert len({update["messageId"] for update in updates(frames)}) == 1
    assert said(client.reopen(client.session)) == ["0123456789" * 3]


@pytest.mark.parametrize(
    ("kind", "code", "words"),
    [
        ("auth", -32000, "401"),
        ("rate_limit", -32603, "429"),
        ("overloaded", -32603, "529"),
        ("server", -32603, "500"),
        ("context_length", -32603, "too long"),
        ("model_not_found", -32603, "404"),
    ],
)
def test_a_failure_is_an_error_and_the_session_goes_on(play, kind, code, words):
    client = play({"fail": kind})
    error = client.turn("hi")[-1]["error"]
    assert (error["code"], error["data"]) == (code, {"kind": kind}) and words in error["message"]
    assert said(client.turn("again")) == ["later"]


def test_a_miss_is_an_error(agentemu, start):
    agentemu.script({"turns": []})
    agentemu.expect("miss")
    assert "matches the prompt" in start().initialize().new().turn("hi")[-1]["error"]["message"]


def test_the_clients_choices_reach_when_and_outlast_the_process(agentemu, start):
    when = {"model": "m2", "effort": "high", "read_only": True}
    turns = [{"when": when | {"system": "be brief"}, "reply": "first"}, {"when": when | {"turn": 2}, "reply": "second"}]
    agentemu.script({"clis": {"acp-agent": {"models": ["m1", "m2"]}}, "turns": turns})
    client = (
        start().initialize().new(systemPrompt={"mode": "append", "content": [{"type": "text", "text": "be brief"}]})
    )
    assert [option["currentValue"] for option in client.opened["configOptions"]] == ["default", "m1", "medium"]
    client.choose("model", "m2")
    client.call("session/set_mode", {"sessionId": client.session, "modeId": "read-only"})
    assert updates(client.until(client.ends_turn))[0]["currentModeId"] == "read-only"
    chosen = client.choose("effort", "high")["configOptions"]
    assert [option["currentValue"] for option in chosen] == ["read-only", "m2", "high"]
    assert client.error("session/set_model", {"sessionId": client.session, "modelId": "m3"})["code"] == -32602
    assert said(client.turn("hi")) == ["first"]
    second = start().initialize()
    assert second.reopen(client.session)[-1]["result"]["modes"]["currentModeId"] == "read-only"
    assert said(second.turn("hi")) == ["second"]


def test_load_replays_before_it_answers_even_after_a_kill(agentemu, play, start):
    first = play({"think": "hm"}, {"shell": "echo out"}, {"say": "done"})
    first.turn("do it")
    first.process.kill()
    prompt, thought, call, text = updates(start().initialize().reopen(first.session))
    assert [update["content"]["text"] for update in (prompt, thought, text)] == ["do it", "hm", "done"]
    assert (call["title"], call["status"], call["content"][0]["content"]["text"]) == ("echo out", "completed", "out\n")
    assert [event["resumed"] for event in events(agentemu, "session")] == [False, True]


def test_resume_and_fork_replay_nothing_and_count_on(agentemu, play, start):
    first = play({"say": "a"})
    first.turn("one")
    branch, trunk = start().initialize(), start().initialize()
    assert len(branch.reopen(first.session, "session/fork")) == len(trunk.reopen(first.session, "session/resume")) == 1
    branch.turn("branch")
    trunk.turn("trunk")
    assert [event["turn"] for event in events(agentemu, "prompt")] == [1, 2, 2]
    assert events(agentemu, "fork")[0]["forked_from"] == first.session != branch.session
    prompts = updates(first.reopen(branch.session), "user_message_chunk")
    assert [update["content"]["text"] for update in prompts] == ["one", "branch"]


@pytest.mark.parametrize("id", ["", "nothing", "../../../journal", "00000000-0000-7000-8000-000000000000"])
def test_an_unknown_session_cannot_be_loaded(start, id):
    client = start().initialize().new()
    assert client.error("session/load", {"sessionId": id, "cwd": client.cwd, "mcpServers": []})["code"] == -32002


def test_list_filters_by_folder_and_pages(start, tmp_path):
    (tmp_path / "other").mkdir()
    client = start().initialize()
    here = {client.new().session for _ in range(51)}
    client.new(cwd=str(tmp_path / "other")).turn("the title")
    (other,) = start().initialize().request("session/list", {"cwd": f"{tmp_path}/other/"})["sessions"]
    assert (other["sessionId"], other["title"]) == (client.session, "the title")
    first = client.request("session/list", {"cwd": str(tmp_path)})
    client.new()
    second = client.request("session/list", {"cwd": str(tmp_path), "cursor": first["nextCursor"]})
    assert (len(first["sessions"]), len(second["sessions"]), second.get("nextCursor")) == (50, 1, None)
    assert {one["sessionId"] for one in first["sessions"] + second["sessions"]} == here
    assert client.request("session/list", {"cwd": "/nowhere"}) == {"sessions": []}


def test_sessions_run_side_by_side_and_a_cancel_ends_only_its_own(agentemu, play):
    client = play({"sleep": 600})
    sleeper = client.session
    client.prompt("sleep")
    agentemu.wait_for("prompt")
    client.new().cancel()
    assert client.turn("other")[-1]["result"]["stopReason"] == "end_turn"
    client.session = sleeper
    client.prompt("queued")
    client.cancel()
    frames = client.until(client.ends_turn)
    assert [frame["result"]["stopReason"] for frame in frames if "result" in frame] == ["cancelled", "end_turn"]


def test_close_cancels_the_turn(agentemu, play):
    client = play({"sleep": 600})
    client.prompt("sleep")
    agentemu.wait_for("prompt")
    client.call("session/close", {"sessionId": client.session})
    assert [frame["result"].get("stopReason") for frame in client.until(client.ends_turn)] == ["cancelled", None]
    assert agentemu.live == 0


def test_a_logged_out_agent_needs_authenticate(agentemu, start):
    agentemu.script({"clis": {"acp-agent": {"logged_in": False}}, "turns": [{"reply": "in"}]})
    client = start().initialize()
    assert client.error("session/new", {"cwd": client.cwd, "mcpServers": []})["code"] == -32000
    client.request("authenticate", {"methodId": client.hello["authMethods"][0]["id"]})
    assert said(client.new().turn("hi")) == ["in"]


@pytest.mark.parametrize(
    ("method", "params", "code", "words"),
    [
        ("session/new", {"cwd": "relative", "mcpServers": []}, -32602, "absolute"),
        ("session/new", {"cwd": "/"}, -32602, "mcpServers"),
        ("session/new", {"cwd": "/", "mcpServers": [], "systemPrompt": "text"}, -32602, "systemPrompt"),
        ("session/prompt", {"sessionId": "x", "prompt": "text"}, -32602, "prompt"),
        ("session/prompt", {"sessionId": "x", "prompt": []}, -32002, "no such session"),
        ("session/list", {"cursor": "x"}, -32602, "cursor"),
        ("initialize", HELLO | {"clientCapabilities": {"fs": True}}, -32602, "fs"),
        ("authenticate", {"methodId": "x"}, -32602, "methodId"),
        ("session/dance", {}, -32601, "session/dance"),
    ],
)
def test_a_bad_request_is_an_error_and_a_violation(agentemu, start, method, params, code, words):
    agentemu.expect("violation")
    client = start().initialize()
    assert client.error(method, params)["code"] == code
    assert words in agentemu.wait_for("violation")["message"]
    assert said(client.new().turn("hi")) == ["ok"]


def test_initialize_must_come_first_and_gets_version_1(agentemu, start):
    agentemu.expect("violation")
    client = start()
    assert client.error("session/list", {})["code"] == -32600
    assert client.request("initialize", {"protocolVersion": 9})["protocolVersion"] == 1


@pytest.mark.parametrize(("line", "code"), [(b"{oops", -32700), (b"[1]", -32600)])
def test_a_bad_line_is_answered(agentemu, start, line, code):
    agentemu.expect("violation")
    client = start()
    client.process.stdin.write(line + b"\n")
    client.call("initialize", HELLO)
    assert client.until(client.ends_turn)[0]["error"]["code"] == code


@pytest.mark.parametrize("depth", [200, 400, 700, 1200, 100_000])
def test_deep_nesting_is_answered(agentemu, start, depth):
    agentemu.allow("violation")
    client = start().initialize().new()
    block = {"type": "text", "text": "hi", "_meta": {"deep": "HERE"}}
    request = {"id": "deep", "method": "session/prompt", "params": {"sessionId": client.session, "prompt": [block]}}
    client.asked["deep"] = "session/prompt"
    client.process.stdin.write(json.dumps(request).replace('"HERE"', "[" * depth + "]" * depth).encode() + b"\n")
    client.process.stdin.flush()
    client.until(lambda frame: "id" in frame)
    assert said(client.turn("again")) == ["ok"]


def test_a_clients_own_method_is_no_violation(start):
    assert start().initialize().error("_mine", {})["code"] == -32601


@pytest.mark.parametrize("number", [None, signal.SIGHUP, signal.SIGINT, signal.SIGTERM])
def test_the_end_of_input_or_a_signal_also_ends_a_command(agentemu, play, number):
    client = play({"shell": "touch running; exec sleep 600"})
    client.choose("mode", "bypass")
    client.prompt("go")
    agentemu.wait_for(lambda: os.path.exists("running"))
    if number:
        client.process.send_signal(number)
        client.process.wait()
    assert client.finish() == -(number or 0) == agentemu.wait_for("exit")["status"]
    assert client.process.stderr.read() == b""
    assert agentemu.stop() == []


def test_help_needs_no_input(start):
    assert subprocess.check_output(["acp-agent", "--help"], stdin=subprocess.PIPE).startswith(b"Usage: acp-agent")


def test_a_plain_turn_imports_nothing_costly(agentemu, start, tmp_path):
    agentemu.script({"turns": [{"reply": "hi"}]})
    timed = tmp_path / "timed"
    timed.write_text(f'#!/bin/sh\nexec "{sys.executable}" -IS -X importtime "{agentemu.path("acp-agent")}"')
    timed.chmod(0o755)
    client = start(executable=timed).initialize().new()
    assert said(client.turn("hello")) == ["hi"] and client.finish() == 0
    imported = {line.rpartition("|")[2].strip() for line in client.process.stderr.read().decode().splitlines()}
    assert "emulators.dialects.acp_agent.session" in imported
    assert not imported & {"re", "json", "typing", "functools", "collections", "enum", "subprocess"}
