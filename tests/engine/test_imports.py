"""What an emulator may import for a plain turn. A suite starts one thousands of times."""

import subprocess
import sys

import pytest

from tests.wire import ONE_SHOT

#: Beyond what `python -I -S -c "import os"` loads.
ALLOWED = {"__future__", "_blake2", "_json", "errno", "fcntl", "gc", "itertools", "math", "select"}
EXTRA = {"opencode": {"_sqlite3"}}


def imported(*arguments, **options):
    done = subprocess.run([sys.executable, "-IS", "-X", "importtime", *arguments], capture_output=True, **options)
    assert done.returncode == 0, done.stderr
    return {line.rpartition("|")[2].strip() for line in done.stderr.decode().splitlines() if "import time:" in line}


@pytest.fixture
def modules(agentemu, agentemu_cli, tmp_path):
    agentemu.script({"turns": [{"when": {"prompt": "hello"}, "reply": "hi"}]})
    turn = imported(agentemu.path(agentemu_cli), *ONE_SHOT[agentemu_cli], input=b"hello", cwd=tmp_path)
    return turn - imported("-c", "import os")


@pytest.mark.parametrize("agentemu_cli", ONE_SHOT)
def test_only_cheap_standard_modules_and_its_own_dialect(modules, agentemu_cli):
    ours = {name for name in modules if name.startswith("emulators")}
    assert modules - ours <= ALLOWED | EXTRA.get(agentemu_cli, set())
    assert {name.split(".")[2] for name in ours if name.startswith("emulators.dialects.")} == {agentemu_cli}
