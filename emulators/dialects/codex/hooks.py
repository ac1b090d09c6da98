"""Runs a thread's command hooks. Those of one event run at once, and are reported in their configured order."""

import contextlib
import os
import pwd

from emulators.dialects.codex import frames
from emulators.dialects.codex.hook_config import CodexHook
from emulators.dialects.codex.hook_output import COMPACTIONS, PERMISSIONS, STARTS, CodexHookResult
from emulators.dialects.codex.thread import CodexThread
from emulators.engine.events import HookDetails, Prompt, StopTurn
from emulators.engine.session import AgentSession
from emulators.hints import HookDecision, Json, Wait
from emulators.runtime import waiting
from emulators.toolkit import hooks
from emulators.toolkit.commands import bash


class CodexHooks:
    def __init__(self, session: AgentSession, thread: CodexThread, configured: list[CodexHook]) -> None:
        self._session = session
        self._thread = thread
        self.configured = configured
        #: The sources of the SessionStart events that are still to fire.
        self.starts = [thread.origin]
        #: Whether this turn goes on because a hook has blocked its stop.
        self._stop_blocked = False
        #: The messages of `async` hooks that have ended, until they are shown.
        self._messages: list[str] = []

    def on_turn_start(self) -> None:
        self._stop_blocked = False
        self.show_messages()
        self.run_starts()

    def run_starts(self) -> None:
        while self.starts:
            source = self.starts.pop(0)
            if not self._thread.parent:
                _stop_if_refused(self.run("SessionStart", {"source": source}, (source,)))
            elif source != "compact":
                _stop_if_refused(self.run("SubagentStart", {}, (_role(self._thread),)))

    def on_prompt(self, text: str) -> list[str]:
        """Returns the hooks' context, which follows the prompt."""
        results = self.run("UserPromptSubmit", {"prompt": text})
        if any(one.status in ("blocked", "stopped") for one in results):
            self._add_context(results)
        _stop_if_refused(results)
        return _context(results)

    def on_compaction(self, event: str, trigger: str) -> None:
        if event == "PostCompact":
            self.starts.append("compact")
        if any(one.status in ("blocked", "stopped") for one in self.run(event, {"trigger": trigger}, (trigger,))):
            raise waiting.Interrupted

    def on_stop(self, last_message: str) -> Prompt | None:
        """Returns the hooks' feedback, if they block the stop."""
        fields: Json = {"stop_hook_active": self._stop_blocked, "last_assistant_message": last_message or None}
        if parent := self._thread.parent:
            fields |= {"transcript_path": parent.rollout.path, "agent_transcript_path": self._thread.rollout.path}
        results = self.run("SubagentStop" if parent else "Stop", fields, (_role(self._thread),))
        fragments = [{"text": one.reason, "hookRunId": one.id} for one in results if one.status == "blocked"]
        if not fragments or any(one.status == "stopped" for one in results):
            return None
        self._stop_blocked = True
        return Prompt("\n".join(one["text"] for one in fragments), "feedback", {"fragments": fragments})

    def on_interrupt(self) -> None:
        if not self._thread.parent:
            self.run("Interrupt", {})

    def on_close(self) -> None:
        """Runs the SessionEnd hooks. The client is not notified, and no interrupt ends them."""
        whole = _payload(self._thread, "SessionEnd")
        payload = {key: whole[key] for key in ("session_id", "transcript_path", "cwd", "hook_event_name")}
        payload["reason"] = "other"
        for hook, run in _run_together(self._matching("SessionEnd", ("other",)), payload, waiting.wait).items():
            problem = "timed out" if run.status is None else f"exited with status {run.status}" if run.status else ""
            ran = HookDetails(hook.handler["command"], payload, run.status, run.stdout, run.stderr, problem)
            self._session.record_hook("SessionEnd", "none", ran=ran, outranked=True)

    def show_messages(self) -> None:
        while self._messages:
            self._thread.warn(self._messages.pop(0))

    def run(
        self, event: str, fields: Json, names: tuple[str | None, ...] = (None,), id_suffix: str = ""
    ) -> list[CodexHookResult]:
        """Runs each hook whose matcher fits one of the `names`."""
        session, thread = self._session, self._thread
        if not (matching := self._matching(event, names)):
            return []
        thread.rollout.flush()  # a hook may read the transcript
        payload, began = _payload(thread, event) | fields, thread.ids.now()
        shown = {hook: _shown(hook, id_suffix, began) for hook in matching if not hook.background}
        for hook in matching:
            if hook.background:
                waiting.spawn(self._run_in_background, hook, payload)
            else:
                thread.notify_in_turn("hook/started", run=shown[hook])
        session.wire.flush()
        cancelled = waiting.never if event == "Interrupt" else session.cancelled
        runs = _run_together(list(shown), payload, waiting.interruptible(cancelled))
        results = {hook: CodexHookResult(shown[hook]["id"], hook, runs[hook]) for hook in shown}
        now, last = thread.ids.now(), [hook for hook in runs if results[hook].allows][-1:]
        for hook, result in results.items():
            if hook not in last:  # of several new inputs, that of the last hook to end counts
                result.updated_input = None
            session.record_hook(event, _journal_decision(event, result), result.reason, result.details(payload))
            ended = {"status": result.status, "completedAt": now // 1000, "durationMs": now - began}
            thread.notify_in_turn("hook/completed", run=shown[hook] | ended | {"entries": result.entries})
        if event != "UserPromptSubmit":
            self._add_context(list(results.values()))
        return list(results.values())

    def _add_context(self, results: list[CodexHookResult]) -> None:
        for text in _context(results):
            self._thread.add_context("developer", text)

    def _run_in_background(self, hook: CodexHook, payload: Json) -> None:
        """An `async` hook decides nothing. Only its `systemMessage` is shown, after the next model message."""
        result = CodexHookResult("", hook, _run(hook, payload, waiting.wait))
        self._session.record_hook(hook.event, "none", ran=result.details(payload))
        self._messages += [entry["text"] for entry in result.entries if entry["kind"] == "warning"]

    def _matching(self, event: str, names: tuple[str | None, ...]) -> list[CodexHook]:
        of_event = (hook for hook in self.configured if hook.event == event)
        return [hook for hook in of_event if any(hooks.matches(hook.matcher, name) for name in names)]


def _shell() -> str:
    """The user's shell, from the password file and not from `SHELL`, if codex knows its kind."""
    try:
        own = pwd.getpwuid(os.getuid()).pw_shell
    except KeyError:
        own = ""
    return own if os.path.basename(own) in ("bash", "zsh", "sh") and os.path.exists(own) else bash()


def _run(hook: CodexHook, payload: Json, wait: Wait) -> hooks.HookRun:
    return hooks.run(hook.handler, payload, payload["cwd"], wait, hook.variables, [_shell(), "-c", hook.command])


def _run_together(matching: list[CodexHook], payload: Json, wait: Wait) -> dict[CodexHook, hooks.HookRun]:
    """Each hook's run, in the order that they ended."""
    runs: dict[CodexHook, hooks.HookRun] = {}

    def run_one(hook: CodexHook) -> None:
        with contextlib.suppress(waiting.Interrupted):
            runs[hook] = _run(hook, payload, wait)
        waiting.wake()

    for hook in matching:
        waiting.spawn(run_one, hook)
    wait(lambda: len(runs) == len(matching), None)
    return runs


def _shown(hook: CodexHook, id_suffix: str, now: int) -> Json:
    """A run that is starting, as the app server shows it."""
    return {
        "id": f"{frames.snake(hook.name).replace('_', '-')}:{hook.order}:{hook.path}{id_suffix}",
        "eventName": hook.name,
        "handlerType": "command",
        "executionMode": "sync",
        "scope": "thread" if hook.event in STARTS else "turn",
        "sourcePath": hook.path,
        "source": hook.source,
        "displayOrder": hook.order,
        "status": "running",
        "statusMessage": hook.handler.get("statusMessage"),
        "startedAt": now // 1000,
        "completedAt": None,
        "durationMs": None,
        "entries": [],
    }


def _context(results: list[CodexHookResult]) -> list[str]:
    return [entry["text"] for result in results for entry in result.entries if entry["kind"] == "context"]


def _role(thread: CodexThread) -> str:
    return thread.rollout.meta.get("agent_role") or "default"


def _stop_if_refused(results: list[CodexHookResult]) -> None:
    for result in results:
        if result.status in ("blocked", "stopped"):
            raise StopTurn(result.reason)


def _journal_decision(event: str, result: CodexHookResult) -> HookDecision:
    if result.status in ("blocked", "stopped"):
        return "deny" if event in PERMISSIONS else "block"
    return "allow" if result.allows else "none"


def _payload(thread: CodexThread, event: str) -> Json:
    mode = "bypassPermissions" if thread.settings.policy.approval == "never" else "default"
    return {
        "session_id": thread.root_id,
        **({} if event == "SessionStart" else {"turn_id": thread.turn["id"]}),
        **({"agent_id": thread.id, "agent_type": _role(thread)} if "agent_nickname" in thread.rollout.meta else {}),
        "transcript_path": thread.rollout.path,
        "cwd": thread.settings.cwd,
        "hook_event_name": event,
        "model": thread.settings.model,
        **({} if event in COMPACTIONS else {"permission_mode": mode}),
    }
