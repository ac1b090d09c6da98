"""The `task` tool: a subagent, in a session of its own."""

from emulators.dialects.opencode import inbox, permissions
from emulators.dialects.opencode.session import OpencodeSession, create_session
from emulators.dialects.opencode.tools.base import CallError, CallResult, OpencodeTool
from emulators.engine.events import ToolOutcome
from emulators.engine.session import AgentSession
from emulators.types import Step

DEEPER = 'Increase "subagent_depth" to allow nested subagents.'


class OpencodeTask(OpencodeTool):
    session: OpencodeSession

    def authorize(self) -> None:
        name, limit = self.input["subagent_type"], self.project.config.get("subagent_depth", 1)
        if _depth(self.session) >= limit:
            raise CallError(f"Subagent depth limit reached ({limit}). {DEEPER}")
        if "task_id" in self.input:
            self.session.process.unemulated("tool task.task_id", "task")
        self.ask("task", [name], description=self.input["description"], subagent_type=name)
        if name not in self.project.agents:
            raise CallError(f"Unknown agent type: {name} is not a valid agent type")

    def execute(self) -> CallResult:
        return self._delegate(self.call.step.get("steps", []))

    def simulate(self, output: str) -> CallResult:
        """Takes the step's output for all that the subagent says."""
        return self._delegate([{"do": "say", "text": output}])

    def _delegate(self, steps: list[Step]) -> CallResult:
        parent, title, name = self.conversation, self.input["description"], self.input["subagent_type"]
        agent = self.project.agents[name]
        model = agent.get("model") or {key: parent.assistant[key] for key in ("modelID", "providerID")}
        rules = permissions.inherited(parent.info.get("permission", []), agent, self.project.config)
        fields = {"parentID": parent.id, "title": f"{title} (@{name} subagent)", "agent": name, "permission": rules}
        body = {"agent": name, "model": model, "parts": [{"type": "text", "text": self.input["prompt"]}]}
        body["variant"] = None if "model" in agent else self.session.effort
        child = create_session(self.project, self.session.opened, self.session, fields)
        metadata = {"parentSessionId": parent.id, "sessionId": child.id, "model": model}
        try:
            self.show_progress(title=title, metadata=metadata)
            prompt = inbox.store(child.conversation, body)
            child.unanswered.append(prompt)
            self.session.delegate(child, steps, self.input["prompt"])
        finally:
            self.session.opened.pop(child.id, None)
        answer = prompt.answer or {}  # the child's last message
        parts = answer.get("parts", [])
        errors = [part["state"]["error"] for part in parts if "error" in part.get("state", ())]
        if errors or not answer or "error" in answer["info"]:
            why = errors[-1] if errors else answer["info"]["error"]["data"]["message"] if answer else "Model not found"
            raise CallError(f"Subagent failed (task_id: {child.id}): {why}")
        text = next((part["text"] for part in parts[::-1] if part["type"] == "text"), "")
        output = f'<task id="{child.id}" state="completed">\n<task_result>\n{text}\n</task_result>\n</task>'
        return CallResult(title, output, metadata, ToolOutcome(text))


def _depth(session: AgentSession) -> int:
    return 1 + _depth(session.parent) if session.parent else 0
