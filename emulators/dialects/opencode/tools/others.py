"""The small tools: to-dos, skills, pages, a structured answer, and the stand-in for an unknown tool."""

from __future__ import annotations

import json
import os

from emulators.dialects.opencode.tools.base import Result, Tool, ToolError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import ClassVar

    from emulators.types import Json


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
        from emulators.dialects.opencode.slash import skills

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
