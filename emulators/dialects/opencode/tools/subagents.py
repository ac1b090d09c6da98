"""The `task` tool: a subagent, in a session of its own."""

from __future__ import annotations

from emulators.dialects.opencode import inbox, permissions
from emulators.dialects.opencode.tools.base import Result, Tool, ToolError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import ClassVar

    from emulators.engine.session import Session
    from emulators.types import Json, Step


class Task(Tool):
    shape: ClassVar[Json] = {"description": str, "prompt": str, "subagent_type": str, "task_id?": str}

    def permit(self) -> None:
        name, limit = self.input["subagent_type"], self.project.config.get("subagent_depth", 1)
        if _depth(self.session) >= limit:
            raise ToolError(f"Subagent depth limit reached ({limit}).")
        self.ask("task", [name], description=self.input["description"], subagent_type=name)
        if name not in self.project.agents:
            raise ToolError(f"Unknown agent type: {name} is not a valid agent type")

    def run(self) -> Result:
        return self._delegate(self.step.get("steps", []))

    def pretend(self, output: str, failed: bool) -> Result:
        """The step's output is all that the subagent says."""
        if failed:
            raise ToolError(output)
        return self._delegate([{"do": "say", "text": output}])

    def _delegate(self, steps: list[Step]) -> Result:
        session, title = self.session, self.input["description"]
        agent = self.project.agents[self.input["subagent_type"]]
        child = session.app.create(
            self.project,
            session,
            parentID=session.id,
            title=f"{title} (@{agent['name']} subagent)",
            agent=agent["name"],
            permission=permissions.inherited(session.info.get("permission", []), agent),
        )
        model = agent.get("model") or {key: session.assistant[key] for key in ("modelID", "providerID")}
        metadata = {"parentSessionId": session.id, "sessionId": child.id, "model": model}
        self.show_progress(title=title, metadata=metadata)
        body = {"agent": agent["name"], "model": model, "parts": [{"type": "text", "text": self.input["prompt"]}]}
        child.task = inbox.store(child, body | {"variant": None if "model" in agent else session.effort}).native
        try:
            session.delegate(child, steps, self.input["prompt"])
        finally:
            session.app.sessions.pop(child.id, None)
        answer = child.task.answer or {"info": {"error": {"data": {"message": "Model not found"}}}, "parts": []}
        errors = [part["state"]["error"] for part in answer["parts"] if "error" in part.get("state", ())]
        if "error" in answer["info"] or errors:
            why = errors[-1] if errors else answer["info"]["error"]["data"]["message"]
            raise ToolError(f"Subagent failed (task_id: {child.id}): {why}")
        text = next((part["text"] for part in answer["parts"][::-1] if part["type"] == "text"), "")
        output = f'<task id="{child.id}" state="completed">\n<task_result>\n{text}\n</task_result>\n</task>'
        result = Result(title, output, metadata)
        result.plain = text
        return result


def _depth(session: Session) -> int:
    return 1 + _depth(session.parent) if session.parent else 0
