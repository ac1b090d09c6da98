"""Follows the real grok through its sessions' files of updates, and stands in for its shell."""

import os
import re
import shlex
import shutil
import time
from pathlib import Path

from emulators.dialects.grok.calls import SHELL
from emulators.dialects.grok.settings import is_accounts_home
from emulators.engine.events import Call, ToolOutcome
from emulators.real.observer import LATE_SECONDS, HookNote, Launch, Observer, TurnEnd
from emulators.real.request import ModelRequest
from emulators.real.scripted_shell import ScriptedShell
from emulators.real.stores import SessionLocation
from emulators.real.values import texts_in
from emulators.state.discovery import PATH_FOLDER
from emulators.toolkit.config import json_object, read_text
from emulators.types import HookDecision, Json

SESSION_FILES = SessionLocation("GROK_HOME", ".grok", "sessions/*/*{id}/updates.jsonl")
REFUSED = re.compile(r"Hook denied: |Tool `\S+` was not executed|Failed to parse arguments .*: Tool not found")
ENDS_TURN = re.compile(r"User (rejected|cancelled) the execution|Tool execution cancelled due to")
FAILED = re.compile(r"Error: |Failed to |Tool `\S+` failed|The string to replace was|Old string and new string")


def outcome_of(call: Call, text: str) -> ToolOutcome:
    if call.name == SHELL and (ran := re.match(r"exit: (\S+).*\n?", text)):
        return ToolOutcome(text[ran.end() :], failed=ran[1] != "0")
    if REFUSED.match(text) or ENDS_TURN.match(text):
        return ToolOutcome(text, allowed=False, final=bool(ENDS_TURN.match(text)))
    if text.startswith("Tool execution was halted"):
        return ToolOutcome(text, failed=True, final=True)
    answer = re.match(r'User has answered your questions: ".*?"="(.*?)"', text)
    return ToolOutcome(text, failed=bool(FAILED.match(text)), answer=answer[1] if answer else None)


class GrokObserver(Observer):
    before_verdict = ("PreToolUse", "Notification", "PermissionDenied")
    before_result = ("PostToolUse", "PostToolUseFailure")

    def __init__(self) -> None:
        super().__init__()
        self._began = time.time() * 1000
        #: For each session: its file, and how much of that is read.
        self._files: dict[str, tuple[Path, int]] = {}
        #: The last update of each call that has ended.
        self._ended: dict[str, Json] = {}
        #: The sessions whose turn has ended early, but for an interrupt, and whether a refused call ended it.
        self._stopped: dict[str, bool] = {}

    def prepare(self, launch: Launch) -> None:
        self._began = time.time() * 1000
        home = Path(launch.env.get("HOME") or "/")
        if is_accounts_home(str(home)):
            # grok would run the shell's start-up files there, and other CLIs' hooks and servers.
            (empty := launch.folder / "home").mkdir()
            if (home / ".gitconfig").is_file():
                shutil.copyfile(home / ".gitconfig", empty / ".gitconfig")
            launch.env["HOME"] = str(empty)
        _keep_stand_ins_first(launch)
        if launch.pretends:
            restored = {"GROK_SHELL": launch.env.get("GROK_SHELL")}
            launch.env["GROK_SHELL"] = launch.write_shell("bash", shutil.which("bash") or "/bin/bash")
            self.shell = ScriptedShell(launch.folder / "calls", _command_in, restored, SHELL)

    def read_request(self, request: ModelRequest) -> None:
        deadline = time.monotonic() + LATE_SECONDS
        while request.session not in self._files and time.monotonic() < deadline:
            for path in SESSION_FILES.find("grok", request.env, request.session)[-1:]:
                self._files[request.session], self.reports_turn_end = (path, 0), True
            time.sleep(0.002)
        self.catch_up()

    def catch_up(self, frame: Json | None = None, from_client: bool = False) -> None:
        with self.lock:
            for session in list(self._files):
                self.log, self.offset = self._files[session]
                super().catch_up()
                self._files[session] = self.log, self.offset

    def read_log(self, line: str) -> None:
        params = json_object(line).get("params", {})
        update, session, meta = params.get("update", {}), params.get("sessionId"), params.get("_meta", {})
        if meta.get("agentTimestampMs", 0) < self._began:
            return
        if update.get("status") in ("completed", "failed"):
            self._ended[update["toolCallId"]] = update
        elif update["sessionUpdate"] == "hook_execution":
            event = update["event_name"].title().replace("_", "")
            for status in (run["status"] for run in update["runs"]):
                blocked: HookDecision = "deny" if event == "PreToolUse" else "block"
                reason = status["error"].partition(": ")[2] if status.get("blocked") else ""
                self.notes.append(HookNote(event, blocked if reason else "none", reason, session))
        elif update["sessionUpdate"] == "turn_completed":
            why = meta.get("cancellationCategory", "")
            if why == "max_turns_reached" or why.startswith("Permission"):
                self._stopped[session] = why != "max_turns_reached"
            self.notes.append(TurnEnd(session, stopped=why == "HookDenied", interrupted=why == "MidTurnAbort"))

    def read_outcome(self, call: Call, outcome: ToolOutcome, started: bool) -> None:
        """An MCP tool's text does not say whether it has failed, and grok stores a call's last update late."""

        def endings() -> list[Json]:
            texts = (read_text(str(path.with_name("events.jsonl"))) or "" for path, _ in self._files.values())
            return [json_object(line) for text in texts for line in text.split("\n")[:-1] if call.id in line]

        seems_good = call.name == "use_tool" and outcome.allowed and not outcome.failed
        if seems_good and self.await_log(lambda: bool(endings())):
            outcome.failed = any(event.get("outcome") == "error" for event in endings())

    def unreported_outcome(self, call: Call, started: bool) -> ToolOutcome | None:
        self.catch_up()
        if not (update := self._ended.get(call.id)):
            return None
        shown = "".join(texts_in(update.get("content"), below=("text",)))
        outcome = outcome_of(call, update.get("rawOutput", {}).get("output_for_prompt") or shown)
        outcome.final = True
        return outcome

    def stopped_turn(self, session: str, outcome: ToolOutcome) -> bool:
        if self._stopped.get(session) and outcome.allowed:  # another call of its message was the refused one
            return False
        return self._stopped.pop(session, None) is not None and outcome.final


def _keep_stand_ins_first(launch: Launch) -> None:
    """grok puts a login shell's PATH first, so a program of the system would run in place of the run's stand-in."""
    places = launch.env.get("PATH", "").split(os.pathsep)
    own = next((places[: at + 1] for at, place in enumerate(places) if f"/{PATH_FOLDER}" in place), [])
    if own:
        users = launch.env.get("BASH_ENV")
        restore = f'BASH_ENV={shlex.quote(users)}; . "$BASH_ENV"' if users else "unset BASH_ENV"
        (start_up := launch.folder / "bash_env").write_text(f"{restore}\nPATH={shlex.quote(':'.join(own))}:$PATH\n")
        launch.env["BASH_ENV"] = str(start_up)


def _command_in(argument: str) -> str | None:
    """grok also starts the shell to read the user's variables and aliases."""
    return None if re.fullmatch(r"""source "\$HOME/.bashrc" .*; printf '\\x01'""", argument) else argument
