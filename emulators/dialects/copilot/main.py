"""From copilot's command line to one of its modes."""

import os

from emulators.dialects.copilot import flags
from emulators.dialects.copilot.app import CopilotApp
from emulators.dialects.copilot.spec import SPEC
from emulators.dialects.copilot.surface import FLAGS
from emulators.engine.process import Process
from emulators.errors import NotEmulated, Refusal, cause


def main(process: Process, argv: list[str]) -> int:
    arguments = flags.parse(argv)
    version = process.settings.get("version", SPEC.version)
    if "--version" in arguments:
        process.wire.write(f"GitHub Copilot CLI {version}.\nRun 'copilot update' to check for updates.\n")
        return 0
    if "--help" in arguments:
        names = "".join(f"  {name}\n" for name in sorted(FLAGS.names))
        process.wire.write(f"Usage: copilot [OPTIONS] [COMMAND]\n\nOptions:\n{names}")
        return 0
    process.check_surface(FLAGS, list(arguments.flags))
    try:
        os.chdir(arguments.get("-C") or ".")
    except OSError as error:
        raise Refusal(f"error: cannot change working directory to '{arguments.get('-C')}': {cause(error)}") from None
    app = CopilotApp(process, arguments, version)
    if "--acp" in arguments or "--headless" in arguments or "--server" in arguments:
        if "--port" in arguments or not ("--acp" in arguments or "--stdio" in arguments):
            raise NotEmulated("a server on a port")
        if "--acp" in arguments:
            from emulators.dialects.copilot.acp import CopilotAcpAgent

            return CopilotAcpAgent(app).run()
        from emulators.dialects.copilot.sdk import CopilotSdkServer

        return CopilotSdkServer(app).serve()
    if "--interactive" in arguments or ("--prompt" not in arguments and os.isatty(0)):
        raise NotEmulated("the terminal mode")
    from emulators.dialects.copilot import oneshot

    return oneshot.run(app)
