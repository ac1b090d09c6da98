"""The requests that start, steer and end turns."""

from __future__ import annotations

from emulators.dialects.codex import frames
from emulators.dialects.codex.client import Rejected
from emulators.dialects.codex.session import prompt_of
from emulators.engine.events import Prompt

TYPE_CHECKING = False
if TYPE_CHECKING:
    from emulators.dialects.codex.rpc.request import Request
    from emulators.dialects.codex.session import CodexSession


def start(request: Request) -> None:
    """During a turn it steers that turn."""
    session, params = request.session(), request.params
    with session.lock:
        if session.configure(params) and request.server.experimental:
            session.notify("thread/settings/updated", threadSettings=frames.thread_settings(session))
        if session.active:
            request.reply({"turn": session.shown_turn | {"startedAt": None}})
            return _join_turn(session, request)
        schema = params.get("outputSchema")
        session.schema = schema if schema is None or isinstance(schema, dict) else {}
        request.reply({"turn": session.new_turn()})
        return session.start(prompt_of(params["input"], params.get("clientUserMessageId")))


def steer(request: Request) -> None:
    session, expected = request.session(), request.params["expectedTurnId"]
    with session.lock:
        if not session.active:
            raise Rejected("no active turn to steer")
        if expected != (id := session.shown_turn["id"]):
            raise Rejected(f"expected active turn id `{expected}` but found `{id}`")
        if not request.params["input"]:
            raise Rejected("input must not be empty", breach=True)
        request.reply({"turnId": id})
        _join_turn(session, request)


def _join_turn(session: CodexSession, request: Request) -> None:
    prompt = prompt_of(request.params["input"], request.params.get("clientUserMessageId"), "steer")
    if not (session.goal and session.goal.share(prompt)):
        session.steer(prompt)


def interrupt(request: Request) -> None:
    """It is answered as the turn ends."""
    session, expected = request.session(), request.params["turnId"]
    with session.lock:
        if not session.active:
            raise Rejected("no active turn to interrupt")
        if expected not in ("", id := session.shown_turn["id"]):
            raise Rejected(f"expected active turn id {expected} but found {id}")
        session.interrupters.append(request.reply)
        session.interrupt()


def compact(request: Request) -> None:
    """It takes the place of a running turn."""
    session = request.session()
    request.reply()
    session.interrupt()
    session.join()
    with session.lock:
        if not session.active:
            session.new_turn()
            session.start(Prompt("", "compact"))
