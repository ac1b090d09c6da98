"""Tools that others run: an MCP server's, and the client's own."""

from __future__ import annotations

from emulators.dialects.codex import calls, frames, records
from emulators.dialects.codex.tools.base import Tool, refused
from emulators.engine.events import Outcome
from emulators.protocols import mcp

TYPE_CHECKING = False
if TYPE_CHECKING:
    from emulators.dialects.codex.session import CodexSession
    from emulators.engine.events import Call
    from emulators.types import Json

ELICITATION = "mcpServer/elicitation/request"
NEVER = "MCP tool call requires approval, but approval policy is never"


class McpTool(Tool):
    def __init__(self, session: CodexSession, call: Call) -> None:
        super().__init__(session, call)
        configured: Json = session.config.get("mcp_servers", {})
        named = (name for name in configured if call.name.startswith(f"{calls.namespace(name)}__"))
        self._server: str = call.step.get("server") or next(named, call.name.split("__")[1])
        self._settings: Json = configured.get(self._server, {})
        self.namespace = calls.namespace(self._server)
        self._name = call.name.removeprefix(f"{self.namespace}__")
        self._connection: mcp.McpClient | None = None
        self._described: Json = {}
        self._asked = False

    def hook_response(self, outcome: Outcome) -> object:
        return {key: value for key, value in self._item["result"].items() if value is not None}

    def check(self) -> Outcome | None:
        self._connection = self.session.servers.get(self._server) if self.session.servers else None
        allowed = self._name in self._settings.get("enabled_tools", [self._name])
        if self._connection and allowed and self._name not in self._settings.get("disabled_tools", ()):
            self._described = self._connection.tools.get(self._name, {})
        if not (self._described or "output" in self.call.step):
            return refused(f"unsupported call: {self.namespace}{self._name}")
        return None

    def permit(self) -> Outcome | None:
        hints = self._described.get("annotations")
        hints = hints if isinstance(hints, dict) else {}
        item = frames.mcp_tool_call(self.call.id, self._server, self._name, self.call.input, hints.get("readOnlyHint"))
        self._item = self.session.open_item(item)
        if not self._needs_approval(hints):
            return None
        why = self._ask() if self.policy.may_ask("mcp_elicitations") else NEVER
        if why is None:
            return None
        outcome = self._close(None, why, 0)
        outcome.allowed = False
        return outcome

    def _needs_approval(self, hints: Json) -> bool:
        mode = self._settings.get("tools", {}).get(self._name, {}).get("approval_mode")
        mode = mode or self._settings.get("default_tools_approval_mode")
        if mode == "approve" or self.call.name in self.memory.approved:
            return False
        if self.policy.approval == "never" and not self.policy.confined:
            return False
        closed = hints.get("destructiveHint") is False and hints.get("openWorldHint") is False
        return bool(mode == "prompt" or hints.get("destructiveHint") or not (hints.get("readOnlyHint") or closed))

    def _ask(self) -> str | None:
        """Why the call may not be made; None if it may."""
        if decided := self.hook_decision():
            return None if decided is True else decided.output
        if not self.session.client.interactive:
            return "MCP tool call cancelled: interactive approval is unavailable in exec mode"
        self._asked = True
        session, given, described = self.session, self.call.input, self._described.get("description")
        meta = {
            "codex_approval_kind": "mcp_tool_call",
            "persist": ["session", "always"],
            "tool_name": self._name,
            **({"tool_description": described} if described else {}),
            "tool_params": given,
            "tool_params_display": [{"name": key, "value": given[key], "display_name": key} for key in sorted(given)],
        }
        answer = session.ask(
            ELICITATION,
            serverName=self._server,
            environmentId=None,
            mode="form",
            _meta=meta,
            message=f'Allow the {self._server} MCP server to run tool "{self._name}"?',
            requestedSchema={"type": "object", "properties": {}},
        )
        action = answer.get("action") if answer else "decline"
        if answer is not None and answer.get("action") not in ("accept", "decline", "cancel"):
            session.process.violation(f"the answer to {ELICITATION} has no valid action")
        session.record_hook(ELICITATION, "allow" if action == "accept" else "deny")
        if action != "accept":
            return f"user {'cancelled' if action == 'cancel' else 'rejected'} MCP tool call"
        if answer and isinstance(answer.get("_meta"), dict) and answer["_meta"].get("persist"):
            self.memory.approved.add(self.call.name)
        return None

    def run(self) -> Outcome:
        session, began = self.session, self.session.ids.now()
        assert self._connection is not None
        try:
            result = self._connection.call(self._name, self.call.input, session.wait, self._meta())
        except mcp.McpError as error:
            cause = error if error.code is None else f"Mcp error: {error.code}: {error}"
            why = f"tool call error: tool call failed for `{self._server}/{self._name}`\n\nCaused by:\n    {cause}"
            return self._close(None, why, session.ids.now() - began)
        return self._close(result, None, session.ids.now() - began)

    def _meta(self) -> Json:
        session, turn = self.session, self.session.shown_turn
        about = {
            "session_id": session.root_id,
            "thread_id": session.id,
            "turn_id": turn["id"],
            "turn_started_at_unix_ms": turn["startedAt"] * 1000,
            "turn_trigger": session.trigger,
            "thread_source": session.store.meta.get("thread_source"),
            "model": session.model,
            "reasoning_effort": session.effort,
            "sandbox": "seccomp" if self.policy.confined else "none",
            "sandbox_mode": self.policy.mode,
            "codex_version": session.client.version,
            "user_input_requested_during_turn": self._asked or None,
            **dict.fromkeys(("auto_review_enabled", "node_repl_auto_review_required", "node_repl_disabled"), False),
        }
        return {
            "callId": self.call.id,
            "itemId": self.item_id,
            "threadId": session.id,
            "sessionId": session.root_id,
            "windowId": f"{session.id}:0",
            "x-codex-turn-metadata": {key: value for key, value in about.items() if value is not None},
        }

    def pretend(self, output: str, failed: bool) -> Outcome:
        return self._close({"content": [{"type": "text", "text": output}], "isError": failed}, None, 0)

    def _close(self, result: Json | None, error: str | None, took: int) -> Outcome:
        item, failed = self._item, result is None or bool(result.get("isError"))
        item |= {
            "status": "failed" if failed else "completed",
            "result": result and frames.mcp_result(result),
            "error": error and {"message": error},
            "durationMs": took,
        }
        keys = ("id", "server", "tool", "arguments", "readOnlyHint", "status", "error")
        stored = {key: item[key] for key in keys if item[key] is not None} | ({"result": result} if result else {})
        self.session.close_item(item, {"type": "McpToolCall", **stored, "duration": records.duration(took)})
        self.completed = not failed
        text = mcp.text_of(result) if result else error or ""
        told = [
            {"type": "input_text", "text": part} for part in (f"Wall time: {took / 1000:.4f} seconds\nOutput:", text)
        ]
        return Outcome(text, failed=failed, native=told)


class ClientTool(Tool):
    """One of a thread's `dynamicTools`."""

    def run(self) -> Outcome:
        session = self.session
        self._open()
        named = {"callId": self.call.id, "namespace": None, "tool": self.call.name, "arguments": self.call.input}
        answer = session.ask("item/tool/call", None, **named, supportedResultFormat="structuredContent")
        if answer is None:
            return self._close(_text("dynamic tool request failed"), False)
        content, success = answer.get("contentItems"), answer.get("success")
        if not (
            isinstance(content, list) and all(isinstance(one, dict) for one in content) and isinstance(success, bool)
        ):
            session.process.violation("the answer to item/tool/call needs contentItems and success")
            return self._close(_text("dynamic tool response was invalid"), False)
        return self._close(content, success)

    def pretend(self, output: str, failed: bool) -> Outcome:
        self._open()
        return self._close(_text(output), not failed)

    def _open(self) -> None:
        call = self.call
        item = {"type": "dynamicToolCall", "id": call.id, "namespace": None, "tool": call.name, "arguments": call.input}
        unknown = dict.fromkeys(("contentItems", "success", "durationMs"))
        self._item = self.session.open_item(item | {"status": "inProgress"} | unknown)

    def _close(self, content: list[Json], success: bool) -> Outcome:
        item, self.completed = self._item, success
        item |= {"status": "completed" if success else "failed", "contentItems": content, "success": success}
        item["durationMs"] = self.session.ids.now() - item["startedAtMs"]
        stored = {records.snake(key): value for key, value in item.items() if not key.endswith("AtMs")}
        self.session.close_item(item, stored | {"type": "DynamicToolCall"})
        return Outcome("\n".join(str(one["text"]) for one in content if "text" in one), failed=not success)


def _text(text: str) -> list[Json]:
    return [{"type": "inputText", "text": text}]
