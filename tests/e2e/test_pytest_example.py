"""The worked example, run as its reader would run it: by pytest, in an environment that has hmz."""

import os
import shutil
import subprocess

import pytest

from tests import clients
from tests.e2e.hmz.harness import Hmz

IN_PROCESS = """
import asyncio
from claude_agent_sdk import ClaudeAgentOptions, query

def test_the_sdk(agentemu):
    async def ask():
        options = ClaudeAgentOptions(cli_path=agentemu.path("claude"))
        return [message async for message in query(prompt="hi", options=options)]

    agentemu.script({"turns": [{"call": lambda request: request.prompt.upper()}]})
    assert asyncio.run(ask())[-1].result == "HI"
    assert (agentemu.live, agentemu.peak) == (0, 1)
"""


def run_pytest(folder):
    env = os.environ | {"PATH": os.pathsep.join([os.path.dirname(clients.hmz()), os.environ["PATH"]])}
    command = [
        clients.python(),
        "-m",
        "pytest",
        "-q",
        "-W",
        "error::UserWarning",
        "-p",
        "no:asyncio",
        "--basetemp",
        folder / "tmp",
    ]
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.timeout(600)
def test_the_example(tmp_path):
    assert "14 passed" in run_pytest(shutil.copytree(clients.FIXTURES / "pytest", tmp_path / "example"))


def test_a_client_in_the_tests_own_process(tmp_path):
    (tmp_path / "test_sdk.py").write_text(IN_PROCESS)
    assert "1 passed" in run_pytest(tmp_path)


@pytest.mark.parametrize("online", ["all", "none"])
def test_a_live_function_answers_at_every_level_of_hmzs_fence(agentemu, tmp_path, online):
    if online == "none" and not clients.hmz_can_fence(offline=True):
        clients.missing("hmz cannot cut the network here")
    agentemu.script({"turns": [{"call": lambda request: request.prompt.replace("go", "at"), "times": 10}]})
    run = Hmz(tmp_path, real=False)
    saw = run.call(run.command("levels", "pi", params=f"online={online}")).saw
    assert saw == [[level, f"at {level}"] for level, _ in saw]
    assert len(saw) == 10
