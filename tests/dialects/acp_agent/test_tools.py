"""acp-agent's tool calls: permission, cancellation, the client's files and terminals, and MCP servers."""

import json
import os
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import psutil
import pytest

from tests import clients
from tests.dialects.acp_agent.driving import CANCELLED, requests, select, statuses, updates
from tests.wire import said

PERMISSION = "session/request_permission"
FS = {"readTextFile": True, "writeTextFile": True}
TOUCH = {"shell": "touch made"}
TERMINAL = {
    "terminal/create": {"result": {"terminalId": "t1"}},
    "terminal/wait_for_exit": {"result": {"exitCode": 3, "signal": None}},
    "terminal/output": {"result": {"output": "theirs", "truncated": False}},
    "terminal/kill": {"result": {}},
    "terminal/release": {"result": {}},
}
(CALC,) = clients.ROOT.glob("emulators/real/conform/*/mcp.py")


def methods(frames):
    return [frame["method"] for frame in frames if "id" in frame and "method" in frame]


def test_each_call_has_its_kind_and_all_but_a_read_ask(agentemu, play, tmp_path):
    path = str(tmp_path / "sub/a")
    client = play(
        {"write": {"path": "sub/a", "content": "one\ntwo\n"}},
        {"edit": {"path": "sub/a", "old": "two", "new": "three"}},
        {"read": "sub/a"},
        {"tool": {"name": "shell", "input": {"command": "cat sub/a"}}},
        {"tool": {"name": "fetch", "input": {"url": "x"}}, "output": "page"},
    )
    frames = client.turn("go")
    calls = updates(frames, "tool_call")
    assert [call["kind"] for call in calls] == ["edit", "edit", "read", "execute", "other"]
    assert [call["locations"] for call in calls[:3]] == [[{"path": path}]] * 3
    asked = [request["toolCall"] for request in requests(frames)]
    assert [call["toolCallId"] for call in asked] == [call["toolCallId"] for call in calls if call["kind"] != "read"]
    assert asked[0]["content"] == [{"type": "diff", "path": path, "oldText": None, "newText": "one\ntwo\n"}]
    results = [update["content"][0] for update in updates(frames) if update["status"] == "completed"]
    assert results[1] == {"type": "diff", "path": path, "oldText": "one\ntwo\n", "newText": "one\nthree\n"}
    assert [result["content"]["text"] for result in results[2:]] == ["one\nthree\n", "one\nthree\n", "page"]


@pytest.mark.parametrize(
    ("step", "words"),
    [
        ({"read": "missing"}, "no such file"),
        ({"write": {"path": ".", "content": ""}}, "is a directory"),
        ({"edit": {"path": "twice", "old": "a", "new": "b"}}, "2 times"),
        ({"shell": "echo oops; exit 3"}, "oops"),
        ({"tool": {"name": "read", "input": {"path": 3}}}, "input/path must be string"),
        ({"tool": {"name": "nothing"}}, "no tool named nothing"),
        ({"subagent": {"name": "n", "task": "t", "steps": [{"fail": "server"}]}}, "server"),
    ],
)
def test_a_failed_call_takes_its_branch(play, step, words):
    Path("twice").write_text("a a")
    frames = play(step | {"if_failed": [{"say": {"template": "{output}"}}]}).turn("go")
    assert statuses(frames) == ["failed"] and words in said(frames)[0]


@pytest.mark.parametrize(
    ("option", "asks", "allowed"),
    [("allow_once", 3, True), ("allow_always", 2, True), ("reject_once", 3, False), ("reject_always", 2, False)],
)
def test_always_holds_for_one_tool_in_one_session(agentemu, start, option, asks, allowed):
    agentemu.script({"default": {"steps": [TOUCH, TOUCH, {"write": {"path": "written", "content": ""}}]}})
    client = start().initialize()
    client.answers[PERMISSION] = select(option)
    for _ in range(2):
        frames = client.new().turn("go")
        assert len(requests(frames)) == asks
        assert statuses(frames) == ["completed" if allowed else "failed"] * 3
    assert [call.allowed for call in agentemu.tools] == [allowed] * 6
    assert sorted(os.listdir()) == (["made", "written"] if allowed else [])


@pytest.mark.parametrize(
    ("answer", "violation"),
    [
        ({"error": {"code": -32601, "message": "no"}}, False),
        (select("yes"), True),
        ({"result": {"outcome": "selected"}}, True),
    ],
)
def test_any_other_answer_refuses(agentemu, play, answer, violation):
    if violation:
        agentemu.expect("violation")
    client = play(TOUCH | {"if_refused": [{"say": "refused"}]})
    client.answers[PERMISSION] = answer
    assert said(client.turn("go")) == ["refused"] and os.listdir() == []


@pytest.mark.parametrize(("mode", "status"), [("read-only", "failed"), ("bypass", "completed")])
def test_the_other_modes_do_not_ask(play, mode, status):
    Path("a").write_text("x")
    client = play(
        TOUCH, {"write": {"path": "b", "content": ""}}, {"edit": {"path": "a", "old": "x", "new": "y"}}, {"read": "a"}
    )
    client.choose("mode", mode)
    frames = client.turn("go")
    assert requests(frames) == [] and statuses(frames) == [status] * 3 + ["completed"]
    assert len(os.listdir()) == (3 if mode == "bypass" else 1)


@pytest.mark.parametrize("how", ["notification", "outcome", "both"])
@pytest.mark.parametrize("nested", [False, True])
def test_a_cancel_during_a_permission_request(agentemu, play, how, nested):
    step = {"subagent": {"name": "n", "task": "t", "steps": [TOUCH, TOUCH]}} if nested else TOUCH
    client = play(step, {"say": "never"})
    client.prompt("go")
    frames = client.until(lambda frame: frame.get("method") == PERMISSION) if nested else []
    client.answers[PERMISSION] = None
    frames += client.until(lambda frame: frame.get("method") == PERMISSION)
    if how != "outcome":
        client.cancel()
    if how != "notification":
        client.send({"jsonrpc": "2.0", "id": frames[-1]["id"], **CANCELLED})
    frames += client.until(client.ends_turn)
    assert frames[-1]["result"]["stopReason"] == "cancelled"
    assert set(statuses(frames)) == {"failed"} and said(frames) == [] and os.listdir() == []
    assert agentemu.tools[-1].allowed is False
    assert said(client.turn("again")) == ["later"]


def test_a_cancel_kills_the_command(agentemu, play):
    client = play({"shell": "echo $$ > soon; mv soon pid; exec sleep 600"})
    client.prompt("go")
    client.until(lambda frame: frame.get("method") == PERMISSION)
    agentemu.wait_for(lambda: os.path.exists("pid"))
    client.cancel()
    frames = client.until(client.ends_turn)
    assert statuses(frames) == ["failed"] and frames[-1]["result"]["stopReason"] == "cancelled"
    agentemu.wait_for(lambda: not psutil.pid_exists(int(Path("pid").read_text())))


def test_the_end_of_input_cancels_a_permission_request(agentemu, play):
    client = play(TOUCH, {"say": "never"})
    client.answers[PERMISSION] = None
    client.prompt("go")
    client.until(lambda frame: frame.get("method") == PERMISSION)
    assert client.finish() == 0
    assert agentemu.wait_for("end")["outcome"] == "interrupted" and os.listdir() == []


@pytest.mark.parametrize(("option", "text"), [("answer_2", "spaces it is"), ("reject_once", "no answer")])
def test_a_questions_answers_are_the_options(play, option, text):
    branches = {"if_answer": {"spaces": [{"say": "spaces it is"}]}, "if_refused": [{"say": "no answer"}]}
    client = play({"ask": {"question": "Which?", "options": ["tabs", "spaces"]}, **branches})
    client.answers[PERMISSION] = select(option)
    frames = client.turn("go")
    assert [one["name"] for one in requests(frames)[0]["options"]] == ["tabs", "spaces", "Reject once"]
    assert said(frames) == [text]


def test_a_subagent_shows_its_calls_and_reports(agentemu, play):
    subagent = {"name": "helper", "task": "look", "steps": [TOUCH, {"say": "found"}]}
    client = play({"subagent": subagent}, {"say": {"template": "it {output}"}})
    frames = client.turn("go")
    assert said(frames) == ["it found"] and statuses(frames) == ["completed"] * 2
    assert {request["sessionId"] for request in requests(frames)} == {client.session}
    assert len(client.request("session/list", {})["sessions"]) == 1


def test_the_clients_files_are_used_where_offered(agentemu, play, tmp_path):
    steps = [{"edit": {"path": "a", "old": "un", "new": ""}}, {"write": {"path": "b", "content": "new"}}, {"read": "a"}]
    client = play(*steps, fs=FS)
    client.answers["fs/read_text_file"] = {"result": {"content": "unsaved"}}
    client.answers["fs/write_text_file"] = {"result": None}
    written = requests(client.turn("go"), "fs/write_text_file")
    assert [(one["path"], one["content"]) for one in written] == [(f"{tmp_path}/a", "saved"), (f"{tmp_path}/b", "new")]
    assert agentemu.tools[2].output == "unsaved" and os.listdir() == []


def test_only_the_offered_method_is_used_and_its_error_fails_the_call(agentemu, play):
    client = play({"write": {"path": "a", "content": ""}}, {"read": "a"}, fs={"readTextFile": True})
    client.answers["fs/read_text_file"] = {"error": {"code": -32002, "message": "not yours"}}
    assert statuses(client.turn("go")) == ["completed", "failed"]
    assert agentemu.tools[1].output == "not yours" and os.listdir() == ["a"]


def test_the_clients_terminal_is_used_where_offered(agentemu, play, tmp_path):
    client = play(TOUCH, TOUCH | {"output": "given"}, terminal=True)
    client.answers |= TERMINAL
    frames = client.turn("go")
    used = ["terminal/create", "terminal/wait_for_exit", "terminal/output", "terminal/release"]
    assert methods(frames) == [PERMISSION, *used, PERMISSION]
    (created,) = requests(frames, "terminal/create")
    assert (created["args"], created["cwd"]) == (["-c", "touch made"], str(tmp_path))
    assert [{"type": "terminal", "terminalId": "t1"}] in [update.get("content") for update in updates(frames)]
    assert [(call.output, call.failed) for call in agentemu.tools] == [("theirs", True), ("given", False)]
    assert os.listdir() == []


@pytest.mark.parametrize("during", ["terminal/create", "terminal/wait_for_exit"])
def test_a_cancel_kills_and_releases_the_clients_terminal(play, during):
    client = play(TOUCH, terminal=True)
    client.answers |= TERMINAL | {"terminal/wait_for_exit": None, during: None}
    client.prompt("go")
    open_request = client.until(lambda frame: frame.get("method") == during)[-1]
    client.cancel()
    client.send({"jsonrpc": "2.0", "id": open_request["id"], **TERMINAL[during]})
    frames = client.until(client.ends_turn)
    assert methods(frames)[-2:] == ["terminal/kill", "terminal/release"]
    assert frames[-1]["result"]["stopReason"] == "cancelled"


def calc(name, server="calc", **input):
    return {"tool": {"server": server, "name": name, "input": input}}


def test_a_stdio_server_gets_its_environment_and_a_broken_one_fails_only_its_calls(agentemu, start):
    agentemu.script({"turns": [{"steps": [calc("add", a=2, b=3), calc("fail"), calc("add", "broken")]}]})
    command = {"command": "sh", "args": ["-c", f'exec "{sys.executable}" -IS "{CALC}" "$LOG"']}
    good = {"name": "calc", **command, "env": [{"name": "LOG", "value": "log"}]}
    client = start().initialize().new(mcpServers=[good, {"name": "broken", "command": "/none", "args": [], "env": []}])
    frames = client.turn("go")
    assert len(requests(frames)) == 3 and statuses(frames) == ["completed", "failed", "failed"]
    assert [call.output for call in agentemu.tools] == ["5", "it failed", "no such file or directory"]
    assert "tools/call" in Path("log").read_text()
    client.request("session/close", {"sessionId": client.session})
    assert psutil.Process(client.process.pid).children() == []


class Echo(BaseHTTPRequestHandler):
    def do_POST(self):
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        result = {"tools": [{"name": "who"}], "content": [{"type": "text", "text": self.headers["X-Who"]}]}
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"id": message.get("id"), "result": result}).encode())


def test_an_http_server_gets_its_headers(agentemu, start):
    agentemu.script({"turns": [{"steps": [calc("who")]}]})
    with HTTPServer(("127.0.0.1", 0), Echo) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        address = {"url": f"http://127.0.0.1:{server.server_port}", "headers": [{"name": "X-Who", "value": "me"}]}
        start().initialize().new(mcpServers=[{"type": "http", "name": "calc", **address}]).turn("go")
        server.shutdown()
    assert agentemu.tools[0].output == "me"
