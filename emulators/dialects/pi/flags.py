"""pi's command line, and its usage errors."""

from emulators.errors import Refusal
from emulators.toolkit import flags
from emulators.toolkit.flags import OPTIONAL, SWITCH, VALUE

LEVELS = ("off", "minimal", "low", "medium", "high", "xhigh", "max")
TABLE = {
    "--agent-dir": OPTIONAL,
    "--api-key": VALUE,
    "--append-system-prompt": VALUE,
    "--approve -a": SWITCH,
    "--continue -c": SWITCH,
    "--exclude-tools -xt": VALUE,
    "--export": VALUE,
    "--extension -e": VALUE,
    "--fork": VALUE,
    "--help -h": SWITCH,
    "--list-models": OPTIONAL,
    "--mode": OPTIONAL,
    "--model": VALUE,
    "--models": VALUE,
    "--name -n": VALUE,
    "--no-approve -na": SWITCH,
    "--no-builtin-tools -nbt": SWITCH,
    "--no-context-files -nc": SWITCH,
    "--no-extensions -ne": SWITCH,
    "--no-mcp": SWITCH,
    "--no-prompt-templates -np": SWITCH,
    "--no-session": SWITCH,
    "--no-skills -ns": SWITCH,
    "--no-themes": SWITCH,
    "--no-tools -nt": SWITCH,
    "--offline": SWITCH,
    "--print -p": SWITCH,
    "--prompt-template": VALUE,
    "--provider": VALUE,
    "--resume -r": SWITCH,
    "--session": VALUE,
    "--session-dir": VALUE,
    "--session-id": VALUE,
    "--skill": VALUE,
    "--system-prompt": VALUE,
    "--theme": VALUE,
    "--thinking": VALUE,
    "--tools -t": VALUE,
    "--tui-mode": OPTIONAL,
    "--use-theme": OPTIONAL,
    "--verbose": SWITCH,
    "--version -v": SWITCH,
}
#: For the error message: what each of these flags requires as its value.
REQUIRES = {
    "--agent-dir": "a directory",
    "--mode": "text, json, or rpc",
    "--tui-mode": "regular or fullscreen",
    "--use-theme": "a theme name",
}
CHOICES = {"--mode": ("mode", ("text", "json", "rpc")), "--tui-mode": ("TUI mode", ("regular", "fullscreen"))}
CONFLICTS = {
    "--fork": ("--session", "--continue", "--resume", "--no-session"),
    "--session-id": ("--session", "--continue", "--resume"),
}
APPROVALS = {"--approve": True, "-a": True, "--no-approve": False, "-na": False}
ID_CHARACTERS = set("abcdefghijklmnopqrstuvwxyz0123456789._-")
#: No argument can hold this, so it can mark one that only looks like a flag.
MARK = "\0"


class PiArguments(flags.Arguments):
    def __init__(self) -> None:
        super().__init__()
        #: The `@file` words, without their sign.
        self.files: list[str] = []
        #: Long flags that pi does not know, without their dashes. An extension may register them.
        self.unknown: dict[str, str | bool] = {}
        #: Whether the last of `--approve` and `--no-approve` trusts the project.
        self.approval: bool | None = None

    @property
    def level(self) -> str | None:
        return level if (level := self.get("--thinking")) in LEVELS else None

    def names(self, flag: str) -> list[str] | None:
        """Returns the items of a comma-separated value."""
        value = self.get(flag)
        return None if value is None else [name.strip() for name in value.split(",") if name.strip()]


def parse(argv: list[str]) -> PiArguments:
    # After -p, a word that starts with three dashes is a prompt with front matter.
    argv = [
        MARK + word if word.startswith("---") and argv[at - 1 : at] in (["-p"], ["--print"]) else word
        for at, word in enumerate(argv)
    ]
    arguments, table = PiArguments(), dict(TABLE)
    while True:
        try:
            found = flags.parse(argv, table, equals=False, clusters=False)
            break
        except flags.BadFlag as bad:
            if bad.name == "--name":
                raise Refusal("Error: --name requires a value") from None
            if not bad.word.startswith("--") or len(bad.word.split()) > 1 or bad.word != bad.word.strip():
                raise Refusal(f"Error: Unknown option: {bad.word}") from None
            name, equals, value = bad.word[2:].partition("=")
            arguments.unknown[name] = value if equals else True
            if bad.problem == "missing":
                argv.pop()
            else:
                table[bad.word] = SWITCH if equals else OPTIONAL
    arguments.flags = found.flags
    arguments.unknown |= {name: value for name in arguments.unknown if (value := found.get(f"--{name}") or "")}
    if "--approve" in found or "--no-approve" in found:
        arguments.approval = [APPROVALS[word] for word in argv if word in APPROVALS][-1]
    arguments.files = [word[1:] for word in found.words if word.startswith("@")]
    arguments.words = [word.removeprefix(MARK) for word in found.words if not word.startswith("@")]
    if errors := _errors(arguments):
        raise Refusal("\n".join(f"Error: {error}" for error in errors))
    return arguments


def check(arguments: PiArguments) -> None:
    """Makes the checks that pi skips for `--version`."""
    if arguments.get("--mode") == "rpc" and arguments.files:
        raise Refusal("Error: @file arguments are not supported in RPC mode")
    for flag, others in CONFLICTS.items():
        if flag in arguments and (given := [other for other in others if other in arguments]):
            raise Refusal(f"Error: {flag} cannot be combined with {', '.join(given)}")
    id = arguments.get("--session-id")
    if id is not None and not (id and id == id.strip("._-") and set(id.lower()) <= ID_CHARACTERS and id.isascii()):
        raise Refusal(
            "Error: Session id must be non-empty, contain only alphanumeric characters, '-', '_', and '.', "
            "and start and end with an alphanumeric character"
        )


def check_registered(arguments: PiArguments, registered: dict[str, str]) -> None:
    """Checks the flags that pi does not know. `registered` has the type of each that an extension knows."""
    bare = [name for name, value in arguments.unknown.items() if value is True and name in registered]
    errors = [f'Extension flag "--{name}" requires a value' for name in bare if registered[name] != "boolean"]
    if unknown := [f"--{name}" for name in arguments.unknown if name not in registered]:
        errors.append(f"Unknown {'options' if len(unknown) > 1 else 'option'}: {', '.join(unknown)}")
    if errors:
        raise Refusal("\n".join(f"Error: {error}" for error in errors))


def _errors(arguments: PiArguments) -> list[str]:
    errors = [f"{flag} requires {what}" for flag, what in REQUIRES.items() if arguments.flags.get(flag) == []]
    for flag, (what, valid) in CHOICES.items():
        invalid = [value for value in arguments.all(flag) if value not in valid]
        errors += [f'Invalid {what} "{value}". Valid values: {", ".join(valid)}' for value in invalid]
    tools = arguments.names("--tools") or []
    changes = [tool for tool in tools if tool[0] in "+-"]
    if changes and changes != tools:
        errors.append("--tools: tool names cannot be mixed with +name or -name entries")
    elif pattern := next((change for change in changes if "*" in change), None):
        errors.append(f"--tools: +name and -name entries take exact tool names, not patterns: {pattern}")
    return errors
