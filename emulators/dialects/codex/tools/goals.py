"""The tools with which the model sets, reads and ends its thread's goal."""

from __future__ import annotations

from emulators import jsontext
from emulators.dialects.codex import goals, settings
from emulators.dialects.codex.shapes import Struct
from emulators.dialects.codex.tools.base import Tool, refused
from emulators.engine.events import Outcome


class GetGoal(Tool):
    namespace = "goals"

    def check(self) -> Outcome | None:
        if not settings.feature(self.session.config, "goals"):
            return refused(f"unsupported call: goals{self.call.name}")
        return super().check()

    def run(self) -> Outcome:
        goal, self.completed = self.session.goal, True
        shown = {key: value for key, value in goal.shown.items() if value is not None} if goal else {}
        left = max(0, shown["tokenBudget"] - shown["tokensUsed"]) if "tokenBudget" in shown else None
        return Outcome(jsontext.dumps({"goal": shown or None, "remainingTokens": left, "completionBudgetReport": None}))


class CreateGoal(GetGoal):
    arguments = Struct("CreateGoalRequest", "objective", objective=str, token_budget=int)

    def run(self) -> Outcome:
        session, given = self.session, self.call.input
        if session.goal and session.goal.shown["status"] != "complete":
            return Outcome("cannot create a new goal because this thread has an unfinished goal", failed=True)
        session.goal = goals.Goal(session, goals.new(session.id, given["objective"], session.ids.now()))
        session.goal.update(tokenBudget=given.get("token_budget"))
        session.goal.announce()
        return super().run()


class UpdateGoal(GetGoal):
    arguments = Struct("UpdateGoalArgs", "status", status=("complete", "blocked", "paused"))

    def run(self) -> Outcome:
        if not (goal := self.session.goal):
            return Outcome("cannot update goal because this thread has no goal", failed=True)
        goal.update(status=self.call.input["status"])
        goal.announce()
        return super().run()
