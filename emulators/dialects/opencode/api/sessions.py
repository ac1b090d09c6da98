"""The routes of sessions under `/api`: their prompts, messages and events."""

import os
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Callable
from copy import deepcopy
from typing import Any

from emulators import jsontext
from emulators.dialects.opencode import frames, media, validation
from emulators.dialects.opencode.api.state import error, opened, state, stored
from emulators.dialects.opencode.api.turns import ApiSession
from emulators.dialects.opencode.serve.request import NO_CONTENT, ApiError, ApiRequest, EventSource
from emulators.dialects.opencode.serve.sessions import SESSION_ID
from emulators.protocols.notation import schema
from emulators.types import Json

PAGE = 50
MESSAGE_ID = schema(str, pattern="^msg_")
MODEL = {"id": str, "providerID": str, "variant?": str}
NEW_SESSION = {"id?": SESSION_ID, "agent?": str, "model?": MODEL, "location?": {"directory": str}}
CONTENT = {"text": str, "files?": [{"uri": str, "name?": str}], "agents?": [{"name": str}]}
PROMPT = {"id?": MESSAGE_ID, "prompt": CONTENT, "delivery?": ("steer", "queue"), "resume?": bool}
ORDERS, DIRECTIONS = ("asc", "desc"), ("previous", "next")
FILTERS = {"search?": str, "order?": ORDERS, "directory?": str, "project?": str, "subpath?": str}
FILTER_COLUMNS = {"directory": "directory", "project": "project_id"}
SESSION_CURSOR = FILTERS | {"anchor": {"id": str, "time": float, "direction": DIRECTIONS}}
MESSAGE_CURSOR = {"id": str, "order": ORDERS, "direction": DIRECTIONS}


def create(request: ApiRequest) -> Json:
    body, app = request.body(NEW_SESSION, checked=False), request.app
    state(request)
    if not (info := app.store.session(body.get("id", ""))):
        project = request.project_at(body.get("location", {}).get("directory") or os.getcwd())
        info = app.create(project, **{key: body.get(key) for key in ("id", "agent", "model")}).conversation.info
    return {"data": _shown(info)}


def get(request: ApiRequest, id: str) -> Json:
    return {"data": _shown(stored(request, id))}


def listed(request: ApiRequest) -> Json:
    request.choice("order", *ORDERS)
    most, given = request.number("limit", 1) or PAGE, {k: v for k, v in request.query.items() if f"{k}?" in FILTERS}
    query: Json = _cursor(request, SESSION_CURSOR) or given
    columns = {column: query[key] for key, column in FILTER_COLUMNS.items() if key in query}
    found = [
        one for one in request.app.store.sessions(**columns) if query.get("search", "").lower() in one["title"].lower()
    ]
    anchor = query.get("anchor", {})
    places = {(one["time"]["created"], one["id"]): one for one in found}
    start = (anchor["time"], anchor["id"]) if anchor else None
    page = _page(places, start, query.get("order", "desc"), anchor.get("direction", "next"), most)

    def cursor(info: Json, direction: str) -> Json:
        return query | {"anchor": {"id": info["id"], "time": info["time"]["created"], "direction": direction}}

    return {"data": list(map(_shown, page)), "cursor": _cursors(page, cursor)}


def active(request: ApiRequest) -> Json:
    running: Json = {}
    with state(request).events.lock:
        state(request).events.missed.forget()
    for id, session in state(request).sessions.copy().items():
        with session.lock:
            running |= {id: {"type": "running"}} if session.active else {}
    return {"data": running}


def switch(request: ApiRequest, id: str) -> object:
    """Chooses the session's agent or model, as the path says."""
    key = request.route.rpartition("/")[2].lower()
    session, value = opened(request, id), request.body({key: MODEL if key == "model" else str})[key]
    usual, info = {"variant": "default"}, stored(request, id)
    if key == "agent" or usual | value != usual | info.get("model", {}):
        update(request, id, **{key: value})
        session.emit(f"{key}.switched", messageID=request.app.new_id("msg"), **{key: value})
    return NO_CONTENT


def move(request: ApiRequest) -> object:
    """Moves a session to another directory of its project."""
    body = request.body(
        {"sessionID": SESSION_ID, "destination": {"directory": str}, "moveChanges?": bool}, checked=False
    )
    id, app, target = body["sessionID"], request.app, request.project_at(body["destination"]["directory"])
    if not (info := app.store.session(id)):
        raise ApiError(400, frames.error("MoveSessionError", f"Session not found: {id}"))
    if info["directory"] == target.directory:
        return NO_CONTENT
    if info["projectID"] != target.id:
        raise ApiError(400, frames.error("MoveSessionError", "Destination directory belongs to another project"))
    session = opened(request, id)
    if body.get("moveChanges") and session.project.worktree != target.worktree:
        raise request.unemulated("moving a session's changes to another worktree")
    if session.active or (id in app.sessions and app.sessions[id].active):
        raise request.unemulated("moving a session during a turn")
    path = target.relative(target.directory)
    update(request, id, directory=target.directory, path=path)
    session.emit("moved", location={"directory": target.directory}, subdirectory=path)
    state(request).sessions.pop(id, None)
    app.close(id)
    return NO_CONTENT


def prompt(request: ApiRequest, id: str) -> Json:
    session, body = opened(request, id), request.body(PROMPT, checked=False)
    content = {key: body["prompt"][key] for key in ("text", "files", "agents") if key in body["prompt"]}
    for file in content.get("files", ()):
        file["mime"] = media.type_by_name(file["uri"])
    message_id = body.get("id") or request.app.new_id("msg")
    fields = {"messageID": message_id, "prompt": content, "delivery": body.get("delivery", "steer")}
    with session.lock:
        if not (events := _events_of(session, message_id)):
            state(request).events.expect_subscriber(session.project, id)
            session.admit(fields, body.get("resume", True))
            events = _events_of(session, message_id)[:1]
    first, *later = events
    if any(first["data"].get(key) != value for key, value in fields.items()):
        problem = f"Prompt message ID conflicts with an existing durable record: {message_id}"
        raise error(409, "Conflict", problem, resource=message_id)
    numbers = {"admittedSeq": first["durable"]["seq"]} | ({"promotedSeq": later[0]["durable"]["seq"]} if later else {})
    admitted = {"id": message_id, "sessionID": id, "prompt": content, "delivery": fields["delivery"]}
    return {"data": numbers | admitted | {"timeCreated": first["data"]["timestamp"]}}


def interrupt(request: ApiRequest, id: str) -> object:
    opened(request, id).stop()
    return NO_CONTENT


def unavailable(request: ApiRequest, id: str) -> None:
    """The real server does not have `compact` and `wait` yet either."""
    stored(request, id)
    name = request.route.rpartition("/")[2].lower()
    raise error(503, "ServiceUnavailable", f"Session {name} is not available yet", service=f"session.{name}")


def messages(request: ApiRequest, id: str) -> Json:
    found = _messages(request, id)
    most, order = request.number("limit", 1, 200) or PAGE, request.choice("order", *ORDERS)
    if order and request.query.get("cursor"):
        raise error(400, "InvalidCursor", "Cursor cannot be combined with order")
    given, ids = _cursor(request, MESSAGE_CURSOR), [*found]
    order = given.get("order", order or "desc")
    places = {} if given and given["id"] not in ids else dict(enumerate(found.values()))
    start = ids.index(given["id"]) if given and places else None
    page = _page(places, start, order, given.get("direction", "next"), most)
    return {
        "data": page,
        "cursor": _cursors(page, lambda one, way: {"id": one["id"], "order": order, "direction": way}),
    }


def message(request: ApiRequest, id: str, message_id: str) -> Json:
    if found := _messages(request, id).get(message_id):
        return {"data": found}
    raise error(404, "MessageNotFound", f"Message not found: {message_id}", sessionID=id, messageID=message_id)


def context(request: ApiRequest, id: str) -> Json:
    return {"data": list(_messages(request, id).values())}


def past_events(request: ApiRequest, id: str) -> Json:
    events = state(request).events.log(stored(request, id)["id"]).events[:]
    most, after = request.number("limit", 1, 100) or PAGE, request.number("after") or 0
    found = [one for one in events if one["durable"]["seq"] > after]
    return {"data": found[:most], "hasMore": len(found) > most}


def follow(request: ApiRequest, id: str | None = None) -> EventSource:
    """The events of one session from a number on, or all that are to come."""
    session, after = id and stored(request, id)["id"], request.number("after") or 0
    return EventSource(lambda gone: state(request).events.subscribe(session, after, gone))


def update(request: ApiRequest, id: str, **changes: object) -> None:
    info: Json = stored(request, id) | changes
    info["time"]["updated"] = request.app.ids.now()
    request.app.store.save_session(info)
    request.app.store.flush()


def _shown(info: Json) -> Json:
    keys = ("id", "parentID", "projectID", "agent", "cost", "tokens", "time", "title", "revert")
    shown = {key: info[key] for key in keys if key in info} | {"location": {"directory": info["directory"]}}
    shown |= {"model": {"variant": "default"} | info["model"]} if "model" in info else {}
    return shown | ({"subpath": info["path"]} if info.get("path") else {})


def _messages(request: ApiRequest, id: str) -> dict[str, Json]:
    events, id = state(request).events, stored(request, id)["id"]
    with events.lock:
        events.missed.forget(id)
        return deepcopy(events.log(id).messages)


def _events_of(session: ApiSession, message_id: str) -> list[Json]:
    return [one for one in session.log.events[:] if one["data"].get("messageID") == message_id]


def _page(items: dict[Any, Json], start: Any, order: str, direction: str, most: int) -> list[Json]:
    """The items next to the place `start`, in that order."""
    falling = (order == "desc") == (direction == "next")
    places = [at for at in sorted(items, reverse=falling) if start is None or (at < start if falling else at > start)]
    page = [items[at] for at in places[:most]]
    return page if direction == "next" else page[::-1]


def _cursor(request: ApiRequest, notation: Json) -> Json:
    if not (given := request.query.get("cursor")):
        return {}
    try:
        cursor: Json = jsontext.loads(urlsafe_b64decode(f"{given}=="))
        validation.check(cursor, notation)
    except (ValueError, validation.SchemaError):
        raise error(400, "InvalidCursor", "Invalid cursor") from None
    return cursor


def _cursors(page: list[Json], make: Callable[[Json, str], Json]) -> Json:
    ends = zip(DIRECTIONS, page[:1] + page[-1:], strict=False)
    found = {way: urlsafe_b64encode(jsontext.encode(jsontext.dumps(make(one, way)))).decode() for way, one in ends}
    return {way: found[way].rstrip("=") if found else None for way in DIRECTIONS}
