"""How `opencode acp` words its errors, on the wire and on stderr."""

from typing import Any

from emulators import jsontext
from emulators.dialects.opencode.conversation import PromptError
from emulators.dialects.opencode.settings import ConfigError
from emulators.dialects.opencode.validation import type_name
from emulators.protocols.acp import AcpAgent
from emulators.protocols.jsonrpc import INTERNAL_ERROR, INVALID_PARAMS, METHOD_NOT_FOUND, RpcError, RpcRequest
from emulators.protocols.validation import Mismatch, kind_of
from emulators.types import Json

#: The keys that each `type` of MCP server needs.
SERVER_KEYS = {
    "http": {"url": "string", "headers": "array"},
    "sse": {"url": "string", "headers": "array"},
    "": {"command": "string", "args": "array", "env": "array"},
}
BAD_LINES = {"not JSON": "Failed to parse JSON message", "unknown response": "Got response to unknown request"}


def invalid(problem: str, **data: object) -> RpcError:
    return RpcError(INVALID_PARAMS, f"Invalid params: {problem}", data)


def service_failure(service: str) -> RpcError:
    return RpcError(INTERNAL_ERROR, "Internal error: OpenCode service failure", {"service": service})


def _union_errors(server: Json) -> Json:
    """What is wrong with an MCP server as each kind of server."""
    errors: Json = {"_errors": []}
    for kind, keys in SERVER_KEYS.items():
        wrong = {
            key: f"Invalid input: expected {name}, received undefined"
            for key, name in keys.items()
            if key not in server
        }
        if kind and server.get("type") != kind:
            wrong["type"] = f'Invalid input: expected "{kind}"'
        for key, words in wrong.items():
            errors.setdefault(key, {"_errors": []})["_errors"].append(words)
    return errors


class OpencodeAcpPeer(AcpAgent):
    def on_request(self, request: RpcRequest) -> None:
        try:
            super().on_request(request)
        except (ConfigError, PromptError) as error:
            raise service_failure("directory" if isinstance(error, ConfigError) else "session") from None

    def checked(self, method: str, params: Any, notation: Json) -> Json:
        """Also refuses an MCP server that lacks one of the keys of its kind, which ACP requires."""
        checked = super().checked(method, params, notation)
        for at, server in enumerate(checked.get("mcpServers", ()) if "cwd" in notation else ()):
            keys = SERVER_KEYS["http" if server.get("type") in ("http", "sse") else ""]
            if missing := [key for key in keys if key not in server]:
                problem = f"{method}: params/mcpServers/{at} lacks {missing[0]}"
                raise RpcError(INVALID_PARAMS, "Invalid params", _union_errors(server), violation=problem)
        return checked

    def unknown_method(self, method: str) -> RpcError:
        return RpcError(METHOD_NOT_FOUND, f'"Method not found": {method}', {"method": method})

    def invalid_params(self, mismatches: list[Mismatch]) -> RpcError:
        """Lists the first error of each key, as zod formats them."""
        errors: Json = {"_errors": []}
        for mismatch in mismatches:
            path, rules, received = mismatch.path, mismatch.schema, kind_of(mismatch.value)
            if mismatch.keyword == "required":
                path, rules, received = (*path, mismatch.detail), rules["properties"][mismatch.detail], "undefined"
            elif not path and mismatch.value is None:
                received = "undefined"
            words = f"Invalid input: expected {type_name(rules)}, received {received}"
            if path:
                errors.setdefault(str(path[0]), {"_errors": [words if len(path) == 1 else "Invalid input"]})
            else:
                errors["_errors"].append(words)
        return RpcError(INVALID_PARAMS, "Invalid params", errors)

    def on_error(self, request: RpcRequest, error: RpcError) -> None:
        super().on_error(request, error)
        self.wire.error(f"Error handling request {request.method}: {error}\n")

    def on_failed_notification(self, error: RpcError) -> None:
        self.wire.error(f"Error handling notification: {error}\n")

    def on_bad_line(self, problem: str, line: str) -> None:
        match jsontext.loads(line) if problem == "not a message" else None:
            case {"id": id, "method": method}:  # opencode answers these whatever their types are
                self._dispatch(RpcRequest(self, id, str(method), None))
            case _:
                message = f"{BAD_LINES.get(problem, 'Invalid message')}: {line[:200]}"
                self.violation(message)
                self.wire.error(f"{message}\n")
