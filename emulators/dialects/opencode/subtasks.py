"""The `subtask` parts of a prompt: calls of the `task` tool that opencode makes itself, as for a command."""

from emulators.dialects.opencode import inbox
from emulators.dialects.opencode.session import OpencodeSession
from emulators.dialects.opencode.tools import BUILT_IN
from emulators.dialects.opencode.tools.base import CallError, CallResult
from emulators.dialects.opencode.tools.subagents import OpencodeTask
from emulators.engine.events import Call, StopTurn, ToolOutcome
from emulators.engine.player import Player
from emulators.types import Step

SUMMARIZE = "Summarize the task tool output above and continue with your task."


def play(session: OpencodeSession, prompt: inbox.StoredPrompt) -> None:
    """A subagent's prompt takes an entry. If the client sent no text beside it, its last words are then repeated."""
    conversation = session.conversation
    *others, task = [part for part in prompt.message["parts"] if part["type"] == "subtask"]
    if others:
        session.process.unemulated("several subtasks in one prompt", "parts")
    if task["agent"] not in session.project.agents:
        raise StopTurn(f'Agent not found: "{task["agent"]}"')
    input = {"prompt": task["prompt"], "description": task["description"], "subagent_type": task["agent"]}
    input |= {"command": task["command"]} if "command" in task else {}
    call = Call(f"01{session.ids.hex(24).upper()}", "task", input, {"do": "subagent", "task": task["prompt"]})
    conversation.set_status("busy")
    conversation.begin_message(mode=task["agent"], agent=task["agent"], **task.get("model", {}))
    tool = Subtask(call, "task", input, BUILT_IN["task"][1], conversation)
    session.tools = [tool]
    outcome = tool.play()
    if "command" in task:
        user = conversation.begin_prompt(conversation.user["agent"], conversation.user["model"])
        conversation.save_part(conversation.new_part(user, "text", text=SUMMARIZE, synthetic=True))
    if not prompt.text:
        prompt.kind = "nudge"
        session.prompts += 1
        words = "" if outcome.failed else outcome.output
        steps: list[Step] = [{"do": "say", "text": words}] if words else []
        session.player = Player({"steps": steps, "usage": {}}, session.player.request)


class Subtask(OpencodeTask):
    """No rule is asked, and the hooks know the call by its part's id."""

    def play(self) -> ToolOutcome:
        state = {"status": "running", "input": self.input, "time": {"start": self.session.ids.now()}}
        self.part = self.conversation.add_part("tool", callID=self.call.id, tool="task", state=state)
        self.call.id = self.part["id"]
        given = {"tool": "task", "callID": self.call.id}
        self.input = self.conversation.hook("tool.execute.before", given, {"args": self.input}, StopTurn)["args"]
        outcome = self.complete(self.execute)
        self.conversation.complete_message(finish="tool-calls")
        self.finish()
        return outcome

    def execute(self) -> CallResult:
        try:
            self.check_depth()
            return self.delegate(None)
        except CallError as error:
            raise CallError(f"Tool execution failed: {error}") from None

    def aborted(self) -> CallError:
        return CallError("Cancelled")
