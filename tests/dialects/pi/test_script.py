"""What a script decides on pi, and the real CLI under a model stub cannot show."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.dialects.pi.driving import Rpc, events, of_type, pi, results, write_in_home
from tests.wire import said


@pytest.mark.parametrize(
    ("when", "arguments"),
    [
        ({"model": "claude-haiku-4-5"}, ["--model", "haiku-4-5"]),
        ({"model": "haiku-4-5"}, ["--model", "haiku-4-5"]),
        ({"model": "openai/gpt-*"}, ["--provider", "openai", "--model", "gpt-5.5"]),
        ({"effort": "high"}, ["--model", "anthropic/claude-haiku-4-5:max"]),
        ({"read_only": True}, ["--exclude-tools", "bash,edit,write,powershell"]),
        ({"read_only": True}, ["--no-tools"]),
        ({"system": "Be brief"}, ["--append-system-prompt", "Be brief."]),
        ({"system": "Be brief"}, ["--system-prompt", "Be brief."]),
    ],
)
def test_when_sees_the_flags(agentemu, when, arguments):
    agentemu.script({"turns": [{"when": when, "reply": "held"}], "default": {"reply": "did not hold"}})
    assert pi("-p", "hello").stdout == b"did not hold\n"
    assert pi("-p", *arguments, "hello").stdout == b"held\n"


def test_a_scripted_output_has_the_tools_own_shape_and_runs_nothing(agentemu):
    steps = [
        {"shell": "touch ran", "output": "pushed"},
        {"shell": "touch ran", "output": "rejected", "failed": True},
        {"read": "absent.txt", "output": "content"},
        {"write": {"path": "ran", "content": ""}, "output": "no room", "failed": True},
    ]
    agentemu.script({"turns": [{"steps": steps}]})
    seen = events("go")
    failure = "rejected\n\nCommand exited with code 1"
    assert results(seen) == [("pushed", False), (failure, True), ("content", False), ("no room", True)]
    shapes = [end["result"].get("structuredContent") for end in of_type(seen, "tool_execution_end")]
    assert (shapes[0]["exit_code"], shapes[1]["exit_code"], shapes[2]) == (0, 1, "content")
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    "step", [{"shell": "touch ran"}, {"ask": {"question": "Which?", "options": ["a", "b"]}}], ids=["off", "absent"]
)
def test_a_step_that_pi_cannot_take_is_refused(agentemu, step):
    agentemu.script({"turns": [{"steps": [step | {"if_refused": [{"say": "refused"}]}, {"say": "taken"}]}]})
    assert pi("-p", "--exclude-tools", "bash", "--", "go").stdout == b"refused\n"
    assert not Path("ran").exists()


def test_usage_and_a_scripted_cost_are_reported_once(agentemu):
    steps = [{"shell": "true"}, {"retry": "server"}, {"say": "Done."}]
    agentemu.script({"turns": [{"steps": steps, "usage": {"input": 1200, "output": 300, "cost": 0.25}}]})
    with Rpc() as client:
        client.turn("go")
        statistics = client.command("get_session_stats")["data"]
    assert (statistics["tokens"]["total"], statistics["cost"]) == (1500, 0.25)
    assert statistics["contextUsage"] == {"tokens": 1500, "contextWindow": 1_000_000, "percent": pytest.approx(0.15)}


def test_retries_are_announced_with_pis_delays_and_take_no_entry(agentemu):
    write_in_home("settings.json", {"retry": {"maxRetries": 20}})  # a quarter of an hour, if they were waited for
    agentemu.script({"turns": [{"steps": [{"fail": "overloaded"}]}]})
    delays = [start["delayMs"] for start in of_type(events("go"), "auto_retry_start")]
    assert delays == [2000, 4000, 8000, 16000, 32000, *[60000] * 15]
    assert agentemu.prompts == ["go"]


def test_a_miss_fails_without_a_retry(agentemu):
    agentemu.expect("miss")
    agentemu.script({"turns": []})
    seen = events("unscripted")
    assert of_type(seen, "turn_end")[0]["message"]["errorMessage"].startswith('400 {"type":"error"')
    assert not of_type(seen, "auto_retry_start")


def test_wait_steer_holds_the_turn_until_it_is_steered(agentemu):
    turns = [{"steps": [{"say": "Waiting."}, {"wait": "steer"}, {"say": "Dropped."}]}, {"reply": "Steered."}]
    agentemu.script({"turns": turns})
    with Rpc() as client:
        client.prompt("go")
        client.until(lambda frame: said([frame]))
        client.send({"type": "steer", "message": "left"})
        seen = client.until(client.ends_turn)
    assert ([frame["type"] for frame in seen[:2]], said(seen)) == (["queue_update", "response"], ["Steered."])
    assert agentemu.sessions[0].steered == ["left"]


def test_an_abort_keeps_the_text_that_was_streamed(agentemu):
    agentemu.script({"pace": 20, "turns": [{"steps": [{"say": {"repeat": "x", "times": 5000}}]}]})
    with Rpc() as client:
        client.prompt("go")
        client.until(lambda frame: frame.get("assistantMessageEvent", {}).get("type") == "text_delta")
        client.command("abort")
        assert 0 < len(client.command("get_last_assistant_text")["data"]["text"]) < 5000


def test_sessions_that_a_client_leaves_are_closed_in_the_journal(agentemu):
    with Rpc() as client:
        client.turn("one")
        client.command("clone")
        client.turn("two")
        first, second = agentemu.sessions
        assert (first.closed, second.closed, second.forked_from) == (True, False, first.id)
    assert [event["turn"] for event in agentemu.events if event["event"] == "prompt"] == [1, 2]


def test_the_script_names_the_version_and_the_models(agentemu):
    agentemu.script({"clis": {"pi": {"version": "9.9.9", "models": ["acme/big"]}}, "default": {"reply": "ok"}})
    assert pi("--version").stdout == b"9.9.9\n"
    rows = [line.split()[:2] for line in pi("--list-models").stdout.decode().splitlines()]
    assert rows == [["provider", "model"], ["acme", "big"]]
    assert of_type(events("go"), "turn_end")[0]["message"]["provider"] == "acme"


def test_logged_out_it_lists_nothing_and_refuses_prompts(agentemu):
    agentemu.script({"clis": {"pi": {"logged_in": False}}, "turns": []})
    assert pi("--list-models").stdout.startswith(b"No models available.")
    check = pi("auth", "check", "--provider", "anthropic")
    assert (check.returncode, check.stdout) == (1, b"not_ready\n")
    done = pi("--mode", "json", "--model", "anthropic/claude-sonnet-4-6", "go")
    assert (done.returncode, done.stderr.splitlines()[0]) == (1, b"No API key found for anthropic.")
    with Rpc() as client:
        assert client.command("prompt", message="go")["error"].startswith("No API key found for the selected model.")


@pytest.mark.parametrize("arguments", [["install", "npm:x"], ["auth", "login"], ["mcp", "list"], ["-p", "--resume"]])
def test_what_is_not_emulated_says_so(agentemu, arguments):
    agentemu.expect("error")
    done = pi(*arguments)
    assert (done.returncode, done.stderr.endswith(b"is not emulated\n")) == (2, True)


def test_a_plain_turn_loads_no_tool_server_or_extension_code(agentemu):
    argv = [sys.executable, "-IS", "-X", "importtime", agentemu.path("pi"), "--mode", "json", "hello"]
    done = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "emulators.dialects.pi.session" in imported
    assert not imported & {f"emulators.dialects.pi.{name}" for name in ("tools", "mcp", "extensions", "failures")}
