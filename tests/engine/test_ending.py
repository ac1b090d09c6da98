"""A process that is ending takes no entry and leaves no child, whatever its turn was doing."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from emulators.real.conform import helpers
from tests.wire import one_shot


def test_a_turn_that_waited_for_a_hook_does_not_begin_after_sigterm(agentemu):
    serve = f"trap '' TERM; {sys.executable} -I {helpers.__path__[0]}/mcp.py log; exec sleep 2"  # it is slow to end
    hook = {"type": "command", "command": "touch started; sleep 60"}
    settings = {"hooks": {"UserPromptSubmit": [{"hooks": [hook]}]}}
    settings["mcpServers"] = {name: {"command": "sh", "args": ["-c", serve]} for name in "abcd"}
    work = agentemu.workspace({".qwen/settings.json": json.dumps(settings)})
    agentemu.script({"default": {"reply": "Too late."}})
    with subprocess.Popen(["qwen", "--yolo", "-p", "go"], stdin=subprocess.DEVNULL) as process:
        agentemu.wait_for((work / "started").exists)
        process.terminate()
    assert agentemu.prompts == []


def test_a_signal_just_as_a_command_starts_leaves_nothing_running(agentemu, tmp_path):
    """The command sends the signal itself, at once."""
    agentemu.script({"default": {"steps": [{"shell": "kill -HUP $PPID; exec sleep 600"}]}})
    with ThreadPoolExecutor(10) as pool:
        runs = list(pool.map(lambda _: one_shot("qwen", cwd=tmp_path), range(30)))
    assert all(done.returncode for done in runs)
    assert agentemu.stop() == []
