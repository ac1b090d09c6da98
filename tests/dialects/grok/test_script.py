"""What a script can say of grok that the real one cannot be made to play, and bad input."""

import json
import os

import pytest

from tests.dialects.grok.driving import events, grok, write
from tests.wire import Conversation, said


def test_logged_out(agentemu):
    agentemu.script({"clis": {"grok": {"logged_in": False}}})
    done = grok("-p", "go", "--output-format", "json")
    assert done.returncode == 1 and json.loads(done.stdout)["message"].startswith("Not signed in")
    with Conversation("grok") as talk:
        assert [one["id"] for one in talk.request("initialize", {"protocolVersion": 1})["authMethods"]] == ["grok.com"]
        talk.call("session/new", {"cwd": os.getcwd(), "mcpServers": []})
        assert talk.until(talk.ends_turn)[-1]["error"]["code"] == -32000


def test_a_script_names_the_models(agentemu):
    agentemu.script({"clis": {"grok": {"models": ["a", "b"]}}, "turns": [{"when": {"model": "b"}, "reply": "On b."}]})
    assert grok("models").stdout.endswith("  * a (default)\n  - b\n")
    assert grok("-p", "go", "-m", "b").stdout == "On b.\n"
    assert "unknown model id" in grok("-p", "go", "-m", "grok-4.6").stderr


def test_a_turn_without_a_last_text_fails_and_the_script_is_warned(agentemu):
    agentemu.script({"turns": [{"steps": [{"shell": "ls"}]}]})
    done = grok("-p", "go")
    assert done.returncode == 1 and "empty response from model" in done.stderr
    assert events(agentemu, "warning", "message") == ["grok fails a turn that ends without a text: add a `say`"]


def test_a_stop_hook_that_always_blocks_is_overruled(agentemu):
    write("$home/hooks/a.json", {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "exit 2"}]}]}})
    agentemu.script({"default": {"reply": "x"}})
    assert grok("-p", "go").stdout == "x" * 9 + "\n"


ODD = [None, 1, "a", [], [1], [{}], {"a": 1}, [{"hooks": [1, {"type": "command", "command": "exit 0", "env": 1}]}]]


def test_odd_files_do_not_crash_it(agentemu):
    for at, odd in enumerate(ODD):
        write(f"$home/hooks/{at}.json", {"hooks": {"PreToolUse": odd, "Stop": [{"matcher": odd, "hooks": odd}]}})
    write("$home/hooks/cut.json", "{")
    write(".claude/settings.json", {"permissions": {"deny": ODD[:2], "allow": ["Bash(", "Read([)"]}, "hooks": 1})
    write("$home/config.toml", "ui = 1\nmodels = []\nmcp_servers = {a = 1, b = {}}\npermission = {rules = [1, {}]}")
    steps = [{"read": "a", "output": "text"}, {"tool": {"name": "write", "input": {"content": 1}}, "expect": "failed"}]
    agentemu.script({"default": {"steps": [*steps, {"say": "Done."}]}})
    done = grok("-p", "go", "--trust")
    assert (done.returncode, done.stdout) == (0, "Done.\n")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--prompt-json", '[{"type": "text"}]'], "Invalid ACP content blocks"),
        (["--prompt-file", "."], "Is a directory"),
        (["-p", "go", "--json-schema", "null"], "must be a JSON object"),
        (["-p", "go", "--max-turns", "9" * 5000], "is not in 1..="),
        (["-p", "go", "-r", "../.."], "not found locally"),
    ],
)
def test_a_bad_command_line_is_refused(agentemu, words, message):
    done = grok(*words)
    assert done.returncode and message in done.stderr


def test_a_damaged_session_is_loaded(agentemu):
    agentemu.script({"turns": [{"reply": "First."}, {"when": {"turn": 2}, "reply": "Second."}]})
    id = json.loads(grok("-p", "go", "--output-format", "json").stdout)["sessionId"]
    (group,) = os.listdir(f"{os.environ['GROK_HOME']}/sessions")
    with open(f"{os.environ['GROK_HOME']}/sessions/{group}/{id}/updates.jsonl", "a") as file:
        file.write('{"params": 1}\n{"params": {"update": {}}}\n{"cut')
    with Conversation("grok") as talk:
        talk.request("initialize", {"protocolVersion": 1})
        talk.call("session/load", {"sessionId": id, "cwd": os.getcwd(), "mcpServers": []})
        assert said(talk.until(talk.ends_turn)) == ["First."]
        talk.session = id
        assert said(talk.turn("again")) == ["Second."]
