"""Runs an event's hooks: the commands in the settings, and the callbacks that the client has registered."""

import os
import shutil

from emulators.dialects.claude import settings
from emulators.dialects.claude.app import ClaudeApp
from emulators.dialects.claude.permissions import rules
from emulators.dialects.claude.validation import GUARD_EVENTS
from emulators.engine.session import AgentSession
from emulators.hints import Any, HookDecision, Json, Wait
from emulators.toolkit import hooks

#: When several hooks decide, the one that is latest in this list wins.
DECISIONS = (None, "allow", "ask", "deny")
#: The statuses of a shell that cannot execute, or cannot find, its command.
NOT_EXECUTED = (126, 127)


class HookStartError(Exception):
    """A hook's command cannot be started."""


class HookResults:
    """The combined output of an event's hooks."""

    def __init__(self) -> None:
        #: For each hook that blocked, the message for the model.
        self.blocks: list[str] = []
        self.decision: HookDecision | None = None
        #: The reason for the decision, in the hook's own words.
        self.reason = ""
        self.updated_input: Json | None = None
        #: A PermissionRequest hook's answer, which has the same form as the client's.
        self.permission: Json = {}
        #: Set if a hook's output has `continue: false`.
        self.stop_reason: str | None = None
        #: Whether a hook ended with an error that blocks nothing.
        self.failed = False

    @property
    def blocked(self) -> bool:
        return bool(self.blocks) or self.stop_reason is not None

    def block(self, reason: str, message: str | None = None) -> None:
        self.blocks.append(message or reason)
        self.decision, self.reason = "deny", reason

    def add_output(self, output: Json) -> None:
        specific = settings.table(output, "hookSpecificOutput")
        decision: Any = specific.get("permissionDecision") or output.get("decision")
        decision = "allow" if decision == "approve" else decision
        reason = str(specific.get("permissionDecisionReason") or output.get("reason") or "")
        if output.get("continue") is False:
            self.stop_reason = self.reason = str(output.get("stopReason") or "")
        if decision in ("block", "deny"):
            self.block(reason or "Blocked by hook")
        elif decision in DECISIONS and DECISIONS.index(decision) > DECISIONS.index(self.decision):
            self.decision, self.reason = decision, reason
        if isinstance(specific.get("updatedInput"), dict):
            self.updated_input = specific["updatedInput"]
        if not self.permission and settings.table(specific, "decision").get("behavior") in ("allow", "deny"):
            self.permission = specific["decision"]
            self.decision, self.reason = self.permission["behavior"], str(self.permission.get("message", ""))


class ClaudeHookEvent:
    """One occurrence of an event. `subject` is what the matchers are tried on, and `payload` is each hook's input."""

    def __init__(self, app: ClaudeApp, subject: str | None, payload: Json, wait: Wait) -> None:
        self.app, self.subject, self.payload, self.wait = app, subject, payload, wait
        self.event: str = payload["hook_event_name"]
        self.results = HookResults()

    def run(self, session: AgentSession) -> HookResults:
        event, results, client = self.event, self.results, self.app.client
        name = f"{event}:{self.subject}" if self.subject else event
        shown = event == "SessionStart" or ("--include-hook-events" in self.app.arguments and event != "SessionEnd")
        about = {"hook_name": name, "hook_event": event}
        started = [(hook, {"hook_id": client.ids.uuid4(), **about} if shown else {}) for hook in self._commands()]
        for _, notice in started if shown else ():
            client.notify("hook_started", **notice)
        outputs = [self._run_command(hook, notice) for hook, notice in started]
        outputs += [self._call_back(id, seconds) for id, seconds in self._callbacks()]
        for output in outputs:
            results.add_output(output)
            if isinstance(output.get("systemMessage"), str) and event != "SessionEnd":
                client.notify("informational", content=f"{name} says: {output['systemMessage']}", level="notice")
        if outputs:
            blocked = results.stop_reason is not None or (results.blocks and event not in GUARD_EVENTS)
            session.record_hook(event, "block" if blocked else results.decision or "none", results.reason)
        return results

    def _commands(self) -> list[Json]:
        """The command hooks that apply, without duplicates. A hook's `if` is a rule that the call has to match."""
        unique, tool = {}, self.payload.get("tool_name")
        for hook in hooks.configured(self.app.hooks.get(self.event), self.subject):
            if not hook.get("if") or (tool and rules.matches(self.app, [hook["if"]], tool, self.payload["tool_input"])):
                unique[hook.get("shell", "bash"), hook["command"], repr(hook.get("args")), hook.get("if", "")] = hook
        return list(unique.values())

    def _run_command(self, hook: Json, notice: Json) -> Json:
        """Runs one command hook, and returns its JSON output. `notice` is empty unless the client is shown it."""
        root, cwd, client = self.app.workspace.root, self.app.workspace.cwd, self.app.client
        label = " ".join([hook["command"], *hook.get("args", ())])
        try:
            argv = _command_line(hook, label, root, cwd)
            ran = hooks.run(hook, self.payload, cwd, self.wait, {"CLAUDE_PROJECT_DIR": root}, argv)
        except HookStartError as error:
            argv, ran = [], hooks.HookRun(1, "", str(error))
        timed_out, failed = ran.status is None, ran.status not in (0, hooks.BLOCKING_STATUS)
        if notice:
            status, outcome = (1, "cancelled") if timed_out else (ran.status, "error" if ran.status else "success")
            streams = {"output": ran.stdout + ran.stderr, "stdout": ran.stdout, "stderr": ran.stderr}
            client.notify("hook_response", **notice, **streams, exit_code=status, outcome=outcome)
        if ran.status == hooks.BLOCKING_STATUS:
            self.results.block(ran.stderr.strip(), f"[{label}]: {ran.stderr or 'No stderr output'}")
        elif failed and hook.get("onFailure") == "block" and self.event not in ("Stop", "SubagentStop"):
            why = f'{"timed out" if timed_out else "failed"}; blocking because onFailure is "block"\n{ran.stderr}'
            self.results.block(why.strip(), f"[{label}]: {why.strip()}")
        elif self.event == "PreToolUse" and (timed_out or not argv or ran.status in NOT_EXECUTED):
            problem = "didn't answer in time" if timed_out else "gave no usable answer"
            about = {"hook_event": self.event, "tool_use_id": self.payload["tool_use_id"], "timed_out": timed_out}
            text = f"A hook {problem}, so it didn't check this action."
            client.notify("informational", content=text, level="warning", tag="hook_no_verdict", hook_no_verdict=about)
        self.results.failed |= failed
        return ran.output

    def _callbacks(self) -> list[tuple[str, float]]:
        """The id and the timeout of each callback that applies."""
        groups = settings.objects(self.app.callbacks.get(self.event)) if self.event != "SessionEnd" else []
        groups = [group for group in groups if hooks.matches(group.get("matcher"), self.subject)]
        return [(id, hooks.timeout(group)) for group in groups for id in settings.texts(group.get("hookCallbackIds"))]

    def _call_back(self, id: str, seconds: float) -> Json:
        client = self.app.client
        subject = self.payload.get("tool_use_id") or client.ids.uuid4()
        request = {"subtype": "hook_callback", "callback_id": id, "input": self.payload, "tool_use_id": subject}
        envelope = {"flush": True} if self.event == "PreToolUse" else {}
        response = client.ask(request, self.wait, seconds, **envelope) or {}
        if response.get("subtype") == "error":
            client.wire.error(f"Error in hook callback {id}: {response.get('error')}\n")
            notice = f"{self.event}: Hook callback {id} failed. Its answer was treated as empty."
            client.notify("informational", content=notice, level="warning", tag="hook_callback_failed")
        return settings.table(response, "response")


def _command_line(hook: Json, label: str, root: str, cwd: str) -> list[str]:
    """The program and arguments of a hook. With `args`, even an empty list, no shell is involved."""
    for name in ("${CLAUDE_PLUGIN_ROOT}", "${CLAUDE_PLUGIN_DATA}"):
        if name in label:
            why = f"Hook command references {name} but the hook is not associated with a plugin. Command: {label}"
            raise HookStartError(f"Failed to run: {why}")
    if "args" in hook:
        argv = [word.replace("${CLAUDE_PROJECT_DIR}", root) for word in (hook["command"], *hook["args"])]
        program, path = argv[0], os.path.join(cwd, argv[0])
        if "\0" not in label and shutil.which(path if "/" in program else program):
            return argv
        why = f'Executable not found in $PATH: "{program}"'
        if "/" in program:
            code = "EACCES: permission denied" if os.path.exists(path) else "ENOENT: no such file or directory"
            why = f"{code}, posix_spawn '{program}'"
        raise HookStartError(f"Error occurred while executing hook command: {why}")
    if hook.get("shell") != "powershell":
        return ["/bin/sh", "-c", label]
    if powershell := shutil.which("pwsh") or shutil.which("powershell"):
        script = label + "\n; if (-not $?) { if ($LASTEXITCODE -eq 2) { exit 2 } }"
        return [powershell, "-NoProfile", "-NonInteractive", "-ExecutionPolicy", "Bypass", "-Command", script]
    raise HookStartError(f"Failed to run: Hook \"{label}\" has shell: 'powershell' but no PowerShell executable")
