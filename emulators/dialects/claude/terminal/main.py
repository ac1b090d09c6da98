"""Starts claude on a terminal, and ends it."""

import os
from contextlib import suppress

from emulators.dialects.claude import main, settings
from emulators.dialects.claude.app import ClaudeApp
from emulators.dialects.claude.surface_settings import ON_TERMINAL
from emulators.dialects.claude.terminal.client import ClaudeTerminalClient
from emulators.dialects.claude.terminal.keyboard import ClaudeKeyboard
from emulators.dialects.claude.terminal.session import MODE_FLAGS, ClaudeTerminalSession
from emulators.dialects.claude.terminal.startup import ClaudeStartup
from emulators.dialects.claude.terminal.view import ClaudeScreen
from emulators.engine.process import SIGHUP, SIGINT, SIGTERM, Process
from emulators.errors import EmulatorError, NotEmulated
from emulators.hints import NoReturn
from emulators.protocols.terminal.screen import ALTERNATE_SCREEN, Terminal
from emulators.runtime import waiting
from emulators.toolkit.flags import Arguments

#: These count only with --print.
PRINT_FLAGS = ("--max-turns", "--max-budget-usd", "--permission-prompt-tool", "--json-schema")


def run(process: Process, arguments: Arguments) -> NoReturn:
    if not os.isatty(0):
        raise NotEmulated("the terminal mode with a stdin that is no terminal")
    for flag in ("--input-format", "--output-format", "--no-session-persistence", "--rewind-files", *PRINT_FLAGS):
        if arguments.flags.pop(flag, None) is not None:
            process.unemulated(f"flag {flag} on a terminal", flag)
    os.environ.setdefault("CLAUDE_CODE_ENTRYPOINT", "cli")
    process.begin()
    terminal = Terminal(process)
    terminal.open()

    def crash(error: Exception) -> NoReturn:
        terminal.restore()  # else the message would go with the alternate screen
        process.crash(error)

    waiting.crash_handlers.append(crash)
    try:
        _converse(process, arguments, terminal)
    except Exception as error:
        crash(error)


def _converse(process: Process, arguments: Arguments, terminal: Terminal) -> NoReturn:
    batches = terminal.keys()
    startup = ClaudeStartup(process, arguments, terminal, batches)
    startup.ask_for_trust()
    startup.ask_about_servers()
    app = main.start_app(process, arguments)
    startup.ask_about_bypass(app)
    startup.ask_for_session(app)
    screen = ClaudeScreen(app, terminal)
    app.client = ClaudeTerminalClient(process, arguments, screen)
    _configure(app)
    session = main.open_session(app, ClaudeTerminalSession)
    assert isinstance(session, ClaudeTerminalSession)
    for number in (SIGHUP, SIGINT, SIGTERM):
        process.on_signal(number, lambda number: _end(session, "other", number))
    terminal.add_mode(ALTERNATE_SCREEN)
    session.show_on(screen)
    if app.mcp:
        app.mcp.start_all()
    keyboard = ClaudeKeyboard(session, screen, lambda by_keys: _end(session, "prompt_input_exit", by_keys=by_keys))
    for own in session.opening:
        session.start(own)
    if arguments.words and arguments.words[0].strip():
        keyboard.send(arguments.words[0])
    for keys in batches:
        keyboard.take(keys)
    _end(session, "other", SIGHUP)


def _configure(app: ClaudeApp) -> None:
    app.prompt_tool = None if app.no_prompts else "stdio"
    permissions = settings.table(app.settings, "permissions")
    is_chosen = any(flag in app.arguments for flag in MODE_FLAGS)
    if not (is_chosen or "defaultMode" in permissions or app.is_disabled("auto")):
        app.mode = "auto"
    listed = {name.partition("=")[0].partition(".")[0] for name in ON_TERMINAL.names}
    for layer in app.layers:
        app.process.check_surface(
            ON_TERMINAL, {key: layer.values[key] for key in listed & {*layer.values}}, layer.where
        )
    app.process.check_surface(ON_TERMINAL, {key: os.environ[key] for key in listed & {*os.environ}}, "the environment")
    for flag in ("--verbose", "--ax-screen-reader"):
        if flag in app.arguments:
            app.process.unemulated(f"flag {flag} on a terminal", flag)


def _end(session: ClaudeTerminalSession, reason: str, signal: int = 0, by_keys: bool = False) -> NoReturn:
    """Ends the process. `reason` is for SessionEnd hooks, and `by_keys` says that Ctrl-C or Ctrl-D has asked for it."""
    process, screen, arguments = session.process, session.screen, session.app.arguments
    if not session.ending.acquire(blocking=False):
        waiting.wait(waiting.never)  # another thread ends the process
    if not signal:
        waiting.wait(lambda: not process.exit_blockers)
    screen.close()
    main.stop_work(session, SIGTERM if signal in (0, SIGINT) else signal)
    if not process.active_hangs:
        if os.path.exists(session.agent.store.path):
            flag = " --dangerously-skip-permissions" if "--dangerously-skip-permissions" in arguments else ""
            if by_keys and (mode := arguments.get("--permission-mode")):
                flag += f" --permission-mode {mode}"
            with suppress(EmulatorError):  # the terminal was closed
                process.wire.write(f"\nResume this session with:\nclaude{flag} --resume {session.id}\n")
            session.agent.store.add_metadata("permission-mode", permissionMode=session.app.mode)
        if not session.active:
            session.agent.end_conversation(reason)
    process.exit(0 if signal in (0, SIGINT) or not os.isatty(0) else 128 + signal)
