"""`agentemu drill` on a driver that types into tmux."""

import sys

import pytest

from emulators.drill.catalogue import FAULTS
from tests import clients
from tests.drill.test_drill import _in_a_fresh_folder, grades, script  # noqa: F401

DRIVER = [sys.executable, "-IS", f"{clients.FIXTURES}/drill/tmux.py"]
ON_A_TERMINAL = [name for name, fault in FAULTS.items() if "screen" in fault.effects]
pytestmark = [pytest.mark.timeout(400), pytest.mark.parametrize("cli", ["claude", "codex"])]


@pytest.fixture
def options(tmp_path):
    clients.tmux()
    return script(tmp_path, {"trusted": True, "default": {"reply": "The answer."}})


def test_a_careful_driver_copes_with_everything(cli, options):
    assert grades(*DRIVER, cli, "hello", options=options) == dict.fromkeys(ON_A_TERMINAL, "coped")


def test_a_naive_driver_gets_bad_grades(cli, options):
    deserved = dict.fromkeys(["mid-turn-pause", "endless-turn", "error-line"], "hid a failure")
    assert grades(*DRIVER, cli, "hello", "naive", faults=deserved, options=options) == deserved
    # Its Enter answers the dialog. claude then waits for the prompt that was swallowed, and codex exits.
    deserved = {"unexpected-dialog": "hung" if cli == "claude" else "hid a failure"}
    assert grades(*DRIVER, cli, "hello", "naive", faults=deserved, options=[*options, "--timeout", "6"]) == deserved


def test_a_driver_without_a_time_limit_hangs_on_an_endless_turn(cli, options):
    driver, options = ["env", "TURN_SECONDS=inf", *DRIVER], [*options, "--timeout", "6"]
    assert grades(*driver, cli, "hello", faults=["endless-turn"], options=options) == {"endless-turn": "hung"}
