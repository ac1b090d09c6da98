"""An ACP client that checks every frame of the agent's against the protocol's published schema."""

import functools
import json
import subprocess

from jsonschema import Draft202012Validator

from tests import clients
from tests.wire import Conversation

SDK = clients.TOOLS / "clients/node_modules/@agentclientprotocol/sdk/schema/v1"
CANCELLED = {"result": {"outcome": {"outcome": "cancelled"}}}


@functools.cache
def validator(method, kind):
    """For the "Request", "Response" or "Notification" of a method; with no method, for a definition of that name."""
    if not SDK.exists():
        clients.missing("ACP's schema is missing: run `make clients`")
    file = "schema.unstable.json" if method == "session/fork" else "schema.json"
    known = json.loads((SDK / file).read_text())["$defs"]
    (name,) = [
        name
        for name, one in known.items()
        if one.get("x-method") == method and name.endswith(kind) and (method or name == kind)
    ]
    return Draft202012Validator({"$defs": known, "$ref": f"#/$defs/{name}"})


def select(option):
    return {"result": {"outcome": {"outcome": "selected", "optionId": option}}}


def updates(frames, kind=None):
    found = [frame["params"]["update"] for frame in frames if frame.get("method") == "session/update"]
    return [update for update in found if kind in (None, update["sessionUpdate"])]


def requests(frames, method="session/request_permission"):
    return [frame["params"] for frame in frames if frame.get("method") == method]


def statuses(frames):
    """The last status of each tool call."""
    return list({update["toolCallId"]: update["status"] for update in updates(frames) if "status" in update}.values())


class AcpClient(Conversation):
    def __init__(self, executable=None, **options):
        super().__init__("acp-agent", executable, stderr=subprocess.PIPE, **options)
        #: For each of the agent's requests: the response, a function that gives it, or None to leave it open.
        self.answers = {"session/request_permission": select("allow_once")}
        self.asked = {}

    def initialize(self, **capabilities):
        self.hello = self.request("initialize", {"protocolVersion": 1, "clientCapabilities": capabilities})
        return self

    def new(self, **params):
        self.opened = self.request("session/new", {"cwd": self.cwd, "mcpServers": [], **params})
        self.session = self.opened["sessionId"]
        return self

    def reopen(self, session, method="session/load"):
        """Returns the frames, with the response last."""
        self.call(method, {"sessionId": session, "cwd": self.cwd, "mcpServers": []})
        frames = self.until(self.ends_turn)
        self.session = frames[-1]["result"].get("sessionId", session)
        return frames

    def choose(self, option, value):
        params = {"sessionId": self.session, "configId": option, "value": value}
        return self.request("session/set_config_option", params)

    def error(self, method, params):
        self.call(method, params)
        return self.until(self.ends_turn)[-1]["error"]

    def cancel(self):
        self.send({"jsonrpc": "2.0", "method": "session/cancel", "params": {"sessionId": self.session}})

    def call(self, method, params):
        super().call(method, params)
        self.asked[self._id] = method

    def until(self, wanted):
        def handle(frame):
            self._check(frame)
            if "id" in frame and "method" in frame and (answer := self.answers[frame["method"]]):
                self.send(
                    {"jsonrpc": "2.0", "id": frame["id"], **(answer(frame["params"]) if callable(answer) else answer)}
                )
            return wanted(frame)

        return super().until(handle)

    def _check(self, frame):
        assert frame["jsonrpc"] == "2.0"
        if "method" in frame:
            validator(frame["method"], "Request" if "id" in frame else "Notification").validate(frame["params"])
        elif "error" in frame:
            validator(None, "Error").validate(frame["error"])
        else:
            validator(self.asked.pop(frame["id"]), "Response").validate(frame["result"])
