"""From pi's command line to one of its modes."""

from __future__ import annotations

import os

from emulators.dialects.pi import flags
from emulators.dialects.pi.app import App
from emulators.dialects.pi.spec import SPEC
from emulators.engine.process import SIGHUP, SIGTERM
from emulators.errors import NotEmulated

TYPE_CHECKING = False
if TYPE_CHECKING:
    from emulators.engine.process import Process

SUBCOMMANDS = ("auth", "config", "install", "list", "mcp", "remove", "uninstall", "update")


def main(process: Process, argv: list[str]) -> int:
    at = 2 if argv[:1] == ["--agent-dir"] else 0
    if argv[at:] and argv[at] in SUBCOMMANDS:
        from emulators.dialects.pi import probes

        return probes.subcommand(process, argv[at:], argv[:at])
    arguments = flags.parse(argv)
    for level in arguments.all("--thinking"):
        if level not in flags.LEVELS:
            process.wire.error(f'Warning: Invalid thinking level "{level}". Valid values: {", ".join(flags.LEVELS)}\n')
    if "--version" in arguments:
        process.wire.write(f"{process.settings.get('version', SPEC.version)}\n")
        return 0
    flags.check(arguments)
    app = App(process, arguments)
    if any(flag in arguments for flag in ("--help", "--list-models", "--export")):
        from emulators.dialects.pi import probes

        return probes.answer(app)
    if app.mode == "text" and "--print" not in arguments and os.isatty(0) and os.isatty(1):
        raise NotEmulated("the terminal interface (use --print, --mode json or --mode rpc)")
    return _serve(app)


def _serve(app: App) -> int:
    process = app.process

    def end(number: int) -> None:
        if hasattr(app, "session"):
            app.shut_down()
        process.exit(128 + number)

    for number in (SIGTERM, SIGHUP):
        process.on_signal(number, end)
    process.begin()
    os.environ.update(AI_AGENT="pi", PI_CODING_AGENT="true")
    app.start()
    if app.mode == "rpc":
        from emulators.dialects.pi.rpc.server import Server

        return Server(app).serve()
    from emulators.dialects.pi import oneshot

    return oneshot.run(app)
