"""Asks for leave to make a call: the PermissionRequest hooks, and the client or its MCP tool."""

from __future__ import annotations

import json

from emulators import jsontext
from emulators.dialects.claude import hooks, outcomes, settings
from emulators.dialects.claude.app import MODES
from emulators.dialects.claude.permissions import accept, deny, refuse, rules
from emulators.dialects.claude.permissions.verdicts import Verdict
from emulators.errors import Refusal
from emulators.runtime import waiting
from emulators.toolkit import edits

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from emulators.dialects.claude.speaker import Speaker
    from emulators.engine.events import Call, Outcome
    from emulators.runtime.waiting import Wait
    from emulators.types import Json

FAILED = "Tool permission request failed"
INVALID = (
    "returned an invalid permission result. "
    "Expected {behavior: 'allow', updatedInput?: object} or {behavior: 'deny', message: string}."
)
FILES = {"userSettings": "user", "projectSettings": "project", "localSettings": "local"}


def ask(session: Speaker, call: Call, verdict: Verdict) -> Outcome | None:
    asker = session.app.asker
    if asker == "stdio":
        return _ask_client(session, call, verdict)
    if answer := _ask_hooks(session, call, verdict, session.wait) if verdict.kind != "hook" else {}:
        return _obey_hook(session, call, answer)
    return _ask_tool(session, call, asker) if asker else deny(session, call, verdict, {})


def _ask_hooks(session: Speaker, call: Call, verdict: Verdict, wait: Wait) -> Json:
    fields = {"tool_name": call.name, "tool_input": call.input}
    if suggested := verdict.details.get("permission_suggestions"):
        # Beside a blocked path, the rule for the command is the client's alone.
        fields["permission_suggestions"] = suggested[1:] if "blocked_path" in verdict.details else suggested
    return hooks.fire(session, "PermissionRequest", call.name, fields, wait).permission


def _ask_client(session: Speaker, call: Call, verdict: Verdict) -> Outcome | None:
    """The hooks run meanwhile, and whoever answers first is obeyed."""
    from_hook: Json = {}
    over = False

    def run_hooks() -> None:
        try:
            from_hook.update(_ask_hooks(session, call, verdict, waiting.interruptible(lambda: over, session.wait)))
        except waiting.Interrupted:
            return
        waiting.wake()

    def race(until: Callable[[], object], timeout: float | None = None) -> bool:
        waiting.spawn(run_hooks)
        return session.wait(lambda: from_hook or until(), timeout)

    session.show_state("requires_action")
    try:
        response = session.client.ask(_request(session, call, verdict), race)
    except waiting.Interrupted:
        session.ledger.round.denied.append(call)
        raise
    finally:
        over = True
        waiting.wake()
        session.show_state("running")
    if response is None and from_hook:
        return _obey_hook(session, call, from_hook)
    if response is None:
        return _fail(session, call, f"{FAILED}: AbortError: Tool permission stream closed before response received")
    if response.get("subtype") == "error":
        return _fail(session, call, f"{FAILED}: Error: {response.get('error')}")
    return _obey(session, call, settings.table(response, "response"), "The canUseTool callback")


def _request(session: Speaker, call: Call, verdict: Verdict) -> Json:
    app = session.app
    request = {
        "subtype": "can_use_tool",
        "tool_name": call.name,
        "display_name": call.name,
        **(app.servers.introduce(call.name) if app.servers else {}),
        "input": call.input,
        "description": rules.description(app, call),
        **verdict.details,
        "decision_reason_type": verdict.kind,
        "tool_use_id": call.id,
        "agent_id": session.agent.get("agent_id"),
    }
    return {key: value for key, value in request.items() if value is not None}


def _ask_tool(session: Speaker, call: Call, name: str) -> Outcome | None:
    servers = session.app.servers
    if not servers or name not in servers.tools():
        known = ", ".join(servers.tools()) if servers else ""
        why = f"Error: MCP tool {name} (passed via --permission-prompt-tool) not found. Available MCP tools:"
        raise Refusal(f"{why} {known or 'none'}")
    question = {"tool_name": call.name, "input": call.input, "tool_use_id": call.id}
    outcome = servers.call(name, question, call.id, session.wait)
    if outcome.failed:
        why = f"Error calling tool ({call.name}): {outcome.output}"
        return outcomes.refused(outcomes.invalid(why, why))
    try:
        answer = jsontext.loads(outcome.output)
    except ValueError:
        answer = {}
    return _obey(session, call, answer if isinstance(answer, dict) else {}, "The permission prompt tool")


def _obey(session: Speaker, call: Call, answer: Json, who: str) -> Outcome | None:
    if answer.get("behavior") == "allow" and isinstance(answer.get("updatedInput", {}), dict):
        session.record_hook("can_use_tool", "allow")
        _allow(session, call, answer)
        accept(session, "user_temporary")
        return None
    if answer.get("behavior") != "deny" or not isinstance(answer.get("message"), str):
        session.process.violation(f"{who} {INVALID}")
        return _fail(session, call, f"{who} {INVALID}")
    session.record_hook("can_use_tool", "deny", answer["message"])
    if answer.get("interrupt"):
        return _interrupt(session, call)
    return refuse(session, call, outcomes.error(answer["message"], non_execution_kind="permission-rule"), "user_reject")


def _obey_hook(session: Speaker, call: Call, answer: Json) -> Outcome | None:
    if answer["behavior"] == "allow":
        _allow(session, call, answer)
        accept(session, "hook", "hook")
        return None
    if answer.get("interrupt"):
        return _interrupt(session, call)
    why = str(answer.get("message") or "Permission denied by PermissionRequest hook")
    return deny(session, call, Verdict("deny", "hook", why, decision_reason=why), {"refused_by": "hook"}, "hook")


def _interrupt(session: Speaker, call: Call) -> Outcome:
    session.ledger.round.denied.append(call)
    session.root.interrupt()
    return outcomes.rejected()


def _fail(session: Speaker, call: Call, why: str) -> Outcome:
    return refuse(session, call, outcomes.error(why, non_execution_kind="permission-rule"), "config", "other")


def _allow(session: Speaker, call: Call, answer: Json) -> None:
    call.input = settings.table(answer, "updatedInput") or call.input
    updates = answer.get("updatedPermissions")
    for update in updates if isinstance(updates, list) else ():
        if isinstance(update, dict):
            _update(session, update)


def _update(session: Speaker, update: Json) -> None:
    """Takes up a suggestion that the answer came with."""
    app = session.app
    match update:
        case {"type": "setMode", "mode": mode} if mode in MODES and (mode != "bypassPermissions" or app.may_bypass):
            session.set_mode(mode)
        case {"type": "addDirectories"}:
            app.add_directories(settings.texts(update.get("directories")))
        case {"type": "addRules", "behavior": "allow" | "deny" | "ask" as behavior, "rules": list(listed)}:
            added = [
                f"{rule.get('toolName')}({rule['ruleContent']})"
                if rule.get("ruleContent")
                else str(rule.get("toolName"))
                for rule in listed
                if isinstance(rule, dict)
            ]
            more, source = {"permissions": {behavior: added}}, FILES.get(str(update.get("destination")))
            app.adopt(more, source or "session")
            if source:
                _save(settings.path_of(source, app.home, app.cwd), more)


def _save(path: str, more: Json) -> None:
    if (kept := settings.read(path)) is not None:
        try:
            edits.write(path, json.dumps(settings.merged(kept, more), indent=2) + "\n")
        except OSError:
            pass  # the rule still holds for this process
