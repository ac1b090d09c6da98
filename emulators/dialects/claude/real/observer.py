"""Follows the real claude through its debug log and its control requests, and stands in for its shell."""

import json
import re
import shlex
import shutil
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from typing import cast

from emulators.dialects.claude import flags
from emulators.dialects.claude.real import settings_files
from emulators.engine.events import Call, HookDetails, ToolOutcome
from emulators.errors import EmulatorError
from emulators.real import scripted_shell
from emulators.real.observer import CallStart, HookNote, Launch, Observer, TurnEnd
from emulators.real.request import ModelRequest
from emulators.real.scripted_shell import ScriptedShell
from emulators.toolkit.config import json_object, table
from emulators.types import HookDecision, Json

SHELL = "CLAUDE_CODE_SHELL"
#: The first release that is known to take its shell from that variable.
FIRST_RELEASE = (2, 1)
RESUMING = ("-r", "--resume", "-c", "--continue")
NO_RESULT = "[Tool result missing"
HEADLESS = ("-p", "--print", "--input-format", "--output-format")
NO_CONVERSATION = ("-v", "--version", "-h", "--help", "--init-only", *flags.SUBCOMMANDS)
#: The events whose hooks deny, where those of others block.
GUARDS = ("PreToolUse", "PermissionRequest")
CHECKS = (*GUARDS, "can_use_tool")
STRENGTH = ("none", "allow", "ask", "defer", "deny", "block")
RAN = re.compile(
    r"(?:Hooks: )?([A-Z]\w+)(?::.*?)? \[(.*)\] (?:(?:finished|completed) with status (\S+)|moved to the background)",
    re.S,
)
PRINTED = re.compile(r"Hook \S+ \((\w+)\) (?:success:\n(.*)|error: status code 2\n.*?stderr:\n(.*))", re.S)
DECIDED = re.compile(r"Hook (\w+) \((.*)\) returned permissionDecision: (\w+)(?: \(reason: (.*)\))?\Z", re.S)
DISPATCHED = re.compile(r"\[Stall\] tool_dispatch_(start|end) .*toolUseId=(\S+)(?: outcome=(\w+))?")
AGENT_DENIED = re.compile(r"Agent type .* has been denied")
#: What claude gives its shell before the first command: a look at the environment, and a snapshot.
SET_UP = re.compile(r"(\{ 'eval' 'case [^\n]* \|\| :; \} && )?env\Z|\s*(\\builtin echo '[-\w ]+'\s*)?SNAPSHOT_FILE=")
COMMAND = re.compile(r"&& eval (.*?)(?: < /dev/null)? && pwd -P >\| \S+\Z", re.S)


class ClaudeObserver(Observer):
    before_verdict = (*CHECKS, "PermissionDenied", "Notification")
    before_result = ("PostToolUse", "PostToolUseFailure", "SubagentStart", "SubagentStop", "CwdChanged")

    def __init__(self) -> None:
        super().__init__()
        self._launch: Launch | None = None
        #: The notes for each event whose hooks may still be running.
        self._open: dict[str, list[HookNote]] = {}
        #: The control requests that wait for the client.
        self._asked: dict[str, Json] = {}
        self._changed_input: Json | None = None
        self._calls: set[str] = set()
        self._failed: dict[str, bool] = {}
        #: Whether a hook or the client has ended the turn.
        self._halted = False
        self._obstacle: str | None = None
        #: The hooks in the settings, as JSON, from which their order is known.
        self._settings = ""
        #: How many of the requests that the stub has had are not in the log yet, and whether a turn is open there.
        self._unlogged, self._in_turn = 0, False

    def prepare(self, launch: Launch) -> None:
        self._launch = launch
        words = [part for word in launch.argv for part in word.split("=", 1)]
        is_headless = any(word in HEADLESS for word in words)
        is_interactive = not (is_headless or any(word in NO_CONVERSATION for word in words))
        if is_interactive:  # the client may have given it a home of its own
            settings_files.skip_first_run(launch.env)
        if "--debug-file" in words[:-1]:
            self.log = Path(launch.cwd, words[words.index("--debug-file") + 1])
            self.offset = self.log.stat().st_size if self.log.is_file() else 0
        elif (is_headless or is_interactive) and not any(re.match("-d2?e?$|--debug", word) for word in words):
            self.log = launch.folder / "debug.log"
            launch.argv.insert(0, f"--debug-file={self.log}")
        if "--input-format" in words:
            self.relayed = ("hook_callback", "can_use_tool", "control_response", SHELL, "sandbox", '"result"')
        self._obstacle = self._find_obstacle(launch.cwd)
        # A call that a hook has deferred is made by the process that resumes it, before any request to the model.
        kept = Path(launch.env["CLAUDE_CONFIG_DIR"], "agentemu-commands")
        deferred = scripted_shell.unfinished(kept) if any(word in RESUMING for word in words) else []
        if deferred and self._obstacle:
            raise EmulatorError(f"claude could now run a deferred command with a scripted result: {self._obstacle}")
        if (launch.pretends or deferred) and not self._obstacle:
            named = (launch.env.get(name, "") for name in (SHELL, "SHELL"))
            usable = (path for path in named if re.search("bash|zsh", path) and shutil.which(path))
            real = next(usable, "bash")
            name = "zsh" if "zsh" in real else "bash"
            self.shell = ScriptedShell(kept, _command_in, {SHELL: launch.env.get(SHELL), "SHELL": real})
            launch.env[SHELL] = launch.write_shell(name, real)
            for call in deferred:
                self.shell.expect(call)

    def read_request(self, request: ModelRequest) -> None:
        for id, result in request.results.items():
            if self.shell and result.is_error and not result.text.startswith(NO_RESULT):
                self.shell.forget(id)

    def why_command_could_run(self, request: ModelRequest) -> str | None:
        if not self._launch:
            return super().why_command_could_run(request)
        self._obstacle = self._obstacle or self._find_obstacle(request.cwd)
        if request.version < FIRST_RELEASE:
            return "this release may not let its shell be replaced"
        return self._obstacle or (None if self.shell else "it was started before the script had such a step")

    def _find_obstacle(self, cwd: str) -> str | None:
        assert self._launch
        found = settings_files.read(self._launch, cwd)
        self._settings = json.dumps([settings.get("hooks") for settings in found.values()])
        return next(filter(None, (_obstacle(settings, where) for where, settings in found.items())), None)

    # The debug log

    def read_log(self, line: str) -> None:
        text = line.partition("] ")[2]
        if text.startswith('"'):  # it has several lines
            with suppress(ValueError):
                text = json.loads(text)
        if found := RAN.match(text):
            status = int(found[3]) if (found[3] or "").isdigit() else None
            problem = "" if status in (None, 0, 2) else f"exited with status {status}"
            note = self.add_hook(found[1], HookDetails(found[2], None, status, problem=problem))
            self.decide(note, "deny" if status == 2 else "none")
        elif found := PRINTED.match(text):
            self._read_output(note := self._newest(found[1]), json_object(found[2] or ""))
            if note.ran:
                note.ran.stdout, note.ran.stderr = found[2] or "", found[3] or ""
            if found[3]:
                self.decide(note, "deny", found[3].strip())
        elif found := DECIDED.match(text):
            if found[2] != "callback":  # its answer has been seen already
                self.decide(self._newest(found[1], found[2]), found[3], found[4] or "")
        elif text.startswith("Hook denied tool use"):
            if not any(note.decision in ("deny", "block") for note in self._open.get("PreToolUse", ())):
                self.decide(self._newest("PreToolUse"), "deny")
        elif found := re.match(r"Hook (\w+) \(prompt hook\) requested preventContinuation", text):
            self.decide(self._newest(found[1]), "block")
        elif (found := DISPATCHED.match(text)) and found[2] in self._calls:  # an `agent` hook makes calls too
            if found[1] == "start":
                self._mark(CallStart(found[2], self._changed_input))
            else:
                self._failed[found[2]] = found[3] != "ok"
        elif re.match(r"\[engine\] turn \d+ start", text):
            self.reports_turn_end, self._in_turn, self._halted = True, True, False
        elif self._in_turn and text.startswith("prompt.submit: dropped"):  # a steering message, so the turn goes on
            self._halted = False
        elif re.match(r"\[engine\] turn \d+ end|prompt\.submit: dropped", text):
            self._in_turn = False
            self._mark(TurnEnd(stopped="dropped" in text))
        elif text.startswith("[API REQUEST] ") and "/count_tokens" not in text:
            self._unlogged -= 1
            if "source=hook_" not in text:
                self._mark(None)

    def on_request(self) -> None:
        """The log is written a moment late, so this waits for it to reach the request."""
        with self.lock:
            self._unlogged += 1
        if not self.await_log(lambda: self._unlogged <= 0):
            self._unlogged = 0
            self.log = self.log if self.offset else None  # it writes none

    def in_order(self, notes: list[HookNote]) -> list[HookNote]:
        """The log has hooks as they ended, and the journal as they are configured, with the client's last."""

        def place(note: HookNote) -> tuple[int, bool, int]:
            at = self._settings.find(json.dumps(note.ran.command if note.ran else ""))
            return CHECKS.index(note.hook) if note.hook in CHECKS else 0, bool(note.ran and note.ran.input), at

        runs = groupby(notes, lambda note: note.hook in CHECKS or note.hook)
        return [note for _, run in runs for note in sorted(run, key=place)]

    def add_hook(self, event: str, ran: HookDetails) -> HookNote:
        with self.lock:
            note = HookNote(event, ran=ran)
            self._open.setdefault(event, []).append(note)
            self.notes.append(note)
            self.decide(note, "none")
            return note

    def decide(self, note: HookNote, decision: object, reason: str = "") -> None:
        """Of one event's hooks, the one with the strongest decision outranks the others."""
        decision = {"approve": "allow"}.get(str(decision), decision)
        if decision == "deny" and note.hook not in GUARDS:
            decision = "block"
        if decision in STRENGTH and STRENGTH.index(decision) >= STRENGTH.index(note.decision):
            note.decision, note.reason = cast(HookDecision, decision), reason or note.reason
        self._halted |= decision == "block"
        self.deferred |= decision == "defer"
        together = self._open.get(note.hook, [note])
        strongest = max(together, key=lambda one: STRENGTH.index(one.decision))
        for one in together:
            one.outranked = one is not strongest

    def _newest(self, event: str, command: str = "") -> HookNote:
        """The note of the hook that ended last. An `http` hook has none until it decides something."""
        start = re.split(r"\$ARGUMENTS|\n", command)[0]  # of a prompt, which the note has with its arguments filled in
        known = [note for note in self._open.get(event, ()) if note.ran and note.ran.command.startswith(start)]
        return known[-1] if known else self.add_hook(event, HookDetails(command, None))

    def _mark(self, note: CallStart | TurnEnd | None) -> None:
        self._open.clear()
        self._changed_input = None
        self.notes += [note] if note else []

    def _read_output(self, note: HookNote, output: Json) -> None:
        specific = table(output, "hookSpecificOutput")
        permission = table(specific, "decision")
        decision = specific.get("permissionDecision") or permission.get("behavior") or output.get("decision")
        reason = specific.get("permissionDecisionReason") or permission.get("message") or output.get("reason")
        self.decide(note, "deny" if decision == "block" else decision, str(reason or "") if decision else "")
        if output.get("continue") is False:
            self.decide(note, "block", str(output.get("stopReason") or ""))
        self._read_permission(specific | permission)

    def _read_permission(self, answer: Json) -> None:
        self._changed_input = table(answer, "updatedInput") or self._changed_input
        self._halted |= answer.get("interrupt") is True

    # The control requests

    def read_frame(self, frame: Json, from_client: bool) -> None:
        response = table(frame, "response")
        if not from_client:
            if frame.get("type") == "control_request":
                self._asked[str(frame.get("request_id"))] = table(frame, "request")
            elif frame.get("type") == "result":  # the journal is to have the turn's end before the client has
                self.await_log(lambda: not self._in_turn)
            return
        given = table(frame, "request")
        for settings in (table(given, "settings"), given, {"env": frame.get("variables")}):
            self._obstacle = self._obstacle or _obstacle(settings, "the client")
        request, answer = self._asked.pop(str(response.get("request_id")), {}), table(response, "response")
        if request.get("subtype") == "hook_callback":
            ran = HookDetails(request["callback_id"], request["input"], stdout=json.dumps(answer) if answer else "")
            self._read_output(self.add_hook(request["input"]["hook_event_name"], ran), answer)
        elif request.get("subtype") == "can_use_tool" and answer.get("behavior") in ("allow", "deny"):
            reason, ran = str(answer.get("message", "")), HookDetails("", request)
            self.notes.append(HookNote("can_use_tool", answer["behavior"], reason, ran=ran))
            self._read_permission(answer)

    # Verdicts

    def read_outcome(self, call: Call, outcome: ToolOutcome, started: bool) -> None:
        if (started or call.id in self._failed) and not AGENT_DENIED.match(outcome.output):
            outcome.allowed = True

    def start_of(self, call: Call) -> CallStart | None:
        return None if call.name in ("Agent", "Task") else super().start_of(call)  # that tool checks its own rules

    def expect(self, call: Call) -> None:
        self._halted = self.deferred = False
        self._calls.add(call.id)
        super().expect(call)

    def stopped_turn(self, session: str, outcome: ToolOutcome) -> bool:
        return self._halted and self.turn_end(session) is not None

    def unreported_outcome(self, call: Call, started: bool) -> ToolOutcome | None:
        if not self._halted or (started and call.id not in self._failed):
            return None
        return ToolOutcome(allowed=started, failed=self._failed.get(call.id, False), final=True)


def _obstacle(settings: Json, where: str) -> str | None:
    if SHELL in table(settings, "env"):
        return f"{where} sets {SHELL}"
    return f"{where} turns its sandbox on" if table(settings, "sandbox").get("enabled") else None


def _command_in(script: str) -> str | None:
    if found := COMMAND.search(script):
        with suppress(ValueError):
            return " ".join(shlex.split(found[1]))
    return None if SET_UP.match(script) and not found else script
