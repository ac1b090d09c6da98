"""The variables that claude gives its commands and hooks, and the files in which hooks leave more for commands."""

import contextlib
import os
import re

from emulators.dialects.claude.app import ClaudeApp
from emulators.toolkit.config import listing, read_text

#: The events whose hooks get a `CLAUDE_ENV_FILE`, in the order in which their files are read.
EVENTS = ("Setup", "SessionStart", "CwdChanged", "FileChanged")


def of_child(app: ClaudeApp, role: str, effort: str | None) -> dict[str, str]:
    env = {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": app.client.session_id, "CLAUDE_PID": str(os.getpid())}
    env |= {"CLAUDE_CODE_CHILD_SESSION": "1", "CLAUDE_CODE_SESSION_ATTENDED": str(int(app.client.is_terminal))}
    env["AI_AGENT"] = f"claude-code_{app.version.replace('.', '-')}_{role}"
    return env | {"CLAUDE_EFFORT": effort} if effort else env


def file_for(app: ClaudeApp, event: str, index: int) -> str:
    return f"{_made(_folder(app))}/{event.lower()}-hook-{index}.sh"


def preamble(app: ClaudeApp) -> str:
    """The shell code that runs before each command: the user's own `CLAUDE_ENV_FILE`, and then those of hooks."""
    folder, paths = _folder(app), [os.environ.get("CLAUDE_ENV_FILE", "")]
    for event in EVENTS:
        names = [name for name in listing(folder) if name.startswith(f"{event.lower()}-hook-")]
        paths += [f"{folder}/{name}" for name in sorted(names, key=len)]
    return "\n".join(filter(None, map(read_text, paths))).replace("\0", "")


def plugin_data(app: ClaudeApp, id: str) -> str:
    """The folder that a plugin may keep its own files in."""
    return _made(f"{app.writable_home()}/plugins/data/{re.sub(r'[^a-zA-Z0-9_-]', '-', id)}")


def _folder(app: ClaudeApp) -> str:
    return f"{app.writable_home()}/session-env/{app.client.session_id}"


def _made(folder: str) -> str:
    with contextlib.suppress(OSError):  # the hook that writes there then says so
        os.makedirs(folder, exist_ok=True)
    return folder
