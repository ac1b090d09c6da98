"""Hooks: the commands that settings name, and the callbacks that the client has registered."""

from __future__ import annotations

from emulators.dialects.claude import models, settings
from emulators.toolkit import hooks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from emulators.dialects.claude.speaker import Speaker
    from emulators.runtime.waiting import Wait
    from emulators.types import HookDecision, Json

TOOL_EVENTS = ("PreToolUse", "PermissionRequest", "PostToolUse", "PostToolUseFailure")
#: The events that are told the permission mode, and those that are told about the model.
WITH_MODE = (*TOOL_EVENTS, "UserPromptSubmit", "Stop", "SubagentStop")
WITH_MODEL = (*TOOL_EVENTS, "Stop", "SubagentStop", "StopFailure")
#: What several PreToolUse hooks say comes to the last of these that any of them says.
DECISIONS = (None, "allow", "ask", "deny")
TOO_SLOW = "A hook didn't answer in time, so it didn't check this action."
UNEXPLAINED = "No stderr output"


class Said:
    """What an event's hooks said, all told."""

    def __init__(self) -> None:
        #: Why each that blocked did, as the model is told.
        self.blocks: list[str] = []
        #: The reason for the decision, in the hook's own words.
        self.reason = ""
        self.decision: HookDecision | None = None
        self.updated_input: Json | None = None
        #: A PermissionRequest hook's answer, which has the form of the client's.
        self.permission: Json = {}
        #: The `stopReason` of one that said not to continue.
        self.halt: str | None = None
        #: Whether one ended with an error that blocks nothing.
        self.troubled = False

    @property
    def objects(self) -> bool:
        return bool(self.blocks) or self.halt is not None

    def block(self, reason: str, shown: str | None = None) -> None:
        self.blocks.append(reason if shown is None else shown)
        self.decision, self.reason = "deny", reason

    def hear(self, output: Json) -> None:
        specific = settings.table(output, "hookSpecificOutput")
        decision: Any = specific.get("permissionDecision") or output.get("decision")
        decision = "allow" if decision == "approve" else decision
        reason = str(specific.get("permissionDecisionReason") or output.get("reason") or "")
        if output.get("continue") is False:
            self.halt = self.reason = str(output.get("stopReason") or "")
        if decision in ("block", "deny"):
            self.block(reason or "Blocked by hook")
        elif decision in DECISIONS and DECISIONS.index(decision) > DECISIONS.index(self.decision):
            self.decision, self.reason = decision, reason
        if isinstance(specific.get("updatedInput"), dict):
            self.updated_input = specific["updatedInput"]
        if not self.permission and settings.table(specific, "decision").get("behavior") in ("allow", "deny"):
            self.permission = specific["decision"]
            self.decision, self.reason = self.permission["behavior"], str(self.permission.get("message", ""))


def fire(session: Speaker, event: str, subject: str | None, fields: Json, wait: Wait) -> Said:
    app, said = session.app, Said()
    payload = _payload(session, event) | fields
    name = f"{event}:{subject}" if subject else event
    commands = {hook["command"]: hook for hook in hooks.configured(app.hooks.get(event), subject)}
    commands = {command: hook for command, hook in commands.items() if _applies(session, hook, fields)}
    callbacks = list(_callbacks(app.callbacks.get(event), subject)) if event != "SessionEnd" else []
    shown = event == "SessionStart" or ("--include-hook-events" in app.arguments and event != "SessionEnd")
    notices = [{"hook_id": session.ids.uuid4(), "hook_name": name, "hook_event": event} for _ in commands]
    for notice in notices if shown else ():
        session.notify("hook_started", **notice)
    outputs = []
    for (command, hook), notice in zip(commands.items(), notices, strict=True):
        ran = hooks.run(hook, payload, app.shell_cwd, wait, {"CLAUDE_PROJECT_DIR": app.cwd})
        if shown:
            outcome = "cancelled" if ran.status is None else "error" if ran.status else "success"
            streams = {"output": ran.stdout + ran.stderr, "stdout": ran.stdout, "stderr": ran.stderr}
            status = 1 if ran.status is None else ran.status
            session.notify("hook_response", **notice, **streams, exit_code=status, outcome=outcome)
        if ran.status == hooks.BLOCKING_STATUS:
            said.block(ran.stderr.strip(), f"[{command}]: {ran.stderr or UNEXPLAINED}")
        said.troubled |= ran.status not in (0, hooks.BLOCKING_STATUS)
        if ran.status is None and event == "PreToolUse":
            about = {"hook_event": event, "tool_use_id": fields["tool_use_id"], "timed_out": True}
            session.notify(
                "informational", content=TOO_SLOW, level="warning", tag="hook_no_verdict", hook_no_verdict=about
            )
        outputs.append(ran.said)
    outputs += [_call_back(session, id, seconds, payload, wait) for id, seconds in callbacks]
    for output in outputs:
        said.hear(output)
        if isinstance(output.get("systemMessage"), str) and event != "SessionEnd":
            session.notify("informational", content=f"{name} says: {output['systemMessage']}", level="notice")
    if outputs:
        blocked = said.halt is not None or (said.blocks and event not in ("PreToolUse", "PermissionRequest"))
        session.record_hook(event, "block" if blocked else said.decision or "none", said.reason)
    return said


def _payload(session: Speaker, event: str) -> Json:
    app, root = session.app, session.root
    payload: Json = {"session_id": root.id, "transcript_path": root.store.path, "cwd": app.shell_cwd}
    if (prompt_id := session.ledger.round.prompt_id) and event != "SessionStart":
        payload["prompt_id"] = prompt_id
    if event in WITH_MODE:
        payload["permission_mode"] = app.mode
    if event in WITH_MODEL:
        if level := session.level():
            payload["effort"] = {"level": level}
        payload["model"] = session.model
        payload["context_window"] = {"context_window_size": models.traits(session.model).window}
    return payload | session.agent | {"hook_event_name": event}


def _applies(session: Speaker, hook: Json, fields: Json) -> bool:
    """A hook's `if` is a permission rule that the call must match."""
    if not isinstance(hook.get("if"), str):
        return True
    from emulators.dialects.claude.permissions.rules import matches

    return "tool_name" in fields and matches(session.app, [hook["if"]], fields["tool_name"], fields["tool_input"])


def _callbacks(groups: object, subject: str | None) -> Iterator[tuple[str, float]]:
    for group in groups if isinstance(groups, list) else ():
        if isinstance(group, dict) and hooks.matches(group.get("matcher"), subject):
            seconds = group["timeout"] if isinstance(group.get("timeout"), int | float) else hooks.DEFAULT_SECONDS
            yield from ((id, seconds) for id in settings.texts(group.get("hookCallbackIds")))


def _call_back(session: Speaker, id: str, seconds: float, payload: Json, wait: Wait) -> Json:
    event, subject = payload["hook_event_name"], payload.get("tool_use_id") or session.ids.uuid4()
    request = {"subtype": "hook_callback", "callback_id": id, "input": payload, "tool_use_id": subject}
    envelope = {"flush": True} if event == "PreToolUse" else {}
    response = session.client.ask(request, wait, seconds, envelope) or {}
    if response.get("subtype") == "error":
        session.wire.error(f"Error in hook callback {id}: {response.get('error')}\n")
        notice = f"{event}: Hook callback {id} failed. Its answer was treated as empty."
        session.notify("informational", content=notice, level="warning", tag="hook_callback_failed")
    return settings.table(response, "response")
