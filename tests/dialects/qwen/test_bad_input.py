"""Wrong command lines, settings, calls and frames, and what no scenario can show."""

import json
import subprocess
from pathlib import Path

import pytest

from tests.wire import ONE_SHOT, Conversation, frames, one_shot, said

ODD = [None, 1, "a", [1], {"a": None}, [{"hooks": [None, {"type": "command"}], "matcher": 1}]]


def qwen(*words, stdin="go"):
    return subprocess.run(["qwen", *words], input=stdin, capture_output=True, text=True, timeout=60)


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ("mcp list", 2, "the subcommand mcp is not emulated"),
        ("-i hello", 2, "the terminal mode is not emulated"),
        ("--resume", 2, "the terminal mode is not emulated"),
        ("--approval-mode wild", 1, 'Given: "wild"'),
        ("--session-id x", 1, "Must be a valid UUID"),
        ("--resume ../x", 1, "No saved session found"),
        ("--json-schema [", 52, "not valid JSON"),
        ("--mcp-config []", 52, "Invalid MCP configuration"),
    ],
)
def test_a_wrong_command_line(agentemu, words, status, message):
    if status == 2:
        agentemu.expect("error")
    done = qwen(*words.split())
    assert (done.returncode, done.stdout) == (status, "") and message in done.stderr


@pytest.mark.parametrize("odd", ODD, ids=map(json.dumps, ODD))
def test_settings_and_input_of_any_type(agentemu, odd):
    settings = {"hooks": {"PreToolUse": odd}, "permissions": {"deny": odd}, "model": odd, "mcpServers": {"a": odd}}
    agentemu.workspace({".qwen/settings.json": json.dumps(settings)})
    given = dict.fromkeys(("file_path", "command", "pattern", "path", "content", "limit"), odd)
    names = ("read_file", "write_file", "edit", "glob", "grep_search", "run_shell_command")
    steps = [{"tool": {"name": name, "input": given}, "expect": "failed"} for name in names]
    agentemu.script({"default": {"steps": [*steps, {"say": "Done."}]}})
    assert said(frames(one_shot("qwen").stdout)) == ["Done."]


def test_comments_and_variables_in_settings(agentemu, monkeypatch):
    monkeypatch.setenv("GUARDED", "touch")
    text = '{"permissions": {"deny": ["Bash($GUARDED *)"]} /* why */, "ui": {"a": "http://b"}} // end'
    agentemu.workspace({".qwen/settings.json": text})
    agentemu.script({"default": {"steps": [{"shell": "touch a", "expect": "refused"}, {"say": "Done."}]}})
    assert qwen("--yolo").stdout == "Done.\n" and not Path("a").exists()


@pytest.mark.parametrize(("owner", "text", "status"), [("user", "{broken", 1), ("user", "", 1), ("project", "[]", 52)])
def test_invalid_settings_end_the_process(agentemu, owner, text, status):
    folder = Path(agentemu.env["QWEN_HOME"] if owner == "user" else ".qwen")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "settings.json").write_text(text)
    done = qwen()
    assert (done.returncode, done.stdout) == (status, "") and "settings.json" in done.stderr


def test_logged_out(agentemu):
    agentemu.script({"clis": {"qwen": {"logged_in": False}}})
    done = one_shot("qwen")
    (result,) = frames(done.stdout)
    assert done.returncode == 1 and result["error"]["message"].startswith("No auth type is selected.")


def test_an_entry_that_says_nothing_is_retried_and_fails(agentemu):
    agentemu.script({"default": {"steps": [{"sleep": 0}]}})
    done = qwen()
    assert done.returncode == 1 and done.stderr.endswith("ended with empty response text.]\n")


def test_an_approval_with_no_initialize_is_an_error_and_no_hang(agentemu):
    agentemu.script({"default": {"steps": [{"shell": "touch a"}]}})
    line = json.dumps({"type": "user", "message": {"role": "user", "content": "go"}})
    done = qwen("--approval-mode=default", "--input-format=stream-json", "-o", "stream-json", stdin=line)
    assert done.returncode == 1 and "unless `initialize` came first" in done.stderr
    assert not Path("a").exists()
    agentemu.expect("error")


def test_odd_frames_are_violations_and_the_session_goes_on(agentemu):
    agentemu.script({"default": {"reply": "Done."}})
    with Conversation("qwen") as talk:
        talk.send({"type": "control_request", "request_id": 1, "request": {"subtype": "initialize", "timeout": 1}})
        for odd in ODD:
            talk.send({"type": "control_request", "request": {"subtype": "set_permission_mode", "mode": odd}})
            talk.send({"type": "control_response", "response": odd})
        assert said(talk.turn("go")) == ["Done."]
    agentemu.expect("violation")


def test_a_damaged_session_file_is_resumed(agentemu):
    agentemu.script({"default": {"reply": "Done."}})
    one_shot("qwen")
    (path,) = Path(agentemu.env["QWEN_HOME"]).glob("projects/*/chats/*.jsonl")
    rows = ({"uuid": "a", "type": "assistant", "message": odd, "usageMetadata": odd} for odd in ODD)
    path.write_text(path.read_text() + "".join(f"{json.dumps(row)}\n" for row in rows) + '{"uuid": "cut')
    assert json.loads(qwen(*ONE_SHOT["qwen"][:2], "-c", "-o", "json").stdout)[-1]["result"] == "Done."
    assert len(agentemu.sessions) == 1
