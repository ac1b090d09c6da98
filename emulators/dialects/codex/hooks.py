"""codex's command hooks. It runs only those it trusts, so these are loaded when a client waives that check."""

from __future__ import annotations

import os

from emulators import files, jsontext
from emulators.dialects.codex import records, settings
from emulators.dialects.codex.tools.base import refused
from emulators.engine.events import Prompt, Stop
from emulators.runtime import waiting
from emulators.toolkit import hooks
from emulators.toolkit.config import git_root

TYPE_CHECKING = False
if TYPE_CHECKING:
    from emulators.dialects.codex.session import CodexSession
    from emulators.dialects.codex.tools.base import Tool
    from emulators.engine.events import Outcome, Turn
    from emulators.types import HookDecision, Json

#: In the order that codex numbers their hooks.
EVENTS = (
    *("PreToolUse", "PermissionRequest", "PostToolUse", "PreCompact", "PostCompact", "SessionStart", "SessionEnd"),
    *("UserPromptSubmit", "SubagentStart", "SubagentStop", "Stop"),
)
STARTS = ("SessionStart", "SubagentStart")
STOPS = ("Stop", "SubagentStop")
#: The events whose hooks may print plain text, as context for the model.
TAKE_TEXT = (*STARTS, "UserPromptSubmit")


class Hook:
    def __init__(self, event: str, matcher: object, handler: Json, path: str, source: str, order: int) -> None:
        self.event = event
        self.matcher = matcher
        self.handler = handler
        self.path = path
        self.source = source
        self.order = order


class Verdict:
    """What a hook's run comes to. `status` is "completed", "blocked", "stopped" or "failed"."""

    def __init__(self, id: str, event: str, run: hooks.HookRun) -> None:
        self.id = id
        self.status = "completed"
        self.reason = ""
        self.entries: list[Json] = []
        own = run.said.get("hookSpecificOutput")
        self.own: Json = own if isinstance(own, dict) else {}
        decision = self.own.get("decision")
        #: A PermissionRequest hook's answer.
        self.decision: Json = decision if isinstance(decision, dict) else {}
        self._note("warning", run.said.get("systemMessage"))
        plain = run.stdout.strip() if run.status == 0 and not run.stdout.lstrip().startswith("{") else ""
        self._note("context", self.own.get("additionalContext") or (event in TAKE_TEXT and plain))
        self._judge(event, run, plain)

    def _judge(self, event: str, run: hooks.HookRun, plain: str) -> None:
        said = run.said
        if run.status == hooks.BLOCKING_STATUS and event not in STARTS and run.stderr.strip():
            self._end("blocked", "feedback", run.stderr.strip())
        elif run.status != 0:
            self._end(
                "failed", "error", "hook timed out" if run.status is None else f"hook exited with code {run.status}"
            )
        elif plain and event in STOPS:
            self._end("failed", "error", "hook returned invalid stop hook JSON output")
        elif said.get("continue") is False and event not in ("PreToolUse", "PermissionRequest"):
            self._end("stopped", "stop", said.get("stopReason"))
        elif self.own.get("permissionDecision") == "deny":
            self._end("blocked", "feedback", self.own.get("permissionDecisionReason"))
        elif self.decision.get("behavior") == "deny":
            self._end("blocked", "feedback", self.decision.get("message") or "PermissionRequest hook denied approval")
        elif said.get("decision") == "block":
            self._end("blocked", "feedback", said.get("reason"))

    def _end(self, status: str, kind: str, reason: object) -> None:
        if status == "blocked" and not (isinstance(reason, str) and reason.strip()):
            status, kind, reason = "failed", "error", "hook blocked without a non-empty reason"
        self.status, self.reason = status, reason if isinstance(reason, str) else ""
        self._note(kind, reason)

    def _note(self, kind: str, text: object) -> None:
        if text and isinstance(text, str):
            self.entries.append({"kind": kind, "text": text})


def load(session: CodexSession) -> Hooks | None:
    config, home, found = session.config, session.client.home, list[Hook]()
    if not settings.feature(config, "hooks"):
        return None
    tables = [(*_read(session, home), "user"), (os.path.join(home, "config.toml"), config.get("hooks", {}), "user")]
    local = os.path.join(git_root(session.cwd) or session.cwd, ".codex")
    if settings.trusted(config, session.cwd) and local != home:
        tables.append((*_read(session, local), "project"))
    for path, table, source in tables:
        for event in EVENTS:
            for group in table[event] if isinstance(table.get(event), list) else ():
                for handler in hooks.configured([group]):
                    found.append(Hook(event, group.get("matcher"), handler, path, source, len(found)))
    return Hooks(found) if found else None


def _read(session: CodexSession, folder: str) -> tuple[str, Json]:
    path = os.path.join(folder, "hooks.json")
    try:
        return path, jsontext.loads(files.read(path))["hooks"] | {}
    except OSError:
        pass
    except (ValueError, KeyError, TypeError) as error:
        session.warn(f"failed to parse hooks config {path}: {error}")
    return path, {}


class Hooks:
    """A thread shares them with its subagents."""

    def __init__(self, found: list[Hook]) -> None:
        self._hooks = found
        self._started: set[str] = set()
        #: The threads whose turn goes on because a hook has blocked its stop.
        self._held: set[str] = set()

    def on_turn_start(self, session: CodexSession) -> None:
        self._held.discard(session.id)
        if session.id not in self._started:
            self._started.add(session.id)
            if session.parent:
                self._fire(session, "SubagentStart", {}, ("default",))
            elif stop := _first(
                self._fire(session, "SessionStart", {"source": session.origin}, (session.origin,)), "stopped"
            ):
                raise Stop(stop.reason)

    def on_prompt(self, session: CodexSession, prompt: Prompt) -> None:
        if stop := _first(self._fire(session, "UserPromptSubmit", {"prompt": prompt.text}), "blocked", "stopped"):
            raise Stop(stop.reason)

    def before_tool(self, session: CodexSession, tool: Tool) -> Outcome | None:
        verdicts = self._about_tool(session, "PreToolUse", tool, tool_use_id=tool.call.id)
        if block := _first(verdicts, "blocked"):
            what = "Command" if tool.hook_names[0] in ("Bash", "apply_patch") else "Tool call"
            return refused(f"{what} blocked by PreToolUse hook: {block.reason}")
        allowing = (one.own for one in verdicts[::-1] if one.own.get("permissionDecision") == "allow")
        given = next((own["updatedInput"] for own in allowing if isinstance(own.get("updatedInput"), dict)), None)
        return None if given is None else tool.rewrite(given)

    def on_permission(self, session: CodexSession, tool: Tool) -> Outcome | bool:
        verdicts = self._about_tool(session, "PermissionRequest", tool)
        if block := _first(verdicts, "blocked"):
            return refused(block.reason)
        return any(one.decision.get("behavior") == "allow" for one in verdicts)

    def after_tool(self, session: CodexSession, tool: Tool, outcome: Outcome) -> None:
        self._about_tool(
            session, "PostToolUse", tool, tool_response=tool.hook_response(outcome), tool_use_id=tool.call.id
        )

    def on_stop(self, session: CodexSession, turn: Turn) -> Prompt | None:
        fields: Json = {"stop_hook_active": session.id in self._held}
        fields["last_assistant_message"] = turn.messages[-1].text or None
        if parent := session.parent:
            fields |= {"transcript_path": parent.store.path, "agent_transcript_path": session.store.path}
        verdicts = self._fire(session, "SubagentStop" if parent else "Stop", fields)
        fragments = [{"text": one.reason, "hookRunId": one.id} for one in verdicts if one.status == "blocked"]
        if not fragments or _first(verdicts, "stopped"):
            return None
        self._held.add(session.id)
        return Prompt("\n".join(one["text"] for one in fragments), "feedback", {"fragments": fragments})

    def on_close(self, session: CodexSession) -> None:
        """Nobody is told of these runs, and no interrupt ends them."""
        payload = _payload(session, "SessionEnd")
        for hook in self._matching("SessionEnd", ("other",)):
            kept = {key: payload[key] for key in ("session_id", "transcript_path", "cwd", "hook_event_name")}
            hooks.run({"timeout": 3} | hook.handler, kept | {"reason": "other"}, session.cwd, waiting.wait)

    def _matching(self, event: str, names: tuple[str | None, ...]) -> list[Hook]:
        return [one for one in self._hooks if one.event == event and any(hooks.matches(one.matcher, n) for n in names)]

    def _about_tool(self, session: CodexSession, event: str, tool: Tool, **more: object) -> list[Verdict]:
        fields = {"tool_name": tool.hook_names[0], **tool.hook_fields(event), **more}
        return self._fire(session, event, fields, tool.hook_names, f":{tool.call.id}")

    def _fire(
        self, session: CodexSession, event: str, fields: Json, names: tuple[str | None, ...] = (None,), suffix: str = ""
    ) -> list[Verdict]:
        """Shows every hook as started, then runs them in order."""
        runs = [(hook, _shown(hook, suffix, session.ids.now() // 1000)) for hook in self._matching(event, names)]
        if runs:
            session.store.flush()  # a hook may read the transcript
        for _, shown in runs:
            session.tell("hook/started", run=shown)
        verdicts = []
        for hook, shown in runs:
            began = session.ids.now()
            run = hooks.run(hook.handler, _payload(session, event) | fields, session.cwd, session.wait)
            verdict, now = Verdict(shown["id"], event, run), session.ids.now()
            verdicts.append(verdict)
            session.record_hook(event, _decision(event, verdict), verdict.reason)
            shown |= {"status": verdict.status, "completedAt": now // 1000, "durationMs": now - began}
            session.tell("hook/completed", run=shown | {"entries": verdict.entries})
        return verdicts


def _first(verdicts: list[Verdict], *statuses: str) -> Verdict | None:
    return next((verdict for verdict in verdicts if verdict.status in statuses), None)


def _decision(event: str, verdict: Verdict) -> HookDecision:
    """In the journal's words."""
    if verdict.status in ("blocked", "stopped"):
        return "deny" if event in ("PreToolUse", "PermissionRequest") else "block"
    return "allow" if "allow" in (verdict.decision.get("behavior"), verdict.own.get("permissionDecision")) else "none"


def _payload(session: CodexSession, event: str) -> Json:
    return {
        "session_id": session.root_id,
        **({} if event == "SessionStart" else {"turn_id": session.shown_turn["id"]}),
        **({"agent_id": session.id, "agent_type": "default"} if session.parent else {}),
        "transcript_path": session.store.path,
        "cwd": session.cwd,
        "hook_event_name": event,
        "model": session.model,
        "permission_mode": "bypassPermissions" if session.policy.approval == "never" else "default",
    }


def _shown(hook: Hook, suffix: str, now: int) -> Json:
    name, message = hook.event[0].lower() + hook.event[1:], hook.handler.get("statusMessage")
    return {
        "id": f"{records.snake(name).replace('_', '-')}:{hook.order}:{hook.path}{suffix}",
        "eventName": name,
        "handlerType": "command",
        "executionMode": "sync",
        "scope": "thread" if hook.event in STARTS else "turn",
        "sourcePath": hook.path,
        "source": hook.source,
        "displayOrder": hook.order,
        "status": "running",
        "statusMessage": message if isinstance(message, str) else None,
        "startedAt": now,
        "completedAt": None,
        "durationMs": None,
        "entries": [],
    }
