"""Opens the conversation that the command line names, and closes it."""

from __future__ import annotations

import os

from emulators.dialects.claude import models, results, settings, store
from emulators.dialects.claude.session import ClaudeSession
from emulators.dialects.claude.store import Store
from emulators.engine.process import cleanups
from emulators.errors import Refusal, StateError
from emulators.jsontext import dumps
from emulators.runtime.ids import is_uuid
from emulators.toolkit.rows import read_rows

TYPE_CHECKING = False
if TYPE_CHECKING:
    from emulators.dialects.claude.app import App
    from emulators.engine.process import Process
    from emulators.types import Json

NEEDS_SESSION = (
    "Error: --resume requires a valid session ID or session title when used with --print. "
    "Usage: claude -p --resume <session-id|title>"
)
CACHE_SECONDS = 300


def open_session(process: Process, app: App) -> ClaudeSession:
    arguments, folder = app.arguments, store.project(app.home, app.cwd)
    id = arguments.get("--session-id") or process.ids.uuid4()
    path = os.path.join(folder, f"{id}.jsonl")
    if os.path.exists(path):
        raise Refusal(f"Error: Session ID {id} is already in use.")
    earlier = _earlier(process, app, folder)
    origin = earlier and os.path.basename(earlier).removesuffix(".jsonl")
    forks = "--fork-session" in arguments
    kept = Store(app, earlier, origin) if earlier and origin and not forks else Store(app, path, id)
    session = ClaudeSession(process, app, kept)
    _configure(session, _restore(session, read_rows(earlier), forks) if earlier else None)
    session.announce(resumed=bool(earlier) and not forks, forked_from=origin if forks else None)
    cleanups.add(lambda: _store_totals(session))
    if title := arguments.get("--name"):
        session.store.held.append({"type": "custom-title", "customTitle": title, "sessionId": session.id})
        session.notify("session_title_changed", title=title)
    source = "startup" if not earlier else "fork" if forks else "resume"
    session.hook("SessionStart", source, source=source, **(_cache_estimates(session, earlier) if earlier else {}))
    return session


def close_session(session: ClaudeSession, reason: str = "other") -> None:
    session.hook("SessionEnd", reason, reason=reason)
    _store_totals(session)
    session.store.mirror()
    session.record({"event": "close"})


def start_over(session: ClaudeSession) -> None:
    """Carries on in a new, empty conversation."""
    close_session(session, "clear")
    session.store.close()
    session.id, session.prompts, session.ledger.totals = session.ids.uuid4(), 0, {}
    path = os.path.join(os.path.dirname(session.store.path), f"{session.id}.jsonl")
    session.store = Store(session.app, path, session.id)
    session.announce()
    session.hook("SessionStart", "clear", source="clear")


def _earlier(process: Process, app: App, folder: str) -> str | None:
    """The file of the session to resume or fork."""
    if "--resume" not in app.arguments:
        return store.newest(folder) if "--continue" in app.arguments else None
    given = app.arguments.get("--resume")
    if not given:
        raise _cannot_start(process, app, NEEDS_SESSION)
    if is_uuid(given):
        found, why = store.find(folder, given), f"No conversation found with session ID: {given}"
    else:
        found = given if given.endswith(".jsonl") and os.path.isfile(given) else store.newest(folder, given)
        why = f'{NEEDS_SESSION}. Provided value "{given}" is not a UUID and does not match any session title.'
    if found is None:
        raise _cannot_start(process, app, why)
    return os.path.abspath(found)


def _cannot_start(process: Process, app: App, why: str) -> Refusal:
    if app.client.streams:
        failure = {"errors": [why], "startup_failure_reason": "resume_target_not_found"}
        given = app.arguments.get("--resume") or ""
        result = results.bare(given if is_uuid(given) else process.ids.uuid4(), process.ids.uuid4())
        app.client.send(result | {"subtype": "error_during_execution", "is_error": True} | failure)
        process.wire.flush()
    return Refusal(why)


def _configure(session: ClaudeSession, earlier_model: object) -> None:
    app, arguments = session.app, session.app.arguments
    name = arguments.get("--agent")
    if name and name not in app.agents:
        raise Refusal(f"--agent '{name}' not found. Available agents: {', '.join(app.agents)}")
    agent = app.agents[name] if name else {}
    named = [arguments.get("--model"), agent.get("model"), os.environ.get("ANTHROPIC_MODEL"), earlier_model]
    session.choose_model(next(filter(None, settings.texts([*named, app.settings.get("model")])), None))
    if not session.model.startswith("claude-"):
        session.wire.error(
            f"[claude-code:unrecognized_model] {dumps({'model': session.model, 'query_source': 'sdk'})}\n"
        )
    effort = arguments.get("--effort")
    if effort and effort.lower() not in models.EFFORTS:
        session.wire.error(
            f"Warning: Unknown --effort value '{effort}' — ignoring it and using the default effort. "
            f"Valid values: {', '.join(models.EFFORTS)}.\n"
        )
    efforts = (effort and effort.lower(), app.settings.get("effortLevel"))
    app.effort = next((level for level in efforts if level in models.EFFORTS), None)
    session.system = "\n".join(filter(None, settings.texts(agent.get("prompt")) + settings.instructions(arguments)))
    session.schema = settings.schema(arguments)


def _restore(session: ClaudeSession, rows: list[Json], forks: bool) -> object:
    """Returns the model that answered last."""
    leaf = session.app.arguments.get("--resume-session-at")
    chain = store.chain(rows, leaf)
    if leaf and not chain:
        raise _cannot_start(session.process, session.app, f"No message found with message.uuid of: {leaf}")
    session.prompts = sum(map(store.is_prompt, chain))
    session.store.leaf = chain[-1]["uuid"] if chain else None
    session.ledger.restore(store.last(rows, "cost-state"))
    answer = settings.table(store.last([row for row in chain if "requestedModel" in row], "assistant"), "message")
    counts = settings.table(answer, "usage").values()
    session.ledger.context = sum(count for count in counts if isinstance(count, int))
    if forks:
        session.store.held = [row | {"sessionId": session.id} for row in chain]
    return answer.get("model")


def _cache_estimates(session: ClaudeSession, path: str) -> Json:
    idle, size = max(0, int(session.ids.now() / 1000 - os.path.getmtime(path))), session.ledger.context
    return {
        "seconds_since_last_response": idle,
        "context_tokens": size,
        "prompt_cache_likely_expired": idle > CACHE_SECONDS,
        "estimated_cache_write_usd": round(size * models.rates(session.model)[3] / 1_000_000, 4),
    }


def _store_totals(session: ClaudeSession) -> None:
    """Leaves what a resume needs. It also runs as the process dies, when there is nobody to tell of an error."""
    try:
        session.keep()
        if session.store.written:
            session.store.note("cost-state", **session.ledger.stored(session.ids.now()))
            session.store.written = False
    except StateError:
        pass
