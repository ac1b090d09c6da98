"""A process that is ending takes no entry, though stopping its children may let a turn go on."""

import json
import subprocess
import sys

from emulators.real.conform import helpers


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
