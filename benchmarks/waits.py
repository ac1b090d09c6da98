"""A test that waits for each of its turns: `python -m benchmarks.waits CLI TURNS`."""

import sys

from emulators import emulate
from tests.wire import Conversation

cli, turns = sys.argv[1], int(sys.argv[2])
with emulate({"default": {"reply": "done"}}) as agentemu, Conversation(cli) as talk:
    talk.open()
    for number in range(1, turns + 1):
        talk.turn(f"task {number}.")
        agentemu.wait_for("prompt", prompt=f"task {number}.")
        agentemu.wait_for("prompt", turn=number)
        assert agentemu.live == 1 and not agentemu.problems
    talk.finish()
