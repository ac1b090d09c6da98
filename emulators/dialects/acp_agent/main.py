"""acp-agent's command line. It takes any arguments, since it may stand in for any agent."""

import os

from emulators.dialects.acp_agent.agent import NeutralAgent
from emulators.dialects.acp_agent.spec import SPEC
from emulators.engine.process import Process

HELP = """\
Usage: acp-agent [ARGUMENT]...

A scripted agent of the Agent Client Protocol, on stdin and stdout. Start it from an ACP client.
Arguments are ignored, unless the only one is --version or --help.
"""


def main(process: Process, argv: list[str]) -> int:
    version = process.settings.get("version", SPEC.version)
    if argv in (["--version"], ["--help"], ["-h"]):
        process.wire.write(f"{version}\n" if argv == ["--version"] else HELP)
        return 0
    if os.isatty(0):
        process.wire.error(HELP)
    process.begin()
    NeutralAgent(process, version).serve()
    return 0
