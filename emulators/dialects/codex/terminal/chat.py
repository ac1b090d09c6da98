"""The thread that is on the screen: opening it, sending it messages, and leaving it."""

from __future__ import annotations

import os

from emulators.dialects.codex import opening, records, store
from emulators.dialects.codex.session import CodexSession, prompt_of
from emulators.dialects.codex.terminal import cells, prompt_history
from emulators.dialects.codex.terminal.client import CodexTerminalClient
from emulators.dialects.codex.terminal.view import short_path
from emulators.engine.events import Prompt
from emulators.hints import TYPE_CHECKING, Json, Sequence

if TYPE_CHECKING:
    from emulators.dialects.codex.history import ThreadHistory

NAME_LENGTH = 60
#: How long a turn that is interrupted by leaving may take to end.
LEAVING_SECONDS = 5


class CodexChat:
    def __init__(self, client: CodexTerminalClient, params: Json) -> None:
        self.client, self.view, self.params = client, client.view, params
        client.on_turn_end = self._send_waiting
        self._default_effort: str | None = None
        #: A thread that is left for a new one stays loaded.
        self._opened: list[CodexSession] = []

    @property
    def session(self) -> CodexSession:
        return self.client.session

    def open(self, past: ThreadHistory | None = None, fork: bool = False, origin: str = "startup") -> None:
        client, view = self.client, self.view
        if past and fork:  # it does not inherit its permissions
            policy = client.permissions(client.configuration(cwd := self.params["cwd"]), cwd, self.params)
            own = {"permissions": policy.profile} if policy.profile else {"sandbox": policy.mode}
            approval = self.params["approvalPolicy"] or policy.approval
            session = opening.fork(client, past, self.params | own | {"approvalPolicy": approval})
        elif past:
            session = opening.resume(client, past, self.params)
        else:
            session = opening.start(client, self.params | {"sessionStartSource": origin})
        client.session, client.thread_id = session, session.id
        self._opened.append(session)
        settings = session.thread.settings
        settings.tier, settings.default_instructions = settings.tier or "default", "Do the task."
        header = [f"     {short_path(settings.cwd)}"]
        if settings.policy.approval == "never" and not settings.policy.sandboxed:
            header.append("  permissions: YOLO mode")
        with view.lock:
            view.settings, view.name = settings, ""
            view.add(cells.TranscriptCell("end", f"  >_ OpenAI Codex (v{client.version})", header))
            if past:
                self._replay(past, fork)
        opening.finish(session)

    def _replay(self, past: ThreadHistory, fork: bool) -> None:
        view, id = self.view, past.meta["id"]
        view.name = store.read_notes(self.client.home, id).get("name") or ""
        if fork:
            view.add(
                cells.note(f"• Thread forked from {view.name} ({id})" if view.name else f"• Thread forked from {id}")
            )
            self.rename(view.name)
        for turn in past.turns:
            for item in turn["items"]:
                view.add(cells.of_item(item, self.session.cwd))
            view.transcript.end_turn(turn)

    def rename(self, name: str) -> None:
        self.view.name = name
        if name:
            prompt_history.save_name(self.client, self.session.id, name)

    def _name_after(self, prompt: str) -> None:
        """codex asks for a title in a thread of its own, whose end `notify` is told of too, and falls back on this."""
        thread, name = self.session.thread, " ".join(prompt.split())
        self.rename(name if len(name) <= NAME_LENGTH else f"{name[: NAME_LENGTH - 1]}…")
        if thread.settings.config.get("notify"):
            from emulators.dialects.codex import notify

            ids = {"thread-id": thread.ids.uuid7(), "turn-id": thread.ids.uuid7()}
            notify.turn_complete(
                thread, "ok", ids | {"input-messages": [f"Generate a title.\n\nUser prompt:\n{prompt}"]}
            )

    def send(self, text: str, images: Sequence[str] = ()) -> None:
        """Starts a turn, or steers the running one."""
        session, view = self.session, self.view
        content: list[Json] = [{"type": "localImage", "path": os.path.abspath(path)} for path in images]
        content.append({"type": "text", "text": text})
        with session.lock:
            if not session.active:
                self.client.has_echoed = True
                view.add(cells.TranscriptCell("prompt", text))
                if not view.name:
                    self._name_after(text)
                if session.prompts:
                    session.rollout.add("event_msg", records.settings_applied(session.thread))
                self.start(prompt_of(content, session.ids.uuid4()))
            elif session.task or session.turn.prompt.kind == "compact":
                view.queued.append(text)
            else:
                view.steering.append(text)
                session.steer(prompt_of(content, session.ids.uuid4(), "steer"))

    def start(self, prompt: Prompt) -> None:
        self.view.begin_work()
        self.session.thread.new_turn()
        self.session.start(prompt)

    def queue(self, text: str) -> None:
        with self.session.lock:
            if self.session.active:
                self.view.queued.append(text)
            else:
                self.send(text)

    def interrupt(self, sends_steering: bool = False) -> bool:
        with self.session.lock:
            self.client.sends_steering = sends_steering and bool(self.view.steering)
            return self.session.interrupt()

    def _send_waiting(self, turn: Json) -> None:
        """Sends what has waited for the turn's end. An interrupt puts it back into the input box instead."""
        view, sends = self.view, self.client.sends_steering or turn["status"] != "interrupted"
        steering, view.steering, self.client.sends_steering = view.steering, [], False
        if not sends:
            view.composer.set("\n".join(filter(None, (*steering, *view.queued, view.composer.text))))
            view.queued = []
        elif steering or view.queued:
            self.send("\n".join(steering) or view.queued.pop(0))

    def switch_mode(self) -> None:
        settings = self.session.thread.settings
        if to_plan := settings.mode != "plan":
            self._default_effort = settings.effort
        settings.effort = (
            settings.config.get("plan_mode_reasoning_effort", "medium") if to_plan else self._default_effort
        )
        mode = "plan" if to_plan else "default"
        self.session.configure({"collaborationMode": {"mode": mode, "settings": {"model": settings.model}}})
        if self._default_effort != settings.config.get("plan_mode_reasoning_effort", "medium"):
            chosen = f"{settings.model} {settings.effort or 'default'}"
            self.view.add(cells.note(f"• Model changed to {chosen} for {mode.capitalize()} mode."))

    def close(self) -> list[str]:
        """Returns what codex says as it exits."""
        session, self.client.thread_id = self.session, ""
        for one in self._opened[::-1]:
            one.interrupt()
            one.join(LEAVING_SECONDS)
            one.stop_background_work()
            if one.hooks:
                one.hooks.on_close()
        if not session.rollout.written:
            return [f"Session ID: {session.id}"]
        total = session.thread.usage and session.thread.usage["total"]
        lines = [_usage(total)] if total and total["totalTokens"] else []
        lines += ["To continue this session, run:", f"  codex resume {session.id}"]
        return lines + ([f"Or run codex resume --all and select {self.view.name}."] if self.view.name else [])


def _usage(total: Json) -> str:
    cached, output = total["cachedInputTokens"], total["outputTokens"]
    fresh, more = total["inputTokens"] - cached, f" (+ {cached:,} cached)" if cached else ""
    return f"Token usage: total={fresh + output:,} input={fresh:,}{more} output={output:,}"
