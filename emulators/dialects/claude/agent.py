"""The state of one agent, the main one or a subagent: its model, tools, session file and hook input."""

from __future__ import annotations

from emulators.dialects.claude import flags, models, toolset
from emulators.dialects.claude.app import ClaudeApp
from emulators.dialects.claude.store import ClaudeStore
from emulators.engine.session import AgentSession
from emulators.engine.tools import load
from emulators.errors import StateError
from emulators.hints import TYPE_CHECKING, Json, Sequence, Wait
from emulators.runtime import waiting

if TYPE_CHECKING:
    from emulators.dialects.claude.hooks.results import HookResults
    from emulators.dialects.claude.hooks.sources import ConfiguredHook, HookTable
    from emulators.dialects.claude.tasks.board import TaskBoard


TOOL_EVENTS = (
    "PreToolUse",
    "PermissionRequest",
    "PostToolUse",
    "PostToolUseFailure",
    "PostToolBatch",
    "PreSkillShellCommand",
)
#: The hook events whose input has the permission mode, and those whose input has the model.
WITH_MODE = (*TOOL_EVENTS, "UserPromptSubmit", "UserPromptExpansion", "Stop", "SubagentStop", "Interrupt")
WITH_MODEL = (*TOOL_EVENTS, "Stop", "SubagentStop", "StopFailure", "Interrupt")
PROMPT_EVENTS = ("UserPromptSubmit", "UserPromptExpansion")
BACKGROUND_SECONDS = 0.3


class ClaudeAgent:
    def __init__(self, app: ClaudeApp, session: AgentSession, store: ClaudeStore, parent: ClaudeAgent | None) -> None:
        self.app, self.session, self.store = app, session, store
        self.main: ClaudeAgent = parent.main if parent else self
        app.main_agent = self.main
        self.depth: int = parent.depth + 1 if parent else 0
        #: A subagent's `agent_id` and `agent_type`; and the definition of the agent's type.
        self.identity: Json = {}
        self.definition: Json = {}
        #: Whether a hook has asked for the turn to end after the current call.
        self.halted = False
        #: The hooks of a subagent's own definition.
        self.hooks: HookTable = {}
        self.title = ""
        #: The instruction files that InstructionsLoaded hooks have been told of.
        self.instructions: set[str] = set()
        #: For `when.context`: their texts; the files that tools have used; the prompts that have an `@`; and the file
        #: with what an earlier process has added.
        self.instruction_texts: dict[str, str] = {}
        self.used_files: dict[str, None] = {}
        self.mentions: list[str] = []
        self.earlier_context = ""
        #: The main agent has the commands and subagents in the background, once there has been one.
        self.tasks: TaskBoard | None = None
        #: The files that hooks have asked to have watched, and whether watching has begun.
        self.watched_paths: list[str] = []
        self._is_watching = False
        #: The list that TodoWrite keeps.
        self.todos: list[Json] = []
        #: Whether it is a subagent that its parent does not wait for, or one of such a subagent.
        self.in_background: bool = bool(parent and parent.in_background)
        #: The effort of a subagent's definition, or of a skill until the turn ends.
        self.own_effort: str | None = None
        #: The model and its aliases, while that of a skill or of plan mode stands in.
        self.model_to_restore: tuple[str, Sequence[str]] | None = None

    def tools(self) -> list[str]:
        offered = self.app.tools(self.session.model, self.session.schema is not None)
        own = toolset.of_agent(self.definition, offered)
        return [name for name in own if name not in toolset.INTERACTIVE_TOOLS] if self.depth else own

    def effort(self) -> str | None:
        """The effort in force. None for a model that takes none."""
        default = models.traits(self.session.model).effort
        return default and (self.own_effort or self.app.effort or default)

    def choose_model(self, name: str | None) -> None:
        self.session.model, self.session.aliases = models.resolve(name), [name or "default"]
        if name and name.endswith("[1m]") and models.traits(self.session.model).window < models.NEWEST.window:
            self.app.process.unemulated("larger context window of an older model", name)
        if not self.depth:
            self.app.has_auto = not self.session.model.startswith(models.WITHOUT_AUTO)

    def borrow_model(self, name: str) -> None:
        """Uses this model until the turn ends."""
        self.model_to_restore = self.model_to_restore or (self.session.model, self.session.aliases)
        self.choose_model(name)

    def run_hooks(self, event: str, subject: str | None, fields: Json, wait: Wait | None = None) -> HookResults | None:
        """Runs an event's hooks, if it has any. `subject` is what their matchers are tried on."""
        app, session = self.app, self.session
        if not self.has_hooks(event):
            return None
        from emulators.dialects.claude.hooks.event import ClaudeHookEvent

        payload: Json = {"session_id": app.client.session_id, "transcript_path": self.main.store.path}
        payload["cwd"] = app.workspace.cwd
        if app.turn.prompt_id and (event != "SessionStart" or subject == "compact"):
            payload["prompt_id"] = app.turn.prompt_id
        if event in WITH_MODE:
            payload["permission_mode"] = app.mode
        if event in WITH_MODEL or "trigger_file_path" in fields:
            if effort := self.effort():
                payload["effort"] = {"level": effort}
            payload["model"] = session.model
            payload["context_window"] = {"context_window_size": models.traits(session.model).window}
        payload |= self.identity | {"hook_event_name": event} | fields
        if app.mcp and (server := app.mcp.permission_fields(fields.get("tool_name", "")).get("mcp_server")):
            payload["mcp_server"] = server
        if self.title and event in ("SessionStart", "UserPromptSubmit"):
            payload["session_title"] = self.title
        hooks = ClaudeHookEvent(app, session, subject, payload, wait or session.wait).run(self._configured(event))
        if "watchPaths" in hooks.specific:
            self.main.watched_paths = hooks.specific["watchPaths"]
        if not (hooks.blocked and event in PROMPT_EVENTS):
            for text in hooks.context + (hooks.printed if event in (*PROMPT_EVENTS, "SessionStart") else []):
                self.add_context(text)
        return hooks

    def watch_files(self) -> None:
        """Starts to watch files, if a hook asks for that."""
        if not self._is_watching and (self.has_hooks("FileChanged") or self.has_hooks("ConfigChange")):
            self._is_watching = True
            load("emulators.dialects.claude.hooks", "watching.start")(self)

    def task_board(self) -> TaskBoard:
        """Returns the main agent's board, which is made on first use."""
        from emulators.dialects.claude.tasks.board import TaskBoard

        main = self.main
        with main.session.lock:  # calls that run at once may each start a task
            main.tasks = main.tasks or TaskBoard(main.app, main.session)
            return main.tasks

    def stop_hook_input(self, last_text: str, active: bool) -> Json:
        last = {"last_assistant_message": last_text} if last_text else {}
        tasks = [task.for_hooks() for task in list(self.main.tasks.running.values())] if self.main.tasks else []
        return {"stop_hook_active": active, **last, "background_tasks": tasks, "session_crons": []}

    def add_context(self, text: str) -> None:
        """Notes a text that a hook or a skill has given the model."""
        self.session.added_context.append(text)

    def forget_context(self) -> None:
        self.session.added_context, self.mentions, self.earlier_context = [], [], ""
        self.instruction_texts, self.used_files = {}, {}

    def has_hooks(self, event: str) -> bool:
        return event in self.app.callbacks or bool(self._configured(event))

    def _configured(self, event: str) -> list[ConfiguredHook]:
        app = self.app
        hooks = app.hooks.get(event, []) + self.hooks.get(event, [])
        return [] if app.are_hooks_off or flags.is_minimal(app.arguments) else hooks

    def add_own_hooks(self, definition: Json) -> None:
        """Adds the hooks of this agent's definition. Those in a project's file need trust."""
        app, source = self.app, definition.get("source")
        if not definition.get("hooks"):
            return
        from emulators.dialects.claude import trust
        from emulators.dialects.claude.hooks import sources

        if source != "project" or trust.is_trusted(app.process, app.home, app.workspace.root):
            origin = sources.HookOrigin(definition.get("where", "--agents"))
            sources.add_front_matter(app.process, self.hooks if self.depth else app.hooks, definition, origin)
        if "Stop" in self.hooks:
            self.hooks.setdefault("SubagentStop", []).extend(self.hooks.pop("Stop"))

    def show_hook_messages(self, hooks: HookResults | None) -> None:
        """Shows the `systemMessage` of each hook."""
        while hooks and hooks.messages and not self.depth:
            lines = [f"{hooks.name} says: {line}" for line in hooks.messages.pop(0).split("\n")]
            self.app.client.notify("informational", content="\n".join(lines), level="notice")

    def rename(self, title: str, **notice: object) -> None:
        """Sets the title and stores it at once."""
        self.title = title
        self.store.add_metadata("custom-title", customTitle=title)
        self.app.client.notify("session_title_changed", title=title, **notice)

    def set_title(self, title: str) -> None:
        """Unlike `rename`, it stores the title only with the session's next row."""
        if title and title != self.title:
            self.title = title
            self.store.deferred_rows.append({"type": "custom-title", "customTitle": title, "sessionId": self.store.id})
            self.app.client.notify("session_title_changed", title=title)

    def start_conversation(self, source: str, **fields: object) -> HookResults | None:
        """Runs the SessionStart hooks."""
        if hooks := self.run_hooks("SessionStart", source, {"source": source, **fields}):
            self.set_title(hooks.specific.get("sessionTitle", ""))
        return hooks

    def load_instructions(self, function: str, argument: str) -> None:
        """Calls that function of `instructions.py`. Only hooks can tell when instructions are loaded."""
        if self.has_hooks("InstructionsLoaded"):
            load("emulators.dialects.claude", f"instructions.{function}")(self, argument)

    def end_conversation(self, reason: str = "other") -> None:
        if reason != "clear":
            self._end_background_hooks()
        self.run_hooks("SessionEnd", reason, {"reason": reason})
        self.save()
        self.store.mirror()
        self.session.record({"event": "close"})

    def _end_background_hooks(self) -> None:
        """They are killed as the process ends. Quick ones get to finish, as they do while the real CLI shuts down."""
        hooks = self.app.background_hooks
        waiting.wait(lambda: all(running.answer for running in hooks), BACKGROUND_SECONDS)
        for running in hooks:
            running.report_cancelled()

    def save(self) -> None:
        """Writes what a resume needs. It also runs as the process dies, when an error cannot be reported."""
        try:
            self.store.commit_message()
            if self.store.changed:
                self.store.note_last_prompt()
                self.store.add_metadata("cost-state", **self.app.totals.row(self.session.ids.now()))
                self.store.changed = False
                if self.session.added_context or self.earlier_context:
                    self.store.keep_context(self.earlier_context, self.session.added_context)
        except StateError:
            pass
