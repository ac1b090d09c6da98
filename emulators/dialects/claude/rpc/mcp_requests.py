"""The control requests by which a client manages and uses the CLI's MCP servers."""

from emulators.dialects.claude import settings
from emulators.dialects.claude.calls import mcp_name
from emulators.dialects.claude.mcp_client import ELICITATION_COMPLETE
from emulators.dialects.claude.rpc.request import ControlRequest
from emulators.dialects.claude.tools.mcp import outcome_of
from emulators.hints import Json
from emulators.protocols.mcp import McpClient, McpError
from emulators.runtime import waiting


def mcp_toggle(control: ControlRequest) -> None:
    name, servers = str(control.fields.get("serverName")), control.app.mcp_pool()
    if name not in servers.connections:
        control.fail(f"Server not found: {name}")
        return
    servers.connections[name].close("pending" if control.fields.get("enabled", True) else "disabled")
    servers.start_all()
    control.succeed_when_connected(lambda: None)


mcp_reconnect = mcp_toggle


def mcp_set_servers(control: ControlRequest) -> None:
    servers, given = control.app.mcp_pool(), settings.table(control.fields, "servers")
    added, removed = servers.replace(given)
    servers.start_all()
    connections = [servers.connections[name] for name in added]
    blocked = [name for name in given if name not in servers.connections]
    change: Json = {"added": added, "removed": removed}
    if blocked:
        change["error_codes"] = dict.fromkeys(blocked, "POLICY_BLOCKED")
    errors = dict.fromkeys(blocked, "Blocked by enterprise policy (allowedMcpServers/deniedMcpServers)")
    control.succeed_when_connected(
        lambda: change | {"errors": errors | {it.name: it.error for it in connections if it.error}}
    )


def mcp_status(control: ControlRequest) -> None:
    pool = control.app.mcp_pool()
    errors = {"configErrors": pool.skipped} if control.fields.get("with_config_errors") else {}
    control.succeed({"mcpServers": pool.status()} | errors)


def mcp_call(control: ControlRequest) -> None:
    """Calls a tool, with no hook and no permission check."""
    if not isinstance(name := control.fields.get("tool"), str):
        control.fail("mcp_call: tool must be a string")
    elif not name.startswith("mcp__") or name.count("__") < 2:
        control.fail(f"Not a fully-qualified MCP tool name: {name}")
    else:
        control.when_connected(lambda: _call(control, name))


def _call(control: ControlRequest, name: str) -> None:
    _, server, tool = name.split("__", 2)
    if not (client := _connected(control, server)):
        control.fail(f"MCP server not connected: {server}", error_code="mcp_server_not_connected")
        return
    tool = next((own for own in client.tools if mcp_name(server, own) == name), tool)
    try:
        result = client.call(tool, settings.table(control.fields, "arguments"), waiting.wait)
    except McpError as error:
        control.fail(str(error))
        return
    outcome, meta = outcome_of(name, server, result), {"_meta": result["_meta"]} if "_meta" in result else {}
    if outcome.failed and control.fields.get("soft_error_result"):
        control.succeed({"content": result["content"], "isError": True} | meta)
    elif outcome.failed:
        control.fail(outcome.output)
    elif result.get("structuredContent") is None:
        control.succeed({"content": result["content"]} | meta)
    else:
        control.succeed({"content": outcome.output, "structuredContent": result["structuredContent"]} | meta)


def mcp_message(control: ControlRequest) -> None:
    """Takes a request or a notification of a server that runs in the client."""
    connection = control.app.mcp_pool().connections.get(str(control.fields.get("server_name")))
    message = settings.table(control.fields, "message")

    def answer() -> None:
        if connection and connection.client and connection.config.get("type") == "sdk" and "method" in message:
            connection.client.receive(message)
        control.succeed()

    if message.get("method") == ELICITATION_COMPLETE and "Notification" in control.app.callbacks:
        control.when_connected(answer)  # this thread has to read the callback's answer
    else:
        answer()


def mcp_read_resource(control: ControlRequest) -> None:
    server, uri = str(control.fields.get("serverName")), str(control.fields.get("uri"))

    def answer() -> None:
        if not (client := _connected(control, server)):
            control.fail(f"Server not found: {server}")
            return
        try:
            control.succeed({"contents": client.read_resource(uri, waiting.wait).get("contents", [])})
        except McpError as error:
            control.fail(str(error))

    if uri.startswith("ui://"):
        control.when_connected(answer)
    else:
        control.fail("mcp_read_resource: uri must use the ui:// scheme")


def set_mcp_permission_mode_override(control: ControlRequest) -> None:
    """Keeps a mode that asks nobody from covering one server's tools."""
    server, mode = str(control.fields.get("serverName")), control.fields.get("mode")
    if mode not in ("default", "auto", None):
        why = "Permission mode override over the control channel is tighten-only ('default', 'auto', or null)"
        control.fail(f"{why}; rejected '{mode}'")
        return
    control.app.server_modes[mcp_name(server, "")] = mode or ""
    if server in control.app.mcp_pool().connections:
        control.succeed()
    else:
        later = "override stored but will not apply until a server with that exact name connects"
        control.succeed({"warning": f"MCP server '{server}' is not yet known; {later}."})


def _connected(control: ControlRequest, server: str) -> McpClient | None:
    connections = control.app.mcp_pool().connections.values()
    named = (it for it in connections if mcp_name(it.name, "") == mcp_name(server, ""))
    return next((it.client for it in named if it.status == "connected"), None)
