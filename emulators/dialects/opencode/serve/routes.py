"""The table of routes."""

from collections.abc import Callable
from typing import Any
from urllib.parse import quote, unquote

from emulators import jsontext
from emulators.dialects.opencode import frames
from emulators.dialects.opencode.app import OpencodeApp
from emulators.dialects.opencode.conversation import PromptError
from emulators.dialects.opencode.serve import instance, sessions
from emulators.dialects.opencode.serve.request import ApiError, ApiRequest
from emulators.dialects.opencode.settings import ConfigError
from emulators.toolkit.node import Thrown
from emulators.types import Json

#: Each route's name in the SDK, by which a plugin calls it, and its function. That gets the values of the `{}`s.
ROUTES: dict[str, tuple[str, Callable[..., Any]]] = {
    "GET /global/health": ("global.health", instance.health),
    "POST /instance/dispose": ("instance.dispose", instance.dispose),
    "POST /log": ("app.log", instance.log),
    "POST /tui/show-toast": ("tui.showToast", instance.toast),
    "GET /path": ("path.get", instance.paths),
    "GET /vcs": ("vcs.get", instance.vcs),
    "GET /project": ("project.list", instance.projects),
    "GET /project/current": ("project.current", instance.current_project),
    "GET /config": ("config.get", instance.config),
    "GET /config/providers": ("config.providers", instance.configured_providers),
    "GET /provider": ("provider.list", instance.all_providers),
    "GET /agent": ("app.agents", instance.agents),
    "GET /command": ("command.list", instance.command_list),
    "GET /skill": ("app.skills", instance.skills),
    "GET /lsp": ("lsp.status", instance.nothing),
    "GET /formatter": ("formatter.status", instance.nothing),
    "GET /mcp": ("mcp.status", instance.servers),
    "POST /mcp": ("mcp.add", instance.add_server),
    "GET /permission": ("permission.list", sessions.permission_requests),
    "POST /permission/{}/reply": ("permission.reply", sessions.reply),
    "GET /question": ("question.list", sessions.questions),
    "POST /question/{}/reply": ("question.reply", sessions.answer),
    "POST /question/{}/reject": ("question.reject", sessions.dismiss),
    "GET /session": ("session.list", sessions.listed),
    "POST /session": ("session.create", sessions.create),
    "GET /session/status": ("session.status", sessions.statuses),
    "GET /session/{}": ("session.get", ApiRequest.stored),
    "PATCH /session/{}": ("session.update", sessions.update),
    "DELETE /session/{}": ("session.delete", sessions.delete),
    "GET /session/{}/children": ("session.children", sessions.children),
    "GET /session/{}/todo": ("session.todo", sessions.todos),
    "GET /session/{}/diff": ("session.diff", sessions.diff),
    "GET /session/{}/message": ("session.messages", sessions.messages),
    "GET /session/{}/message/{}": ("session.message", sessions.message),
    "POST /session/{}/message": ("session.prompt", sessions.prompt),
    "POST /session/{}/prompt_async": ("session.promptAsync", sessions.prompt_async),
    "POST /session/{}/command": ("session.command", sessions.command),
    "POST /session/{}/summarize": ("session.summarize", sessions.summarize),
    "POST /session/{}/fork": ("session.fork", sessions.fork),
    "POST /session/{}/abort": ("session.abort", sessions.abort),
    "POST /session/{}/permissions/{}": ("postSessionIdPermissionsPermissionId", sessions.respond),
}
#: How the real server's other routes start.
NOT_EMULATED = frozenset(
    {
        *("api", "auth", "config", "doc", "experimental", "file", "find", "global", "mcp", "project", "provider"),
        *("pty", "session", "sync", "tui", "vcs"),
    }
)
_PATTERNS = [(line.split("/"), function) for line, (_, function) in ROUTES.items()]


def dispatch(request: ApiRequest) -> tuple[int, Any]:
    """The status, and the body; None for an empty one, or for the web page. Raises `ApiError`."""
    steps = request.line.rstrip("/").split("/")
    for pattern, function in _PATTERNS:
        if len(pattern) == len(steps) and all(own in ("{}", step) for own, step in zip(pattern, steps, strict=True)):
            values = [unquote(step) for own, step in zip(pattern, steps, strict=True) if own == "{}"]
            try:
                answer = function(request, *values)
            except PromptError:
                raise ApiError(500, request.app.server_error()) from None
            return 204 if answer is None else 200, answer
    if steps[1:2] and steps[1] in NOT_EMULATED:
        problem = f"`{request.line}` is not emulated"
        request.app.process.journal.record({"event": "error", "message": problem})
        raise ApiError(501, frames.error("UnknownError", f"agentemu: {problem}"))
    if steps[1:] not in ([], ["favicon.ico"]):
        request.app.process.violation(f"{request.line}: there is no such route")
    return 200, None


def call(app: OpencodeApp, directory: str, name: str, options: Json) -> object:
    """Answers a call of a plugin's `client`, which names the route as the SDK does."""
    line = next((line for line, (known, _) in ROUTES.items() if known == name), None)
    if line is None:
        raise Thrown(f"agentemu: client.{name} is not emulated")
    values = sorted(options.get("path", {}).items(), key=lambda item: item[0] != "id")
    line = line.format(*(quote(str(value), safe="") for _, value in values))
    query = {key: jsontext.dumps(value).strip('"') for key, value in options.get("query", {}).items()}
    body = jsontext.encode(jsontext.dumps(options["body"])) if "body" in options else b""
    request = ApiRequest(app, line, directory, query, body)
    request.project = app.project(directory)  # without waiting for its start, which may be loading this plugin
    try:
        return dispatch(request)[1]
    except (ApiError, ConfigError) as error:
        raise Thrown(jsontext.dumps(error.body)) from None
