"""From opencode's command line to one of its modes."""

import os

from emulators.dialects.opencode import flags, settings
from emulators.dialects.opencode.spec import SPEC, STORES
from emulators.dialects.opencode.surface_start import FLAGS, VARIABLES
from emulators.engine.process import Process
from emulators.engine.tools import load
from emulators.errors import NotEmulated
from emulators.hints import Json

#: The function for each command.
MODES = {
    "run": "oneshot.run",
    "serve": "serve.server.serve",
    "acp": "acp.agent.serve",
    "models": "probes.list_models",
    "providers list": "probes.list_logins",
    "session list": "probes.list_sessions",
    "session delete": "probes.delete_session",
    "export": "probes.export",
}
OFF = ("", "0", "false")


def main(process: Process, argv: list[str]) -> int:
    command, arguments = flags.parse(argv)
    if "--help" in arguments:
        process.wire.error(f"{flags.usage(command)}\n")
        return 0
    if "--version" in arguments:
        process.wire.write(f"{process.settings.get('version', SPEC.version)}\n")
        return 0
    if command not in MODES:
        raise NotEmulated("the terminal interface")
    from emulators.dialects.opencode.app import OpencodeApp

    def call_route(directory: str, name: str, options: Json) -> object:
        from emulators.dialects.opencode.serve import routes

        return routes.call(app, directory, name, options)

    specific = {flag: f"{command}:{flag}" for flag in arguments.flags if f"{command}:{flag}" in FLAGS.names}
    process.check_surface(FLAGS, [specific.get(flag, flag) for flag in arguments.flags])
    variables = [name for name in os.environ if name.startswith("OPENCODE_")]
    process.check_surface(VARIABLES, [name for name in variables if os.environ[name].lower() not in OFF])
    if "--pure" in arguments:
        os.environ["OPENCODE_PURE"] = "1"
    os.environ.update(OPENCODE="1", AGENT="1", OPENCODE_PID=str(os.getpid()))
    data = process.named_home("XDG_DATA_HOME", "opencode")
    if command not in ("models", "providers list"):  # which write nothing
        data = process.home("XDG_DATA_HOME", "opencode", stores=STORES)
    app = OpencodeApp(process, data, settings.is_set("OPENCODE_PURE"), call_route)
    try:
        return int(load("emulators.dialects.opencode", MODES[command])(app, arguments))
    except settings.ConfigError as error:
        raise flags.refusal(str(error)) from None
