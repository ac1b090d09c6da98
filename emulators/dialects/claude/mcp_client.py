"""What claude says to an MCP server, and how it answers the server's requests: roots and elicitation."""

from __future__ import annotations

from typing import Protocol

from emulators.dialects.claude import settings
from emulators.engine.events import HookDetails
from emulators.hints import TYPE_CHECKING, Json, Wait
from emulators.protocols import mcp
from emulators.runtime import waiting

if TYPE_CHECKING:
    from emulators.dialects.claude.client import ClaudeClient
    from emulators.dialects.claude.hooks.results import HookResults
    from emulators.dialects.claude.workspace import ClaudeWorkspace
    from emulators.engine.session import AgentSession

ACTIONS = ("accept", "decline", "cancel")
DISCOVERY_SECONDS = 3
ELICITATION_COMPLETE = "notifications/elicitation/complete"
#: The parameters of an elicitation, by their names for hooks and the client.
FIELDS = {"message": "message", "url": "url", "elicitationId": "elicitation_id", "requestedSchema": "requested_schema"}


def connect_timeout_ms() -> int:
    return settings.env_number("MCP_TIMEOUT", 30_000)


class HookRunner(Protocol):
    session: AgentSession

    def run_hooks(
        self, event: str, subject: str | None, fields: Json, wait: Wait | None = None
    ) -> HookResults | None: ...


class McpHost(Protocol):
    """What a server's client needs of the process."""

    client: ClaudeClient
    workspace: ClaudeWorkspace
    main_agent: HookRunner


class ClaudeMcpClient(mcp.McpClient):
    keeps = ("tools", "prompts", "resources")
    always_asks_for_tools = False
    versions = mcp.VERSIONS
    progress_resets_timeout, restarts = False, True
    timeout_reason, interrupt_reason = "SdkError: Request timed out", "AbortError: remote-cancel"

    def __init__(self, name: str, transport: mcp.Transport, host: McpHost, probes: bool) -> None:
        super().__init__(name, transport, progress=True)
        self._host, self._probes = host, probes
        #: Whether the server has lost the session, and no call has started a new one yet.
        self.is_lost = False
        self.connect_seconds = connect_timeout_ms() / 1000

    def greet(self, wait: Wait) -> None:
        if self._probes:
            self.probe(wait, min(DISCOVERY_SECONDS, self.connect_seconds), "server-discover-probe-1")
        else:
            self.initialize(wait)

    def reconnect(self, wait: Wait, fetch: bool = True) -> None:
        super().reconnect(wait, fetch=not self.transport.ended)
        self.is_lost = False

    def on_lost_session(self, method: str) -> None:
        self.is_lost = True
        if method == "resources/read":
            raise mcp.McpError(self.closed_text)

    def subscribe(self, kinds: list[str], wait: Wait) -> None:
        super().subscribe(kinds, wait)
        self.request("server/discover", None, wait, self.connect_seconds)

    def answer(self, method: str, params: Json) -> Json:
        if method == "roots/list":
            workspace = self._host.workspace
            return {"roots": [{"uri": mcp.file_uri(path)} for path in (workspace.root, *workspace.listed)]}
        return self._elicit(params) if method == "elicitation/create" else super().answer(method, params)

    def on_notification(self, method: str, params: Json) -> None:
        super().on_notification(method, params)
        if method == ELICITATION_COMPLETE:
            id = params.get("elicitationId")
            self._tell_hooks("elicitation_complete", f'MCP server "{self.name}" confirmed elicitation {id} complete')
            self._host.client.notify("elicitation_complete", mcp_server_name=self.name, elicitation_id=id)

    def _elicit(self, params: Json) -> Json:
        about = {"mcp_server_name": self.name, "mode": params.get("mode", "form")}
        request = about | {name: params[key] for key, name in FIELDS.items() if key in params}
        if decided := self._run_hooks("Elicitation", request):
            return decided
        answer = self._ask_client(request)
        about |= {"elicitation_id": params["elicitationId"]} if "elicitationId" in params else {}
        answer = self._run_hooks("ElicitationResult", about | answer) or answer
        self._tell_hooks("elicitation_response", f'Elicitation response for server "{self.name}": {answer["action"]}')
        return answer

    def _ask_client(self, request: Json) -> Json:
        client, session = self._host.client, self._host.main_agent.session
        if not client.input_open:
            return {"action": "cancel"}
        order = list(settings.table(settings.table(request, "requested_schema"), "properties"))
        request = {"subtype": "elicitation", **request, **({"property_order": order} if order else {})}
        answer = _answer_in(settings.table(client.ask(request, session.wait) or {}, "response")) or {"action": "cancel"}
        accepted = answer["action"] == "accept"
        session.record_hook("elicitation", "allow" if accepted else "deny", ran=HookDetails("client", request))
        return answer

    def _run_hooks(self, event: str, fields: Json) -> Json | None:
        """The hooks' own answer, if they give one."""
        hooks = self._host.main_agent.run_hooks(event, self.name, fields)
        if hooks is None:
            return None
        return {"action": "decline"} if hooks.blocks else _answer_in(hooks.specific)

    def _tell_hooks(self, kind: str, message: str) -> None:
        self._host.main_agent.run_hooks(
            "Notification", kind, {"message": message, "notification_type": kind}, waiting.wait
        )


def _answer_in(given: Json) -> Json | None:
    if given.get("action") not in ACTIONS:
        return None
    content = {"content": given["content"]} if isinstance(given.get("content"), dict) else {}
    return {"action": given["action"], **content}
