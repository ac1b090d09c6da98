"""The table of routes, and those that describe the server and a directory."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any
from urllib.parse import quote, unquote

from emulators import files, jsontext
from emulators.dialects.opencode import documents, formatters, frames, project_rows, providers, slash, surface
from emulators.dialects.opencode.app import OpencodeApp
from emulators.dialects.opencode.conversation import PromptError
from emulators.dialects.opencode.serve import sessions
from emulators.dialects.opencode.serve.request import NO_CONTENT, ApiError, ApiRequest, RawBody
from emulators.dialects.opencode.settings import ConfigError
from emulators.engine.tools import load
from emulators.protocols.notation import tagged
from emulators.types import Json

LOG_ENTRY = {"service": str, "level": ("debug", "info", "error", "warn"), "message": str}
SERVER = {"enabled?": bool, "timeout?": int}
LOCAL_SERVER = SERVER | {"command": [str], "cwd?": str, "environment?": {"*": str}}
NEW_SERVER = {"name": str, "config": tagged(local=LOCAL_SERVER, remote=SERVER | {"url": str, "headers?": {"*": str}})}
#: The order of the SDK's path parameters in a route. Any other comes last.
PATH_ORDER = {"id": 0, "sessionID": 1, "messageID": 2}
#: By the step of a path that comes before an id: the id's name, and how it starts.
IDS = {
    "message": ("messageID", "msg"),
    "part": ("partID", "prt"),
    "permission": ("requestID", "per"),
    "permissions": ("permissionID", "per"),
    "question": ("requestID", "que"),
}


def log(request: ApiRequest) -> None:
    request.body(LOG_ENTRY)


def paths(request: ApiRequest) -> Json:
    app, project = request.app, request.project
    homes = {"home": files.expand_home("~"), "state": app.process.named_home("XDG_STATE_HOME", "opencode")}
    return homes | {"config": app.config_home, "worktree": project.worktree, "directory": project.directory}


def projects(request: ApiRequest) -> list[Json]:
    request.project.save()
    return project_rows.projects(request.app)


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
#: values of the `{}`s, and returns the body; None stands for `true`. One that is given by name is loaded
#: when it is first called.
ROUTES: dict[str, tuple[str, Callable[..., Any] | str]] = {
    "GET /global/health": ("global.health", lambda request: {"healthy": True, "version": request.app.version}),
    "POST /instance/dispose": ("instance.dispose", lambda request: request.app.dispose(request.project)),
    "POST /log": ("app.log", log),
    "GET /path": ("path.get", paths),
    "GET /project": ("project.list", projects),
    "GET /project/current": ("project.current", lambda request: project_rows.described(request.project)),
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
    "GET /session": ("session.list", "lists.listed"),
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
    "POST /session/{}/init": ("session.init", sessions.init),
    "GET /experimental/session": ("experimental.session.list", "lists.listed_everywhere"),
    "GET /experimental/capabilities": ("experimental.capabilities.get", lambda request: {"backgroundSubagents": False}),
    "POST /experimental/session/{}/background": ("experimental.session.background", lambda request, id: False),
    "GET /file/status": ("file.status", lambda request: []),
    "GET /global/config": ("global.config.get", "instance.global_config"),
    "PATCH /global/config": ("global.config.update", "instance.update_global_config"),
    "POST /global/dispose": ("global.dispose", "instance.dispose_all"),
    "PATCH /config": ("config.update", "instance.update_config"),
    "PATCH /project/{}": ("project.update", "instance.update_project"),
    "GET /project/{}/directories": ("project.directories", "instance.directories"),
    "POST /project/git/init": ("project.initGit", "instance.init_git"),
    "GET /experimental/tool": ("tool.list", "instance.list_tools"),
    "GET /experimental/tool/ids": ("tool.ids", "instance.tool_ids"),
    "GET /experimental/resource": ("experimental.resource.list", "instance.resources"),
    "POST /mcp/{}/connect": ("mcp.connect", "instance.connect"),
    "POST /mcp/{}/disconnect": ("mcp.disconnect", "instance.disconnect"),
    "POST /mcp/{}/auth": ("mcp.auth.start", "instance.start_auth"),
    "POST /mcp/{}/auth/authenticate": ("mcp.auth.authenticate", "instance.start_auth"),
    "DELETE /mcp/{}/auth": ("mcp.auth.remove", "instance.remove_auth"),
    "POST /mcp/{}/auth/callback": ("mcp.auth.callback", "instance.finish_auth"),
    "GET /experimental/worktree": ("worktree.list", "worktrees.listed"),
    "POST /experimental/worktree": ("worktree.create", "worktrees.create"),
    "DELETE /experimental/worktree": ("worktree.remove", "worktrees.remove"),
    "POST /experimental/worktree/reset": ("worktree.reset", "worktrees.reset"),
    "GET /file": ("file.list", "folder.listed"),
    "GET /file/content": ("file.read", "folder.content"),
    "GET /find": ("find.text", "folder.find_text"),
    "GET /find/file": ("find.files", "folder.find_files"),
    "GET /find/symbol": ("find.symbols", "folder.find_symbols"),
    "GET /vcs": ("vcs.get", "vcs.branches"),
    "GET /vcs/status": ("vcs.status", "vcs.status"),
    "GET /vcs/diff": ("vcs.diff", "vcs.diff"),
    "GET /vcs/diff/raw": ("vcs.diff.raw", "vcs.raw_diff"),
    "POST /vcs/apply": ("vcs.apply", "vcs.apply"),
    "POST /tui/show-toast": ("tui.showToast", "tui.toast"),
    "POST /tui/append-prompt": ("tui.appendPrompt", "tui.append_prompt"),
    "POST /tui/clear-prompt": ("tui.clearPrompt", "tui.fixed_command"),
    "POST /tui/submit-prompt": ("tui.submitPrompt", "tui.fixed_command"),
    "POST /tui/open-help": ("tui.openHelp", "tui.fixed_command"),
    "POST /tui/open-models": ("tui.openModels", "tui.fixed_command"),
    "POST /tui/open-sessions": ("tui.openSessions", "tui.fixed_command"),
    "POST /tui/open-themes": ("tui.openThemes", "tui.fixed_command"),
    "POST /tui/execute-command": ("tui.executeCommand", "tui.execute_command"),
    "POST /tui/select-session": ("tui.selectSession", "tui.select_session"),
    "POST /tui/publish": ("tui.publish", "tui.publish"),
    "POST /session/{}/shell": ("session.shell", "history.shell"),
    "POST /session/{}/revert": ("session.revert", "history.revert"),
    "POST /session/{}/unrevert": ("session.unrevert", "history.unrevert"),
    "DELETE /session/{}/message/{}": ("session.deleteMessage", "history.delete_message"),
    "DELETE /session/{}/message/{}/part/{}": ("part.delete", "history.delete_part"),
    "PATCH /session/{}/message/{}/part/{}": ("part.update", "history.update_part"),
}


def dispatch(request: ApiRequest) -> tuple[int, Any]:
    """The status, and the body; None for an empty one, or for the web page. Raises `ApiError`."""
    process, line = request.app.process, request.route
    for route, support in _candidates(line.partition(" ")[0], line.count("/")):
        if (values := _values(route.replace(":", " "), line)) is None:
            continue
        if support != "emulated":
            raise request.unemulated(f"route {route.replace(':', ' ')}")
        process.check_surface(surface.PARAMETERS, list(request.query), request.line)
        _check_ids(request, route, values)
        function = _function(route.replace(":", " "))
        try:
            answer = function(request, *values)
        except PromptError as error:
            raise ApiError(400 if error.body else 500, error.body or request.app.server_error()) from None
        return (204, None) if answer is NO_CONTENT else (200, True if answer is None else answer)
    if line.split("/")[1:] not in ([], ["favicon.ico"]):
        process.violation(f"{request.line}: there is no such route")
    return 200, None


@lru_cache(maxsize=64)
def _candidates(method: str, depth: int) -> list[tuple[str, str]]:
    """The routes of that form. A name such as `/session/status` goes before a pattern such as `/session/{}`."""
    found = (item for item in surface.ROUTES.names.items() if item[0].count("/") == depth or item[0].endswith("*"))
    return sorted((item for item in found if item[0].startswith(method)), key=lambda item: item[0].count("{}"))


def _check_ids(request: ApiRequest, route: str, values: list[str]) -> None:
    kinds = (before.rpartition("/")[2] for before in route.split("/{}"))
    for kind, id in zip(kinds, values, strict=False):
        if kind in IDS and not id.startswith(IDS[kind][1]):
            problem = f'Expected a string starting with "{IDS[kind][1]}", got {jsontext.dumps(id)}'
            raise request.bad(f'{problem}\n  at ["{IDS[kind][0]}"]', "Params")
        if kind == "session" and not (id.startswith("ses") or request.is_under_api):
            raise ApiError(500, request.app.server_error())


def _function(route: str) -> Any:
    if route in ROUTES:
        package, function = "serve", ROUTES[route][1]
    else:
        from emulators.dialects.opencode.api import routes

        package, function = "api", routes.ROUTES[route]
    return load(f"emulators.dialects.opencode.{package}", function) if isinstance(function, str) else function


def _values(route: str, line: str) -> list[str] | None:
    """What stands for each `{}` of the route; None if the line is not of that route."""
    if route.endswith("*"):
        return [unquote(line[len(route) - 1 :])] if line.startswith(route[:-1]) else None
    pairs = list(zip(route.split("/"), line.split("/"), strict=False))
    if route.count("/") != line.count("/") or any(own not in ("{}", step, step.lower()) for own, step in pairs):
        return None
    return [unquote(step) for own, step in pairs if own == "{}"]


def call(app: OpencodeApp, directory: str, name: str, options: Json) -> Json:
    """Answers a call of a plugin's `client`, which names the route as the SDK does, with `data` or `error`."""
    line = next((line for line, (known, _) in ROUTES.items() if known == name), None)
    if line is None:
        app.process.unemulated(f"plugin input client.{name}", "a plugin")
        return {"status": 501, "error": frames.error("UnknownError", f"agentemu: client.{name} is not emulated")}
    values = sorted(options.get("path", {}).items(), key=lambda item: PATH_ORDER.get(item[0], len(PATH_ORDER)))
    line = line.format(*(quote(str(value), safe="") for _, value in values))
    query = {key: jsontext.dumps(value).strip('"') for key, value in options.get("query", {}).items()}
    body = jsontext.encode(jsontext.dumps(options["body"])) if "body" in options else b""
    request = ApiRequest(app, line, directory, query, body)
    request.project = app.project(directory)  # without waiting for its start, which may be loading this plugin
    try:
        status, data = dispatch(request)
    except (ApiError, ConfigError) as error:
        return {"status": error.status if isinstance(error, ApiError) else 400, "error": error.body}
    return {"status": status, "data": data.content.decode("utf-8", "replace") if isinstance(data, RawBody) else data}
