"""The `task` tool: a subagent, in a session of its own."""

import os
from contextlib import suppress

from emulators.dialects.opencode import attachments, inbox, permissions, settings
from emulators.dialects.opencode.conversation import PromptError
from emulators.dialects.opencode.session import OpencodeSession, create_session
from emulators.dialects.opencode.tools.base import CallError, CallResult, OpencodeTool
from emulators.engine.events import ToolOutcome
from emulators.engine.session import AgentSession
from emulators.runtime import waiting
from emulators.types import Json, Step

DEEPER = 'Increase "subagent_depth" to allow nested subagents.'
BACKGROUND = "OPENCODE_EXPERIMENTAL_BACKGROUND_SUBAGENTS"
STARTED = "The task is working in the background. You will be notified automatically when it finishes."


class OpencodeTask(OpencodeTool):
    session: OpencodeSession

    def authorize(self) -> None:
        name = self.input["subagent_type"]
        if self.input.get("background") is True and not _allows_background():
            raise CallError(f"Background subagents require {BACKGROUND}=true")
        self.check_depth()
        if "task_id" in self.input:
            self.session.process.unemulated("tool task.task_id", "task")
        self.ask("task", [name], description=self.input["description"], subagent_type=name)
        if name not in self.project.agents:
            raise CallError(f"Unknown agent type: {name} is not a valid agent type")

    def check_depth(self) -> None:
        if _depth(self.session) >= (limit := self.project.config.get("subagent_depth", 1)):
            raise CallError(f"Subagent depth limit reached ({limit}). {DEEPER}")

    def execute(self) -> CallResult:
        return self.delegate(self.call.step.get("steps", []))

    def simulate(self, output: str) -> CallResult:
        """Takes the step's output for all that the subagent says."""
        return self.delegate([{"do": "say", "text": output}])

    def delegate(self, steps: list[Step] | None) -> CallResult:
        """Without steps, the subagent's prompt takes an entry of the script."""
        parent, title, name = self.conversation, self.input["description"], self.input["subagent_type"]
        agent = self.project.agents[name]
        model = agent.get("model") or {key: parent.assistant[key] for key in ("modelID", "providerID")}
        rules = permissions.inherited(parent.info.get("permission", []), agent, self.project.config)
        fields = {"parentID": parent.id, "title": f"{title} (@{name} subagent)", "agent": name, "permission": rules}
        body = {"agent": name, "model": model, "parts": [{"type": "text", "text": self.input["prompt"]}]}
        body["parts"] += attachments.mentioned(self.project, self.input["prompt"])
        body["variant"] = None if "model" in agent else self.session.effort
        child = create_session(self.project, self.session.opened, self.session, fields)
        metadata: Json = {"parentSessionId": parent.id, "sessionId": child.id, "model": model}
        in_background = self.input.get("background") is True
        metadata |= {"background": True} if in_background else {}
        self.show_progress(title=title, metadata=metadata)
        child.announce()
        try:
            prompt = inbox.store(child.conversation, body)
        except PromptError as error:
            _close(child)
            raise CallError(str(error)) from None
        if steps is not None:
            prompt.kind, child.player = "task", self.session.player.branch(steps)
        if in_background:
            child.active = True  # an abort may come before its thread has started
            waiting.spawn(self._play_in_background, child, prompt)
            output = _shown(child.id, "running", STARTED, "Background task started")
            return CallResult(title, output, metadata | {"jobId": child.id})
        try:
            text = _play(child, prompt)
        finally:
            self.session.check()
        return CallResult(title, _shown(child.id, "completed", text), metadata, ToolOutcome(text))

    def _play_in_background(self, child: OpencodeSession, prompt: inbox.StoredPrompt) -> None:
        try:
            state, word, text = "completed", "completed", _play(child, prompt)
        except CallError as error:
            state, word, text = "error", "failed", str(error)
        summary = f"Background task {word}: {self.input['description']}"
        if child.turn.outcome != "interrupted":
            with suppress(PromptError):
                self.session.notify(_shown(child.id, state, text, summary))


def _play(child: OpencodeSession, prompt: inbox.StoredPrompt) -> str:
    """Plays the subagent's turn, and returns its last text. Raises `CallError`."""
    try:
        child.play(prompt)
    finally:
        _close(child)
    answer = prompt.answer or {}  # the child's last message
    parts = answer.get("parts", [])
    errors = [part["state"]["error"] for part in parts if "error" in part.get("state", ())]
    if errors or not answer or "error" in answer["info"]:
        why = errors[-1] if errors else answer["info"]["error"]["data"]["message"] if answer else "Model not found"
        raise CallError(f"Subagent failed (task_id: {child.id}): {why}")
    return str(next((part["text"] for part in parts[::-1] if part["type"] == "text"), ""))


def _close(child: OpencodeSession) -> None:
    child.record({"event": "close"})
    child.opened.pop(child.id, None)


def _shown(id: str, state: str, text: str, summary: str = "") -> str:
    tag, summary = "task_error" if state == "error" else "task_result", summary and f"<summary>{summary}</summary>\n"
    return f'<task id="{id}" state="{state}">\n{summary}<{tag}>\n{text}\n</{tag}>\n</task>'


def _allows_background() -> bool:
    return settings.is_set(BACKGROUND if BACKGROUND in os.environ else "OPENCODE_EXPERIMENTAL")


def _depth(session: AgentSession) -> int:
    return 1 + _depth(session.parent) if session.parent else 0
