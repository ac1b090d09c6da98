"""Reads pi's command line and starts the mode that it names."""

import os

from emulators.dialects.pi import flags, oneshot
from emulators.dialects.pi.app import PiApp
from emulators.dialects.pi.models import PiModels
from emulators.dialects.pi.settings import PiSettings
from emulators.dialects.pi.spec import SPEC
from emulators.engine.process import SIGHUP, SIGTERM, Process
from emulators.errors import NotEmulated, Refusal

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
    settings = PiSettings(process, arguments)
    catalogue = PiModels(settings)
    if any(flag in arguments for flag in ("--help", "--list-models", "--export")):
        from emulators.dialects.pi import probes

        return probes.answer(settings, catalogue)
    if settings.mode == "text" and "--print" not in arguments and os.isatty(0) and os.isatty(1):
        raise NotEmulated("the terminal interface (use --print, --mode json or --mode rpc)")
    return _serve(process, settings, catalogue)


def _serve(process: Process, settings: PiSettings, catalogue: PiModels) -> int:
    app = extensions = None

    def end(number: int) -> None:
        if app:
            app.shut_down()
        process.exit(128 + number)

    for number in (SIGTERM, SIGHUP):
        process.on_signal(number, end)
    process.begin()
    os.environ.update(AI_AGENT="pi", PI_CODING_AGENT="true")
    app = PiApp(settings, catalogue)
    if sources := [one for one in app.resources.extensions() if not (app.mcp and app.mcp.replaces(one["path"]))]:
        from emulators.dialects.pi.extensions import Extensions

        extensions = Extensions(app, sources)
    if unknown := [f"--{name}" for name in settings.arguments.unknown if not (extensions and name in extensions.flags)]:
        raise Refusal(f"Error: Unknown {'options' if len(unknown) > 1 else 'option'}: {', '.join(unknown)}")
    app.session.announce(resumed=app.conversation.store.written and not app.forked_from, forked_from=app.forked_from)
    if settings.mode == "rpc":
        from emulators.dialects.pi.rpc.server import PiRpcServer

        return PiRpcServer(app, extensions).serve()
    return oneshot.run(app)
