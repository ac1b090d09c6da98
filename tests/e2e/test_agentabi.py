"""The PyPI package agentabi, unmodified, on all four CLIs."""

import json
import subprocess

import pytest

from tests import clients

PROGRAM = """
import agentabi, json, sys
print(json.dumps(agentabi.run_sync("hello", agent=sys.argv[1], **json.loads(sys.argv[2]))))
"""


def run(agent, folder, **options):
    command = [clients.python(), "-c", PROGRAM, agent, json.dumps(options)]
    done = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=150)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize(
    ("agent", "model"),
    [
        ("claude_code", "claude-sonnet-4-6"),
        ("pi", "anthropic/claude-sonnet-4-6"),
        ("opencode", "anthropic/claude-sonnet-4-5"),
    ],
)
def test_it_takes_a_turn_and_resumes_the_session(agentemu, tmp_path, agent, model):
    (tmp_path / "a.txt").write_text("one")
    reading = {"steps": [{"read": "a.txt"}, {"say": "Read."}], "usage": {"input": 100, "output": 20}}
    agentemu.script({"turns": [reading, {"when": {"turn": 2}, "reply": "Again."}]})
    first = run(agent, tmp_path, model=model)
    assert (first["result_text"], first["usage"]["total_tokens"], first.get("errors")) == ("Read.", 120, None)
    assert first["cost_usd"] == pytest.approx(0.0006)
    assert run(agent, tmp_path, model=model, resume=True, session_id=first["session_id"])["result_text"] == "Again."


def test_codex_refuses_its_full_auto_flag_as_the_real_one_does(agentemu, tmp_path):
    refusal, status = run("codex", tmp_path, model="gpt-5.5")["errors"]
    assert refusal.startswith("error: unexpected argument '--full-auto' found\n")
    assert status == "Process exited with code 2"
    assert agentemu.prompts == []
