"""The compiled form of a script: plain JSON, checked once, that needs no library to play.

    plan   {format, compiler, digest, files: {PATH: DIGEST}, turns: [entry], default: entry | null, start: [entry],
            clis: {NAME: {version?, models?, logged_in?, installed?, names?}}, seed: text | null, pace: number | null,
            trusted?: true | false, commands?: [entry]}

`compiler` is its compiler's id; `digest` is that of the script's bytes; `files` has the files that were inlined,
by their paths as written. `emulators.types` has the entry and the step.
"""

from emulators.hints import Entry, FailureKind, Json, Mapping, StepKind

FORMAT = 1
SOCKET_PREFIX = "calls."
FAILURES: tuple[FailureKind, ...] = (
    *("auth", "rate_limit", "overloaded", "server", "context_length", "model_not_found"),
    *("usage_limit", "invalid_request", "max_tokens", "refusal"),
)
TOOL_STEPS: frozenset[StepKind] = frozenset(
    {"shell", "read", "write", "edit", "tool", "ask", "subagent", "skill", "plan"}
)
FAULT_STEPS: frozenset[StepKind] = frozenset({"raw", "wire", "withhold", "exit", "hang", "ignore", "orphan"})
#: The keys of a step that hold text, or a `TextForm` that stands for it.
TEXT_KEYS = ("text", "command", "path", "content", "old", "new", "question", "task", "output")


class Plan:
    """A compiled script, and the path that it was found at."""

    def __init__(self, data: Json, path: str) -> None:
        self.data = data
        self.path = path
        self.turns: list[Entry] = data["turns"]
        self.default: Entry | None = data["default"]
        self.start: list[Entry] = data["start"]
        self.commands: list[Entry] = data.get("commands", [])
        self.clis: dict[str, Json] = data["clis"]
        self.seed: str | None = data["seed"]
        self.pace: float | None = data["pace"]
        self.trusted: bool = data.get("trusted", False)


def filled(parts: list[str], values: dict[str, str]) -> str:
    """Fills in a template, whose parts are literal, field, literal and so on."""
    return "".join(values[part] if index % 2 else part for index, part in enumerate(parts))


def socket_names(env: Mapping[str, str]) -> list[str]:
    """Where in a state folder each run that this environment belongs to serves functions, innermost first."""
    return [SOCKET_PREFIX + token for token in reversed(env.get("AGENTEMU_STAGE", "").split())]


def label(entry: Entry) -> str:
    """An entry as messages name it."""
    where = "default" if entry["index"] == "default" else f"turns[{entry['index']}]"
    return f'{where} "{entry["name"]}"' if entry.get("name") else where
