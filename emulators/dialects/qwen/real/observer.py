"""Keeps the real qwen on the model stub, and follows its commands and hooks through a stand-in for its shell."""

import os
import re
import shutil
import tempfile
from pathlib import Path

from emulators.dialects.qwen.calls import SHELL
from emulators.dialects.qwen.hooks import HookVerdict, answer_of
from emulators.dialects.qwen.spec import SPEC
from emulators.engine.events import Call, HookDetails, ToolOutcome
from emulators.errors import EmulatorError
from emulators.real.driver import KEY
from emulators.real.observer import HookNote, Launch, Observer, TurnEnd
from emulators.real.scripted_shell import ScriptedShell
from emulators.script.source import cache_home
from emulators.toolkit.config import json_object, read_text
from emulators.toolkit.hooks import HookRun
from emulators.types import Json

#: These settings and flags could send requests to a provider, or run qwen where the stand-in is not.
OTHER_SETTINGS = r'"(modelProviders|executionSandbox|sandbox)"\s*:(?!\s*false)'
OTHER_FLAGS = r"\0(--openai-base-url|--sandbox|-s|--auth-type(?!.openai\0))(?=[\0=])"
REFUSED = "was canceled by the user."
#: qwen sets the one only for a tool's command, and the other only for a hook.
OF_TOOL, OF_HOOK = "QWEN_CODE", "GEMINI_PROJECT_DIR"
#: Runs a hook, and keeps its streams in a folder, which it then names in the log.
RECORDER = """folder=$1 log=$2; shift 2
command -p cat > "$folder/in"; "$@" < "$folder/in" > "$folder/out" 2> "$folder/err"; status=$?
echo "$status $folder" >> "$log"; command -p cat "$folder/out"; command -p cat "$folder/err" >&2; exit $status"""


class QwenObserver(Observer):
    before_verdict = ("PermissionRequest", "PreToolUse")
    before_result = ("PostToolUse", "PostToolUseFailure")

    def __init__(self) -> None:
        super().__init__()
        #: The calls that an ACP client has refused, which ends the turn with no word to the model.
        self._refusals: dict[str, str] = {}

    def prepare(self, launch: Launch) -> None:
        env = launch.env
        self.relayed = (REFUSED,) if {"--acp", "--experimental-acp"} & set(launch.argv) else ()
        own, project = (read_text(f"{at}/settings.json") or "" for at in (env.get("QWEN_HOME"), f"{launch.cwd}/.qwen"))
        flags = "\0".join(["", *launch.argv, ""])
        for other in re.findall(OTHER_FLAGS, flags) + re.findall(OTHER_SETTINGS, own + project):
            raise EmulatorError(f"the real qwen is not started with {other}, which could lead it away from the stub")
        match json_object(own):
            case {"security": {"auth": {"baseUrl": str(url)}}}:  # else a project's `.env` would win
                env |= {"OPENAI_BASE_URL": url, "OPENAI_API_KEY": KEY}
        env.setdefault("OPENAI_MODEL", env.get("QWEN_MODEL") or SPEC.model)
        env.setdefault("NODE_COMPILE_CACHE", os.path.join(cache_home(), "node"))  # it halves the time of a start
        if launch.observed and '"hooks"' in own + project:
            self.log = launch.folder / "hooks.log"
        if (launch.pretends or self.log) and (bash := shutil.which("bash", path=env.get("PATH"))):
            self.shell = ScriptedShell(launch.folder / "shell", str, {"PATH": env.get("PATH")}, tool=SHELL)
            env["PATH"] = f"{Path(launch.write_shell('bash', bash)).parent}{os.pathsep}{env.get('PATH', '')}"
            for name in (OF_TOOL, OF_HOOK):
                env.pop(name, None)

    def resolve_shell(self, argv: list[str], env: dict[str, str]) -> list[str]:
        if OF_HOOK not in env:
            return super().resolve_shell(argv, env) if OF_TOOL in env else argv
        if not self.log:
            return argv
        folder = tempfile.mkdtemp(dir=self.log.parent)
        Path(folder, "command").write_text(argv[-1], errors="replace")
        return ["/bin/sh", "-c", RECORDER, "sh", folder, str(self.log), *argv]

    def read_frame(self, frame: Json, from_client: bool) -> None:
        match frame.get("params"):
            case {"sessionId": session, "update": {"toolCallId": id, "content": [{"content": {"text": str(text)}}]}}:
                if text.startswith('Tool "') and text.endswith(REFUSED):
                    self._refusals[id] = text
                    self.notes.append(TurnEnd(session))

    def unreported_outcome(self, call: Call, started: bool) -> ToolOutcome | None:
        text = self._refusals.get(call.id)
        return ToolOutcome(text, allowed=False, final=True) if text else None

    def stopped_turn(self, session: str, outcome: ToolOutcome) -> bool:
        return outcome.final and not outcome.allowed

    def read_log(self, line: str) -> None:
        status, _, folder = line.partition(" ")
        command, given, out, err = (read_text(f"{folder}/{name}") or "" for name in ("command", "in", "out", "err"))
        payload = json_object(given)
        event, session = payload.get("hook_event_name", ""), payload.get("session_id")
        verdict = HookVerdict(event, [answer_of(event, HookRun(int(status), out, err))])
        decision = verdict.decision(event)
        reason = "" if decision in ("none", "allow") else verdict.reason
        self.notes.append(
            HookNote(event, decision, reason, session, HookDetails(command, payload, int(status), out, err))
        )
        if decision == "block" and "submitted_prompt" in payload:
            self.notes.append(TurnEnd(session, stopped=True))
