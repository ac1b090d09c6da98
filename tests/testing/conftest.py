import subprocess
import sys
from textwrap import dedent

import pytest

PRELUDE = """\
import os, subprocess, sys
import pytest

def pi(prompt):
    return subprocess.run(["pi", "-p", prompt], input="", capture_output=True, text=True).stdout.strip()

"""


@pytest.fixture
def suite(tmp_path):
    """Runs a user's suite of one file, with the plugin found as it would be for them, and returns its output."""

    def suite(source, *options, status=0, env=None):
        (tmp_path / "test_theirs.py").write_text(PRELUDE + dedent(source))
        command = [
            sys.executable,
            "-B",
            "-m",
            "pytest",
            "-q",
            "-p",
            "no:asyncio",
            "--basetemp",
            tmp_path / "tmp",
            *options,
        ]
        done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout

    return suite
