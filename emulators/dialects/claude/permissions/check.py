"""The permission check of one call: the rules and the mode, and then the PermissionRequest hooks and the client."""

from emulators.dialects.claude import settings, validation
from emulators.dialects.claude.agent import ClaudeAgent
from emulators.dialects.claude.hooks.results import NO_REASON, NO_STDERR, HookResults
from emulators.dialects.claude.permissions import file_rules, outside, patterns, rules
from emulators.dialects.claude.permissions.verdicts import PermissionVerdict
from emulators.dialects.claude.rule_syntax import SOURCE_NAMES, PermissionRule
from emulators.dialects.claude.tools import outcomes
from emulators.engine.events import Call, ToolOutcome
from emulators.errors import Refusal
from emulators.hints import Callable, Json, Wait
from emulators.runtime import waiting

IN_DENIED_FOLDER = "File is in a directory that is denied by your permission settings."
NO_ADVICE: Json = {"denial_words": {"advice": ""}}
#: An allow rule from one of these sources counts as the user's own decision.
USER_SOURCES = {"user": "user_permanent", "local": "user_permanent", "session": "user_temporary"}
#: How long the client may take over a permission request before Notification hooks run.
NOTIFY_SECONDS = 6
FAILED = "Tool permission request failed"
EXPECTED = "Expected {behavior: 'allow', updatedInput?: object} or {behavior: 'deny', message: string}."


class PermissionCheck:
    """Each method that returns a `ToolOutcome` returns the refusal, or None if the call may go on."""

    def __init__(self, agent: ClaudeAgent, call: Call, check_tool: Callable[[], ToolOutcome | None]) -> None:
        #: The tool's own check of its input, which comes before any hook runs.
        self._check_tool = check_tool
        self.agent, self.app, self.session, self.call = agent, agent.app, agent.session, call
        #: What the result's `tool_result_meta` says about the decision.
        self.meta: Json = {}

    def check_input(self) -> ToolOutcome | None:
        return self._check_path() or self._check_tool()

    def _check_path(self) -> ToolOutcome | None:
        """Applies the deny rules to a file tool. That happens before any hook runs."""
        app, call = self.app, self.call
        if call.name not in ("Read", "Write", "Edit", "NotebookEdit"):
            return None
        path, tool = rules.path_of(app, call.name, call.input), rules.PATH_TOOLS[call.name][0]
        why = IN_DENIED_FOLDER
        rule = patterns.path_rule(app.rules["deny"], tool, path, app.workspace)
        if not rule and tool == "Edit":
            verb = "written" if call.name == "Write" else "edited"
            why = f"File is covered by a Read deny rule in your permission settings and cannot be {verb}."
            whole = (rule for rule in app.rules["deny"] if rule.names("Read") and rule.source in SOURCE_NAMES)
            rule = next(whole, None) or file_rules.restricting(app, "deny", "Read", path)
        if not rule:
            return None
        self._explain("deny", rule)
        return self._refuse(outcomes.invalid(why, **self._by_rule(why)), _refuser(rule), "rule")

    def block(self, hooks: HookResults) -> ToolOutcome:
        """Refuses a call that a PreToolUse hook has blocked. Of several, the model hears of the last."""
        framing, message = {"lead": f"{hooks.name} hook error: "}, hooks.blocks[-1]
        if hooks.reason in ("", NO_REASON):
            framing["stand_in"] = hooks.reason or NO_STDERR
        outcome = self._refuse(outcomes.denied(framing["lead"] + message, refused_by="hook"), "hook", "hook")
        self.meta["permission_decision"]["hook_framing"] = framing
        return outcome

    def take_input(self, event: str, updated: Json) -> ToolOutcome | None:
        """Gives the call a hook's `updatedInput`, if that is valid."""
        call, given, denied = self.call, self.call.input, self.app.turn.denied
        if issues := validation.rewrite_error(call.name, updated):
            return self._refuse_input(event, f"failed schema validation: {issues}")
        call.input = validation.known_input(call.name, updated)
        if refusal := self.check_input():
            call.input = given
            if call in denied:
                denied.remove(call)
            return self._refuse_input(event, f"the tool refused: {refusal.output}")
        return None

    def _refuse_input(self, event: str, problem: str) -> ToolOutcome | None:
        why = f"{event} hook for {self.call.name} returned updatedInput that {problem}"
        why += "\nThe tool input from the model was valid."
        if event == "PermissionRequest":
            return self._apply_hook_answer({"behavior": "deny", "message": why})
        return self._refuse(outcomes.denied(why, refused_by="hook"), "hook", "hook")

    def decide(self, hooks: HookResults | None) -> ToolOutcome | None:
        app, call = self.app, self.call
        own = rules.own_verdict(app, call)
        verdict = self._verdict(hooks, own)
        if any(rule.content for rule in app.rules["deny"] + app.rules["ask"]):  # no mode or hook overrules these
            verdict.doubt = verdict.doubt or own.doubt
        if call.name == "Bash":
            outside.doubt_command(app, verdict)
        self._explain(verdict.behavior, verdict.rule, verdict)
        if app.mode == "auto" and not app.is_judged:
            app.process.unemulated("switch to auto mode with an older model", self.session.model)
        if verdict.doubt:
            app.process.unemulated(f"verdict on {verdict.doubt}", f"{call.name}({rules.description(app, call) or ''})")
        if verdict.behavior == "allow":
            source = USER_SOURCES.get(verdict.rule.source, "config") if verdict.rule else "config"
            self._record("accept", "hook" if verdict.kind == "hook" else source, verdict.kind)
            return None
        if verdict.behavior == "deny":
            source = _refuser(verdict.rule) if verdict.kind == "rule" else "config"
            return self._deny(
                verdict,
                self._by_rule(verdict.message) if verdict.rule else {},
                source,
                notify=not (hooks and hooks.decision),
            )
        if app.mode == "dontAsk" and verdict.kind != "hook":
            why = f"Permission to use {call.name} has been denied because Claude Code is running in don't ask mode."
            return self._deny(PermissionVerdict("deny", "mode", why), {"refused_by": "dont_ask"} | NO_ADVICE)
        if app.prompt_tool == "stdio":
            return self._ask_client(verdict)
        if verdict.kind != "hook" and (answer := self._ask_hooks(verdict, self.session.wait)):
            return self._apply_hook_answer(answer)
        if app.no_prompts:
            why = "no approval surface in this session; permission request denied automatically"
            message = "Permission for this tool use was denied."
            verdict = PermissionVerdict("deny", "asyncAgent", message, decision_reason=why)
            return self._deny(verdict, NO_ADVICE)
        if self.agent.in_background and not app.prompt_tool:
            message, why = f"Permission to use {call.name} has been denied.", "Permission prompts are not available"
            verdict = PermissionVerdict("deny", "asyncAgent", message, decision_reason=f"{why} in this context")
            return self._deny(verdict, NO_ADVICE)
        return self._ask_tool(app.prompt_tool) if app.prompt_tool else self._deny(verdict, {})

    def _verdict(self, hooks: HookResults | None, own: PermissionVerdict) -> PermissionVerdict:
        app, call = self.app, self.call
        if hooks and hooks.decision == "allow" and hooks.updated_input and call.name in rules.INTERACTIVE:
            return own if own.rule else PermissionVerdict("allow", "hook")  # the hook has answered for the user
        if rules.is_final(call, own):
            return rules.without_person(app, own)
        if hooks and hooks.decision == "ask" and not own.is_safety_check:
            why = hooks.reason or f"Hook PreToolUse:{call.name} asked for confirmation for this tool"
            details = hooks.asker() | ({"blocked_path": own.details.get("blocked_path")} if call.name == "Read" else {})
            return PermissionVerdict("ask", "hook", why, decision_reason=hooks.reason, **details)
        is_held_by_plan = app.mode == "plan" and own.behavior != "allow" and call.name not in ("Read", "Glob", "Grep")
        if hooks and hooks.decision == "allow" and not own.is_safety_check and not is_held_by_plan:
            return PermissionVerdict("allow", "hook")
        return rules.in_mode(app, call, own)

    def _by_rule(self, message: str) -> Json:
        """What a result says of a rule's refusal: also whether its message does no more than name the call."""
        name, given = self.call.name, self.call.input
        what = f"Bash with command {given['command']}" if name == "Bash" else name
        is_plain = message in (IN_DENIED_FOLDER, f"Permission to use {what} has been denied.")
        is_plain |= name == "Read" and message.startswith("Permission to read")
        return {"refused_by": "rule"} | ({"denial_words": {"only_names_call": True}} if is_plain else {})

    def _explain(self, behavior: str, rule: PermissionRule | None, verdict: PermissionVerdict | None = None) -> None:
        """Notes what decided, for the journal."""
        listed = verdict.part_rules if verdict else []
        is_allowed_line = verdict and verdict.kind == "subcommandResults" and behavior == "allow"
        if listed := [rule] if rule else listed:
            flag = "--allowedTools" if behavior == "allow" else "--disallowedTools"
            sources = (it.where or (flag if it.source == "cliArg" else it.source) for it in listed)
            self.call.rule = f"{behavior} {', '.join(it.text for it in listed)}"
            self.call.rule_source = ", ".join(dict.fromkeys(sources))
        elif is_allowed_line and rules.only_reads(self.app, self.call):
            self.call.rule = "read-only command"
        elif verdict:
            why = "a hook" if verdict.kind == "hook" else verdict.details.get("decision_reason") or verdict.message
            self.call.rule = why or f"mode {self.app.mode}"

    def _ask_hooks(self, verdict: PermissionVerdict, wait: Wait) -> Json:
        fields = {"tool_name": self.call.name, "tool_input": self.call.input}
        if suggested := verdict.details.get("permission_suggestions"):
            # With a blocked path, only the client is offered the rule for the command.
            others = [it for it in suggested if it.get("rules", [{}])[0].get("toolName") != "Bash"]
            fields["permission_suggestions"] = others if "blocked_path" in verdict.details else suggested
        hooks = self.agent.run_hooks("PermissionRequest", self.call.name, fields, wait)
        return hooks.permission if hooks else {}

    def _ask_client(self, verdict: PermissionVerdict) -> ToolOutcome | None:
        """Asks the client while the hooks run. The first answer counts."""
        app, call, done = self.app, self.call, False
        hook_answer: Json = {}

        def run_hooks() -> None:
            try:
                hook_answer.update(self._ask_hooks(verdict, waiting.interruptible(lambda: done, self.session.wait)))
            except waiting.Interrupted:
                return
            waiting.wake()

        def wait_for_either(until: Callable[[], object], timeout: float | None = None) -> bool:
            waiting.spawn(run_hooks)
            if self.agent.has_hooks("Notification"):
                waiting.spawn(self._notify_of_prompt, lambda: done)
            return self.session.wait(lambda: hook_answer or until(), timeout)

        request = {"subtype": "can_use_tool", "tool_name": call.name, "display_name": call.name, "input": call.input}
        request |= app.mcp.permission_fields(call.name) if app.mcp else {}
        request |= {"description": rules.description(app, call), **verdict.details, "tool_use_id": call.id}
        request |= {"decision_reason_type": verdict.kind, "agent_id": self.agent.identity.get("agent_id")}
        app.client.report_state("requires_action")
        try:
            response = app.client.ask(_without_none(request), wait_for_either)
        except waiting.Interrupted:
            app.turn.denied.append(call)
            raise
        finally:
            done = True
            waiting.wake()
            app.client.report_state("running")
        if response is None and hook_answer:
            return self._apply_hook_answer(hook_answer)
        if response is None:
            return self._fail(f"{FAILED}: AbortError: Tool permission stream closed before response received")
        if response.get("subtype") == "error":
            return self._fail(f"{FAILED}: Error: {response.get('error')}")
        return self._apply_answer(settings.table(response, "response"), "The canUseTool callback")

    def _notify_of_prompt(self, answered: Callable[[], bool]) -> None:
        if not waiting.wait(answered, NOTIFY_SECONDS):
            message, kind = f"Claude needs your permission to use {self.call.name}", "permission_prompt"
            if self.app.client.is_terminal:
                message = "Claude needs your permission"
            self.agent.main.run_hooks(
                "Notification", kind, {"message": message, "notification_type": kind}, waiting.wait
            )

    def _ask_tool(self, name: str) -> ToolOutcome | None:
        call, pool = self.call, self.app.mcp_pool()
        if name not in pool.named_tools():
            why = f"Error: MCP tool {name} (passed via --permission-prompt-tool) not found. Available MCP tools:"
            raise Refusal(f"{why} {', '.join(pool.named_tools()) or 'none'}")
        question = {"tool_name": call.name, "input": call.input, "tool_use_id": call.id}
        from emulators.dialects.claude.tools.mcp import outcome_of

        outcome = outcome_of(name, "", pool.call(name, question, call.id, self.session.wait))
        if outcome.failed:
            why = f"Error calling tool ({call.name}): {outcome.output}"
            return outcomes.refused(outcomes.invalid(why, why))
        return self._apply_answer(settings.parse_object(outcome.output) or {}, "The permission prompt tool")

    def _apply_answer(self, answer: Json, sender: str) -> ToolOutcome | None:
        if answer.get("behavior") == "allow" and isinstance(answer.get("updatedInput", {}), dict):
            self.session.record_hook("can_use_tool", "allow")
            self._allow(answer, "user_temporary")
            return None
        if answer.get("behavior") != "deny" or not isinstance(answer.get("message"), str):
            why = f"{sender} returned an invalid permission result. {EXPECTED}"
            self.app.process.violation(why)
            return self._fail(why)
        self.session.record_hook("can_use_tool", "deny", answer["message"])
        if answer.get("interrupt"):
            return self._interrupt()
        return self._refuse(outcomes.denied(answer["message"]), "user_reject")

    def _apply_hook_answer(self, answer: Json) -> ToolOutcome | None:
        if answer["behavior"] == "allow":
            if answer.get("updatedInput"):
                asked_about = self.call.input
                if refusal := self.take_input("PermissionRequest", answer["updatedInput"]):
                    return refusal
                verdict = rules.own_verdict(self.app, self.call)
                is_guarded = verdict.is_by_ask_rule or verdict.is_safety_check
                if verdict.behavior == "deny" or is_guarded:
                    self.call.input, verdict.behavior = asked_about, "deny"
                    source = _refuser(verdict.rule) if verdict.kind == "rule" else "config"
                    return self._deny(verdict, {} if is_guarded else {"refused_by": "rule"}, source)
            self._allow(answer | {"updatedInput": self.call.input}, "hook", "hook")
            return None
        message = answer.get("message")
        verdict = PermissionVerdict("deny", "hook", message or "Permission denied by hook", decision_reason=message)
        is_silent = answer.get("interrupt") and self.app.prompt_tool == "stdio"
        outcome = self._deny(verdict, {"refused_by": "hook"}, "hook", notify=not is_silent)
        if not message:
            self.meta["permission_decision"]["hook_framing"] = {"stand_in": verdict.message}
        if answer.get("interrupt"):
            self.app.turn.denied.remove(self.call)
            self.meta = {}
            return self._interrupt("system")
        return outcome

    def _allow(self, answer: Json, source: str, kind: str | None = None) -> None:
        self.call.input = settings.table(answer, "updatedInput") or self.call.input
        if answer.get("updatedPermissions"):
            from emulators.dialects.claude.permissions import updates

            updates.apply(self.app, answer["updatedPermissions"])
        self._record("accept", source, kind)

    def _deny(self, verdict: PermissionVerdict, meta: Json, source: str = "config", notify: bool = True) -> ToolOutcome:
        """Refuses a call that the client was not asked about."""
        fields = {"decision_reason_type": verdict.kind, "decision_reason": verdict.details.get("decision_reason")}
        fields |= {"agent_id": self.agent.identity.get("agent_id"), "message": verdict.message}
        if verdict.behavior == "deny":
            fields["decision_reason_code"] = verdict.details.get("decision_reason_code")
        elif verdict.kind == "subcommandResults":
            fields["decision_reason"] = None
        fields = _without_none(fields)
        if notify:
            self.app.client.notify("permission_denied", tool_name=self.call.name, tool_use_id=self.call.id, **fields)
        if verdict.behavior == "ask":
            return self._refuse(outcomes.error(verdict.message, non_execution_kind="user-rejected"), source)
        return self._refuse(outcomes.denied(verdict.message, **meta | verdict.meta), source, verdict.kind)

    def _interrupt(self, source: str = "user") -> ToolOutcome:
        via = {"via": "terminal" if self.app.client.is_terminal else "client"} if source == "user" else {}
        self.app.turn.interrupted_by = {"source": source, "reason": "permission_denied", **via}
        self.app.turn.denied.append(self.call)
        self.agent.main.session.interrupt()
        return outcomes.rejected()

    def _fail(self, why: str) -> ToolOutcome:
        return self._refuse(outcomes.denied(why), "config", "other")

    def _refuse(self, outcome: ToolOutcome, source: str, kind: str | None = None) -> ToolOutcome:
        self._record("reject", source, kind)
        self.app.turn.denied.append(self.call)
        return outcomes.refused(outcome)

    def _record(self, decision: str, source: str, kind: str | None) -> None:
        self.meta["permission_decision"] = _without_none({"decision": decision, "source": source, "reason_type": kind})


def _refuser(rule: PermissionRule | None) -> str:
    return "user_reject" if rule and rule.source in USER_SOURCES else "config"


def _without_none(fields: Json) -> Json:
    return {key: value for key, value in fields.items() if value is not None}
