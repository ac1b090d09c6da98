"""What `codex exec` prints of its thread: JSON events, or a transcript on stderr and the last message on stdout."""

from __future__ import annotations

import os
from itertools import count

from emulators import jsontext
from emulators.dialects.codex import frames, records
from emulators.dialects.codex.client import Client

TYPE_CHECKING = False
if TYPE_CHECKING:
    from emulators.dialects.codex.session import CodexSession
    from emulators.engine.process import Process
    from emulators.toolkit.flags import Arguments
    from emulators.types import Json

#: The items that have an event for their start as well.
CALLS = ("commandExecution", "fileChange", "mcpToolCall", "collabAgentToolCall")


class Printer(Client):
    source = "exec"

    def __init__(self, process: Process, arguments: Arguments) -> None:
        super().__init__(process, arguments)
        self.originator = os.environ.get("CODEX_INTERNAL_ORIGINATOR_OVERRIDE") or "codex_exec"
        self.wire = process.wire
        self.session: CodexSession | None = None
        self._last_message_file = arguments.get("--output-last-message")

    def introduce(self, session: CodexSession, prompt: str) -> None:
        self.session = session

    def notify(self, method: str, params: Json) -> None:
        if not self.session or params.get("threadId", self.session.id) != self.session.id:  # a subagent's own
            return
        if method == "deprecationNotice":
            self.on_other("warning", {"message": f"{params['summary']} ({params['details']})"})
        elif method == "item/started":
            if params["item"]["type"] in CALLS:
                self.on_start(params["item"])
        elif method == "item/completed":
            self.on_item(params["item"])
        elif method == "turn/completed":
            self._save(params["turn"])
            self.on_end(params["turn"], self.session.meter.total if self.session.meter.shown else None)
        elif method == "error":
            message, details = params["error"]["message"], params["error"]["additionalDetails"]
            self.on_error(f"{message} ({details})" if details else message)
        else:
            self.on_other(method, params)

    def _save(self, turn: Json) -> None:
        if self._last_message_file:
            try:
                with open(self._last_message_file, "wb") as file:
                    file.write(jsontext.encode(turn["items"][0]["text"] if turn["items"] else ""))
            except OSError as error:
                self.wire.error(f'Failed to write last message file "{self._last_message_file}": {error.strerror}\n')

    def on_start(self, item: Json) -> None: ...

    def on_item(self, item: Json) -> None: ...

    def on_error(self, message: str) -> None: ...

    def on_end(self, turn: Json, tokens: Json | None) -> None: ...

    def on_other(self, method: str, params: Json) -> None: ...


class JsonPrinter(Printer):
    def __init__(self, process: Process, arguments: Arguments) -> None:
        super().__init__(process, arguments)
        process.on_fatal_error = self.on_error
        self._numbers = count()
        self._open: dict[str, str] = {}

    def introduce(self, session: CodexSession, prompt: str) -> None:
        super().introduce(session, prompt)
        self.wire.send({"type": "thread.started", "thread_id": session.id})

    def on_start(self, item: Json) -> None:
        id = self._open[item["id"]] = self._new_id()
        self.wire.send({"type": "item.started", "item": {"id": id, **(_event_item(item) or {})}})

    def on_item(self, item: Json) -> None:
        if shown := _event_item(item):
            id = self._open.pop(item["id"], None) or self._new_id()
            self.wire.send({"type": "item.completed", "item": {"id": id, **shown}})

    def on_error(self, message: str) -> None:
        self.wire.send({"type": "error", "message": message})

    def on_end(self, turn: Json, tokens: Json | None) -> None:
        if turn["error"]:
            self.wire.send({"type": "turn.failed", "error": {"message": turn["error"]["message"]}})
        elif turn["status"] == "completed":
            usage = records.tokens(tokens or frames.NO_TOKENS)
            del usage["total_tokens"]
            self.wire.send({"type": "turn.completed", "usage": usage})

    def on_other(self, method: str, params: Json) -> None:
        if method == "turn/started":
            self.wire.send({"type": "turn.started"})
        elif method == "warning":
            item = {"id": self._new_id(), "type": "error", "message": params["message"]}
            self.wire.send({"type": "item.completed", "item": item})

    def _new_id(self) -> str:
        return f"item_{next(self._numbers)}"


def _event_item(item: Json) -> Json | None:
    kind = item["type"]
    if kind == "agentMessage":
        return {"type": "agent_message", "text": item["text"], "phase": item["phase"]}
    if kind == "reasoning":
        return {"type": "reasoning", "text": "\n".join(item["summary"])}
    if kind not in CALLS:
        return None
    status = records.snake(item["status"])
    if kind == "commandExecution":
        told = {"aggregated_output": item["aggregatedOutput"] or "", "exit_code": item["exitCode"]}
        return {"type": "command_execution", "command": item["command"], **told, "status": status}
    if kind == "fileChange":
        changes = [{"path": change["path"], "kind": change["kind"]["type"]} for change in item["changes"]]
        return {"type": "file_change", "changes": changes, "status": status.replace("declined", "failed")}
    if kind == "mcpToolCall":
        result = item["result"]
        return {
            "type": "mcp_tool_call",
            **{key: item[key] for key in ("server", "tool", "arguments")},
            "result": result and {"content": result["content"], "structured_content": result["structuredContent"]},
            "error": item["error"],
            "status": status,
        }
    return {
        "type": "collab_tool_call",
        "tool": records.snake(item["tool"]),
        "sender_thread_id": item["senderThreadId"],
        "receiver_thread_ids": item["receiverThreadIds"],
        "prompt": item["prompt"],
        "agents_states": {
            id: one | {"status": records.snake(one["status"])} for id, one in item["agentsStates"].items()
        },
        "status": status,
    }


def _summary(mode: str, sandbox: Json) -> str:
    if mode == "workspace-write":
        shared = (("/tmp", "excludeSlashTmp"), ("$TMPDIR", "excludeTmpdirEnvVar"))
        folders = ["workdir", *(name for name, key in shared if not sandbox[key]), *sandbox["writableRoots"]]
        mode += f" [{', '.join(folders)}]"
    return mode + " (network access enabled)" * bool(sandbox.get("networkAccess"))


class PlainPrinter(Printer):
    _diff = ""

    def introduce(self, session: CodexSession, prompt: str) -> None:
        super().introduce(session, prompt)
        header = {
            "workdir": session.cwd,
            "model": session.model,
            "provider": session.config.get("model_provider", "openai"),
            "approval": session.policy.approval,
            "sandbox": _summary(session.policy.mode, session.policy.sandbox),
            "reasoning effort": session.chosen_effort or "none",
            "reasoning summaries": "none",
            "session id": session.id,
        }
        facts = [f"{name}: {value}" for name, value in header.items()]
        self._show(f"OpenAI Codex v{self.version}", "--------", *facts, "--------", "user", prompt)

    def on_start(self, item: Json) -> None:
        if item["type"] == "commandExecution":
            self._show("exec", f"{item['command']} in {item['cwd']}")
        elif item["type"] == "fileChange":
            self._show("apply patch")
        elif item["type"] == "mcpToolCall":
            self._show(f"mcp: {item['server']}/{item['tool']} started")

    def on_item(self, item: Json) -> None:
        kind = item["type"]
        if kind == "agentMessage":
            self._show("codex", item["text"])
        elif kind == "reasoning":
            self._show(*item["summary"])
        elif kind == "commandExecution":
            ending = "succeeded" if item["exitCode"] == 0 else f"exited {item['exitCode'] or 1}"
            self._show(f" {ending} in {item['durationMs'] or 0}ms:", *filter(None, [item["aggregatedOutput"]]))
        elif kind == "fileChange":
            self._show(f"patch: {item['status']}", *(change["path"] for change in item["changes"]))
        elif kind == "mcpToolCall":
            self._show(f"mcp: {item['server']}/{item['tool']} ({item['status']})")

    def on_error(self, message: str) -> None:
        self._show(f"ERROR: {message}")

    def on_end(self, turn: Json, tokens: Json | None) -> None:
        if turn["error"]:
            self.on_error(turn["error"]["message"])
        if tokens:
            self._show(
                "tokens used", f"{tokens['inputTokens'] - tokens['cachedInputTokens'] + tokens['outputTokens']:,}"
            )
        if turn["items"]:
            self.wire.write(f"{turn['items'][0]['text']}\n")

    def on_other(self, method: str, params: Json) -> None:
        if method == "warning":
            self._show(f"warning: {params['message']}")
        elif method == "turn/diff/updated" and params["diff"] != self._diff:
            self._diff = params["diff"]
            self._show(self._diff)

    def _show(self, *lines: str) -> None:
        self.wire.error("\n".join(lines) + "\n")
