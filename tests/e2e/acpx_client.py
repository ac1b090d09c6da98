"""Drives acpx, unmodified, on any ACP agent."""

import os
import subprocess

from tests import clients


def starter(agentemu, home, *options):
    """A function that starts acpx with these options and its own words."""

    def start(*words):
        env = clients.with_node(agentemu.env) | {"HOME": str(home)}
        command = [clients.npm("acpx"), *options, "--format", "quiet", "--ttl", "1", *words]
        return subprocess.Popen(command, env=env, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True)

    return start


def check_cancel_and_resume(agentemu, acpx, *agent, command="touch running; exec sleep 600"):
    """`agent` is acpx's own name for it, unless `acpx` has an `--agent`."""
    agentemu.script({"turns": [{"steps": [{"shell": command}]}, {"when": {"turn": 2}, "reply": "back"}]})
    acpx(*agent, "sessions", "new").communicate()
    with acpx("--approve-all", *agent, "prompt", "work"):
        agentemu.wait_for(lambda: os.path.exists("running"), timeout=90)
        acpx(*agent, "cancel").communicate()
        assert agentemu.wait_for("end")["outcome"] == "interrupted"
        agentemu.wait_for(lambda: agentemu.live == 0)
    assert acpx(*agent, "prompt", "again").communicate()[0] == "back\n"
    agentemu.stop()  # acpx keeps the agent for its next prompt
