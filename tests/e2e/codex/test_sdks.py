"""PyPI's openai-codex and npm's @openai/codex-sdk, unmodified, and the examples in docs/codex.md."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest

from tests import clients

HERE = Path(__file__).parent
BUILD = [{"think": "Hm."}, {"write": {"path": "a.txt", "content": "one\n"}}, {"shell": "cat a.txt"}, {"say": "Built."}]
TURNS = [
    {"when": {"prompt": "build"}, "steps": BUILD, "usage": {"input": 1200, "output": 300}},
    {"when": {"schema": True, "turn": 2}, "reply": {"good": True}},
    {"when": {"prompt": "sleep"}, "steps": [{"say": "Sleeping."}, {"sleep": 150}]},
    {"when": {"prompt": "fail"}, "steps": [{"fail": "overloaded"}]},
]
FAILURE = "Selected model is at capacity. Please try a different model."


def output(argv, folder, env):
    done = subprocess.run(argv, cwd=folder, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_python_sdk(agentemu, tmp_path):
    more = [
        {"when": {"prompt": "wait"}, "steps": [{"wait": "steer"}]},
        {"when": {"prompt": "left"}, "reply": "Left."},
        {"when": {"turn": 7}, "reply": "Seventh."},
    ]
    agentemu.script({"turns": TURNS + more})
    seen = json.loads(output([clients.python(), HERE / "python_sdk.py"], tmp_path, os.environ))
    assert "gpt-5.5" in seen.pop("models")
    assert seen == {
        "account": "apiKey",
        "items": ["userMessage", "reasoning", "fileChange", "commandExecution", "agentMessage"],
        "built": ["Built.", 1500],
        "answer": {"good": True},
        "steered": "Left.",
        "interrupted": "interrupted",
        "failure": FAILURE,
        "listed": ["mine"],
        "turns": ["completed", "completed", "completed", "interrupted", "failed"],
        "forked": "Seventh.",
        "archived": ["mine"],
    }
    assert (tmp_path / "a.txt").read_text() == "one\n"


def test_the_node_sdk(agentemu, tmp_path):
    first = TURNS[0] | {"when": {"prompt": "build", "effort": "high", "system": "be brief"}}
    agentemu.script({"turns": [first, *TURNS[1:]]})
    assert json.loads(output(clients.node_program(HERE / "node_sdk.mjs", tmp_path), tmp_path, os.environ)) == {
        "items": ["reasoning", "file_change", "command_execution", "agent_message"],
        "built": ["Built.", 1200],
        "answer": {"good": True},
        "failure": FAILURE,
        "aborted": "AbortError",
    }
    assert (tmp_path / "a.txt").read_text() == "one\n"


@pytest.mark.parametrize("example", range(3))
def test_the_examples_in_the_manual(tmp_path, example):
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", (clients.ROOT / "docs/codex.md").read_text(), re.DOTALL))
    work = tmp_path / "work"
    work.mkdir()
    (tmp_path / "client.mjs").write_text(blocks["js"])
    clients.node_program(tmp_path / "client.mjs", work)
    (work / "client.py").write_text(blocks["python"])
    (work / "script.yaml").write_text(blocks["yaml"])
    argv = [clients.python() if word == "python" else word for word in blocks["sh"].splitlines()[example].split()]
    assert output(argv, work, clients.with_node(os.environ)) == "Hello to you.\n"
