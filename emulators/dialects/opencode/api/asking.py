"""The routes of permission requests and questions under `/api`."""

from emulators.dialects.opencode import permissions, project_rows
from emulators.dialects.opencode.api import rules
from emulators.dialects.opencode.api.catalogue import located
from emulators.dialects.opencode.api.state import error, opened, state, stored
from emulators.dialects.opencode.serve.request import NO_CONTENT, ApiRequest
from emulators.dialects.opencode.serve.sessions import REPLIES
from emulators.protocols.notation import schema
from emulators.types import Json

REQUEST = {"id?": schema(str, pattern="^per"), "action": str, "resources": [str], "save?": [str], "metadata?": dict}
REQUEST |= {"source?": {"type": ("tool",), "messageID": str, "callID": str}, "agent?": str}


def listed(request: ApiRequest, id: str | None = None) -> Json:
    """The open requests of the kind that the path names: those of a session, or else of the directory."""
    found = state(request).questions.listed("que" if "/question" in request.route.lower() else "per")
    if id is None:
        return located(request, [asked for project, asked in found if project is request.project])
    stored(request, id)
    return {"data": [asked for _, asked in found if asked["sessionID"] == id]}


def create(request: ApiRequest, id: str) -> Json:
    project, questions = opened(request, id).project, state(request).questions
    body = request.body(REQUEST, checked=False)
    agent = rules.agents(project).get(body.get("agent") or stored(request, id).get("agent", "build"))
    among = agent["permission"] if agent else permissions.rules({"*": "deny"})
    effect, _ = questions.effect(project, among, body["action"], body["resources"])
    asked = {"id": request.app.new_id("per"), "sessionID": id}
    asked |= {key: body[key] for key in ("id", "action", "resources", "save", "metadata", "source") if key in body}
    if effect == "ask":
        questions.post(project, "permission", asked)
    return {"data": {"id": asked["id"], "effect": effect}}


def get(request: ApiRequest, id: str, request_id: str) -> Json:
    return {"data": _pending(request, "Permission", id, request_id)}


def reply(request: ApiRequest, id: str, request_id: str) -> object:
    body, asked = request.body({"reply": REPLIES, "message?": str}), _pending(request, "Permission", id, request_id)
    state(request).questions.reply(opened(request, id).project, asked, body["reply"], body.get("message"))
    return NO_CONTENT


def answer(request: ApiRequest, id: str, request_id: str) -> object:
    answers = request.body({"answers": [[str]]})["answers"]
    asked = _pending(request, "Question", id, request_id)
    state(request).questions.answer(asked["id"], "question.v2.replied", answers=answers)
    return NO_CONTENT


def dismiss(request: ApiRequest, id: str, request_id: str) -> object:
    state(request).questions.answer(_pending(request, "Question", id, request_id)["id"], "question.v2.rejected")
    return NO_CONTENT


def saved(request: ApiRequest) -> Json:
    return {"data": project_rows.saved_permissions(request.app, request.query.get("projectID") or request.project.id)}


def forget(request: ApiRequest, id: str) -> object:
    project_rows.delete_permission(request.app, id)
    return NO_CONTENT


def _pending(request: ApiRequest, kind: str, session: str, id: str) -> Json:
    stored(request, session)
    for _, asked in state(request).questions.listed(kind[:3].lower()):
        if (asked["id"], asked["sessionID"]) == (id, session):
            return asked
    raise error(404, f"{kind}NotFound", f"{kind} request not found: {id}", requestID=id)
