"""What `kill -9` of a run leaves running is ended, and nothing else is."""

import json
import os
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

from emulators.harness.harness import Harness
from tests.wire import ONE_SHOT

RUN = [sys.executable, "-m", "emulators", "run"]
#: An MCP server with no tools, which outlasts its input.
SERVER = """
import json, os, pathlib, sys, time
pathlib.Path("server").write_text(str(os.getpid()))
result = {"protocolVersion": "2025-06-18", "capabilities": {}, "serverInfo": {"name": "s", "version": "1"}, "tools": []}
for request in map(json.loads, sys.stdin):
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
time.sleep(600)
"""


@pytest.fixture
def started(tmp_path, monkeypatch):
    """Waits for the process that writes its id to the named file."""
    monkeypatch.chdir(tmp_path)
    processes = []

    def started(name):
        until(lambda: (tmp_path / name).exists() and (tmp_path / name).read_text().strip())
        processes.append(psutil.Process(int((tmp_path / name).read_text())))
        return processes[-1]

    yield started
    for process in processes:
        with suppress(psutil.Error):
            process.kill()


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def gone(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def sleeper(name):
    return f"echo $$ > {name}; exec sleep 600"


def test_an_emulator_and_its_command_end_at_once(agentemu_cli, started, tmp_path):
    steps = [{"ignore": ["SIGTERM"]}, {"shell": "sleep 0.5; " + sleeper("command")}]
    (tmp_path / "s.json").write_text(json.dumps({"turns": [{"steps": steps}]}))
    argv = [*RUN, "-s", "s.json", "--", "sh", "-c", 'echo $$ > emulator; exec "$@"', "sh"]
    with subprocess.Popen([*argv, agentemu_cli, *ONE_SHOT[agentemu_cli]], stdin=subprocess.PIPE) as run:
        run.stdin.write(b"go")
        run.stdin.close()
        processes = started("emulator"), started("command")
        run.kill()
    until(lambda: all(map(gone, processes)))


def test_a_hook_and_an_mcp_server_end_at_once(started, tmp_path):
    servers = {"mcpServers": {"slow": {"command": sys.executable, "args": ["-c", SERVER]}}}
    hooks = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "sleep 0.5; " + sleeper("hook")}]}]}}
    argv = [*RUN, "--", "claude", "-p", "go", "--settings", json.dumps(hooks), "--mcp-config", json.dumps(servers)]
    with subprocess.Popen(argv, stdin=subprocess.DEVNULL) as run:
        processes = started("hook"), started("server")
        assert not any(map(gone, processes))
        run.kill()
    until(lambda: all(map(gone, processes)))


def test_the_next_run_ends_the_rest_and_spares_all_others(started, tmp_path):
    (tmp_path / "driver.sh").write_text(f"""
        sh -c 'trap "" TERM; {sleeper("stubborn")}' &
        (env -i TMPDIR="$TMPDIR" /bin/sh -c '{sleeper("filtered")}' &)
        (agentemu run -- sh -c '{sleeper("inner")}' &)
        (sh -c 'eval "$(agentemu env)"; sleep 600 & echo $! > job; echo $$ > shell; wait' &)
        {sleeper("driver")}
    """)
    with subprocess.Popen([*RUN, "--", "sh", "driver.sh"]) as run:
        ended = [started(name) for name in ("stubborn", "filtered", "driver")]
        spared = [started(name) for name in ("inner", "job", "shell")]
        spared.append(spared[0].parent())
        run.kill()
    with Harness():
        assert [gone(process) for process in ended + spared] == [True] * 3 + [False] * 4


def test_a_run_that_shares_the_state_goes_on(started, tmp_path):
    with Harness(None, tmp_path / "state") as alive:
        subprocess.run(["sh", "-c", f"sh -c '{sleeper('ours')}' &"], env=alive.env, check=True)
        with subprocess.Popen([*RUN, "--state", "state", "--", "sh", "-c", sleeper("theirs")]) as run:
            ours, theirs = started("ours"), started("theirs")
            run.kill()
        with Harness():
            assert (gone(ours), gone(theirs)) == (False, True)
        assert os.path.isdir(alive.state)
