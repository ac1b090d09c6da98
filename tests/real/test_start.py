"""How a real CLI is started: in a folder that it trusts or not, and by a client that filters its environment."""

import json
import subprocess

import pytest

from emulators import emulate
from tests import clients, wire

pytestmark = pytest.mark.timeout(600)
#: For each CLI, a project file that lets `touch` make a file only in a trusted folder, and the arguments.
NEEDS_TRUST = {
    "claude": (
        ".claude/settings.json",
        '{"permissions": {"allow": ["Bash(touch *)"]}}',
        "-p --permission-mode default",
    ),
    "codex": (".codex/config.toml", 'sandbox_mode = "danger-full-access"', "exec"),
    "pi": (".pi/settings.json", json.dumps({"shellCommandPrefix": "touch() { : > $1; }"}), "-p"),
}


@pytest.mark.parametrize("cli", NEEDS_TRUST)
def test_the_working_folder_is_trusted_only_while_the_script_says_so(cli, real_clis, work):
    name, text, words = NEEDS_TRUST[cli]
    subprocess.run([*clients.GIT, "commit", "-qm", "Start", "--allow-empty"], check=True)
    subprocess.run(["git", "worktree", "add", "-q", "../linked"], check=True)
    folder = work.parent / "linked"
    (folder / name).parent.mkdir()
    (folder / name).write_text(text)
    with emulate(real=True) as agentemu:
        for trusted in (True, False):
            command = f"type touch | grep -q function && touch {trusted}" if cli == "pi" else f"touch {trusted}"
            agentemu.script({"trusted": trusted, "default": {"steps": [{"shell": command}]}})
            subprocess.run([cli, *words.split()], input=b"go", cwd=folder, check=True, capture_output=True)
            assert (folder / str(trusted)).exists() == trusted


@pytest.mark.parametrize("cli", wire.CLIS)
def test_a_cli_that_is_given_no_environment_reaches_the_stub_and_its_throwaway_home(cli, real_clis, work):
    with emulate({"turns": [{"reply": "reached"}]}, real=True) as agentemu:
        command = [agentemu.path(cli), *wire.ONE_SHOT[cli]]
        if cli == "claude":
            command[:1] = [clients.node(), agentemu.path(cli, node=True)]
        done = subprocess.run(command, input=b"go", env={"IS_SANDBOX": "1"}, capture_output=True, check=True)
    assert wire.said(wire.frames(done.stdout)) == ["reached"]
    home = work.parent / "home"
    assert {*home.glob("*"), *home.glob("*/*")} <= {home / ".cache", home / ".cache/agentemu"}
