"""An MCP server with three tools, on stdio. It logs what it is sent."""

import json
import sys
from typing import Any

TOOLS = {
    "add": {"a": {"type": "number"}, "b": {"type": "number"}},
    "echo": {"text": {"type": "string"}},
    "fail": {},
}


def answer(line: str | bytes, log: str) -> dict[str, Any] | None:
    """The response to a message; None for a notification."""
    message = json.loads(line)
    with open(log, "a", encoding="utf-8") as file:
        file.write(json.dumps(message) + "\n")
    if "id" not in message or "method" not in message:
        return None
    result = _result(message["method"], message.get("params") or {})
    outcome = {"error": {"code": -32601, "message": "Method not found"}} if result is None else {"result": result}
    return {"jsonrpc": "2.0", "id": message["id"], **outcome}


def _result(method: str, params: dict[str, Any]) -> dict[str, Any] | None:
    if method == "initialize":
        about = {"name": "calc", "version": "1.0.0"}
        return {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": about}
    if method == "tools/list":
        schemas = {name: {"type": "object", "properties": fields} for name, fields in TOOLS.items()}
        return {
            "tools": [{"name": name, "description": f"Does {name}", "inputSchema": schemas[name]} for name in TOOLS]
        }
    if method == "tools/call":
        given = params.get("arguments") or {}
        texts = {"add": str(given.get("a", 0) + given.get("b", 0)), "echo": given.get("text", "")}
        if params["name"] in texts:
            return {"content": [{"type": "text", "text": texts[params["name"]]}]}
        return {"content": [{"type": "text", "text": "it failed"}], "isError": True}
    return {} if method == "ping" else None


if __name__ == "__main__":
    for received in sys.stdin:
        if received.strip() and (response := answer(received, sys.argv[1])):
            print(json.dumps(response), flush=True)
