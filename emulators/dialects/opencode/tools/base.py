"""What every tool call goes through: its part's states, validation, the plugins' hooks, permission and truncation."""

import errno
import os

from emulators import files, jsontext
from emulators.dialects.opencode import calls, permissions, validation
from emulators.dialects.opencode.conversation import Conversation
from emulators.engine.events import Call, HookDetails, ToolOutcome, is_pretended
from emulators.engine.tools import ToolRun, load
from emulators.hints import Callable, Json
from emulators.state import secrets
from emulators.toolkit import edits

MAX_LINES, MAX_BYTES = 2000, 50 << 10
DENIED = "The user has specified a rule which prevents you from using this specific tool call."
REJECTED = "The user rejected permission to use this specific tool call"
OS_ERRORS = {errno.ENOENT: "NotFound", errno.EACCES: "PermissionDenied"}
OS_ERRORS |= dict.fromkeys((errno.EEXIST, errno.EISDIR, errno.ENOTDIR), "BadResource")


class CallError(Exception):
    """The call ends with the status "error" and this text."""


class CallDenied(CallError):
    """A rule, a plugin or the client did not allow the call."""


class CallDismissed(CallDenied):
    """The client said no and gave no reason, which ends the turn."""


class CallResult:
    def __init__(self, title: str, output: str, metadata: Json, outcome: ToolOutcome | None = None) -> None:
        """`outcome` is what the script gets, if that is anything but `output`."""
        self.title = title
        self.output = output
        self.metadata = metadata
        self.outcome = outcome or ToolOutcome(output)
        #: Images and PDF files, as `file` parts without their ids.
        self.attachments: list[Json] = []


class OpencodeTool(ToolRun):
    """One call. A tool overrides `authorize` and `execute`, and `describe` or `simulate` for a step with `output`."""

    def __init__(self, call: Call, name: str, input: Json, schema: Json, conversation: Conversation) -> None:
        super().__init__(call)
        self.name, self.input, self._schema = name, input, schema
        self.conversation, self.project, self.session = conversation, conversation.project, conversation.session
        self.pretended = is_pretended(call.step)
        #: Whether the client's refusal of this call ends the turn.
        self.ends_turn = False
        self.part: Json = {}
        #: The calls of its message, itself included.
        self.siblings = [self]
        self.ending: CallResult | CallError | None = None
        #: A structured answer is neither given to hooks nor truncated.
        self._is_answer = name == calls.STRUCTURED_OUTPUT

    # For a tool to override

    def authorize(self) -> None:
        """Asks for permission. Raises `CallDenied`, or `CallError` for a call that fails before it can ask."""

    def execute(self) -> CallResult:
        return self.describe("")

    def describe(self, output: str) -> CallResult:
        """The result that a run with this output would have. Nothing may run."""
        return CallResult("", output, {})

    def simulate(self, output: str) -> CallResult:
        """The result of a step that gives its own output. Nothing may run."""
        result = self.describe(output)
        return CallResult(result.title, output or result.output, result.metadata, ToolOutcome(output))

    def reviewed(self, result: CallResult) -> CallResult:
        """The result once it is truncated, and the `tool.execute.after` hook has had it."""
        self.truncate(result)
        given: Json = {"title": result.title, "output": result.output, "metadata": result.metadata}
        shown = self.after_hook(given | ({"attachments": result.attachments} if result.attachments else {}))
        output, metadata = shown.get("output"), shown.get("metadata")
        if not (isinstance(output, str) and isinstance(metadata, dict)):
            self.session.process.unemulated("a result whose output or metadata a hook removed", "tool.execute.after")
            return result
        if output != result.output:
            result.outcome.output = output
            self.conversation.add_context([{"text": result.output}], [{"text": output}])
        result.title, result.output, result.metadata = str(shown.get("title", "")), output, metadata
        result.attachments = result.attachments if shown.get("attachments") else []
        return result

    def aborted(self) -> CallResult | CallError:
        return CallError("Tool execution aborted")

    # The life cycle

    def announce(self) -> None:
        state = {"status": "pending", "input": {}, "raw": ""}
        self.part = self.conversation.add_part("tool", tool=self.call.name, callID=self.call.id, state=state)
        self.show_running()

    def permit(self) -> ToolOutcome | None:
        try:
            if self.project.plugins and not self._is_answer:
                given = {"tool": self.name, "callID": self.call.id}
                output = self.conversation.hook("tool.execute.before", given, {"args": self.input}, CallDenied)
                self.input = self.part["state"]["input"] = output["args"]
                self.call.input = self.call.input if self.name == "invalid" else self.input
            validation.check(self.input, self._schema)
            self.authorize()
        except validation.SchemaError as error:
            problem = f"The {self.name} tool was called with invalid arguments: SchemaError({error})."
            return self._failed(CallError(f"{problem}\nPlease rewrite the input so it satisfies the expected schema."))
        except (CallError, OSError, ValueError) as error:
            return self._failed(error)
        return None

    def run(self) -> ToolOutcome:
        self.project.context.store.flush()
        return self.complete(self.execute)

    def pretend(self, output: str, failed: bool) -> ToolOutcome:
        return self._failed(CallError(output)) if failed else self.complete(lambda: self.simulate(output))

    def complete(self, produce: Callable[[], CallResult]) -> ToolOutcome:
        try:
            result = produce()
            if not self._is_answer:
                result = self.reviewed(result)
        except (CallError, OSError, ValueError) as error:
            return self._failed(error, "readFile" if self.name == "read" else "writeFile")
        self.ending = result
        return result.outcome

    def finish(self, outcome: ToolOutcome | None = None) -> None:
        if (
            outcome
            and len(self.siblings) > 2
            and all(one.part["state"]["status"] == "running" for one in self.siblings)
        ):
            load(__package__, "loops.check")(self.siblings)
        state, ending = self.part["state"], self.ending
        ended = {"input": state["input"], "time": {"start": state["time"]["start"], "end": self.session.ids.now()}}
        if isinstance(ending, CallResult):
            shown = {"output": ending.output, "metadata": ending.metadata, "title": ending.title}
            if ending.attachments:
                shown |= self._attached(ending)
            self.part["state"] = {"status": "completed", **shown, **ended}
        else:
            kept = {"metadata": state["metadata"]} if "metadata" in state else {}
            self.part["state"] = {"status": "error", "error": str(ending), **kept, **ended}
        self.conversation.save_part(self.part)

    def abort(self) -> None:
        state = self.part.get("state", {})
        if state.get("status") in ("pending", "running"):
            state.setdefault("time", {"start": self.session.ids.now()})
            if not self.ending:
                state["metadata"] = state.get("metadata", {}) | {"interrupted": True}
                self.ending = self.aborted()
            self.finish()

    # For a tool to call

    @property
    def limits(self) -> tuple[int, int]:
        """How many lines and bytes of output the model is given."""
        given = self.project.config.get("tool_output", {})
        return int(given.get("max_lines", MAX_LINES)), int(given.get("max_bytes", MAX_BYTES))

    def path(self, given: str) -> str:
        return os.path.normpath(os.path.join(self.session.cwd, given))

    def after_hook(self, output: Json) -> Json:
        given = {"tool": self.name, "callID": self.call.id, "args": self.input}
        return self.conversation.hook("tool.execute.after", given, output, CallError)

    def show_running(self) -> None:
        self.part.update(tool=self.name, state={})
        self.show_progress(status="running", input=self.input, time={"start": self.session.ids.now()})

    def show_progress(self, **state: object) -> None:
        self.part["state"].update(state)
        self.conversation.save_part(self.part)

    def ask_client(self, kind: str, **request: object) -> Json:
        origin = {"sessionID": self.session.id, "tool": {key: self.part[key] for key in ("messageID", "callID")}}
        if request.get("permission") == "doom_loop":  # it is the message's, and not a call's
            del origin["tool"]
        return self.project.ask(kind, origin | request, self.session.wait)

    def ask(self, name: str, patterns: list[str], always: list[str] | None = None, /, **metadata: object) -> None:
        """Checks the permission rules, and asks the client where they say "ask". Raises `CallDenied`."""
        rules = self.conversation.rules
        found = [permissions.deciding(name, pattern, rules + self.project.approved) for pattern in patterns]
        actions = [rule["action"] for rule in found]
        strictest = max(found, key=lambda rule: (rule["action"] == "deny", rule["action"] != "allow"), default=None)
        if strictest and (strictest["action"] != "allow" or not self.call.rule):
            self.call.rule, self.call.rule_source = self.conversation.describe_rule(strictest)
        if "deny" in actions:
            relevant = jsontext.dumps(permissions.rules_for(name, rules))
            raise CallDenied(f"{DENIED} Here are some of the relevant rules {relevant}")
        if all(action == "allow" for action in actions):
            return
        always = ["*"] if always is None else always
        request: Json = {"permission": name, "patterns": patterns, "metadata": metadata, "always": always}
        answer = self.ask_client("permission", **request)
        rejected = answer["reply"] == "reject"
        ran = HookDetails("the client", request)
        self.session.record_hook("permission", "deny" if rejected else "allow", answer["message"] or "", ran)
        if rejected and answer["message"]:
            raise CallDenied(f"{REJECTED} with the following feedback: {answer['message']}")
        if rejected:
            raise CallDismissed(f"{REJECTED}.")

    def ask_if_outside(self, path: str, is_folder: bool = False) -> None:
        if not self.project.contains(path):
            folder = path if is_folder else os.path.dirname(path)
            patterns = [os.path.join(folder, "*")]
            self.ask("external_directory", patterns, patterns, filepath=path, parentDir=folder)

    def save_output(self, output: str) -> str:
        """Saves output that is too long to show, and returns where."""
        path = os.path.join(self.project.context.data, "tool-output", self.project.context.new_id("tool"))
        try:
            os.makedirs(os.path.dirname(path), exist_ok=True)
            files.replace(path, jsontext.encode(secrets.hidden(output)))
        except OSError:
            pass  # the call itself has gone well
        return path

    def truncate(self, result: CallResult) -> None:
        if "truncated" in result.metadata:  # the tool has seen to it
            return
        lines = result.output.split("\n")
        kept = fitting(lines, *self.limits)
        result.metadata = result.metadata | {"truncated": len(kept) < len(lines)}
        if len(kept) < len(lines):
            path = result.metadata["outputPath"] = self.save_output(result.output)
            notes = [f"...{len(lines) - len(kept)} lines truncated...", f"Full output saved to: {path}"]
            result.output = "\n\n".join(["\n".join(kept), *notes])

    def _attached(self, result: CallResult) -> Json:
        """The state's attachments, and its output if that has to say that some are left out."""
        from emulators.dialects.opencode import media

        usable = [one for one in result.attachments if media.is_usable(self.project, one)]
        parts = [self.conversation.new_part({"id": self.part["messageID"]}, "file") | one for one in usable]
        state: Json = {"attachments": parts} if parts else {}
        if lost := len(result.attachments) - len(usable):
            note = f"{lost} image{'' if lost == 1 else 's'} omitted: could not be resized below the image size limit."
            state["output"] = f"{result.output}\n\n[{note}]"
        return state

    def _failed(self, error: Exception, operation: str = "readFile") -> ToolOutcome:
        if isinstance(error, OSError):
            kind = OS_ERRORS.get(error.errno or 0, "Unknown")
            error = CallError(f"{kind}: FileSystem.{operation} ({error.filename})")
        # A ValueError is a path or a command with a null byte.
        self.ending = error if isinstance(error, CallError) else CallError(f"BadArgument: {error}")
        goes_on = self.project.config.get("experimental", {}).get("continue_loop_on_deny")
        self.ends_turn = isinstance(error, CallDismissed) and not goes_on
        allowed = not isinstance(error, CallDenied)
        return ToolOutcome(str(self.ending), failed=allowed, allowed=allowed)


def fitting(lines: list[str], most: int = MAX_LINES, room: int = MAX_BYTES) -> list[str]:
    """The first lines, as many as fit opencode's limits."""
    return lines[: edits.fitting(map(jsontext.encode, lines), most, room)]
