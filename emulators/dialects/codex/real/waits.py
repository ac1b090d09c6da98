"""Has the stub's model wait for its subagents. Each takes a wait, unless an earlier one has found it ended."""

from collections import defaultdict

from emulators import jsontext
from emulators.dialects.codex import calls
from emulators.engine.events import Call, ToolOutcome
from emulators.real.apis.responses import text_of
from emulators.real.request import ModelRequest, ModelToolResult
from emulators.toolkit.config import json_object
from emulators.types import Json, Step

#: With a subagent's path, the key in `ModelRequest.results` that says that it has ended.
ENDED = "ended "


def read_message(item: Json, request: ModelRequest) -> None:
    """The newer wait leaves a subagent's result to a message after it. It is put where the older wait has it."""
    author, text = item.get("author", ""), text_of(item.get("content")).partition("Payload:\n")[2]
    last = next((id for id in reversed(request.results) if not id.startswith(ENDED)), None)
    if last and "timed_out" in (result := json_object(request.results[last].text)):
        result.setdefault("status", {})[author] = {"errored" if text.startswith("Agent errored") else "completed": text}
        request.results[last] = ModelToolResult(jsontext.dumps(result))
    request.results[ENDED + author] = ModelToolResult(text)


class SubagentWaits:
    def __init__(self) -> None:
        #: The task names that each thread has used, and the steps that each turn waits for, by id or path.
        self.task_names: dict[str, set[str]] = defaultdict(set)
        self._awaited: dict[str | None, dict[str, Step]] = defaultdict(dict)

    def outcome(self, call: Call, result: Json, request: ModelRequest) -> ToolOutcome:
        """A wait fails if a subagent has, and then takes that one's `if_failed`."""
        states = {name: state for name, state in result.get("status", {}).items() if isinstance(state, dict)}
        steps = {name: self._awaited[request.turn].pop(name, None) for name in result.get("status", ())}
        failed = [step for name, state in states.items() if "errored" in state and (step := steps[name])]
        if branches := [step["if_failed"] for step in failed if "if_failed" in step]:
            call.step["if_failed"] = branches[0]
        text = "\n".join(state.get("completed") or "" for state in states.values())
        return ToolOutcome(text, failed=bool(failed), native=result)

    def after(self, call: Call, outcome: ToolOutcome, request: ModelRequest) -> Step | None:
        awaited = self._awaited[request.turn]
        if call.step["do"] == "subagent" and not call.step.get("background"):
            result = json_object(outcome.output)
            if name := result.get("agent_id") or result.get("task_name"):
                awaited[name] = call.step
        elif call.name == "wait_agent" and not outcome.native:  # it was refused or interrupted
            awaited.clear()
        if call.id not in request.results:  # the message has further calls
            return None
        for name in [name for name in awaited if ENDED + name in request.results]:
            del awaited[name]
        return calls.wait_step(next(iter(awaited))) if awaited else None
