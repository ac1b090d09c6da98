"""One occurrence of an event: its hooks run at once, and the client is shown how each went."""

from _thread import allocate_lock

from emulators.dialects.claude import surface_hooks
from emulators.dialects.claude.app import ClaudeApp
from emulators.dialects.claude.hooks import journal, matching, sources
from emulators.dialects.claude.hooks.results import HookAnswer, HookResults
from emulators.dialects.claude.hooks.running import RunningHook
from emulators.engine.session import AgentSession
from emulators.engine.tools import load
from emulators.hints import Json, Wait
from emulators.runtime import waiting

JUDGED, STOPS = ("prompt", "agent"), ("Stop", "SubagentStop")
#: The function that runs each type of hook.
FUNCTIONS = {"command": "command.run", "http": "web.run", "mcp_tool": "mcp_tool.run", "callback": "callback.run"}
FUNCTIONS |= dict.fromkeys(JUDGED, "judged.run")
PACKAGE = "emulators.dialects.claude.hooks"
#: The client is always shown the hooks of the first events, and never those of the second.
ALWAYS_SHOWN = ("SessionStart", "Setup")
NEVER_SHOWN = (
    *("SessionEnd", "StopFailure", "Interrupt", "PreCompact", "PostCompact", "CwdChanged", "InstructionsLoaded"),
    *("Notification", "WorktreeCreate", "WorktreeRemove", "ConfigChange", "FileChanged"),
)
#: For these, the first hook that decides is not kept waiting for the others.
FIRST_DECIDES = ("PermissionRequest", "UserPromptSubmit", "UserPromptExpansion")


class ClaudeHookEvent:
    """`subject` is what the matchers are tried on, and `payload` is each hook's input."""

    def __init__(self, app: ClaudeApp, session: AgentSession, subject: str | None, payload: Json, wait: Wait) -> None:
        self.app, self.session, self.subject, self.payload, self.wait = app, session, subject, payload, wait
        self.event: str = payload["hook_event_name"]
        named = subject and self.event not in ("SubagentStop", "UserPromptExpansion")
        self.results = HookResults(f"{self.event}:{subject}" if named else self.event)
        #: The answers that have come and are not yet in the results, and the hooks that are still waited for.
        self._answers: list[HookAnswer] = []
        self._running: list[RunningHook] = []
        #: Held to hand an answer in, or to stop waiting for it, so that exactly one thread journals each hook.
        self._lock = allocate_lock()
        self._warned = False

    def run(self, configured: list[sources.ConfiguredHook]) -> HookResults:
        hooks, results = self._applicable(configured), self.results
        everyone = [RunningHook(self.app, self.session, hook, self.payload, self.wait) for hook in hooks]
        self._running = everyone.copy()
        for index, running in enumerate(everyone):
            running.index, running.only_callbacks = index, all(hook.type == "callback" for hook in hooks)
            self._announce(running)
        for running in everyone:
            self._start(running)
        try:
            self._collect()
        except waiting.Interrupted:
            for running in everyone:
                if self.session.cancelled() and not running.in_background:
                    running.report_cancelled()
            raise
        for running in everyone:
            if running.answer and not running.in_background:
                journal.record(running, running.answer, results)
        return results

    def _applicable(self, configured: list[sources.ConfiguredHook]) -> list[sources.ConfiguredHook]:
        if self.event not in (*ALWAYS_SHOWN, "SessionEnd") or self.subject in ("clear", "compact"):
            configured = configured + sources.callbacks(self.app.callbacks.get(self.event))
        unique = {}
        for hook in configured:
            condition = hook.handler.get("if")
            if (hook.type == "http" and self.event in ALWAYS_SHOWN) or not matching.matches(hook.matcher, self.subject):
                continue
            if not condition or matching.condition_holds(self.app, condition, self.payload):
                unique[hook.identity] = hook
        return list(unique.values())

    def _announce(self, running: RunningHook) -> None:
        asked_for = "--include-hook-events" in self.app.arguments and self.event not in NEVER_SHOWN
        if (asked_for or self.event in ALWAYS_SHOWN) and running.hook.type != "callback":
            about = {"hook_name": self.results.name, "hook_event": self.event}
            running.notice = {"hook_id": self.app.client.ids.uuid4(), **about}
            if running.hook.type not in JUDGED:
                self.app.client.notify("hook_started", **running.notice)

    def _start(self, running: RunningHook) -> None:
        """Returns once the hook is under way, so that hooks start in their order."""
        waiting.spawn(self._run_one, running)
        waiting.wait(lambda: running.started or running not in self._running)

    def _collect(self) -> None:
        while self._next_answer():
            if self.event in FIRST_DECIDES and (self.results.permission or self.results.blocked):
                with self._lock:
                    for running in list(self._running):
                        running.go_to_background()
                return
        self.app.background_hooks += self._running

    def _next_answer(self) -> bool:
        """Waits for a hook to end, and adds its answer. False if none is left."""
        self.wait(lambda: self._answers or all(running.in_background for running in list(self._running)))
        with self._lock:
            if not self._answers:
                return False
            answer = self._answers.pop(0)
        self.results.add(answer)
        if answer.no_verdict and not answer.block and self.event == "PreToolUse" and not self._warned:
            self._warned = True
            problem = "didn't answer in time" if answer.timed_out else "gave no usable answer"
            about = {
                "hook_event": self.event,
                "tool_use_id": self.payload["tool_use_id"],
                "timed_out": answer.timed_out,
            }
            fields = {"level": "warning", "tag": "hook_no_verdict", "hook_no_verdict": about}
            self.app.client.notify(
                "informational", content=f"A hook {problem}, so it didn't check this action.", **fields
            )
        return True

    def _run_one(self, running: RunningHook) -> None:
        """Runs on the hook's own thread."""
        try:
            answer: HookAnswer = load(PACKAGE, FUNCTIONS[running.hook.type])(running)
        except waiting.Interrupted:
            self._running.remove(running)
            waiting.wake()
            return
        answer.origin = running.hook.origin
        self._remove_if_once(running.hook, answer)
        if running.notice and answer.response:
            self.app.client.notify("hook_response", **running.notice, **answer.response)
            self.app.client.wire.flush()
        self.app.process.check_surface(surface_hooks.OUTPUT, answer.output, running.hook.origin.where)
        self._apply_failure(running, answer)
        report = _report(running, answer)
        with self._lock:
            if running.in_background:
                journal.record(running, answer, None)
            else:
                self.results.reports.append(report)
                if answer.block or answer.error is not None:
                    self.results.failures.append(f"{running.hook.label}: {answer.response.get('stderr', '').strip()}")
                self._answers.append(answer)
            running.answer = answer
            self._running.remove(running)
        if running.in_background and answer.block and running.handler.get("asyncRewake") and self.app.on_rewake:
            self.app.on_rewake(answer.block[0])
        waiting.wake()

    def _remove_if_once(self, hook: sources.ConfiguredHook, answer: HookAnswer) -> None:
        """`once` works only in a skill, after a success, and where the matcher is the very subject."""
        succeeded = answer.error is None and not answer.block
        if hook.handler.get("once") and hook.origin.is_skill and succeeded and (hook.matcher or None) == self.subject:
            self.app.hooks[self.event] = [other for other in self.app.hooks[self.event] if other is not hook]

    def _apply_failure(self, running: RunningHook, answer: HookAnswer) -> None:
        label, stderr = running.hook.label, answer.response.get("stderr", "")
        if self.event == "SessionEnd" and (answer.timed_out or ((answer.block or answer.error) and stderr)):
            why = "Hook cancelled" if answer.timed_out else stderr
            self.app.client.wire.error(f"SessionEnd hook [{label}] failed: {why}\n")
        is_to_block = running.handler.get("onFailure") == "block" and not running.in_background
        if is_to_block and answer.error is not None and running.hook.type not in JUDGED and self.event not in STOPS:
            why = f'{"timed out" if answer.timed_out else "failed"}; blocking because onFailure is "block"'
            why = f"{why}\n{answer.error}".strip()
            answer.block = why, f"[{label}]: {why}"


def _report(running: RunningHook, answer: HookAnswer) -> str:
    failed = answer.block or answer.error is not None
    printed = answer.response.get("stderr" if failed else "stdout", "").strip()
    report = f"{running.event} [{running.hook.label}] {'failed' if failed else 'completed successfully'}"
    return f"{report}: {printed}" if printed else report
