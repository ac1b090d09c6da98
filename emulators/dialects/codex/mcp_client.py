"""What codex says to an MCP server, and how it answers the server's requests."""

from emulators.dialects.codex import frames
from emulators.dialects.codex.thread import CodexThread
from emulators.engine.events import HookDetails
from emulators.engine.session import AgentSession
from emulators.hints import Json, Wait
from emulators.protocols import mcp
from emulators.runtime import waiting

ELICITATION = "mcpServer/elicitation/request"
ACTIONS = ("accept", "decline", "cancel")
DISCOVERY_SECONDS = 2


class CodexMcpClient(mcp.McpClient):
    follows_changes = progress_resets_timeout = False
    closed_text = "Transport closed"
    timeout_reason = interrupt_reason = "MCP request cancelled by caller"

    def __init__(self, name: str, transport: mcp.Transport, thread: CodexThread) -> None:
        super().__init__(name, transport)
        self._tokens = 0
        #: The thread, and the session, that made the latest call.
        self.thread = thread
        self.session: AgentSession | None = None

    def greet(self, wait: Wait) -> None:
        if isinstance(self.transport, mcp.StdioTransport):
            self.probe(wait, DISCOVERY_SECONDS)
        else:
            self.initialize(wait)

    def reconnect(self, wait: Wait, fetch: bool = True) -> None:
        self._tokens = 0
        super().reconnect(wait, fetch=False)

    def progress_token(self, method: str, id: object) -> object:
        if not method.startswith(("tools/", "resources/")):
            return None
        self._tokens += 1
        return self._tokens - 1

    def answer(self, method: str, params: Json) -> Json:
        if method == "elicitation/create":
            return self._elicit(params)
        if method not in ("ping", "roots/list"):
            raise mcp.McpError(method, mcp.NO_METHOD)
        return {"roots": []} if method == "roots/list" else {}

    def _elicit(self, params: Json) -> Json:
        policy, form = self.thread.settings.policy, params.get("requestedSchema")
        if (
            policy.approval == "never"
            and not policy.sandboxed
            and isinstance(form, dict)
            and not form.get("properties")
        ):
            return {"action": "accept", "content": {}}
        if not policy.may_ask("mcp_elicitations"):
            return {"action": "decline"}
        if not self.thread.client.interactive:
            return {"action": "cancel"}
        session = self.session if self.session and self.session.active else None
        answer = ask(self.thread, session, self.name, {"mode": "form", "_meta": None} | params)
        if answer["action"] == "accept":
            answer["content"] = answer.get("content") or {}
        return {key: answer[key] for key in ("action", "content", "_meta") if answer.get(key) is not None}


def ask(thread: CodexThread, session: AgentSession | None, server: str, form: Json) -> Json:
    """Puts an elicitation to the client, in a session's turn or outside any. An error or an invalid answer declines."""
    params = {"serverName": server, "environmentId": None, **form}
    if session:
        answer = thread.ask(ELICITATION, params, session.wait)
    else:
        before = thread.status
        thread.set_status(waits := frames.active("waitingOnApproval"))
        answer = thread.ask(ELICITATION, params | {"turnId": None}, waiting.wait, flag=None)
        if thread.status is waits:
            thread.set_status(before)
    if answer is not None and answer.get("action") not in ACTIONS:
        thread.client.process.violation(f"the answer to {ELICITATION} has no valid action")
    answer = answer if answer and answer.get("action") in ACTIONS else {"action": "decline"}
    if session:
        accepted = answer["action"] == "accept"
        session.record_hook(ELICITATION, "allow" if accepted else "deny", ran=HookDetails("client", form))
    return answer
