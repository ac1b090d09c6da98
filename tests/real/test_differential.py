"""A quick, fixed slice of `make differential`, and that it finds and shrinks a difference."""

import subprocess
import sys

import pytest

from emulators.real.clis import REAL_CLIS
from emulators.real.differential.cases import CaseGenerator, DrawnCase
from emulators.real.differential.compare import CasePlayer

pytestmark = pytest.mark.usefixtures("real_clis")
#: Only on the real side has the stub a port of its own.
ON_REAL = "! grep -q 127.0.0.1:9/ $config/models.json"
CALLS = [{"shell": "true"}, {"shell": f"test -e rule && {ON_REAL}"}, {"shell": "false"}]
RULE = {"files": {"rule": ""}}


class PiErrors(CaseGenerator):
    def commands(self, flags, case):
        return {"cmd": ["pi", "--mode", "json", *flags, "go"]}

    def verdicts(self, streams):
        return [frame["isError"] for frame in streams["stdout 1"] if frame["type"] == "tool_execution_end"]


def test_a_difference_is_shrunk_to_its_cause():
    player = CasePlayer("pi", PiErrors())
    played = player.play(DrawnCase([{"flags": ["--no-session"]}, RULE], CALLS))
    assert played.wrong_calls == [1]
    assert player.shrunk(player.silent_difference(played)).case == DrawnCase([RULE], [CALLS[1]])


@pytest.mark.parametrize("cli", REAL_CLIS)
def test_a_fixed_slice_has_no_silent_difference(cli):
    command = [sys.executable, "-m", "emulators.real.differential", cli, "--verdicts", "60", "--no-shrink"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
