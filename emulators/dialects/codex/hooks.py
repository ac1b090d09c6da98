"""codex's command hooks. They are loaded only when a client bypasses the check that they are trusted."""

import os

from emulators import jsontext
from emulators.dialects.codex import frames
from emulators.dialects.codex.thread import CodexThread
from emulators.engine.events import Prompt, StopTurn
from emulators.engine.session import AgentSession
from emulators.hints import HookDecision, Json
from emulators.runtime import waiting
from emulators.toolkit import hooks
from emulators.toolkit.config import read_text

#: In the order that codex numbers their hooks.
EVENTS = (
    *("PreToolUse", "PermissionRequest", "PostToolUse", "PreCompact", "PostCompact", "SessionStart", "SessionEnd"),
    *("UserPromptSubmit", "SubagentStart", "SubagentStop", "Stop"),
)
PERMISSIONS = ("PreToolUse", "PermissionRequest")
STARTS = ("SessionStart", "SubagentStart")
STOPS = ("Stop", "SubagentStop")
#: The events whose hooks may print plain text, as context for the model.
TAKE_TEXT = (*STARTS, "UserPromptSubmit")


class CodexHook:
    """One configured handler. It comes from the file at `path`, at the `source` level of the settings."""

    def __init__(self, event: str, matcher: object, handler: Json, path: str, source: str, order: int) -> None:
        self.event, self.matcher, self.handler = event, matcher, handler
        name, message = event[0].lower() + event[1:], handler.get("statusMessage")
        self._fields: Json = {
            "id": f"{frames.snake(name).replace('_', '-')}:{order}:{path}",
            "eventName": name,
            "handlerType": "command",
            "executionMode": "sync",
            "scope": "thread" if event in STARTS else "turn",
            "sourcePath": path,
            "source": source,
            "displayOrder": order,
            "status": "running",
            "statusMessage": message if isinstance(message, str) else None,
        }

    def new_run(self, id_suffix: str, now: int) -> Json:
        """A run that is starting, as the app server shows it."""
        times = {"startedAt": now // 1000, "completedAt": None, "durationMs": None}
        return self._fields | {"id": self._fields["id"] + id_suffix, **times, "entries": []}


class CodexHookResult:
    """How codex reads a hook's run. `status` is "completed", "blocked", "stopped" or "failed"."""

    def __init__(self, id: str, event: str, run: hooks.HookRun) -> None:
        self.id = id
        self.status = "completed"
        self.reason = ""
        self.entries: list[Json] = []
        specific = run.output.get("hookSpecificOutput")
        self.specific: Json = specific if isinstance(specific, dict) else {}
        decision = self.specific.get("decision")
        #: A PermissionRequest hook's answer.
        self.decision: Json = decision if isinstance(decision, dict) else {}
        self._add_entry("warning", run.output.get("systemMessage"))
        plain = run.stdout.strip() if run.status == 0 and not run.stdout.lstrip().startswith("{") else ""
        self._add_entry("context", self.specific.get("additionalContext") or (event in TAKE_TEXT and plain))
        if run.status == hooks.BLOCKING_STATUS and event not in STARTS and run.stderr.strip():
            self._end("blocked", run.stderr.strip())
        elif run.status != 0:
            self._end("failed", "hook timed out" if run.status is None else f"hook exited with code {run.status}")
        elif plain and event in STOPS:
            self._end("failed", "hook returned invalid stop hook JSON output")
        elif run.output.get("continue") is False and event not in PERMISSIONS:
            self._end("stopped", run.output.get("stopReason"))
        elif self.specific.get("permissionDecision") == "deny":
            self._end("blocked", self.specific.get("permissionDecisionReason"))
        elif self.decision.get("behavior") == "deny":
            self._end("blocked", self.decision.get("message") or "PermissionRequest hook denied approval")
        elif run.output.get("decision") == "block":
            self._end("blocked", run.output.get("reason"))

    def _end(self, status: str, reason: object) -> None:
        if status == "blocked" and not (isinstance(reason, str) and reason.strip()):
            status, reason = "failed", "hook blocked without a non-empty reason"
        self.status, self.reason = status, reason if isinstance(reason, str) else ""
        self._add_entry({"blocked": "feedback", "stopped": "stop", "failed": "error"}[status], reason)

    def _add_entry(self, kind: str, text: object) -> None:
        if text and isinstance(text, str):
            self.entries.append({"kind": kind, "text": text})


def load(thread: CodexThread) -> list[CodexHook]:
    """Reads the hooks of the user, and those of the project if it is trusted."""
    config, home = thread.settings.config, thread.client.settings.home
    found: list[CodexHook] = []
    tables = [(*_read(thread, home), "user"), (os.path.join(home, "config.toml"), config.get("hooks", {}), "user")]
    tables += [(*_read(thread, folder), "project") for folder in config.project_folders]
    for path, table, source in tables:
        for event in EVENTS:
            for group in table[event] if isinstance(table.get(event), list) else ():
                for handler in hooks.configured([group]):
                    found.append(CodexHook(event, group.get("matcher"), handler, path, source, len(found)))
    return found


def _read(thread: CodexThread, folder: str) -> tuple[str, Json]:
    text = read_text(path := os.path.join(folder, "hooks.json"))
    try:
        return path, {} if text is None else jsontext.loads(text)["hooks"] | {}  # `|` fails on all but an object
    except (ValueError, KeyError, TypeError) as error:
        thread.warn(f"failed to parse hooks config {path}: {error}")
        return path, {}


class CodexHooks:
    """Runs the hooks of one thread."""

    def __init__(self, session: AgentSession, thread: CodexThread, configured: list[CodexHook]) -> None:
        self._session = session
        self._thread = thread
        self.configured = configured
        self._started = False
        #: Whether this turn goes on because a hook has blocked its stop.
        self._stop_blocked = False

    def on_turn_start(self) -> None:
        self._stop_blocked = False
        if self._started:
            return
        self._started, origin = True, self._thread.origin
        if self._thread.parent:
            self.run("SubagentStart", {}, ("default",))
        else:
            _stop_if(self.run("SessionStart", {"source": origin}, (origin,)), "stopped")

    def on_prompt(self, text: str) -> None:
        _stop_if(self.run("UserPromptSubmit", {"prompt": text}), "blocked", "stopped")

    def on_stop(self, last_message: str) -> Prompt | None:
        """Returns the hooks' feedback, if they block the stop."""
        fields: Json = {"stop_hook_active": self._stop_blocked, "last_assistant_message": last_message or None}
        if parent := self._thread.parent:
            fields |= {"transcript_path": parent.rollout.path, "agent_transcript_path": self._thread.rollout.path}
        results = self.run("SubagentStop" if parent else "Stop", fields)
        fragments = [{"text": one.reason, "hookRunId": one.id} for one in results if one.status == "blocked"]
        if not fragments or any(one.status == "stopped" for one in results):
            return None
        self._stop_blocked = True
        return Prompt("\n".join(one["text"] for one in fragments), "feedback", {"fragments": fragments})

    def on_close(self) -> None:
        """Runs the SessionEnd hooks. The client is not notified, and no interrupt ends them."""
        whole = _payload(self._thread, "SessionEnd")
        payload = {key: whole[key] for key in ("session_id", "transcript_path", "cwd", "hook_event_name")}
        for hook in self._matching("SessionEnd", ("other",)):
            hooks.run({"timeout": 3} | hook.handler, payload | {"reason": "other"}, payload["cwd"], waiting.wait)

    def run(
        self, event: str, fields: Json, names: tuple[str | None, ...] = (None,), id_suffix: str = ""
    ) -> list[CodexHookResult]:
        """Shows each hook whose matcher fits one of the `names` as started, then runs them in order."""
        session, thread, results = self._session, self._thread, []
        runs = [(hook, hook.new_run(id_suffix, thread.ids.now())) for hook in self._matching(event, names)]
        if runs:
            thread.rollout.flush()  # a hook may read the transcript
        for _, shown in runs:
            thread.notify_in_turn("hook/started", run=shown)
        for hook, shown in runs:
            began = thread.ids.now()
            run = hooks.run(hook.handler, _payload(thread, event) | fields, session.cwd, session.wait)
            result, now = CodexHookResult(shown["id"], event, run), thread.ids.now()
            results.append(result)
            session.record_hook(event, _journal_decision(event, result), result.reason)
            shown |= {"status": result.status, "completedAt": now // 1000, "durationMs": now - began}
            thread.notify_in_turn("hook/completed", run=shown | {"entries": result.entries})
        return results

    def _matching(self, event: str, names: tuple[str | None, ...]) -> list[CodexHook]:
        of_event = (hook for hook in self.configured if hook.event == event)
        return [hook for hook in of_event if any(hooks.matches(hook.matcher, name) for name in names)]


def _stop_if(results: list[CodexHookResult], *statuses: str) -> None:
    for result in results:
        if result.status in statuses:
            raise StopTurn(result.reason)


def _journal_decision(event: str, result: CodexHookResult) -> HookDecision:
    if result.status in ("blocked", "stopped"):
        return "deny" if event in PERMISSIONS else "block"
    answers = (result.decision.get("behavior"), result.specific.get("permissionDecision"))
    return "allow" if "allow" in answers else "none"


def _payload(thread: CodexThread, event: str) -> Json:
    return {
        "session_id": thread.root_id,
        **({} if event == "SessionStart" else {"turn_id": thread.turn["id"]}),
        **({"agent_id": thread.id, "agent_type": "default"} if thread.parent else {}),
        "transcript_path": thread.rollout.path,
        "cwd": thread.settings.cwd,
        "hook_event_name": event,
        "model": thread.settings.model,
        "permission_mode": "bypassPermissions" if thread.settings.policy.approval == "never" else "default",
    }
