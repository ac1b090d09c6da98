"""Follows the real opencode through the plugin in observer.mjs, and stands in for its shell."""

import json
import os
import shutil
from pathlib import Path

from emulators.engine.events import Call, ToolOutcome
from emulators.real.observer import HookNote, Launch, Observer
from emulators.real.request import ModelRequest
from emulators.real.scripted_shell import ScriptedShell
from emulators.toolkit.config import json_object
from emulators.types import HookDecision, Json

#: opencode names its shell in the description of its own `bash` tool. No other shell has this name.
SHELL_NAME = "agentemu-shell"
UNAVAILABLE = "Model tried to call unavailable tool"
NOT_OFFERED = (UNAVAILABLE, f"The arguments provided to the tool are invalid: {UNAVAILABLE}")
DENIED = "The user has specified a rule"
REJECTED = "The user rejected permission"
DISMISSED = "The user dismissed this question"
BEFORE = "tool.execute.before"
#: A hook's decision if it returns and if it throws: for most hooks, and for that one.
DECISIONS: tuple[tuple[HookDecision, HookDecision], ...] = (("none", "block"), ("allow", "deny"))


class OpencodeObserver(Observer):
    before_verdict = (BEFORE, "permission")
    before_result = ("shell.env", "tool.execute.after")

    def __init__(self) -> None:
        super().__init__()
        self._launched = self._loaded = self._pure = self._rejected = False
        #: What the last `tool.execute.before` hook made of each call.
        self._checked: dict[str, Json] = {}
        #: The texts that hooks have added, by session.
        self._added: dict[str, list[str]] = {}

    def prepare(self, launch: Launch) -> None:
        self._launched, self._pure = True, "--pure" in launch.argv
        plugin, self.log = launch.folder / "agentemu-observer.js", launch.folder / "notes.jsonl"
        source = Path(__file__).with_name("observer.mjs").read_text()
        plugin.write_text(source.replace("SETTINGS", json.dumps({"file": str(self.log), "pid": launch.pid})))
        (config := launch.folder / "config.json").write_text(json.dumps({"plugin": [plugin.as_uri()]}))
        ways = {"OPENCODE_CONFIG": str(config), "OPENCODE_CONFIG_CONTENT": config.read_text()}
        unused = [name for name in ways if not launch.env.get(name)]
        if launch.observed and unused:
            launch.env[unused[0]] = ways[unused[0]]
        if launch.pretends:
            named = launch.env.get("SHELL", "")
            usable = os.path.basename(named) not in ("fish", "nu") and shutil.which(named)
            self.shell = ScriptedShell(launch.folder, lambda command: command, {"SHELL": launch.env.get("SHELL")})
            launch.env["SHELL"] = launch.write_shell(SHELL_NAME, usable or shutil.which("bash") or "/bin/sh")

    def why_command_could_run(self, request: ModelRequest) -> str | None:
        if not self._launched:
            return super().why_command_could_run(request)
        if not self.shell:
            return "it was started before the script had such a step"
        ours = "bash" not in request.tools or SHELL_NAME in request.tools["bash"].get("description", "")
        return None if ours else "its settings choose a `shell`, or it has a `bash` tool of the user's"

    def read_log(self, line: str) -> None:
        note = json_object(line)
        hook, session = note.get("hook"), note.get("session")
        self._loaded |= "loaded" in note
        self._added.setdefault(str(session), []).extend(note.get("added", ()))
        if hook:
            passed, refused = DECISIONS[hook == BEFORE]
            for earlier in self.notes[-1:]:
                if isinstance(earlier, HookNote) and (earlier.hook, earlier.session) == (hook, session):
                    earlier.outranked = True
            self.notes.append(HookNote(hook, refused if "thrown" in note else passed, note.get("thrown", ""), session))
            if hook == BEFORE:
                self._checked[note["call"]] = note
        elif "reply" in note:
            self.notes.append(HookNote("permission", "deny" if note["reply"] == "reject" else "allow", "", session))
            self._rejected = note["reply"] == "reject"

    def read_request(self, request: ModelRequest) -> None:
        super().read_request(request)
        request.added_context += self._added.get(request.session, ())

    def expect(self, call: Call) -> None:
        self._rejected = False
        super().expect(call)

    def read_outcome(self, call: Call, outcome: ToolOutcome, started: bool) -> None:
        checked, text = self._checked.pop(call.id, {}), outcome.output
        if text.startswith(NOT_OFFERED):
            return
        call.input = checked.get("input") or call.input
        if "thrown" in checked:
            outcome.allowed = False
        elif outcome.allowed or text.startswith((DENIED, DISMISSED)):
            return
        elif text.startswith(REJECTED):
            if not self._loaded:
                self.notes.append(HookNote("permission", "deny"))
        elif self._loaded or self._pure:
            outcome.allowed, outcome.failed = True, True
        else:
            self.notes.append(HookNote(BEFORE, "deny", text))

    def unreported_outcome(self, call: Call, started: bool) -> ToolOutcome | None:
        return ToolOutcome(REJECTED, allowed=False, final=True) if self._rejected else None

    def stopped_turn(self, session: str, outcome: ToolOutcome) -> bool:
        return outcome.final and outcome.output.startswith((REJECTED, DISMISSED))
