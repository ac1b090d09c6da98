"""grok's command line, and how it refuses a wrong one."""

from emulators.dialects.grok.surface import SUBCOMMANDS
from emulators.toolkit.clap import ClapParser
from emulators.toolkit.flags import OPTIONAL, SWITCH, VALUE, Arguments

_SWITCHES = """--always-approve,--yolo,--dangerously-skip-permissions --debug --help,-h"""
_VALUES = """--model,-m=MODEL --reasoning-effort,--effort=EFFORT --debug-file=FILE --leader-socket=PATH"""
#: Each flag's names, and the name of its value.
MAIN = f"""{_SWITCHES} {_VALUES} --continue,-c --disable-web-search --fork-session --fullscreen --minimal --oauth
    --include-partial-messages --no-alt-screen --no-plan --no-subagents --restore-code --verbatim --version,-v,-V
    --no-auto-update --no-memory --no-ask-user --no-leader --leader --trust --agent=NAME --agents=JSON --cwd=CWD
    --allow,--allowedTools=RULE --deny,--disallowedTools=RULE --disallowed-tools=TOOLS --json-schema=SCHEMA
    --max-turns=N --output-format=OUTPUT_FORMAT --single,-p,--print=PROMPT --permission-mode=MODE --prompt-file=PATH
    --prompt-json=JSON --rules,--append-system-prompt=RULES --session-id,-s=SESSION_ID --sandbox=PROFILE --tools=TOOLS
    --system-prompt-override,--system-prompt=PROMPT --worktree-ref,--ref=WORKTREE_REF --resume,-r=? --worktree,-w=?"""
AGENT = f"""{_SWITCHES} {_VALUES} --reauth --leader --no-leader --agent-profile=PATH --plugin-dir=DIR
    --grok-ws-origin=ORIGIN --grok-ws-url=URL --cli-chat-proxy-base-url=URL --xai-api-base-url=URL"""
CHOICES = {
    "--output-format": ("plain", "json", "streaming-json", "streaming-messages-json"),
    "--permission-mode": ("default", "acceptEdits", "auto", "dontAsk", "bypassPermissions", "plan"),
}
PROMPTS = ("--single", "--prompt-file", "--prompt-json")
REPEATABLE = ("--allow", "--deny", "--plugin-dir")


def parse(argv: list[str], listed: str = MAIN) -> Arguments:
    named = [flag.replace(",", " ").partition("=") for flag in listed.split()]
    table = {names: {"": SWITCH, "?": OPTIONAL}.get(value, VALUE) for names, _, value in named}
    clap = ClapParser(table, {names.split()[0]: value for names, _, value in named}, status=2)
    found = clap.parse(argv, SUBCOMMANDS.names if listed is MAIN else ())
    for name, values in found.flags.items():
        if len(values) > 1 and name not in REPEATABLE:
            raise clap.refusal(f"the argument '{clap.shown(name)}' cannot be used multiple times")
        if name in CHOICES:
            clap.check_choice(name, values[0], CHOICES[name])
    if (turns := found.get("--max-turns")) is not None and not (turns.isdecimal() and 0 < int(turns[:11]) < 1 << 32):
        raise clap.refusal(f"invalid value '{turns}' for '--max-turns <N>': {turns} is not in 1..=4294967295")
    prompts = [clap.shown(name) for name in found.flags if name in PROMPTS] + (["[PROMPT]"] if found.words else [])
    if len(prompts) > 1:
        raise clap.refusal(f"the argument '{prompts[0]}' cannot be used with '{prompts[1]}'")
    return found
