"""What the routes under `/api` share in one process."""

from functools import cache

from emulators.dialects.opencode.api.events import ApiEvents
from emulators.dialects.opencode.api.rules import ApiQuestions
from emulators.dialects.opencode.api.turns import ApiSession
from emulators.dialects.opencode.app import OpencodeApp
from emulators.dialects.opencode.serve.request import ApiError, ApiRequest
from emulators.types import Json


class ApiState:
    def __init__(self, app: OpencodeApp) -> None:
        self.events = ApiEvents(app)
        self.questions = ApiQuestions()
        self.sessions: dict[str, ApiSession] = {}


_of_app = cache(ApiState)


def state(request: ApiRequest) -> ApiState:
    with request.app.lock:
        return _of_app(request.app)


def error(status: int, tag: str, message: str, **fields: object) -> ApiError:
    return ApiError(status, {"_tag": f"{tag}Error", **fields, "message": message})


def stored(request: ApiRequest, id: str) -> Json:
    if not id.startswith("ses"):
        raise error(400, "InvalidRequest", "Invalid session ID", field="sessionID")
    if info := request.app.store.session(id):
        return info
    raise error(404, "SessionNotFound", f"Session not found: {id}", sessionID=id)


def opened(request: ApiRequest, id: str) -> ApiSession:
    info, shared = stored(request, id), state(request)
    with request.app.lock:
        if id not in shared.sessions:
            project = request.app.project(info["directory"])
            shared.sessions[id] = ApiSession(project, id, shared.events.log(id), shared.questions)
            if id not in request.app.sessions:
                shared.sessions[id].announce(resumed=True)
        return shared.sessions[id]
