"""The tools of a thread's MCP servers."""

from emulators import jsontext
from emulators.dialects.codex import calls, items
from emulators.dialects.codex.mcp import failure_text, is_tool_enabled, tool_seconds
from emulators.dialects.codex.mcp_client import CodexMcpClient, ask
from emulators.dialects.codex.thread import CodexThread
from emulators.dialects.codex.tools.base import CodexToolRun, refused
from emulators.dialects.codex.tools.state import CodexToolState
from emulators.engine.events import Call, ToolOutcome
from emulators.hints import Json
from emulators.protocols import mcp

NEVER = "MCP tool call requires approval, but approval policy is never"


class CodexMcpCall(CodexToolRun):
    def __init__(self, state: CodexToolState, call: Call) -> None:
        super().__init__(state, call)
        configured: Json = self.settings.config.get("mcp_servers", {})
        named = (name for name in configured if call.name.startswith(f"{calls.namespace(name)}__"))
        self._server: str = call.step.get("server") or next(named, call.name.split("__")[1])
        self._config: Json = configured.get(self._server, {})
        self.namespace = calls.namespace(self._server)
        self._name = call.name.removeprefix(f"{self.namespace}__")
        self._client: mcp.McpClient | None = None
        self._declaration: Json = {}

    def runs_beside_others(self) -> bool:
        client = self.session.mcp and self.session.mcp.client(self._server, self.session.wait)
        hints = client.tools.get(self._name, {}).get("annotations") if client else None
        read_only = isinstance(hints, dict) and hints.get("readOnlyHint") is True
        return read_only or bool(self._config.get("supports_parallel_tool_calls"))

    def hook_response(self, outcome: ToolOutcome) -> object:
        return {key: value for key, value in items.shown(self._item)["result"].items() if value is not None}

    def validate(self) -> ToolOutcome | None:
        if self.session.mcp:
            self._client = self.session.mcp.client(self._server, self.session.wait)
        enabled = self._config.get("enabled", True) and is_tool_enabled(self._config, self._name)
        if self._client:
            self._declaration = self._client.tools.get(self._name, {})
        if not enabled:
            self.call.rule = f"mcp_servers.{self._server} switches the tool off"
        if not (enabled and (self._declaration or "output" in self.call.step)):
            return refused(f"unsupported call: {self.namespace}{self._name}")
        return None

    def authorize(self) -> ToolOutcome | None:
        hints = self._declaration.get("annotations")
        hints = hints if isinstance(hints, dict) else {}
        tool = {"server": self._server, "tool": self._name, "arguments": self.call.input}
        self._item: Json = {"type": "McpToolCall", "id": self.call.id, **tool}
        if "plugin_id" in self._config:
            self._item["pluginId"] = self._config["plugin_id"]
        if hints.get("readOnlyHint") is not None:
            self._item["readOnlyHint"] = hints["readOnlyHint"]
        self.thread.start_item(self._item | {"status": "in_progress"})
        if not self._needs_approval(hints):
            return None
        refusal = self.approve(self._ask) if self.policy.may_ask("mcp_elicitations") else refused(NEVER)
        return refusal and self._complete(None, refusal.output, 0, allowed=False)

    def _needs_approval(self, hints: Json) -> bool:
        mode = self._config.get("tools", {}).get(self._name, {}).get("approval_mode")
        mode = mode or self._config.get("default_tools_approval_mode")
        self.call.rule = f"MCP approval mode {mode or 'auto'}"
        if mode == "approve" or self.call.name in self.state.approved:
            return False
        if self.policy.approval == "never" and not self.policy.sandboxed:
            return False
        if mode == "prompt" or hints.get("readOnlyHint"):
            return bool(mode == "prompt")
        return mode == "writes" or not (hints.get("destructiveHint") is False and hints.get("openWorldHint") is False)

    def _ask(self) -> ToolOutcome | None:
        if not self.thread.client.interactive:
            return refused("MCP tool call cancelled: interactive approval is unavailable in exec mode")
        self.state.asked_user = True
        session, given, described = self.session, self.call.input, self._declaration.get("description")
        meta = {
            "codex_approval_kind": "mcp_tool_call",
            "persist": ["session", "always"],
            "tool_name": self._name,
            **({"tool_description": described} if described else {}),
            "tool_params": given,
            "tool_params_display": [{"name": key, "value": given[key], "display_name": key} for key in sorted(given)],
        }
        question = f'Allow the {self._server} MCP server to run tool "{self._name}"?'
        form = {"mode": "form", "_meta": meta, "message": question}
        form["requestedSchema"] = {"type": "object", "properties": {}}
        answer = ask(self.thread, session, self._server, form)
        action = answer["action"]
        if action != "accept":
            return refused(f"user {'cancelled' if action == 'cancel' else 'rejected'} MCP tool call")
        if isinstance(answer.get("_meta"), dict) and answer["_meta"].get("persist"):
            self.state.approved.add(self.call.name)
        return None

    def run(self) -> ToolOutcome:
        session, began = self.session, self.session.ids.now()
        assert isinstance(self._client, CodexMcpClient)
        self._client.thread, self._client.session, seconds = self.thread, session, tool_seconds(self._config)
        try:
            result = self._client.call(self._name, self.call.input, session.wait, self._meta(), seconds)
        except mcp.McpError as error:
            cause = failure_text(error, seconds)
            why = f"tool call error: tool call failed for `{self._server}/{self._name}`\n\nCaused by:\n    {cause}"
            return self._complete(None, why, session.ids.now() - began)
        return self._complete(result, None, session.ids.now() - began)

    def _meta(self) -> Json:
        thread, turn = self.thread, self.thread.turn
        about = {
            "session_id": thread.root_id,
            "thread_id": thread.id,
            "turn_id": turn["id"],
            "turn_started_at_unix_ms": turn["startedAt"] * 1000,
            "turn_trigger": thread.trigger,
            "thread_source": thread.rollout.meta.get("thread_source"),
            "model": self.session.model,
            "reasoning_effort": self.session.effort,
            "sandbox": "seccomp" if self.policy.sandboxed else "none",
            "sandbox_mode": self.policy.mode,
            "codex_version": thread.client.version,
            "user_input_requested_during_turn": self.state.asked_user or None,
            **dict.fromkeys(("auto_review_enabled", "node_repl_auto_review_required", "node_repl_disabled"), False),
        }
        return {
            "callId": self.call.id,
            "itemId": self.item_id,
            "threadId": thread.id,
            **{key: self._config[key] for key in ("plugin_id",) if key in self._config},
            "sessionId": thread.root_id,
            "windowId": f"{thread.id}:0",
            "x-codex-turn-metadata": {key: value for key, value in about.items() if value is not None},
        }

    def pretend(self, output: str, failed: bool) -> ToolOutcome:
        return self._complete({"content": [{"type": "text", "text": output}], "isError": failed}, None, 0)

    def _complete(self, result: Json | None, error: str | None, took: int, allowed: bool = True) -> ToolOutcome:
        outcome = complete_call(self.thread, self._item, result, error, took)
        outcome.allowed = allowed
        parts = (f"Wall time: {took / 1000:.4f} seconds\nOutput:", outcome.output)
        outcome.native = [{"type": "input_text", "text": part} for part in parts]
        return outcome


def complete_call(thread: CodexThread, item: Json, result: Json | None, error: str | None, took: int) -> ToolOutcome:
    """Adds the ending to an `McpToolCall` item, and shows it."""
    failed = result is None or bool(result.get("isError"))
    kept = {key: value for key, value in (result or {}).items() if key != "resultType"}
    ending = {"result": kept} if result else {"error": {"message": error}}
    item |= {"status": "failed" if failed else "completed", **ending, "duration": items.duration(took)}
    thread.complete_item(item)
    if result and result.get("structuredContent") is not None:
        return ToolOutcome(jsontext.dumps(result["structuredContent"]), failed=failed)
    return ToolOutcome(mcp.text_of(result) if result else error or "", failed=failed)
