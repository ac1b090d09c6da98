"""From claude's command line to one of its modes."""

from __future__ import annotations

import os

from emulators.dialects.claude import flags
from emulators.dialects.claude.app import App
from emulators.dialects.claude.opening import close_session, open_session
from emulators.dialects.claude.session import prompt_of
from emulators.dialects.claude.spec import SPEC
from emulators.engine.process import SIGHUP, SIGINT, SIGTERM
from emulators.errors import NotEmulated, Refusal
from emulators.runtime import waiting

TYPE_CHECKING = False
if TYPE_CHECKING:
    from emulators.dialects.claude.session import ClaudeSession
    from emulators.engine.process import Process
    from emulators.toolkit.flags import Arguments

#: How long a silent stdin is given, and how long a turn is given to wind up after a signal.
STDIN_SECONDS = 3
WIND_UP_SECONDS = 1


def main(process: Process, argv: list[str]) -> int:
    arguments = flags.parse(argv)
    if "--version" in arguments:
        process.wire.write(f"{process.settings.get('version', SPEC.version)} (Claude Code)\n")
        return 0
    if "--help" in arguments or (arguments.rest and "--print" not in arguments):
        from emulators.dialects.claude import probes

        return probes.answer(process, arguments)
    if arguments.rest:  # with --print, a subcommand's name is only a prompt
        arguments = flags.parse(argv, subcommands=())
    if "--print" not in arguments and os.isatty(1):
        raise NotEmulated("the interactive session (pass --print)")
    flags.check(arguments)
    app = App(process, arguments)
    if "--mcp-config" in arguments or os.path.exists(".mcp.json") or os.path.exists(f"{app.home}/.claude.json"):
        from emulators.dialects.claude.servers import Servers

        app.servers = Servers(app).configure()
    session: ClaudeSession | None = None
    for number in (SIGHUP, SIGINT, SIGTERM):
        process.on_signal(number, lambda number: _shut_down(process, session, number))
    process.begin()
    prompt = None if app.client.listens else _only_prompt(process, arguments)
    session = open_session(process, app)
    if prompt is not None and not prompt.strip():
        raise Refusal("Error: Input must be provided either through stdin or as a prompt argument when using --print")
    if app.servers:
        app.servers.connect()
    if prompt is None:
        from emulators.dialects.claude.rpc.server import serve

        serve(session)
    else:
        session.play(prompt_of([{"message": {"content": prompt}}]))
    if session.signal:
        waiting.wait(waiting.never)  # the signal's own thread ends the process
    close_session(session)
    return int(session.failed)


def _only_prompt(process: Process, arguments: Arguments) -> str:
    piped = process.read_input(STDIN_SECONDS)
    if piped is None and not os.isatty(0):
        process.wire.error(f"Warning: no stdin data received in {STDIN_SECONDS}s, proceeding without it.\n")
    return "\n".join(filter(None, [*arguments.words[:1], piped]))


def _shut_down(process: Process, session: ClaudeSession | None, signal: int) -> None:
    """Each wait is short, since a turn may be stuck in a write or in a scripted hang."""
    if session and not session.signal and session.lock.acquire(timeout=WIND_UP_SECONDS):
        session.signal = signal
        session.interrupt()
        session.lock.release()
        waiting.wait(lambda: not session.active or process.deaf, WIND_UP_SECONDS)
        if not (session.active or process.deaf) and session.lock.acquire(timeout=WIND_UP_SECONDS):
            close_session(session)
    process.exit(0 if signal == SIGINT else 128 + signal)
