"""One prompt from the command line: which session it goes to, and how the process ends."""

import os

from emulators import jsontext
from emulators.dialects.grok import models, store
from emulators.dialects.grok.conversation import GrokConversation
from emulators.dialects.grok.printer import GrokPrinter
from emulators.dialects.grok.session import GrokSession
from emulators.dialects.grok.settings import GrokSettings
from emulators.engine.events import Prompt
from emulators.engine.process import Process
from emulators.engine.tools import load
from emulators.errors import Refusal
from emulators.hints import Any, Json
from emulators.runtime import lines
from emulators.runtime.ids import is_uuid
from emulators.toolkit.flags import Arguments
from emulators.toolkit.rust import os_error

NOT_SIGNED_IN = "Not signed in. Run `grok login --device-code`, or set XAI_API_KEY."
NEEDS_READ = 'Couldn\'t create session: Internal error: "Requirements unsatisfied: search_replace needs read_file"'


def run(process: Process, arguments: Arguments) -> int:
    schema = _json(arguments, "--json-schema", "invalid JSON")
    if "--json-schema" in arguments and not isinstance(schema, dict):
        raise Refusal("Error: --json-schema: must be a JSON object")
    form = arguments.get("--output-format") or "plain"
    kind = load(__package__, "messages.GrokMessagePrinter") if form == "streaming-messages-json" else GrokPrinter
    printer: GrokPrinter = kind(process, "json" if schema is not None and form == "plain" else form, schema)
    process.on_fatal_error = printer.show_error
    process.begin()
    blocks = _blocks(process, arguments)
    settings = GrokSettings(process, arguments, os.getcwd())
    if "--allow" in arguments or "--deny" in arguments:
        load(__package__, "rules.of_flags")(arguments)
    printer.about = {"model": arguments.get("--model") or "unknown", "cwd": settings.cwd}
    if not process.logged_in:
        return printer.fail(NOT_SIGNED_IN)
    target, source = _stores(settings)
    first = str(target.summary().get("info", {}).get("cwd")) if source else settings.cwd
    if first != settings.cwd and os.path.isdir(first):  # a session goes on in its own folder
        settings = GrokSettings(process, arguments, first)
    conversation = printer.conversation = GrokConversation(settings, target, printer)
    if problem := _choose(conversation, arguments):
        printer.conversation = None
        return printer.fail(problem)
    session = GrokSession(conversation)
    session.schema, session.max_turns = schema, int(arguments.get("--max-turns") or 0)
    session.system = "\n".join(arguments.all("--system-prompt-override") + arguments.all("--rules"))
    if source is None:
        conversation.summary["session_kind"] = "headless"
    session.open(resumed=source == target.id, forked_from=source if source != target.id else None)
    text = " ".join(block["text"] for block in blocks if block["type"] == "text")
    session.play(Prompt(text, native={"id": process.ids.uuid4(), "blocks": blocks}))
    session.close()
    return printer.status


def _choose(conversation: GrokConversation, arguments: Arguments) -> str:
    """Sets the model and the effort, and returns what keeps the session from starting."""
    model, effort = arguments.get("--model"), arguments.get("--reasoning-effort")
    if "search_replace" in conversation.tools and "read_file" not in conversation.tools:
        return NEEDS_READ
    if model and model not in conversation.models:
        advice = "Run 'grok models' to see available models."
        return f"Couldn't set model '{model}': Invalid params: \"unknown model id\". {advice}"
    conversation.choose(model, effort)
    if effort and effort != conversation.effort:
        known = ", ".join(models.efforts(conversation.model))
        return f"--effort/--reasoning-effort: unknown effort level '{effort}'; use one of: {known}"
    return ""


def _json(arguments: Arguments, flag: str, problem: str) -> Any:
    try:
        return jsontext.loads(arguments.all(flag)[0]) if flag in arguments else None
    except ValueError as error:
        raise Refusal(f"Error: {flag}: {problem}: {error}") from None


def _blocks(process: Process, arguments: Arguments) -> list[Json]:
    if "--prompt-json" in arguments:
        given = _json(arguments, "--prompt-json", "Invalid JSON")
        blocks: Any = given.get("content") if isinstance(given, dict) else given
        if not blocks or not load("emulators.protocols", "acp.are_blocks")(blocks):
            raise Refusal("Error: --prompt-json: Invalid ACP content blocks")
        return list(blocks)
    text, path = arguments.get("--single"), arguments.get("--prompt-file")
    if path == "/dev/stdin":
        text = process.read_input()
    elif path is not None:
        try:
            with open(path, "rb") as file:
                text = lines.whole(iter(lambda: file.read(1 << 20), b""))
        except OSError as error:
            raise Refusal(f"Error: Failed to read '{path}': {os_error(error)}") from None
    if not (text := (text or "").strip()):
        raise Refusal(f"Error: {'--single' if path is None else repr(path)}: prompt is empty")
    return [{"type": "text", "text": text}]


def _stores(settings: GrokSettings) -> tuple[store.GrokStore, str | None]:
    """The session's own store, and the id of the one that it resumes or forks."""
    arguments, home, cwd = settings.arguments, settings.writable_home, settings.cwd
    id, resumes = arguments.get("--session-id"), "--resume" in arguments or "--continue" in arguments
    forks = "--fork-session" in arguments
    if forks and not resumes:
        raise Refusal("Error: Error: --fork-session requires --resume or --continue.")
    if id is not None and resumes and not forks:
        only = "can only be used with --continue or --resume if --fork-session is also specified."
        raise Refusal(f"Error: Error: --session-id {only}")
    if id is not None and not is_uuid(id):
        raise Refusal(f"Error: Error: --session-id must be a valid UUID (got '{id}').")
    target = store.at(home, cwd, id or settings.process.ids.uuid7())
    if id and target.summary():
        raise Refusal(f"Error: Error: Session ID {id} is already in use.")
    if not resumes:
        return target, None
    source = _resumed(settings, arguments.get("--resume"))
    if not forks:
        return source, source.id
    target = store.GrokStore(f"{os.path.dirname(source.folder)}/{target.id}")
    target.updates.append(*(row | {"params": row["params"] | {"sessionId": target.id}} for row in source.rows()))
    target.summarise(source.summary() | {"parent_session_id": source.id})
    return target, source.id


def _resumed(settings: GrokSettings, wanted: str | None) -> store.GrokStore:
    home, id = settings.writable_home, wanted or ""
    if not is_uuid(id):
        summaries = store.newest_first(home, settings.cwd)
        fitting = [one for one in summaries if not wanted or str(one.get("session_summary")).lower() == id.lower()]
        if not fitting and not wanted:
            raise Refusal("Error: No session found for current directory. Use 'grok' to start a new session.")
        if wanted and len(fitting) > 1:
            raise Refusal(f'Error: Multiple sessions match title "{wanted}"')
        id = str(fitting[0]["info"].get("id")) if fitting else id
    if not (found := store.find(home, id)):
        remote = f'Session "{wanted}" not found locally, restoring conversation from remote...'
        raise Refusal(f"{remote}\nError: Failed to authenticate for session restore: there is no network")
    if wanted and wanted != id:
        settings.process.wire.error(f"Resuming session {id} (matched by title)\n")
    if (first := found.summary()["info"].get("cwd")) != settings.cwd:
        settings.process.wire.error(f"Session {id} found locally (originally in {first})\n")
    return found
