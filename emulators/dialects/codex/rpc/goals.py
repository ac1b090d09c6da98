"""The requests about a thread's goal. The thread need not be loaded."""

import os
from _thread import RLock

from emulators.dialects.codex import goals, settings, store
from emulators.dialects.codex.client import InvalidRequest
from emulators.dialects.codex.rpc.connection import AppServer, thread_id
from emulators.dialects.codex.rpc.params import THREAD
from emulators.dialects.codex.session import CodexSession
from emulators.dialects.codex.validation import I64, struct
from emulators.hints import Json
from emulators.protocols.jsonrpc import RpcRequest


def set_goal(app: AppServer, request: RpcRequest) -> None:
    params, id, now = request.params, thread_id(request), app.process.ids.now()
    session, objective, budget = _loaded(app, id), params.get("objective"), params.get("tokenBudget")
    if objective is not None and not objective.strip():
        raise InvalidRequest("goal objective must not be empty")
    if budget is not None and budget <= 0:
        raise InvalidRequest("goal budgets must be positive when provided")
    with session.lock if session else RLock():
        if not (state := _state(app, id, session) or (objective and goals.new(id, objective, now))):
            raise InvalidRequest(f"cannot update goal for thread {id}: no goal exists")
        state |= {key: params[key] for key in ("objective", "status") if params.get(key)}
        state["tokenBudget"] = params.get("tokenBudget", state["tokenBudget"])
        goals.save(app.home, state, now)
        request.reply({"goal": state})
        app.notify("thread/goal/updated", {"threadId": id, "turnId": None, "goal": state})
        if session:
            if not session.goal.state:
                session.goal.begin(state)
            session.goal.start_turn(expects_prompt=True)


def get_goal(app: AppServer, request: RpcRequest) -> None:
    id = thread_id(request)
    request.reply({"goal": _state(app, id, _loaded(app, id)) or None})


def clear_goal(app: AppServer, request: RpcRequest) -> None:
    session = _loaded(app, id := thread_id(request))
    with session.lock if session else RLock():
        exists = bool(_state(app, id, session))
        request.reply({"cleared": exists})
        if session:
            session.goal.state = {}
        if exists:
            store.write_notes(app.home, id, goal=None)
            app.notify("thread/goal/cleared", {"threadId": id})


def _loaded(app: AppServer, id: str) -> CodexSession | None:
    """Returns the thread if it is loaded. Refuses the request if the thread can have no goal."""
    session = app.sessions.get(id)
    if not settings.feature(session.thread.settings.config if session else app.configuration(os.getcwd()), "goals"):
        raise InvalidRequest("goals feature is disabled")
    if session and session.rollout.path is None:
        raise InvalidRequest(f"ephemeral thread does not support goals: {id}")
    if not (session or store.find(app.home, id)):
        raise InvalidRequest(f"thread not found: {id}")
    return session


def _state(app: AppServer, id: str, session: CodexSession | None) -> Json:
    return session.goal.state if session else store.read_notes(app.home, id).get("goal") or {}


_STATUSES = ("active", "paused", "blocked", "usageLimited", "budgetLimited", "complete")
_GOAL = {"objective?": str, "status?": _STATUSES, "tokenBudget?": I64}
METHODS = {
    "thread/goal/set": (set_goal, struct("ThreadGoalSetParams", THREAD | _GOAL)),
    "thread/goal/get": (get_goal, struct("ThreadGoalGetParams", THREAD)),
    "thread/goal/clear": (clear_goal, struct("ThreadGoalClearParams", THREAD)),
}
