"""Broken clients, tool calls, settings and homes."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from emulators.dialects.codex.rpc import methods
from emulators.dialects.codex.surface_requests import REQUESTS
from emulators.dialects.codex.tools import TOOLS
from tests.dialects.codex.driving import Server, codex, events, items
from tests.wire import Conversation, frames, said

ODD = [None, True, -1, 1.5, "", "x\0\ud800", [], [None], [{}], {}, {"a": None}, {"type": []}, {"granular": {}}]


def recorded(agentemu, event):
    return [one["message"] for one in agentemu.events if one["event"] == event]


@pytest.mark.parametrize(
    "line",
    [
        b"{",
        b"\xff",
        b"[]",
        b"{}",
        b'{"id": 1.5, "method": "x"}',
        b'{"id": 7, "result": {}}',
        b"[" * 9999,
    ],
    ids=lambda line: repr(line[:20]),
)
def test_a_line_that_is_no_request_is_a_violation_with_no_answer(agentemu, line):
    agentemu.expect("violation")
    with Server().start() as server:
        server.process.stdin.write(line + b"\n")
        turn = server.turn("go")
    assert said(turn) == ["ok"]
    assert not [frame for frame in turn if "error" in frame]


def test_what_the_real_server_accepts_is_no_violation(agentemu):
    helper = {"subagent": {"name": "helper", "task": "help", "steps": [{"say": "Helped."}]}}
    agentemu.script({"turns": [{"steps": [helper]}]})
    with Server({"experimentalApi": True}).start(excludeTurns="not its parameter") as server:
        server.send({"method": "$/cancelRequest", "params": {"id": 1}})
        server.prompt("go")
        server.until(lambda frame: server.ends_turn(frame) and frame["params"]["threadId"] == server.session)
        assert "result" in server.response("thread/read", {"threadId": server.session.replace("-", "").upper()})
        (child,) = server.request("thread/list", {"parentThreadId": server.session})["data"]
        assert server.response("turn/start", {"threadId": child["id"], "input": []})["error"]["code"] == -32601
    assert recorded(agentemu, "violation") == []


def test_exec_refuses_a_prompt_that_is_not_utf_8(agentemu):
    done = codex("exec", stdin="caf\xe9 noir", encoding="latin-1")
    assert (done.returncode, done.stdout) == (1, "")
    assert "input is not valid UTF-8 (invalid byte at offset 3)" in done.stderr


def test_losing_a_race_is_no_violation(agentemu):
    agentemu.script({"turns": [{"steps": [{"shell": "true"}]}]})
    with Server().start(approvalPolicy="untrusted") as server:
        server.prompt("go")
        request = server.asked()
        turn = request["params"]["turnId"]
        server.about_thread("turn/interrupt", turnId=turn)
        server.rest()
        server.send({"id": request["id"], "result": {"decision": "accept"}})
        assert "error" in server.about_thread("turn/interrupt", turnId=turn)
        assert "error" in server.about_thread("turn/steer", expectedTurnId=turn, input=[{"type": "text", "text": "x"}])
    assert recorded(agentemu, "violation") == []


@pytest.mark.parametrize("result", [None, {}, {"decision": "approved"}, {"decision": {"a": 1}}, {"decision": []}])
def test_a_wrong_decision_runs_nothing(agentemu, result):
    agentemu.expect("violation")
    agentemu.script({"turns": [{"steps": [{"shell": "touch made"}]}]})
    with Server().start(approvalPolicy="untrusted") as server:
        server.prompt("go")
        server.send({"id": server.asked()["id"], "result": result})
        assert items(server.rest(), "commandExecution")[0]["status"] == "failed"
    assert not Path("made").exists()


@pytest.mark.parametrize("method", sorted(filter(methods.find, REQUESTS.names)))
def test_every_request_with_an_odd_field_is_answered(agentemu, method):
    agentemu.allow("violation", "error")
    with Server({"experimentalApi": True}).start() as server:
        server.turn("go")
        good = {
            "threadId": server.session,
            "input": [],
            "turnId": "",
            "expectedTurnId": "",
            "name": "n",
            "type": "apiKey",
            **dict.fromkeys(("attachmentType", "identityKey", "payload", "sectionId", "watchId", "value"), "x"),
            "keyPath": "desktop.a",
            "mergeStrategy": "upsert",
            "beforeTurnId": "",
            "enabled": False,
            "path": os.path.abspath("made"),
            "dataBase64": "",
            "command": ["true"] if method == "command/exec" else "true",
            "target": {"type": "uncommittedChanges"},
            "roots": ["."],
            **dict.fromkeys(("processId", "server", "tool", "uri", "query"), "x"),
        }
        fields = [*(methods.find(method)[1] or {}).get("properties", ()), "outputSchema", "cwd"]
        for params in [*ODD, *(good | {field: value} for field in fields for value in ODD)]:
            line = json.dumps({"id": "odd", "method": method, "params": params})
            server.process.stdin.write(f"{line}\n".encode())
            server.process.stdin.flush()
            server.until(lambda frame: frame.get("id") == "odd")
        assert server.finish() == 0
    assert not [event for event in agentemu.events if "traceback" in event]


@pytest.mark.parametrize("tool", [*TOOLS, "mcp__", "mcp__a__b"])
def test_every_tool_with_odd_arguments_lets_the_turn_go_on(agentemu, tool):
    good = {"cmd": "true", "input": "", "message": "", "questions": [], "objective": "x", "status": "complete"}
    inputs = [{}, *(good | {field: value} for field in (*good, "workdir", "prefix_rule") for value in ("x\0", [{}], 3))]
    steps = [{"tool": {"name": tool, "input": given}} for given in inputs]
    stop = {"tool": {"name": "update_goal", "input": {"status": "complete"}}}
    agentemu.script({"turns": [{"steps": [*steps, stop, {"say": "on"}]}]})
    assert said(events("--yolo", "go")) == ["on"]


@pytest.mark.parametrize(
    "patch",
    ["", "*** Begin Patch\n*** End Patch", "*** Begin Patch\n*** Update File: .git\n@@\n-a\n*** End Patch"],
)
def test_a_bad_patch_fails_with_no_item(agentemu, patch):
    step = {
        "tool": {"name": "apply_patch", "input": {"input": patch}},
        "if_failed": [{"say": {"template": "{output}"}}],
    }
    agentemu.script({"turns": [{"steps": [step]}]})
    printed = events("--yolo", "go")
    assert said(printed)[0].startswith("apply_patch verification failed: ")
    assert items(printed, "file_change") == []


def test_a_write_that_the_system_refuses_is_a_failed_item(agentemu):
    Path("file").touch()
    agentemu.script({"turns": [{"steps": [{"write": {"path": "file/inside", "content": "x"}}]}]})
    assert items(events("--yolo", "go"), "file_change")[0]["status"] == "failed"


@pytest.mark.parametrize("text", [b"a = [", b"\xff", b"model = 1", b"projects = 1", b"[mcp_servers.a]\nargs = []"])
def test_broken_settings_are_refused_in_both_modes(agentemu, text):
    Path(os.environ["CODEX_HOME"], "config.toml").write_bytes(text)
    done = codex("exec", "go")
    assert (done.returncode, done.stdout, done.stderr[:25]) == (1, "", "Error loading config.toml")
    with Server() as server:
        assert server.response("thread/start", {})["error"]["message"].startswith("failed to load configuration: ")


@pytest.mark.parametrize("text", ["{", "[]", '{"hooks": 1}', '{"hooks": {"Stop": [1, {"hooks": [{}]}]}}'])
def test_broken_hooks_do_not_stop_a_turn(agentemu, text):
    Path(os.environ["CODEX_HOME"], "hooks.json").write_text(text)
    assert said(events("--dangerously-bypass-hook-trust", "go")) == ["ok"]


def test_a_server_that_cannot_start_leaves_its_tools_unknown(agentemu):
    step = {"tool": {"server": "gone", "name": "add", "input": {}}, "if_refused": [{"say": "without"}]}
    agentemu.script({"turns": [{"steps": [step]}]})
    assert said(events("-c", "mcp_servers.gone.command=./absent", "go")) == ["without"]


def test_odd_rows_in_a_rollout_are_skipped(agentemu):
    thread = events("one")[0]["thread_id"]
    (path,) = Path(os.environ["CODEX_HOME"]).rglob("rollout-*")
    kinds = ("task_started", "item_completed", "token_count", "task_complete", "thread_settings_applied")
    rows = [{"ordinal": 99, "type": "event_msg", "payload": {"type": kind, "thread_settings": 1}} for kind in kinds]
    path.write_text(
        path.read_text() + "".join(f"{json.dumps(row)}\n" for row in (*rows, {}, {"ordinal": 99})) + '{"torn'
    )
    assert said(events("resume", thread, "two")) == ["ok"]


@pytest.mark.parametrize("argv", ["mcp list", "exec review", "app-server --listen ws://127.0.0.1:0", "exec --cloud x"])
def test_what_is_not_emulated_says_so(agentemu, argv):
    agentemu.expect("error")
    done = codex(*argv.split())
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.endswith(" is not emulated\n")


def test_a_real_request_that_is_not_emulated_is_no_violation(agentemu):
    with Server() as server:
        assert server.response("feedback/upload", {})["error"]["message"].endswith("feedback/upload is not emulated")
    assert [one.details["what"] for one in agentemu.unemulated] == ["request feedback/upload"]


@pytest.mark.parametrize("argv", ["--help", "exec -h", "help exec", "exec resume --help", "app-server --help"])
def test_help(agentemu, argv):
    done = codex(*argv.split())
    assert done.returncode == 0
    assert "Usage: codex" in done.stdout


def test_an_unusable_state_is_reported_on_the_wire(agentemu):
    Path("file").touch()
    env = os.environ | {"AGENTEMU_STATE": os.path.abspath("file/state")}
    with Conversation("codex", env=env, stderr=subprocess.DEVNULL) as server:
        server.call("initialize", {"clientInfo": {"name": "test", "version": "1"}})
        (answer,) = frames(server.process.stdout.read())
        assert server.process.wait() == 1
    assert answer["id"] == 1
    assert "file/state" in answer["error"]["message"]


def test_a_fatal_error_in_a_turn_fails_it_on_the_wire(agentemu):
    agentemu.expect("error")
    with Server(stderr=subprocess.DEVNULL).start() as server:
        Path(os.environ["CODEX_HOME"], "sessions").touch()
        turn = server.turn("go")[-1]["params"]["turn"]
        assert server.process.wait() == 1
    assert turn["status"] == "failed"
    assert "cannot write the session file" in turn["error"]["message"]
