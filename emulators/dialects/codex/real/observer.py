"""Follows the real codex through what its app server tells its client, or else through what its model is told."""

import os
import re
from pathlib import Path

from emulators.dialects.codex.real.terminal import FollowedRollout, is_on_terminal, prepare_terminal
from emulators.engine.events import Call, ToolOutcome
from emulators.real.observer import LATE_SECONDS, HookNote, Launch, Observer, TurnEnd
from emulators.real.request import ModelRequest
from emulators.runtime import waiting
from emulators.types import HookDecision, Json

#: The events whose hooks deny, where those of others block.
GUARDS = ("PreToolUse", "PermissionRequest")
APPROVALS = (
    "item/commandExecution/requestApproval",
    "item/fileChange/requestApproval",
    "mcpServer/elicitation/request",
)
ASKING = ("PermissionRequest", *APPROVALS)
OPENING = ("thread/start", "thread/resume", "thread/fork")
#: How codex words its own refusals of a command. Any other is a PermissionRequest hook's.
OWN_REFUSAL = re.compile(r".*(rejected|approval|aborted by user)", re.S)
#: Marks the outcome of a result that is in none of codex's own forms: a hook has put its words in its place.
UNKNOWN_WORDS = "unknown words"


class CodexObserver(Observer):
    before_verdict = (*GUARDS, *APPROVALS)

    def __init__(self) -> None:
        super().__init__()
        self._launch: Launch | None = None
        self._asked: dict[str, Json] = {}
        self._running: set[str] = set()
        #: The threads whose prompt a hook has kept from the model.
        self._stopped: set[str] = set()
        self._refused = False
        #: How many of each thread's prompts have been looked at.
        self._seen: dict[str, int] = {}
        self._on_terminal = False
        self._rollouts: dict[str, FollowedRollout] = {}

    def prepare(self, launch: Launch) -> None:
        self._launch = launch
        if "app-server" in launch.argv and not any(re.match(r"(--listen=)?(ws|unix)://", one) for one in launch.argv):
            self.relayed = ('"hook/', "turn/completed", '"decision"', '"action"', *APPROVALS, *OPENING)
        self.reports_turn_end = "exec" in launch.argv and not self.relayed
        if is_on_terminal(launch.argv):
            self._on_terminal = self.reports_turn_end = True
            prepare_terminal(launch)

    def catch_up(self, frame: Json | None = None, from_client: bool = False) -> None:
        with self.lock:
            if ends := [end for rollout in self._rollouts.values() for end in rollout.turn_ends()]:
                self.notes += ends
                waiting.wake()
        super().catch_up(frame, from_client)

    def _follow(self, request: ModelRequest) -> None:
        new = FollowedRollout(Path(request.env["CODEX_HOME"]), request.session)
        with self.lock:
            self._rollouts.setdefault(request.session, new).turn = request.turn
            self.drop_turn_end(request.session)  # that of an earlier turn

    def read_frame(self, frame: Json, from_client: bool) -> None:
        self.reports_turn_end = True
        method, params = frame.get("method"), frame.get("params")
        params = params if isinstance(params, dict) else {}
        if method in OPENING and self._launch and isinstance(params.get("cwd"), str):
            self._launch.trust(os.path.join(self._launch.cwd, params["cwd"]))
        elif from_client:
            if not method and (request := self._asked.pop(str(frame.get("id")), None)):
                self._read_approval(request, frame.get("result"))
        elif method in APPROVALS:
            self._asked[str(frame["id"])] = frame
        elif method == "turn/completed":
            self.notes.append(TurnEnd(params["threadId"], params["threadId"] in self._stopped))
            self._stopped.discard(params["threadId"])
        elif method == "hook/started" and params["run"]["executionMode"] == "sync":
            self._running.add(params["run"]["id"])
        elif method == "hook/completed":
            self._read_hook(params["run"], params["threadId"])

    def _read_hook(self, run: Json, thread: str) -> None:
        event = run["eventName"][0].upper() + run["eventName"][1:]
        reasons = [entry["text"] for entry in run["entries"] if entry["kind"] in ("feedback", "stop", "error")]
        note = HookNote(event, "none", "".join(reasons[-1:]), thread)
        if run["status"] in ("blocked", "stopped"):
            note.decision = "deny" if event in GUARDS else "block"
            self._refused |= event in GUARDS
            if event in ("SessionStart", "UserPromptSubmit"):
                self._stopped.add(thread)
        self.notes.append(note)
        self._running.discard(run["id"])

    def _read_approval(self, request: Json, result: object) -> None:
        answer = result if isinstance(result, dict) else {}
        choice = answer.get("decision") or answer.get("action") or "error"
        decision: HookDecision = "allow" if re.match(r"\W*accept", str(choice)) else "deny"
        reason = str(choice) if decision == "deny" and "action" not in answer else ""
        self.notes.append(HookNote(request["method"], decision, reason, request["params"].get("threadId")))
        self._refused |= decision == "deny"

    def read_request(self, request: ModelRequest) -> None:
        waiting.wait(lambda: not self._running, LATE_SECONDS)
        if self._on_terminal and not request.parent:
            self._follow(request)
        seen = max(self._seen.get(request.session, 0), request.answered)
        self._seen[request.session] = len(request.prompts)
        for prompt in request.prompts[seen:]:
            if prompt.kind == "feedback" and not (self.relayed and self.reports_turn_end):
                event = "SubagentStop" if request.parent else "Stop"
                self.notes.append(HookNote(event, "block", prompt.text, request.session))

    def expect(self, call: Call) -> None:
        self._refused = False

    def read_outcome(self, call: Call, outcome: ToolOutcome, started: bool) -> None:
        text, is_command = outcome.output, call.name == "exec_command"
        if self.relayed and self.reports_turn_end:
            outcome.allowed &= not self._refused
            asked = [note for note in self.notes if isinstance(note, HookNote) and note.hook in ASKING]
            if asked and asked[-1].hook == "PermissionRequest" and outcome.allowed:  # so the client was not asked
                asked[-1].decision = "allow"
        elif outcome.allowed:
            if is_command and outcome.native == UNKNOWN_WORDS:
                self.notes.append(HookNote("PostToolUse", "block", text))
        elif found := re.search(r"(?s)blocked by PreToolUse hook: (.*)", text):
            self.notes.append(HookNote("PreToolUse", "deny", found[1]))
        elif "approval request failed" in text:
            self.notes.append(HookNote(APPROVALS[0 if is_command else 1], "deny", "error"))
        elif (found := re.search(r'(?s)Rejected\(\\"(.*)\\"\)', text)) and not OWN_REFUSAL.match(found[1]):
            self.notes.append(HookNote("PermissionRequest", "deny", found[1]))

    def unreported_outcome(self, call: Call, started: bool) -> ToolOutcome | None:
        return ToolOutcome(allowed=False, final=True) if self._refused else None
