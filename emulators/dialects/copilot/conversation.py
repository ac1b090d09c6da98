"""A conversation's state, which its subagents share. All that happens in it is an event."""

from __future__ import annotations

import os

from emulators.dialects.copilot import store
from emulators.dialects.copilot.app import CopilotApp, CopilotOptions
from emulators.dialects.copilot.client import CopilotClient
from emulators.engine.events import Usage
from emulators.hints import TYPE_CHECKING, Json
from emulators.toolkit.rows import RowFile

if TYPE_CHECKING:
    from emulators.dialects.copilot.mcp import CopilotMcpPool

#: The events that are kept in the session file. Any other is `ephemeral`.
KEPT = (
    "abort", "assistant.message", "assistant.turn_end", "assistant.turn_start", "external_tool.completed",
    "external_tool.requested", "hook.end", "hook.start", "permission.completed", "permission.requested",
    "session.error", "session.model_change", "session.resume", "session.shutdown", "session.start",
    "session.usage_record", "skill.invoked", "subagent.completed", "subagent.configured", "subagent.failed",
    "subagent.started", "system.message", "tool.execution_complete", "tool.execution_start", "user.message",
)  # fmt: skip


class CopilotConversation:
    def __init__(self, app: CopilotApp, id: str, cwd: str, options: CopilotOptions, client: CopilotClient) -> None:
        self.app, self.id, self.cwd, self.options, self.client = app, id, cwd, options, client
        self.ids = app.process.ids
        #: The events that earlier processes have kept.
        self.history = app.store.events(id)
        self.context = store.context(cwd)
        self.started = self.ids.now()
        self.summary = {"id": id, "cwd": cwd}
        if "gitRoot" in self.context:
            self.summary |= {"git_root": self.context["gitRoot"], "branch": self.context["branch"]}
        self.summary |= {"client_name": client.name, "name": "", "user_named": "false", "summary_count": "0"}
        self.summary |= {"fork_count": "0", "created_at": self.ids.iso(self.started)}
        self.summary |= app.store.summary(id) if self.history else {}
        self.servers: CopilotMcpPool | None = None
        self.usage, self.requests, self.shells = Usage(), 0, 0
        self.changes: Json = {"linesAdded": 0, "linesRemoved": 0, "filesModified": []}
        for event in self.history:
            if event["type"] == "session.usage_record" and isinstance(used := event["data"].get("usage"), dict):
                counts = [used.get(f"{kind}Tokens") for kind in ("input", "output", "cacheRead")]
                whole, output, cached = (count if isinstance(count, int) else 0 for count in counts)
                self.usage, self.requests = self.usage + Usage(whole - cached, output, cached), self.requests + 1
        self._file = RowFile(app.store.path(id))
        self._last = self.history[-1].get("id") if self.history else None

    def emit(self, kind: str, data: Json, agent: str | None = None) -> None:
        with self.app.process.wire.lock:
            event: Json = {"type": kind, "data": data, "id": self.ids.uuid4(), "timestamp": self.ids.iso()}
            event |= {"parentId": self._last} | ({"agentId": agent} if agent else {})
            if kind in KEPT:
                is_shell = "shellExecution" in data  # of its result, only the text is kept
                kept = data | {"result": {"content": data["result"]["content"]}} if is_shell else data
                self._file.append(event | {"data": kept})
                self._last = event["id"]
            self.client.show(event if kind in KEPT else event | {"ephemeral": True})

    @property
    def model(self) -> Json:
        return {"modelId": self.options.model} | self.effort

    @property
    def effort(self) -> Json:
        return {"reasoningEffort": self.options.effort} if self.options.effort else {}

    def last_model(self) -> str | None:
        named = (event["data"].get("newModel") or event["data"].get("selectedModel") for event in self.history[::-1])
        return next((model for model in named if isinstance(model, str)), None)

    def open(self) -> None:
        self.app.check_files(self.cwd)
        data = {"selectedModel": self.options.model, **self.effort, "contextTier": None, "context": self.context}
        data |= {"alreadyInUse": False, "remoteSteerable": False}
        if self.history:
            data |= {"resumeTime": self.ids.iso(), "eventCount": len(self.history), "sessionLimits": None}
            self.emit("session.resume", data | {"eventsFileSizeBytes": self._file_size(), "sessionWasActive": False})
        else:
            about = {"sessionId": self.id, "version": 1, "producer": "copilot-agent"}
            about |= {"copilotVersion": self.app.version, "startTime": self.summary["created_at"]}
            self.emit("session.start", about | data)

    def save_summary(self) -> None:
        self.summary["updated_at"] = self.ids.iso()
        self.app.store.summarise({key: value for key, value in self.summary.items() if value})

    def close(self) -> None:
        used = {"requests": {"count": self.requests, "cost": 0}, "usage": tokens(self.usage), "totalNanoAiu": 0}
        data = {"shutdownType": "routine", "totalPremiumRequests": 0, "totalNanoAiu": 0, "totalApiDurationMs": 0}
        data |= {"sessionStartTime": self.started, "eventsFileSizeBytes": self._file_size()}
        data |= {"codeChanges": self.changes, "modelMetrics": {self.options.model: used} if self.requests else {}}
        self.emit("session.shutdown", data | {"currentModel": self.options.model, "currentTokens": self.usage.total})
        self._file.close()
        if self.servers:
            self.servers.close()

    def _file_size(self) -> int:
        return os.fstat(self._file.descriptor()).st_size


def tokens(usage: Usage) -> Json:
    """The input counts the cached tokens too."""
    counts = {"inputTokens": usage.total - usage.output, "outputTokens": usage.output}
    return counts | {"cacheReadTokens": usage.cache_read, "cacheWriteTokens": 0}
