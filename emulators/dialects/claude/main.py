"""Starts claude as its command line asks: a probe, or a new, resumed or forked conversation."""

import os

from emulators.dialects.claude import agent_types, choices, flags, frames, notices, prompts, settings, store, surface
from emulators.dialects.claude.app import ClaudeApp
from emulators.dialects.claude.session import ClaudeSession
from emulators.dialects.claude.spec import SPEC
from emulators.engine.process import SIGHUP, SIGINT, SIGTERM, Process, cleanups
from emulators.errors import Refusal
from emulators.runtime import waiting
from emulators.toolkit.config import ancestors
from emulators.toolkit.flags import Arguments

#: The timeouts for the first input on stdin, and for a turn to end after a signal.
STDIN_SECONDS = 3
SHUTDOWN_SECONDS = 1
AS_ROOT = "--dangerously-skip-permissions cannot be used with root/sudo privileges for security reasons"
NO_PROMPT = "Error: Input must be provided either through stdin or as a prompt argument when using --print"
NOTHING_DEFERRED = "Error: No deferred tool marker found in the resumed session. Provide a prompt to continue."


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
    flags.check(arguments)
    if "--print" not in arguments and "--init-only" not in arguments and os.isatty(1):
        from emulators.dialects.claude.terminal.main import run

        run(process, arguments)
    session: ClaudeSession | None = None
    for number in (SIGHUP, SIGINT, SIGTERM):
        process.on_signal(number, lambda number: _shut_down(process, session, number))
    batches = process.batches()
    if awaits := "--await-initialize" in arguments and arguments.get("--input-format") == "stream-json":
        from emulators.dialects.claude.rpc import launch

        process.begin()
        batches = launch.read_options(arguments, batches)
    app = start_app(process, arguments)
    if not awaits:
        process.begin()
    if "--init-only" in arguments:
        open_session(app).agent.end_conversation()
        return 0
    if target := arguments.get("--rewind-files"):
        from emulators.dialects.claude import backups

        backups.rewind_and_report(open_session(app).agent, target)
        return 0
    prompt = None if app.client.input_open else _read_prompt(process, arguments.words)
    session = open_session(app)
    if prompt is not None and (first := "".join(settings.texts(session.agent.definition.get("initialPrompt")))):
        prompt = f"{first}\n\n{prompt}" if prompt else first
    if prompt is not None and not prompt.strip() and not session.opening:
        raise Refusal(NOTHING_DEFERRED if "--resume" in arguments or "--continue" in arguments else NO_PROMPT)
    if app.mcp:
        app.mcp.start_all()
    if prompt is None:
        from emulators.dialects.claude.rpc.server import serve

        for own in session.opening:
            session.start(own)
        serve(session, batches)
    else:
        for own in session.opening + ([prompts.from_text(prompt)] if prompt.strip() else []):
            session.play(own)
    if session.agent.tasks:
        session.agent.tasks.wait_for_all()
    if session.signal:
        waiting.wait(waiting.never)  # the signal's own thread ends the process
    session.agent.end_conversation()
    return int(session.failed)


def start_app(process: Process, arguments: Arguments) -> ClaudeApp:
    """Enters the work tree, if one is asked for, and loads the settings, MCP servers, skills and plugins."""
    worktree = None
    if "--worktree" in arguments:
        from emulators.dialects.claude.worktree import enter

        worktree = enter(process, arguments, arguments.get("--session-id") or process.ids.uuid4())
    for variable, flag in (("CLAUDE_CODE_SIMPLE", "--bare"), ("CLAUDE_CODE_SAFE_MODE", "--safe-mode")):
        if settings.env_flag(variable):
            arguments.flags[flag] = []
    process.check_surface(surface.FLAGS, list(arguments.flags))
    notices.check_variables(process, os.environ, "the environment")
    app = ClaudeApp(process, arguments)
    app.workspace.worktree = worktree
    may_bypass = app.mode == "bypassPermissions" or "--allow-dangerously-skip-permissions" in arguments
    if may_bypass and os.getuid() == 0 and os.environ.get("IS_SANDBOX") != "1":
        if settings.env_flag("CLAUDE_CODE_STARTUP_FAILURE_RESULTS"):
            raise frames.cannot_start(app, AS_ROOT, "bypass_root", arguments.get("--session-id"))
        raise Refusal(AS_ROOT)
    notices.check_files(process, app.home, app.workspace.root)
    configs = [f"{app.home}/.claude.json", *(f"{folder}/.mcp.json" for folder in ancestors(app.workspace.root))]
    if "--mcp-config" in arguments or any(map(os.path.exists, configs)):
        app.mcp_pool().configure(arguments, app.home, app.settings)
    _load_skills(app)
    if "--plugin-dir" in arguments or app.settings.get("enabledPlugins"):
        from emulators.dialects.claude import plugins

        plugins.load(app)
    return app


def _load_skills(app: ClaudeApp) -> None:
    if not flags.has_skills(app.arguments):
        return
    tops = [top for _, top in agent_types.folders(app.arguments, app.home, app.workspace.root, "")]
    if any(os.path.isdir(top + kind) for top in tops for kind in ("skills", "commands")):
        from emulators.dialects.claude import skills

        skills.load(app)


def _read_prompt(process: Process, words: list[str]) -> str:
    piped = process.read_input(STDIN_SECONDS)
    if piped is None and not os.isatty(0):
        process.wire.error(f"Warning: no stdin data received in {STDIN_SECONDS}s, proceeding without it.\n")
    return "\n".join(filter(None, [*words[:1], piped]))


def stop_work(session: ClaudeSession, signal: int) -> bool:
    """Ends the turn and the tasks, and returns whether the turn has ended.

    Each wait is short, since a turn may be stuck in a write or a hang.
    """
    if not session.lock.acquire(timeout=SHUTDOWN_SECONDS):
        return False
    session.signal = signal
    session.interrupt()
    if session.agent.tasks:
        session.agent.tasks.close()
    session.lock.release()
    waiting.wait(lambda: not session.active or session.process.active_hangs, SHUTDOWN_SECONDS)
    return not (session.active or session.process.active_hangs)


def _shut_down(process: Process, session: ClaudeSession | None, signal: int) -> None:
    """Ends the process after a signal."""
    has_stopped = session and not session.signal and stop_work(session, signal)
    if session and has_stopped and session.lock.acquire(timeout=SHUTDOWN_SECONDS):  # held until the result is written
        session.agent.end_conversation()
    process.exit(0 if signal == SIGINT else 128 + signal)


def open_session(app: ClaudeApp, kind: type[ClaudeSession] = ClaudeSession) -> ClaudeSession:
    arguments, folder = app.arguments, store.project(app.writable_home(), app.workspace.root)
    worktree = app.workspace.worktree
    id = worktree["sessionId"] if worktree else arguments.get("--session-id") or app.process.ids.uuid4()
    path = os.path.join(folder, f"{id}.jsonl")
    if os.path.exists(path):
        raise Refusal(f"Error: Session ID {id} is already in use.")
    earlier, forks = None, "--fork-session" in arguments
    if "--resume" in arguments or "--continue" in arguments:
        from emulators.dialects.claude import resuming

        earlier = resuming.earlier_file(app, folder)
    origin = earlier and os.path.basename(earlier).removesuffix(".jsonl")
    if earlier and origin and not forks:
        path, id = earlier, origin
    session = kind(app, store.ClaudeStore(app, path, id))
    choices.configure(session, resuming.restore(session, earlier, forks) if earlier else None)
    session.announce(resumed=bool(earlier) and not forks, forked_from=origin if forks else None)
    cleanups.add(session.agent.save)
    session.agent.set_title(arguments.get("--name") or "")
    source = "startup" if not earlier else "fork" if forks else "resume"
    estimates = resuming.cache_estimates(session, earlier) if earlier else {}
    if any(flag in arguments for flag in ("--init", "--init-only", "--maintenance")):
        trigger = "maintenance" if "--maintenance" in arguments else "init"
        session.agent.run_hooks("Setup", trigger, {"trigger": trigger})
    model = {"model": session.model} if app.client.is_terminal and not earlier else {}
    hooks = session.agent.start_conversation(source, **estimates, **model)
    if app.workspace.worktree:
        session.cwd = app.workspace.root = app.workspace.cwd = app.workspace.worktree["worktreePath"]
        row = {"type": "worktree-state", "worktreeSession": app.workspace.worktree, "sessionId": id}
        session.agent.store.deferred_rows.append(row)
    session.agent.watch_files()
    session.agent.load_instructions("load_at_start", "session_start")
    if hooks and hooks.specific.get("reloadSkills"):
        _load_skills(app)
    if hooks and (first := hooks.specific.get("initialUserMessage")):
        session.opening.append(prompts.from_text(first))
    return session
