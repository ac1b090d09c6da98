"""Reads grok's command line and starts the mode that it names."""

import os

from emulators.dialects.grok import flags, models, oneshot, surface
from emulators.dialects.grok.spec import SPEC
from emulators.engine.process import Process
from emulators.errors import NotEmulated, Refusal
from emulators.toolkit.flags import Arguments
from emulators.toolkit.rust import os_error

BUILD = "4220f3b224a6"


def main(process: Process, argv: list[str]) -> int:
    arguments = flags.parse(argv)
    command = arguments.rest[0] if arguments.rest else ""
    inner = flags.parse(arguments.rest[1:], flags.AGENT) if command == "agent" else Arguments()
    if "--version" in arguments or command in ("version", "v"):
        process.wire.write(f"grok {process.settings.get('version', SPEC.version)} ({BUILD})\n")
    elif "--help" in arguments or "--help" in inner or command == "help":
        listed = (flags.AGENT if command == "agent" else flags.MAIN).split()
        names = "".join(f"  {flag.replace(',', ', ').replace('=', ' ')}\n" for flag in listed)
        process.wire.write(f"Usage: grok [OPTIONS] [PROMPT] [COMMAND]\n\nOptions:\n{names}")
    elif command == "models":
        process.wire.write(_models(process))
    else:
        return _serve(process, arguments, inner)
    return 0


def _serve(process: Process, arguments: Arguments, inner: Arguments) -> int:
    if arguments.rest and inner.words != ["stdio"]:
        raise NotEmulated(f"the subcommand {' '.join([arguments.rest[0], *inner.words])}")
    if not arguments.rest and not any(flag in arguments for flag in flags.PROMPTS):
        raise NotEmulated("the terminal interface (use --single or agent stdio)")
    given = arguments.flags | inner.flags
    process.check_surface(surface.FLAGS, {name: values or True for name, values in given.items()})
    process.check_surface(surface.VARIABLES, filter(os.environ.get, surface.VARIABLES.names))
    if folder := arguments.get("--cwd"):
        try:
            os.chdir(folder)
        except OSError as error:
            raise Refusal(f'grok: Failed to set working directory to "{folder}": {os_error(error)}') from None
    if not arguments.rest:
        return oneshot.run(process, arguments)
    from emulators.dialects.grok.acp import GrokAgent

    for name in arguments.flags:  # the agent does not get the others, not even --deny and --always-approve
        if name in ("--permission-mode", "--trust"):
            inner.flags[name] = arguments.flags[name]
        elif name not in ("--cwd", "--allow", "--deny", "--always-approve") and surface.FLAGS.names[name] != "inert":
            process.unemulated(f"flag {name} before the subcommand agent", name)
    process.begin()
    GrokAgent(process, inner).run()
    return 0


def _models(process: Process) -> str:
    first, *others = models.offered(process.settings)
    rows = [f"  * {first} (default)\n", *(f"  - {model}\n" for model in others)] if process.logged_in else []
    login = "using XAI_API_KEY" if process.logged_in else "not authenticated"
    return f"You are {login}.\n\nDefault model: {first}\n\nAvailable models:\n{''.join(rows)}"
