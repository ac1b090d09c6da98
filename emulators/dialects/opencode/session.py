"""Plays turns in an opencode conversation: each of the engine's events becomes messages and parts."""

from __future__ import annotations

import os
from _thread import RLock

from emulators.dialects.opencode import frames, inbox, models, permissions
from emulators.dialects.opencode.project import Project
from emulators.dialects.opencode.replies import DECLINED, PACKAGE, ReplyingSession
from emulators.engine.events import Prompt, StopTurn, Turn
from emulators.engine.session import AgentSession
from emulators.engine.tools import load
from emulators.hints import TYPE_CHECKING, Callable, Json, Step
from emulators.runtime import waiting

if TYPE_CHECKING:
    from emulators.dialects.opencode.tools.base import OpencodeTool


#: The reason of a `StopTurn`. Any but this and `DECLINED` is the message of an error, such as a plugin's.
UNKNOWN_MODEL = "unknown model"


def create_session(
    project: Project, opened: dict[str, OpencodeSession], parent: AgentSession | None, fields: Json
) -> OpencodeSession:
    """Stores and publishes a new session. Those of `fields` that are not None replace the usual ones."""
    context, now = project.context, project.context.ids.now()
    fields = {key: value for key, value in fields.items() if value is not None}
    info = {
        "id": context.new_id("ses"),
        "slug": f"scripted-{context.ids.hex(6)}",
        "version": context.version,
        "projectID": project.id,
        "directory": project.directory,
        "path": project.relative(project.directory),
        "title": f"{'Child' if 'parentID' in fields else 'New'} session - {context.ids.iso(now)}",
        "cost": 0,
        "tokens": frames.no_tokens(),
        "time": {"created": now, "updated": now},
    } | fields
    session = OpencodeSession(project, info, opened, parent)
    project.save()
    context.store.save_session(info)
    session.conversation.publish("session.created", info=info)
    return session


class OpencodeSession(ReplyingSession):
    def __init__(
        self, project: Project, info: Json, opened: dict[str, OpencodeSession], parent: AgentSession | None = None
    ):
        """Adds itself to `opened`, the process's sessions by their ids."""
        super().__init__(project, info, parent)
        self.opened = opened
        #: Keeps prompts that arrive together in the order in which they are stored.
        self._submit_lock = RLock()
        #: The prompts that the running turn has taken.
        self.unanswered: list[inbox.StoredPrompt] = []
        self._turns_ended = 0
        opened[self.id] = self

    # What the client does

    def submit(self, body: Json, on_done: Callable[[Json | None], object] | None = None) -> inbox.StoredPrompt:
        """Starts or steers a turn with the body of a `POST /session/ID/message`. Raises `PromptError`."""
        with self._submit_lock:
            prompt = inbox.store(self.conversation, body)
            prompt.on_done = on_done
            with self.lock:
                if body.get("noReply"):
                    self.prompts += 1
                    prompt.finish(prompt.message)
                elif self.active:
                    prompt.kind = "steer"
                    self.steer(prompt)
                else:
                    self.start(prompt)
        return prompt

    def notify(self, text: str) -> None:
        """Tells the model that a subagent in the background has ended. That takes no entry. Raises `PromptError`."""
        body: Json = {"agent": self.conversation.info.get("agent"), "variant": self.effort}
        body["parts"] = [{"type": "text", "synthetic": True, "text": text}]
        with self._submit_lock:
            prompt = inbox.store(self.conversation, body)
            prompt.kind = "task"
            with self.lock:
                if self.active:
                    self.steering.append(prompt)
                else:
                    self.start(prompt)
        waiting.wake()

    def interrupt(self) -> bool:
        """Also ends the session's subagents in the background."""
        running = super().interrupt()
        for child in [one for one in list(self.opened.values()) if one.parent is self]:
            child.interrupt()
        return running

    def abort(self) -> bool:
        """Interrupts the running turn and waits for its end. False if there is none."""
        with self.lock:
            ended, running = self._turns_ended, self.interrupt()
        return running and waiting.wait(lambda: self._turns_ended > ended)

    def compact(self, model: Json, auto: bool = False) -> None:
        """Adds a summary, once the running turn is over. It takes no entry of the script."""
        from emulators.dialects.opencode import compaction

        with self._submit_lock:
            self.join()
            try:
                model = {key: model[key] for key in ("providerID", "modelID")}
                goes_on = compaction.compact(self.conversation, model, auto=auto)
            except StopTurn as thrown:
                self.conversation.set_status("idle")
                raise self.conversation.refuse(str(thrown), published=False) from None
            if goes_on:
                self.start(Prompt("", "task"))
                self.join()
            else:
                self.conversation.set_status("busy")
                self.conversation.set_status("idle")

    # How opencode takes steps

    def wait(self, until: Callable[[], object], timeout: float | None = None) -> bool:
        self.project.context.store.flush()
        return super().wait(until, timeout)

    def play_fault(self, step: Step) -> None:
        self.project.context.store.flush()  # the fault may kill the process
        super().play_fault(step)

    def is_call(self, step: Step) -> bool:
        if step["do"] == "shell":
            return not step.get("background")
        return step["do"] != "answer" or self.schema is not None

    def closes(self, step: Step) -> bool:
        return step["do"] == "answer"

    def schema_error(self, schema: Json) -> str | None:
        from emulators.protocols.service_schemas import messages_error

        return messages_error(schema)

    def start_tool(self, step: Step) -> OpencodeTool:
        from emulators.dialects.opencode import tools

        tool = tools.start(step, self.conversation)
        self.tools.append(tool)
        tool.siblings = self.tools
        return tool

    def context(self) -> str:
        from emulators.dialects.opencode import instructions

        return "\n".join([*instructions.context(self.conversation), super().context()])

    # How a turn changes the conversation

    def on_turn_start(self, turn: Turn) -> None:
        self.conversation.assistant, self.conversation.parts, self.conversation.attempts = {}, [], 0

    def on_prompt(self, prompt: Prompt) -> None:
        project, conversation = self.project, self.conversation
        if not isinstance(prompt, inbox.StoredPrompt):  # the model goes on after a summary
            return
        self.unanswered.append(prompt)
        user = conversation.user = prompt.message["info"]
        self.model, self.aliases = user["model"]["modelID"], [models.name_of(user["model"])]
        if user["model"] not in project.models:
            if user["model"]["providerID"] != "anthropic":  # only that provider's list is whole
                self.process.unemulated(f"model {self.aliases[0]}", "the catalogue")
            raise StopTurn(UNKNOWN_MODEL)
        self.effort = user["model"].get("variant")
        self.system = "\n".join(filter(None, (project.agents[user["agent"]].get("prompt"), user.get("system"))))
        self.schema = user.get("format", {}).get("schema") if user.get("format", {}).get("type") != "text" else None
        any_file = project.relative(os.path.join(self.cwd, "_"))
        self.read_only = permissions.deciding("edit", any_file, conversation.rules)["action"] == "deny"
        self._files, self._diffs = None, []
        if project.config.get("mcp"):
            project.mcp()
        if project.plugins and self._needs_title(self.prompts + 1):
            load(PACKAGE, "request_hooks.before_title")(conversation)
        if any(part["type"] == "subtask" for part in prompt.message["parts"]):
            load(PACKAGE, "subtasks.play")(self, prompt)
        if project.plugins:  # before the prompt takes its entry, since `when` sees what they add
            self.system = load(PACKAGE, "request_hooks.before_message")(conversation, self.system)
            self._prepared = True

    def on_turn_end(self, turn: Turn) -> None:
        conversation = self.conversation
        if turn.outcome == "completed" or (turn.failure and turn.failure.kind == "max_tokens"):
            self._complete(turn)
        elif turn.reason == UNKNOWN_MODEL:
            conversation.set_status("busy")
            conversation.refuse(f"Model not found: {self.aliases[0]}.")
        elif turn.reason != DECLINED:
            from emulators.dialects.opencode import failures

            failures.end(conversation, turn, self.tools)
        conversation.set_status("idle")
        # Prompts that came too late stay in the history, and the model never sees them.
        late = [prompt for prompt in self.steering if isinstance(prompt, inbox.StoredPrompt)]
        self.prompts += sum(prompt.kind != "task" for prompt in late)
        prompts, self.unanswered, self.steering = self.unanswered + late, [], []
        answer = {"info": conversation.assistant, "parts": conversation.parts}
        for prompt in prompts:
            if prompt.command and conversation.assistant:
                conversation.publish("command.executed", **prompt.command, messageID=conversation.assistant["id"])
            prompt.finish(None if turn.reason == UNKNOWN_MODEL else answer)
        self._turns_ended += 1
        waiting.wake()

    def _complete(self, turn: Turn) -> None:
        assistant = self.conversation.assistant
        if self.schema is None:
            self.conversation.set_status("busy")  # opencode goes round its loop once more to see that it is done
            return
        if call := turn.messages[-1].call:
            assistant["structured"] = call.input
        else:
            problem = "Model did not produce structured output"
            assistant["error"] = frames.error("StructuredOutputError", problem, retries=0)
        self.conversation.save_message(assistant)
