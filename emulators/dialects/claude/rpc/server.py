"""Reads the client's lines, also while a turn runs."""

from emulators import jsontext
from emulators.dialects.claude import prompts, surface
from emulators.dialects.claude.session import ClaudeSession
from emulators.hints import Iterator, Json, NoReturn
from emulators.runtime import waiting


def serve(session: ClaudeSession, batches: Iterator[list[str]]) -> None:
    """Serves the client until its input ends and every prompt has been answered."""
    for lines in batches:
        with session.lock:  # the real CLI reads all lines that came together before its turn advances
            for line in lines:
                if line.strip() and session.client.input_open:
                    _handle(session, line)
        if not session.client.input_open:
            break
    session.client.close()
    waiting.wait(lambda: not session.client.unanswered)
    session.join()


def _handle(session: ClaudeSession, line: str) -> None:
    unreadable = f"Error parsing streaming input line (type=unknown, {len(line)} chars)"
    try:
        frame = jsontext.loads(line)
    except ValueError:
        _exit_with_error(session, f"{unreadable}: SyntaxError")
    if frame is None:
        _exit_with_error(session, f"{unreadable}: TypeError")
    match frame:
        case {"type": "user"}:
            _submit(session, frame)
        case {"type": "control_request", "request": dict()}:
            from emulators.dialects.claude.rpc import methods

            methods.serve(session, frame)
        case {"type": "control_request"}:
            _exit_with_error(session, "Error: Missing request on control_request")
        case {"type": "control_response", "response": {"request_id": _} as response}:
            if prompts.REPLAY in session.app.arguments:
                session.client.send(frame)
            session.client.answer(response)
        case {"type": "control_response"}:
            session.process.violation("a control_response has no response.request_id")
        case {"type": str(kind)}:
            session.process.check_surface(surface.INPUT_LINES, [kind], "stdin")
        case _:
            session.process.violation("a line of input is not an object with a type")


def _submit(session: ClaudeSession, frame: Json) -> None:
    message = frame["message"] if isinstance(frame.get("message"), dict) else {}
    if message.get("role") != "user":
        _exit_with_error(session, f"Error: Expected message role 'user', got '{message.get('role', 'undefined')}'")
    if not isinstance(message.get("content"), str | list):
        session.process.violation("a user message's content is neither a string nor a list")
        return
    session.process.check_surface(surface.MESSAGE_FIELDS, frame, "stdin")
    if not session.active:
        session.client.report_state("running")
    session.client.report_prompt(frame.get("uuid"), "queued")
    if session.active:
        session.steer(prompts.from_frames([frame], "steer"))
        if frame.get("priority") == "now":
            session.app.turn.overtaken = True
            if not any(tool.running for tool in session.tools):  # else the turn ends with their results
                session.interrupt()
    else:
        session.start(prompts.from_frames([frame]))


def _exit_with_error(session: ClaudeSession, message: str) -> NoReturn:
    session.process.violation(message)
    session.wire.error(f"{message}\n")
    session.process.exit(1)
