"""The requests that open, list, name and archive threads."""

import os

from emulators import jsontext
from emulators.dialects.codex import frames, history, opening, settings, store
from emulators.dialects.codex.client import InvalidRequest
from emulators.dialects.codex.history import ThreadHistory
from emulators.dialects.codex.rpc import results
from emulators.dialects.codex.rpc.connection import AppServer, page, thread_id
from emulators.hints import Json
from emulators.protocols.jsonrpc import RpcRequest

HYDRATION = "Full-history hydration is deprecated for paginated threads"
PAGE_SIZE = 25
#: The kind of a cursor among items.
ITEMS = "itemsByCreatedAtOrdinal"


def start(app: AppServer, request: RpcRequest) -> None:
    session = app.add(opening.start(app, request.params))
    opened = results.opened(session.thread)
    request.reply(opened)
    app.notify("thread/started", {"thread": opened["thread"]})
    opening.finish(session)


def resume(app: AppServer, request: RpcRequest) -> None:
    """Loads a thread. One that is loaded already keeps its settings."""
    past = history.by_id(app.home, id := thread_id(request, "session"))
    turns = _requested_turns(app, request, past)
    app.unsubscribed.discard(id)
    session = loaded = app.sessions.get(id)
    if session is None:
        session = app.add(opening.resume(app, past, request.params))
        session.thread.set_status(frames.IDLE)
        if goal := store.read_notes(app.home, id).get("goal"):
            session.goal.begin(goal)
    elif session.active and turns:
        turns[-1]["status"] = "inProgress"
    thread = session.thread
    more = {
        "collaborationMode": thread.settings.collaboration_mode,
        "initialTurnsPage": None,
        "turnsBackwardsCursor": _cursor(id, "turns", past.starts[-1]) if past.starts else None,
        "itemsBackwardsCursor": _cursor(id, ITEMS, max(past.items)) if past.items else None,
    }
    request.reply(results.opened(thread, turns) | more)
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
    past = history.by_id(app.home, id := thread_id(request, "session"))
    last = request.params.get("lastTurnId")
    if named := last or request.params.get("beforeTurnId"):
        ids = [turn["id"] for turn in past.turns]
        if named not in ids:
            raise InvalidRequest(f"turn not found: {named}")
        kept = ids.index(named) + 1 if last else ids.index(named)
        past = history.by_id(app.home, id, [*past.starts, past.ordinal][kept])
    turns = _requested_turns(app, request, past)
    session = app.add(opening.fork(app, past, request.params))
    request.reply(results.opened(session.thread, turns))
    if past.usage and turns:
        session.thread.notify("thread/tokenUsage/updated", turnId=past.usage_turn, tokenUsage=past.usage)
    app.notify("thread/started", {"thread": results.loaded_thread(session.thread)})
    opening.finish(session)


def read(app: AppServer, request: RpcRequest) -> None:
    past = _history(app, id := thread_id(request))
    if session := app.sessions.get(id):
        thread = results.loaded_thread(session.thread)
    elif past:
        thread = results.stored_thread(app.home, past)
    else:
        raise InvalidRequest(f"thread not loaded: {id}")
    if request.params.get("includeTurns"):
        app.notify("deprecationNotice", {"summary": f"{HYDRATION}; omit `includeTurns`.", "details": None})
        thread["turns"] = past.turns if past else []
    request.reply({"thread": thread, "readState": _read_state(past)})


def list_threads(app: AppServer, request: RpcRequest) -> None:
    params, states = request.params, {}
    found: list[Json] = []
    folders = params["cwd"] if isinstance(params.get("cwd"), list) else [params.get("cwd")]
    kinds, term = params.get("sourceKinds") or ["cli", "vscode"], params.get("searchTerm") or ""
    for path in store.rollouts(os.path.join(app.home, store.ARCHIVE if params.get("archived") else store.SESSIONS)):
        if not (past := history.load(app.home, path)) or not past.preview:
            continue
        thread = results.stored_thread(app.home, past)
        source = thread["source"] if isinstance(thread["source"], str) else "subAgent"
        text = f"{thread['name'] or ''}\n{thread['preview']}"
        wanted = source in kinds and thread["modelProvider"] in (
            params.get("modelProviders") or [thread["modelProvider"]]
        )
        if wanted and (folders == [None] or thread["cwd"] in folders) and term in text:
            session = app.sessions.get(thread["id"])
            found.append(results.loaded_thread(session.thread) | {"canAcceptDirectInput": None} if session else thread)
            states[thread["id"]] = _read_state(past)
    by_use = params.get("sortKey") in ("updated_at", "recency_at")
    found.sort(
        key=lambda thread: (by_use and thread["updatedAt"], thread["id"]), reverse=params.get("sortDirection") != "asc"
    )
    result = page(request, found, PAGE_SIZE)
    start = (
        app.process.ids.iso(result["data"][0]["updatedAt" if by_use else "createdAt"] * 1000)
        if result["data"]
        else None
    )
    listed = {thread["id"]: states[thread["id"]] for thread in result["data"]}
    request.reply(result | {"readStates": listed, "backwardsCursor": start})


def list_loaded(app: AppServer, request: RpcRequest) -> None:
    request.reply(page(request, sorted(app.sessions)))


def list_turns(app: AppServer, request: RpcRequest) -> None:
    if not (past := _history(app, id := thread_id(request))):
        raise InvalidRequest(f"thread not loaded: {id}")
    view, data = request.params.get("itemsView") or "summary", {}
    for ordinal, turn in zip(past.starts, past.turns, strict=True):
        data[ordinal] = turn | {"items": _viewed(turn["items"], view), "itemsView": view, "metadata": None}
    request.reply(_page_of_rows(request, id, "turns", data, request.params.get("sortDirection") != "asc"))


def list_items(app: AppServer, request: RpcRequest) -> None:
    if not (past := _history(app, id := thread_id(request))):
        raise InvalidRequest(f"thread not loaded: {id}")
    data = {
        ordinal: {"turnId": turn, "item": item, **{key: item[key] for key in ("startedAtMs", "completedAtMs")}}
        for ordinal, (turn, item) in past.items.items()
        if request.params.get("turnId") in (None, turn)
    }
    request.reply(_page_of_rows(request, id, ITEMS, data, request.params.get("sortDirection") == "desc"))


def _page_of_rows(request: RpcRequest, id: str, kind: str, entries: dict[int, Json], descending: bool) -> Json:
    """A page of a thread's turns or items. They are keyed, as a cursor is, by the ordinal of a rollout's row."""
    ordinals, limit = sorted(entries, reverse=descending), request.params.get("limit")
    if text := request.params.get("cursor"):
        try:
            cursor = jsontext.loads(text)
            anchor, skipped = int(cursor["rolloutOrdinal"]), not cursor["includeAnchor"]
        except (ValueError, KeyError, TypeError):
            raise InvalidRequest(f"invalid cursor: {text}", violation=True) from None
        ordinals = [one for one in ordinals if (anchor - one if descending else one - anchor) >= skipped]
    shown = ordinals[: PAGE_SIZE if limit is None else max(1, limit)]
    return {
        "data": [entries[ordinal] for ordinal in shown],
        "nextCursor": _cursor(id, kind, shown[-1], included=False) if shown != ordinals else None,
        "backwardsCursor": _cursor(id, kind, shown[0]) if shown else None,
    }


def set_name(app: AppServer, request: RpcRequest) -> None:
    id, name = thread_id(request), request.params["name"].strip()
    if not name:
        raise InvalidRequest("thread name must not be empty")
    if id not in app.sessions:
        history.by_id(app.home, id)
    store.write_notes(app.home, id, name=name)
    request.reply()
    app.notify("thread/name/updated", {"threadId": id, "threadName": name})


def unsubscribe(app: AppServer, request: RpcRequest) -> None:
    """Stops most of a thread's notifications until it is resumed. It stays loaded."""
    if (id := thread_id(request)) in app.sessions:
        request.reply({"status": "notSubscribed" if id in app.unsubscribed else "unsubscribed"})
        app.unsubscribed.add(id)
    else:
        request.reply({"status": "notLoaded"})


def archive(app: AppServer, request: RpcRequest) -> None:
    past = history.by_id(app.home, id := thread_id(request, "session"))
    if session := app.sessions.pop(id, None):
        session.goal.state = {}
        session.interrupt()
        session.join()
        if session.hooks:
            session.hooks.on_close()
        if session.mcp:
            session.mcp.close()
        session.rollout.close()
        store.lock(app.home, id, release=True)
        session.record({"event": "close"})
        app.unsubscribed.discard(id)
        session.thread.set_status({"type": "notLoaded"})
    _move(past, os.path.join(app.home, store.ARCHIVE, os.path.basename(past.path)))
    request.reply()
    app.notify("thread/archived", {"threadId": id})


def unarchive(app: AppServer, request: RpcRequest) -> None:
    id = thread_id(request, "session")
    if not (past := history.load(app.home, store.find(app.home, id, store.ARCHIVE))):
        raise InvalidRequest(f"no archived rollout found for thread id {id}")
    _move(past, store.path_for(app.home, id, os.path.basename(past.path).removeprefix("rollout-")))
    request.reply({"thread": results.stored_thread(app.home, past)})
    app.notify("thread/unarchived", {"threadId": id})


def _history(app: AppServer, id: str) -> ThreadHistory | None:
    return history.load(app.home, store.find(app.home, id) or store.find(app.home, id, store.ARCHIVE))


def _requested_turns(app: AppServer, request: RpcRequest, past: ThreadHistory) -> list[Json]:
    if request.params.get("excludeTurns"):
        return []
    app.notify("deprecationNotice", {"summary": f"{HYDRATION}; use `excludeTurns: true`.", "details": None})
    return past.turns


def _cursor(id: str, kind: str, ordinal: int, included: bool = True) -> str:
    cursor = {"requestedThreadId": id, "rolloutOrdinal": ordinal, "includeAnchor": included, "scope": {"kind": kind}}
    return jsontext.dumps(cursor)


def _read_state(past: ThreadHistory | None) -> Json | None:
    return frames.read_state(past.turns[0]["id"], past.turns[-1]["id"]) if past and past.turns else None


def _viewed(items: list[Json], view: str) -> list[Json]:
    """The items of a turn that a view shows. A summary is the first prompt and the last answer."""
    if view != "summary":
        return items if view == "full" else []
    prompts, answers = ([item for item in items if item["type"] == kind] for kind in ("userMessage", "agentMessage"))
    return prompts[:1] + answers[-1:]


def _move(past: ThreadHistory, target: str) -> None:
    os.makedirs(os.path.dirname(target), exist_ok=True)
    os.replace(past.path, target)
    past.path = target
