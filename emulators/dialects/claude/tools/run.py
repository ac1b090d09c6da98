"""One tool call: its validation, hooks and permission check, its execution, and its result's frame and row."""

from emulators.dialects.claude import calls, validation
from emulators.dialects.claude.hooks.results import HookResults
from emulators.dialects.claude.permissions import rules
from emulators.dialects.claude.permissions.check import PermissionCheck
from emulators.dialects.claude.tools import dispatch, outcomes
from emulators.dialects.claude.toolset import SEARCH_TOOLS, TODO_TOOLS, TOOLS
from emulators.dialects.claude.writer import MessageWriter
from emulators.engine.events import Call, ToolOutcome
from emulators.engine.tools import ToolRun, load
from emulators.hints import Json, Step

#: The entries of a frame's `tool_result_meta` that its row has too, with their names there.
ROW_FIELDS = {"write_kind": "toolResultWriteKind", "non_execution_kind": "toolDenialKind", "parts": "toolResultParts"}


class ClaudeToolRun(ToolRun):
    """`siblings` is the list of its message's calls, which it is added to."""

    def __init__(self, writer: MessageWriter, step: Step, siblings: list["ClaudeToolRun"]) -> None:
        if step["do"] == "plan":
            step = load(dispatch.PACKAGE, "todo.start_plan")(writer.agent, step)
        name, input = calls.native(step, writer.app.workspace.root)
        if name == "Edit":
            input = {"replace_all": False} | input
        elif name == "Bash" and isinstance(input.get("command"), str):
            input = input | {"command": input["command"].removeprefix(f"cd {writer.app.workspace.cwd} && ")}
        elif name == "ExitPlanMode" and isinstance(input, dict):
            input = load("emulators.dialects.claude", "plan_file.with_plan")(writer.agent, input)
        super().__init__(Call(f"toolu_{writer.ids.hex(24)}", "Agent" if name == "Task" else name, input, step))
        self.writer, self.agent, self.app = writer, writer.agent, writer.app
        self.permission = PermissionCheck(self.agent, self.call, lambda: dispatch.check(self.agent, self.call))
        self.running = self._in_hooks = False
        self.message_id, self._siblings = writer.message.get("id"), siblings
        #: The uuid of the call's row; and, once it is finished, what PostToolBatch hooks are told of it.
        self._row = self.agent.store.leaf
        self._summary: Json = {}
        #: The input as the model gave it.
        self._original = input
        #: Whether an earlier process has made the call, and a hook deferred it.
        self.resumed = False
        #: Whether a hook has deferred it in this process, so that it has no result yet.
        self.is_deferred = False
        #: The hooks that ran after the call, whose messages follow its result.
        self._later_hooks: HookResults | None = None

    @property
    def may_overlap(self) -> bool:
        """Whether it may run at once with others of its kind."""
        is_valid = not validation.input_error(self.call.name, self.call.input)
        return is_valid and (self.call.name in ("TaskGet", "TaskList") or rules.only_reads(self.app, self.call))

    def announce(self) -> None:
        if not self.resumed:
            self.writer.add_call(self.call)
            self._row = self.agent.store.message_rows[-1]["uuid"]
        self.app.totals.tools_used.add(self.call.name)

    def permit(self) -> ToolOutcome | None:
        call, denied = self.call, self.app.turn.denied
        if refusal := self._validate():
            return refusal
        call.input = shown = self._with_full_path(call.input)
        refusal = self._decide()
        if call.input == shown:
            if call in denied:  # the result lists it with the full path
                denied[denied.index(call)] = Call(call.id, call.name, shown, call.step)
            call.input = self._original
        elif refusal is None and call.name != "AskUserQuestion":
            self.permission.meta["input_changed"] = True
            return self._validate()
        return refusal

    def run(self) -> ToolOutcome:
        name, meta, workspace = self.call.name, self.permission.meta, self.app.workspace
        self.running, began, cwd = True, self.writer.ids.now(), workspace.cwd
        known = set(workspace.known_files)
        outcome = dispatch.execute(self.agent, self.call)
        self.running = False
        fields = self._hook_input() | {"duration_ms": self.writer.ids.now() - began}
        if outcome.native["error"]:
            fields |= {"error": outcome.output, "is_interrupt": False}
            self._later_hooks = self.agent.run_hooks("PostToolUseFailure", name, fields)
            return outcome
        if name in ("Write", "Edit"):
            by_user = meta["permission_decision"]["source"] == "user_temporary"
            outcome.native["result"]["userModified"] = by_user and "input_changed" in meta
        ended_in = outcome.native.get("ended_in") or cwd
        if hooks := self.agent.run_hooks("PostToolUse", name, fields | {"tool_response": outcome.native["result"]}):
            self.agent.halted |= hooks.stop_reason is not None
            self._later_hooks = hooks
            outcome = load(dispatch.PACKAGE, "replaced.apply")(self.app.process, self.call, outcome, hooks.specific)
        used = [workspace.absolute(self.call.input["file_path"])] if name in ("Read", "Write", "Edit") else []
        for path in used or sorted(set(workspace.known_files) - known):
            self.agent.used_files[path] = None
            if self.app.waiting_skills:
                load(dispatch.PACKAGE, "skill.offer_for")(self.app, path)
            self.agent.load_instructions("load_for", path)
        if ended_in != cwd:
            self.agent.run_hooks("CwdChanged", None, {"old_cwd": cwd, "new_cwd": ended_in})
        return outcome

    def pretend(self, output: str, failed: bool) -> ToolOutcome:
        return self.run()  # the hooks run as usual, and each tool's function looks at the step

    def finish(self, outcome: ToolOutcome) -> None:
        call, native, is_main = self.call, outcome.native, not self.agent.depth
        block = {"tool_use_id": call.id, "type": "tool_result", "content": native["content"]}
        if native["error"] or call.name == "Bash":
            block["is_error"] = native["error"]
        meta = native["meta"] | self.permission.meta
        frame: Json = {"tool_result_meta": [{"id": call.id, **meta}]} if meta else {}
        row = {name: meta[key] for key, name in ROW_FIELDS.items() if key in meta}
        row["sourceToolAssistantUUID"] = self._row
        if decision := meta.get("permission_decision"):
            row["permissionDecision"] = {key.replace("_type", "Type"): value for key, value in decision.items()}
        if call.name == "Bash" and outcome.allowed:
            row["sandboxed"] = False
        if is_main and outcome.allowed:
            row["toolResultScreened"] = False
        if is_main or native["error"]:
            frame["tool_use_result"] = row["toolUseResult"] = native["result"]
        self.writer.add_user_message([block], frame, row)
        if "follows" in native:
            self.writer.add_user_message(native["follows"], {"isSynthetic": True}, {"isMeta": True})
        if is_main and not self.resumed:
            self.app.turn.num_turns += 1 + ("follows" in native)
        if is_main:
            self.app.turn.calls.append(Call(call.id, call.name, self._original, call.step))
        self.agent.show_hook_messages(self._later_hooks)
        if self.agent.main.tasks:
            self.agent.main.tasks.release(call.id)
        if call.step["do"] == "plan" and not outcome.failed:
            load(dispatch.PACKAGE, "todo.go_on_with_plan")(self.agent, call)
        self._summary = self._hook_input() | {"tool_response": native["content"]}
        batch = [tool._summary for tool in self._siblings]
        if all(batch) and not (self.resumed or self.agent.halted or self.agent.session.cancelled()):
            hooks = self.agent.run_hooks("PostToolBatch", None, {"tool_calls": batch})
            self.agent.show_hook_messages(hooks)
            self.agent.halted = bool(hooks and hooks.blocked)

    def abort(self, terminated: bool) -> None:
        """Ends the call after an interrupt, or after a signal that terminates the process."""
        if self.app.turn.overtaken and not (terminated or self.running or self._in_hooks):
            self.permission.meta = {"permission_decision": {"decision": "reject", "source": "user_abort"}}
            self.finish(outcomes.denied("Tool permission request aborted"))
        elif not terminated:
            self.permission.meta = {}
            ended = {"call_ended": "stopped_during_run" if self.running else "stopped_before_run"}
            self.finish(outcomes.rejected(**({} if self._in_hooks else ended)))
        elif self.running and self.call.name == "Bash":
            note = "\n\n\nThis command was cut off: it was killed while Claude Code was shutting down."
            self.finish(outcomes.error(f"Exit code 137{note}", for_claude=[note]))

    def give_up(self) -> None:
        """Ends a deferred call because the client has sent another prompt. That counts for nothing in the new turn."""
        self.is_deferred, self.resumed = False, True
        self.permission.meta = {"permission_decision": {"decision": "reject", "source": "hook", "reason_type": "hook"}}
        why = "A PreToolUse hook deferred this call, so Claude Code did not run it then."
        self.finish(outcomes.refused(outcomes.denied(why, refused_by="hook")))
        self.app.turn.calls.clear()

    def _decide(self) -> ToolOutcome | None:
        if refusal := self.permission.check_input():
            return refusal
        self._in_hooks = True
        hooks = self.agent.run_hooks("PreToolUse", self.call.name, self._hook_input())
        self._in_hooks = False
        refusal = (hooks and self._apply_hooks(hooks)) or self.permission.decide(hooks)
        self.agent.show_hook_messages(hooks)
        if hooks and hooks.stop_reason is not None and (refusal is None or hooks.blocks):
            self.agent.halted = True
        return refusal

    def _with_full_path(self, input: Json) -> Json:
        """Hooks and the client see a file's absolute path, however the model has spelt it."""
        if self.call.name in ("Read", "Write", "Edit") and isinstance(input.get("file_path"), str):
            return input | {"file_path": self.app.workspace.absolute(input["file_path"])}
        return input

    def _apply_hooks(self, hooks: HookResults) -> ToolOutcome | None:
        """Returns the refusal if the PreToolUse hooks keep the call from running."""
        if (late := hooks.aborted) and late.abort:
            meta = {"remedy": {"kind": "host_unanswered_before_run"}} if late.timed_out else {}
            return outcomes.refused(outcomes.error(late.abort, **meta))
        if hooks.blocks:
            return self.permission.block(hooks)
        if hooks.decision == "defer" and len(self._siblings) == 1:
            self.is_deferred = not self.resumed
            load("emulators.dialects.claude.hooks", "deferral.defer")(self.agent, self.call)
        if hooks.updated_input is None:
            return None
        if refusal := self.permission.take_input("PreToolUse", self._with_full_path(hooks.updated_input)):
            return refusal
        if hooks.decision == "allow" and self.call.name in rules.INTERACTIVE:
            self.permission.meta["input_changed"] = True
        return None

    def _hook_input(self) -> Json:
        call = self.call
        return {"tool_name": call.name, "tool_input": self._with_full_path(call.input), "tool_use_id": call.id}

    def _validate(self) -> ToolOutcome | None:
        """Returns the error for a tool that is not on offer, or for invalid input."""
        name = self.call.name
        if name not in self.agent.tools():
            why = f"Error: No such tool available: {name}"
            is_bare = "--bare" in self.app.arguments and name in TOOLS
            if is_bare or (self.agent.definition and name in self.app.tools(self.agent.session.model, False)):
                why += f". {name} is not among the tools available here."
            elif name in (*TOOLS, *TODO_TOOLS) or (name in SEARCH_TOOLS and "Bash" not in self.agent.tools()):
                why += f". {name} is disabled for this session."
            return outcomes.refused(outcomes.invalid(why, why, call_ended="target_unavailable"))
        if not (texts := validation.input_error(name, self.call.input)):
            return None
        if name == "AskUserQuestion":  # nobody is asked, so to the script it is a refusal
            return outcomes.refused(outcomes.invalid(*texts))
        return outcomes.invalid(*texts, remedy={"kind": "advice_to_claude"}, input_invalid=True)
