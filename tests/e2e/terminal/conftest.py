import os
import shutil
import subprocess
import tempfile

import pytest

from tests import clients


@pytest.fixture
def tmux(agentemu):
    """Runs a tmux command. Any `tmux` that is started with `agentemu.env` has this test's own server."""
    program, sockets = clients.tmux(), tempfile.mkdtemp(dir="/tmp")  # a socket's path must be short
    agentemu.env.pop("TMUX", None)
    agentemu.env.update(TMUX_TMPDIR=sockets, LC_ALL="C.UTF-8")

    def run(*words, check=True):
        command = [program, "-f", os.devnull, *words]
        return subprocess.run(command, env=agentemu.env, capture_output=True, text=True, check=check).stdout

    yield run
    run("kill-server", check=False)
    shutil.rmtree(sockets)
