"""Whether an entry's `when` holds for a request."""

import os

from emulators.hints import Any, Callable, Entry, Generator, Iterable, Json, Mapping, PromptKind, Sequence, When


class PromptRequest:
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
        expansion: str = "",
        resumed: bool = False,
        argv: Sequence[str] = (),
        env: Mapping[str, str] = os.environ,
        context: Callable[[], str] = str,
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
        self.kind = kind
        #: For a command of the user's own, the text that the model gets in its place.
        self.expansion = expansion
        self.resumed = resumed
        self.argv = argv
        self.env = env
        #: Returns what `when.context` looks in. It may read files, so it is called only for such an entry.
        self.context = context


class PatternTimeout(Exception):
    """The search for this entry's `regex` took too long."""

    def __init__(self, entry: Entry, cause: Exception) -> None:
        super().__init__(f"when.regex {cause}; simplify it")
        self.entry = entry


def search(entries: Sequence[Entry], prompt: str) -> Generator[dict[str, str] | None, None, None]:
    """Yields what each entry's `regex` captures, by number and by name, or None. Raises PatternTimeout."""
    import re

    from emulators.runtime import timelimit

    def groups(entry: Entry) -> dict[str, str] | None:
        found = re.search(entry["when"]["regex"]["pattern"], prompt)
        if found is None:
            return None
        return {str(at): value for at, value in enumerate((found[0], *found.groups("")))} | found.groupdict("")

    results = timelimit.each(groups, entries)
    try:
        for entry in entries:  # noqa: B007  (named in the error)
            yield next(results)
    except timelimit.SearchTimeout as timeout:
        raise PatternTimeout(entry, timeout) from None
    finally:
        results.close()


def globs(pattern: str, *values: str) -> bool:
    if pattern in values:
        return True
    if "*" not in pattern and "?" not in pattern and "[" not in pattern:
        return False
    from fnmatch import fnmatchcase

    return any(fnmatchcase(value, pattern) for value in values)


def _models(request: PromptRequest) -> list[str]:
    names = [request.model, *request.aliases]
    return names + [name.partition("/")[2] for name in names if "/" in name]


def texts(wanted: str | list[str]) -> list[str]:
    return [wanted] if isinstance(wanted, str) else wanted


def _has_variables(wanted: dict[str, str], env: Mapping[str, str]) -> bool:
    return all(name in env and globs(pattern, env[name]) for name, pattern in wanted.items())


def _holds(when: When, request: PromptRequest) -> bool:
    return first([{"when": when}], request)[0] is not None


TESTS: dict[str, Callable[[Any, PromptRequest], bool]] = {
    "cli": lambda wanted, request: request.cli in wanted,
    "turn": lambda wanted, request: wanted == request.turn,
    "schema": lambda wanted, request: wanted == (request.schema is not None),
    "read_only": lambda wanted, request: wanted == request.read_only,
    "prompt": lambda wanted, request: all(
        text in request.prompt or text in request.expansion for text in texts(wanted)
    ),
    "resumed": lambda wanted, request: wanted == request.resumed,
    "argv": lambda wanted, request: wanted in " ".join(request.argv),
    "env": lambda wanted, request: _has_variables(wanted, request.env),
    "not": lambda wanted, request: not _holds(wanted, request),
    "system": lambda wanted, request: wanted in request.system,
    "context": lambda wanted, request: wanted in request.context(),
    "model": lambda wanted, request: globs(wanted, *_models(request)),
    "effort": lambda wanted, request: globs(wanted, request.effort or ""),
    "cwd": lambda wanted, request: globs(wanted, request.cwd, os.path.realpath(request.cwd)),
    # Only the cheap half of the test. `search` is the other.
    "regex": lambda wanted, request: wanted["literal"] in request.prompt,
}


def first(entries: Iterable[Entry], request: PromptRequest) -> tuple[Entry | None, dict[str, str]]:
    """The first entry whose `when` holds, and the groups of its `regex`. Raises PatternTimeout."""
    to_search, certain = [], None
    for entry in entries:
        when = entry.get("when", {})
        try:
            for key, wanted in when.items():
                if not TESTS[key](wanted, request):
                    break
            else:
                if "regex" not in when:
                    certain = entry
                    break
                to_search.append(entry)
        except PatternTimeout as timeout:  # of a pattern under `not`
            timeout.entry = entry
            raise
    if to_search:
        for entry, groups in zip(to_search, search(to_search, request.prompt), strict=True):
            if groups is not None:
                return entry, groups
    return certain, {}


def failing(entries: Sequence[Entry], request: PromptRequest) -> list[list[str]]:
    """For each entry, the keys of its `when` that do not hold. From a timeout on, no `regex` holds."""
    keys = [[key for key, want in entry.get("when", {}).items() if not TESTS[key](want, request)] for entry in entries]
    to_search = [at for at, entry in enumerate(entries) if "regex" in entry.get("when", {}) and "regex" not in keys[at]]
    results = search([entries[at] for at in to_search], request.prompt)
    for at in to_search:
        try:
            groups = next(results, None)
        except PatternTimeout:
            groups = None
        if groups is None:
            keys[at].append("regex")
    return keys
