"""The routes of sessions, their prompts, and the client's replies."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

from emulators.dialects.opencode import compaction, inbox, models, slash
from emulators.dialects.opencode.serve.request import Rejected, not_found
from emulators.dialects.opencode.settings import ACTIONS
from emulators.dialects.opencode.shapes import Prefixed, Tagged
from emulators.runtime import waiting

if TYPE_CHECKING:
    from emulators.dialects.opencode.serve.request import Request
    from emulators.dialects.opencode.session import OpencodeSession
    from emulators.types import Json

LISTED = 100
REPLIES = ("once", "always", "reject")
RULES = [{"permission": str, "pattern": str, "action": ACTIONS}]
MODEL = {"providerID": str, "modelID": str}
PART_ID = {"id?": Prefixed("prt")}
FILE = {**PART_ID, "mime": str, "url": str, "filename?": str}
SESSION = {"title?": str, "metadata?": dict, "permission?": RULES}
NEW_SESSION = SESSION | {"parentID?": Prefixed("ses"), "agent?": str, "model?": {"id": str, "providerID": str}}
CHOICES = {"messageID?": Prefixed("msg"), "agent?": str, "variant?": str}
PROMPT = {
    **CHOICES,
    "model?": MODEL,
    "noReply?": bool,
    "tools?": {"*": bool},
    "format?": Tagged(text={}, json_schema={"schema": dict}),
    "system?": str,
    "parts": [
        Tagged(
            text={**PART_ID, "text": str, "synthetic?": bool, "ignored?": bool, "time?": {"start": float}},
            file=FILE,
            agent={**PART_ID, "name": str},
            subtask={**PART_ID, "prompt": str, "description": str, "agent": str},
        )
    ],
}
COMMAND = {**CHOICES, "model?": str, "arguments": str, "command": str, "parts?": [Tagged(file=FILE)]}


def listed(request: Request) -> list[Json]:
    query, since, most = request.query, request.number("start") or 0, request.number("limit")
    return [
        info
        for info in request.app.store.sessions(project_id=request.project.id)
        if ("directory" not in query or info["directory"] == request.project.directory)
        and not (query.get("roots") == "true" and "parentID" in info)
        and query.get("search", "").lower() in info["title"].lower()
        and info["time"]["updated"] >= since
    ][: LISTED if most is None else most]


def create(request: Request) -> Json:
    body = request.body(NEW_SESSION, optional=True)
    given = {key: value for key, value in body.items() if f"{key}?" in NEW_SESSION}
    session = request.app.create(request.project, None, **given)
    session.announce()
    return request.stored(session.id)


def statuses(request: Request) -> Json:
    here = [session for session in list(request.app.sessions.values()) if session.project is request.project]
    return {session.id: session.status for session in here if session.status["type"] != "idle"}


def get(request: Request, id: str) -> Json:
    return request.stored(id)


def update(request: Request, id: str) -> Json:
    body, session = request.body(SESSION | {"time?": {"archived?": int}}), request.session(id)
    changes: Json = {key: body[key] for key in ("title", "metadata") if key in body}
    if "permission" in body:
        changes["permission"] = session.info.get("permission", []) + body["permission"]
    if "archived" in body.get("time", ()):
        session.info["time"]["archived"] = body["time"]["archived"]
    session.update(**changes)
    return request.stored(id)


def delete(request: Request, id: str) -> bool:
    request.app.delete(request.project, request.stored(id))
    return True


def children(request: Request, id: str) -> list[Json]:
    return request.app.store.sessions(parent_id=request.stored(id)["id"])[::-1]


def todos(request: Request, id: str) -> list[Json]:
    return request.app.store.todos(request.stored(id)["id"])


def diff(request: Request, id: str) -> list[Json]:
    asked = (found["info"] for found in messages(request, id) if found["info"]["id"] == request.query.get("messageID"))
    return [change for info in asked if info["role"] == "user" for change in info.get("summary", {}).get("diffs", ())]


def messages(request: Request, id: str) -> list[Json]:
    most = request.number("limit") or 0
    return request.app.store.messages(request.stored(id)["id"])[-most:]


def message(request: Request, id: str, message_id: str) -> Json:
    for found in request.app.store.messages(id):
        if found["info"]["id"] == message_id:
            return found
    raise not_found("Message", message_id)


def prompt(request: Request, id: str) -> Json:
    body = request.body(PROMPT)
    return _answered(request, request.session(id), body)


def prompt_async(request: Request, id: str) -> None:
    body = request.body(PROMPT)
    with suppress(inbox.Unplayable):  # which the event stream has told of
        inbox.submit(request.session(id), body)


def command(request: Request, id: str) -> Json:
    body, session = request.body(COMMAND), request.session(id)
    body["model"] = "model" in body and models.parse(body["model"])
    answer = _answered(request, session, slash.expand(session, body["command"], body["arguments"], body))
    session.publish(
        "command.executed", name=body["command"], arguments=body["arguments"], messageID=answer["info"]["id"]
    )
    return answer


def summarize(request: Request, id: str) -> bool:
    body = request.body(MODEL | {"auto?": bool})
    compaction.summarise(request.session(id), body, auto=body.get("auto", False))
    return True


def fork(request: Request, id: str) -> Json:
    before = request.body({"messageID?": Prefixed("msg")}, optional=True).get("messageID")
    return request.stored(request.app.fork(request.project, request.stored(id), before).id)


def abort(request: Request, id: str) -> bool:
    """Even a session that is idle, or unknown, is said to go idle."""
    session = request.app.sessions.get(id)
    if not (session and session.abort()):
        request.project.publish("session.status", {"sessionID": id, "status": {"type": "idle"}})
        request.project.publish("session.idle", {"sessionID": id})
    return True


def permission_requests(request: Request) -> list[Json]:
    return [asked for asked in list(request.project.asked.values()) if "permission" in asked]


def questions(request: Request) -> list[Json]:
    return [asked for asked in list(request.project.asked.values()) if "questions" in asked]


def reply(request: Request, id: str) -> bool:
    body = request.body({"reply": REPLIES, "message?": str})
    return _found(request.project.reply(id, body["reply"], body.get("message")), "Permission", id)


def respond(request: Request, session_id: str, id: str) -> bool:
    response = request.body({"response": REPLIES})["response"]
    return _found(request.session(session_id).project.reply(id, response), "Permission", id)


def answer(request: Request, id: str) -> bool:
    answers = request.body({"answers": [[str]]})["answers"]
    return _found(request.project.answer(id, "question.replied", {"answers": answers}), "Question", id)


def dismiss(request: Request, id: str) -> bool:
    return _found(request.project.answer(id, "question.rejected", {}), "Question", id)


def _answered(request: Request, session: OpencodeSession, body: Json) -> Json:
    ticket = request.ticket = inbox.submit(session, body)
    waiting.wait(lambda: ticket.done)
    if ticket.answer is None:
        raise inbox.Unplayable
    return ticket.answer


def _found(found: bool, kind: str, id: str) -> bool:
    if not found:
        problem = f"{kind} request not found: {id}"
        raise Rejected(404, {"_tag": f"{kind}NotFoundError", "requestID": id, "message": problem})
    return True
