import os
import subprocess
from pathlib import Path

from tests import clients

SUITE = Path(__file__).with_name("review.bats")


def test_the_bats_suite():
    env = os.environ | {"PATH": os.pathsep.join([os.environ["PATH"], os.path.dirname(clients.hmz())])}
    done = subprocess.run([clients.bats(), "--tap", SUITE], env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.count("\nok ") == SUITE.read_text().count("@test")
