"""What `codex exec` prints of its thread: JSON events, or a transcript on stderr and the last message on stdout."""

from itertools import count

from emulators import files, jsontext
from emulators.dialects.codex import frames, records
from emulators.dialects.codex.client import CodexClient
from emulators.dialects.codex.thread import CodexThread, ThreadSettings
from emulators.engine.process import Process
from emulators.hints import Json
from emulators.toolkit.flags import Arguments

#: The items that have an event for their start as well.
CALLS = ("commandExecution", "fileChange", "mcpToolCall", "collabAgentToolCall")
PLAN_MARKS = {"completed": "✓", "inProgress": "→", "pending": "•"}


class ExecPrinter(CodexClient):
    source = "exec"
    #: Nothing is printed before `begin` sets this, nor of any other thread.
    thread: CodexThread | None = None
    _tokens: Json | None = None
    _last_message: str | None = None

    def __init__(self, process: Process, arguments: Arguments) -> None:
        super().__init__(process, arguments)
        self.set_originator("codex_exec")
        self._last_message_file = arguments.get("--output-last-message")

    def begin(self, thread: CodexThread, prompt: str) -> None:
        self.thread = thread

    def notify(self, method: str, params: Json) -> None:
        if not self.thread or params.get("threadId", self.thread.id) != self.thread.id:
            return
        if method == "deprecationNotice":
            self.on_event("warning", {"message": f"{params['summary']} ({params['details']})"})
        elif method == "error":
            message, details = params["error"]["message"], params["error"]["additionalDetails"]
            self.on_error(f"{message} ({details})" if details else message)
        elif method == "thread/tokenUsage/updated":
            self._tokens = params["tokenUsage"]["total"]
        elif method == "turn/completed":
            if params["turn"]["status"] != "completed":
                self._last_message = None
            if path := self._last_message_file:
                self._save_last_message(path)
            self.on_end(params["turn"], self._tokens)
        else:
            if method == "item/completed" and params["item"]["type"] == "agentMessage":
                self._last_message = params["item"]["text"]
            self.on_event(method, params)

    def _save_last_message(self, path: str) -> None:
        try:
            files.replace(path, jsontext.encode(self._last_message or ""), 0o666)
        except OSError as error:
            self.wire.error(f'Failed to write last message file "{path}": {error.strerror}\n')

    def on_event(self, method: str, params: Json) -> None: ...

    def on_error(self, message: str) -> None: ...

    def on_end(self, turn: Json, tokens: Json | None) -> None: ...


class ExecJsonPrinter(ExecPrinter):
    def __init__(self, process: Process, arguments: Arguments) -> None:
        super().__init__(process, arguments)
        process.on_fatal_error = self.on_error
        self._numbers = count()
        self._started: dict[str, int] = {}
        #: The number and the fields of the to-do list's item, which is completed as the turn ends.
        self._todo_list: tuple[int, Json] | None = None

    def begin(self, thread: CodexThread, prompt: str) -> None:
        super().begin(thread, prompt)
        self.wire.send({"type": "thread.started", "thread_id": thread.id})

    def on_event(self, method: str, params: Json) -> None:
        item = params.get("item", {})
        if method == "turn/started":
            self.wire.send({"type": "turn.started"})
        elif method == "warning":
            self._send_item("item.completed", next(self._numbers), {"type": "error", "message": params["message"]})
        elif method == "turn/plan/updated":
            todos = [{"text": one["step"], "completed": one["status"] == "completed"} for one in params["plan"]]
            earlier = self._todo_list
            self._todo_list = (earlier[0] if earlier else next(self._numbers), {"type": "todo_list", "items": todos})
            self._send_item("item.updated" if earlier else "item.started", *self._todo_list)
        elif method == "item/started" and item["type"] in CALLS:
            number = self._started[item["id"]] = next(self._numbers)
            self._send_item("item.started", number, _event_item(item))
        elif method == "item/completed" and (fields := _event_item(item)):
            number = self._started.pop(item["id"]) if item["type"] in CALLS else next(self._numbers)
            self._send_item("item.completed", number, fields)

    def on_error(self, message: str) -> None:
        self.wire.send({"type": "error", "message": message})

    def on_end(self, turn: Json, tokens: Json | None) -> None:
        if self._todo_list:
            self._send_item("item.completed", *self._todo_list)
        if turn["error"]:
            self.wire.send({"type": "turn.failed", "error": {"message": turn["error"]["message"]}})
        elif turn["status"] == "completed":
            usage = records.tokens(tokens or frames.NO_TOKENS)
            del usage["total_tokens"]
            self.wire.send({"type": "turn.completed", "usage": usage})

    def _send_item(self, event: str, number: int, fields: Json) -> None:
        self.wire.send({"type": event, "item": {"id": f"item_{number}", **fields}})


def _event_item(item: Json) -> Json:
    """The item as `exec --json` shows it; empty if it does not."""
    kind = item["type"]
    if kind == "agentMessage":
        return {"type": "agent_message", "text": item["text"], "phase": item["phase"]}
    if kind == "reasoning":
        return {"type": "reasoning", "text": "\n".join(item["summary"])}
    if kind not in CALLS:
        return {}
    status = frames.snake(item["status"])
    if kind == "commandExecution":
        result = {"aggregated_output": item["aggregatedOutput"] or "", "exit_code": item["exitCode"]}
        return {"type": "command_execution", "command": item["command"], **result, "status": status}
    if kind == "fileChange":
        changes = [{"path": change["path"], "kind": change["kind"]["type"]} for change in item["changes"]]
        return {"type": "file_change", "changes": changes, "status": status.replace("declined", "failed")}
    if kind == "mcpToolCall":
        call, result = {key: item[key] for key in ("server", "tool", "arguments")}, item["result"]
        result = result and {"content": result["content"], "structured_content": result["structuredContent"]}
        return {"type": "mcp_tool_call", **call, "result": result, "error": item["error"], "status": status}
    call = {frames.snake(key): item[key] for key in ("senderThreadId", "receiverThreadIds", "prompt")}
    call["agents_states"] = {
        id: state | {"status": frames.snake(state["status"])} for id, state in item["agentsStates"].items()
    }
    return {"type": "collab_tool_call", "tool": frames.snake(item["tool"]), **call, "status": status}


def _sandbox_summary(settings: ThreadSettings) -> str:
    mode, sandbox = settings.policy.mode, settings.policy.sandbox
    if mode == "workspace-write" and (settings.cwd, "write") not in settings.policy.entries(settings.cwd):
        mode = "custom permissions"
    elif mode == "workspace-write":
        shared = (("/tmp", "excludeSlashTmp"), ("$TMPDIR", "excludeTmpdirEnvVar"))
        folders = ["workdir", *(name for name, key in shared if not sandbox[key]), *sandbox["writableRoots"]]
        mode += f" [{', '.join(folders)}]"
    return f"{mode} (network access enabled)" if sandbox.get("networkAccess") else mode


def _event_name(run: Json) -> str:
    name: str = run["eventName"]
    return name[0].upper() + name[1:]


class ExecTextPrinter(ExecPrinter):
    _diff = ""
    _shows_reasoning = True

    def begin(self, thread: CodexThread, prompt: str) -> None:
        super().begin(thread, prompt)
        settings = thread.settings
        self._shows_reasoning = not settings.config.get("hide_agent_reasoning")
        header = (
            f"workdir: {settings.cwd}",
            f"model: {settings.model}",
            f"provider: {settings.provider}",
            f"approval: {settings.policy.approval}",
            f"sandbox: {_sandbox_summary(settings)}",
            f"reasoning effort: {settings.effort or 'none'}",
            f"reasoning summaries: {settings.config.get('model_reasoning_summary', 'none')}",
            f"session id: {thread.id}",
        )
        self._show(f"OpenAI Codex v{self.version}", "--------", *header, "--------", "user", prompt)

    def on_event(self, method: str, params: Json) -> None:
        item = params.get("item", {})
        match method, item.get("type"):
            case "warning", _:
                self._show(f"warning: {params['message']}")
            case "turn/diff/updated", _ if params["diff"] != self._diff:
                self._diff = params["diff"]
                self._show(self._diff)
            case "item/completed", "agentMessage":
                self._show("codex", item["text"])
            case "turn/plan/updated", _:
                todos = (f"  {PLAN_MARKS[one['status']]} {one['step']}" for one in params["plan"])
                if lines := [*filter(None, [params["explanation"]]), *todos]:
                    self._show(*lines)
            case "item/completed", "contextCompaction":
                self._show("context compacted")
            case "item/started", "collabAgentToolCall":
                self._show(f"collab: {item['tool'][0].upper()}{item['tool'][1:]}")
            case "hook/started", _:
                self._show(f"hook: {_event_name(params['run'])}")
            case "hook/completed", _:
                self._show(f"hook: {_event_name(params['run'])} {params['run']['status'].title()}")
            case "item/completed", "reasoning" if self._shows_reasoning:
                self._show(*item["summary"])
            case "item/started", "commandExecution":
                self._show("exec", f"{item['command']} in {item['cwd']}")
            case "item/completed", "commandExecution":
                ending = "succeeded" if item["exitCode"] == 0 else f"exited {item['exitCode'] or 1}"
                self._show(f" {ending} in {item['durationMs'] or 0}ms:", *filter(None, [item["aggregatedOutput"]]))
            case "item/started", "fileChange":
                self._show("apply patch")
            case "item/completed", "fileChange":
                self._show(f"patch: {item['status']}", *(change["path"] for change in item["changes"]))
            case "item/started", "mcpToolCall":
                self._show(f"mcp: {item['server']}/{item['tool']} started")
            case "item/completed", "mcpToolCall":
                self._show(f"mcp: {item['server']}/{item['tool']} ({item['status']})")

    def on_error(self, message: str) -> None:
        self._show(f"ERROR: {message}")

    def on_end(self, turn: Json, tokens: Json | None) -> None:
        if turn["error"]:
            self.on_error(turn["error"]["message"])
        if tokens:
            uncached = tokens["inputTokens"] - tokens["cachedInputTokens"] + tokens["outputTokens"]
            self._show("tokens used", f"{uncached:,}")
        if self._last_message is not None:
            self.wire.write(f"{self._last_message}\n")

    def _show(self, *lines: str) -> None:
        self.wire.error("\n".join(lines) + "\n")
