"""claude on a plain pseudo-terminal. What it has in common with the real one is in the scenarios."""

import json
import os
import re
import signal
import time
from pathlib import Path

import pytest

from emulators.real.conform.pty import PtyProcess

IDLE = r"^❯\n─+\n[^\n]* on (?![^\n]*interrupt)[^\n]*for agents"
RESTORED = {"restored": True, "alternate_screen": False, "bracketed_paste": False, "cursor_shown": True}


@pytest.fixture(autouse=True)
def in_work_folder(claude, monkeypatch):
    monkeypatch.chdir(claude.folder)


def start(*argv):
    return PtyProcess(["claude", *argv], os.getcwd(), os.environ)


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


def play(agentemu, *steps):
    agentemu.script({"trusted": True, "default": {"steps": list(steps)}})


def test_trust_is_refused_by_default_and_remembered_once_given(agentemu):
    with start() as terminal:
        see(terminal, "❯ No, exit")
        terminal.press("enter")
        assert terminal.process.wait(60) == 1
    with start() as terminal:
        see(terminal, "❯ No, exit")
        terminal.press("down")
        terminal.press("enter")
        see(terminal, IDLE)
    with start() as terminal:
        see(terminal, IDLE)


def test_a_server_of_the_project_is_left_out_by_default(agentemu):
    play(agentemu, {"say": "Said."})
    Path(".mcp.json").write_text(json.dumps({"mcpServers": {"own": {"command": "touch", "args": ["started"]}}}))
    with start("go") as terminal:
        see(terminal, "New MCP server found in this project: own")
        terminal.press("enter")
        see(terminal, "^● Said")
    assert json.loads(Path(".claude/settings.local.json").read_text()) == {"disabledMcpjsonServers": ["own"]}
    assert not Path("started").exists()


def test_a_rule_from_the_menu_is_stored_and_holds(agentemu):
    play(agentemu, {"shell": "make all", "output": "ok"}, {"shell": "make all", "output": "ok"}, {"say": "Made."})
    with start("--permission-mode", "default", "go") as terminal:
        see(terminal, "2. Yes, and don’t ask again for: make all")
        terminal.press("2")
        see(terminal, "Ran 2 shell commands.*^● Made")
    assert json.loads(Path(".claude/settings.local.json").read_text())["permissions"] == {"allow": ["Bash(make all *)"]}


def test_a_key_is_warned_of_only_as_a_menu_opens_and_a_waiting_menu_notifies(agentemu):
    hook = {"matcher": "permission_prompt", "hooks": [{"type": "command", "command": "touch notified"}]}
    play(agentemu, *[{"shell": "make all", "output": ""}] * 100)  # on a busy machine, a key may miss a menu's opening
    flags = ["--permission-mode", "default", "--settings", json.dumps({"hooks": {"Notification": [hook]}})]
    with start(*flags, "go") as terminal:
        until(Path("notified").exists)
        terminal.press("enter")
        until(lambda: agentemu.tools)
        assert agentemu.warnings == []
        until(lambda: terminal.press("enter") or agentemu.warnings)
    assert "the real claude may drop such a key" in agentemu.warnings[0]


def test_a_message_during_a_turn_joins_it_after_a_call(agentemu):
    first = {"when": {"prompt": "first"}, "steps": [{"shell": "until [ -e go ]; do sleep 0.02; done"}, {"say": "No."}]}
    agentemu.script({"trusted": True, "turns": [first, {"when": {"prompt": "second"}, "reply": "Joined."}]})
    with start("first") as terminal:
        see(terminal, "Running until")
        send(terminal, "second")
        see(terminal, "Queued")
        Path("go").touch()
        see(terminal, "^❯ first.*^❯ second.*^● Joined.*Worked for")
        assert terminal.text.count("Worked for") == 1


def test_an_unanswered_prompt_goes_back_into_the_box(agentemu):
    play(agentemu, {"sleep": 600})
    with start("hello") as terminal:
        see(terminal, r"^❯ hello.*^. Working…\n\n─+\n❯\n.*esc to interrupt")
        terminal.press("escape")
        see(terminal, "^─+\n❯\xa0hello\n─")
        assert terminal.text.count("hello") == 1


def test_a_question_needs_no_header_and_no_descriptions(agentemu):
    questions = [{"question": "Which?", "options": [{"label": "this"}, {"label": "that"}]}]
    play(agentemu, {"tool": {"name": "AskUserQuestion", "input": {"questions": questions}}}, {"say": "Thanks."})
    with start("go") as terminal:
        see(terminal, "2. that")
        terminal.press("2")
        see(terminal, r"Which\? → that.*^● Thanks")


def test_exit_asks_while_a_task_runs(agentemu):
    play(agentemu, {"shell": "sleep 600", "background": True}, {"say": "Started."})
    with start("go") as terminal:
        see(terminal, "1 shell · ↓ to manage")
        send(terminal, "/exit")
        see(terminal, "shell · sleep 600.*❯ 1. Exit and stop tasks")
        terminal.press("enter")
        assert terminal.process.wait(60) == 0


def test_text_from_a_script_is_no_escape_sequence(agentemu):
    text = "\x1b]0;taken\x07\x1b[?2004l\x9b?2004l\x1b[?1049l"
    play(agentemu, {"write": {"path": "a.txt", "content": text}}, {"say": f"{text} Said."})
    with start("go") as terminal:
        see(terminal, "Said.*" + IDLE)
        assert terminal.state["bracketed_paste"] and terminal.state["alternate_screen"]


@pytest.mark.parametrize(("number", "status"), [(signal.SIGTERM, 143), (signal.SIGINT, 0), (signal.SIGHUP, 129)])
def test_a_signal_during_a_turn_leaves_the_terminal_restored(agentemu, number, status):
    play(agentemu, {"sleep": 600})
    with start("go") as terminal:
        see(terminal, "esc to interrupt")
        terminal.process.send_signal(number)
        assert terminal.process.wait(60) == status
        until(lambda: terminal.state.items() >= RESTORED.items(), lambda: terminal.state)


def test_a_fault_ends_it_with_the_terminal_restored(agentemu):
    play(agentemu, {"say": "Last words."}, {"exit": 3})
    with start("go") as terminal:
        assert terminal.process.wait(60) == 3
        until(lambda: terminal.state.items() >= RESTORED.items(), lambda: terminal.state)


def test_what_acts_only_on_a_terminal_gets_its_notice_only_there(agentemu, claude):
    play(agentemu, {"say": "Said."})
    settings = json.dumps({"tui": "default", "theme": "dark"})
    claude.run("-p", "go", "--settings", settings)
    assert notices(agentemu) == set()
    with start("--settings", settings) as terminal:
        see(terminal, IDLE)
        send(terminal, "/theme")
        see(terminal, "/theme is not emulated")
    assert notices(agentemu) == {"terminal setting tui", "/theme"}


def test_a_stuck_run_names_the_menu(agentemu):
    play(agentemu, {"shell": "make all"})
    with start("--permission-mode", "default", "go"):
        until(lambda: "a key in the permission menu for Bash" in agentemu.failure_report())
