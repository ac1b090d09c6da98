"""The vendor's two SDKs, unmodified, on the emulator."""

import json
import subprocess
from pathlib import Path

import pytest

from tests import clients

HERE = Path(__file__).parent


@pytest.fixture(params=["python", "node"])
def use(request, agentemu, tmp_path):
    """Runs one of the uses that both programs have, in `tmp_path`."""
    if request.param == "python":
        command = [clients.python(), HERE / "python_sdk.py"]
    else:
        command = clients.node_program(HERE / "node_sdk.mjs", tmp_path)

    def run(name):
        done = subprocess.run([*command, name], cwd=tmp_path, capture_output=True, text=True, timeout=120)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return run


only_python = pytest.mark.parametrize("use", ["python"], indirect=True)


def test_a_turn_streams_its_work_and_reports_its_usage(agentemu, use, tmp_path):
    steps = [{"think": "Hm."}, {"write": {"path": "a.txt", "content": "made"}}, {"say": "Done."}]
    usage = {"input": 1200, "output": 300, "cost": 0.25}
    agentemu.script({"turns": [{"when": {"system": "Be brief."}, "steps": steps, "usage": usage}]})
    messages = use("one_turn")
    deltas = [message["event"].get("delta", {}) for message in messages if "event" in message]
    assert [delta["text"] for delta in deltas if "text" in delta] == ["Done."]
    assert (messages[-1]["result"], messages[-1]["total_cost_usd"]) == ("Done.", 0.25)
    assert messages[-1]["usage"]["output_tokens"] == 300
    assert (tmp_path / "a.txt").read_text() == "made"


def test_a_structured_answer_comes_after_a_misfit(agentemu, use):
    steps = [{"answer": {"good": "very"}}, {"answer": {"good": True}}]
    agentemu.script({"turns": [{"when": {"schema": True}, "steps": steps}]})
    assert use("shaped")[-1]["structured_output"] == {"good": True}


def test_a_refusal_of_the_service_is_raised(agentemu, use):
    agentemu.script({"turns": [{"steps": [{"fail": "auth"}]}]})
    assert "Invalid API key" in use("failure")[1]


def test_hooks_permission_callbacks_and_in_process_tools_are_called(agentemu, use, tmp_path):
    colour = {"question": "Colour?", "options": ["Red", "Blue"]}
    steps = [
        {"write": {"path": "a.txt", "content": "never"}},
        {"shell": "git push --force", "output": "forced"},
        {"tool": {"server": "calc", "name": "add", "input": {"a": 20, "b": 22}}},
        {"say": {"template": "It is {output}."}},
        {"ask": colour, "if_answer": {"Blue": [{"say": "Blue it is."}]}},
    ]
    agentemu.script({"turns": [{"steps": steps}, {"when": {"prompt": "Sum it up."}, "reply": "Summed."}]})
    found = use("callbacks")
    asked = [["asked", name] for name in ("Bash", "mcp__calc__add", "AskUserQuestion")]
    assert found["seen"] == [["hooked", "Write"], *asked]
    assert [denial["tool_name"] for denial in found["result"]["permission_denials"]] == ["Write", "Bash"]
    said = [event["text"] for event in agentemu.events if event["event"] == "say"]
    assert said == ["It is 42.", "Blue it is.", "Summed."]
    assert [server["status"] for server in found["servers"]["mcpServers"]] == ["connected"]
    assert not (tmp_path / "a.txt").exists()


def test_a_conversation_goes_on_after_an_interrupt_with_another_model_and_mode(agentemu, use):
    later = {"when": {"model": "haiku", "read_only": True}, "reply": "Planning.", "usage": {"input": 500}}
    agentemu.script({"turns": [{"steps": [{"say": "Waiting."}, {"sleep": 600}]}, later]})
    found = use("controls")
    assert found["interrupted"]["subtype"] == "error_during_execution"
    assert (found["result"]["result"], found["context"]["totalTokens"]) == ("Planning.", 500)


@only_python
def test_sessions_are_resumed_forked_and_read_back(agentemu, use):
    agentemu.script({"turns": [{"when": {"turn": turn}, "reply": f"answer {turn}"} for turn in (1, 2, 3)]})
    found = use("sessions")
    first, resumed, forked = found["ids"]
    assert first == resumed != forked
    assert found["listed"] == {first: "one", forked: "one"}
    assert found["messages"][::2] == ["one", "two", "three"]
    assert [content[0]["text"] for content in found["messages"][1::2]] == ["answer 1", "answer 2", "answer 3"]


@only_python
def test_a_session_is_resumed_from_the_clients_own_store(agentemu, use):
    agentemu.script({"turns": [{"reply": "first"}, {"when": {"turn": 2}, "reply": "second"}]})
    assert use("stored_elsewhere")["result"] == "second"
