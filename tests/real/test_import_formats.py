"""`agentemu import` on each CLI's own records, those of earlier releases included. All are made by hand."""

import json

import pytest
from click.testing import CliRunner
from ruamel.yaml import YAML

from emulators.cli import main
from emulators.harness.harness import Harness
from tests import wire

PLAN = {"plan": [{"text": "read", "status": "completed"}, {"text": "fix", "status": "in_progress"}]}
PATCH = "*** Begin Patch\n*** Add File: a.txt\n+one\n*** Update File: b.txt\n@@ def f\n x\n-y\n+z\n*** End Patch\n"
PATCHED = [
    {"write": {"path": "a.txt", "content": "one\n"}},
    {"edit": {"path": "b.txt", "old": "x\ny\n", "new": "x\nz\n"}},
]


@pytest.fixture
def drafted(work):
    """Returns the entries, and the notes without their file's name."""

    def run(*records, name="s.jsonl"):
        (work / name).write_text("".join(json.dumps(record) + "\n" for record in records))
        done = CliRunner().invoke(main, ["import", name, "-o", "d.yaml"])
        assert done.exit_code == 0, done.output
        notes = [line.split(": ")[-2] for line in done.output.splitlines()[:-1]]
        return YAML(typ="safe").load(work / "d.yaml")["turns"], notes

    return run


def pi(role, *content, **more):
    blocks = [{"type": "text", "text": one} if isinstance(one, str) else one for one in content]
    return {"type": "message", "message": {"role": role, "content": blocks, **more}}


@pytest.mark.parametrize("aborted", ["/modl", "/", "?", "", "/home/ann", "name", "ghp_" + "a1B2" * 9])
def test_an_aborted_prompt_answers_no_other(aborted, drafted, work):
    records = [pi("user", aborted), pi("assistant", stopReason="aborted")]
    (first, _), notes = drafted(*records, pi("user", "name a colour"), pi("assistant", "Green."))
    assert first["optional"]
    assert "interrupted turns, drafted as far as they came" in notes
    assert not any(private in (work / "d.yaml").read_text() for private in ("ghp_", "/ann"))
    with Harness(work / "d.yaml") as harness:
        assert wire.said(wire.frames(wire.one_shot("pi", "name a colour", env=harness.env).stdout)) == ["Green."]


def test_pi_s_session(drafted):
    def call(id, name, **given):
        return {"type": "toolCall", "id": id, "name": name, "arguments": given}

    error = '400 {"type":"error","error":{"type":"invalid_request_error","message":"bad \\"x\\""}}'
    turns, notes = drafted(
        pi("assistant", "From a cut file."),
        pi("user", "/review it", {"type": "image"}),
        pi("assistant", call("1", "read", path="/p/.pi/skills/tidy/SKILL.md"), call("2", "bash", command="ls")),
        pi("toolResult", "a", toolCallId="2"),
        pi("toolResult", "Tidy up.", toolCallId="1"),
        pi("assistant", stopReason="error", errorMessage="prompt is too long"),
        {"type": "compaction", "summary": "So far.\n\n<read-files>\na\n</read-files>"},
        pi("assistant", "Half", stopReason="length"),
        pi("bashExecution"),
        pi("user", "again"),
        pi("assistant", stopReason="error", errorMessage=error),
    )
    calls = [{"skill": "tidy", "output": "Tidy up."}, {"shell": "ls", "output": "a"}]
    assert turns == [
        {
            "when": {"prompt": "/review it"},
            "steps": [{"parallel": calls}, {"compact": "So far."}, {"say": "Half"}, {"fail": "max_tokens"}],
        },
        {"when": {"prompt": "again"}, "steps": [{"fail": {"kind": "invalid_request", "message": 'bad "x"'}}]},
        {"reply": "From a cut file."},
    ]
    assert len(notes) == 3


def event(kind, **fields):
    return {"type": "event_msg", "payload": {"type": kind, **fields}}


def item(kind, **fields):
    return {"type": "response_item", "payload": {"type": kind, **fields}}


def said(role, words):
    return item("message", role=role, content=[{"text": words}])


def called(id, name, **given):
    return item("function_call", call_id=id, name=name, arguments=json.dumps(given))


def returned(id, output):
    return item("function_call_output", call_id=id, output=output)


ROLLOUT = {"type": "session_meta", "payload": {"id": "t", "cwd": "/p"}}


def test_a_legacy_rollout(drafted):
    plan = [{"step": one["text"], "status": one["status"]} for one in PLAN["plan"]]
    turns, notes = drafted(
        ROLLOUT,
        said("user", "<something_new>from codex</something_new>"),
        said("user", "count"),
        event("user_message", message="count"),
        event("agent_reasoning", text="Hm."),
        item("reasoning", summary=[{"text": "Hm."}]),
        called("1", "shell", command=["bash", "-lc", "ls"]),
        called("2", "shell_command", command="false"),
        returned("1", json.dumps({"output": "a\n", "metadata": {"exit_code": 0}})),
        returned("2", "Exit code: 1\nWall time: 0 seconds\nOutput:\nno"),
        called("3", "update_plan", plan=plan),
        returned("3", "Plan updated"),
        item("custom_tool_call", call_id="4", name="apply_patch", input=PATCH),
        item("custom_tool_call_output", call_id="4", output="Success."),
        called("5", "exec_command", cmd="serve"),
        returned("5", "Wall time: 1 seconds\nProcess running with session ID 7\nOutput:\nup"),
        called("6", "exec_command", cmd="make"),
        returned("6", "Wall time: 1 seconds\nProcess running with session ID 8\nOutput:\none "),
        called("7", "write_stdin", session_id=8, chars=""),
        returned("7", "Wall time: 1 seconds\nProcess exited with code 2\nOutput:\ntwo"),
        said("assistant", "So far."),
        {"type": "compacted", "payload": {"message": "Another language model wrote:\nSo far."}},
        event("context_compacted"),
        event("agent_message", message="Three."),
        said("assistant", "Three."),
        said("user", "more"),
        event("user_message", message="more"),
        event("error", message="You've hit your usage limit."),
    )
    assert turns[0]["when"] == {"prompt": "count"}
    assert turns[0]["steps"] == [
        {"think": "Hm."},
        {"parallel": [{"shell": "ls", "output": "a\n"}, {"shell": "false", "output": "no", "failed": True}]},
        PLAN,
        *PATCHED,
        {"shell": "serve", "output": "up", "background": True},
        {"shell": "make", "output": "one two", "failed": True},
        {"compact": "So far."},
        {"say": "Three."},
    ]
    assert (turns[1:], notes) == ([{"when": {"prompt": "more"}, "steps": [{"fail": "usage_limit"}]}], [])


def test_the_calls_in_a_codex_model_s_programs(drafted):
    def program(id, code, *printed):
        output = [{"text": one} for one in ("Script completed\nWall time 0.1 seconds\nOutput:\n", *printed)]
        return item("custom_tool_call", call_id=id, name="exec", input=code), returned(id, output)

    both = "await Promise.all([tools.exec_command({cmd: 'echo \"a\"',}), tools.exec_command({ cmd: `tools.b()` })])"
    made_up = "await tools.exec_command({cmd: 'cat ' + name})"
    turns, notes = drafted(ROLLOUT, said("user", "go"), *program("1", both, "a", "b"), *program("2", made_up, "c"))
    assert turns[0]["steps"] == [
        {"parallel": [{"shell": 'echo "a"', "output": "a"}, {"shell": "tools.b()", "output": "b"}]},
        {"tool": {"name": "exec", "input": {"input": made_up}}, "output": "c"},
    ]
    assert notes == ["programs whose calls cannot be told, drafted as the tool `exec`"]


def test_the_to_do_list_in_codex_s_streams(drafted):
    def listed(kind, done):
        return {"type": kind, "item": {"id": "1", "type": "todo_list", "items": [{"text": "fix", "completed": done}]}}

    update = {
        "method": "turn/plan/updated",
        "params": {"threadId": "t", "plan": [{"step": "fix", "status": "inProgress"}]},
    }
    records = [listed("item.started", False), update, listed("item.updated", True), listed("item.completed", True)]
    (entry,), notes = drafted({"type": "thread.started", "thread_id": "t"}, *records)
    assert ([step["plan"][0]["status"] for step in entry["steps"]], notes) == (
        ["pending", "in_progress", "completed"],
        [],
    )


def test_a_command_in_codex_s_stream_keeps_its_place(drafted):
    command = {"id": "1", "type": "command_execution", "command": "bash -lc serve", "aggregated_output": "up"}
    text = {"type": "item.completed", "item": {"id": "2", "type": "agent_message", "text": "Started."}}
    (entry,), _ = drafted({"type": "item.started", "item": command}, text, {"type": "item.completed", "item": command})
    assert entry["steps"] == [{"shell": "serve", "output": "up", "background": True}, {"say": "Started."}]


def test_a_subagent_that_codex_does_not_wait_for(drafted):
    def collaborated(id, tool):
        fields = {"id": id, "type": "collab_tool_call", "tool": tool, "receiver_thread_ids": [id], "prompt": None}
        return {"type": "item.completed", "item": fields}

    (entry,), _ = drafted(collaborated("1", "spawn_agent"), collaborated("2", "spawn_agent"), collaborated("3", "wait"))
    assert [step.get("background") for step in entry["steps"]] == [True, None]


def test_a_compaction_in_the_output_of_opencode_run(drafted):
    def part(message, kind, **fields):
        return {"sessionID": "s", "part": {"id": kind, "sessionID": "s", "messageID": message, "type": kind, **fields}}

    def answer(message, words):
        tokens = {"input": 0, "output": 0, "cache": {"read": 0, "write": 0}}
        return part(message, "text", text=words), part(message, "step-finish", reason="stop", tokens=tokens)

    nudge = part("3", "text", text="Go on.", synthetic=True, metadata={"compaction_continue": True})
    turns, _ = drafted(*answer("1", "Half."), *answer("2", "So far."), nudge, *answer("4", "Whole."))
    assert turns == [{"steps": [{"say": "Half."}, {"compact": "So far."}, {"say": "Whole."}]}]


def claude(role, content, id=None, **more):
    return {
        "type": role,
        "sessionId": "s",
        "cwd": "/p",
        "message": {"role": role, "id": id, "content": content},
        **more,
    }


def used(message, id, name, **given):
    return claude("assistant", [{"type": "tool_use", "id": id, "name": name, "input": given}], message)


def result(id, output="", **details):
    return claude("user", [{"type": "tool_result", "tool_use_id": id, "content": output}], toolUseResult=details)


def test_claude_s_session(drafted, work):
    child = claude("assistant", "Fine.", isSidechain=True, agentId="a1")
    (work / "agent-a1.jsonl").write_text(json.dumps(child))
    edits = [{"old_string": old, "new_string": "z"} for old in "xy"]
    (entry,), notes = drafted(
        claude("user", "<command-name>/clear</command-name>"),
        claude("user", "<local-command-stdout></local-command-stdout>"),
        claude("user", "<command-message>fix</command-message><command-name>/fix</command-name>"),
        claude("user", "What the command expands to.", isMeta=True),
        *(used("m1", "1", "TaskCreate", subject="read"), result("1", "Task #1 created successfully: read")),
        *(used("m2", "2", "TaskCreate", subject="fix"), result("2", "Task #2 created successfully: fix")),
        *(used("m3", "3", "TaskUpdate", taskId="1", status="completed"), result("3")),
        *(used("m4", "4", "TaskUpdate", taskId="2", status="in_progress"), result("4")),
        *(
            used("m5", "5", "Bash", command="serve", run_in_background=True),
            result("5", "Id b1", backgroundTaskId="b1"),
        ),
        used("m5", "6", "Task", description="check", prompt="look", subagent_type="reviewer"),
        result("6", agentId="a1", content="Fine."),
        *(used("m6", "7", "MultiEdit", file_path="/p/a", edits=edits), result("7")),
        *(used("m7", "8", "Skill", skill="tidy"), result("8", "Launching skill: tidy")),
        *(used("m8", "9", "TodoWrite", todos=[]), result("9")),
        claude("user", "This session is being continued from before.\n\nSummary:\nSo far.", isCompactSummary=True),
        claude("assistant", "You've hit your limit", isApiErrorMessage=True, error="rate_limit"),
    )
    subagent = {"name": "check", "task": "look", "type": "reviewer", "steps": [{"say": "Fine."}]}
    assert entry["when"] == {"prompt": "/fix"}
    assert entry["steps"] == [
        PLAN,
        {"parallel": [{"shell": "serve", "output": "", "background": True}, {"subagent": subagent}]},
        *({"edit": {"path": "a", "old": old, "new": "z"}} for old in "xy"),
        {"skill": "tidy", "output": "Launching skill: tidy"},
        {"plan": []},
        {"compact": "So far."},
        {"fail": "usage_limit"},
    ]
    assert notes == ["commands that the user ran, which are left out"]


def test_claude_s_answer_to_a_task_s_end_has_an_entry_of_its_own(drafted):
    ended = claude("user", "<task-notification>\n<task-id>b1</task-id>\n</task-notification>")
    turns, notes = drafted(
        claude("user", "go"), claude("assistant", "Started."), ended, claude("assistant", "Over."), ended
    )
    assert (turns[1:], notes) == ([{"when": {"prompt": "<task-notification>"}, "optional": True, "reply": "Over."}], [])


def test_opencode_s_files_from_before_its_database(drafted, work):
    def tool(name, /, **given):
        return {"type": "tool", "tool": name, "callID": name, "state": {"status": "completed", "input": given}}

    todos = [{"content": one["text"], "status": one["status"]} for one in PLAN["plan"]]
    messages = [
        ({"role": "user"}, [{"type": "text", "text": "fix it"}]),
        ({"role": "assistant"}, [tool("todowrite", todos=todos), tool("skill", name="tidy")]),
        ({"role": "assistant"}, [tool("apply_patch", patchText=PATCH)]),
        ({"role": "user"}, [{"type": "compaction", "auto": True}]),
        ({"role": "assistant", "summary": True}, [{"type": "text", "text": "So far."}]),
        ({"role": "assistant", "error": {"name": "MessageOutputLengthError"}}, []),
    ]
    stored = {f"message/ses_1/msg_{at}": info for at, (info, _) in enumerate(messages)}
    stored |= {f"part/msg_{at}/prt_{n}": part for at, (_, parts) in enumerate(messages) for n, part in enumerate(parts)}
    for name, value in (stored | {"session/p/ses_1": {}}).items():
        (path := work / f"{name}.json").parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(value | {"id": path.stem}))
    header = {"id": "ses_1", "version": "1.1.0", "title": "", "time": {}, "directory": "/p"}
    (entry,), notes = drafted(header, name="session/p/ses_1.json")
    calls = {"parallel": [PLAN, {"skill": "tidy", "output": ""}]}
    assert (entry["steps"], notes) == ([calls, *PATCHED, {"compact": "So far."}, {"fail": "max_tokens"}], [])
