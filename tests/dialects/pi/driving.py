"""Runs the pi emulator as a client would."""

import json
import os
import subprocess
from pathlib import Path

from tests.wire import Conversation, frames


def pi(*arguments, **options):
    return subprocess.run(["pi", *arguments], stdin=subprocess.DEVNULL, capture_output=True, timeout=120, **options)


def events(*arguments, **options):
    done = pi("--mode", "json", *arguments, **options)
    assert done.returncode == 0, done.stderr
    return frames(done.stdout)


def of_type(seen, kind):
    return [frame for frame in seen if frame["type"] == kind]


def results(seen):
    """Each tool call's text, and whether it is an error."""
    return [(end["result"]["content"][0]["text"], end["isError"]) for end in of_type(seen, "tool_execution_end")]


def write_in_home(name, content):
    """Writes a file into pi's home."""
    path = Path(os.environ["PI_CODING_AGENT_DIR"], name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content))
    return path


class Rpc(Conversation):
    def __init__(self, **options):
        super().__init__("pi", **options)

    def command(self, kind, **fields):
        self.send({"type": kind, **fields})
        return self.until(lambda frame: frame["type"] == "response" and frame.get("command") == kind)[-1]
