"""The agent's end of the Agent Client Protocol: its requests, their parameters, and the shapes of its updates."""

from emulators.hints import Any, Json
from emulators.protocols import validation
from emulators.protocols.jsonrpc import INVALID_PARAMS, METHOD_NOT_FOUND, RpcError, RpcPeer, RpcRequest
from emulators.protocols.notation import schema, tagged
from emulators.protocols.validation import Mismatch

VERSION = 1
AUTH_REQUIRED, NOT_FOUND = -32000, -32002
#: Notifications that a client may send unasked.
OPTIONAL_NOTIFICATIONS = ("_", "$/", "document/", "nes/")

_PAIRS = [{"name": str, "value": str}]
_SERVERS = [{"name": str, "command?": str, "args?": [str], "env?": _PAIRS, "url?": str, "headers?": _PAIRS}]
_BLOCK = tagged(
    null_optionals=True,
    text={"text": str},
    image={"data": str, "mimeType": str},
    audio={"data": str, "mimeType": str},
    resource_link={"name": str, "uri": str, "mimeType?": str},
    resource={"resource": {"uri": str, "text?": str}},
)
_SESSION = {"sessionId": str}
#: For each request: the name of the method that answers it, and its parameters.
REQUESTS: dict[str, tuple[str, Json]] = {
    "initialize": ("initialize", {"protocolVersion": int, "clientCapabilities?": {"_meta?": dict}}),
    "authenticate": ("authenticate", {"methodId": str}),
    "session/new": ("new_session", {"cwd": str, "mcpServers": _SERVERS}),
    "session/load": ("load_session", _SESSION | {"cwd": str, "mcpServers": _SERVERS}),
    "session/resume": ("resume_session", _SESSION | {"cwd": str, "mcpServers?": _SERVERS}),
    "session/fork": ("fork_session", _SESSION | {"cwd": str, "mcpServers?": _SERVERS}),
    "session/list": ("list_sessions", {"cwd?": str, "cursor?": str}),
    "session/close": ("close_session", _SESSION),
    "session/prompt": ("prompt", _SESSION | {"prompt": [_BLOCK], "messageId?": str}),
    "session/set_mode": ("set_mode", _SESSION | {"modeId": str}),
    "session/set_model": ("set_model", _SESSION | {"modelId": str}),
    "session/set_config_option": ("set_config_option", _SESSION | {"configId": str, "value": object}),
}


class AcpAgent(RpcPeer):
    """A subclass has a method for each of `REQUESTS` that it supports, which takes the `RpcRequest`, and `cancel`.

    Parameters are checked first, and optional ones that are null are left out.
    """

    def cancel(self, session: str) -> None:
        raise NotImplementedError

    def choose(self, request: RpcRequest, option: str, value: object) -> Json:
        """Sets a config option of the request's session. Returns the result of `session/set_config_option`."""
        raise NotImplementedError

    def set_mode(self, request: RpcRequest) -> None:
        self.choose(request, "mode", request.params["modeId"])
        request.reply()

    def set_model(self, request: RpcRequest) -> None:
        self.choose(request, "model", request.params["modelId"])
        request.reply()

    def set_config_option(self, request: RpcRequest) -> None:
        request.reply(self.choose(request, request.params["configId"], request.params.get("value")))

    def unknown_method(self, method: str) -> RpcError:
        return RpcError(METHOD_NOT_FOUND, "Method not found", {"method": method})

    def invalid_params(self, mismatches: list[Mismatch]) -> RpcError:
        errors = [f"params{mismatch.pointer} {mismatch.message}" for mismatch in mismatches]
        return RpcError(INVALID_PARAMS, "Invalid params", {"errors": errors})

    def on_failed_notification(self, error: RpcError) -> None: ...

    def on_request(self, request: RpcRequest) -> None:
        name, notation = REQUESTS.get(request.method, ("", {}))
        if not hasattr(self, name):
            error = self.unknown_method(request.method)
            if not request.method.startswith("_"):  # a client may try its own methods
                error.violation = f"unknown method {request.method}"
            raise error
        request.params = self.checked(request.method, request.params, notation)
        getattr(self, name)(request)

    def on_notification(self, method: str, params: Any) -> None:
        try:
            if method == "session/cancel":
                self.cancel(self.checked(method, params, _SESSION)["sessionId"])
            elif not method.startswith(OPTIONAL_NOTIFICATIONS):
                raise RpcError(METHOD_NOT_FOUND, "Method not found", violation=f"unknown notification {method}")
        except RpcError as error:
            if error.violation:
                self.violation(error.violation)
            self.on_failed_notification(error)

    def update(self, session: str, name: str, /, **fields: object) -> None:
        params = {"sessionId": session, "update": {"sessionUpdate": name, **fields}}
        self.send({"method": "session/update", "params": params})

    def checked(self, method: str, params: Any, notation: Json) -> Json:
        """The parameters without their nulls. Raises RpcError if they do not fit the notation."""
        if mismatches := validation.mismatches(params, schema(notation, null_optionals=True)):
            error = self.invalid_params(mismatches)
            error.violation = f"{method}: params{mismatches[0].pointer} {mismatches[0].message}"
            raise error
        try:
            checked: Json = validation.without_nulls(params)
        except RecursionError:
            raise RpcError(INVALID_PARAMS, "The params are nested too deeply") from None
        return checked


def are_blocks(value: object) -> bool:
    """Whether it is a prompt's list of content blocks."""
    return not validation.mismatches(value, schema([_BLOCK]))


def text_block(text: str) -> Json:
    return {"type": "text", "text": text}


def block_text(block: Json) -> str:
    """A content block of a prompt as plain text."""
    if block["type"] == "resource":
        return f"{block['resource']['uri']}\n{block['resource'].get('text', '')}".rstrip("\n")
    if block["type"] in ("image", "audio"):
        return f"[{block['mimeType']}]"
    return str(block["text" if block["type"] == "text" else "uri"])


def tool_text(text: str) -> Json:
    """An item of a tool call's `content`."""
    return {"type": "content", "content": text_block(text)}


def tool_diff(path: str, before: str | None, after: str) -> Json:
    return {"type": "diff", "path": path, "oldText": before, "newText": after}


def select(id: str, name: str, category: str, current: object, options: list[Json], **more: object) -> Json:
    """An item of `configOptions`."""
    about = {"id": id, "name": name, **more, "category": category}
    return about | {"type": "select", "currentValue": current, "options": options}


def mcp_servers(params: Json) -> dict[str, Json]:
    """The `mcpServers` of a request by name, as a settings file would have them."""
    return {
        server["name"]: {
            key: pairs(value) if key in ("env", "headers") else value for key, value in server.items() if key != "name"
        }
        for server in params.get("mcpServers", [])
    }


def pairs(items: list[Json]) -> dict[str, str]:
    """An MCP server's `env` or `headers` as a mapping."""
    return {item["name"]: item["value"] for item in items}
