import subprocess
import sys

from tests.clients import ROOT

SOURCE = """
from emulators.state.journal import Reader

for event in Reader("state").events():
    if event["event"] == "say":
        print(event["text"])
        print(event["txet"])
    if event["event"] == "promt":
        pass
"""


def test_a_misspelt_field_or_kind_fails_mypy():
    done = subprocess.run(
        [sys.executable, "-m", "mypy", "-c", SOURCE, "--strict", "--config-file="],
        cwd=ROOT,
        capture_output=True,
        text=True,
    )
    assert [
        line.split(":")[1] for line in done.stdout.splitlines() if line.startswith("<string>") and "error" in line
    ] == ["7", "8"]
