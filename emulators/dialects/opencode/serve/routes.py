"""The table of routes, and those that describe the server and a directory."""

import os
from collections.abc import Callable
from typing import Any
from urllib.parse import quote, unquote

from emulators import files, jsontext
from emulators.dialects.opencode import documents, formatters, frames, providers, slash, surface
from emulators.dialects.opencode.app import OpencodeApp
from emulators.dialects.opencode.conversation import PromptError
from emulators.dialects.opencode.serve import sessions
from emulators.dialects.opencode.serve.request import ApiError, ApiRequest
from emulators.dialects.opencode.settings import ConfigError
from emulators.dialects.opencode.snapshots import git
from emulators.types import Json

LOG_ENTRY = {"service": str, "level": ("debug", "info", "error", "warn"), "message": str}
TOAST = {"message": str, "variant": ("info", "success", "warning", "error")}
SERVER = {"command?": [str], "cwd?": str, "environment?": {"*": str}, "url?": str, "headers?": {"*": str}}
NEW_SERVER = {"name": str, "config": SERVER | {"type": ("local", "remote"), "timeout?": int}}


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


def configured_providers(request: ApiRequest) -> Json:
    known = request.project.models
    return {"providers": providers.providers(known), "default": providers.defaults(known)}


def all_providers(request: ApiRequest) -> Json:
    found = configured_providers(request)
    return {"all": found["providers"], "default": found["default"], "connected": list(found["default"])}


def list_skills(request: ApiRequest) -> list[Json]:
    return list(documents.skills(request.app.process, request.project.skill_files).values())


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
    "GET /config": ("config.get", lambda request: request.project.config),
    "GET /config/providers": ("config.providers", configured_providers),
    "GET /provider": ("provider.list", all_providers),
    "GET /agent": ("app.agents", lambda request: list(request.project.sorted_agents().values())),
    "GET /command": ("command.list", lambda request: list(slash.commands(request.project).values())),
    "GET /skill": ("app.skills", list_skills),
    "GET /lsp": ("lsp.status", lambda request: []),
    "GET /formatter": ("formatter.status", lambda request: formatters.statuses(request.project)),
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


def dispatch(request: ApiRequest) -> tuple[int, Any]:
    """The status, and the body; None for an empty one, or for the web page. Raises `ApiError`."""
    process, line = request.app.process, request.line.rstrip("/")
    # A name such as `/session/status` goes before a pattern such as `/session/{}`.
    for route, support in sorted(surface.ROUTES.names.items(), key=lambda item: item[0].count("{}")):
        if (values := _values(route.replace(":", " "), line)) is None:
            continue
        if support != "emulated":
            process.unemulated(f"route {route.replace(':', ' ')}", request.line)
            raise ApiError(501, frames.error("UnknownError", f"agentemu: `{request.line}` is not emulated"))
        process.check_surface(surface.PARAMETERS, list(request.query), request.line)
        _, function = ROUTES[route.replace(":", " ")]
        try:
            answer = function(request, *values)
        except PromptError as error:
            raise ApiError(400 if error.body else 500, error.body or request.app.server_error()) from None
        return (204, None) if function is sessions.prompt_async else (200, True if answer is None else answer)
    if line.split("/")[1:] not in ([], ["favicon.ico"]):
        process.violation(f"{request.line}: there is no such route")
    return 200, None


def _values(route: str, line: str) -> list[str] | None:
    """What stands for each `{}` of the route; None if the line is not of that route."""
    if route.endswith("*"):
        return [] if line.startswith(route[:-1]) else None
    pairs = list(zip(route.split("/"), line.split("/"), strict=False))
    if route.count("/") != line.count("/") or any(own not in ("{}", step) for own, step in pairs):
        return None
    return [unquote(step) for own, step in pairs if own == "{}"]


def call(app: OpencodeApp, directory: str, name: str, options: Json) -> Json:
    """Answers a call of a plugin's `client`, which names the route as the SDK does, with `data` or `error`."""
    line = next((line for line, (known, _) in ROUTES.items() if known == name), None)
    if line is None:
        app.process.unemulated(f"plugin input client.{name}", "a plugin")
        return {"status": 501, "error": frames.error("UnknownError", f"agentemu: client.{name} is not emulated")}
    values = sorted(options.get("path", {}).items(), key=lambda item: item[0] != "id")
    line = line.format(*(quote(str(value), safe="") for _, value in values))
    query = {key: jsontext.dumps(value).strip('"') for key, value in options.get("query", {}).items()}
    body = jsontext.encode(jsontext.dumps(options["body"])) if "body" in options else b""
    request = ApiRequest(app, line, directory, query, body)
    request.project = app.project(directory)  # without waiting for its start, which may be loading this plugin
    try:
        status, data = dispatch(request)
    except (ApiError, ConfigError) as error:
        return {"status": error.status if isinstance(error, ApiError) else 400, "error": error.body}
    return {"status": status, "data": data}
