"""The npm clients of opencode, unmodified, and the examples in docs/opencode.md."""

import json
import os
import re
import subprocess
from pathlib import Path

from tests import clients

HERE = Path(__file__).parent


def output(argv, folder, **env):
    env = clients.with_node(os.environ) | env
    done = subprocess.run(
        argv, cwd=folder, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=150
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_main_entry_grants_a_permission_and_sees_a_failure(agentemu, tmp_path):
    building = {"steps": [{"shell": "touch built"}, {"say": "Built."}], "usage": {"input": 1200}}
    agentemu.script({"turns": [building, {"steps": [{"fail": "auth"}]}]})
    assert json.loads(output(clients.node_program(HERE / "v1.mjs", tmp_path), tmp_path)) == {
        "asked": ["touch built"],
        "text": "Built.",
        "input": 1200,
        "status": 401,
        "roles": ["user", "assistant", "assistant", "user", "assistant"],
        "missing": "NotFoundError",
    }
    assert (tmp_path / "built").exists()


def test_the_v2_entry_answers_a_question_gets_a_shape_and_aborts(agentemu, tmp_path):
    ask = {
        "ask": {"question": "How?", "options": ["mild", "strict"]},
        "if_answer": {"strict": [{"answer": {"good": False}}]},
    }
    judging = {"when": {"schema": True}, "steps": [ask, {"answer": {"good": True}}]}
    agentemu.script({"turns": [judging, {"steps": [{"say": "Thinking."}, {"sleep": 600}]}]})
    folder = tmp_path.resolve() / "né here"
    folder.mkdir()
    argv = [*clients.node_program(HERE / "v2.mjs", tmp_path), str(folder)]
    assert json.loads(output(argv, tmp_path, OPENCODE_SERVER_PASSWORD="sesame")) == {
        "directory": str(folder),
        "structured": {"good": False},
        "delta": "Thinking.",
        "aborted": "MessageAbortedError",
        "stranger": 401,
    }


def test_the_routes_under_api_play_a_turn_for_a_late_subscriber(agentemu, tmp_path):
    agentemu.script({"turns": [{"steps": [{"shell": "touch built"}, {"say": "Built."}]}]})
    (tmp_path / "opencode.json").write_text('{"permission": {"bash": "ask"}}')
    assert json.loads(output(clients.node_program(HERE / "api.mjs", tmp_path), tmp_path)) == {
        "asked": ["touch built"],
        "text": "Built.",
        "types": ["user", "assistant", "assistant"],
    }
    assert (tmp_path / "built").exists()


def test_the_ai_sdk_provider_streams_asks_cancels_and_resumes(agentemu, tmp_path):
    words = [*map(str, range(20)), "whole", "a", "b", "c"]
    turns = [{"when": {"prompt": f"echo {word}"}, "reply": f"<{word}>"} for word in words]
    for word in ("one", "two"):
        build = {"shell": f"touch {word}", "if_refused": [{"say": "Refused."}]}
        turns.append({"when": {"prompt": f"build {word}"}, "steps": [build, {"say": "Built."}]})
    turns.append({"when": {"prompt": "take your time"}, "steps": [{"say": "Thinking."}, {"sleep": 600}]})
    agentemu.script({"turns": [*turns, {"when": {"prompt": "go on", "turn": 25}, "reply": "Back."}]})
    assert json.loads(output(clients.node_program(HERE / "ai_sdk.mjs", tmp_path), tmp_path)) == {
        "texts": [f"<{turn}>" for turn in range(20)],
        "generated": "<whole>",
        "together": ["<a>", "<b>", "<c>"],
        "approved": "Built.",
        "rejected": "Refused.",
        "cancelled": "MessageAbortedError",
        "resumed": "Back.",
    }
    assert ((tmp_path / "one").exists(), (tmp_path / "two").exists()) == (True, False)


def test_the_manuals_examples(tmp_path):
    blocks = dict(re.findall(r"(?ms)^```(\w+)\n(.*?)^```", (clients.ROOT / "docs/opencode.md").read_text()))
    work = tmp_path / "work"
    work.mkdir()
    (tmp_path / "client.mjs").write_text(blocks["js"])
    (work / "script.yaml").write_text(blocks["yaml"])
    clients.node_program(tmp_path / "client.mjs", work)
    assert output(["sh", "-ec", blocks["sh"]], work).splitlines() == ["Hello to you."] * 2
