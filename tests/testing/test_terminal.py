"""`agentemu.terminal`."""

import pytest

from emulators import emulate
from emulators.harness import processes


def test_keys_the_size_the_title_and_the_status(agentemu):
    line = r"printf '\033]0;mine\007'; stty size; read text; stty size; echo got $text; exit 3"
    shell = agentemu.terminal("sh", "-c", line, size=(50, 10))
    shell.expect("^10 50$")
    shell.resize(60, 12)
    shell.type("né")
    shell.press("x", "enter")
    assert shell.expect(r"^12 60\ngot (.*)")[1] == "néx"
    assert (shell.wait(), shell.title) == (3, "mine")


def test_a_timeout_shows_the_screen(agentemu):
    shell = agentemu.terminal("sh", "-c", "echo ready; read text")
    shell.expect("ready")
    with pytest.raises(TimeoutError, match="for /never/; the terminal shows:\nready"):
        shell.expect("never", timeout=0)
    with pytest.raises(ValueError, match="'Return' is not a key"):
        shell.press("Return")


def test_a_command_that_outlives_its_terminal_is_ended():
    with emulate() as agentemu:
        pid = int(agentemu.terminal("sh", "-c", "trap '' HUP; echo pid $$.; exec sleep 600").expect(r"(\d+)\.")[1])
    assert not processes.status(pid)


def test_after_the_exit_the_screen_has_all_of_the_output(agentemu):
    command = agentemu.terminal("seq", "5000")
    assert command.wait() == 0
    assert command.text.endswith("4999\n5000")
