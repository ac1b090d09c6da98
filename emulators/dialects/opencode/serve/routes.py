"""The table of routes, and those that describe the server and a directory."""

import os
from collections.abc import Callable
from typing import Any
from urllib.parse import quote, unquote

from emulators import files, jsontext
from emulators.dialects.opencode import frames, providers, settings, slash
from emulators.dialects.opencode.app import OpencodeApp
from emulators.dialects.opencode.conversation import PromptError
from emulators.dialects.opencode.serve import sessions
from emulators.dialects.opencode.serve.request import ApiError, ApiRequest
from emulators.dialects.opencode.snapshots import git
from emulators.toolkit.node import JavaScriptError
from emulators.types import Json

LOG_ENTRY = {"service": str, "level": ("debug", "info", "error", "warn"), "message": str}
TOAST = {"message": str, "variant": ("info", "success", "warning", "error")}
NEW_SERVER = {"name": str, "config": settings.SERVER | {"type": ("local", "remote")}}


def log(request: ApiRequest) -> None:
    request.body(LOG_ENTRY)


def toast(request: ApiRequest) -> None:
    request.project.publish("tui.toast.show", **({"duration": 5000} | request.body(TOAST)))


def paths(request: ApiRequest) -> Json:
    app, project = request.app, request.project
    homes = {"home": files.expand_home("~"), "state": app.process.named_home("XDG_STATE_HOME", "opencode")}
    return homes | {"config": app.config_home, "worktree": project.worktree, "directory": project.directory}


def vcs(request: ApiRequest) -> Json:
    def named(*arguments: str) -> list[str]:
        return os.fsdecode(git(request.project.directory, *arguments)).split()

    current = named("symbolic-ref", "--quiet", "--short", "HEAD")
    usual = named("branch", "--list", "--format=%(refname:short)", "main", "master")
    return {key: names[0] for key, names in (("branch", current), ("default_branch", usual)) if names}


def projects(request: ApiRequest) -> list[Json]:
    request.project.save()
    return request.app.store.projects()


def current_project(request: ApiRequest) -> Json:
    return next(project for project in projects(request) if project["id"] == request.project.id)


def config(request: ApiRequest) -> Json:
    username = os.environ.get("USER") or "unknown"
    return {"command": {}, "plugin": [], "username": username, "mode": {}, "agent": {}} | request.project.config


def configured_providers(request: ApiRequest) -> Json:
    known = request.project.models
    return {"providers": providers.providers(known), "default": providers.defaults(known)}


def all_providers(request: ApiRequest) -> Json:
    found = configured_providers(request)
    return {"all": found["providers"], "default": found["default"], "connected": list(found["default"])}


def add_server(request: ApiRequest) -> Json:
    body = request.body(NEW_SERVER)
    request.project.mcp().connect({body["name"]: body["config"]})
    return request.project.mcp().statuses()


#: Each route's name in the SDK, by which a plugin calls it, and its function. That gets the request and the
#: values of the `{}`s, and returns the body; None stands for `true`.
ROUTES: dict[str, tuple[str, Callable[..., Any]]] = {
    "GET /global/health": ("global.health", lambda request: {"healthy": True, "version": request.app.version}),
    "POST /instance/dispose": ("instance.dispose", lambda request: request.app.dispose(request.project)),
    "POST /log": ("app.log", log),
    "POST /tui/show-toast": ("tui.showToast", toast),
    "GET /path": ("path.get", paths),
    "GET /vcs": ("vcs.get", vcs),
    "GET /project": ("project.list", projects),
    "GET /project/current": ("project.current", current_project),
    "GET /config": ("config.get", config),
    "GET /config/providers": ("config.providers", configured_providers),
    "GET /provider": ("provider.list", all_providers),
    "GET /agent": ("app.agents", lambda request: list(request.project.sorted_agents().values())),
    "GET /command": ("command.list", lambda request: list(slash.commands(request.project).values())),
    "GET /skill": ("app.skills", lambda request: list(slash.skills(request.project).values())),
    "GET /lsp": ("lsp.status", lambda request: []),
    "GET /formatter": ("formatter.status", lambda request: []),
    "GET /mcp": ("mcp.status", lambda request: request.project.mcp().statuses()),
    "POST /mcp": ("mcp.add", add_server),
    "GET /permission": ("permission.list", lambda request: sessions.pending(request, "per")),
    "POST /permission/{}/reply": ("permission.reply", sessions.reply),
    "GET /question": ("question.list", lambda request: sessions.pending(request, "que")),
    "POST /question/{}/reply": ("question.reply", sessions.answer_question),
    "POST /question/{}/reject": ("question.reject", sessions.dismiss),
    "GET /session": ("session.list", sessions.listed),
    "POST /session": ("session.create", sessions.create),
    "GET /session/status": ("session.status", sessions.statuses),
    "GET /session/{}": ("session.get", ApiRequest.stored),
    "PATCH /session/{}": ("session.update", sessions.update),
    "DELETE /session/{}": ("session.delete", sessions.delete),
    "GET /session/{}/children": ("session.children", sessions.children),
    "GET /session/{}/todo": ("session.todo", lambda request, id: request.app.store.todos(request.stored(id)["id"])),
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
NOT_EMULATED = {"api", "auth", "config", "doc", "experimental", "file", "find", "global", "mcp", "project", "provider"}
NOT_EMULATED |= {"pty", "session", "sync", "tui", "vcs"}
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
            return (204, None) if function is sessions.prompt_async else (200, True if answer is None else answer)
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
        raise JavaScriptError(f"agentemu: client.{name} is not emulated")
    values = sorted(options.get("path", {}).items(), key=lambda item: item[0] != "id")
    line = line.format(*(quote(str(value), safe="") for _, value in values))
    query = {key: jsontext.dumps(value).strip('"') for key, value in options.get("query", {}).items()}
    body = jsontext.encode(jsontext.dumps(options["body"])) if "body" in options else b""
    request = ApiRequest(app, line, directory, query, body)
    request.project = app.project(directory)  # without waiting for its start, which may be loading this plugin
    try:
        return dispatch(request)[1]
    except (ApiError, settings.ConfigError) as error:
        raise JavaScriptError(jsontext.dumps(error.body)) from None
