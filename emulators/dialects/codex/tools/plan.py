"""`update_plan`: the to-do list, which a thread has only with `tools.update_plan.enabled`."""

from emulators.dialects.codex import frames
from emulators.dialects.codex.tools.base import CodexToolRun
from emulators.dialects.codex.validation import struct
from emulators.engine.events import ToolOutcome

ITEM = struct("PlanItemArg", {"step": str, "status": ("pending", "in_progress", "completed")})
ARGUMENTS = struct("UpdatePlanArgs", {"explanation?": str, "plan": [ITEM]})


class UpdatePlan(CodexToolRun):
    def is_offered(self) -> bool:
        enabled = self.settings.config.get("tools", {}).get("update_plan", {}).get("enabled")
        return bool(enabled) or "output" in self.call.step

    def authorize(self) -> ToolOutcome | None:
        """Its hooks run before its input is read."""
        if self.settings.mode == "plan":
            return ToolOutcome("update_plan is a TODO/checklist tool and is not allowed in Plan mode", failed=True)
        return None if "output" in self.call.step else self.check_input(ARGUMENTS)

    def run(self) -> ToolOutcome:
        given = self.call.input
        plan = [{"step": item["step"], "status": frames.camel(item["status"])} for item in given["plan"]]
        self.thread.notify_in_turn("turn/plan/updated", explanation=given.get("explanation"), plan=plan)
        return ToolOutcome("Plan updated")
