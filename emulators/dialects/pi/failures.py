"""How a run fails: API errors, pi's retries, and aborts."""

from emulators.dialects.pi import compaction
from emulators.dialects.pi.conversation import PiConversation
from emulators.dialects.pi.inbox import PiInbox
from emulators.engine.events import Failure, Message, StopTurn
from emulators.toolkit.service import ServiceError

ABORTED = "This operation was aborted"
CANCELLED = "Retry cancelled"
STILL_TOO_LONG = (
    "Context overflow recovery failed after one compact-and-retry attempt. "
    "Try reducing context or switching to a larger-context model."
)
MAX_RETRIES = 3
BASE_DELAY_MS = 2000
MAX_DELAY_MS = 60_000


def fail(conversation: PiConversation, message: Message, failure: Failure) -> None:
    """Plays a `fail` step: every retry fails with the same error."""
    settings, error = conversation.settings, ServiceError(failure, conversation.model["id"])
    text = _fail_request(conversation, message, error)
    retries = error.retryable and settings.get("retry.enabled", True)
    while retries and conversation.attempt < settings.get("retry.maxRetries", MAX_RETRIES):
        if not _wait_for_retry(conversation, text):
            return
        text = _fail_request(conversation, None, error)
    conversation.end_run()
    conversation.end_retries(text)
    if failure.kind == "context_length" and settings.get("compaction.enabled", True):
        _drop_failed_message(conversation)
        if compaction.compact_automatically(conversation, "overflow"):
            _fail_request(conversation, None, error)
            conversation.end_run()
            compaction.show_failure(conversation, "overflow", errorMessage=STILL_TOO_LONG)


def retry(conversation: PiConversation, message: Message, failure: Failure) -> None:
    """Plays a `retry` step."""
    text = _fail_request(conversation, message, ServiceError(failure, conversation.model["id"]))
    if not _wait_for_retry(conversation, text):
        raise StopTurn(CANCELLED)


def abort(conversation: PiConversation, inbox: PiInbox, message: Message | None, output: str) -> None:
    """Ends the open run after an interrupt. `output` is what a running tool had printed."""
    if conversation.run is not None and not (message and message.closed):
        conversation.fail_request(message, "aborted", ABORTED if message and message.opened else "Request aborted")
    elif conversation.run is not None and message and message.tool:
        from emulators.dialects.pi.tools.base import PiToolRun

        if message.outcome is None and isinstance(message.tool, PiToolRun):
            message.tool.finish(message.tool.aborted(output))
            conversation.end_round()
        for prompt in inbox.take_steering():  # pi still makes the next request, and aborts that too
            inbox.add_to_run(prompt)
        conversation.fail_request(None, "aborted", ABORTED)
    conversation.end_run()
    conversation.end_retries(CANCELLED)


def _fail_request(conversation: PiConversation, message: Message | None, error: ServiceError) -> str:
    """Returns the error's text. One in mid-stream has no status."""
    text = error.body if message and message.opened else f"{error.status} {error.body}"
    conversation.fail_request(message, "error", text)
    return text


def _wait_for_retry(conversation: PiConversation, text: str) -> bool:
    """Announces a retry, and waits if the settings name a delay. Returns False if the client cancels it."""
    settings, session = conversation.settings, conversation.session
    conversation.end_run(will_retry=True)
    attempt = conversation.attempt = conversation.attempt + 1
    delay = settings.get("retry.baseDelayMs", BASE_DELAY_MS) * 2 ** min(attempt - 1, 60)
    delay = min(delay, settings.get("retry.maxAgentDelayMs", MAX_DELAY_MS))
    most = max(settings.get("retry.maxRetries", MAX_RETRIES), attempt)
    with session.lock:
        conversation.retrying = True
        conversation.events.show(
            "auto_retry_start", attempt=attempt, maxAttempts=most, delayMs=delay, errorMessage=text
        )
        _drop_failed_message(conversation)
    try:
        session.wait(lambda: not conversation.retrying, delay / 1000 if settings.get("retry.baseDelayMs", 0) else 0)
    finally:
        with session.lock:
            continues, conversation.retrying = conversation.retrying, False
    return continues


def _drop_failed_message(conversation: PiConversation) -> None:
    conversation.append_entry("context_edit", targetId=conversation.assistant_entry, replacement=None)
