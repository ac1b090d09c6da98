"""Reads the client's lines, also while a turn runs."""

from __future__ import annotations

from emulators import jsontext
from emulators.dialects.claude.session import prompt_of
from emulators.runtime import waiting

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

    from emulators.dialects.claude.session import ClaudeSession
    from emulators.types import Json


def serve(session: ClaudeSession) -> None:
    """Returns when the client is done and every prompt has been answered."""
    for lines in session.process.batches():
        with session.lock:  # the real CLI has read all that was sent together before its turn gets anywhere
            for line in lines:
                if line.strip() and session.client.listens:
                    _take(session, line)
        if not session.client.listens:
            break
    session.client.close()
    waiting.wait(lambda: not session.client.owed)
    session.join()


def _take(session: ClaudeSession, line: str) -> None:
    unreadable = f"Error parsing streaming input line (type=unknown, {len(line)} chars)"
    try:
        frame = jsontext.loads(line)
    except ValueError:
        _give_up(session, f"{unreadable}: SyntaxError")
    if frame is None:
        _give_up(session, f"{unreadable}: TypeError")
    match frame:
        case {"type": "user"}:
            _prompt(session, frame)
        case {"type": "control_request", "request": dict()}:
            from emulators.dialects.claude.rpc import methods

            methods.serve(session, frame)
        case {"type": "control_request"}:
            _give_up(session, "Error: Missing request on control_request")
        case {"type": "control_response", "response": {"request_id": _} as response}:
            if session.replays:
                session.client.send(frame)
            session.client.answer(response)
        case {"type": "control_response"}:
            session.process.violation("a control_response has no response.request_id")
        case {"type": str()}:
            pass
        case _:
            session.process.violation("a line of input is not an object with a type")


def _prompt(session: ClaudeSession, frame: Json) -> None:
    message = frame["message"] if isinstance(frame.get("message"), dict) else {}
    if message.get("role") != "user":
        _give_up(session, f"Error: Expected message role 'user', got '{message.get('role', 'undefined')}'")
    if not isinstance(message.get("content"), str | list):
        session.process.violation("a user message's content is neither a string nor a list")
        return
    if not session.active:
        session.show_state("running")
    session.track(frame.get("uuid"), "queued")
    if session.active:
        session.steer(prompt_of([frame], "steer"))
    else:
        session.start(prompt_of([frame]))


def _give_up(session: ClaudeSession, message: str) -> NoReturn:
    session.process.violation(message)
    session.wire.error(f"{message}\n")
    session.process.exit(1)
