"""claude's command line, and what it refuses."""

from emulators.errors import NotEmulated, Refusal
from emulators.runtime.ids import is_uuid
from emulators.toolkit import flags
from emulators.toolkit.flags import MANY, OPTIONAL, SWITCH, VALUE, Arguments

#: Each flag as the CLI's own errors name it. The brackets say what follows it.
EMULATED = """
    --add-dir <directories...>; --agent <agent>; --agents <json-or-file>; --allow-dangerously-skip-permissions;
    --allowedTools, --allowed-tools <tools...>; --append-system-prompt <prompt>; --append-system-prompt-file <file>;
    --await-initialize; --bare; -c, --continue; --dangerously-skip-permissions; --disable-slash-commands;
    --disallowedTools, --disallowed-tools <tools...>; --effort <level>; --fallback-model <model>; --fork-session;
    --forward-subagent-text; -h, --help; --include-hook-events; --include-partial-messages; --init; --init-only;
    --initialize-fields <names>; --input-format <format>; --json-schema <schema>; --maintenance;
    --managed-settings <json>; --managed-settings-in-initialize; --max-budget-usd <amount>; --max-turns <turns>;
    --mcp-config <configs...>; --model <model>; -n, --name <name>; --no-session-persistence; --output-format <format>;
    --permission-mode <mode>; --permission-prompt-tool <tool>; --permission-prompts <target>; --plugin-dir <path>;
    -p, --print; --replay-user-messages; -r, --resume [value]; --resume-session-at <message id>; --safe-mode;
    --session-id <uuid>; --session-mirror; --setting-sources <sources>; --settings <file-or-json>; --strict-mcp-config;
    --system-prompt <prompt>; --system-prompt-file <file>; --tools <tools...>; --verbose; -v, --version;
    --resume-drops-turn <message id>; --rewind-files <user-message-id>;
    -w, --worktree [name]
"""
#: Without effect on a scripted model.
INERT = """
    --advisor <model>; --allow-account-switch; --append-subagent-system-prompt <prompt>; --ax-screen-reader;
    --betas <betas...>; -d, --debug [filter]; --exclude-dynamic-system-prompt-sections; --hard-fail; --ide;
    --max-thinking-tokens <tokens>; --mcp-debug; --no-chrome; --plan-mode-instructions <instructions>;
    --remote-control-session-name-prefix <prefix>; --system-prompt-snapshot <on|off>; --task-budget <tokens>;
    --teammate-mode <mode>; --thinking <mode>; --thinking-display <display>; --workload <tag>
"""
#: Not emulated. The run goes on without the first kind, and ends at the second.
IGNORED = """
    --autocompact <auto|tokens>; --brief; --channels <servers...>; --chrome; --debug-file <path>; --debug-to-stderr;
    --plugin-dir-no-mcp <path>; --plugin-url <url>; --project-config-root <path>; --prompt-suggestions [value]
"""
REFUSED = """
    --bg, --background; --cloud [description|session_id|url]; --desktop; --environment <environment_id>;
    --file <specs...>; --from-pr [value]; --remote-control [name]; --restricted;
    --sdk-url <url>; --teleport [session]; --tmux
"""
SUBCOMMANDS = (
    *("accept-program", "agents", "attach", "auth", "auto-mode", "doctor", "gateway", "import", "install", "kill"),
    *("logs", "mcp", "plugin", "plugins", "purge", "respawn", "rm", "setup-token", "stop", "ultrareview", "update"),
    "upgrade",
)
CHOICES = {
    "--output-format": ("text", "json", "stream-json"),
    "--input-format": ("text", "stream-json"),
    "--permission-mode": ("acceptEdits", "auto", "bypassPermissions", "manual", "dontAsk", "plan"),
    "--permission-prompts": ("host", "none"),
    "--thinking": ("enabled", "adaptive", "disabled"),
}


def _read(usages: str) -> dict[str, tuple[str, str, str]]:
    """For each flag's first long name: all its names, what follows it, and its usage."""
    found = {}
    for usage in map(str.strip, usages.split(";")):
        names = [word for word in usage.replace(",", "").split() if word[0] == "-"]
        if names[0][1] != "-":
            names.reverse()
        takes = MANY if usage.endswith("...>") else {">": VALUE, "]": OPTIONAL}.get(usage[-1], SWITCH)
        found[names[0]] = " ".join(names), takes, usage
    return found


def all_names(usages: str) -> str:
    return " ".join(word for word in usages.replace(",", " ").replace(";", " ").split() if word[0] == "-")


_UNSUPPORTED = _read(REFUSED)
_FLAGS = _read(f"{EMULATED};{INERT};{IGNORED}") | _UNSUPPORTED
TABLE = {names: takes for names, takes, _ in _FLAGS.values()}


def parse(argv: list[str], subcommands: tuple[str, ...] = SUBCOMMANDS) -> Arguments:
    try:
        arguments = flags.parse(argv, TABLE, commands=subcommands)
    except flags.BadFlag as bad:
        if bad.problem == "missing":
            raise Refusal(f"error: option '{_FLAGS[bad.name][2]}' argument missing") from None
        raise Refusal(f"error: unknown option '{bad.word}'{_suggestion(bad.word)}") from None
    for name, choices in CHOICES.items():
        value = arguments.get(name)
        if value not in (None, *choices) and (name, value) != ("--permission-mode", "default"):
            raise _invalid(arguments, name, f"Allowed choices are {', '.join(choices)}.")
    if "--max-turns" in arguments and number(arguments, "--max-turns") is None:
        raise _invalid(arguments, "--max-turns", "must be a number")
    if "--max-budget-usd" in arguments and not (number(arguments, "--max-budget-usd") or 0) > 0:
        raise _invalid(arguments, "--max-budget-usd", "--max-budget-usd must be a number greater than 0")
    return arguments


def check(arguments: Arguments) -> None:
    """Refuses the flags of a conversation that do not go together."""
    for name in arguments.flags:
        if name in _UNSUPPORTED:
            raise NotEmulated(name)
    streams_in, streams_out = (arguments.get(f"--{side}-format") == "stream-json" for side in ("input", "output"))
    id, reopens = arguments.get("--session-id"), "--resume" in arguments or "--continue" in arguments
    if id and reopens and "--fork-session" not in arguments:
        raise Refusal("Error: --session-id with --continue or --resume also needs --fork-session.")
    if id and not is_uuid(id):
        raise Refusal("Error: Invalid session ID. Must be a valid UUID.")
    if streams_in and not streams_out:
        raise Refusal("Error: --input-format=stream-json requires output-format=stream-json.")
    if "--replay-user-messages" in arguments and not streams_in:
        both = "both --input-format=stream-json and --output-format=stream-json"
        raise Refusal(f"Error: --replay-user-messages requires {both}.")
    for name in ("--include-partial-messages", "--forward-subagent-text"):
        if name in arguments and not streams_out:
            raise Refusal(f"Error: {name} requires --print and --output-format=stream-json.")
    if "--resume-session-at" in arguments and "--resume" not in arguments:
        raise Refusal("Error: --resume-session-at requires --resume")
    if "--rewind-files" in arguments and "--resume" not in arguments:
        raise Refusal("Error: --rewind-files requires --resume")
    if "--rewind-files" in arguments and arguments.words:
        raise Refusal("Error: --rewind-files is a standalone operation and cannot be used with a prompt")
    if "--resume-drops-turn" in arguments and "--resume-session-at" not in arguments:
        raise Refusal("Error: --resume-drops-turn requires --resume-session-at")


def is_minimal(arguments: Arguments) -> bool:
    """Whether claude leaves out the user's hooks, instructions, skills and the like."""
    return "--bare" in arguments or "--safe-mode" in arguments


def has_skills(arguments: Arguments) -> bool:
    return not is_minimal(arguments) and "--disable-slash-commands" not in arguments


def number(arguments: Arguments, name: str) -> float | None:
    try:
        return float(arguments.get(name) or "")
    except ValueError:
        return None


def tool_list(values: list[str]) -> list[str]:
    """Splits tool names and rules at commas and spaces, but not inside brackets."""
    found: list[str] = []
    for value in values:
        word, inside = "", False
        for char in value:
            inside = char == "(" or (inside and char != ")")
            if char in ", " and not inside:
                found.append(word)
                word = ""
            else:
                word += char
        found.append(word)
    return [word for word in found if word]


def _invalid(arguments: Arguments, name: str, why: str) -> Refusal:
    return Refusal(f"error: option '{_FLAGS[name][2]}' argument '{arguments.get(name)}' is invalid. {why}")


def _suggestion(word: str) -> str:
    """The long flags that are fewest edits away, if they are near enough."""
    typed = word[2:] if word.startswith("--") and len(word) < 100 else ""
    near = {name: _distance(typed, name[2:]) for names in TABLE for name in names.split() if name[1] == "-"}
    near = {name: edits for name, edits in near.items() if edits <= 3 and edits < 0.6 * max(len(typed), len(name) - 2)}
    best = sorted(name for name in near if near[name] == min(near.values()))
    return f"\n(Did you mean {'one of ' if len(best) > 1 else ''}{', '.join(best)}?)" if best else ""


def _distance(one: str, other: str) -> int:
    row = list(range(len(other) + 1))
    for at, char in enumerate(one, 1):
        above, row = row, [at]
        for column, against in enumerate(other):
            row.append(min(above[column + 1] + 1, row[-1] + 1, above[column] + (char != against)))
    return row[-1]
