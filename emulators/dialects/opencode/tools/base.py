"""What all tools share: their result, their errors, and asking for permission."""

from __future__ import annotations

import os

from emulators import jsontext
from emulators.dialects.opencode import permissions
from emulators.engine.events import is_pretended
from emulators.toolkit import edits

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import ClassVar

    from emulators.dialects.opencode.session import OpencodeSession
    from emulators.types import Json, Step

MAX_LINES, MAX_BYTES = 2000, 50 << 10
DENIED = "The user has specified a rule which prevents you from using this specific tool call."
REJECTED = "The user rejected permission to use this specific tool call"


class ToolError(Exception):
    """The call ends with the status "error" and this text."""


class Refused(ToolError):
    """A rule, a plugin or the client did not allow the call."""


class Declined(Refused):
    """The client said no and gave no reason, which ends the turn."""


class Result:
    def __init__(self, title: str, output: str, metadata: Json, *, failed: bool = False) -> None:
        self.title = title
        self.output = output
        self.metadata = metadata
        #: A command's non-zero exit, which opencode still calls "completed".
        self.failed = failed
        #: What the script's `{output}` gets, if that is not `output`.
        self.plain: str | None = None
        #: The person's answer to a question.
        self.answer: str | None = None


class Tool:
    """One call of a tool. Its input fits `shape`."""

    shape: ClassVar[Json] = {}
    #: Whether opencode cuts long output and says so in `metadata.truncated`, unless the tool has said it.
    clipped = True

    def __init__(self, session: OpencodeSession, input: Json, step: Step | None = None, part: Json | None = None):
        self.session = session
        self.project = session.project
        self.input = input
        self.step: Step = step or {"do": "tool"}
        self.part = part or {}

    def permit(self) -> None:
        """Raises `Refused`, or `ToolError` for a call that fails before it can ask."""

    def run(self) -> Result:
        raise NotImplementedError

    def pretend(self, output: str, failed: bool) -> Result:
        """The result that the step gives. Nothing may run."""
        if failed:
            raise ToolError(output)
        result = self.imagine(output)
        result.output, result.plain = output or result.output, output
        return result

    def imagine(self, output: str) -> Result:
        """The title and metadata that a real run would have."""
        return Result("", output, {})

    def aborted(self) -> Result | None:
        """The result of a call that an abort has cut short, if the tool gives one."""
        return None

    @property
    def pretended(self) -> bool:
        return is_pretended(self.step)

    def path(self, given: str) -> str:
        return os.path.normpath(os.path.join(self.session.cwd, given))

    def origin(self) -> Json:
        """The fields that tie a request to this call."""
        return {"sessionID": self.session.id, "tool": {key: self.part[key] for key in ("messageID", "callID")}}

    def show_progress(self, **state: object) -> None:
        self.part["state"].update(state)
        self.session.save_part(self.part)

    def ask(self, name: str, patterns: list[str], always: list[str] | None = None, /, **metadata: object) -> None:
        """Goes by the rules, and puts the call to the client where they say "ask"."""
        session, rules = self.session, self.session.rules
        actions = [permissions.action(name, pattern, rules + self.project.approved) for pattern in patterns]
        if "deny" in actions:
            relevant = jsontext.dumps(permissions.about(name, rules))
            raise Refused(f"{DENIED} Here are some of the relevant rules {relevant}")
        if all(action == "allow" for action in actions):
            return
        request = {"permission": name, "patterns": patterns, "metadata": metadata, "always": always or ["*"]}
        answer = self.project.ask("permission", self.origin() | request, session.wait)
        rejected = answer["reply"] == "reject"
        session.record_hook("permission", "deny" if rejected else "allow", answer["message"] or "")
        if rejected and answer["message"]:
            raise Refused(f"{REJECTED} with the following feedback: {answer['message']}")
        if rejected:
            raise Declined(f"{REJECTED}.")

    def ask_if_outside(self, path: str, is_folder: bool = False) -> None:
        if not self.project.holds(path):
            folder = path if is_folder else os.path.dirname(path)
            patterns = [os.path.join(folder, "*")]
            self.ask("external_directory", patterns, patterns, filepath=path, parentDir=folder)

    def keep(self, output: str) -> str:
        """Saves output that is too long to show, and returns where."""
        from emulators.state import secrets

        path = os.path.join(self.session.app.data, "tool-output", self.session.app.new_id("tool"))
        try:
            edits.write(path, secrets.hidden(output))
        except OSError:
            pass  # the call itself has gone well
        return path


def fitting(lines: list[str]) -> list[str]:
    """The first lines, as many as fit opencode's limits."""
    return lines[: edits.fitting(map(jsontext.encode, lines), MAX_LINES, MAX_BYTES)]
