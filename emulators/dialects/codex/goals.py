"""A thread's goal: while it is active, an idle thread starts turn after turn by itself."""

from __future__ import annotations

from emulators.dialects.codex import store
from emulators.engine.events import Prompt
from emulators.runtime import waiting

TYPE_CHECKING = False
if TYPE_CHECKING:
    from emulators.dialects.codex.session import CodexSession
    from emulators.engine.events import Usage
    from emulators.types import Json, Step

#: How long a goal's first turn waits for a prompt to share it. The real one takes in whatever comes before its
#: first request; ours would be over by then.
SHARING_SECONDS = 1.0
MET: Step = {"do": "tool", "name": "update_goal", "input": {"status": "complete"}}


def new(thread: str, objective: str, now: int) -> Json:
    counts = {"tokenBudget": None, "tokensUsed": 0, "timeUsedSeconds": 0, "createdAt": now // 1000}
    return {"threadId": thread, "objective": objective, "status": "active", **counts}


def save(home: str, shown: Json, now: int) -> None:
    shown["updatedAt"] = now // 1000
    if shown["status"] == "active" and shown["tokensUsed"] >= (shown["tokenBudget"] or float("inf")):
        shown["status"] = "budgetLimited"
    store.write_notes(home, shown["threadId"], goal=shown)


class Goal:
    def __init__(self, session: CodexSession, shown: Json) -> None:
        self.session = session
        self.shown = shown
        self._counted = session.ids.now()
        #: The prompt of a first turn that has not begun.
        self._open: Prompt | None = None

    @property
    def active(self) -> bool:
        return bool(self.shown["status"] == "active")

    def update(self, **changes: object) -> None:
        self.shown |= changes
        save(self.session.client.home, self.shown, self.session.ids.now())

    def announce(self, in_turn: bool = True) -> None:
        session = self.session
        session.notify("thread/goal/updated", turnId=session.shown_turn["id"] if in_turn else None, goal=self.shown)

    def pursue(self, expects_prompt: bool = False) -> None:
        session = self.session
        with session.lock:
            if self.active and session.client.interactive and not session.active:
                prompt = Prompt(self.shown["objective"], "goal")
                self._open, session.schema = prompt if expects_prompt else None, None
                session.new_turn()
                session.start(prompt)

    def spend(self, usage: Usage) -> None:
        if self.active:
            self.shown["tokensUsed"] += usage.total - usage.cache_read

    def share(self, prompt: Prompt) -> bool:
        """Makes a client's prompt that of the goal's first turn, if that still waits for one."""
        if not self._open or prompt.kind == "nudge":
            return False
        self._open.text, self._open.native, self._open = prompt.text, prompt.native, None
        waiting.wake()
        return True

    def on_turn_start(self) -> None:
        session = self.session
        self._counted = session.ids.now()
        try:
            session.wait(lambda: not (self._open and session.steerable()), SHARING_SECONDS)
        finally:
            with session.lock:
                self._open = None

    def on_heard(self) -> None:
        self.session.player.meet_goal(MET, self.session.is_call)

    def settle(self, status: str) -> None:
        """Accounts for the turn that is ending."""
        if self.active:
            seconds = self.shown["timeUsedSeconds"] + (self.session.ids.now() - self._counted) // 1000
            self.update(status=status, timeUsedSeconds=seconds)
            self.announce()
