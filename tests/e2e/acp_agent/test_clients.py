"""Unmodified ACP clients on acp-agent: the protocol's two SDKs, acpx, and hmz's generic backend."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from tests import clients
from tests.e2e import acpx_client
from tests.e2e.hmz.harness import Hmz

HERE = Path(__file__).parent
WORK = [
    {"write": {"path": "a.txt", "content": "new"}},
    {"shell": "touch made", "if_refused": [{"say": "left it"}]},
    {"say": "made it"},
]


@pytest.fixture(autouse=True)
def _in_a_fresh_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("sdk", ["python", "node"])
def test_an_sdk_approves_cancels_and_loads(agentemu, tmp_path, sdk):
    cancelled = [{"tool": {"name": "fetch"}}, {"say": "never"}]
    agentemu.script(
        {"turns": [{"steps": WORK}, {"steps": cancelled}, {"when": {"model": "large", "turn": 3}, "reply": "back"}]}
    )
    if sdk == "python":
        command = [clients.python(), HERE / "python_sdk.py"]
    else:
        command = clients.node_program(HERE / "node_sdk.mjs", tmp_path)
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    replayed = ["work", "left it", "stop"]
    assert json.loads(done.stdout) == ["a.txt: new", "left it", "end_turn", "cancelled", *replayed, "back", "end_turn"]
    assert not os.path.exists("made")


@pytest.fixture
def acpx(agentemu, tmp_path):
    return acpx_client.starter(agentemu, tmp_path / "home", "--agent", "acp-agent")


@pytest.mark.parametrize(("flag", "allowed"), [("--approve-all", True), ("--deny-all", False)])
def test_acpx_decides_on_each_call(agentemu, acpx, flag, allowed):
    agentemu.script({"turns": [{"when": {"model": "small"}, "steps": WORK}]})
    output, _ = acpx(flag, "--model", "small", "exec", "work").communicate()
    assert output == ("made it\n" if allowed else "left it\n")
    assert os.path.exists("a.txt") == os.path.exists("made") == allowed


def test_acpx_cancels_a_command_and_takes_the_session_up_again(agentemu, acpx):
    acpx_client.check_cancel_and_resume(agentemu, acpx)
    assert len(agentemu.sessions) == 1


class AcpHmz(Hmz):
    """hmz with an ACP agent of the user's own, which the script makes acp-agent play."""

    def play(self, turns, flow, task="go", params="budget.duration=150s"):
        self.script.write_text(json.dumps({"clis": {"acp-agent": {"names": ["my-agent"]}}, "turns": turns}))
        settings = 'echo "clis: {mine: [my-agent, --acp]}" > "$HUMANIZE_HOME/settings.yaml"; exec "$@"'
        hmz = [clients.hmz(), "exec", "-f", f"{clients.FIXTURES}/flows/{flow}", "-a", "agent=mine/x"]
        return self.call([*self.wrapper(self.script), "sh", "-c", settings, "sh", *hmz, "-p", params, task])


@pytest.fixture
def hmz(tmp_path):
    return AcpHmz(tmp_path, real=False)


def test_hmz_approves_inside_its_fence_and_sorts_failures(hmz):
    turns = [{"steps": WORK}, {"steps": [{"fail": "auth"}]}, {"steps": [{"fail": "model_not_found"}]}]
    assert hmz.play(turns, "turns.py:turns", "work\nfail\nfail").saw == [
        "made it",
        "HarnessRefused",
        "ModelUnavailable",
    ]
    assert (hmz.work / "a.txt").read_text() == "new" and (hmz.work / "made").exists()


def test_hmz_takes_a_session_up_again_after_a_crash(hmz):
    turns = [{"reply": "one"}, {"steps": [{"exit": "SIGKILL"}]}, {"when": {"turn": 3}, "reply": "three"}]
    run = hmz.play(turns, "turns.py:turns", "one\ntwo\nthree")
    assert run.saw[-1] == "three" and run.field("session", "resumed") == [False, True]


def test_hmz_forks(hmz):
    run = hmz.play([{"reply": "ok", "times": 3}], "turns.py:fork")
    assert run.saw == ["ok"] * 3 and run.field("prompt", "turn") == [1, 2, 2]


def test_hmz_cancels_at_the_end_of_its_budget(hmz):
    run = hmz.play([{"steps": [{"sleep": 600}]}], "turns.py:turns", params="budget.duration=5s,budget.graceful=false")
    assert run.field("end", "outcome") == ["interrupted"]


def test_a_name_plays_at_every_level_of_hmzs_fence(hmz):
    steps = [{"write": {"path": {"template": "{1}"}, "content": ""}}, {"say": {"template": "at {1}"}}]
    run = hmz.play([{"when": {"regex": r"go (\S+)"}, "steps": steps, "times": 10}], "levels.py:levels")
    levels = [level for level, _ in run.saw]
    assert run.saw == [[level, f"at {level}"] for level in levels] and len(levels) == 10
    written = {path.name for path in hmz.work.iterdir() if path.is_file()}
    assert written == {level for level in levels if level.startswith("all-")}
