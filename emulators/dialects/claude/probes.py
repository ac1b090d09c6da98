"""What claude answers without a conversation: its help, and whether it is logged in."""

import json
import os

from emulators.dialects.claude import flags
from emulators.engine.process import Process
from emulators.errors import NotEmulated, Refusal
from emulators.toolkit.flags import Arguments

HELP = """Usage: claude [options] [command] [prompt]

A scripted stand-in for Claude Code, from agent-emulators.

Options:
{options}

Commands:
  auth status [--json|--text]
"""


def answer(process: Process, arguments: Arguments) -> int:
    if arguments.rest[:2] == ["auth", "status"]:
        return _auth_status(process, arguments.rest[2:])
    if arguments.rest:
        raise NotEmulated(f"`claude {' '.join(arguments.rest[:2])}`")
    usages = f"{flags.EMULATED};{flags.INERT};{flags.IGNORED}".split(";")
    process.wire.write(HELP.format(options="\n".join(f"  {usage.strip()}" for usage in usages)))
    return 0


def _auth_status(process: Process, words: list[str]) -> int:
    for word in words:
        if word not in ("--json", "--text"):
            raise Refusal(f"error: unknown option '{word}'")
    logged_in, home = process.logged_in, process.named_home("CLAUDE_CONFIG_DIR")
    status = {
        "loggedIn": logged_in,
        "authMethod": "api_key" if logged_in else "none",
        "apiProvider": "firstParty",
        "analyticsDisabled": True,
        "projectsDirectory": os.path.join(home, "projects"),
        "configDirectory": home,
        "loginExpiresAt": None,
        "consoleProfileSignInOffered": True,
        **({"apiKeySource": "ANTHROPIC_API_KEY"} if logged_in else {}),
    }
    text = "API key: ANTHROPIC_API_KEY" if logged_in else "Not logged in. Run claude auth login to authenticate."
    process.wire.write(f"{text if '--text' in words else json.dumps(status, indent=2)}\n")
    return 0 if logged_in else 1
