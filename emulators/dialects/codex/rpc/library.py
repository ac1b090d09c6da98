"""The requests that open, list, name and put away threads."""

from __future__ import annotations

import os

from emulators import jsontext
from emulators.dialects.codex import frames, opening, settings, store
from emulators.dialects.codex.client import Rejected
from emulators.dialects.codex.goals import Goal
from emulators.dialects.codex.history import History

TYPE_CHECKING = False
if TYPE_CHECKING:
    from emulators.dialects.codex.rpc.request import Request
    from emulators.dialects.codex.session import CodexSession
    from emulators.types import Json

HYDRATION = "Full-history hydration is deprecated for paginated threads"
PAGE = 25


def start(request: Request) -> None:
    session = opening.start(request.server, request.params)
    opened = frames.opened(session)
    request.reply(opened)
    request.server.notify("thread/started", {"thread": opened["thread"]})
    opening.greet(session)


def resume(request: Request) -> None:
    """A thread that is loaded already keeps its settings."""
    server, id = request.server, request.thread_id("session")
    past = opening.stored(server, id)
    turns = _hydrated(request, past)
    server.unheard.discard(id)
    session = loaded = server.threads.get(id)
    if session is None:
        session = opening.resume(server, past, request.params)
        session.set_status(frames.IDLE)
        if goal := session.store.notes().get("goal"):
            session.goal = Goal(session, goal)
    elif session.active and turns:
        turns[-1]["status"] = "inProgress"
    request.reply(
        frames.opened(session, turns)
        | {
            "collaborationMode": frames.collaboration_mode(session),
            "initialTurnsPage": None,
            "turnsBackwardsCursor": _cursor(id, "turns", past.starts[-1]) if past.starts else None,
            "itemsBackwardsCursor": _cursor(id, "itemsByCreatedAtOrdinal", past.last_item) if past.last_item else None,
        }
    )
    if turns or not loaded:
        _replay_usage(session, past)
    if session.goal:
        session.goal.announce(in_turn=False)
    elif settings.feature(session.config, "goals"):
        session.notify("thread/goal/cleared")
    if not loaded:
        opening.greet(session)
        if session.goal:
            session.goal.pursue(expects_prompt=True)


def fork(request: Request) -> None:
    server, params, id = request.server, request.params, request.thread_id("session")
    past = opening.stored(server, id)
    if named := params.get("lastTurnId") or params.get("beforeTurnId"):
        ids = [turn["id"] for turn in past.turns]
        if named not in ids:
            raise Rejected(f"turn not found: {named}")
        past = opening.stored(
            server, id, [*past.starts, past.ordinal][ids.index(named) + bool(params.get("lastTurnId"))]
        )
    turns = _hydrated(request, past)
    session = opening.fork(server, past, params)
    request.reply(frames.opened(session, turns))
    if turns:
        _replay_usage(session, past)
    server.notify("thread/started", {"thread": frames.thread(session)})
    opening.greet(session)


def read(request: Request) -> None:
    server, id = request.server, request.thread_id()
    session, past = server.threads.get(id), _history(request)
    if not (session or past):
        raise Rejected(f"thread not loaded: {id}")
    thread = frames.thread(session) if session else past.thread() if past else {}
    if request.params.get("includeTurns"):
        server.notify("deprecationNotice", {"summary": f"{HYDRATION}; omit `includeTurns`.", "details": None})
        thread["turns"] = past.turns if past else []
    request.reply({"thread": thread, "readState": _read_state(past)})


def list_threads(request: Request) -> None:
    server, params = request.server, request.params
    folders = params["cwd"] if isinstance(params.get("cwd"), list) else [params.get("cwd")]
    kinds = params.get("sourceKinds") or ["cli", "vscode"]
    found: list[Json] = []
    states = {}
    for path in store.rollouts(os.path.join(server.home, store.ARCHIVE if params.get("archived") else store.SESSIONS)):
        if not (past := History.load(server.home, path)) or not past.preview:
            continue
        thread = past.thread()
        source = thread["source"] if isinstance(thread["source"], str) else "subAgent"
        told = f"{thread['name'] or ''}\n{thread['preview']}"
        if (
            source in kinds
            and (folders == [None] or thread["cwd"] in folders)
            and (params.get("searchTerm") or "") in told
        ):
            session = server.threads.get(thread["id"])
            found.append(frames.thread(session) | {"canAcceptDirectInput": None} if session else thread)
            states[thread["id"]] = _read_state(past)
    found.sort(key=lambda thread: thread["id"], reverse=params.get("sortDirection") != "asc")
    page = request.page(found, PAGE)
    start = server.process.ids.iso(page["data"][0]["createdAt"] * 1000) if page["data"] else None
    listed = {thread["id"]: states[thread["id"]] for thread in page["data"]}
    request.reply(page | {"readStates": listed, "backwardsCursor": start})


def list_loaded(request: Request) -> None:
    request.reply(request.page(sorted(request.server.threads)))


def list_turns(request: Request) -> None:
    params, past = request.params, _history(request)
    if past is None:
        raise Rejected(f"thread not loaded: {request.thread_id()}")
    view = params.get("itemsView") or "summary"
    turns = [turn | {"items": _viewed(turn["items"], view), "itemsView": view, "metadata": None} for turn in past.turns]
    page = request.page(turns if params.get("sortDirection") == "asc" else turns[::-1], PAGE)
    request.reply(
        page | {"backwardsCursor": _cursor(past.meta["id"], "turns", past.starts[-1]) if past.starts else None}
    )


def set_name(request: Request) -> None:
    server, id, name = request.server, request.thread_id(), request.params["name"].strip()
    if not name:
        raise Rejected("thread name must not be empty")
    if id not in server.threads:
        opening.stored(server, id)
    store.write_notes(server.home, id, name=name)
    request.reply()
    server.notify("thread/name/updated", {"threadId": id, "threadName": name})


def unsubscribe(request: Request) -> None:
    """The thread stays loaded, and only its status is told of until it is resumed."""
    server, id = request.server, request.thread_id()
    status = "notLoaded" if id not in server.threads else "notSubscribed" if id in server.unheard else "unsubscribed"
    request.reply({"status": status})
    if id in server.threads:
        server.unheard.add(id)


def archive(request: Request) -> None:
    server, id = request.server, request.thread_id("session")
    past = opening.stored(server, id)
    if session := server.threads.get(id):
        _unload(session)
        server.unheard.discard(id)
        session.set_status({"type": "notLoaded"})
    _move(past.path, os.path.join(server.home, store.ARCHIVE, os.path.basename(past.path)))
    request.reply()
    server.notify("thread/archived", {"threadId": id})


def unarchive(request: Request) -> None:
    server, id = request.server, request.thread_id("session")
    if not (past := History.load(server.home, store.find(server.home, id, store.ARCHIVE))):
        raise Rejected(f"no archived rollout found for thread id {id}")
    name = os.path.basename(past.path)
    past.path = _move(past.path, store.path_for(server.home, id, name.removeprefix("rollout-")))
    request.reply({"thread": past.thread()})
    server.notify("thread/unarchived", {"threadId": id})


def _history(request: Request) -> History | None:
    home, id = request.server.home, request.thread_id()
    return History.load(home, store.find(home, id) or store.find(home, id, store.ARCHIVE))


def _hydrated(request: Request, past: History) -> list[Json]:
    if request.params.get("excludeTurns"):
        return []
    request.server.notify("deprecationNotice", {"summary": f"{HYDRATION}; use `excludeTurns: true`.", "details": None})
    return past.turns


def _replay_usage(session: CodexSession, past: History) -> None:
    if past.usage:
        session.notify("thread/tokenUsage/updated", turnId=past.usage_turn, tokenUsage=past.usage)


def _cursor(id: str, kind: str, ordinal: int) -> str:
    return jsontext.dumps(
        {"requestedThreadId": id, "rolloutOrdinal": ordinal, "includeAnchor": True, "scope": {"kind": kind}}
    )


def _read_state(past: History | None) -> Json | None:
    return frames.read_state(past.turns[0]["id"], past.turns[-1]["id"]) if past and past.turns else None


def _viewed(items: list[Json], view: str) -> list[Json]:
    """A summary is the first prompt and the last answer."""
    if view != "summary":
        return items if view == "full" else []
    prompts, answers = ([item for item in items if item["type"] == kind] for kind in ("userMessage", "agentMessage"))
    return prompts[:1] + answers[-1:]


def _unload(session: CodexSession) -> None:
    session.goal = None
    session.interrupt()
    session.join()
    if session.hooks:
        session.hooks.on_close(session)
    if session.servers:
        session.servers.close()
    session.store.close()
    store.claim(session.client.home, session.id, release=True)
    del session.client.threads[session.id]
    session.record({"event": "close"})


def _move(source: str, target: str) -> str:
    os.makedirs(os.path.dirname(target), exist_ok=True)
    os.replace(source, target)
    return target
