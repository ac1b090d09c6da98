"""The requests with which a client itself uses the MCP servers. Each is answered from a thread of its own."""

import contextlib
import os
from collections.abc import Callable, Iterator
from urllib.parse import urlsplit

from emulators import jsontext
from emulators.dialects.codex import records
from emulators.dialects.codex.client import InvalidRequest
from emulators.dialects.codex.layers import CodexConfig
from emulators.dialects.codex.mcp import CodexMcpPool, is_tool_enabled, tool_seconds
from emulators.dialects.codex.rpc.connection import AppServer, page
from emulators.dialects.codex.rpc.params import ANY_THREAD, PAGE, THREAD
from emulators.dialects.codex.thread import CodexThread, ThreadSettings
from emulators.dialects.codex.validation import struct
from emulators.errors import NotEmulated
from emulators.hints import Json
from emulators.protocols.jsonrpc import INTERNAL_ERROR, RpcError, RpcRequest
from emulators.protocols.mcp import LISTS, MAX_PAGES, McpClient, McpError
from emulators.runtime import waiting

TOOL_FIELDS = ("name", "title", "description", "inputSchema", "outputSchema", "annotations", "icons", "_meta")
INFO_FIELDS = ("name", "title", "version", "description", "icons", "websiteUrl")
RESULT_FIELDS = ("content", "structuredContent", "isError", "_meta")
RUNTIME_STATUSES = {"pending": "starting", "connected": "connected", "failed": "failed"}


def list_statuses(app: AppServer, request: RpcRequest) -> None:
    """Like codex, it starts the servers anew to ask them, unless the thread's own have all that is asked for."""
    params, (config, cwd) = request.params, _scope(app, request)
    own = app.session(request).mcp if params.get("threadId") else None
    servers = config.get("mcp_servers", {})
    listed = page(
        request, [name for name in sorted(servers) if params.get("serverName") in (None, name)], "MCP servers"
    )

    def status(pool: CodexMcpPool, name: str) -> Json:
        connection = own.connections.get(name) if own else None
        runtime = RUNTIME_STATUSES.get(connection.status if connection else "", "disabled")
        found = _status(pool, name, servers[name], params.get("detail") != "toolsAndAuthOnly")
        return found | {"runtimeStatus": runtime if params.get("threadId") else None}

    def answer() -> Json:
        running = {name for name, one in own.connections.items() if one.status == "connected"} if own else set()
        if own and params.get("detail") == "toolsAndAuthOnly" and running.issuperset(listed["data"]):
            return listed | {"data": [status(own, name) for name in listed["data"]]}
        with _started(app, config, cwd, listed["data"]) as pool:
            return listed | {"data": [status(pool, name) for name in listed["data"]]}

    _answer_later(request, answer)


def _of_plugin(tool: Json, plugin: str) -> Json:
    own = str(tool.get("description") or "").strip()
    own += "." if own and own[-1] not in ".!?" else ""
    return tool | {"description": f"{own} This tool is part of plugin `{plugin}`.".lstrip()}


def _status(pool: CodexMcpPool, name: str, config: Json, full: bool) -> Json:
    client, url = pool.client(name, waiting.wait), config.get("url")
    tools = {key: tool for key, tool in (client.tools if client else {}).items() if is_tool_enabled(config, key)}
    if "plugin_id" in config:
        tools = {key: _of_plugin(tool, config["plugin_id"].partition("@")[0]) for key, tool in tools.items()}
    has_token = config.get("bearer_token_env_var") or "authorization" in map(str.lower, config.get("http_headers", ()))
    return {
        "environmentId": "local" if "plugin_id" in config else None,
        "pluginId": config.get("plugin_id"),
        "toolListMeta": None,
        "name": name,
        "httpOrigin": url and "{0.scheme}://{0.netloc}".format(urlsplit(url)),
        "httpUrl": url,
        "serverInfo": client and {key: client.info.get(key) for key in INFO_FIELDS},
        "serverCapabilities": client and client.capabilities,
        "tools": {key: _only(tool, TOOL_FIELDS) for key, tool in tools.items()},
        "toolsError": _failure(pool, name),
        **{
            kind: _listed(client, kind, config) if client and full else []
            for kind in ("resources", "resourceTemplates")
        },
        "authStatus": "bearerToken" if has_token else "unsupported",
    }


def _listed(client: McpClient, kind: str, config: Json) -> list[Json]:
    """codex asks even a server that has not declared the capability."""
    found: list[Json] = []
    cursor, seconds = None, tool_seconds(config)
    with contextlib.suppress(McpError):
        for _ in range(MAX_PAGES):
            result = client.request(LISTS[kind][1], {"cursor": cursor} if cursor else None, waiting.wait, seconds)
            found += result[kind] if isinstance(result.get(kind), list) else []
            if not (cursor := result.get("nextCursor")):
                return found
    return []


def read_resource(app: AppServer, request: RpcRequest) -> None:
    params, (config, cwd) = request.params, _scope(app, request)
    name, own = params["server"], app.session(request) if params.get("threadId") else None

    def answer() -> Json:
        with contextlib.nullcontext(own.mcp) if own else _started(app, config, cwd, [name]) as pool:
            client, server = _connected(pool, name)
            result = client.read_resource(params["uri"], waiting.wait, tool_seconds(server))
        return {"contents": result.get("contents", []), "originCallId": None}

    _answer_later(request, answer)


def call_tool(app: AppServer, request: RpcRequest) -> None:
    """No hook runs, nobody is asked, and the thread gets no item."""
    session, params = app.session(request), request.params
    name, tool, arguments, meta = params["server"], params["tool"], params.get("arguments"), params.get("_meta")

    def answer() -> Json:
        client, server = _connected(session.mcp, name)
        if not is_tool_enabled(server, tool):
            raise McpError(f"tool '{tool}' is disabled for MCP server '{name}'")
        if not isinstance(arguments, dict | None):
            why = f"MCP tool arguments must be a JSON object, got {jsontext.dumps(arguments)}"
            raise McpError(f"tool call failed for `{name}/{tool}`: {why}")
        given = {"_meta": (meta if isinstance(meta, dict) else {}) | {"threadId": session.id}, "name": tool}
        given |= {} if arguments is None else {"arguments": arguments}
        return {"content": []} | _only(
            client.request("tools/call", given, waiting.wait, tool_seconds(server)), RESULT_FIELDS
        )

    _answer_later(request, answer)


def reload(app: AppServer, request: RpcRequest) -> None:
    """Gives each loaded thread the servers that the files now name."""
    for session in app.sessions.values():
        own = session.thread.settings
        servers = app.reread(session).get("mcp_servers", {})
        if servers and not session.mcp:
            own.config["mcp_servers"] = {}
            session.mcp = CodexMcpPool(session.thread)
            session.mcp.begin()
        if session.mcp:
            own.config["mcp_servers"] = servers
            session.mcp.refresh()
    request.reply()


def log_in(app: AppServer, request: RpcRequest) -> None:
    name = request.params["name"]
    if not (server := _scope(app, request)[0].get("mcp_servers", {}).get(name)):
        raise InvalidRequest(f"No MCP server named '{name}' found.")
    if "command" in server:
        raise InvalidRequest("OAuth login is only supported for streamable HTTP servers.")
    raise NotEmulated("an OAuth login to an MCP server")


def _scope(app: AppServer, request: RpcRequest) -> tuple[CodexConfig, str]:
    """The settings that name the servers, and the folder in which they start."""
    if not request.params.get("threadId"):
        return app.configuration(os.getcwd()), app.home
    session = app.session(request)
    return app.reread(session), session.cwd


@contextlib.contextmanager
def _started(app: AppServer, config: CodexConfig, cwd: str, names: list[str]) -> Iterator[CodexMcpPool]:
    """These servers, for one request. They belong to a thread of which the client is told nothing."""
    servers = {name: one | {"required": False} for name, one in config.get("mcp_servers", {}).items() if name in names}
    config = CodexConfig(config | {"mcp_servers": servers}, config.layers, config.trust)
    own = ThreadSettings(config, cwd, app.models, app.permissions(config, cwd, {}))
    pool = CodexMcpPool(CodexThread(app, records.new_rollout(app, own, {"ephemeral": True}), own))
    pool.persistent = False
    try:
        pool.start_required()
        pool.wait_until_settled()
        yield pool
    finally:
        pool.close()


def _connected(pool: CodexMcpPool | None, name: str) -> tuple[McpClient, Json]:
    if not (pool and (connection := pool.connections.get(name))):
        raise McpError(f"unknown MCP server '{name}'")
    waiting.wait(lambda: connection.status != "pending")
    if not (client := pool.client(name, waiting.wait)):
        raise McpError(f"failed to get client: {_failure(pool, name)}")
    return client, connection.config


def _failure(pool: CodexMcpPool, name: str) -> str | None:
    return f"MCP startup failed: {pool.errors[name]}" if pool.errors.get(name) else None


def _only(given: Json, keys: tuple[str, ...]) -> Json:
    return {key: given[key] for key in keys if given.get(key) is not None}


def _answer_later(request: RpcRequest, answer: Callable[[], Json]) -> None:
    def run() -> None:
        try:
            request.reply(answer())
        except McpError as error:
            request.fail(RpcError(error.code or INTERNAL_ERROR, str(error)))

    waiting.spawn(run)


_STATUS = PAGE | ANY_THREAD | {"detail?": ("full", "toolsAndAuthOnly"), "serverName?": str}
METHODS = {
    "mcpServerStatus/list": (list_statuses, struct("ListMcpServerStatusParams", _STATUS)),
    "mcpServer/resource/read": (
        read_resource,
        struct("McpResourceReadParams", ANY_THREAD | {"server": str, "uri": str}),
    ),
    "mcpServer/tool/call": (call_tool, struct("McpServerToolCallParams", THREAD | {"server": str, "tool": str})),
    "mcpServer/oauth/login": (log_in, struct("McpServerOauthLoginParams", ANY_THREAD | {"name": str})),
    "config/mcpServer/reload": (reload, None),
}
