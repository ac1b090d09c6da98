"""Command hooks, in the settings format that several CLIs share.

{EVENT: [{matcher?, hooks: [{type: "command", command, timeout?}]}]}
"""

from __future__ import annotations

import re

from emulators import jsontext

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping

    from emulators.runtime.waiting import Wait
    from emulators.types import Json

DEFAULT_SECONDS = 600
BLOCKING_STATUS = 2


class HookRun:
    """What a hook did. `said` is the JSON object that it printed, or else empty."""

    def __init__(self, status: int | None, stdout: str, stderr: str) -> None:
        #: None if it ran out of time.
        self.status = status
        self.stdout = stdout
        self.stderr = stderr
        try:
            said = jsontext.loads(stdout) if status == 0 else {}
        except ValueError:
            said = {}
        self.said: Json = said if isinstance(said, dict) else {}


def matches(matcher: object, name: str | None) -> bool:
    """A matcher is absent, `*`, exact names joined by `|`, or else a pattern to search for."""
    if name is None or not isinstance(matcher, str) or matcher in ("", "*"):
        return True
    if re.fullmatch(r"[\w|]+", matcher):
        return name in matcher.split("|")
    try:
        return re.search(matcher, name) is not None
    except re.error:
        return False


def configured(groups: object, name: str | None = None) -> Iterator[Json]:
    """The command hooks in one event's list that apply to this tool. What is misshapen is passed over."""
    for group in groups if isinstance(groups, list) else ():
        if isinstance(group, dict) and isinstance(group.get("hooks"), list) and matches(group.get("matcher"), name):
            for hook in group["hooks"]:
                if isinstance(hook, dict) and hook.get("type") == "command" and isinstance(hook.get("command"), str):
                    yield hook


def run(hook: Json, payload: Json, cwd: str, wait: Wait, env: Mapping[str, str] | None = None) -> HookRun:
    from emulators.toolkit.commands import Command

    seconds = hook.get("timeout")
    stdin = jsontext.encode(jsontext.dumps(payload) + "\n")
    command = Command(["/bin/sh", "-c", hook["command"]], cwd, env, stdin=stdin, merge=False)
    command.finish(wait, seconds if isinstance(seconds, int | float) else DEFAULT_SECONDS)
    return HookRun(None if command.timed_out else command.status, command.out.text, command.err.text)
