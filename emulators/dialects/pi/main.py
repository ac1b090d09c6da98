"""Reads pi's command line and starts the mode that it names."""

import os

from emulators.dialects.pi import flags, oneshot, surface
from emulators.dialects.pi.app import PiApp
from emulators.dialects.pi.settings import PiSettings
from emulators.dialects.pi.spec import SPEC
from emulators.engine.process import SIGHUP, SIGTERM, Process
from emulators.errors import NotEmulated
from emulators.hints import Any, Callable


def main(process: Process, argv: list[str]) -> int:
    at = 2 if argv[:1] == ["--agent-dir"] else 0
    if argv[at:] and argv[at] in surface.SUBCOMMANDS.names:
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
    process.check_surface(surface.FLAGS, list(arguments.flags.keys() & surface.FLAGS.names.keys()))
    process.check_surface(surface.VARIABLES, filter(os.environ.get, surface.listed_gaps(surface.VARIABLES)))
    settings = PiSettings(process, arguments)
    if any(flag in arguments for flag in ("--help", "--list-models", "--export")):
        from emulators.dialects.pi import probes

        return probes.answer(settings)
    if settings.mode == "text" and "--print" not in arguments and os.isatty(0) and os.isatty(1):
        raise NotEmulated("the terminal interface (use --print, --mode json or --mode rpc)")
    return _serve(process, settings)


def _serve(process: Process, settings: PiSettings) -> int:
    app = None

    def end(number: int) -> None:
        if app:
            app.shut_down()
        process.exit(128 + number)

    for number in (SIGTERM, SIGHUP):
        process.on_signal(number, end)
    process.begin()
    os.environ.update(AI_AGENT="pi", PI_CODING_AGENT="true")
    app = PiApp(settings, _extension_api)
    app.session.announce(resumed=app.conversation.store.written and not app.forked_from, forked_from=app.forked_from)
    if settings.mode == "rpc":
        from emulators.dialects.pi.rpc.server import PiRpcServer

        return PiRpcServer(app).serve()
    return oneshot.run(app)


def _extension_api(app: PiApp) -> dict[str, Callable[..., Any]]:
    from emulators.dialects.pi.extensions.api import ExtensionApi

    return ExtensionApi(app).functions()
