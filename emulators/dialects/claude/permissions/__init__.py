"""The way of a call to its tool: validation, PreToolUse hooks, the rules, and then whoever can be asked."""

from __future__ import annotations

from emulators.dialects.claude import outcomes, tools
from emulators.dialects.claude.permissions import rules
from emulators.dialects.claude.permissions.verdicts import Verdict, not_granted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from emulators.dialects.claude.speaker import Speaker
    from emulators.engine.events import Call, Outcome
    from emulators.types import Json

BY_RULE: Json = {"refused_by": "rule", "denial_words": {"only_names_call": True}}
PERSONAL = {"user": "user_permanent", "local": "user_permanent", "session": "user_temporary"}
DONT_ASK: Json = {"refused_by": "dont_ask", "denial_words": {"advice": ""}}


def permit(session: Speaker, call: Call) -> Outcome | None:
    app, given = session.app, call.input
    if problem := tools.malformed(session, call):
        return problem
    if call.name in rules.ON_PATHS and rules.matches(app, app.rules["deny"], call.name, call.input):
        denied = outcomes.invalid("File is in a directory that is denied by your permission settings.", **BY_RULE)
        return refuse(session, call, denied, _owner(session, call, "deny"), "rule")
    if problem := tools.impossible(session, call):
        return problem
    said = session.hook("PreToolUse", call.name, tool_name=call.name, tool_input=call.input, tool_use_id=call.id)
    if said and said.blocks:
        lead = f"PreToolUse:{call.name} hook error: "
        outcome = outcomes.error(lead + said.blocks[0], non_execution_kind="permission-rule", refused_by="hook")
        refuse(session, call, outcome, "hook", "hook")
        stand_in = {} if said.reason else {"stand_in": said.blocks[0].rpartition("]: ")[2]}
        session.allowance["permission_decision"]["hook_framing"] = {"lead": lead, **stand_in}
        return outcome
    if said and said.updated_input is not None:
        call.input = said.updated_input
        if problem := tools.malformed(session, call):
            return problem
    verdict = rules.binding(app, call)
    if said:
        session.halted |= said.halt is not None
        if said.decision and not verdict:
            why = said.reason or not_granted(f"use {call.name}")
            verdict = Verdict(said.decision, "hook", why, decision_reason=why)
    refusal = _settle(session, call, verdict or rules.judge(app, call))
    if refusal is None and call.input != given and call.name not in rules.INTERACTIVE:
        session.allowance["input_changed"] = True
        return tools.malformed(session, call)
    return refusal


def accept(session: Speaker, source: str, kind: str | None = None) -> None:
    session.allowance = _decision("accept", source, kind)


def refuse(session: Speaker, call: Call, outcome: Outcome, source: str, kind: str | None = None) -> Outcome:
    session.allowance = _decision("reject", source, kind)
    session.ledger.round.denied.append(call)
    return outcomes.refused(outcome)


def deny(session: Speaker, call: Call, verdict: Verdict, meta: Json, source: str = "config") -> Outcome:
    """Refuses a call that the client has had no say in, and tells the client so."""
    why = {"decision_reason_type": verdict.kind, "decision_reason": verdict.details.get("decision_reason")}
    why["agent_id"] = session.agent.get("agent_id")
    told = {key: value for key, value in why.items() if value}
    session.notify("permission_denied", tool_name=call.name, tool_use_id=call.id, **told, message=verdict.message)
    unasked = verdict.behavior == "ask"
    kind = "user-rejected" if unasked else "permission-rule"
    outcome = outcomes.error(verdict.message, non_execution_kind=kind, **meta)
    return refuse(session, call, outcome, source, None if unasked else verdict.kind)


def _settle(session: Speaker, call: Call, verdict: Verdict) -> Outcome | None:
    if verdict.behavior == "allow":
        source = _owner(session, call, "allow") if verdict.kind == "rule" else "config"
        accept(session, "hook" if verdict.kind == "hook" else source, verdict.kind)
        return None
    if verdict.behavior == "deny":
        return deny(session, call, verdict, BY_RULE)
    if session.app.mode == "dontAsk":
        why = f"Permission to use {call.name} has been denied because Claude Code is running in don't ask mode."
        return deny(session, call, Verdict("deny", "mode", why), DONT_ASK)
    if session.app.arguments.get("--permission-prompts") == "none":
        why = "no approval surface in this session; permission request denied automatically"
        verdict = Verdict("deny", "asyncAgent", "Permission for this tool use was denied.", decision_reason=why)
        return deny(session, call, verdict, {"denial_words": DONT_ASK["denial_words"]})
    from emulators.dialects.claude.permissions import asking

    return asking.ask(session, call, verdict)


def _owner(session: Speaker, call: Call, behavior: str) -> str:
    """A rule of the person's own counts as their decision."""
    app = session.app
    found = (rule for rule in app.rules[behavior] if rules.matches(app, [rule], call.name, call.input))
    source = app.rule_sources.get(next(found, ""), "")
    return "config" if source not in PERSONAL else PERSONAL[source] if behavior == "allow" else "user_reject"


def _decision(decision: str, source: str, kind: str | None) -> Json:
    return {"permission_decision": {"decision": decision, "source": source} | ({"reason_type": kind} if kind else {})}
