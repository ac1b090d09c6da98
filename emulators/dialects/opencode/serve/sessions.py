"""The routes of sessions, their prompts, and the client's replies."""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from contextlib import suppress
from math import inf
from urllib.parse import urlencode

from emulators import jsontext
from emulators.dialects.opencode import forks, models, slash
from emulators.dialects.opencode.conversation import PromptError
from emulators.dialects.opencode.project import Project
from emulators.dialects.opencode.serve.request import NO_CONTENT, ApiError, ApiRequest, not_found
from emulators.dialects.opencode.session import OpencodeSession
from emulators.protocols.notation import schema, tagged
from emulators.runtime import waiting
from emulators.types import Json

REPLIES = ("once", "always", "reject")
RULES = [{"permission": str, "pattern": str, "action": ("ask", "allow", "deny")}]
MODEL = {"providerID": str, "modelID": str}
MESSAGE_ID = schema(str, pattern="^msg")
PART_ID = {"id?": schema(str, pattern="^prt")}
FILE = {**PART_ID, "mime": str, "url": str, "filename?": str}
SESSION = {"title?": str, "metadata?": dict, "permission?": RULES}
SESSION_ID = schema(str, pattern="^ses")
NEW_SESSION = SESSION | {"parentID?": SESSION_ID, "agent?": str, "model?": {"id": str, "providerID": str}}
CHOICES = {"messageID?": MESSAGE_ID, "agent?": str, "variant?": str}
PART = tagged(
    text={**PART_ID, "text": str, "synthetic?": bool, "ignored?": bool, "time?": {"start": float}},
    file=FILE,
    agent={**PART_ID, "name": str},
    subtask={**PART_ID, "prompt": str, "description": str, "agent": str},
)
PROMPT = CHOICES | {
    "model?": MODEL,
    "noReply?": bool,
    "tools?": {"*": bool},
    "format?": tagged(text={}, json_schema={"schema": dict}),
    "system?": str,
    "parts": [PART],
}
COMMAND = {**CHOICES, "model?": str, "arguments": str, "command": str, "parts?": [tagged(file=FILE)]}


def create(request: ApiRequest) -> Json:
    given = {key: value for key, value in request.body(NEW_SESSION, optional=True).items() if f"{key}?" in NEW_SESSION}
    return request.stored(request.app.create(request.project, **given).id)


def statuses(request: ApiRequest) -> Json:
    found = {}
    for session in list(request.app.sessions.values()):
        with session.lock:  # a turn that is ending goes idle before its last events
            status = session.conversation.status
            if session.active and status["type"] == "idle":  # the turn has not yet come to its first request
                status = {"type": "busy"}
        if session.project is request.project and status["type"] != "idle":
            found[session.id] = status
    return found


def update(request: ApiRequest, id: str) -> Json:
    body, conversation = request.body(SESSION | {"time?": {"archived?": int}}), request.session(id).conversation
    changes: Json = {key: body[key] for key in ("title", "metadata") if key in body}
    if "permission" in body:
        changes["permission"] = conversation.info.get("permission", []) + body["permission"]
    if "archived" in body.get("time", ()):
        conversation.info["time"]["archived"] = body["time"]["archived"]
    conversation.update(**changes)
    return request.stored(id)


def delete(request: ApiRequest, id: str) -> None:
    request.app.delete(request.project, request.stored(id))


def children(request: ApiRequest, id: str) -> list[Json]:
    return request.app.store.sessions(parent_id=request.stored(id)["id"])[::-1]


def diff(request: ApiRequest, id: str) -> list[Json]:
    if "messageID" not in request.query:
        return []
    asked = (found["info"] for found in messages(request, id) if found["info"]["id"] == request.query["messageID"])
    return [change for info in asked if info["role"] == "user" for change in info.get("summary", {}).get("diffs", ())]


def messages(request: ApiRequest, id: str) -> list[Json]:
    """The last `limit` messages before the cursor. If there are more, a header has the next cursor."""
    most, before = request.number("limit"), request.query.get("before")
    try:
        cursor: Json = jsontext.loads(urlsafe_b64decode(f"{before}==")) if before else {"time": inf, "id": ""}
        end = float(cursor["time"]), str(cursor["id"])
    except (ValueError, LookupError, TypeError):
        end = None
    if end is None or (before and most is None):
        raise request.violation("`before` needs a cursor and a `limit`", 400, {"_tag": "BadRequest"})
    found = request.app.store.messages(request.stored(id)["id"])
    if not most:
        return found
    found = [one for one in found if (one["info"]["time"]["created"], one["info"]["id"]) < end]
    if len(found) > most:
        first = found[-most]["info"]
        following = jsontext.dumps({"id": first["id"], "time": first["time"]["created"]})
        following = urlsafe_b64encode(jsontext.encode(following)).decode().rstrip("=")
        link = f"{request.app.url}{request.line.split()[1]}?{urlencode(request.query | {'before': following})}"
        request.headers = {"link": f'<{link}>; rel="next"', "x-next-cursor": following}
        request.headers["access-control-expose-headers"] = "Link, X-Next-Cursor"
    return found[-most:]


def message(request: ApiRequest, id: str, message_id: str) -> Json:
    for found in request.app.store.messages(id):
        if found["info"]["id"] == message_id:
            return found
    raise not_found("Message", message_id)


def prompt(request: ApiRequest, id: str) -> Json:
    body = request.body(PROMPT)
    return _submit_and_wait(request, request.session(id), body)


def prompt_async(request: ApiRequest, id: str) -> object:
    body = request.body(PROMPT)
    waiting.wait(lambda: id not in request.app.shells)
    with suppress(PromptError):  # the event stream reports it
        request.session(id).submit(body)
    return NO_CONTENT


def command(request: ApiRequest, id: str) -> Json:
    return _run_command(request, id, request.body(COMMAND))


def init(request: ApiRequest, id: str) -> None:
    body = request.body({"modelID": str, "providerID": str, "messageID": MESSAGE_ID})
    model = f"{body['providerID']}/{body['modelID']}"
    _run_command(request, id, {"command": "init", "arguments": "", "model": model, "messageID": body["messageID"]})


def _run_command(request: ApiRequest, id: str, body: Json) -> Json:
    session = request.session(id)
    body["model"] = models.parse(body["model"]) if "model" in body else None
    name, arguments = body["command"], body["arguments"]
    return _submit_and_wait(request, session, slash.expand(session.conversation, name, arguments, body))


def summarize(request: ApiRequest, id: str) -> None:
    body = request.body(MODEL | {"auto?": bool})
    from emulators.dialects.opencode import history

    history.drop_reverted(request.session(id).conversation)
    request.session(id).compact(body, auto=body.get("auto", False))


def fork(request: ApiRequest, id: str) -> Json:
    before = request.body({"messageID?": MESSAGE_ID}, optional=True).get("messageID")
    return request.stored(forks.fork(request.app, request.project, request.stored(id), before).id)


def abort(request: ApiRequest, id: str) -> None:
    """Aborts the turn. "idle" is published even for a session that is idle or unknown."""
    session, shells = request.app.sessions.get(id), request.app.shells
    with request.app.lock:
        if in_shell := id in shells:
            shells[id] = True
    if in_shell:
        waiting.wake()
        waiting.wait(lambda: not shells.get(id))
        return
    if not (session and session.abort()):
        request.project.publish("session.status", sessionID=id, status={"type": "idle"})
        request.project.publish("session.idle", sessionID=id)


def pending(request: ApiRequest, prefix: str) -> list[Json]:
    """The open permission requests or questions, by how their ids start."""
    return [asked for id, (asked, _) in list(request.project.requests.items()) if id.startswith(prefix)]


def reply(request: ApiRequest, id: str) -> None:
    body = request.body({"reply": REPLIES, "message?": str})
    _answer(request.project, id, "permission.replied", message=body.get("message"), reply=body["reply"])


def respond(request: ApiRequest, session_id: str, id: str) -> None:
    response = request.body({"response": REPLIES})["response"]
    _answer(request.session(session_id).project, id, "permission.replied", reply=response)


def answer_question(request: ApiRequest, id: str) -> None:
    _answer(request.project, id, "question.replied", answers=request.body({"answers": [[str]]})["answers"])


def dismiss(request: ApiRequest, id: str) -> None:
    _answer(request.project, id, "question.rejected")


def _answer(project: Project, id: str, event: str, message: str | None = None, **fields: object) -> None:
    if not project.answer(id, event, message, **fields):
        kind = event.partition(".")[0].title()
        problem = f"{kind} request not found: {id}"
        raise ApiError(404, {"_tag": f"{kind}NotFoundError", "requestID": id, "message": problem})


def _submit_and_wait(request: ApiRequest, session: OpencodeSession, body: Json) -> Json:
    waiting.wait(lambda: session.id not in request.app.shells)
    prompt = session.submit(body, lambda answer: setattr(request, "answer_is_due", True))
    waiting.wait(lambda: prompt.done)
    if prompt.answer is None:
        raise PromptError
    return prompt.answer
