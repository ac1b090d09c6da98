"""The tools for a structured answer, and for entering and leaving plan mode."""

from __future__ import annotations

from emulators import jsontext
from emulators.dialects.claude import outcomes
from emulators.protocols import validation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from emulators.dialects.claude.speaker import Speaker
    from emulators.engine.events import Call, Outcome


def structured(session: Speaker, call: Call) -> Outcome:
    round = session.ledger.round
    if problems := validation.mismatches(call.input, session.schema or {}):
        round.misfits += 1
        return outcomes.error(f"Output does not match required schema: {', '.join(map(_misfit, problems))}")
    round.answer, text = call, "Structured output provided successfully"
    outcome = outcomes.success(text, text)
    outcome.final = True
    return outcome


def _misfit(problem: validation.Mismatch) -> str:
    more = {
        "additionalProperties": f" ('{problem.detail}' is not allowed)",
        "enum": f": {jsontext.dumps(problem.detail)}",
    }
    return f"{problem.pointer or 'root'}: {problem.message}{more.get(problem.keyword, '')}"


def enter_plan(session: Speaker, call: Call) -> Outcome:
    session.set_mode("plan")
    return outcomes.success("Entered plan mode.", {"message": "Entered plan mode."}, for_claude=[])


def exit_plan(session: Speaker, call: Call) -> Outcome:
    if session.app.mode == "plan":
        session.set_mode("default")
    result = {"plan": call.input.get("plan"), "isAgent": False, "filePath": f"{session.app.home}/plans/plan.md"}
    return outcomes.success("User has approved exiting plan mode. You can now proceed.", result)
