"""A conversation's events as notifications to an SDK, and the answers that it waits for."""

from emulators.dialects.copilot.app import CopilotApp
from emulators.dialects.copilot.client import UNAVAILABLE, CopilotClient
from emulators.hints import Json, Wait
from emulators.protocols.jsonrpc import RpcPeer
from emulators.runtime import waiting

DECISIONS = {
    "approve-once": "approved",
    "reject": "denied-interactively-by-user",
    "user-not-available": UNAVAILABLE["kind"],
}


class CopilotSdkClient(CopilotClient):
    name, window = "sdk", 128_000
    approves_reads = steers = repeats_system = True

    def __init__(self, peer: RpcPeer, app: CopilotApp, id: str, params: Json) -> None:
        self._peer, self._process, self._id = peer, app.process, id
        self.answers, self.has_hooks = bool(params.get("requestUserInput")), bool(params.get("hooks"))
        self._decides = bool(params.get("requestPermission"))
        #: By `requestId`: what the client has said of it, or None until it has.
        self.pending: dict[str, Json | None] = {}

    def show(self, event: Json) -> None:
        kind = event["type"]
        if kind == "session.usage_record" or (kind.startswith("permission.") and not self._decides):
            return
        if kind in ("permission.requested", "external_tool.requested"):
            self.pending[event["data"]["requestId"]] = None
        self._peer.send({"method": "session.event", "params": {"sessionId": self._id, "event": event}}, kind)

    def decide(self, asked: Json, wait: Wait) -> Json:
        result: Json = self.result_of(asked["requestId"], wait)["result"] if self._decides else UNAVAILABLE
        if result["kind"] not in DECISIONS and result != UNAVAILABLE:
            self._process.unemulated(f"permission decision {result['kind']}", "handlePendingPermissionRequest")
        other = "approved" if result["kind"].startswith("approve") else result["kind"]
        return result | {"kind": DECISIONS.get(result["kind"], other)}

    def request(self, method: str, params: Json, wait: Wait) -> Json:
        if self._process.input_ended:
            return {}
        result = self._peer.call(method, {"sessionId": self._id, **params}, wait).get("result")
        return result if isinstance(result, dict) else {}

    def result_of(self, request_id: str, wait: Wait) -> Json:
        try:
            with waiting.WaitingFor(f"the client's answer to the event with the requestId {request_id}"):
                wait(lambda: self.pending[request_id])
            return self.pending[request_id] or {}
        finally:
            del self.pending[request_id]
