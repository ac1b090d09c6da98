"""One tool call: its checks, rules and hooks, in qwen's order."""

from __future__ import annotations

from emulators.dialects.qwen import calls, effects, permissions, surface
from emulators.dialects.qwen.results import QwenResult, ToolError, refused
from emulators.engine.events import Call, StopTurn, ToolOutcome, is_pretended
from emulators.engine.tools import ToolRun
from emulators.hints import TYPE_CHECKING, Json, Step

if TYPE_CHECKING:
    from emulators.dialects.qwen.session import QwenSession

DECLINED = 'Qwen Code requires permission to use "{}", but that permission was declined'
#: qwen may take a turn for a loop after so many equal calls in a row, or so many calls in all.
MOST_REPEATS, MOST_CALLS = 5, 100


class QwenToolRun(ToolRun):
    def __init__(self, session: QwenSession, step: Step) -> None:
        super().__init__(Call(f"call_{session.ids.hex(24)}", *calls.native(step, session.cwd), step))
        self.session, self.chat = session, session.chat
        self.effect = effects.Effect(session, self.call)
        self.asked = self.started = False
        #: Whether an `ask` rule, or the plan mode, is why it asks. The answer is then not remembered.
        self.must_ask = False
        self._use_id = f"toolu_{session.ids.now()}_{session.ids.hex(9)}"

    def announce(self) -> None:
        self.session.show_call(self)

    def permit(self) -> ToolOutcome | None:
        session, call = self.session, self.call
        made = [tool.call for message in session.turn.messages[-MOST_CALLS - 1 :] for tool in message.tools]
        repeats = sum((one.name, one.input) == (made[-1].name, made[-1].input) for one in made[-MOST_REPEATS:])
        if len(made) > MOST_CALLS or repeats == MOST_REPEATS:
            session.process.unemulated("the detection of loops", "a turn with many calls, or with equal ones")
        try:
            if problem := self._unavailable():
                return problem
            self.effect.check()
            if refusal := self._approve():
                return refusal
        except ToolError as error:
            return QwenResult(*error.args, error=True)
        if not self.asked:
            session.show_start(self)
        verdict = session.run_hooks("PreToolUse", call.name, **self._about())
        if verdict and verdict.permission == "ask" and self.chat.can_ask:
            session.process.unemulated("the answer `ask` to a client", "a PreToolUse hook")
        if verdict and (verdict.permission in ("deny", "ask") or verdict.stops):
            return refused(session.refusal_text("hook", call.name, verdict.reason))
        self.started = True
        return None

    def run(self) -> ToolOutcome:
        try:
            return self._after(self.effect.run())
        except ToolError as error:
            return self._after(QwenResult(*error.args, error=True))

    def pretend(self, output: str, failed: bool) -> ToolOutcome:
        return self._after(self.effect.pretend(output, failed))

    def finish(self, outcome: ToolOutcome) -> None:
        assert isinstance(outcome, QwenResult)
        call, key = self.call, "error" if outcome.is_error else "output"
        response = {"functionResponse": {"id": call.id, "name": call.name, "response": {key: outcome.content}}}
        status = "cancelled" if outcome.was_interrupted else "error" if outcome.is_error else "success"
        execution = status if self.started else "not_started"
        about: Json = {"callId": call.id, "status": status, "executionStatus": execution}
        if outcome.is_error and not outcome.was_interrupted:
            about |= {"error": {}, "errorType": "execution_denied" if outcome.is_denial else "execution_failed"}
        shown = about | {"resultDisplay": outcome.content if outcome.display is None else outcome.display}
        self.chat.store.add("tool_result", message={"role": "user", "parts": [response]}, toolCallResult=shown)
        self.session.show_result(self, outcome)
        if outcome.final and not outcome.allowed:
            raise StopTurn(outcome.content)

    def _unavailable(self) -> QwenResult | None:
        session, call, name = self.session, self.call, self.call.name
        if not self.chat.rules.enabled(name):
            text = f'"{name}" is not listed in the active core tools allowlist'
            if rule := self.chat.rules.disabling(name):
                call.rule, call.rule_source = rule.text, rule.source
                text = f'{DECLINED.format(name)}. Matching deny rule: "{rule.text}".'
            return refused(session.refusal_text("disabled", name, text))
        if name not in self.chat.tools():
            server = call.step.get("server")
            known = self.chat.servers and server in self.chat.servers.connections
            text = f'Tool "{name}" not found ' + (f'on MCP server "{server}".' if known else "in registry.")
            raise ToolError(session.refusal_text("unknown", name, text))
        if not (name.startswith("mcp__") or is_pretended(call.step)):
            session.process.check_surface(surface.TOOLS, [name], "a `tool` step")
        return None

    def _approve(self) -> QwenResult | None:
        session, call, chat = self.session, self.call, self.chat
        verdict = permissions.decide(chat, call, session.process)
        if verdict.decision == "deny":
            return refused(session.refusal_text(verdict.cause, call.name, verdict.reason))
        if verdict.decision == "ask" or verdict.cause == "auto-edit":
            self.effect.prepare()
        if verdict.decision == "allow":
            return None
        if not chat.can_ask:
            cannot = f"{DECLINED.format(call.name)} (non-interactive mode cannot prompt for confirmation)."
            result = refused(verdict.reason or cannot)
            result.needed_approval = not verdict.reason
            return result
        hooked = session.run_hooks("PermissionRequest", call.name, tool_name=call.name, tool_input=call.input)
        if hooked and hooked.behavior == "allow":
            return None
        if hooked and hooked.behavior:
            return refused(hooked.reason or f'Permission denied by hook for "{call.name}"')
        self.asked, self.must_ask = True, verdict.cause != "default"
        return session.ask(self)

    def _about(self) -> Json:
        call = self.call
        return {"tool_name": call.name, "tool_input": call.input, "tool_use_id": self._use_id, "tool_call_id": call.id}

    def _after(self, result: QwenResult) -> QwenResult:
        run, name, about = self.session.run_hooks, self.call.name, self._about() | {"duration_ms": 0}
        if result.is_error:
            run("PostToolUseFailure", name, **about, error=result.content, is_interrupt=False)
            return result
        shown = result.text if name == calls.SHELL else result.display or ""
        response = {"llmContent": result.content, "returnDisplay": shown}
        verdict = run("PostToolUse", name, **about, tool_response=response)
        if verdict and verdict.stops:
            result = QwenResult(verdict.reason, error=True)
            result.is_denial = True
        result.content = result.content or f"({name} completed with no output)"
        return result
