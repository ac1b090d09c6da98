"""What a script can ask of claude that no real CLI can be made to do."""

import json
import os
from pathlib import Path

import pytest

from emulators.dialects.claude import store
from tests import wire

ID = "0a1b2c3d-0000-4000-8000-000000000001"


def user(text, **more):
    return {"type": "user", "message": {"role": "user", "content": text}, **more}


def events(agentemu, kind, *keys):
    return [tuple(event[key] for key in keys) for event in agentemu.events if event["event"] == kind]


@pytest.mark.parametrize(
    ("when", "words"),
    [
        ({"model": "sonnet"}, ["--model", "sonnet"]),
        ({"model": "claude-sonnet-5*"}, ["--model", "sonnet"]),
        ({"model": "haiku"}, ["--settings", {"model": "haiku"}]),
        ({"effort": "max"}, ["--effort", "max"]),
        ({"read_only": True}, ["--permission-mode", "plan"]),
        ({"read_only": True}, ["--disallowedTools", "Write,Edit"]),
        ({"read_only": True}, ["--tools", ""]),
        ({"system": "terse"}, ["--append-system-prompt", "Be terse."]),
        ({"system": "terse"}, ["--agents", {"a": {"description": "A", "prompt": "Be terse."}}, "--agent", "a"]),
        ({"schema": True}, ["--json-schema", {"type": "object"}]),
    ],
)
def test_when_sees_what_the_client_asked_for(agentemu, claude, when, words):
    agentemu.script({"turns": [{"when": when, "reply": "asked"}], "default": {"reply": "usual"}})
    assert wire.said(claude.frames()) == ["usual"]
    assert wire.said(claude.frames(*words)) == ["asked"]


def test_an_output_has_the_tools_own_shape_and_nothing_runs(agentemu, claude):
    steps = [
        {"shell": "touch ran", "output": "pushed"},
        {"shell": "touch ran", "output": "rejected", "failed": True},
        {"read": "absent.txt", "output": "one\ntwo"},
        {"write": {"path": "ran", "content": "x"}, "output": "written"},
        {"edit": {"path": "absent.txt", "old": "a", "new": "b"}, "output": "edited"},
        {"tool": {"name": "WebSearch", "input": {"query": "news"}}, "output": "none"},
        {"tool": {"name": "WebSearch", "input": {"query": "news"}}},
    ]
    agentemu.script({"turns": [{"steps": steps}]})
    results = claude.results("--allowedTools", "Bash Write Edit WebSearch")
    assert [(block["content"], block.get("is_error", False)) for block in results] == [
        ("pushed", False),
        ("Exit code 1\nrejected", True),
        ("1\tone\n2\ttwo", False),
        ("written", False),
        ("edited", False),
        ("none", False),
        ("agentemu: WebSearch is not emulated; give its step an `output`", True),
    ]
    assert not list(claude.folder.iterdir())


def test_a_status_that_claude_shows_as_a_success_is_still_a_failure(agentemu, claude):
    agentemu.script({"turns": [{"steps": [{"shell": "test -f absent", "if_failed": [{"say": "absent"}]}]}]})
    frames = claude.frames()
    assert (frames[2]["message"]["content"][0]["is_error"], frames[-1]["result"]) == (False, "absent")


def test_a_question_that_nobody_can_be_asked_is_refused(agentemu, claude):
    ask = {"ask": {"question": "Which?", "options": ["a", "b"]}, "if_refused": [{"say": "alone"}]}
    agentemu.script({"turns": [{"steps": [ask]}]})
    result = claude.frames()[-1]
    assert (result["result"], result["permission_denials"]) == ("alone", [])


def test_the_scripts_version_and_models_are_reported(agentemu, claude):
    agentemu.script({"clis": {"claude": {"version": "9.9.9", "models": ["claude-next"]}}, "default": {"reply": "ok"}})
    assert claude.run("--version").stdout == b"9.9.9 (Claude Code)\n"
    assert claude.frames()[0]["claude_code_version"] == "9.9.9"
    asked = claude.feed([{"type": "control_request", "request_id": "a", "request": {"subtype": "list_models"}}])
    assert [model["value"] for model in json.loads(asked.stdout)["response"]["response"]["models"]] == ["claude-next"]


def test_logged_out_it_says_so_and_takes_no_entry(agentemu, claude):
    agentemu.script({"clis": {"claude": {"logged_in": False}}})
    status = claude.run("auth", "status")
    assert (status.returncode, json.loads(status.stdout)["loggedIn"]) == (1, False)
    turn = claude.run("-p", "go")
    assert (turn.returncode, turn.stdout.decode()) == (1, "Not logged in · Please run /login\n")
    assert agentemu.prompts == []


def test_a_scripted_cost_counts_against_the_budget_and_is_kept_through_a_resume(agentemu, claude):
    agentemu.script({"default": {"reply": "ok", "usage": {"cost": 0.75}}})
    assert claude.frames("--session-id", ID, "--max-budget-usd", "1")[-1]["subtype"] == "success"
    result = claude.frames("--resume", ID, "--max-budget-usd", "0.5")[-1]
    assert (result["subtype"], result["total_cost_usd"]) == ("error_max_budget_usd", 1.5)


def test_a_message_that_ends_a_wait_has_a_turn_of_its_own(agentemu, claude):
    waits = [{"say": "working"}, {"wait": "steer"}, {"say": "unsteered"}]
    agentemu.script({"turns": [{"steps": waits, "times": 2}, {"reply": "steered"}]})
    assert claude.frames()[-1]["result"] == "workingunsteered"
    with claude.talk() as talk:
        talk.prompt("go")
        talk.until(lambda frame: frame["type"] == "assistant")
        assert talk.turn("instead")[-1]["result"] == "working"
        assert talk.until(lambda frame: frame["type"] == "result")[-1]["result"] == "steered"
        assert talk.finish() == 0
    assert events(agentemu, "steer", "text") == [("instead",)]


def test_prompts_that_are_sent_together_wait_and_are_merged(agentemu, claude):
    assert claude.feed([user("one"), user("two"), user("three")]).returncode == 0
    assert agentemu.prompts == ["one", "two\nthree"]


def test_the_journal_has_goals_feedback_hooks_and_forks(agentemu, claude):
    stop = {"type": "command", "command": "test -e once || { touch once; echo More. >&2; exit 2; }"}
    claude.run("-p", "/goal green", "--session-id", ID, "--settings", {"hooks": {"Stop": [{"hooks": [stop]}]}})
    claude.run("-p", "again", "--resume", ID, "--fork-session")
    assert events(agentemu, "prompt", "kind", "turn") == [("goal", 1), ("feedback", 2), ("prompt", 3)]
    assert events(agentemu, "hook", "decision", "reason") == [("block", "More."), ("none", "")]
    assert events(agentemu, "fork", "forked_from") == [(ID,)]


def test_a_session_is_resumed_at_an_earlier_message(agentemu, claude):
    answer = claude.frames("--session-id", ID)[1]["uuid"]
    claude.frames("--resume", ID)
    claude.frames("--resume", ID, "--resume-session-at", answer)
    claude.frames("--resume", ID)
    assert events(agentemu, "prompt", "turn") == [(1,), (2,), (2,), (3,)]


def test_each_row_of_a_session_file_follows_the_one_before(agentemu, claude):
    agentemu.script({"default": {"steps": [{"think": "Hm."}, {"shell": "echo hi"}, {"say": "Done."}]}})
    claude.frames("--session-id", ID)
    claude.frames("--resume", ID)
    (path,) = Path(agentemu.env["CLAUDE_CONFIG_DIR"]).glob("projects/*/*.jsonl")
    rows = [row for row in wire.frames(path.read_bytes()) if "uuid" in row]
    assert len(rows) == 10
    assert [row["parentUuid"] for row in rows] == [None, *(row["uuid"] for row in rows[:-1])]


def test_a_named_session_is_resumed_by_its_name(claude):
    claude.frames("--session-id", ID, "--name", "first")
    claude.frames("--name", "second")
    assert claude.frames("--resume", "first")[-1]["session_id"] == ID


def test_a_fork_has_the_earlier_rows_under_its_own_id(agentemu, claude):
    claude.frames("--session-id", ID)
    fork = claude.frames("--resume", ID, "--fork-session")[-1]["session_id"]
    (path,) = Path(agentemu.env["CLAUDE_CONFIG_DIR"]).glob(f"projects/*/{fork}.jsonl")
    rows = [(row["type"], row["sessionId"]) for row in wire.frames(path.read_bytes())]
    assert rows == [(kind, fork) for kind in ("user", "assistant", "user", "assistant", "last-prompt", "cost-state")]


def test_a_subagent_reports_its_tokens_and_leaves_its_metadata(agentemu, claude):
    agentemu.script({"turns": [{"steps": [{"subagent": {"name": "scout", "task": "Look.", "steps": [{"say": "a"}]}}]}]})
    frames = claude.frames()
    (ended,) = (frame for frame in frames if frame.get("subtype") == "task_notification")
    (usage, _) = (event["usage"] for event in agentemu.events if event["event"] == "end")
    assert ended["usage"]["total_tokens"] == usage["input"] + usage["output"] > 0
    (path,) = Path(agentemu.env["CLAUDE_CONFIG_DIR"]).glob("projects/*/*/subagents/*.meta.json")
    expected = {"agentType": "general-purpose", "description": "scout", "spawnDepth": 1}
    assert json.loads(path.read_text()).items() >= (expected | {"toolUseId": ended["tool_use_id"]}).items()


def test_a_session_that_is_killed_in_its_first_turn_can_be_resumed(agentemu, claude):
    agentemu.script({"turns": [{"steps": [{"exit": "SIGKILL"}]}, {"when": {"turn": 2}, "reply": "back"}]})
    assert claude.run("-p", "go", "--session-id", ID).returncode == -9
    assert claude.run("-p", "go", "--resume", ID).stdout == b"back\n"


def test_secrets_stay_out_of_the_session_files(agentemu, claude):
    agentemu.script({"turns": [{"steps": [{"shell": "seq 9000; echo $MY_TOKEN"}, {"shell": "echo $MY_TOKEN"}]}]})
    claude.frames("--allowedTools", "Bash", env=os.environ | {"MY_TOKEN": "hunter2-hunter2"})
    kept = [path.read_text() for path in Path(agentemu.env["CLAUDE_CONFIG_DIR"]).rglob("*.*") if path.is_file()]
    assert ["[MY_TOKEN]" in text and "hunter2" not in text for text in kept] == [True, True]


def test_a_long_folder_name_is_cut_and_hashed_as_javascript_does():
    name = os.path.basename(store.project("/home", "/" + "é😀x" * 20 + "/" + "y" * 150))
    assert name == "-" + "---x" * 20 + "-" + "y" * 118 + "-t8i8y8"


@pytest.mark.parametrize("words", [["mcp", "list"], ["-p", "go", "--tmux"], ["-p", "/config"]])
def test_what_is_not_emulated_says_so(agentemu, claude, words):
    agentemu.expect("error")
    done = claude.run(*words)
    assert (done.returncode, b"is not emulated" in done.stderr) == (2, True)


def test_with_print_a_subcommands_name_is_a_prompt(agentemu, claude):
    assert claude.run("-p", "update", "--output-format", "text").stdout == b"ok\n"


@pytest.mark.skipif(os.getuid() != 0, reason="only root is refused")
def test_root_may_not_bypass_permissions_outside_a_sandbox(claude):
    done = claude.run("-p", "go", "--dangerously-skip-permissions", env=os.environ | {"IS_SANDBOX": ""})
    assert (done.returncode, b"cannot be used with root/sudo privileges" in done.stderr) == (1, True)
