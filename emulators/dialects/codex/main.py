"""Starts the mode of codex that the command line names."""

import os

from emulators.dialects.codex import flags
from emulators.dialects.codex.spec import SPEC
from emulators.dialects.codex.surface_start import FLAGS, VARIABLES
from emulators.engine.process import Process


def main(process: Process, argv: list[str]) -> int:
    command, arguments = flags.parse(argv)
    if "--help" in arguments:
        process.wire.write(flags.help_text(command))
        return 0
    if "--version" in arguments:
        name = command.replace("codex", "codex-cli").replace(" ", "-")
        process.wire.write(f"{name} {process.settings.get('version', SPEC.version)}\n")
        return 0
    for flag in arguments.flags:
        process.check_surface(FLAGS, {flag: arguments.get(flag) or True}, flag)
    process.check_surface(VARIABLES, [name for name in VARIABLES.names if os.environ.get(name)])
    if "--ask-for-approval" in arguments and command not in flags.TERMINAL_COMMANDS:
        process.unemulated("flag --ask-for-approval", "--ask-for-approval")
    if command.split()[1:2] == ["exec"]:
        from emulators.dialects.codex.oneshot import run

        return run(process, command, arguments)
    if command == "codex app-server":
        from emulators.dialects.codex.rpc.server import CodexRpcServer

        return CodexRpcServer(process, arguments).serve()
    if command in flags.TERMINAL_COMMANDS:
        from emulators.dialects.codex.terminal import main as terminal

        return terminal.run(process, command, arguments)
    from emulators.dialects.codex import probes

    return probes.run(process, command, arguments)
