"""A client that filters its CLI's environment, or empties it, still gets the run's script, state and home."""

import glob
import os
import shutil
import subprocess

import pytest

from emulators import emulate
from emulators.harness.harness import Harness
from tests import wire

SCRIPT = {"turns": [{"reply": "from the script"}]}


def said(cli, executable, folder, env):
    return wire.said(wire.frames(wire.one_shot(cli, executable=executable, cwd=folder, env=env).stdout))


def test_an_empty_environment(agentemu, agentemu_every_cli, tmp_path):
    agentemu.script(SCRIPT)
    assert said(agentemu_every_cli, shutil.which(agentemu_every_cli), tmp_path, {}) == ["from the script"]
    assert agentemu.prompts == ["hello"]


@pytest.mark.parametrize("kept", [["PATH"], ["AGENTEMU_SCRIPT"], []])
@pytest.mark.parametrize("resolve", [str, os.path.realpath])
def test_the_home_is_the_runs_whatever_is_kept(agentemu, tmp_path, kept, resolve):
    agentemu.script(SCRIPT)
    with open(os.path.join(agentemu.env["CLAUDE_CONFIG_DIR"], "settings.json"), "w") as settings:
        settings.write('{"model": "claude-haiku-4-5"}')
    said("claude", resolve(agentemu.path("claude")), tmp_path, {name: agentemu.env[name] for name in kept})
    assert agentemu.wait_for("prompt", timeout=0)["model"] == "claude-haiku-4-5"
    assert glob.glob(f"{agentemu.env['CLAUDE_CONFIG_DIR']}/projects/*/*.jsonl")


def test_each_of_two_runs_in_one_process_has_its_own_script(tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.yaml").write_text(f"default: {{reply: from {name}}}")
    with Harness(tmp_path / "a.yaml") as first, Harness(tmp_path / "b.yaml") as second:
        assert [said("pi", one.path("pi"), tmp_path, {}) for one in (first, second)] == [["from a"], ["from b"]]


@pytest.mark.parametrize("env", [None, {}])
def test_a_path_that_a_client_kept_from_an_earlier_test_plays_the_present_one(tmp_path, env):
    with emulate():
        kept = shutil.which("codex")
    with emulate(SCRIPT):
        assert said("codex", kept, tmp_path, env) == ["from the script"]


@pytest.mark.parametrize(
    "line",
    [
        """agentemu run --strict -s s.yaml -- sh -c 'env -i "$CLAUDE_CODE_EXECUTABLE" -p go'""",
        'eval "$(agentemu env -s s.yaml --state state)"; env -i "$(command -v claude)" -p go; agentemu verify >&2',
    ],
    ids=["run", "env"],
)
def test_run_and_env(tmp_path, line):
    (tmp_path / "s.yaml").write_text("turns: [{reply: from the script}]")
    output = subprocess.check_output(["sh", "-ec", line], cwd=tmp_path, stdin=subprocess.DEVNULL)
    assert output == b"from the script\n"


def test_one_that_is_left_running_is_ended(agentemu):
    agentemu.script({"default": {"steps": [{"sleep": 600}]}})
    pi = subprocess.Popen([agentemu.path("pi"), "-p", "go"], env={}, stdin=subprocess.DEVNULL)
    agentemu.wait_for("prompt")
    assert len(agentemu.stop()) == 1 and pi.wait() != 0
