"""Whether an entry's `when` holds for a request."""

from __future__ import annotations

import os

from emulators import files, jsontext

TYPE_CHECKING = False
if TYPE_CHECKING:
    import re
    from collections.abc import Callable, Sequence
    from typing import Any

    from emulators.types import Entry, Json, PromptKind, Regex

REGEX_SECONDS = 5


class Request:
    """A prompt, and what the client asked for along with it."""

    def __init__(
        self,
        prompt: str,
        cli: str,
        *,
        session: str = "",
        cwd: str = "",
        model: str = "",
        aliases: Sequence[str] = (),
        effort: str | None = None,
        read_only: bool = False,
        system: str = "",
        schema: Json | None = None,
        turn: int = 1,
        kind: PromptKind = "prompt",
    ) -> None:
        self.prompt = prompt
        self.cli = cli
        self.session = session
        self.cwd = cwd
        self.model = model
        #: Other spellings of the model: as the client gave it, and with its provider.
        self.aliases = aliases
        self.effort = effort
        self.read_only = read_only
        self.system = system
        self.schema = schema
        self.turn = turn
        #: "prompt", "steer", "feedback" (from a Stop hook) or "goal".
        self.kind = kind


class RunawayPattern(Exception):
    """A pattern was given up on. Its argument is the pattern."""


def groups(regex: Regex, text: str) -> dict[str, str] | None:
    """What a compiled `regex` captures in the text, by number and by name; None if it does not match."""
    if regex["literal"] not in text:
        return None
    import re

    pattern = re.compile(regex["pattern"])
    return _search_apart(pattern, text) if regex["risky"] else _search(pattern, text)


def _search(pattern: re.Pattern[str], text: str) -> dict[str, str] | None:
    found = pattern.search(text)
    if found is None:
        return None
    return {str(at): value for at, value in enumerate((found[0], *found.groups("")))} | found.groupdict("")


def _search_apart(pattern: re.Pattern[str], text: str) -> dict[str, str] | None:
    """Searches in a child that an alarm ends: `re` holds the interpreter, so no thread could stop it."""
    import signal

    ours, theirs = os.pipe()
    child = os.fork()
    if child == 0:
        try:
            os.dup2(theirs, 1)
            os.closerange(2, 1024)  # an inherited lock or pipe must not outlive the parent
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.alarm(REGEX_SECONDS)
            files.write_all(1, jsontext.encode(jsontext.dumps(_search(pattern, text))))
        finally:
            os._exit(0)
    os.close(theirs)
    with open(ours, "rb") as pipe:
        answer = pipe.read()
    if os.waitpid(child, 0)[1] or not answer:
        raise RunawayPattern(pattern.pattern)
    found: dict[str, str] | None = jsontext.loads(answer)
    return found


def _globs(pattern: str, *values: str) -> bool:
    if pattern in values:
        return True
    if "*" not in pattern and "?" not in pattern and "[" not in pattern:
        return False
    from fnmatch import fnmatchcase

    return any(fnmatchcase(value, pattern) for value in values)


def _models(request: Request) -> list[str]:
    names = [request.model, *request.aliases]
    return names + [name.partition("/")[2] for name in names if "/" in name]


TESTS: dict[str, Callable[[Any, Request], bool]] = {
    "cli": lambda wanted, request: request.cli in wanted,
    "turn": lambda wanted, request: wanted == request.turn,
    "schema": lambda wanted, request: wanted == (request.schema is not None),
    "read_only": lambda wanted, request: wanted == request.read_only,
    "prompt": lambda wanted, request: wanted in request.prompt,
    "system": lambda wanted, request: wanted in request.system,
    "model": lambda wanted, request: _globs(wanted, *_models(request)),
    "effort": lambda wanted, request: _globs(wanted, request.effort or ""),
    "cwd": lambda wanted, request: _globs(wanted, request.cwd, os.path.realpath(request.cwd)),
    "regex": lambda wanted, request: groups(wanted, request.prompt) is not None,
}


def failing(entry: Entry, request: Request) -> list[str]:
    """The keys of the entry's `when` that do not hold."""
    return [key for key, wanted in entry.get("when", {}).items() if not TESTS[key](wanted, request)]


def holds(entry: Entry, request: Request) -> bool:
    for key, wanted in entry.get("when", {}).items():  # noqa: SIM110  (a generator costs twice as much)
        if not TESTS[key](wanted, request):
            return False
    return True
