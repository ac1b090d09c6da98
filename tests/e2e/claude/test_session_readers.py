"""Third-party tools that read claude's session files."""

import json
import subprocess
from pathlib import Path

import pytest

from tests import clients

ID = "0a1b2c3d-0000-4000-8000-000000000001"
SCOUT = {"name": "scout", "task": "Look around.", "steps": [{"shell": "echo scouted"}, {"say": "Nothing new."}]}
TURNS = [
    {
        "steps": [{"think": "Start small."}, {"shell": "echo built"}, {"subagent": SCOUT}, {"say": "Parser written."}],
        "usage": {"input": 1200, "output": 300, "cache_read": 5000, "cache_write": 70},
    },
    {"steps": [{"think": "Twice."}, {"say": "Tests added."}], "usage": {"input": 30, "output": 4}},
    {"reply": "Forked off.", "usage": {"input": 5, "output": 1}},
]


def run(*command, **options):
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=150, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def home(agentemu, tmp_path):
    """claude's home, after a turn, a resumed turn and a forked one."""
    agentemu.script({"turns": TURNS})
    run("claude", "-p", "write the parser", "--session-id", ID, cwd=tmp_path)
    run("claude", "-p", "add tests", "--resume", ID, cwd=tmp_path)
    run("claude", "-p", "try another way", "--resume", ID, "--fork-session", cwd=tmp_path)
    return Path(agentemu.env["CLAUDE_CONFIG_DIR"])


def test_ccusage_counts_each_scripted_token_once(agentemu, home):
    report = run(clients.npm("ccusage"), "daily", "--json", "--offline", env=clients.with_node(agentemu.env))
    totals = json.loads(report)["totals"]
    kinds = ("inputTokens", "outputTokens", "cacheReadTokens", "cacheCreationTokens")
    assert [totals[kind] for kind in kinds] == [1235, 305, 5000, 70]


def test_claude_code_log_renders_the_conversation(agentemu, home, tmp_path):
    (transcript,) = home.glob(f"projects/*/{ID}.jsonl")
    page = tmp_path / "page.html"
    said = run(clients.pypi("claude-code-log"), transcript, "-o", page, env={**agentemu.env, "HOME": str(tmp_path)})
    for text in ("write the parser", "Start small.", "built", "scouted", "Parser written.", "Tests added."):
        assert text in page.read_text()
    assert "error" not in said.replace(str(tmp_path), "").lower()
