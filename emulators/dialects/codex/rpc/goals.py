"""The requests about a thread's goal. The thread need not be loaded."""

from __future__ import annotations

from _thread import RLock

from emulators.dialects.codex import goals, settings, store
from emulators.dialects.codex.client import Rejected

TYPE_CHECKING = False
if TYPE_CHECKING:
    from emulators.dialects.codex.rpc.request import Request
    from emulators.dialects.codex.session import CodexSession
    from emulators.types import Json


def set_goal(request: Request) -> None:
    server, params, id = request.server, request.params, request.thread_id()
    objective, budget, now = params.get("objective"), params.get("tokenBudget"), server.process.ids.now()
    session = _holder(request)
    if objective is not None and not objective.strip():
        raise Rejected("goal objective must not be empty")
    if budget is not None and budget <= 0:
        raise Rejected("goal budgets must be positive when provided")
    with session.lock if session else RLock():
        if not (shown := _goal(request, session)):
            if objective is None:
                raise Rejected(f"cannot update goal for thread {id}: no goal exists")
            shown = goals.new(id, objective, now)
        shown |= {key: params[key] for key in ("objective", "status") if params.get(key)}
        shown |= {"tokenBudget": budget} if "tokenBudget" in params else {}
        goals.save(server.home, shown, now)
        request.reply({"goal": shown})
        server.notify("thread/goal/updated", {"threadId": id, "turnId": None, "goal": shown})
        if session:
            session.goal = session.goal or goals.Goal(session, shown)
            session.goal.pursue(expects_prompt=True)


def get_goal(request: Request) -> None:
    request.reply({"goal": _goal(request, _holder(request))})


def clear_goal(request: Request) -> None:
    session, id = _holder(request), request.thread_id()
    with session.lock if session else RLock():
        shown = _goal(request, session)
        request.reply({"cleared": shown is not None})
        if session:
            session.goal = None
        if shown:
            store.write_notes(request.server.home, id, goal=None)
            request.server.notify("thread/goal/cleared", {"threadId": id})


def _holder(request: Request) -> CodexSession | None:
    """The thread, if it is loaded. It refuses one that can have no goal."""
    server, id = request.server, request.thread_id()
    session = server.threads.get(id)
    if not settings.feature(session.config if session else request.configuration(), "goals"):
        raise Rejected("goals feature is disabled")
    if session and session.store.path is None:
        raise Rejected(f"ephemeral thread does not support goals: {id}")
    if not (session or store.find(server.home, id)):
        raise Rejected(f"thread not found: {id}")
    return session


def _goal(request: Request, session: CodexSession | None) -> Json | None:
    if session:
        return session.goal.shown if session.goal else None
    return store.read_notes(request.server.home, request.thread_id()).get("goal")
