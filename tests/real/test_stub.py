"""The real CLIs on the model stub."""

import http.client
import json
import select
import socket
import subprocess
import time
import tomllib
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest

from emulators import emulate
from emulators.errors import ScriptError
from emulators.harness.harness import Harness
from emulators.real.serve import serve
from emulators.state.journal import JournalReader
from tests import wire

pytestmark = pytest.mark.timeout(600)  # the real CLIs are slow on a busy machine
every_cli = pytest.mark.parametrize("cli", wire.CLIS)
SCHEMA = {"type": "object", "properties": {"good": {"type": "boolean"}}, "required": ["good"]}


@contextmanager
def stubbed(path):
    with Harness(path, real=True) as harness, serve(harness):
        yield harness


def journal(state, *kinds):
    return [event for event in JournalReader(str(state)).events() if event["event"] in kinds]


def run(*words, **options):
    return subprocess.run(["agentemu", *map(str, words)], capture_output=True, text=True, **options)


@every_cli
def test_run_plays_tools_branches_templates_and_a_retry(cli, real_clis, work, script):
    # The real qwen may lose what a command prints just before it exits.
    after_failure = [{"retry": "server"}, {"shell": "printf fine; sleep 0.5"}, {"say": {"template": "{1} is {output}"}}]
    steps = [
        {"think": "Hm."},
        {"write": {"path": "a.txt", "content": "one\n"}},
        {"edit": {"path": "a.txt", "old": "one", "new": "two"}},
        {"shell": "exit 3", "if_failed": after_failure},
        {"say": "unreached"},
    ]
    path = script({"turns": [{"when": {"regex": r"fix (\w+)"}, "steps": steps, "usage": {"input": 70, "output": 9}}]})
    state = work.parent / "state"
    done = run(
        "run", "--real", "--strict", "-s", path, "--state", state, "--", cli, *wire.ONE_SHOT[cli], input="fix it"
    )
    assert done.returncode == 0, done.stderr
    assert wire.said(wire.frames(done.stdout.encode())) == ["it is fine"]
    assert (work / "a.txt").read_text() == "two\n"
    assert [event["failed"] for event in journal(state, "result")] == [False, False, True, False]
    start, session, end, _ = events = journal(state, "start", "session", "end", "exit")
    assert [event["event"] for event in events] == ["start", "session", "end", "exit"]
    assert (session["cwd"], session["pid"]) == (str(work), start["pid"])
    assert (end["usage"]["input"], end["usage"]["output"]) == (70, 9)
    assert "it is fine" in run("log", "--state", state).stdout


@every_cli
def test_a_miss_fails_the_run_and_the_cli_s_retries_take_no_entry(cli, real_clis, work, script):
    kind = "rate_limit" if cli == "qwen" else "server"  # for which no setting shortens its minute of retries
    path = script({"turns": [{"steps": [{"fail": kind}]}]})
    turn = " ".join([cli, *wire.ONE_SHOT[cli]])
    state = work.parent / "state"
    done = run(
        "run", "--real", "-s", path, "--state", state, "--", "sh", "-c", f"echo one | {turn}; echo two | {turn}; :"
    )
    assert done.returncode == 1
    assert "used up" in done.stderr
    assert [(event["prompt"].strip(), event["entry"]) for event in journal(state, "prompt")] == [
        ("one", 0),
        ("two", None),
    ]
    assert [event["failure"] for event in journal(state, "end")] == [kind, "rejected"]


@pytest.mark.parametrize("cli", wire.STEERABLE)
def test_a_function_gets_outcomes_and_steering(cli, real_clis, work, script):
    (work.parent / "agent.py").write_text(
        "def play(request):\n"
        "    ran = yield {'shell': 'printf made'}\n"
        "    yield {'say': f'{ran.output} on {request.cli}'}\n"
        "    yield {'shell': 'true'}\n"
        "    told = yield {'wait': 'steer'}\n"
        "    yield {'say': f'heard {told.steering}'}\n"
    )
    path = script({"turns": [{"call": "agent.py:play"}, {"when": {"turn": 3}, "reply": "third"}]})
    with stubbed(path) as harness, wire.Conversation(cli, harness.path(cli), env=harness.env) as talk:
        talk.open().prompt("go")
        seen = talk.until(lambda frame: wire.said([frame]))
        assert wire.said(seen) == [f"made on {cli}"]
        while len(journal(harness.state, "result")) < 2:
            assert talk.process.poll() is None
            time.sleep(0.05)
        talk.send({"type": "steer", "message": "left"}) if cli == "pi" else talk.prompt("left")
        assert wire.said(talk.until(lambda frame: wire.said([frame]))) == ["heard left"]
        talk.until(talk.ends_turn)
        assert wire.said(talk.turn("more")) == ["third"]
    assert [event["kind"] for event in journal(harness.state, "prompt")] == ["prompt", "steer", "prompt"]


@pytest.mark.parametrize(
    ("cli", "words", "env"),
    [
        ("claude", ["-p", "--permission-mode", "plan", "--model", "sonnet", "--effort", "high"], {}),
        ("codex", ["exec", "-s", "read-only", "-m", "gpt-5.5", "-c", "model_reasoning_effort=high"], {}),
        ("pi", ["-p", "--exclude-tools", "bash,edit,write", "--thinking", "high"], {}),
        ("opencode", ["run", "--variant", "high"], {"OPENCODE_PERMISSION": '{"edit": "deny", "bash": "deny"}'}),
    ],
)
def test_when_sees_the_request_and_a_refusal_takes_its_branch(cli, words, env, real_clis, work, script):
    when = {"cli": cli, "read_only": True, "effort": "high", "cwd": str(work), "schema": True, "turn": 1}
    steps = [
        {"wait": "steer"},  # nobody can steer a one-shot turn
        {"write": {"path": "a.txt", "content": "x"}, "if_refused": [{"answer": {"good": False}}]},
    ]
    with stubbed(script({"turns": [{"when": when, "steps": steps}]})) as harness:
        prompt = f"Review it. Answer in this shape:\n\n{json.dumps(SCHEMA)}"
        done = subprocess.run([cli, *words], input=prompt, env=harness.env | env, capture_output=True, text=True)
    assert json.loads(done.stdout) == {"good": False}
    assert not (work / "a.txt").exists()


@pytest.mark.parametrize("cli", ["claude", "codex", "opencode"])
def test_a_subagent_plays_its_own_steps(cli, real_clis, script):
    child = {"name": "general", "task": "look", "steps": [{"shell": "printf inside"}, {"say": "found"}]}
    with stubbed(script({"turns": [{"steps": [{"subagent": child}, {"say": "done"}]}]})) as harness:
        assert wire.said(wire.frames(wire.one_shot(cli, env=harness.env).stdout)) == ["done"]
    parent, child = journal(harness.state, "session")
    assert child["parent"] == parent["session"]
    assert [(event["session"], event["text"]) for event in journal(harness.state, "say")] == [
        (child["session"], "found"),
        (parent["session"], "done"),
    ]
    assert len(journal(harness.state, "prompt")) == 1


def test_a_subagent_within_a_subagent_plays_its_own_steps(real_clis, script):
    inner = {"name": "general", "task": "dig", "steps": [{"say": "deep"}]}
    outer = {"name": "general", "task": "look", "steps": [{"subagent": inner}, {"say": "found"}]}
    with stubbed(script({"turns": [{"steps": [{"subagent": outer}, {"say": "done"}]}]})) as harness:
        assert wire.said(wire.frames(wire.one_shot("claude", env=harness.env).stdout)) == ["done"]
    root, outer, inner = journal(harness.state, "session")
    assert (outer["parent"], inner["parent"]) == (root["session"], outer["session"])
    assert [event["text"] for event in journal(harness.state, "say")] == ["deep", "found", "done"]


@pytest.mark.parametrize(
    ("step", "named"),
    [({"read": "ran", "output": ""}, "`output` beside `read`"), ({"exit": 9}, "`exit` is a fault")],
    ids=["output", "exit"],
)
def test_what_a_function_may_not_do_is_refused_as_it_comes(step, named, real_clis, work, script):
    (work.parent / "agent.py").write_text(f"def play(request):\n    yield {step}\n")
    path = script({"default": {"call": "agent.py:play"}})
    done = run("run", "--real", "-s", path, "--", "claude", *wire.ONE_SHOT["claude"], input="go")
    assert done.returncode == 1
    assert named in done.stderr
    assert not (work / "ran").exists()


@pytest.mark.parametrize(("cli", "fork"), [("claude", ["-c", "--fork-session"]), ("pi", ["--fork", "trunk"])])
def test_a_fork_counts_on_from_its_origin(cli, fork, real_clis, script):
    path = script({"turns": [{"when": {"turn": 2}, "reply": "second"}, {"reply": "first"}]})
    with stubbed(path) as harness:
        for words, reply in ((["--session-id", "trunk"] * (cli == "pi"), "first"), (fork, "second")):
            done = subprocess.run([cli, "-p", *words], input="same", env=harness.env, capture_output=True, text=True)
            assert done.stdout == f"{reply}\n"
    trunk, branch = journal(harness.state, "session")
    assert branch["forked_from"] == trunk["session"] != branch["session"]


@pytest.mark.parametrize(
    ("given", "named"),
    [
        ({"turns": [{"steps": [{"exit": 3}]}]}, "turns[0]: `exit`"),
        ({"turns": [{"steps": [{"shell": "x", "if_failed": [{"hang": 1}]}]}]}, "`hang`"),
        ({"default": {"steps": [{"read": "x", "output": "y"}]}}, "default: `output` beside `read`"),
        ({"turns": [{"when": {"cli": "codex"}, "steps": [{"shell": "x", "failed": True}]}]}, "`failed` beside `shell`"),
        ({"default": {"reply": "x", "after": [{"say": "y"}]}}, "`after`"),
        ({"default": {"reply": "x", "usage": {"cost": 1}}}, "`usage.cost`"),
        ({"default": {"reply": "x"}, "start": [{"steps": [{"exit": 1}]}]}, "`start`"),
        ({"default": {"reply": "x"}, "clis": {"pi": {"version": "1"}}}, "`clis`"),
    ],
)
def test_what_cannot_be_played_is_refused_before_anything_starts(given, named, work, script):
    done = run("run", "--real", "-s", script(given), "--", "touch", "started")
    assert done.returncode == 1
    assert named in done.stderr
    assert not (work / "started").exists()


def test_what_is_only_for_a_cli_with_no_real_counterpart_is_not_refused(work, script):
    only = {"when": {"cli": "acp-agent"}, "steps": [{"exit": 3}]}
    given = {"turns": [only], "start": [only], "clis": {"acp-agent": {"version": "1"}}}
    assert run("run", "--real", "-s", script(given), "--", "true").returncode == 0


def test_a_refused_mapping_is_given_no_line(work):
    with (
        pytest.raises(ScriptError, match=r"script\.json: turns\[0\]: `exit`"),
        emulate({"turns": [{"steps": [{"exit": 3}]}]}, real=True),
    ):
        pass


@every_cli
def test_no_cli_tries_the_network(cli, real_clis, script):
    """Each of them honours a proxy, so this one hears of any attempt."""
    with (
        socket.create_server(("127.0.0.1", 0)) as proxy,
        stubbed(script({"default": {"steps": [{"sleep": 2}, {"say": "hi"}]}})) as harness,
    ):
        names = ("HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy")
        env = harness.env | dict.fromkeys(names, f"http://127.0.0.1:{proxy.getsockname()[1]}")
        assert subprocess.run([cli, *wire.ONE_SHOT[cli]], input=b"hi", env=env, capture_output=True).returncode == 0
        assert not select.select([proxy], [], [], 0)[0], proxy.accept()[0].recv(200)


def test_provider_keys_are_removed(work, monkeypatch):
    for name in ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN", "GROQ_API_KEY", "AWS_PROFILE"):
        monkeypatch.setenv(name, "the-users-own")
    done = run("run", "--real", "--", "env")
    assert "ANTHROPIC_BASE_URL=http://127.0.0.1:" in done.stdout
    assert "the-users-own" not in done.stdout


def test_a_state_used_again_keeps_the_user_s_settings(work):
    state = work.parent / "state"
    run(
        "run",
        "--real",
        "--state",
        state,
        "--",
        "sh",
        "-c",
        'printf "[features]\\ngoals = false\\n" >> "$CODEX_HOME/config.toml"',
    )
    config = run("run", "--real", "--state", state, "--", "sh", "-c", 'cat "$CODEX_HOME/config.toml"').stdout
    assert config.count("base_url") == 1
    assert tomllib.loads(config)["features"] == {"goals": False, "plugins": False}


@pytest.mark.parametrize(("own", "body", "status"), [(False, "{}", 404), (True, "not json", 400), (True, "[]", 400)])
def test_the_stub_answers_only_its_own_url_and_survives_bad_requests(own, body, status, work):
    with stubbed(None) as harness:
        url = urlsplit(harness.env["ANTHROPIC_BASE_URL"])
        connection = http.client.HTTPConnection(url.netloc, timeout=60)
        connection.request("POST", f"{url.path if own else '/other/claude'}/v1/messages", body)
        assert connection.getresponse().status == status
        connection.close()
