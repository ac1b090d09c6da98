"""codex on a plain pseudo-terminal. What it has in common with the real one is in the scenarios."""

import os
import re
import signal
import threading
import time
from pathlib import Path

import pytest

from emulators.dialects.codex.terminal.view import CodexView
from emulators.engine.process import Process
from emulators.real.conform.pty import PtyProcess
from tests.dialects.codex.driving import codex, events

IDLE = "› Ask Codex to do anything"
ESCALATED = {"name": "exec_command", "input": {"cmd": "touch made", "sandbox_permissions": "require_escalated"}}
RESTORED = {"restored": True, "alternate_screen": False, "bracketed_paste": False, "cursor_shown": True}


def start(*argv):
    return PtyProcess(["codex", *argv], os.getcwd(), os.environ)


def until(condition, describe=lambda: ""):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, describe()
        time.sleep(0.02)


def see(terminal, pattern):
    until(lambda: re.search(pattern, terminal.text, re.M | re.S), lambda: terminal.text)


def send(terminal, text):
    terminal.paste(text)
    terminal.press("enter")


def notices(agentemu):
    return {one.details["what"] for one in agentemu.unemulated}


def test_a_message_during_a_turn_steers_it(agentemu):
    first = {"when": {"prompt": "first"}, "steps": [{"say": "Waiting."}, {"wait": "steer"}]}
    agentemu.script({"trusted": True, "turns": [first, {"when": {"prompt": "second"}, "reply": "Steered."}]})
    with start("first") as terminal:
        see(terminal, "Waiting.*esc to interrupt")
        send(terminal, "second")
        see(terminal, "^› first.*^› second.*^• Steered.*Worked for")
        assert terminal.text.count("Worked for") == 1


def test_escape_sends_a_waiting_message_at_once(agentemu):
    first = {"when": {"prompt": "first"}, "steps": [{"shell": "sleep 600"}]}
    agentemu.script({"trusted": True, "turns": [first, {"when": {"prompt": "second"}, "reply": "At once."}]})
    with start("--yolo", "first") as terminal:
        see(terminal, "Running sleep 600.*1 background terminal running")
        send(terminal, "second")
        see(terminal, "↳ second")
        terminal.press("escape")
        see(terminal, "Model interrupted to submit.*^› second.*^• At once")
        send(terminal, "/exit")
        assert terminal.process.wait(60) == 0


def test_a_long_paste_is_sent_whole(agentemu):
    text = "你好 line\n" * 300 + "end"
    agentemu.script({"trusted": True, "turns": [{"when": {"prompt": text}, "reply": "Whole."}]})
    with start() as terminal:
        see(terminal, IDLE)
        terminal.paste(text)
        see(terminal, rf"^› \[Pasted Content {len(text)} chars\]$")
        terminal.press("enter")
        see(terminal, "^• Whole")


def test_a_command_runs_only_once_it_is_approved(agentemu):
    agentemu.script({"trusted": True, "default": {"steps": [{"tool": ESCALATED}, {"say": "Made."}]}})
    with start("go") as terminal:
        see(terminal, "^› 1. Yes, proceed")
        terminal.paste("y")
        terminal.press("down")
        see(terminal, "^› 2. ")
        assert not Path("made").exists()
        terminal.press("y")
        see(terminal, "^• Made")
        assert Path("made").exists()


@pytest.mark.parametrize("flags", [(), ("--no-alt-screen",)])
def test_text_from_a_script_or_a_command_is_no_escape_sequence(agentemu, flags):
    steps = [{"shell": r"printf '\033]0;taken\007\033[?2004l'"}, {"say": "\x1b[?2004l\x9b?2004l\x1b[?25l Said."}]
    agentemu.script({"trusted": True, "default": {"steps": steps}})
    with start("--yolo", *flags, "go") as terminal:
        see(terminal, "Said.*" + IDLE)
        assert terminal.state["bracketed_paste"]


def test_a_resize_leaves_one_input_box_and_the_whole_history(agentemu):
    agentemu.script({"trusted": True, "default": {"reply": "word " * 15}})
    with start("--no-alt-screen", "go") as terminal:
        see(terminal, "Worked for")
        terminal.resize(40, 30)
        see(terminal, f"^  word.*^─{{40}}\n{IDLE}")
        assert (terminal.text.count("word"), terminal.text.count(IDLE)) == (15, 1)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP])
def test_a_signal_leaves_the_terminal_restored(agentemu, number):
    with start() as terminal:
        see(terminal, "Trust this folder")
        terminal.process.send_signal(number)
        assert terminal.process.wait(60) == -number
        until(lambda: terminal.state.items() >= RESTORED.items(), lambda: terminal.state)


def test_a_fault_ends_it_with_the_terminal_restored(agentemu):
    agentemu.script({"trusted": True, "default": {"steps": [{"say": "Last words."}, {"exit": 3}]}})
    with start("--no-alt-screen", "go") as terminal:
        assert terminal.process.wait(60) == 3
        until(lambda: terminal.state.items() >= RESTORED.items(), lambda: terminal.state)


def test_a_fatal_error_closes_the_view_while_another_thread_waits_to_draw(agentemu):
    process = Process("codex", os.environ["AGENTEMU_STATE"], None, None)
    process.wire.mute()
    view = CodexView(process, full_screen=True)

    def draw():
        with view.lock:
            process.wire.write("rows")

    def crash():
        with process.wire.lock:  # as `Process.crash` holds it
            drawing = threading.Thread(target=draw, daemon=True)
            drawing.start()
            drawing.join(0.2)
            view.close()

    crashing = threading.Thread(target=crash, daemon=True)
    crashing.start()
    crashing.join(30)
    assert not crashing.is_alive()


def test_what_acts_only_on_a_terminal_gets_its_notice_only_there(agentemu):
    agentemu.script({"trusted": True, "default": {"reply": "ok"}})
    Path(os.environ["CODEX_HOME"], "config.toml").write_text('[tui]\ntheme = "dark"\nstatus_line = ["model"]\n')
    events("hello")
    assert notices(agentemu) == set()
    with start() as terminal:
        see(terminal, IDLE)
        terminal.press("ctrl-t")
        send(terminal, "/model")
        see(terminal, "/model is not emulated")
    assert notices(agentemu) == {"terminal setting tui.status_line", "key ctrl-t", "slash command /model"}


def test_a_stuck_run_names_the_dialog(agentemu):
    with start() as terminal:
        see(terminal, "Trust this folder")
        until(lambda: "a key in the trust dialog" in agentemu.failure_report())


@pytest.mark.parametrize("argv", [(), ("resume", "--last"), ("fork",)])
def test_it_needs_a_terminal(agentemu, argv):
    done = codex(*argv)
    assert (done.returncode, done.stderr) == (1, "Error: stdin is not a terminal\n")
