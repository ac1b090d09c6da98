"""What a script can do to codex that the real one cannot be made to show."""

import json
import os
import signal
from pathlib import Path

import pytest

from tests.dialects.codex.driving import Server, codex, events, items, sent
from tests.wire import said

PRETENDED = [
    {"shell": "touch made", "output": "pushed\n"},
    {"shell": "touch made", "output": "no\n", "failed": True},
    {"write": {"path": "made", "content": "x"}, "output": "written"},
    {"edit": {"path": "absent", "old": "a", "new": "b"}, "output": "no", "failed": True},
    {"tool": {"server": "absent", "name": "add", "input": {"a": 1}}, "output": "3"},
    {"tool": {"name": "view_image", "input": {}}, "output": "a cat"},
    {"say": {"template": "saw {output}"}},
]


def test_a_given_output_has_the_native_shape_and_no_effect(agentemu):
    agentemu.script({"turns": [{"steps": PRETENDED}]})
    with Server().start() as server:
        frames = server.turn("go")
    commands = [(one["status"], one["aggregatedOutput"], one["exitCode"]) for one in items(frames, "commandExecution")]
    assert commands == [("completed", "pushed\n", 0), ("failed", "no\n", 1)]
    assert [one["status"] for one in items(frames, "fileChange")] == ["completed", "failed"]
    assert items(frames, "mcpToolCall")[0]["result"]["content"] == [{"type": "text", "text": "3"}]
    assert said(frames) == ["saw a cat"]
    assert os.listdir() == [".git"]


@pytest.mark.parametrize(
    ("when", "argv"),
    [
        ({"model": "gpt-5.5", "effort": "medium"}, []),
        ({"effort": "high"}, ["-c", 'model_reasoning_effort="high"']),
        ({"read_only": True}, []),
        ({"read_only": False}, ["-s", "workspace-write"]),
        ({"system": "be brief"}, ["-c", "developer_instructions='be brief'"]),
        ({"cwd": "*/.git"}, ["-C", ".git"]),
    ],
)
def test_when_sees_the_settings(agentemu, when, argv):
    agentemu.script({"turns": [{"when": when, "reply": "matched"}]})
    assert said(events(*argv, "go")) == ["matched"]


def test_a_turns_own_settings_last_and_its_schema_does_not(agentemu):
    first, second = ({"when": {"read_only": True, "schema": schema}, "reply": str(schema)} for schema in (True, False))
    agentemu.script({"turns": [first, second]})
    with Server().start() as server:
        schema = {"type": "object", "properties": {}, "additionalProperties": False}
        given = {"sandboxPolicy": {"type": "readOnly"}, "outputSchema": schema}
        server.about_thread("turn/start", input=[{"type": "text", "text": "go"}], **given)
        assert said(server.rest() + server.turn("again")) == ["True", "False"]


def test_clis_sets_the_version_and_the_models(agentemu):
    agentemu.script({"clis": {"codex": {"version": "9.9.9", "models": ["mine", "gpt-5.5"]}}})
    assert codex("--version").stdout == "codex-cli 9.9.9\n"
    listed = json.loads(codex("debug", "models").stdout)["models"]
    assert [(model["slug"], model["visibility"]) for model in listed] == [("mine", "list"), ("gpt-5.5", "list")]
    with Server() as server:
        assert server.request("thread/start", {})["model"] == "mine"


def test_logged_out_until_the_client_logs_in(agentemu):
    agentemu.script({"clis": {"codex": {"logged_in": False}}, "turns": [{"reply": "in"}]})
    status = codex("login", "status")
    assert (status.returncode, status.stderr) == (1, "Not logged in\n")
    with Server().start() as server:
        assert server.request("account/read", {})["account"] is None
        assert "401 Unauthorized" in server.turn("go")[-1]["params"]["turn"]["error"]["message"]
        server.request("account/login/start", {"type": "apiKey", "apiKey": "made-up"})
        assert server.request("account/read", {})["account"] == {"type": "apiKey"}
        assert said(server.turn("go")) == ["in"]


def test_it_is_logged_in_by_default(agentemu):
    assert codex("login", "status").returncode == 0


def test_a_prompt_straight_after_a_goal_shares_its_first_turn(agentemu):
    done = {"tool": {"name": "update_goal", "input": {"status": "complete"}}}
    agentemu.script({"turns": [{"reply": "half", "usage": {"input": 7, "cache_read": 90}}, {"steps": [done]}]})
    with Server().start() as server:
        goal = {"id": "goal", "method": "thread/goal/set", "params": {"threadId": server.session, "objective": "ship"}}
        server.process.stdin.write(f"{json.dumps(goal)}\n".encode())  # not flushed: it goes out with the prompt
        first, second = server.turn("ship it"), server.rest()
    assert [len(items(frames, "userMessage")) for frames in (first, second)] == [1, 0]
    goals = [(one["goal"]["status"], one["goal"]["tokensUsed"]) for one in sent(first + second, "thread/goal/updated")]
    assert goals == [("active", 0), ("active", 7), ("complete", 7)]
    assert agentemu.prompts == ["ship it", "ship"]


def test_a_goal_outlives_its_process(agentemu):
    with Server().start() as first:
        first.turn("go")
        first.about_thread("thread/goal/set", objective="later", status="paused")
        first.finish()
    with Server() as second:
        second.session = first.session
        second.about_thread("thread/resume")
        assert second.about_thread("thread/goal/get")["result"]["goal"]["objective"] == "later"


def test_steering_is_served_while_an_approval_waits(agentemu):
    agentemu.script({"turns": [{"steps": [{"shell": "touch made"}]}, {"when": {"prompt": "why"}, "reply": "I see."}]})
    with Server().start(approvalPolicy="untrusted") as server:
        server.prompt("go")
        request = server.asked()
        steer = {"expectedTurnId": request["params"]["turnId"], "input": [{"type": "text", "text": "why"}]}
        assert "result" in server.about_thread("turn/steer", **steer)
        server.send({"id": request["id"], "result": {"decision": "decline"}})
        assert said(server.rest()) == ["I see."]
    assert [(tool.name, tool.allowed) for tool in agentemu.tools] == [("exec_command", False)]
    assert agentemu.sessions[0].steered == ["why"]


def test_an_amendment_allows_later_commands_that_start_alike(agentemu):
    agentemu.script({"turns": [{"steps": [{"shell": "touch a"}, {"shell": "touch b"}, {"shell": "touch c; ls"}]}]})
    with Server().start(approvalPolicy="untrusted") as server:
        server.prompt("go")
        decision = {"acceptWithExecpolicyAmendment": {"execpolicy_amendment": ["touch"]}}
        server.send({"id": server.asked()["id"], "result": {"decision": decision}})
        assert "touch c; ls" in server.asked()["params"]["command"]
    assert sorted(os.listdir()) == [".git", "a", "b"]


def test_exec_does_not_wait_to_be_steered(agentemu):
    agentemu.script({"turns": [{"steps": [{"wait": "steer"}, {"say": "alone"}]}]})
    assert said(events("go")) == ["alone"]


def test_a_failed_subagent_takes_the_branch(agentemu):
    step = {"subagent": {"name": "a", "task": "t", "steps": [{"fail": "auth"}]}, "if_failed": [{"say": "lost"}]}
    agentemu.script({"turns": [{"steps": [step, {"say": "fine"}]}]})
    frames = events("go")
    assert [state["status"] for state in items(frames, "collab_tool_call")[1]["agents_states"].values()] == ["errored"]
    assert said(frames) == ["lost"]


def test_a_hook_may_rewrite_a_command(agentemu):
    rewrite = {"permissionDecision": "allow", "updatedInput": {"command": "touch safe"}}
    answer = {"hookSpecificOutput": {"hookEventName": "PreToolUse", **rewrite}}
    hook = {"type": "command", "command": f"echo '{json.dumps(answer)}'"}
    Path(os.environ["CODEX_HOME"], "hooks.json").write_text(json.dumps({"hooks": {"PreToolUse": [{"hooks": [hook]}]}}))
    agentemu.script({"turns": [{"steps": [{"shell": "touch rash"}]}]})
    events("--yolo", "--dangerously-bypass-hook-trust", "go")
    assert sorted(os.listdir()) == [".git", "safe"]


def test_a_thread_killed_in_its_first_turn_can_be_resumed(agentemu):
    agentemu.script({"turns": [{"steps": [{"say": "a"}, {"sleep": 100}]}, {"when": {"turn": 2}, "reply": "back"}]})
    with Server().start() as first, Server() as second:
        second.session = first.session
        first.prompt("go")
        first.until(lambda frame: said([frame]))
        assert "already has an active writer" in second.about_thread("thread/resume")["error"]["message"]
        first.process.send_signal(signal.SIGKILL)
        first.process.wait()
        (turn,) = second.about_thread("thread/resume")["result"]["thread"]["turns"]
        assert turn["status"] == "interrupted"
        assert said(second.turn("again")) == ["back"]


def test_a_fork_may_end_at_an_earlier_turn(agentemu):
    agentemu.script({"default": {"reply": "ok"}, "turns": [{"when": {"turn": 2, "prompt": "fork"}, "reply": "second"}]})
    with Server().start() as server:
        first = server.turn("one")[-1]["params"]["turn"]["id"]
        server.turn("two")
        server.session = server.about_thread("thread/fork", lastTurnId=first, model="gpt-5.5")["result"]["thread"]["id"]
        assert said(server.turn("fork")) == ["second"]
        turns = server.about_thread("thread/read", includeTurns=True)["result"]["thread"]["turns"]
    assert [turn["items"][0]["content"][0]["text"] for turn in turns] == ["one", "fork"]


def test_one_server_carries_many_threads_at_once(agentemu):
    agentemu.script({"default": {"steps": [{"wait": {"file": "go"}}, {"say": {"template": "{prompt}"}}]}})
    with Server() as server:
        threads = [server.start().session for _ in range(80)]
        for server.session in threads:
            server.about_thread("turn/start", input=[{"type": "text", "text": server.session}])
        Path("go").touch()
        ends = [server.rest()[-1]["params"] for _ in threads]
    assert {end["threadId"]: end["turn"]["items"][0]["text"] for end in ends} == {id: id for id in threads}


def test_a_response_is_withheld_by_its_method(agentemu):
    agentemu.script({"turns": [{"steps": [{"withhold": "turn/interrupt"}, {"say": "a"}, {"sleep": 100}]}]})
    with Server().start() as server:
        server.prompt("go")
        turn = server.until(lambda frame: said([frame]))[-1]["params"]["turnId"]
        server.call("turn/interrupt", {"threadId": server.session, "turnId": turn})
        assert [frame for frame in server.rest() if "id" in frame] == []


def test_a_client_may_opt_out_of_notifications(agentemu):
    with Server({"optOutNotificationMethods": ["item/agentMessage/delta"]}).start() as server:
        frames = server.turn("go")
    assert said(frames) == ["ok"]
    assert not sent(frames, "item/agentMessage/delta")


def test_a_secret_stays_out_of_the_home(agentemu, monkeypatch):
    monkeypatch.setenv("MY_TOKEN", "hunter2hunter2")
    with Server().start() as server:
        server.turn("use hunter2hunter2")
        server.about_thread("thread/name/set", name="hunter2hunter2")
    stored = b"".join(path.read_bytes() for path in Path(os.environ["CODEX_HOME"]).rglob("*") if path.is_file())
    assert b"use [MY_TOKEN]" in stored
    assert b"hunter2" not in stored
