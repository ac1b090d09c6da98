"""A subagent's session, which plays its step's own steps, and what the client is shown of it."""

import contextlib
import os

from emulators.dialects.claude import agent_types, frames, models, skills, subagent_app, worktree_folders
from emulators.dialects.claude.agent import ClaudeAgent
from emulators.dialects.claude.base import ClaudeBaseSession, max_stop_blocks
from emulators.dialects.claude.permissions import rules
from emulators.dialects.claude.store import ClaudeStore
from emulators.dialects.claude.tasks.board import ClaudeTask, Notices
from emulators.dialects.claude.tools import skill_commands
from emulators.dialects.claude.writer import MessageWriter
from emulators.engine.events import Call, Message, Prompt, StopTurn, Turn
from emulators.hints import Json

#: For the tools that are counted apart: the count's name, and the verb of a progress notice.
ACTIVITIES = {
    "Read": ("readCount", "Reading"),
    "Glob": ("searchCount", "Finding"),
    "Grep": ("searchCount", "Searching for"),
    "Bash": ("bashCount", "Running"),
    "Write": ("editFileCount", "Writing"),
    "Edit": ("editFileCount", "Editing"),
}
INTERRUPTED = "[Request interrupted by user]"
NOTE = "<note>A task-notification fires each time this agent stops.</note>"


class AgentTask(ClaudeTask):
    def __init__(self, writer: "SubagentWriter", call: Call) -> None:
        super().__init__(writer.app, writer.agent.session.id, call, "local_agent", writer.kind)
        self._writer = writer

    def stop(self) -> Notices:
        self._writer.app.totals.subagents["killed"][self.stopped_by.replace("exit", "system") or "user"] += 1
        return self._writer.final_notices({"status": "killed"}, status="stopped", summary=self.description)

    def after_stop(self) -> Prompt | None:
        self._writer.show(self._writer.entry("user", {"role": "user", "content": frames.text(INTERRUPTED)}))
        return self.report("killed", "was stopped by user") if self.stopped_by == "user" else None

    def report(self, status: str, ending: str, more: str = "") -> Prompt:
        return self.notification(status, f'Agent "{self.description}" {ending}', NOTE + more)


class SubagentWriter(MessageWriter):
    """Shows only some of a subagent's messages, and reports its progress."""

    def __init__(self, agent: ClaudeAgent, call: Call) -> None:
        super().__init__(agent)
        id, self.kind, self.began = agent.session.id, agent.identity["agent_type"], self.ids.now()
        self.tags = {"parent_tool_use_id": call.id, "agent_id": id, "subagent_type": self.kind}
        self.tags["task_description"] = call.input["description"]
        self.task = AgentTask(self, call)
        self.about = self.task.ids | {"tool_use_id": call.id, "subagent_type": self.kind}
        self.calls: list[Call] = []
        self.reports_progress = True
        #: The uuid of its latest text.
        self.report_uuid = ""
        #: The frames that are not to be shown yet, if they are held back.
        self.held: list[Json] | None = None
        self.tools_used_before = set(self.app.totals.tools_used)

    def progress(self) -> Json:
        tokens = self.agent.session.turn.usage.total
        return {"total_tokens": tokens, "tool_uses": len(self.calls), "duration_ms": self.ids.now() - self.began}

    def show(self, frame: Json) -> None:
        is_text = frame["type"] == "assistant" and frame["message"]["content"][0]["type"] != "tool_use"
        self.report_uuid = frame["uuid"] if is_text else self.report_uuid
        shown = self.agent.depth == 1 and (not is_text or self.agent.in_background or "error" in frame)
        if shown or "--forward-subagent-text" in self.app.arguments:
            frame = {key: value for key, value in frame.items() if not key.startswith("thinking_")}
            (super().show if self.held is None else self.held.append)(frame)

    def add_call(self, call: Call) -> None:
        self.calls.append(call)
        subject = rules.description(self.app, call) if isinstance(call.input, dict) else None
        if subject is not None and call.name in ("Glob", "Grep"):
            subject = call.input.get("pattern")
        doing = f"{ACTIVITIES[call.name][1]} {subject}" if call.name in ACTIVITIES else subject or call.name
        latest = {"description": doing, "usage": self.progress(), "last_tool_name": call.name}
        if self.agent.in_background:
            super().add_call(call)
        if self.reports_progress:
            self.client.notify("task_progress", **self.about, **latest)
        if not self.agent.in_background:
            super().add_call(call)

    def final_notices(self, patch: Json, **fields: object) -> Notices:
        output = self.task.output_file if self.agent.in_background else self.agent.store.path
        about = {"tool_use_id": self.about["tool_use_id"], "output_file": output}
        updated = self.task.ids | {"patch": patch | {"end_time": self.ids.now()}}
        return [("task_updated", updated), ("task_notification", self.task.ids | about | fields)]


class ClaudeSubagentSession(ClaudeBaseSession):
    writer: SubagentWriter

    def __init__(self, parent: ClaudeAgent, call: Call, kind: str) -> None:
        id, app, main = f"a{parent.session.ids.hex(16)}", parent.app, parent.main.store
        workspace = None
        if "worktree" in (call.input.get("isolation"), app.agents[kind].get("isolation")):
            workspace = worktree_folders.for_subagent(parent, id)
        app = subagent_app.view(app, app.agents[kind].get("permissionMode"), workspace)
        super().__init__(app, ClaudeStore(app, f"{main.folder}/subagents/agent-{id}.jsonl", main.id, id), id, parent)
        self.kind, self._definition, self._stops = kind, app.agents[kind], 0
        named = call.input.get("model") or self._definition.get("model")
        named = named or os.environ.get("CLAUDE_CODE_SUBAGENT_MODEL") or "inherit"
        self.model = parent.session.model if named == "inherit" else models.resolve(str(named))
        self.agent.identity, self.agent.definition = {"agent_id": id, "agent_type": kind}, self._definition
        effort = call.input.get("effort") or self._definition.get("effort")
        self.agent.own_effort = effort if effort in models.EFFORTS else None
        self.has_worktree = workspace is not None
        agent_types.check_fields(app.process, self._definition)
        self.writer = SubagentWriter(self.agent, call)
        self.writer.task.owner = parent.identity.get("agent_id")
        #: Whether its own parent goes on without it.
        self.is_detached = False

    def begin(self) -> None:
        self.agent.run_hooks("SubagentStart", self.kind, {})
        self.agent.add_own_hooks(self._definition)
        agent_types.make_memory_folder(self._definition, self.kind, self.app.writable_home(), self.app.workspace.root)
        for name in agent_types.rules(self._definition, "skills"):
            if skill := skills.find(self.app, name):
                with contextlib.suppress(skill_commands.SkillCommandError):
                    skill_commands.expanded(self.agent, skill, "", self.writer.task.call_id)

    def cancelled(self) -> bool:
        return bool(self.writer.task.stopped_by) if self.is_detached else super().cancelled()

    def on_prompt(self, prompt: Prompt) -> None:
        """The task is shown and stored. A hook's feedback is only stored."""
        entry = self.writer.entry("user", {"role": "user", "content": prompt.text})
        row = {"rowSource": "recorded", "brief": "asked"} if prompt.kind == "task" else {"isMeta": True}
        self.agent.store.add(entry | row | {"promptId": self.app.turn.prompt_id})
        if prompt.kind == "task" and not self.is_detached:
            self.writer.show(entry | {"message": {"role": "user", "content": frames.text(prompt.text)}})

    def on_stop(self, turn: Turn) -> Prompt | None:
        """A hook's feedback takes no entry of the script here, so the subagent answers it with nothing."""
        fields = self.agent.stop_hook_input(turn.last_text, self._stops > 0)
        fields["agent_transcript_path"] = self.agent.store.path
        hooks = self.agent.run_hooks("SubagentStop", self.kind, fields)
        self._stops += 1
        if not hooks or hooks.stop_reason is not None or self._stops >= max_stop_blocks():
            return None
        feedback = "\n".join(hooks.blocks) or hooks.specific.get("additionalContext")
        return Prompt(f"SubagentStop hook feedback:\n{feedback}", "nudge") if feedback else None

    def on_message_end(self, message: Message) -> None:
        if self.agent.halted:
            raise StopTurn("hook_stopped")
        if message.call and len(self.turn.messages) == self._definition.get("maxTurns"):
            raise StopTurn("max_turns")

    def on_turn_end(self, turn: Turn) -> None:
        tasks = self.agent.main.tasks
        if tasks and (own := [task for task in list(tasks.running.values()) if task.owner == self.id]):
            if self.is_detached:
                self.app.process.unemulated("wait of a subagent in the background for its own tasks", self.kind)
            tasks.stop(own, "system")
        self.agent.store.commit_message()
        self.agent.store.describe_agent(finished=True)
        self.agent.store.mirror()
        self.agent.store.close()
