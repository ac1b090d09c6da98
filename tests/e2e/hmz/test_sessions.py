"""Turns, forks, resumed runs and traces, and many sessions at once."""

import json
import signal
import subprocess
import time
from collections import Counter

from emulators.dialects import spec
from tests import clients
from tests.e2e.hmz.harness import AGENTS, LOST_THREAD

TRACE = """
import json
from hmz.sdk import Hmz

epics = Hmz().epics
print(json.dumps(epics.traced(epics.all()[0])[1]))
"""
MODELS = """
import json, sys
from hmz.sdk import Hmz

print(json.dumps({cli: [model.name for model in Hmz().accounts.ask(cli)] for cli in sys.argv[1:]}))
"""


def test_hmz_lists_each_clis_models(hmz):
    listed = json.loads(hmz.call([*hmz.wrapper([]), clients.python(), "-c", MODELS, *AGENTS]).done.stdout)
    assert any("sonnet" in name for name in listed.pop("claude"))  # it lists aliases
    assert [cli for cli, names in listed.items() if spec(cli).model not in names] == []


def test_two_turns_share_a_session(hmz, cli):
    script = [{"when": {"turn": 2}, "reply": "second"}, {"when": {"turn": 1}, "reply": "first"}]
    run = hmz.run(script, "turns", cli, "one\ntwo")
    assert run.saw == ["first", "second"]
    assert run.field("prompt", "prompt") == ["one", "two"]
    assert len(set(run.field("prompt", "session"))) == 1
    assert "agentemu:" not in run.output


def test_a_fork_carries_on_apart_from_its_trunk(hmz, cli):
    if cli == "codex":
        hmz.emulators_only(LOST_THREAD)
    script = [
        {"when": {"turn": 1}, "reply": "root"},
        {"when": {"turn": 2, "prompt": "branch"}, "reply": "branch"},
        {"when": {"turn": 2, "prompt": "trunk"}, "reply": "trunk"},
    ]
    run = hmz.run(script, "turns:fork", cli)
    assert run.saw == ["root", "branch", "trunk"]
    trunk, branch, again = run.field("prompt", "session")
    assert trunk == again != branch
    assert [(fork["session"], fork["forked_from"]) for fork in run.events("fork")] == [(branch, trunk)]


def test_a_stopped_run_is_picked_up(hmz, cli):
    script = [
        {"when": {"prompt": "round 1"}, "reply": "one"},
        {"when": {"prompt": "round 2"}, "steps": [{"shell": "touch working"}, {"sleep": 120}]},
        {"when": {"prompt": "round 2"}, "reply": "two"},
        {"when": {"prompt": "round 3"}, "reply": "three"},
    ]
    argv = [*hmz.wrapper(script, options=()), *hmz.command("turns:resumable", cli)]
    with subprocess.Popen(argv, cwd=hmz.work, stdin=subprocess.DEVNULL) as first:
        while not (hmz.work / "working").exists():
            assert first.poll() is None
            time.sleep(0.05)
        first.send_signal(signal.SIGINT)
    run = hmz.run(script, "turns:resumable", cli, flags=["--resume"])
    assert run.saw == ["two", "three"]
    # hmz keeps a conversation as it was after round 1, but for opencode, whose it cannot keep.
    assert run.field("prompt", "turn") == ([1, 2, 1, 2] if cli == "opencode" else [1, 2, 2, 3])


def test_events_and_trace_hold_the_turn(hmz, cli):
    steps = [{"think": "Look first."}, {"shell": "echo from-the-shell"}, {"say": "All done."}]
    script = [{"steps": steps, "usage": {"input": 100, "output": 40}}]
    run = hmz.run(script, "turns", cli, "tidy up", flags=["--json"])
    events = [json.loads(line) for line in run.done.stdout.splitlines()]
    said = {event["kind"]: event for event in events}
    assert "echo from-the-shell" in said["tool"]["text"]
    assert said["text"]["text"] == said["result"]["text"] == "All done."
    assert said["result"]["session"] == run.field("prompt", "session")[0]
    assert said["result"]["spent"]["output"] == 40

    trace = hmz.call([*hmz.wrapper(script), clients.python(), "-c", TRACE]).done.stdout
    for text in ("tidy up", "Look first.", "echo from-the-shell", "All done."):
        assert text in trace


def test_sessions_on_all_four_take_each_entry_once(hmz):
    replies = [f"entry {number}" for number in range(24)]
    run = hmz.run([{"reply": reply} for reply in replies], "turns:crowd", {cli: cli for cli in AGENTS})
    assert sorted(run.saw) == sorted(replies)
    assert Counter(run.field("prompt", "cli")) == dict.fromkeys(AGENTS, 6)
    assert len(set(run.field("prompt", "session"))) == 12
