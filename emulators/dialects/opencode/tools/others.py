"""The small tools: questions, to-dos, skills, pages, a structured answer, and the stand-in for an unknown tool."""

import os
from itertools import islice

from emulators import files
from emulators.dialects.opencode import documents, frames
from emulators.dialects.opencode.conversation import Conversation
from emulators.dialects.opencode.tools.base import CallDenied, CallDismissed, CallError, CallResult, OpencodeTool
from emulators.engine.events import Call, ToolOutcome
from emulators.hints import Json

SKILL_FILES = 10
RELATIVE_PATHS = "Relative paths in this skill (e.g., scripts/, reference/) are relative to this base directory."


class InvalidTool(OpencodeTool):
    """What a call of a tool that is not offered becomes. It completes on the wire, and counts as refused."""

    def permit(self) -> ToolOutcome:
        return super().permit() or ToolOutcome(self.run().output, allowed=False)

    def execute(self) -> CallResult:
        return CallResult("Invalid Tool", f"The arguments provided to the tool are invalid: {self.input['error']}", {})


class UnavailableTool(OpencodeTool):
    """Such a call where `invalid` is not offered either. It fails under its own name, and no hook hears of it."""

    def __init__(self, call: Call, input: Json, conversation: Conversation, error: str) -> None:
        super().__init__(call, call.name, input, {}, conversation)
        self._error = error

    def permit(self) -> ToolOutcome:
        return self._failed(CallDenied(self._error))


class OpencodeStructuredOutput(OpencodeTool):
    """Takes the answer. opencode does not check it against the schema."""

    def execute(self) -> CallResult:
        output = "Structured output captured successfully."
        return CallResult("Structured Output", output, {"valid": True}, ToolOutcome(output, final=True))


def answered(questions: list[Json], answers: list[list[str]]) -> ToolOutcome:
    """What the model is told of a person's answers. The script's `if_answer` gets the first."""
    chosen = [", ".join(answer) for answer in answers] + [""] * len(questions)
    pairs = ", ".join(f'"{asked["question"]}"="{chosen[at] or "Unanswered"}"' for at, asked in enumerate(questions))
    output = f"User has answered your questions: {pairs}. You can now continue with the user's answers in mind."
    return ToolOutcome(output, answer=chosen[0] if chosen else None)


class QuestionTool(OpencodeTool):
    def authorize(self) -> None:
        """Puts the question already, since one that is dismissed counts as refused."""
        if not self.pretended:
            reply = self.ask_client("question", questions=self.input["questions"])
            if "answers" not in reply:
                raise CallDismissed("The user dismissed this question")
            self.answers: list[list[str]] = reply["answers"]

    def execute(self) -> CallResult:
        questions = self.input["questions"]
        outcome = answered(questions, self.answers)
        title = f"Asked {len(questions)} question{'s' if len(questions) > 1 else ''}"
        return CallResult(title, outcome.output, {"answers": self.answers}, outcome)

    def simulate(self, output: str) -> CallResult:
        """Takes the step's output for the person's answer."""
        self.answers = [[output]]
        return self.execute()


class OpencodeTodoWrite(OpencodeTool):
    def authorize(self) -> None:
        self.ask("todowrite", ["*"])

    def execute(self) -> CallResult:
        self.project.context.store.save_todos(self.session.id, self.input["todos"])
        self.conversation.publish("todo.updated", todos=self.input["todos"])
        return self.describe("")

    def describe(self, output: str) -> CallResult:
        todos = self.input["todos"]
        left = [todo for todo in todos if todo["status"] != "completed"]
        return CallResult(f"{len(left)} todos", frames.indented(todos), {"todos": todos})


def skill_text(name: str, skill: Json) -> str:
    folder = os.path.dirname(skill["location"])
    found = (path for path in documents.walk(folder, "") if os.path.basename(path) != "SKILL.md")
    sample = "\n".join(f"<file>{path}</file>" for path in islice(found, SKILL_FILES)) if folder else ""
    lines = [f'<skill_content name="{name}">', f"# Skill: {name}", "", skill["content"].strip(), ""]
    lines += [f"Base directory for this skill: {folder}", RELATIVE_PATHS, "Note: file list is sampled.", ""]
    return "\n".join([*lines, "<skill_files>", sample, "</skill_files>", "</skill_content>"])


class OpencodeSkill(OpencodeTool):
    def authorize(self) -> None:
        name, known = self.input["name"], documents.skills(self.session.process, self.project.skill_files)
        if name not in known and not self.pretended:
            for own in ("~/.claude/skills", "~/.agents/skills"):
                if os.path.isdir(files.expand_home(own)):
                    self.session.process.unemulated(f"file {own}", files.expand_home(own))
            raise CallError(f'Skill "{name}" not found. Available skills: {", ".join(sorted(known))}')
        self.skill = known.get(name, {"location": "", "content": ""})
        self.ask("skill", [name], [name])

    def describe(self, output: str) -> CallResult:
        name, folder = self.input["name"], os.path.dirname(self.skill["location"])
        output = skill_text(name, self.skill)
        return CallResult(f"Loaded skill: {name}", output, {"name": name, "dir": folder})


class OpencodeWebFetch(OpencodeTool):
    def authorize(self) -> None:
        url = self.input["url"]
        if not url.startswith(("http://", "https://")):
            raise CallError("URL must start with http:// or https://")
        self.ask("webfetch", [url], url=url, format=self.input.get("format", "markdown"))

    def execute(self) -> CallResult:
        self.session.process.unemulated("tool webfetch", "webfetch")
        raise CallError("agentemu: the emulator fetches nothing; give this step an `output`")

    def describe(self, output: str) -> CallResult:
        return CallResult(f"{self.input['url']} (text/html)", output, {})
