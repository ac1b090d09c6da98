"""ccmanager, unmodified, which runs each CLI on a pty of its own and tells its state from the screen."""

import json
from contextlib import suppress

import pytest

from tests import clients

#: With these, a write needs approval.
ARGUMENTS = {"claude": ["--permission-mode", "default"], "codex": ["-s", "read-only", "-a", "on-request"]}


@pytest.mark.parametrize("cli", ARGUMENTS)
def test_it_sees_the_cli_idle_busy_and_waiting_for_approval(agentemu, cli, tmp_path, monkeypatch):
    folder, go, states = agentemu.workspace({"notes.txt": ""}), tmp_path / "go", tmp_path / "states"
    steps = [{"wait": {"file": str(go)}}, {"write": {"path": "parser.py", "content": "pass"}}, {"say": "Written."}]
    agentemu.script({"trusted": True, "turns": [{"when": {"prompt": "write the parser"}, "steps": steps}]})
    hook = {"enabled": True, "command": f"echo $CCMANAGER_NEW_STATE >> '{states}'"}
    preset = {"id": "1", "name": cli, "command": cli, "args": ARGUMENTS[cli], "detectionStrategy": cli}
    config = {
        "statusHooks": dict.fromkeys(["idle", "busy", "waiting_input"], hook),
        "commandPresets": {"defaultPresetId": "1", "presets": [preset]},
    }
    (tmp_path / ".config/ccmanager").mkdir(parents=True)
    (tmp_path / ".config/ccmanager/config.json").write_text(json.dumps(config))
    states.touch()
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("CI", "false")  # or it draws nothing
    manager = agentemu.terminal(clients.ccmanager())

    def becomes(state):
        agentemu.wait_for(lambda: states.read_text().split()[-1:] == [state])

    def chooses(shown):
        manager.press("enter")  # again, if the menu was drawn before it took keys
        with suppress(TimeoutError):
            return manager.expect(shown, timeout=5)

    manager.expect("❯ .*(main|master)")
    agentemu.wait_for(lambda: chooses("Ask Codex|Claude Code v"))
    becomes("idle")
    manager.paste("write the parser")
    manager.expect("write the parser")
    manager.press("enter")
    agentemu.wait_for("prompt")
    becomes("busy")
    go.touch()
    becomes("waiting_input")
    assert not (folder / "parser.py").exists()
    agentemu.wait_for(lambda: chooses("Written."))
    becomes("idle")
    assert (folder / "parser.py").read_text().strip() == "pass"
    agentemu.stop()
