"""pi's command line, and what it refuses."""

from __future__ import annotations

from emulators.engine import flags
from emulators.engine.flags import OPTIONAL, SWITCH, VALUE
from emulators.errors import Refusal

MODES = ("text", "json", "rpc")
TABLE = {
    "--agent-dir": VALUE,
    "--api-key": VALUE,
    "--append-system-prompt": VALUE,
    "--approve -a": SWITCH,
    "--continue -c": SWITCH,
    "--exclude-tools -xt": VALUE,
    "--extension -e": VALUE,
    "--fork": VALUE,
    "--help -h": SWITCH,
    "--list-models": OPTIONAL,
    "--mode": VALUE,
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
    "--verbose": SWITCH,
    "--version -v": SWITCH,
}


def parse(argv: list[str]) -> flags.Arguments:
    try:
        arguments = flags.parse(argv, TABLE, equals=False, clusters=False)
    except flags.BadFlag as bad:
        raise Refusal(f"Error: Unknown option: {bad.word}") from None
    if (mode := arguments.get("--mode")) not in (None, *MODES):
        raise Refusal(f'Error: Invalid mode "{mode}". Valid values: {", ".join(MODES)}')
    return arguments
