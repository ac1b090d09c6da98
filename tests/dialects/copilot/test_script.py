"""What scripts and commands do on copilot that no scenario can show."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests import wire

AGENTEMU = [sys.executable, "-m", "emulators"]
STEPS = [{"think": "Hm."}, {"shell": "echo hi"}, {"write": {"path": "a.txt", "content": "one"}}]
STEPS += [{"subagent": {"name": "helper", "task": "Look.", "steps": [{"say": "Seen."}]}}, {"say": "Done."}]


def test_a_step_with_its_own_result_is_judged_and_not_run(agentemu, copilot):
    steps = [{"shell": f"touch {name}", "output": "made up", "expect": name} for name in ("ok", "refused")]
    steps += [{"edit": {"path": "absent", "old": "a", "new": "b"}, "output": "edited", "expect": "ok"}]
    agentemu.script({"default": {"steps": steps}})
    copilot("-p", "go", "--yolo", "--deny-tool", "shell(touch refused)")
    assert not any(map(os.path.exists, ("ok", "refused", "absent")))


def test_a_background_step_gets_a_notice(agentemu, copilot):
    agentemu.script({"default": {"steps": [{"shell": "true", "background": True, "expect": "refused"}, {"say": "ok"}]}})
    copilot("-p", "go", "--yolo")
    [notice] = [event["what"] for event in agentemu.events if event["event"] == "unemulated"]
    assert "`background`" in notice


def test_a_user_who_is_logged_out_gets_an_error(agentemu, copilot):
    agentemu.script({"clis": {"copilot": {"logged_in": False}}, "turns": []})
    done = copilot("-sp", "go")
    assert (done.returncode, done.stdout) == (1, b"") and b"No GitHub OAuth token" in done.stderr


@pytest.mark.parametrize(
    ("command", "status", "words"), [("git push", 1, "shell(git push)"), ("git log", 0, "allowed")]
)
def test_explain_names_the_rule(copilot, command, status, words):
    asked = [*AGENTEMU, "explain", "copilot", "--shell", command, "--", "--deny-tool", "shell(git push)"]
    done = subprocess.run(asked, capture_output=True, text=True)
    assert done.returncode == status and words in done.stdout


@pytest.mark.parametrize("source", ["session", "output"])
def test_import_gives_a_script_that_does_the_same(agentemu, copilot, tmp_path, source):
    agentemu.script({"turns": [{"steps": STEPS}]})
    Path("out.jsonl").write_bytes(output := wire.one_shot("copilot", "go").stdout)
    path = next(Path(os.environ["COPILOT_HOME"]).glob("*/*/events.jsonl")) if source == "session" else "out.jsonl"
    subprocess.run([*AGENTEMU, "import", path, "-o", "draft.yaml"], check=True)
    draft = Path("draft.yaml").read_text()
    assert all(words in draft for words in ("think: Hm.", "shell: echo hi", "write:", "subagent:"))
    agentemu.script(tmp_path / "draft.yaml")
    assert wire.said(wire.frames(wire.one_shot("copilot", "go").stdout)) == wire.said(wire.frames(output))
