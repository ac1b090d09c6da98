"""The requests that open threads."""

from emulators.dialects.codex import frames, history, opening, settings, store
from emulators.dialects.codex.client import InvalidRequest
from emulators.dialects.codex.history import ThreadHistory
from emulators.dialects.codex.rpc import results
from emulators.dialects.codex.rpc.connection import AppServer, thread_id
from emulators.dialects.codex.session import CodexSession
from emulators.hints import Json
from emulators.protocols.jsonrpc import RpcRequest

HYDRATION = "Full-history hydration is deprecated for paginated threads"


def start(app: AppServer, request: RpcRequest) -> None:
    session = app.add(opening.start(app, request.params))
    opened = results.opened(session.thread)
    request.reply(opened)
    app.notify("thread/started", {"thread": opened["thread"]})
    opening.finish(session)


def resume(app: AppServer, request: RpcRequest) -> None:
    """Loads a thread. One that is loaded keeps its settings, unless it is idle and the client has unsubscribed."""
    past = _stored(app, id := thread_id(request, "session"))
    turns = _requested_turns(app, request, past)
    unsubscribed = app.sessions.get(id) if id in app.unsubscribed else None
    if unsubscribed and not unsubscribed.active and _would_change(unsubscribed, request.params):
        app.unload(id)
    app.unsubscribed.discard(id)
    session = loaded = app.sessions.get(id)
    if session is None:
        session = app.add(opening.resume(app, past, request.params))
        opening.warn_of_new_model(session, past.model)
        session.thread.set_status(frames.IDLE)
        if goal := store.read_notes(app.home, id).get("goal"):
            session.goal.begin(goal)
    thread = session.thread
    more = {"collaborationMode": thread.settings.collaboration_mode, "initialTurnsPage": None}
    request.reply(results.opened(thread, turns) | more | results.last_cursors(past))
    if past.usage and (turns or not loaded):
        thread.notify("thread/tokenUsage/updated", turnId=past.usage_turn, tokenUsage=past.usage)
    if session.goal.state:
        thread.notify("thread/goal/updated", turnId=None, goal=session.goal.state)
    elif settings.feature(thread.settings.config, "goals"):
        thread.notify("thread/goal/cleared")
    if not loaded:
        opening.finish(session)
        session.goal.start_turn(expects_prompt=True)


def fork(app: AppServer, request: RpcRequest) -> None:
    past = _stored(app, id := thread_id(request, "session"))
    last = request.params.get("lastTurnId")
    if named := last or request.params.get("beforeTurnId"):
        ids = [turn["id"] for turn in past.turns]
        if named not in ids:
            raise InvalidRequest(f"turn not found: {named}")
        kept = ids.index(named) + 1 if last else ids.index(named)
        past = history.by_id(app.home, id, [*past.starts, past.ordinal][kept])
    turns = _requested_turns(app, request, past)
    session = app.add(opening.fork(app, past, request.params))
    if session.rollout.path and (notes := store.read_notes(app.home, id)):
        attached = [one | {"id": app.process.ids.uuid7()} for one in notes.get("attachments", ())]
        store.write_notes(app.home, session.id, name=notes.get("name"), attachments=attached)
    request.reply(results.opened(session.thread, turns))
    if past.usage and turns:
        session.thread.notify("thread/tokenUsage/updated", turnId=past.usage_turn, tokenUsage=past.usage)
    app.notify("thread/started", {"thread": results.loaded_thread(session.thread)})
    opening.finish(session)


def _stored(app: AppServer, id: str) -> ThreadHistory:
    if store.find(app.home, id, store.ARCHIVE):
        raise InvalidRequest(f"session {id} is archived. Run `codex unarchive {id}` to unarchive it first.")
    return history.by_id(app.home, id)


def _would_change(session: CodexSession, params: Json) -> bool:
    now = results.opened(session.thread) | {"sandbox": session.thread.settings.policy.mode}
    compared = ("model", "modelProvider", "serviceTier", "cwd", "approvalPolicy", "approvalsReviewer", "sandbox")
    others = ("config", "baseInstructions", "developerInstructions", "permissions")
    return any(params.get(key) not in (None, now.get(key)) for key in (*compared, *others))


def _requested_turns(app: AppServer, request: RpcRequest, past: ThreadHistory) -> list[Json]:
    if request.params.get("excludeTurns"):
        return []
    app.notify("deprecationNotice", {"summary": f"{HYDRATION}; use `excludeTurns: true`.", "details": None})
    return app.turns_of(past)
