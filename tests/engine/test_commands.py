"""The script's `commands`, which stand in for other programs."""

import os
import subprocess

import pytest

from emulators import emulate
from emulators.errors import ScriptError
from tests import wire

TESTS = [{"run": "pytest -q*", "stdout": "1 failed\n", "status": 1}, {"run": "pytest", "stdout": "1 passed\n"}]


def test_a_command_fails_and_then_passes_for_an_agent(agentemu, agentemu_every_cli):
    folder = agentemu.workspace(git=False)
    steps = [{"shell": "pytest -q", "expect": "failed"}, {"shell": "pytest -q", "expect": "ok"}]
    agentemu.script({"commands": TESTS, "turns": [{"steps": steps}]})
    wire.one_shot(agentemu_every_cli)
    assert ["1 passed" in call.output for call in agentemu.tools] == [False, True]
    calls = [(event["argv"], event["cwd"], event["status"]) for event in agentemu.commands]
    assert calls == [(["pytest", "-q"], str(folder), 1), (["pytest", "-q"], str(folder), 0)]


def test_a_miss_and_an_unused_entry(agentemu):
    commands = [
        {"run": "gh pr view *", "stderr": "none\n"},
        {"run": "gh pr list"},
        {"run": "gh auth", "optional": True},
    ]
    agentemu.script({"commands": commands})
    agentemu.allow()
    first, second = (subprocess.run(["gh", "pr", "view", "7"], capture_output=True, text=True) for _ in range(2))
    assert (first.returncode, first.stderr, second.returncode) == (0, "none\n", 127)
    miss, unused = agentemu.problems
    assert miss.kind == "miss" and "gh pr view 7\n  commands[0] is used up\n  commands[1] wants" in miss.message
    assert unused.message == "commands[1] was never used; it waits for `gh pr list`"


def test_calls_at_once_each_take_their_own_entry(agentemu):
    agentemu.script({"commands": [{"run": "tool", "status": status} for status in range(12)]})
    assert sorted(one.wait() for one in [subprocess.Popen("tool") for _ in range(12)]) == list(range(12))


def test_install_writes_them(tmp_path):
    (tmp_path / "s.yaml").write_text("commands: [{run: gh *, stdout: scripted}]")
    subprocess.run(["agentemu", "install", "bin", "-s", "s.yaml", "--state", "state"], cwd=tmp_path, check=True)
    assert subprocess.check_output([tmp_path / "bin/gh", "pr"]) == b"scripted"


@pytest.mark.parametrize("run", ["", " ", "bin/gh pr", "claude -p", "g* pr"])
def test_a_name_that_cannot_be_stood_in_for(agentemu, run):
    with pytest.raises(ScriptError, match=r"commands\[0\]\.run"):
        agentemu.script({"commands": [{"run": run}]})


def test_a_workspace_is_committed_by_the_real_git_and_left_afterwards():
    before = os.getcwd(), os.environ.get("PWD")
    with emulate({"commands": [{"run": "git push", "optional": True}]}) as agentemu:
        folder = agentemu.workspace({"src/a.py": "x", "run.sh": "#!/bin/sh\n", "b": b"\xff"})
        assert os.getcwd() == os.environ["PWD"] == str(folder) and os.access("run.sh", os.X_OK)
        with pytest.raises(ValueError, match="not inside"):
            agentemu.workspace({"../out": ""})
    assert (os.getcwd(), os.environ.get("PWD")) == before
    assert (
        subprocess.check_output(["git", "ls-tree", "-r", "--name-only", "main"], cwd=folder) == b"b\nrun.sh\nsrc/a.py\n"
    )
