"""The EnterPlanMode and ExitPlanMode tools."""

from emulators.dialects.claude import plan_file
from emulators.dialects.claude.agent import ClaudeAgent
from emulators.dialects.claude.tools import outcomes
from emulators.engine.events import Call, ToolOutcome
from emulators.toolkit import edits


def enter(agent: ClaudeAgent, call: Call) -> ToolOutcome:
    agent.app.set_mode("plan")
    return outcomes.success("Entered plan mode.", {"message": "Entered plan mode."}, for_claude=["Entered plan mode."])


def check(agent: ClaudeAgent, call: Call) -> ToolOutcome | None:
    """Returns the error for an ExitPlanMode that the user is not asked about."""
    if agent.app.mode != "plan":
        return outcomes.invalid("You are not in plan mode.")
    if call.input.get("plan") and plan_file.content(agent) is None:
        why = "The user was not shown your plan: this tool shows them the plan file, not a plan in its input"
        why += f", and there is no file at {plan_file.path(agent)}."
        return outcomes.invalid(why, remedy={"kind": "advice_to_claude"})
    return None


def leave(agent: ClaudeAgent, call: Call) -> ToolOutcome:
    """The client may have changed the plan when it allowed the call."""
    app, path, stored = agent.app, plan_file.path(agent), plan_file.content(agent)
    plan = call.input["plan"] if isinstance(call.input.get("plan"), str) else stored
    result, edited = {"plan": plan, "isAgent": False, "filePath": path}, ""
    if plan is not None and plan != stored:
        try:
            edits.write(path, plan)
        except OSError as error:
            return outcomes.error(edits.node_error(error, f"open '{path}'"))
        result["planWasEdited"], edited = True, " (edited by user)"
    if app.mode == "plan":
        app.set_mode(app.mode_before_plan)
    if not (plan and plan.strip()):
        return outcomes.success("User has approved exiting plan mode. You can now proceed.", result)
    return outcomes.success(f"User has approved your plan.\n\n## Approved Plan{edited}:\n{plan}", result)
