"""The tools with which the model sets, reads and ends its thread's goal."""

from emulators import jsontext
from emulators.dialects.codex import goals
from emulators.dialects.codex.tools.base import CodexToolRun
from emulators.dialects.codex.validation import I64, struct
from emulators.engine.events import ToolOutcome


class GetGoal(CodexToolRun):
    namespace = "goals"

    def run(self) -> ToolOutcome:
        goal = {key: value for key, value in self.session.goal.state.items() if value is not None}
        left = max(0, goal["tokenBudget"] - goal["tokensUsed"]) if "tokenBudget" in goal else None
        report = {"goal": goal or None, "remainingTokens": left, "completionBudgetReport": None}
        return ToolOutcome(jsontext.dumps(report))


class CreateGoal(GetGoal):
    arguments = struct("CreateGoalRequest", {"objective": str, "token_budget?": I64})

    def run(self) -> ToolOutcome:
        goal, given = self.session.goal, self.call.input
        if goal.state and goal.state["status"] != "complete":
            return ToolOutcome("cannot create a new goal because this thread has an unfinished goal", failed=True)
        goal.begin(goals.new(self.thread.id, given["objective"], self.thread.ids.now()))
        goal.update(tokenBudget=given.get("token_budget"))
        return super().run()


class UpdateGoal(GetGoal):
    arguments = struct("UpdateGoalArgs", {"status": ("complete", "blocked", "paused")})

    def run(self) -> ToolOutcome:
        if not self.session.goal.state:
            return ToolOutcome("cannot update goal because this thread has no goal", failed=True)
        self.session.goal.update(status=self.call.input["status"])
        return super().run()
