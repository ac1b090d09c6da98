"""The routes that change or describe a directory's config, project, tools and MCP servers."""

import os

from emulators import jsontext
from emulators.dialects.opencode import calls, config_files, config_schema, frames, project_rows, settings, tools
from emulators.dialects.opencode.decoding import decode
from emulators.dialects.opencode.serve.request import ApiError, ApiRequest
from emulators.dialects.opencode.validation import SchemaError
from emulators.protocols.mcp import McpError
from emulators.protocols.mcp_pool import McpConnection
from emulators.protocols.notation import schema
from emulators.runtime import waiting
from emulators.toolkit import edits
from emulators.toolkit.config import merged, read_text
from emulators.types import Json

PROJECT = {"name?": str, "icon?": {"url?": str, "override?": str, "color?": str}, "commands?": {"start?": str}}


def global_config(request: ApiRequest) -> Json:
    config: Json = {}
    for _, layer in settings.global_layers(request.app.process, request.app.config_home):
        config = merged(config, layer)
    return config


def update_config(request: ApiRequest) -> Json:
    """Writes the directory's `config.json`. As on the real server, nothing reads that file."""
    given = _given_config(request)
    _merge_into(request, os.path.join(request.project.directory, "config.json"), given)
    request.app.dispose(request.project)
    return given


def update_global_config(request: ApiRequest) -> Json:
    given, app = _given_config(request), request.app
    if app.process.home("XDG_CONFIG_HOME", "opencode") != app.config_home:
        raise request.unemulated("changing your own global config")
    paths = [os.path.join(app.config_home, name) for name in ("opencode.jsonc", "opencode.json", "config.json")]
    path = next(filter(os.path.exists, paths), paths[0])
    if _merge_into(request, path, given):
        dispose_all(request)
    return config_files.parse(app.process, read_text(path) or "{}", path, app.config_home)


def dispose_all(request: ApiRequest) -> None:
    for project in list(request.app.projects.values()):
        request.app.dispose(project)
    request.app.publish_global("global.disposed", {}, {"directory": "global"})


def _given_config(request: ApiRequest) -> Json:
    config, issues = decode(request.body(dict, checked=False), config_schema.CONFIG)
    if issues:
        problem = str(SchemaError(issues[0][0].replace(" | undefined", " | null"), tuple(issues[0][1])))
        raise request.violation(f"bad body: {problem}", 400, frames.error("BadRequest", problem, kind="Payload"))
    return dict(config)


def _merge_into(request: ApiRequest, path: str, given: Json) -> bool:
    """Returns whether the file has changed."""
    before = read_text(path) or "{}"
    try:
        old = jsontext.loads(before)
    except ValueError:
        old = config_files.parse_jsonc(before, path)
        request.app.process.unemulated("keeping the comments of a config file that is changed", path)
    after = frames.indented(merged(old if isinstance(old, dict) else {}, given))
    try:
        edits.write(path, after)
    except OSError:
        raise ApiError(500, request.app.server_error()) from None
    return after != before


def update_project(request: ApiRequest, id: str) -> Json:
    body = request.body(PROJECT)
    request.project.save()
    columns = {key: body[key] for key in ("name", "commands") if key in body}
    names = {"url": "icon_url", "override": "icon_url_override", "color": "icon_color"}
    project_rows.update_project(
        request.app, id, columns | {names[key]: value for key, value in body.get("icon", {}).items() if key in names}
    )
    for project in project_rows.projects(request.app):
        if project["id"] == id:
            request.app.publish_global("project.updated", project, {"directory": "global", "project": id})
            return project
    raise ApiError(404, {"_tag": "ProjectNotFoundError", "projectID": id, "message": f"Project not found: {id}"})


def directories(request: ApiRequest, id: str) -> list[Json]:
    request.project.save()
    return [{"directory": one["worktree"]} for one in project_rows.projects(request.app) if one["id"] == id != "global"]


def init_git(request: ApiRequest) -> Json:
    from emulators.dialects.opencode.serve import vcs

    app, project = request.app, request.project
    if not project.in_git:
        if vcs.run(project.directory, "init", "--quiet").status:
            raise ApiError(500, app.server_error())
        app.dispose(project)
        project = app.project(project.directory)
    return project_rows.described(project)


def tool_ids(request: ApiRequest) -> list[str]:
    own = [name for name in tools.BUILT_IN if name != calls.STRUCTURED_OUTPUT]
    own.insert(own.index("skill"), "websearch")
    return [*own, *(request.project.plugins.tools if request.project.plugins else ())]


def list_tools(request: ApiRequest) -> list[Json]:
    model = {"providerID": request.text("provider"), "modelID": request.text("model")}
    request.app.process.unemulated("descriptions of tools and their parameters", request.line)
    absent = ["websearch", *(("edit", "write") if request.project.models.uses_patches(model) else ("apply_patch",))]
    return [
        {"id": name, "description": f"The tool {name}.", "parameters": schema(tools.BUILT_IN.get(name, ("", {}))[1])}
        for name in tool_ids(request)
        if name not in absent
    ]


def connect(request: ApiRequest, name: str) -> None:
    request.project.mcp().connect({name: _server(request, name).config | {"enabled": True}})


def disconnect(request: ApiRequest, name: str) -> None:
    _server(request, name).close()


def start_auth(request: ApiRequest, name: str) -> None:
    config = _server(request, name).config
    if config["type"] == "remote" and config.get("oauth") is not False:
        raise request.unemulated("logging in to an MCP server")
    raise ApiError(400, {"error": f"MCP server {name} does not support OAuth"})


def finish_auth(request: ApiRequest, name: str) -> None:
    _server(request, name)
    raise request.unemulated("logging in to an MCP server")


def remove_auth(request: ApiRequest, name: str) -> Json:
    _server(request, name)
    return {"success": True}


def resources(request: ApiRequest) -> Json:
    found = {}
    for name, client in request.project.mcp().connected().items():
        try:
            listed = client.listed("resources", waiting.wait)
        except McpError:
            continue
        prefix = name.replace("%", "%25").replace(":", "%3A")
        for one in listed:
            known = {key: one[key] for key in ("name", "uri", "description", "mimeType") if key in one}
            found[f"{prefix}:{one.get('uri')}"] = known | {"client": name}
    return found


def _server(request: ApiRequest, name: str) -> McpConnection:
    if connection := request.project.mcp().connections.get(name):
        return connection
    raise ApiError(404, {"_tag": "McpServerNotFoundError", "name": name, "message": f"MCP server not found: {name}"})
