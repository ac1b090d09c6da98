"""Both terminal modes inside a tmux server, which is no child of the command that starts it."""

import re
import subprocess
import sys

import pytest

from emulators.harness import processes

pytestmark = pytest.mark.parametrize("cli", ["claude", "codex"])
BOX = {"claude": r"^─+\n❯.*\n─+$", "codex": r"^› Ask Codex"}
TRUST_DIALOG = r"(claude|codex) \(pid (\d+)\) was waiting for .*trust"


@pytest.fixture
def shows(agentemu, tmux):
    return lambda pattern: agentemu.wait_for(lambda: re.search(pattern, tmux("capture-pane", "-p"), re.MULTILINE))


def test_a_paste_an_interrupt_a_resize_and_a_resume(agentemu, tmux, shows, cli):
    agentemu.workspace(git=False)
    turns = [
        {"reply": "好的 \x1b]0;taken\x07done"},
        {"steps": [{"sleep": 600}]},
        {"when": {"resumed": True}, "reply": "again"},
    ]
    agentemu.script({"trusted": True, "turns": turns})
    resume = {"claude": "claude --continue", "codex": "codex resume --last"}[cli]
    tmux("new-session", "-d", "-x", "100", "-y", "40", "sh", "-c", f"{cli}; echo status $?; read go; {resume}")

    def send(text):
        tmux("set-buffer", text, ";", "paste-buffer", "-p")
        shows(rf"[❯›]\s{text.splitlines()[0]}")
        tmux("send-keys", "Enter")

    shows(BOX[cli])
    send("first line\nsecond line")
    shows("^[●•] 好的 .*done")
    assert "taken" not in tmux("display-message", "-p", "#{pane_title}")
    shows(r"\w+ for \S+s")
    send("wait")
    agentemu.wait_for("prompt", prompt="wait")
    shows("esc to interrupt")
    tmux("resize-window", "-x", "60")
    shows("^─{60}$")
    tmux("send-keys", "Escape")
    shows("(?i)interrupted|^❯.wait\n─")
    tmux("send-keys", "C-u")
    send("/exit")
    shows("status 0")
    tmux("send-keys", "Enter", ";", "clear-history")
    shows(rf"好的[\s\S]*{BOX[cli]}")
    send("more")
    shows("^[●•] again")
    assert agentemu.prompts == ["first line\nsecond line", "wait", "more"]


def test_the_fixture_names_the_dialog_and_ends_the_server(agentemu, tmux, shows, cli):
    agentemu.workspace()
    tmux("new-session", "-d", "env", cli)
    server = int(tmux("display-message", "-p", "#{pid}"))
    shows("(?i)trust")

    def names_the_dialog():
        with pytest.raises(TimeoutError) as stuck:
            agentemu.wait_for("prompt", timeout=0)
        return re.search(TRUST_DIALOG, str(stuck.value))

    pid = int(agentemu.wait_for(names_the_dialog)[2])
    assert any("tmux" in left for left in agentemu.stop())
    assert not processes.status(server) and not processes.status(pid)


def test_run_names_the_dialog_and_ends_the_server(agentemu, tmux, cli):
    agentemu.workspace()
    driver = f"tmux -f /dev/null new-session -d -P -F '#{{pid}}' env {cli}; sleep 600"
    command = [sys.executable, "-m", "emulators", "run", "--timeout", "8", "--", "sh", "-c", driver]
    done = subprocess.run(command, env=agentemu.env, capture_output=True, text=True)
    assert done.returncode == 124 and (found := re.search(TRUST_DIALOG, done.stderr)), done.stderr
    assert not processes.status(int(done.stdout)) and not processes.status(int(found[2]))
