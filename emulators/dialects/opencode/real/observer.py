"""Stands in for the real opencode's shell, and reads its plugins' and its client's refusals from the results."""

import os
import shutil

from emulators.engine.events import Call, ToolOutcome
from emulators.real.observer import HookNote, Launch, Observer
from emulators.real.request import ModelRequest
from emulators.real.scripted_shell import ScriptedShell

#: opencode names its shell in the description of its own `bash` tool. No other shell has this name.
SHELL_NAME = "agentemu-shell"
NOT_OFFERED = "The arguments provided to the tool are invalid: Model tried to call unavailable tool"
DENIED = "The user has specified a rule"
REJECTED = "The user rejected permission"
DISMISSED = "The user dismissed this question"


class OpencodeObserver(Observer):
    _launched = False

    def prepare(self, launch: Launch) -> None:
        self._launched = True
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

    def read_outcome(self, call: Call, outcome: ToolOutcome, started: bool) -> None:
        if outcome.allowed or outcome.output.startswith((NOT_OFFERED, DENIED, DISMISSED)):
            return
        if outcome.output.startswith(REJECTED):
            self.notes.append(HookNote("permission", "deny", outcome.output.partition("following feedback: ")[2]))
        else:
            self.notes.append(HookNote("tool.execute.before", "deny", outcome.output))
