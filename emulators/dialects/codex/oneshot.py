"""`codex exec`: one turn, on a new, resumed or forked thread."""

import os

from emulators import files, jsontext
from emulators.dialects.codex import flags, opening, settings
from emulators.dialects.codex.client import CodexClient, InvalidRequest
from emulators.dialects.codex.printers import ExecJsonPrinter, ExecTextPrinter
from emulators.dialects.codex.session import CodexSession, prompt_of
from emulators.engine.process import SIGINT, SIGTERM, Process
from emulators.errors import Refusal
from emulators.hints import Json
from emulators.runtime.ids import is_uuid
from emulators.toolkit.config import git_root
from emulators.toolkit.flags import Arguments
from emulators.toolkit.rust import os_error


def run(process: Process, command: str, arguments: Arguments) -> int:
    action = command.removeprefix("codex exec").strip()
    if action == "fork" and not arguments.words:
        raise flags.missing_arguments(["<SESSION_ID>"], "codex exec fork <SESSION_ID> [PROMPT]")
    target, given = flags.target_and_prompt(arguments, reopens=bool(action))
    client = (ExecJsonPrinter if "--json" in arguments else ExecTextPrinter)(process, arguments)
    cwd = os.path.realpath(arguments.get("--cd") or ".")
    if not os.path.isdir(cwd):
        raise Refusal("Error: No such file or directory (os error 2)")
    params = _parameters(client, arguments, cwd)
    for number in (SIGINT, SIGTERM):
        process.on_signal(number, lambda _: process.exit(1))
    process.begin()
    text = _prompt(process, given, appends=not action)
    schema = _schema(arguments.get("--output-schema"))
    if not ("--skip-git-repo-check" in arguments or flags.BYPASS in arguments or git_root(cwd)):
        raise Refusal("Not inside a trusted directory and --skip-git-repo-check was not specified.")
    session, earlier_model = _open(client, action, target, arguments, params)
    thread = session.thread
    client.begin(thread, text)
    for warning in settings.warnings(thread.settings.config):
        thread.warn(warning)  # once for the process, and again for the thread
    opening.warn_of_new_model(session, earlier_model)
    opening.finish(session)
    images = [{"type": "localImage", "path": path} for path in flags.image_paths(arguments)]
    session.schema, turn = schema, thread.new_turn()
    session.play(prompt_of([*images, {"type": "text", "text": text}]))
    client.thread = None
    session.stop_background_work()
    if session.hooks:
        session.hooks.on_close()
    return int(turn["status"] != "completed")


def _open(
    client: CodexClient, action: str, target: str | None, arguments: Arguments, params: Json
) -> tuple[CodexSession, str | None]:
    """The thread, and the model that it last had. A name or `--last` that finds none makes `resume` start a new one."""
    try:
        if target or "--last" in arguments:
            from emulators.dialects.codex import history

            cwd = None if "--all" in arguments else params["cwd"]
            named = history.by_id(client.home, target.lower()) if target and is_uuid(target) else None
            if past := named or history.latest(client.home, target, cwd):
                reopen = opening.fork if action == "fork" else opening.resume
                return reopen(client, past, params), past.settings.get("model")
        if action == "fork":
            raise Refusal(f"Error: Session not found: {target}")
        action = "start"
        return opening.start(client, params), None
    except InvalidRequest as error:
        raise Refusal(f"Error: thread/{action}: thread/{action} failed: {error} (code {error.code})") from None


def _parameters(client: CodexClient, arguments: Arguments, cwd: str) -> Json:
    """The request that opens the thread, unless codex refuses its settings."""
    try:
        if "--trust" in arguments:
            client.settings.trust(client.settings.load(cwd))
        config = client.settings.load(cwd)
    except settings.CodexConfigError as error:
        raise Refusal(f"Error loading config.toml: {error.reason}") from None
    if problem := settings.unusable(config):
        raise Refusal(f"Error: {problem}")
    settings.refuse_unknown_keys(config, "--strict-config" in arguments)
    if config.trust.warning(""):
        client.wire.error("warning: Untrusted project-local configuration is disabled. Run `codex exec --trust`.\n")
    params = flags.thread_parameters(arguments, cwd)
    params["model"] = params["model"] or config.get("model") or next(iter(client.models))
    if flags.BYPASS not in arguments:
        params["approvalPolicy"] = None  # `--ask-for-approval` is emulated only on a terminal
    client.permissions(config, cwd, params)  # a profile or a rule that is not valid ends it here
    return params


def _prompt(process: Process, given: str | None, appends: bool) -> str:
    if given is None or given == "-":
        if given is None:
            process.wire.error("Reading prompt from stdin...\n")
        if not (text := _stdin(process)).strip():
            raise Refusal("No prompt provided via stdin.")
        return text
    if not appends or os.isatty(0):
        return given
    process.wire.error("Reading additional input from stdin...\n")
    more = _stdin(process).removesuffix("\n")
    return f"{given}\n\n<stdin>\n{more}\n</stdin>" if more.strip() else given


def _stdin(process: Process) -> str:
    try:
        return (process.read_input(errors="strict") or "").removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        why = f"input is not valid UTF-8 (invalid byte at offset {error.start})."
        raise Refusal(f"Failed to read prompt from stdin: {why}") from None


def _schema(path: str | None) -> Json | None:
    if path is None:
        return None
    try:
        schema = jsontext.loads(files.read(path))
    except OSError as error:
        raise Refusal(f"Failed to read output schema file {path}: {os_error(error)}") from None
    except ValueError as error:
        raise Refusal(f"Output schema file {path} is not valid JSON: {error}") from None
    return schema if isinstance(schema, dict) else {}
