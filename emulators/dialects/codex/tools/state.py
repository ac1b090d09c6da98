"""What a thread's tools keep between calls, and how a step becomes a call."""

from itertools import groupby

from emulators.dialects.codex import calls, diffs, records
from emulators.dialects.codex.session import CodexSession
from emulators.dialects.codex.tools import TOOLS
from emulators.engine.events import Call
from emulators.engine.tools import ToolRun, load
from emulators.hints import TYPE_CHECKING, Any, Step
from emulators.runtime import waiting
from emulators.toolkit.config import git_root

if TYPE_CHECKING:
    from emulators.dialects.codex.tools.background import BackgroundCommand
    from emulators.dialects.codex.tools.children import CodexSubagent


class CodexToolState:
    def __init__(self, session: CodexSession) -> None:
        self.session = session
        #: What the client has allowed for the rest of the session.
        self.approved: set[object] = set()
        #: Each file that this turn's patches have changed: its content at first, and now.
        self.changed: dict[str, tuple[str | None, str | None]] = {}
        self.keeps_diff = True
        #: Whether this turn has asked the user to approve an MCP call.
        self.asked_user = False
        self.subagents: list[CodexSubagent] = []
        self.task_names: set[str] = set()
        self.commands: list[BackgroundCommand] = []
        #: The message's calls, each with its output once it has one, until that is stored.
        self.outputs: dict[Call, object] = {}
        self._diff = ""

    def start_tool(self, step: Step) -> ToolRun:
        skill = self._skill_path(step["name"]) if step["do"] == "skill" else None
        call = Call(f"call_{self.session.ids.hex(24)}", *calls.native(step, self.session.cwd, skill), step)
        name = TOOLS.get(call.name, "base.UnsupportedCall")
        if call.name.startswith("mcp__"):
            name = "mcp.CodexMcpCall"
        elif any(tool["name"] == call.name for tool in self.session.thread.settings.dynamic_tools):
            name = "dynamic.DynamicToolCall"
        tool: ToolRun = load("emulators.dialects.codex.tools", name)(self, call)
        self.outputs[call] = None
        return tool

    def _skill_path(self, name: str) -> str | None:
        from emulators.dialects.codex import skills

        thread, config = self.session.thread, self.session.thread.settings.config
        usable = skills.usable(config, self.session.cwd, thread.client.settings.home)
        skills.report_bundled(self.session.process, config, [name], usable)
        return skills.listed_path(config, name, usable)

    def batches(self, tools: list[Any]) -> list[list[ToolRun]]:
        """Neighbours that may each run beside others do. Any other call runs alone."""
        batches: list[list[ToolRun]] = []
        for together, group in groupby(tools, lambda tool: tool.runs_beside_others()):
            neighbours = list(group)
            batches += [neighbours] if together else [[tool] for tool in neighbours]
        return batches

    def store_outputs(self, aborted: bool = False) -> None:
        """Stores them in the order of their calls, as far as those have ended."""
        thread = self.session.thread
        for call, output in [*self.outputs.items()]:
            if output is None and not aborted:
                return
            del self.outputs[call]
            stored = "aborted by user" if output is None else output
            thread.add_to_history(records.tool_output(thread.ids.uuid7(), call, stored))

    def awaited(self) -> "list[CodexSubagent]":
        """The subagents whose steps have the model wait for them."""
        steps = ((child, child.step) for child in self.subagents if not child.reported)
        return [child for child, step in steps if step["do"] == "subagent" and not step.get("background")]

    def wait_for_subagents(self) -> None:
        """Makes a wait the next step. After one that was refused, the model waits no more."""
        last = self.session.turn.messages[-1] if self.session.turn.messages else None
        if last and last.call and last.call.name == "wait_agent" and last.outcome and not last.outcome.allowed:
            self._give_up_waiting()
        elif children := self.awaited():
            self.session.player.insert(calls.wait_step(children[0].path or children[0].id))

    def _give_up_waiting(self) -> None:
        for child in self.awaited():
            child.reported = True

    def stop_background_work(self) -> None:
        for command in self.commands:
            command.stop()
        waiting.wait(lambda: all(command.ended for command in self.commands))
        for child in self.subagents:
            child.stop()
            child.stop_background_work()

    def show_diff(self) -> None:
        thread, cwd = self.session.thread, self.session.cwd
        before, self._diff = self._diff, diffs.git_diff(self.changed, git_root(cwd) or cwd)
        if before or self._diff:
            thread.notify_in_turn("turn/diff/updated", diff=self._diff)

    def drop_diff(self) -> None:
        """After a patch that may have been made in part, the turn has no diff."""
        if self.keeps_diff and self.changed:
            self.changed.clear()
            self.show_diff()
        self.keeps_diff = False

    def end_turn(self) -> None:
        if self.keeps_diff and self._diff and self.session.turn.outcome == "completed":
            self.show_diff()
        self._give_up_waiting()
        self.changed, self.outputs, self.asked_user, self.keeps_diff, self._diff = {}, {}, False, True, ""
