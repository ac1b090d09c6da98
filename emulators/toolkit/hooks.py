"""Command hooks, in the settings format that several CLIs share.

{EVENT: [{matcher?, hooks: [{type: "command", command, timeout?}]}]}
"""

import re

from emulators import jsontext
from emulators.engine.events import HookDetails
from emulators.hints import Iterator, Json, Mapping, Sequence, Wait
from emulators.runtime import timelimit, waiting
from emulators.toolkit.config import json_object, table

DEFAULT_SECONDS = 600
BLOCKING_STATUS = 2


class HookRun:
    """The result of running a hook's command."""

    def __init__(self, status: int | None, stdout: str, stderr: str) -> None:
        #: None if it timed out.
        self.status = status
        self.stdout = stdout
        self.stderr = stderr
        #: The JSON object that it printed, or else an empty one.
        self.output = json_object(stdout) if status == 0 else {}

    @property
    def problem(self) -> str:
        """How it went wrong, for a CLI that takes no verdict from its status."""
        if self.status is None:
            return "timed out"
        return f"exited with status {self.status}" if self.status else ""

    def details(self, command: str, payload: Json, problem: str) -> HookDetails:
        return HookDetails(command, payload, self.status, self.stdout, self.stderr, problem)


def matches(matcher: object, name: str | None) -> bool:
    """A matcher is absent, `*`, exact names joined by `|`, or else a pattern to search for."""
    if name is None or not isinstance(matcher, str) or matcher in ("", "*"):
        return True
    if re.fullmatch(r"[\w|]+", matcher):
        return name in matcher.split("|")
    try:
        return timelimit.found(matcher, name)
    except (re.error, timelimit.SearchTimeout):
        return False


def configured(groups: object, name: str | None = None) -> Iterator[Json]:
    """The command hooks in one event's list that apply to this tool. Invalid entries are skipped."""
    for group in groups if isinstance(groups, list) else ():
        if isinstance(group, dict) and isinstance(group.get("hooks"), list) and matches(group.get("matcher"), name):
            for hook in group["hooks"]:
                if isinstance(hook, dict) and hook.get("type") == "command" and isinstance(hook.get("command"), str):
                    yield hook


def variables(hook: Json) -> dict[str, str]:
    return {name: str(value) for name, value in table(hook, "env").items()}


def snake_case(name: str) -> str:
    return re.sub(r"(?<!^)(?=[A-Z])", "_", name).lower()


def timeout(hook: Json) -> float:
    seconds = hook.get("timeout")
    return seconds if isinstance(seconds, int | float) else DEFAULT_SECONDS


def run(
    hook: Json, payload: Json, cwd: str, wait: Wait, env: Mapping[str, str] | None = None, argv: Sequence[str] = ()
) -> HookRun:
    """Runs `argv`, or else the hook's command in /bin/sh, with the payload on stdin."""
    from emulators.toolkit.commands import Command

    stdin = jsontext.line(payload)
    command = Command(argv or ["/bin/sh", "-c", hook["command"]], cwd, env, stdin=stdin, merge=False)
    with waiting.WaitingFor(f"the hook `{hook['command']}`", "work"):
        command.finish(wait, timeout(hook))
    return HookRun(None if command.timed_out else command.status, command.out.text, command.err.text)
