"""A thread's goal: while it is active, an idle thread starts one turn after another by itself."""

from emulators.dialects.codex import store
from emulators.dialects.codex.thread import CodexThread
from emulators.engine.events import Prompt
from emulators.engine.session import AgentSession
from emulators.hints import Json, Step
from emulators.runtime import waiting

#: How long a goal's first turn waits for a prompt to share it. The real one takes in whatever comes before its
#: first request; ours would be over by then.
SHARING_SECONDS = 1.0
COMPLETE: Step = {"do": "tool", "name": "update_goal", "input": {"status": "complete"}}


def new(thread_id: str, objective: str, now: int) -> Json:
    counts = {"tokenBudget": None, "tokensUsed": 0, "timeUsedSeconds": 0, "createdAt": now // 1000}
    return {"threadId": thread_id, "objective": objective, "status": "active", **counts}


def save(home: str, state: Json, now: int) -> None:
    state["updatedAt"] = now // 1000
    if state["status"] == "active" and state["tokensUsed"] >= (state["tokenBudget"] or float("inf")):
        state["status"] = "budgetLimited"
    store.write_notes(home, state["threadId"], goal=state)


class ThreadGoal:
    def __init__(self, session: AgentSession, thread: CodexThread) -> None:
        self._session = session
        self._thread = thread
        #: The goal as the app server shows it; empty if the thread has none.
        self.state: Json = {}
        self._timed_since = 0
        #: The prompt of a first turn that still waits for the client's.
        self._shareable: Prompt | None = None

    def begin(self, state: Json) -> None:
        self.state, self._timed_since = state, self._thread.ids.now()

    def update(self, **changes: object) -> None:
        """Changes the goal during a turn, saves it and notifies the client."""
        if state := self.state:
            state |= changes
            save(self._thread.client.home, state, self._thread.ids.now())
            self._thread.notify_in_turn("thread/goal/updated", goal=state)

    def start_turn(self, expects_prompt: bool = False) -> None:
        """Starts a turn toward the goal, if that is active and the thread is idle."""
        session = self._session
        with session.lock:
            if self.state.get("status") == "active" and self._thread.client.interactive and not session.active:
                prompt = Prompt(self.state["objective"], "goal")
                self._shareable, session.schema = prompt if expects_prompt else None, None
                self._thread.new_turn()
                session.start(prompt)

    def share(self, prompt: Prompt) -> bool:
        """Makes a client's prompt that of the goal's first turn, if that still waits for one."""
        if not (self.state and self._shareable) or prompt.kind == "nudge":
            return False
        self._shareable.text, self._shareable.native = prompt.text, prompt.native
        self._shareable = None
        waiting.wake()
        return True

    def on_turn_start(self) -> None:
        session, self._timed_since = self._session, self._thread.ids.now()
        try:
            session.wait(lambda: not (self._shareable and session.steerable()), SHARING_SECONDS)
        finally:
            with session.lock:
                self._shareable = None

    def add_tokens(self, count: int) -> None:
        if (state := self.state).get("status") == "active":  # another thread may clear `self.state`
            state["tokensUsed"] += count

    def end_turn(self, status: str) -> None:
        """Adds the turn's time to an active goal, and gives it this status."""
        if (state := self.state).get("status") == "active":
            seconds = state["timeUsedSeconds"] + (self._thread.ids.now() - self._timed_since) // 1000
            self.update(status=status, timeUsedSeconds=seconds)
