"""`agentemu explain`, and what the journal and `run` say of hooks."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from tests import clients

GUARD = """#!/bin/sh
case $(cat) in
  *secret*) echo "no secrets" >&2; exit 2 ;;
  *crash*) echo "KeyError: 'command'" >&2; exit 1 ;;
esac
"""
GUARDED = [{"hooks": [{"type": "command", "command": "./guard.sh"}]}]
LATER = [{"hooks": [{"type": "command", "command": "touch later"}]}]
HOOKS = {"PreToolUse": GUARDED, "UserPromptSubmit": GUARDED}
SETTINGS = {"permissions": {"allow": ["Bash(touch *)"], "deny": ["Read(./.env)"]}, "hooks": HOOKS}


@pytest.fixture(autouse=True)
def _project(agentemu):
    later = {"hooks": {"PostToolUse": LATER, "Stop": LATER}}
    files = {".claude/settings.json": json.dumps(SETTINGS), ".claude/settings.local.json": json.dumps(later)}
    agentemu.workspace(files | {"guard.sh": GUARD, ".env": "", "old.txt": "old"})


def explain(*words, status):
    done = subprocess.run(["agentemu", "explain", *words], capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    return json.loads(done.stdout) if "--json" in words else done.stdout + done.stderr


def changed():
    return subprocess.check_output(["git", "status", "--short"], text=True)


def test_a_rule_decides_and_nothing_runs():
    answer = explain("claude", "--shell", "touch x", "--trusted", "--json", "--", "--permission-mode=default", status=0)
    assert "Bash(touch *)" in answer["rule"] and answer["rule_source"] == os.path.abspath(".claude/settings.json")
    assert [(hook["hook"], hook["status"]) for hook in answer["hooks"]] == [("UserPromptSubmit", 0), ("PreToolUse", 0)]
    assert answer["hooks"][1]["input"]["tool_input"]["command"] == "touch x" and not changed()
    explain("claude", "--shell", "touch x", "--", "--permission-mode=default", status=1)
    assert "Read(./.env)" in explain("claude", "--read", ".env", status=1)


def test_a_hook_decides_or_crashes():
    assert "stderr     no secrets" in explain("claude", "--write", "a", "--content", "secret", status=1)
    assert explain("claude", "--prompt", "a secret", "--json", status=1)["hooks"][0]["status"] == 2
    assert "exited with status 1" in explain("claude", "--shell", "echo crash", status=0)
    assert explain("claude", "--prompt", "hello", "--json", status=0)["allowed"] and not changed()


@pytest.mark.parametrize(
    ("cli", "allowing", "refusing"),
    [
        ("claude", "--permission-mode=acceptEdits", "--permission-mode=dontAsk"),
        ("codex", "--sandbox=workspace-write", "--sandbox=read-only"),
        ("pi", "--tools write", "--tools read"),
        ("opencode", "--agent=build", "--agent=plan"),
        ("qwen", "--approval-mode=auto-edit", "--approval-mode=plan"),
        ("grok", "--allow=Edit", "--deny=Edit"),
    ],
)
def test_a_write_on_every_cli(cli, allowing, refusing):
    for path in ("old.txt", "new.txt"):
        explain(cli, "--write", path, "--", *allowing.split(), status=0)
    explain(cli, "--write", "old.txt", "--", *refusing.split(), status=1)
    assert not changed()


def test_no_verdict_is_not_a_refusal():
    assert "unknown option" in explain("claude", "--shell", "ls", "--", "--no-such-flag", status=2)
    assert "Give one of" in explain("claude", status=2)


def test_the_real_cli_gives_the_verdict_and_the_call_is_not_made(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", clients.real_path())
    monkeypatch.setenv("HOME", str(tmp_path))
    for subject in (["--shell", "touch new.txt"], ["--write", "new.txt"]):
        explain("claude", *subject, "--real", "--", "--permission-mode=acceptEdits", status=0)
    assert explain("claude", "--shell", "touch secret", "--real", "--json", status=1)["hooks"][-1]["status"] == 2
    assert not Path("new.txt").exists()


def test_a_hook_that_crashes_or_times_out_is_journalled_and_warned_of(agentemu):
    slow = {"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "sleep 600", "timeout": 0.2}]}]}}
    agentemu.script({"turns": [{"steps": [{"shell": "echo crash"}]}]})
    subprocess.run(["claude", "-p", "go", "--settings", json.dumps(slow)], input=b"", check=True)
    ran = {hook["command"]: hook for hook in agentemu.hooks if hook["hook"] == "PreToolUse"}
    assert (ran["./guard.sh"]["status"], ran["./guard.sh"]["stderr"]) == (1, "KeyError: 'command'\n")
    assert sorted(agentemu.warnings) == [
        "the PreToolUse hook `./guard.sh` exited with status 1: KeyError: 'command' (on claude)",
        "the PreToolUse hook `sleep 600` timed out (on claude)",
    ]
