"""The tools that touch no files: subagents, questions, to-dos, skills, and those of MCP servers and plugins."""

from __future__ import annotations

import json
import os

from emulators.dialects.opencode import permissions, prompts
from emulators.dialects.opencode.tools.base import Declined, Result, Tool, ToolError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import ClassVar

    from emulators.engine.session import Session
    from emulators.types import Json

QUESTION = {"question": str, "header": str, "options": [{"label": str, "description": str}]}


class Invalid(Tool):
    """What a call of a tool that is not offered becomes."""

    shape: ClassVar[Json] = {"tool": str, "error": str}

    def run(self) -> Result:
        return Result("Invalid Tool", f"The arguments provided to the tool are invalid: {self.input['error']}", {})


class StructuredOutput(Tool):
    """opencode does not check the value against the schema."""

    clipped = False

    def run(self) -> Result:
        return Result("Structured Output", "Structured output captured successfully.", {"valid": True})


class Question(Tool):
    shape: ClassVar[Json] = {"questions": [QUESTION]}

    def permit(self) -> None:
        """The question is put here, since one that is dismissed counts as refused."""
        if not self.pretended:
            request = self.origin() | {"questions": self.input["questions"]}
            reply = self.project.ask("question", request, self.session.wait)
            if "answers" not in reply:
                raise Declined("The user dismissed this question")
            self.answers: list[list[str]] = reply["answers"]

    def run(self) -> Result:
        questions = self.input["questions"]
        chosen = [", ".join(answer) for answer in self.answers] + [""] * len(questions)
        pairs = ", ".join(f'"{asked["question"]}"="{chosen[at] or "Unanswered"}"' for at, asked in enumerate(questions))
        output = f"User has answered your questions: {pairs}. You can now continue with the user's answers in mind."
        result = Result(
            f"Asked {len(questions)} question{'s' * (len(questions) > 1)}", output, {"answers": self.answers}
        )
        result.answer = chosen[0] if chosen else None
        return result

    def pretend(self, output: str, failed: bool) -> Result:
        """The step's output is the person's answer."""
        if failed:
            raise ToolError(output)
        self.answers = [[output]]
        return self.run()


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

    def _delegate(self, steps: list[Json]) -> Result:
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
        child.task = prompts.store(child, body | {"variant": None if "model" in agent else session.effort}).native
        try:
            session.delegate(child, {"steps": steps}, self.input["prompt"])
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


class TodoWrite(Tool):
    shape: ClassVar[Json] = {"todos": [{"content": str, "status": str, "priority": str}]}

    def permit(self) -> None:
        self.ask("todowrite", ["*"])

    def run(self) -> Result:
        self.session.app.store.save_todos(self.session.id, self.input["todos"])
        self.session.publish("todo.updated", todos=self.input["todos"])
        return self.imagine("")

    def imagine(self, output: str) -> Result:
        todos = self.input["todos"]
        left = sum(todo["status"] != "completed" for todo in todos)
        return Result(f"{left} todos", json.dumps(todos, indent=2, ensure_ascii=False), {"todos": todos})


class Skill(Tool):
    shape: ClassVar[Json] = {"name": str}

    def permit(self) -> None:
        from emulators.dialects.opencode.commands import skills

        name, known = self.input["name"], skills(self.project)
        if name not in known and not self.pretended:
            raise ToolError(f'Skill "{name}" not found. Available skills: {", ".join(sorted(known))}')
        self.skill = known.get(name, {"location": "", "content": ""})
        self.ask("skill", [name], [name])

    def run(self) -> Result:
        return self.imagine("")

    def imagine(self, output: str) -> Result:
        name, folder = self.input["name"], os.path.dirname(self.skill["location"])
        text = f"# Skill: {name}\n\n{self.skill['content']}\n\nBase directory for this skill: {folder}"
        output = f'<skill_content name="{name}">\n{text}\n</skill_content>'
        return Result(f"Loaded skill: {name}", output, {"name": name, "dir": folder})


class WebFetch(Tool):
    shape: ClassVar[Json] = {"url": str, "format?": ("text", "markdown", "html")}

    def permit(self) -> None:
        url = self.input["url"]
        if not url.startswith(("http://", "https://")):
            raise ToolError("URL must start with http:// or https://")
        self.ask("webfetch", [url], url=url, format=self.input.get("format", "markdown"))

    def run(self) -> Result:
        raise ToolError("agentemu: the emulator fetches nothing; give this step an `output`")

    def imagine(self, output: str) -> Result:
        return Result(f"{self.input['url']} (text/html)", output, {})


class Served(Tool):
    """A tool of an MCP server."""

    def permit(self) -> None:
        self.ask(self.part["tool"], ["*"])

    def run(self) -> Result:
        from emulators.engine.mcp import McpError, text_of

        servers = self.project.servers()
        try:
            server, name = servers.tools()[self.part["tool"]]
            answer = server.call(name, self.input, self.session.wait)
        except KeyError:
            raise ToolError("Not connected") from None
        except McpError as error:
            raise ToolError(f"MCP error {error.code or -32000}: {error}") from None
        text = text_of(answer, "\n\n")
        if answer.get("isError"):
            raise ToolError(text or "MCP tool returned an error")
        return Result("", text, {})


class Plugged(Tool):
    """A tool of a plugin, or of a file in a `tools` folder."""

    def run(self) -> Result:
        assert self.project.plugins is not None
        return self.project.plugins.call_tool(self)


def _depth(session: Session) -> int:
    return 1 + _depth(session.parent) if session.parent else 0
