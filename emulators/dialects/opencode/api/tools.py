"""The tools of a turn under `/api`. They ask no plugin, and give their results as data and as text."""

import os
from collections.abc import Callable

from emulators import jsontext
from emulators.dialects.opencode import calls, diffs, documents, frames, permissions, validation
from emulators.dialects.opencode.api import reading, rules
from emulators.dialects.opencode.project import Project
from emulators.dialects.opencode.tools import BUILT_IN
from emulators.dialects.opencode.tools.others import answered, skill_text
from emulators.engine.events import Call, ToolOutcome
from emulators.engine.session import AgentSession
from emulators.engine.tools import ToolRun
from emulators.hints import Step
from emulators.toolkit import edits
from emulators.toolkit.commands import Command
from emulators.types import Json

TIMEOUT_MS = 120_000
#: How much of an edit's old text, and of its new text, the model is shown.
SHOWN_LINES = 6
#: Each tool's input, and what the model is told when it is refused or goes wrong.
TOOLS: dict[str, tuple[Json, str]] = {
    "bash": (BUILT_IN["bash"][1], "Unable to execute command: {command}"),
    "read": ({"path": str, "offset?": int, "limit?": int}, "Unable to read {path}"),
    "write": ({"path": str, "content": str}, "Unable to write {path}"),
    "edit": ({"path": str, "oldString": str, "newString": str, "replaceAll?": bool}, "Unable to edit {path}"),
    "question": (BUILT_IN["question"][1], "Permission denied: question"),
    "skill": (BUILT_IN["skill"][1], "Unable to load skill {name}"),
    "todowrite": (BUILT_IN["todowrite"][1], "Unable to update todos"),
}
NOT_EMULATED = ("apply_patch", "glob", "grep", "webfetch", "websearch")
NOT_FOUND = "Could not find oldString in the file. It must match exactly, including whitespace and indentation."
AMBIGUOUS = "Found multiple exact matches for oldString. Provide more surrounding context or set replaceAll to true."


class ApiTurn:
    """What a call needs of the turn that makes it."""

    def __init__(
        self, session: AgentSession, project: Project, questions: rules.ApiQuestions, emit: Callable[..., None]
    ) -> None:
        self.session, self.project, self.questions, self.emit = session, project, questions, emit
        self.rules: permissions.Rules = []
        self.message_id = ""
        #: Whether the client has rejected a call without a message, which ends the turn.
        self.declined = False

    def fail_call(self, id: str, message: str, **more: object) -> None:
        error = {"type": "unknown", "message": message}
        self.emit("tool.failed", callID=id, error=error, **more, provider={"executed": False})


class ApiToolRun(ToolRun):
    def __init__(self, turn: ApiTurn, step: Step) -> None:
        name, self.input = calls.with_plain_path(step, turn.session.cwd)
        super().__init__(Call(f"toolu_{turn.session.ids.hex(24)}", name, self.input, step))
        self.turn, self.session, self.project = turn, turn.session, turn.project
        self.source = {"messageID": turn.message_id, "callID": self.call.id}
        self.path = self.resource = ""
        self.declined = False

    def announce(self) -> None:
        emit, id, text = self.turn.emit, self.call.id, jsontext.dumps(self.input)
        emit("tool.input.started", callID=id, name=self.call.name)
        emit("tool.input.delta", callID=id, delta=text)
        emit("tool.input.ended", callID=id, text=text)
        emit("tool.called", callID=id, tool=self.call.name, input=self.input, provider={"executed": False})

    def permit(self) -> ToolOutcome | None:
        name, given = self.call.name, self.input
        if name in NOT_EMULATED:
            self.session.process.unemulated(f"tool {name} under /api", "/api/session")
        if name not in TOOLS or permissions.hiding(name, self.turn.rules):
            return ToolOutcome(f"Unknown tool: {name}", allowed=False)
        try:
            validation.check(given, TOOLS[name][0])
        except validation.SchemaError as error:
            return ToolOutcome(f"Invalid tool input: {error}", failed=True)
        if name in ("bash", "read", "write", "edit"):
            named = given.get("workdir", ".") if name == "bash" else given["path"]
            inside = f"{self.project.directory}/"
            written = os.path.normpath(os.path.join(inside, named))
            self.path = os.path.realpath(written.replace("\0", ""))
            is_outside = not f"{written}/".startswith(inside)
            # Only an absolute path may lead outside: neither `..` nor a link.
            escapes = not os.path.isabs(named) if is_outside else not f"{self.path}/".startswith(inside)
            if "\0" in named or escapes:
                return self._failure()
            self.resource = self.path if is_outside else os.path.relpath(self.path, inside)
            folder = os.path.join(self.path if os.path.isdir(self.path) else os.path.dirname(self.path), "*")
            if is_outside and (refusal := self._ask("external_directory", folder, folder)):
                return refusal
        if name in ("bash", "skill"):
            subject = given["command" if name == "bash" else "name"]
            return self._ask(name, subject, subject)
        return self._ask(permissions.ASKS_AS.get(name, name), self.resource or "*", None if name == "question" else "*")

    def run(self) -> ToolOutcome:
        try:
            outcome: ToolOutcome = getattr(self, f"_{self.call.name}")(self.input)
        except edits.NoSingleMatch as found:
            return ToolOutcome(AMBIGUOUS if found.count else NOT_FOUND, failed=True)
        except OSError:
            return self._failure()
        return outcome

    def pretend(self, output: str, failed: bool) -> ToolOutcome:
        if self.call.name == "bash":
            return _exited(output, int(failed))
        return ToolOutcome(output, failed=True) if failed else _result({}, output)

    def finish(self, outcome: ToolOutcome) -> None:
        if outcome.native:
            fixed = {"outputPaths": [], "provider": {"executed": False}}
            self.turn.emit("tool.success", callID=self.call.id, **outcome.native, **fixed)
        elif self.declined:
            self.turn.fail_call(self.call.id, outcome.output)
        else:
            self.turn.fail_call(self.call.id, outcome.output, result={"type": "error", "value": outcome.output})

    def _ask(self, action: str, resource: str, save: str | None) -> ToolOutcome | None:
        effect, rule = self.turn.questions.effect(self.project, self.turn.rules, action, [resource])
        self.call.rule = f"{rule['action']} {rule['permission']}({rule['pattern']})"
        if effect == "ask":
            asked: Json = {"sessionID": self.session.id, "action": action, "resources": [resource]}
            asked |= ({"save": [save]} if save else {}) | {"source": {"type": "tool", **self.source}}
            answer = self.turn.questions.ask(self.project, "permission", asked, self.session.wait)
            effect = "deny" if answer["reply"] == "reject" else "allow"
            self.session.record_hook("permission", "deny" if effect == "deny" else "allow", answer["message"] or "")
            if effect == "deny" and not answer["message"]:
                return self._decline()
        return ToolOutcome(self._failure().output, allowed=False) if effect == "deny" else None

    def _decline(self) -> ToolOutcome:
        self.declined = self.turn.declined = True
        return ToolOutcome("Tool execution interrupted", allowed=False)

    def _failure(self) -> ToolOutcome:
        return ToolOutcome(TOOLS[self.call.name][1].format_map(self.input), failed=True)

    def _bash(self, given: Json) -> ToolOutcome:
        if not os.path.isdir(self.path):
            return self._failure()
        program, timeout = rules.config(self.project).get("shell", "/bin/sh"), given.get("timeout", TIMEOUT_MS)
        command = Command([program, "-c", given["command"]], self.path).finish(self.session.wait, timeout / 1000)
        if not command.timed_out:
            return _exited(command.out.text, command.exit_code)
        texts = f"Command exceeded timeout of {timeout} ms.", "Command timed out before completion."
        return _result({"truncated": False, "timeout": True}, *texts, failed=True)

    def _read(self, given: Json) -> ToolOutcome:
        if os.path.isdir(self.path):
            found = reading.folder(self.path, given)
        elif "\0" in (text := edits.read(self.path)):
            return ToolOutcome(f"Cannot read binary file: {self.resource}", failed=True)
        else:
            found = reading.file(self.path, text, given)
        if not found:
            return self._failure()
        return ToolOutcome(found.get("content", ""), native={"structured": found, "content": []})

    def _write(self, given: Json) -> ToolOutcome:
        existed = os.path.exists(self.path)
        edits.write(self.path, given["content"])
        done = {"operation": "write", "target": self.path, "resource": self.resource, "existed": existed}
        return _result(done, f"{'Wrote' if existed else 'Created'} file successfully: {self.resource}")

    def _edit(self, given: Json) -> ToolOutcome:
        old, new = given["oldString"], given["newString"]
        if old == new:
            return ToolOutcome("No changes to apply: oldString and newString are identical.", failed=True)
        before, after = edits.replaced(self.path, old, new, given.get("replaceAll", False))
        edits.write(self.path, after)
        patch, count = diffs.patch(self.resource, before, after), max(1, before.count(old))
        lines = [f"Edited file successfully: {self.resource}", f"Replacements: {count}", "```diff"]
        for sign, text in (("-", old), ("+", new)):
            lines += [sign + line for line in text.split("\n")[:SHOWN_LINES]]
            if text.count("\n") >= SHOWN_LINES:
                lines.append(f"{sign}...")
        changed = {"file": self.resource, "patch": patch, **diffs.counts(patch), "status": "modified"}
        return _result({"files": [changed], "replacements": count}, "\n".join([*lines, "```"]))

    def _question(self, given: Json) -> ToolOutcome:
        asked = {"sessionID": self.session.id, "questions": given["questions"], "tool": self.source}
        answers = self.turn.questions.ask(self.project, "question", asked, self.session.wait).get("answers")
        if answers is None:
            return self._decline()
        outcome = answered(given["questions"], answers)
        outcome.native = _result({"answers": answers}, outcome.output).native
        return outcome

    def _skill(self, given: Json) -> ToolOutcome:
        name = given["name"]
        if not (skill := documents.skills(self.session.process, self.project.skill_files).get(name)):
            return self._failure()
        self.session.added_context.append(skill["content"])
        text = skill_text(name, skill)
        return _result({"name": name, "directory": os.path.dirname(skill["location"]), "output": text}, text)

    def _todowrite(self, given: Json) -> ToolOutcome:
        self.project.context.store.save_todos(self.session.id, given["todos"])
        self.project.publish("todo.updated", sessionID=self.session.id, todos=given["todos"])
        return _result({"todos": given["todos"]}, frames.indented(given["todos"]))


def _result(structured: Json, *texts: str, failed: bool = False) -> ToolOutcome:
    content = [{"type": "text", "text": text} for text in texts]
    return ToolOutcome(texts[0], failed=failed, native={"structured": structured, "content": content})


def _exited(output: str, status: int) -> ToolOutcome:
    texts = output or "(no output)", f"Command exited with code {status}."
    outcome = _result({"exit": status, "truncated": False}, *texts, failed=status != 0)
    outcome.output = output
    return outcome
