"""The `notify` program, which codex starts when a turn is complete and does not wait for."""

import contextlib
import subprocess

from emulators import jsontext
from emulators.dialects.codex.thread import CodexThread
from emulators.hints import Json
from emulators.runtime import waiting


def turn_complete(thread: CodexThread, last_message: str, changes: Json | None = None) -> None:
    note = {
        "type": "agent-turn-complete",
        "thread-id": thread.id,
        "turn-id": thread.turn["id"],
        "cwd": thread.settings.cwd,
        **({} if thread.parent else {"client": thread.client.originator}),
        "input-messages": thread.user_messages,
        "last-assistant-message": last_message or None,
        **(changes or {}),
    }
    argv, nowhere = [*thread.settings.config["notify"], jsontext.dumps(note)], subprocess.DEVNULL
    with contextlib.suppress(OSError, ValueError):  # codex only logs that it could not start it
        waiting.spawn(subprocess.Popen(argv, stdin=nowhere, stdout=nowhere, stderr=nowhere).wait)
