"""opencode's command line, and what it refuses."""

from emulators.dialects.opencode.surface_start import SUBCOMMANDS
from emulators.errors import NotEmulated, Refusal
from emulators.toolkit import flags
from emulators.toolkit.flags import MANY, OPTIONAL, SWITCH

PLAIN, DIM, WARNING, DANGER = "\x1b[0m", "\x1b[90m", "\x1b[93m\x1b[1m", "\x1b[91m\x1b[1m"

# A flag that takes a value may go without one, and then has "".
COMMON = dict.fromkeys(("--help -h", "--version -v", "--print-logs", "--pure"), SWITCH) | {"--log-level": OPTIONAL}
NETWORK = {"--port": OPTIONAL, "--hostname": OPTIONAL, "--mdns": SWITCH, "--mdns-domain": OPTIONAL, "--cors": MANY}
CONVERSATION = {
    **dict.fromkeys(("--agent", "--model -m", "--replay-limit", "--session -s"), OPTIONAL),
    **dict.fromkeys(("--continue -c", "--fork", "--mini", "--replay"), SWITCH),
    "--auto --yolo --dangerously-skip-permissions": SWITCH,
}
RUN = CONVERSATION | {
    **dict.fromkeys(("--command", "--dir", "--format", "--title", "--variant"), OPTIONAL),
    **dict.fromkeys(("--attach", "--password -p", "--port", "--username -u"), OPTIONAL),
    **dict.fromkeys(("--demo", "--interactive -i", "--share", "--thinking"), SWITCH),
    "--file -f": MANY,
}
#: Each command's own flags, and its words as the usage line gives them.
COMMANDS = {
    "": (NETWORK | CONVERSATION | {"--prompt": OPTIONAL}, "[project]"),
    "run": (RUN, "[message..]"),
    "serve": (NETWORK, ""),
    "acp": (NETWORK | {"--cwd": OPTIONAL}, ""),
    "models": ({"--verbose": SWITCH, "--refresh": SWITCH}, "[provider]"),
    "export": ({"--sanitize": SWITCH}, "[sessionID]"),
    "session": ({}, ""),
    "session list": ({"--max-count -n": OPTIONAL, "--format": OPTIONAL}, ""),
    "session delete": ({}, "<sessionID>"),
    "providers": ({}, ""),
    "providers list": ({}, ""),
}
ALIASES = {"auth": "providers", "providers ls": "providers list"}
GROUPS = ("session", "providers")
FORMATS = {"run": ("default", "json"), "session list": ("table", "json")}
LOG_LEVELS = ("DEBUG", "INFO", "WARN", "ERROR")


def error(message: str) -> str:
    """Formats an error message. opencode writes its colours even to a pipe."""
    return f"{DANGER}Error: {PLAIN}{message}"


def refusal(message: str) -> Refusal:
    return Refusal(error(message))


def parse(argv: list[str]) -> tuple[str, flags.Arguments]:
    """The command, and what it was given. Any error in the flags gets only the usage, as from the real CLI."""
    command, rest = _command(argv)
    own, words = COMMANDS[command]
    table = COMMON | own
    try:
        arguments = flags.parse(_spelled_out(rest, table), table, dashed_values=False)
    except flags.BadFlag:
        raise Refusal(usage(command)) from None
    if "--help" in arguments or "--version" in arguments:
        return command, arguments
    least = 1 if words.startswith("<") else 0
    most = len(arguments.words) if ".." in words else len(words.split())
    if (
        command in GROUPS
        or not least <= len(arguments.words) <= most
        or arguments.get("--log-level") not in (None, *LOG_LEVELS)
        or arguments.get("--format") not in (None, *FORMATS.get(command, ()))
    ):
        raise Refusal(usage(command))
    return command, arguments


def usage(command: str) -> str:
    own, words = COMMANDS[command]
    lines = [" ".join(filter(None, ("opencode", command, words))), "", "An emulator of opencode that plays a script."]
    if inner := [name for name in COMMANDS if name.startswith(command) and name not in (command, *GROUPS)]:
        lines += ["", "Commands:", *(f"  opencode {name} {COMMANDS[name][1]}".rstrip() for name in inner)]
    return "\n".join([*lines, "", "Options:", *(f"  {', '.join(names.split())}" for names in sorted(COMMON | own))])


def _command(argv: list[str]) -> tuple[str, list[str]]:
    """Takes the command's words out of the line. Flags may stand before and between them."""
    command, rest, takes_value = "", list(argv), False
    valued = {name for names, takes in (COMMON | RUN | NETWORK).items() if takes != SWITCH for name in names.split()}
    for at, word in enumerate(argv):
        if word == "--" or (command and command not in GROUPS):
            break
        if not (word.startswith("-") or takes_value):
            name = f"{command} {word}".lstrip()
            name = ALIASES.get(name, name)
            if SUBCOMMANDS.names.get(name.replace(" ", ":")) == "not emulated":
                raise NotEmulated(f"`opencode {name}`")
            if word.split() != [word] or name not in COMMANDS:
                break
            del rest[at - len(command.split())]
            command = name
        takes_value = word in valued
    return command, rest


def _spelled_out(argv: list[str], table: dict[str, str]) -> list[str]:
    """Rewrites the other spellings that yargs takes: `--no-X`, `--X=false`, `--X true` and `--camelCase`."""
    takes = {name: kind for names, kind in table.items() for name in names.split()}
    spelled: list[str] = []
    left = argv[::-1]
    while left:
        word = left.pop()
        if word == "--":
            return [*spelled, word, *left[::-1]]
        name, equals, value = word.partition("=")
        if name.startswith("--") and name not in takes:
            name = "".join(f"-{letter.lower()}" if letter.isupper() else letter for letter in name)
        if name.startswith("--no-") and f"--{name[5:]}" in takes:
            spelled = [earlier for earlier in spelled if earlier != f"--{name[5:]}"]
        elif takes.get(name) == SWITCH:
            if not equals:
                value = left.pop() if left and left[-1] in ("true", "false") else "true"
            spelled += [name] if value == "true" else []
        else:
            spelled.append(name + equals + value if name in takes else word)
    return spelled
