"""One tool call from start to end: its part's states, the plugins' hooks, and the outcome for the script."""

from __future__ import annotations

import errno

from emulators.dialects.opencode import calls, models, permissions, shapes
from emulators.dialects.opencode.tools.base import Declined, Refused, Result, ToolError, fitting
from emulators.engine.events import Call, Outcome

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from emulators.dialects.opencode.session import OpencodeSession
    from emulators.dialects.opencode.tools.base import Tool
    from emulators.types import Json, Step

#: The module and the class of each built-in tool.
BUILT_IN = {
    "invalid": ("others", "Invalid"),
    "question": ("questions", "Question"),
    "bash": ("shell", "Bash"),
    "read": ("reading", "Read"),
    "glob": ("search", "Glob"),
    "grep": ("search", "Grep"),
    "edit": ("writing", "Edit"),
    "write": ("writing", "Write"),
    "task": ("subagents", "Task"),
    "webfetch": ("others", "WebFetch"),
    "todowrite": ("others", "TodoWrite"),
    "skill": ("others", "Skill"),
    "apply_patch": ("patching", "ApplyPatch"),
    calls.STRUCTURED_OUTPUT: ("others", "StructuredOutput"),
}
OS_ERRORS = {
    errno.ENOENT: "NotFound",
    errno.EACCES: "PermissionDenied",
    errno.EEXIST: "BadResource",
    errno.EISDIR: "BadResource",
    errno.ENOTDIR: "BadResource",
}


class Use:
    def __init__(self, session: OpencodeSession, step: Step) -> None:
        self.session = session
        name, input = calls.native(step, session.cwd)
        if step["do"] in ("write", "edit") and models.patches(session.model):
            from emulators.dialects.opencode.tools.patching import patch_for

            name, input = "apply_patch", {"patchText": patch_for(step, input["filePath"])}
        self.call = Call(f"toolu_{session.ids.hex(24)}", name, input, step)
        #: Whether the client's refusal of this call ends the turn.
        self.declined = False
        self._part: Json = {}
        self._tool: Tool | None = None
        self._ending: Result | ToolError | None = None

    def announce(self) -> None:
        state = {"status": "pending", "input": {}, "raw": ""}
        self._part = self.session.add_part("tool", tool=self.call.name, callID=self.call.id, state=state)

    def permit(self) -> Outcome | None:
        session, call, offered = self.session, self.call, self._offered()
        name, input = call.name, call.input if isinstance(call.input, dict) else {"value": call.input}
        if name not in offered and name.lower() in offered:
            name = name.lower()
        elif name not in offered:
            error = f"Model tried to call unavailable tool '{name}'. Available tools: {', '.join(sorted(offered))}."
            name, input = "invalid", {"tool": name, "error": error}
        self._part |= {
            "tool": name,
            "state": {"status": "running", "input": input, "time": {"start": session.ids.now()}},
        }
        session.save_part(self._part)
        try:
            if session.project.plugins and name != calls.STRUCTURED_OUTPUT:
                input = self._part["state"]["input"] = session.project.plugins.before_tool(session, self._part)
                call.input = call.input if name == "invalid" else input
            self._tool = self._build(name, input)
            self._tool.permit()
        except ToolError as error:
            return self._failed(error)
        except (OSError, ValueError) as error:
            return self._failed(_worded(error, "readFile"))
        if name == "invalid":
            return Outcome(self.run().output, allowed=False)
        return None

    def run(self) -> Outcome:
        assert self._tool is not None
        self.session.app.store.flush()
        return self._attempt(self._tool.run)

    def pretend(self, output: str, failed: bool) -> Outcome:
        tool = self._tool
        assert tool is not None
        return self._attempt(lambda: tool.pretend(output, failed))

    def finish(self) -> None:
        state, ending = self._part["state"], self._ending
        ended = {"input": state["input"], "time": {"start": state["time"]["start"], "end": self.session.ids.now()}}
        if isinstance(ending, Result):
            shown = {"output": ending.output, "metadata": ending.metadata, "title": ending.title}
            self._part["state"] = {"status": "completed", **shown, **ended}
        else:
            kept = {"metadata": state["metadata"]} if "metadata" in state else {}
            self._part["state"] = {"status": "error", "error": str(ending), **kept, **ended}
        self.session.save_part(self._part)

    def abort(self) -> None:
        state = self._part.get("state", {})
        if state.get("status") in ("pending", "running"):
            state.setdefault("time", {"start": self.session.ids.now()})
            self._ending = (self._tool and self._tool.aborted()) or ToolError("Tool execution aborted")
            state["metadata"] = state.get("metadata", {}) | {"interrupted": True}
            self.finish()

    def _offered(self) -> list[str]:
        session, project, rules = self.session, self.session.project, self.session.rules
        absent: tuple[str, ...] = ("edit", "write") if models.patches(session.model) else ("apply_patch",)
        absent += (calls.STRUCTURED_OUTPUT,) * (session.schema is None)
        absent += ("question",) * (not session.app.takes_questions)
        names = [name for name in BUILT_IN if name not in absent]
        names += project.servers().tools() if project.has_servers else ()
        names += project.plugins.tools if project.plugins else ()
        return [name for name in dict.fromkeys(names) if name == "invalid" or permissions.offered(name, rules)]

    def _build(self, name: str, input: Json) -> Tool:
        plugins = self.session.project.plugins
        module, kind = (
            ("remote", "Plugged") if plugins and name in plugins.tools else BUILT_IN.get(name, ("remote", "Served"))
        )
        tool: type[Tool] = getattr(__import__(f"{__name__}.{module}", fromlist=[kind]), kind)
        try:
            shapes.check(input, tool.shape)
        except shapes.Misfit as misfit:
            raise ToolError(
                f"The {name} tool was called with invalid arguments: SchemaError({misfit}).\n"
                "Please rewrite the input so it satisfies the expected schema."
            ) from None
        return tool(self.session, input, self.call.step, self._part)

    def _attempt(self, effect: Callable[[], Result]) -> Outcome:
        session, name = self.session, self._part["tool"]
        try:
            result = effect()
            plain = result.output if result.plain is None else result.plain
            self._clip(result)
            if session.project.plugins and name != calls.STRUCTURED_OUTPUT:
                before = result.output
                session.project.plugins.after_tool(session, self._part, result)
                plain = plain if result.output == before else result.output
        except ToolError as error:
            return self._failed(error)
        except (OSError, ValueError) as error:
            return self._failed(_worded(error, "readFile" if name == "read" else "writeFile"))
        self._ending = result
        return Outcome(plain, failed=result.failed, answer=result.answer, final=name == calls.STRUCTURED_OUTPUT)

    def _clip(self, result: Result) -> None:
        if not (self._tool and self._tool.clipped) or "truncated" in result.metadata:
            return
        lines = result.output.split("\n")
        kept = fitting(lines)
        result.metadata = result.metadata | {"truncated": len(kept) < len(lines)}
        if len(kept) < len(lines):
            path = result.metadata["outputPath"] = self._tool.keep(result.output)
            notes = [f"...{len(lines) - len(kept)} lines truncated...", f"Full output saved to: {path}"]
            result.output = "\n\n".join(["\n".join(kept), *notes])

    def _failed(self, error: ToolError) -> Outcome:
        self._ending = error
        goes_on = self.session.project.config.get("experimental", {}).get("continue_loop_on_deny")
        self.declined = isinstance(error, Declined) and not goes_on
        refused = isinstance(error, Refused)
        return Outcome(str(error), failed=not refused, allowed=not refused)


def _worded(error: OSError | ValueError, operation: str) -> ToolError:
    """A ValueError is a path or a command with a null byte."""
    if isinstance(error, ValueError):
        return ToolError(f"BadArgument: {error}")
    return ToolError(f"{OS_ERRORS.get(error.errno or 0, 'Unknown')}: FileSystem.{operation} ({error.filename})")
