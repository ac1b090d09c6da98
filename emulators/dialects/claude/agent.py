"""The state of one agent, the main one or a subagent: its model, tools, session file and hook input."""

from __future__ import annotations

from emulators.dialects.claude import models
from emulators.dialects.claude.app import ClaudeApp
from emulators.dialects.claude.store import ClaudeStore
from emulators.engine.session import AgentSession
from emulators.errors import StateError
from emulators.hints import TYPE_CHECKING, Callable, Json, Wait

if TYPE_CHECKING:
    from emulators.dialects.claude.hooks import HookResults


TOOL_EVENTS = ("PreToolUse", "PermissionRequest", "PostToolUse", "PostToolUseFailure")
#: The hook events whose input has the permission mode, and those whose input has the model.
WITH_MODE = (*TOOL_EVENTS, "UserPromptSubmit", "Stop", "SubagentStop")
WITH_MODEL = (*TOOL_EVENTS, "Stop", "SubagentStop", "StopFailure")


class ClaudeAgent:
    def __init__(self, app: ClaudeApp, session: AgentSession, store: ClaudeStore, parent: ClaudeAgent | None) -> None:
        self.app, self.session, self.store = app, session, store
        self.main: ClaudeAgent = parent.main if parent else self
        self.depth: int = parent.depth + 1 if parent else 0
        #: A subagent's `agent_id` and `agent_type`; the definition of the agent's type; and which tools it may use.
        self.identity: Json = {}
        self.definition: Json = {}
        self.tool_filter: Callable[[str], bool] | None = None
        #: Whether a hook has asked for the turn to end after the current call.
        self.halted = False

    def tools(self) -> list[str]:
        offered = self.app.tools_of(self.definition, self.session.model, self.session.schema is not None)
        return list(filter(self.tool_filter, offered))

    def effort(self) -> str | None:
        """The effort in force. None for a model that takes none."""
        default = models.traits(self.session.model).effort
        return default and (self.app.effort or default)

    def choose_model(self, name: str | None) -> None:
        self.session.model, self.session.aliases = models.resolve(name), [name or "default"]

    def run_hooks(self, event: str, subject: str | None, fields: Json, wait: Wait | None = None) -> HookResults | None:
        """Runs an event's hooks, if it has any. `subject` is what their matchers are tried on."""
        app, session = self.app, self.session
        if event not in app.hooks and event not in app.callbacks:
            return None
        from emulators.dialects.claude.hooks import ClaudeHookEvent

        payload: Json = {"session_id": app.client.session_id, "transcript_path": self.main.store.path}
        payload["cwd"] = app.workspace.cwd
        if app.turn.prompt_id and event != "SessionStart":
            payload["prompt_id"] = app.turn.prompt_id
        if event in WITH_MODE:
            payload["permission_mode"] = app.mode
        if event in WITH_MODEL:
            if effort := self.effort():
                payload["effort"] = {"level": effort}
            payload["model"] = session.model
            payload["context_window"] = {"context_window_size": models.traits(session.model).window}
        payload |= self.identity | {"hook_event_name": event} | fields
        return ClaudeHookEvent(app, subject, payload, wait or session.wait).run(session)

    def end_conversation(self, reason: str = "other") -> None:
        self.run_hooks("SessionEnd", reason, {"reason": reason})
        self.save()
        self.store.mirror()
        self.session.record({"event": "close"})

    def save(self) -> None:
        """Writes what a resume needs. It also runs as the process dies, when an error cannot be reported."""
        try:
            self.store.commit_message()
            if self.store.changed:
                self.store.add_metadata("cost-state", **self.app.totals.row(self.session.ids.now()))
                self.store.changed = False
        except StateError:
            pass
