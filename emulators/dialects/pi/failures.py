"""How a run ends badly: the service's refusals, pi's retries, and aborts."""

from __future__ import annotations

from emulators.engine.events import Stop
from emulators.toolkit.service import ServiceError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from emulators.dialects.pi.session import PiSession
    from emulators.engine.events import Failure, Message

ABORTED = "This operation was aborted"
MAX_RETRIES = 3
BASE_DELAY_MS = 2000
MAX_DELAY_MS = 60_000


def fail(session: PiSession, message: Message, failure: Failure) -> None:
    """A `fail` step: every retry is refused alike."""
    settings, error = session.app.settings, ServiceError(failure, session.model)
    again = f"{error.status} {error.body}"
    text = _refuse(session, message, error)
    retries = error.retryable and settings.get("retry.enabled", True)
    while retries and session.attempt < settings.get("retry.maxRetries", MAX_RETRIES):
        if not _pause(session, text):
            return
        session.give_up(None, "error", text := again)
    session.end_run()
    session.end_retries(text)
    if failure.kind == "context_length" and settings.get("compaction.enabled", True):
        from emulators.dialects.pi import compaction

        _forget(session)
        if compaction.compact_by_itself(session, "overflow"):
            session.give_up(None, "error", again)
            session.end_run()
            compaction.report_futile(session)


def retry(session: PiSession, message: Message, failure: Failure) -> None:
    """A `retry` step."""
    if not _pause(session, _refuse(session, message, ServiceError(failure, session.model))):
        raise Stop("Retry cancelled")


def abort(session: PiSession, message: Message | None, output: str) -> None:
    """Ends the open run after an interrupt."""
    if message is None or not message.closed:
        session.give_up(message, "aborted", ABORTED if message and message.opened else "Request aborted")
    elif message.call:
        if message.outcome is None:
            session.on_result(message.call, session.execution.aborted(output))
            session.on_message_end(message)
        for prompt in session.inbox.take_steering():  # pi still makes the next request, which nobody answers
            session.on_prompt(prompt)
        session.give_up(None, "aborted", ABORTED)
    session.end_run()


def _refuse(session: PiSession, message: Message, error: ServiceError) -> str:
    """An error in mid-stream has no status."""
    text = error.body if message.opened else f"{error.status} {error.body}"
    session.give_up(message, "error", text)
    return text


def _pause(session: PiSession, text: str) -> bool:
    """Announces a retry, and waits for it if the settings name a delay. False if the client cancels it."""
    settings = session.app.settings
    session.end_run(will_retry=True)
    session.attempt += 1
    delay = settings.get("retry.baseDelayMs", BASE_DELAY_MS) * 2 ** min(session.attempt - 1, 60)
    delay = min(delay, settings.get("retry.maxAgentDelayMs", MAX_DELAY_MS))
    most = max(settings.get("retry.maxRetries", MAX_RETRIES), session.attempt)
    with session.lock:
        session.retrying = True
        session.show("auto_retry_start", attempt=session.attempt, maxAttempts=most, delayMs=delay, errorMessage=text)
        _forget(session)
    try:
        session.wait(lambda: not session.retrying, delay / 1000 if settings.get("retry.baseDelayMs", 0) else 0)
    finally:
        with session.lock:
            goes_on, session.retrying = session.retrying, False
    return goes_on


def _forget(session: PiSession) -> None:
    """Takes the failed message out of the model's context."""
    entry = session.store.add("context_edit", targetId=session.assistant_entry, replacement=None)
    session.show("entry_appended", entry=entry)
