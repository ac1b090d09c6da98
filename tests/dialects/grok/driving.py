import json
import os
import subprocess
from pathlib import Path


def grok(*words):
    return subprocess.run(["grok", *words], stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=60)


def write(path, content):
    """`$home` stands for grok's home."""
    file = Path(path.replace("$home", os.environ["GROK_HOME"]))
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(content if isinstance(content, str) else json.dumps(content))


def events(agentemu, kind, field):
    return [event[field] for event in agentemu.events if event["event"] == kind]
