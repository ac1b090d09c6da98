"""Follows the real pi through the extension in observer.mjs."""

import json
from itertools import groupby
from pathlib import Path

from emulators.engine.events import Call, HookDetails, ToolOutcome, is_pretended
from emulators.real import scripted_shell
from emulators.real.observer import CallStart, HookNote, Launch, Observer, TurnEnd
from emulators.real.request import HistoryPrompt, ModelRequest
from emulators.toolkit.config import json_object

#: With one of these as its first argument, pi holds no conversation.
NO_CONVERSATION = ("auth", "config", "install", "list", "mcp", "remove", "uninstall", "update")


class PiObserver(Observer):
    before_verdict = ("tool_call",)
    before_result = ("tool_result",)

    def __init__(self) -> None:
        super().__init__()
        self._folder: Path | None = None
        #: Whether the extension saw the last request being made.
        self._active = False
        self._feedback: set[str] = set()
        #: What has blocked a call, by the call's id.
        self._refusals: dict[str, HookNote] = {}

    def prepare(self, launch: Launch) -> None:
        self._folder = launch.folder
        at = 2 if launch.argv[:1] == ["--agent-dir"] else 0
        converses = not any(word in NO_CONVERSATION for word in launch.argv[at : at + 1])
        if converses and (launch.observed or launch.pretends):
            extension, self.log = launch.folder / "agentemu.js", launch.folder / "notes.jsonl"
            source = Path(__file__).with_name("observer.mjs").read_text()
            extension.write_text(source.replace("FOLDER", json.dumps(str(launch.folder))))
            launch.argv[at:at] = ["--extension", str(extension)]

    def read_log(self, line: str) -> None:
        note = json_object(line)
        session = note.get("session")
        if "hook" in note:
            ran = HookDetails(note.get("command", ""), None)
            hook = HookNote(note["hook"], note["decision"], note["reason"], session, ran)
            self.notes.append(hook)
            if (hook.hook, hook.decision) == ("tool_call", "block"):
                self._refusals[note["call"]] = hook
            if hook.hook == "agent_before_settle":
                self._feedback.add(hook.reason)
        elif "started" in note:
            self.notes.append(CallStart(note["started"], note.get("input"), session))
        if note.get("ended"):
            self.notes.append(TurnEnd(session))

    def read_request(self, request: ModelRequest) -> None:
        """Takes the prompts from the conversation as it is before extensions add to it for one request."""
        path = self._folder and self._folder / "history.json"
        if not path or not path.exists():
            return
        self._active = self.reports_turn_end = True
        request.prompts, request.answered = [], 0
        for answered, run in groupby(json.loads(path.read_bytes()), lambda message: message[0] == "assistant"):
            messages = [(role, text) for role, text in run if text]
            # An extension's own message is a prompt only where it has no user's message to go with.
            for text in [text for role, text in messages if role == "user"] or [text for _, text in messages]:
                request.prompts.append(HistoryPrompt(text, "feedback" if text in self._feedback else "prompt"))
            request.answered = len(request.prompts) if answered else request.answered

    def read_outcome(self, call: Call, outcome: ToolOutcome, started: bool) -> None:
        if started and not outcome.allowed:
            outcome.allowed, outcome.failed = True, True
        elif not started and call.id in self._refusals:
            outcome.allowed, outcome.failed = False, False

    def unreported_outcome(self, call: Call, started: bool) -> ToolOutcome | None:
        refusal = None if started else self._refusals.get(call.id)
        return ToolOutcome(refusal.reason, allowed=False, final=True) if refusal else None

    def why_command_could_run(self, request: ModelRequest) -> str | None:
        if not self._folder:
            return super().why_command_could_run(request)
        return None if self._active else "it has not loaded the model stub's extension"

    def expect(self, call: Call) -> None:
        if self._folder and is_pretended(call.step):
            (self._folder / f"{call.id}.command").write_text(scripted_shell.replacement(call, self._folder))
