"""Has the stub's model wait for its subagents. A wait returns when any of them ends, so it may take several."""

from collections import defaultdict

from emulators.dialects.codex import calls
from emulators.engine.events import Call, ToolOutcome
from emulators.real.request import ModelRequest
from emulators.real.values import json_object
from emulators.types import Step

#: With a subagent's path, the key in `ModelRequest.results` of its last message to its parent.
MESSAGE_FROM = "message from "


class SubagentWaits:
    def __init__(self) -> None:
        #: For each thread: the task names that it has used, and the ids or paths of those that it waits for.
        self.task_names: dict[str, set[str]] = defaultdict(set)
        self._awaited: dict[str, list[str]] = defaultdict(list)

    def after(self, call: Call, outcome: ToolOutcome, request: ModelRequest) -> Step | None:
        awaited, result = self._awaited[request.session], json_object(outcome.output)
        if call.step["do"] == "subagent" and not call.step.get("background"):
            awaited += filter(None, [result.get("agent_id") or result.get("task_name")])
        elif call.name == "wait_agent":
            answered = "timed_out" in result  # else it was refused or interrupted
            awaited[:] = [one for one in awaited if answered and one not in result.get("status", ())]
        if call.id not in request.results:  # the message has further calls
            return None
        awaited[:] = [one for one in awaited if MESSAGE_FROM + one not in request.results]
        return calls.wait_step([one for one in awaited if not one.startswith("/")]) if awaited else None
