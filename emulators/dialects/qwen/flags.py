"""qwen's command line, and what it refuses."""

from emulators.errors import Refusal
from emulators.runtime.ids import is_uuid
from emulators.toolkit import flags
from emulators.toolkit.flags import MANY, OPTIONAL, SWITCH, Arguments

MODES = ("plan", "default", "auto-edit", "auto", "yolo")
COMMANDS = "auth board channel extensions hooks mcp review sandbox serve sessions update".split()  # noqa: SIM905
#: A comma separates the names of one flag.
NAMES = {
    SWITCH: """--acp,--experimental-acp --bare --chat-recording --continue,-c --debug,-d --experimental-lsp
        --fork-session --help,-h --include-partial-messages --insecure --list-extensions,-l --no-chat-recording
        --openai-logging --restore-ask-user-question --safe-mode --sandbox,-s --screen-reader --telemetry
        --telemetry-log-prompts --version,-v --yolo,-y --experimental-skills""",
    OPTIONAL: """--append-system-prompt --approval-mode --auth-type --channel --input-file --input-format --json-fd
        --json-file --json-schema --max-session-turns --max-subagent-depth --max-tool-calls --max-wall-time --mcp-config
        --model,-m --openai-api-key --openai-base-url --openai-logging-dir --output-format,-o --output-style --prompt,-p
        --prompt-interactive,-i --proxy --resume,-r --sandbox-image --session-id --system-prompt --worktree
        --telemetry-otlp-endpoint --telemetry-otlp-protocol --telemetry-outfile --telemetry-target""",
    MANY: """--allowed-mcp-server-names --allowed-tools --core-tools --disabled-slash-commands --exclude-tools
        --extensions,-e --fallback-model --include-directories,--add-dir""",
}
TABLE = {names.replace(",", " "): takes for takes, listed in NAMES.items() for names in listed.split()}
CHOICES = {
    "--approval-mode": MODES,
    "--input-format": ("text", "stream-json"),
    "--output-format": ("text", "json", "stream-json"),
    "--auth-type": ("openai", "openai-responses", "anthropic", "qwen-oauth", "gemini", "vertex-ai"),
}


def parse(argv: list[str]) -> Arguments:
    try:
        args = flags.parse(argv, TABLE, commands=COMMANDS, dashed_values=False)
    except flags.BadFlag as bad:
        if bad.problem == "unknown":
            raise Refusal(f"Unknown argument: {bad.word.lstrip('-').partition('=')[0]}") from None
        at = argv.index(bad.word) if bad.word in argv else len(argv)
        kept = [bad.name] if bad.word.endswith("=true") else []  # a switch may have a value, and a list may be empty
        if at == len(argv):
            raise Refusal(f"Not enough arguments following: {bad.word.lstrip('-')}") from None
        return parse([*argv[:at], *kept, *argv[at + 1 :]])
    for name, choices in CHOICES.items():
        if name in args and args.get(name) not in choices:
            known = ", ".join(f'"{choice}"' for choice in choices)
            raise Refusal(f'Invalid values:\n  Argument: {name[2:]}, Given: "{args.get(name) or ""}", Choices: {known}')
    if problem := _conflict(args):
        raise Refusal(problem)
    return args


def _conflict(args: Arguments) -> str | None:
    streams, resumes = args.get("--output-format") == "stream-json", "--resume" in args or "--continue" in args
    if args.words and args.get("--prompt"):
        return "Cannot use both a positional prompt and the --prompt (-p) flag together"
    if "--yolo" in args and "--approval-mode" in args:
        return "Cannot use both --yolo (-y) and --approval-mode together."
    if "--include-partial-messages" in args and not streams:
        return "--include-partial-messages requires --output-format stream-json"
    if args.get("--input-format") == "stream-json" and not streams:
        return "--input-format stream-json requires --output-format stream-json"
    if "--continue" in args and "--resume" in args:
        return "Cannot use both --continue and --resume together."
    if "--session-id" in args and resumes:
        return "Cannot use --session-id with --continue or --resume."
    if "--fork-session" in args and not resumes:
        return "--fork-session must be used with --resume or --continue."
    if "--session-id" in args and not is_uuid(id := args.get("--session-id") or ""):
        return f'Invalid --session-id: "{id}". Must be a valid UUID'
    if "--json-schema" in args and "--acp" in args:
        return "--json-schema cannot be used with --acp"
    if "--json-schema" in args and args.get("--input-format") == "stream-json":
        return "--json-schema cannot be used with --input-format stream-json"
    return None
