"""copilot's command line, and what it refuses."""

from emulators.dialects.copilot.surface import FLAGS
from emulators.errors import NotEmulated, Refusal
from emulators.toolkit.clap import ClapParser
from emulators.toolkit.flags import OPTIONAL, SWITCH, VALUE, Arguments

SHORT = {"--help": "-h", "--interactive": "-i", "--name": "-n", "--prompt": "-p", "--resume": "-r"}
SHORT |= {"--silent": "-s", "--version": "-v"}
TAKES = {
    VALUE: """--add-dir --add-github-mcp-tool --add-github-mcp-toolset --additional-mcp-config --agent --attachment
        --auth-token-env --auto-tier --context --disable-mcp-server --dynamic-retrieval --enable-mcp-server
        --environment-compute-id --environment-host --extension-sdk-path --interactive --log-dir --log-level
        --max-ai-credits --max-autopilot-continues --mcp-github-auth --mode --model --name --output-format --plugin-dir
        --port --prompt --reasoning-effort --session-id --session-idle-timeout --stream --usage-output-file -C""",
    OPTIONAL: "--bash-env --connect --mouse --resume --share",
}
#: These take any number of values, each of which may be several joined by commas.
LISTS = "--allow-tool --allow-url --available-tools --deny-tool --deny-url --excluded-tools --secret-env-vars"
CHOICES = {
    "--output-format": ("text", "json"),
    "--reasoning-effort": ("none", "minimal", "low", "medium", "high", "xhigh", "max"),
    "--stream": ("on", "off"),
}
VALUE_NAMES = {"--output-format": "format", "--reasoning-effort": "level", "--stream": "mode"}
COMMANDS = """app completion config help init instruction login lsp mcp memories plugin sandbox sessions skill update
    version workflow"""


def parse(argv: list[str]) -> Arguments:
    takes = dict.fromkeys(FLAGS.names, SWITCH) | {name: kind for kind, names in TAKES.items() for name in names.split()}
    takes |= dict.fromkeys(LISTS.split(), OPTIONAL)
    table = {f"{name} {SHORT.get(name, '')}": kind for name, kind in takes.items()}
    clap = ClapParser(table, VALUE_NAMES, status=1, usage="copilot [OPTIONS] [COMMAND]")
    arguments = clap.parse(_one_value_each(argv), COMMANDS.split())
    if arguments.rest:
        raise NotEmulated(f"`copilot {arguments.rest[0]}`")
    if arguments.words:
        raise Refusal("error: Invalid command format.\n\nGive the prompt as one word, after -p.")
    for name, choices in CHOICES.items():
        clap.check_choice(name, arguments.get(name), choices)
    return arguments


def listed(arguments: Arguments, name: str) -> list[str]:
    """The values of one of `LISTS`. A comma inside brackets does not separate."""
    items: list[str] = []
    for value in arguments.all(name):
        for at, piece in enumerate(value.split(",")):
            if at and items[-1].count("(") > items[-1].count(")"):
                items[-1] += f",{piece}"
            else:
                items.append(piece)
    return [item.strip() for item in items if item.strip()]


def _one_value_each(argv: list[str]) -> list[str]:
    """Repeats a flag of `LISTS` for each of its values."""
    words, flag = [], ""
    for word in argv:
        if word.startswith("-"):
            flag = word if word in LISTS.split() else ""
        words.append(f"{flag}={word}" if flag and word != flag else word)
    return words
