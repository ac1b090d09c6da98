"""An MCP server whose tools make it do what the protocol allows a server to. It logs what it is sent."""

import json
import os
import queue
import sys
import threading
from collections.abc import Callable
from typing import Any

Json = dict[str, Any]
Send = Callable[[Json], object]
TOOLS = ("ask", "notify", "grow", "give", "refuse", "hang", "end", "typed")
TYPED = {"outputSchema": {"type": "object", "properties": {"n": {"type": "number"}}, "required": ["n"]}}
ABOUT, STATELESS = {"name": "full", "version": "1"}, "2026-07-28"
NOTE = {"uri": "note://one", "name": "one", "mimeType": "text/plain"}
MIXED = [
    {"type": "text", "text": "one"},
    {"type": "resource", "resource": {"uri": "note://two", "text": "two"}},
    {"type": "resource_link", "uri": NOTE["uri"], "name": "one"},
]
RESULTS: dict[str, Json] = {
    "ping": {},
    "resources/list": {"resources": [NOTE]},
    "resources/templates/list": {"resourceTemplates": [{"uriTemplate": "note://{name}", "name": "any"}]},
    "resources/read": {"contents": [{"uri": NOTE["uri"], "mimeType": "text/plain", "text": "A note."}]},
    "prompts/list": {"prompts": [{"name": "greet", "description": "Greets", "arguments": [{"name": "who"}]}]},
    "prompts/get": {"messages": [{"role": "user", "content": {"type": "text", "text": "Say hello."}}]},
}


class FullMcpServer:
    """`options` may have a `name` for its log, and `capabilities` and a `version` for the handshake."""

    def __init__(self, log: str, options: Json, end: Callable[[], object]) -> None:
        self._log = log.replace(".jsonl", f"-{options.get('name', 's')}.jsonl")
        self._options, self._end = options, end
        self._tools = list(TOOLS)
        self._answers: queue.Queue[Json] = queue.Queue()
        self._listed = threading.Event()

    def log(self, entry: Json) -> None:
        with open(self._log, "a", encoding="utf-8") as file:
            file.write(json.dumps(entry) + "\n")

    def handle(self, message: Json, send: Send) -> None:
        """May wait for the client, so it needs a thread of its own."""
        if "method" not in message:
            self._answers.put(message)
        elif "id" in message and (outcome := self._outcome(message["method"], message.get("params") or {}, send)):
            send({"jsonrpc": "2.0", "id": message["id"], **outcome})
            if message["method"] == "tools/list" and "nextCursor" not in outcome["result"]:
                self._listed.set()

    def _outcome(self, method: str, params: Json, send: Send) -> Json | None:
        offers = self._options.get("capabilities", {"tools": {"listChanged": True}})
        if method == "initialize":
            version = self._options.get("version", params["protocolVersion"])
            return {"result": {"protocolVersion": version, "capabilities": offers, "serverInfo": ABOUT}}
        if method == "tools/list":
            names, more = (self._tools[3:], {}) if params.get("cursor") else (self._tools[:3], {"nextCursor": "rest"})
            if "capabilities" in self._options:  # else the next page would race with the other lists
                names, more = self._tools, {}
            same = {"description": "A tool", "inputSchema": {"type": "object"}, "annotations": {"readOnlyHint": True}}
            tools = [{"name": name, **same, **(TYPED if name == "typed" else {})} for name in names]
            return {"result": {"tools": tools, **more}}
        if method == "tools/call":
            token = params.get("_meta", {}).get("progressToken")
            return self._call(params["name"], params.get("arguments") or {}, token, send)
        if method == "resources/read" and params["uri"] != NOTE["uri"]:
            return {"error": {"code": -32002, "message": "Resource not found"}}
        return {"result": RESULTS[method]} if method in RESULTS else {"error": {"code": -32601, "message": "No method"}}

    def _call(self, name: str, given: Json, token: object, send: Send) -> Json | None:
        if name in ("give", "typed"):
            return {"result": given or {"content": MIXED}}
        if name == "refuse":
            return {"error": given}
        if name == "hang":
            open(os.path.join(os.path.dirname(self._log), "hanging"), "w").close()
            return None
        if name == "end" and not self._end():
            return None
        if name == "ask":
            send({"jsonrpc": "2.0", "id": "asked", **given})
            self._answers.get()
        elif name == "notify":
            own = {"progressToken": token} if given["method"] == "notifications/progress" else {}
            send({"jsonrpc": "2.0", "method": given["method"], "params": given.get("params", {}) | own})
            send({"jsonrpc": "2.0", "id": "asked", "method": "ping"})  # so that the client has dealt with it
            self._answers.get()
        elif name == "grow":
            self._tools.append("extra")
            self._listed.clear()
            send({"jsonrpc": "2.0", "method": "notifications/tools/list_changed"})
            self._listed.wait(given.get("seconds", 0))
        return {"result": {"content": [{"type": "text", "text": name}]}}


class StatelessMcpServer(FullMcpServer):
    """Has only the revision without a handshake, in which `ask` ends its call and is called again with the answer."""

    def handle(self, message: Json, send: Send) -> None:
        if message.get("method") != "subscriptions/listen":
            return super().handle(message, send)
        params = {"notifications": message["params"]["notifications"]}
        params["_meta"] = {"io.modelcontextprotocol/subscriptionId": message["id"]}
        send({"jsonrpc": "2.0", "method": "notifications/subscriptions/acknowledged", "params": params})
        return None

    def _outcome(self, method: str, params: Json, send: Send) -> Json | None:
        if method == "initialize":
            data = {"supported": [STATELESS], "requested": params["protocolVersion"]}
            return {"error": {"code": -32022, "message": "Unsupported protocol version", "data": data}}
        if method == "server/discover":
            result: Json = {"supportedVersions": [STATELESS], "capabilities": self._options["capabilities"]}
            result["_meta"] = {"io.modelcontextprotocol/serverInfo": ABOUT}
        elif params.get("name") == "ask" and "inputResponses" not in params:
            result = {"resultType": "input_required", "inputRequests": {"a": params["arguments"]}, "requestState": "1"}
        elif params.get("name") == "ask":
            result = {"content": [{"type": "text", "text": "ask"}]}
        else:
            result = (super()._outcome(method, params, send) or {}).get("result", {})
        cache = {} if method == "tools/call" else {"ttlMs": 0, "cacheScope": "private"}
        return {"result": {"resultType": "complete", **cache, **result}}


def _print(message: Json) -> None:
    os.write(1, json.dumps(message).encode() + b"\n")


if __name__ == "__main__":
    chosen = json.loads(sys.argv[2]) if sys.argv[2:] else {}
    kind = StatelessMcpServer if chosen.get("version") == STATELESS else FullMcpServer
    server = kind(sys.argv[1], chosen, lambda: os._exit(0))
    for received in map(json.loads, sys.stdin):
        server.log(received)
        threading.Thread(target=server.handle, args=(received, _print), daemon=True).start()
