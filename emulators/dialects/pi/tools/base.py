"""The life cycle of a tool call. pi has no permission rules: only the list of active tools, and extensions."""

from collections.abc import Callable

from emulators import jsontext
from emulators.dialects.pi import frames, surface, toolbox, validation
from emulators.dialects.pi.conversation import PiConversation
from emulators.dialects.pi.settings import resolved
from emulators.engine.events import Call, ToolOutcome
from emulators.engine.process import Process
from emulators.engine.tools import ToolRun, load
from emulators.errors import NotEmulated
from emulators.types import Json

#: The module of each file tool, whose function has the tool's name.
MODULES = {"read": "reading", "write": "writing", "edit": "writing", "ls": "search", "find": "search", "grep": "search"}
RESULT_KEYS = ("content", "details", "structuredContent", "usage")


def run_file_tool(name: str, given: Json, cwd: str, process: Process) -> ToolOutcome:
    tool: Callable[[str, Json], ToolOutcome] = load("emulators.dialects.pi.tools", f"{MODULES[name]}.{name}")
    try:
        return tool(resolved(given.get("path") or ".", cwd), given)
    except NotEmulated as gap:
        return frames.error(process.cannot_run(gap, name))


def batches(tools: list[ToolRun], sequential: set[str]) -> list[list[ToolRun]]:
    """All of a message's calls run at once, unless one's tool is sequential."""
    runs = [tool for tool in tools if isinstance(tool, PiToolRun)]
    apart = any(run.call.name in sequential for run in runs)
    for run in runs:
        run.siblings, run.batch = runs, [run] if apart else runs
    return [[tool] for tool in tools] if apart else [tools]


class PiToolRun(ToolRun):
    """Runs a file tool, or a tool of an extension or an MCP server."""

    def __init__(self, conversation: PiConversation, call: Call, parent: str | None = None) -> None:
        """`parent` is the id of the call whose tool makes this one."""
        super().__init__(call)
        self.conversation = conversation
        self.session = conversation.session
        self.events = conversation.events
        self.started: int | None = None
        self._identity = frames.present(toolCallId=call.id, toolName=call.name, parentToolCallId=parent)
        self._offered = conversation.toolbox.callable() if parent else conversation.offered
        #: The call as its events have it.
        self.as_made = {**self._identity, "args": call.input}
        #: The calls of its message, and those of them that run at once. Their results are added when all have ended.
        self.siblings = self.batch = [self]
        self._begun = False
        self._outcome: ToolOutcome | None = None
        #: The message of its result, once it has ended.
        self._result: Json | None = None
        self._finished = False

    def announce(self) -> None:
        conversation, call = self.conversation, self.call
        block = {"type": "toolCall", "id": call.id, "name": call.name, "arguments": call.input}
        conversation.assistant["content"].append(block)
        conversation.update("toolcall_start", id=call.id, toolName=call.name)
        conversation.update("toolcall_delta", delta=jsontext.dumps(call.input))
        conversation.update("toolcall_end", toolCall=block)

    def permit(self) -> ToolOutcome | None:
        self._begin()
        if refusal := self._refusal():
            self.end(self._concluded(refusal))
        return refusal

    def _begin(self) -> None:
        if not self._begun:
            self._begun = True
            self.events.emit("tool_execution_start", **self.as_made)

    def _refusal(self) -> ToolOutcome | None:
        if self.call.name not in self._offered:
            self.call.rule = "not an active tool"
            if self.call.name in surface.TOOLS.names:
                self.session.process.check_surface(surface.TOOLS, [self.call.name], "the script")
            return frames.error(f"Tool {self.call.name} not found", allowed=False)
        self.call.rule = "an active tool"
        try:
            self.call.input = self._validated(self._prepared())
        except ValueError as error:
            return frames.error(str(error))
        refusal = self._ask_extensions() if "tool_call" in self.events.handled else None
        self.session.check()
        return refusal

    def run(self) -> ToolOutcome:
        self.started = self.session.ids.now()
        if added := self.conversation.toolbox.added.get(self.call.name):
            return self._concluded(self.reviewed(added[1](self.call)))
        try:
            if "tool_call" in self.events.handled:
                self._check_changed_input()
            outcome = self.execute()
        except (ValueError, OverflowError) as error:
            outcome = frames.error(str(error))
        return self._concluded(self.reviewed(outcome))

    def pretend(self, output: str, failed: bool) -> ToolOutcome:
        self.started = self.session.ids.now()
        if self.call.name in toolbox.BUILT_IN and self.call.name in self.conversation.toolbox.added:
            what = f"tool {self.call.name} as an extension has replaced it, for a step that gives its result"
            self.session.process.unemulated(what, "the script")
        return self._concluded(self.reviewed(self.scripted(output, failed)))

    def _concluded(self, outcome: ToolOutcome) -> ToolOutcome:
        """A run ends after a message's calls only if each of them asks for that."""
        self._outcome = outcome
        outcome.final = all(run._outcome and run._outcome.native.get("terminate") is True for run in self.siblings)
        return outcome

    def end(self, outcome: ToolOutcome) -> Json:
        """Shows the call's end, once. Returns the message of its result."""
        if self._result:
            return self._result
        now, result = self.session.ids.now(), outcome.native
        ending = frames.present(isError=outcome.failed, durationMs=None if self.started is None else now - self.started)
        self.events.emit("tool_execution_end", **self._identity, result=result, **ending)
        kept = {"content": [], **frames.pick(result, "content", "details", "usage")}
        self._result = {"role": "toolResult", **self._identity, **kept, **ending, "timestamp": now}
        if made := self.conversation.nested_calls.pop(self.call.id, None):
            complete = all(call["status"] != "unfinished" for call in made)
            self._result["nestedCalls"] = {"calls": made, "complete": complete}
        return self._result

    def finish(self, outcome: ToolOutcome) -> None:
        self.end(outcome)
        self._finished = True
        if not all(run._finished for run in self.batch):
            return
        for run in self.batch:
            message = run._result or {}
            content = message["content"]
            self.conversation.results = [*(self.conversation.results or ()), message]
            self.conversation.add(message)
            if message["content"] != content and run._outcome:  # by a `message_end` handler
                run._outcome.output = frames.text_of(message["content"], "\n")

    def abort(self, output: str) -> None:
        """Ends a call that an interrupt has left unfinished, after it printed `output`."""
        self._begin()
        self.finish(self._outcome or self.aborted(output))

    def execute(self) -> ToolOutcome:
        """Runs the built-in tool. A ValueError becomes the call's error."""
        outcome = run_file_tool(self.call.name, self.call.input, self.session.cwd, self.session.process)
        if self.call.name == "read":
            from emulators.dialects.pi.tools.reading import check_bitmap

            check_bitmap(self.session.process, outcome.output, self.call.input["path"])
        return outcome

    def scripted(self, output: str, failed: bool) -> ToolOutcome:
        """Returns a step's own `output` in the shape of the tool's result."""
        if failed:
            return frames.error(output)
        details = {"diff": "", "patch": ""} if self.call.name == "edit" else None
        return frames.success(output, details=details, structuredContent=output if self.call.name == "read" else None)

    def aborted(self, output: str) -> ToolOutcome:
        """Returns the result of a call that was interrupted after printing `output`."""
        return frames.error("MCP request aborted" if self.call.name.startswith("mcp__") else "Operation aborted")

    def reviewed(self, outcome: ToolOutcome) -> ToolOutcome:
        """Returns the outcome as the `tool_result` handlers leave it."""
        fields = {**self._identity, "input": self.call.input, **frames.pick(outcome.native, *RESULT_KEYS)}
        changed = self.events.run_handlers("tool_result", **fields, isError=outcome.failed)
        if not changed:
            return outcome
        result = {key: value for key, value in outcome.native.items() if key != "structuredContent"}
        return frames.outcome(result | frames.pick(changed, *RESULT_KEYS), bool(changed["isError"]))

    def _prepared(self) -> object:
        """Returns the arguments as the tool itself wants them to be checked."""
        name, given = self.call.name, self.call.input
        if name not in self.conversation.toolbox.added:
            return validation.edit_arguments(given) if name == "edit" else given
        prepared = self.events.host.call("prepare", {"name": name, "input": given}) if self.events.host else {}
        if "error" in prepared:
            raise ValueError(prepared["error"])
        return prepared.get("input", given)

    def _validated(self, given: object) -> Json:
        schema = self.conversation.toolbox.declaration(self.call.name)["parameters"]
        checked: Json = validation.validated(self.call.name, given, schema, self.session.process)
        return checked

    def _check_changed_input(self) -> None:
        """pi does not check again what a handler has changed, and the tool then does whatever JavaScript does."""
        checked = None
        try:
            checked = self._validated(self.call.input)
        finally:
            if checked != self.call.input:
                self.session.process.unemulated("handling of invalid arguments from a handler", "tool_call")
        self.call.input = checked

    def _ask_extensions(self) -> ToolOutcome | None:
        """Runs the `tool_call` handlers, which may change the arguments. Returns the refusal if one blocks the call."""
        result = self.events.run_handlers("tool_call", **self._identity, input=self.call.input)
        if "reason" not in result:
            self.call.input = result.get("input", self.call.input)
            return None
        refusal = frames.error(result["reason"], allowed=False)
        self.call.rule = "blocked by a tool_call handler"
        if result.get("terminate") is True:
            refusal.final = refusal.native["terminate"] = True
        return refusal
