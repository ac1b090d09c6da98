"""How a run fails: API errors, pi's retries, and aborts."""

import re

from emulators.dialects.pi import compaction, frames
from emulators.dialects.pi.conversation import PiConversation
from emulators.dialects.pi.inbox import PiInbox
from emulators.engine.events import Failure, Message, StopTurn, Usage
from emulators.toolkit.service import STOP_REASONS, ServiceError

ABORTED = "This operation was aborted"
CANCELLED = "Retry cancelled"
STILL_TOO_LONG = (
    "Context overflow recovery failed after one compact-and-retry attempt. "
    "Try reducing context or switching to a larger-context model."
)
STILL_CUT = "Truncated response recovery failed after one compact-and-retry attempt."
REFUSED = "The model refused to complete the request"
#: pi goes by an error's words. These are the common ones of each class.
OVERFLOW = r"prompt (is )?too long|request_too_large|exceeds the context window|maximum context length"
PERMANENT = r"monthly usage limit reached|available balance|insufficient_quota|out of budget|quota exceeded|billing"
TRANSIENT = (
    r"overloaded|rate.?limit|too many requests|\b(429|50[0234])\b|(server|internal|network|connection).?error|"
    r'"api_error"|service.?unavailable|timed? ?out|terminated'
)
MAX_RETRIES = 3
BASE_DELAY_MS = 2000
MAX_DELAY_MS = 60_000


def fail(conversation: PiConversation, message: Message, failure: Failure) -> None:
    """Plays a `fail` step: every retry fails with the same error."""
    settings, text = conversation.settings, _fail_request(conversation, message, failure)
    retries = _says(text, TRANSIENT) and not _says(text, f"{PERMANENT}|{OVERFLOW}")
    most = settings.get("retry.maxRetries", MAX_RETRIES) if retries and settings.get("retry.enabled", True) else 0
    while conversation.attempt < most:
        if not _wait_for_retry(conversation, text):
            return
        text = _fail_request(conversation, None, failure)
    conversation.end_run()
    conversation.end_retries(text)
    if (failure.kind == "max_tokens" or _says(text, OVERFLOW)) and _recover(conversation):
        _fail_request(conversation, None, failure)
        conversation.end_run()
        compaction.show_failure(conversation, "overflow", errorMessage=STILL_TOO_LONG if text else STILL_CUT)


def overflow(conversation: PiConversation, message: Message) -> bool:
    """Plays a `compact` step in mid-turn. Returns whether pi has compacted, and goes on."""
    text = _fail_request(conversation, message, Failure("context_length"))
    conversation.end_run()
    conversation.end_retries(text)
    return _recover(conversation)


def retry(conversation: PiConversation, message: Message, failure: Failure) -> None:
    """Plays a `retry` step."""
    if not _wait_for_retry(conversation, _fail_request(conversation, message, failure)):
        raise StopTurn(CANCELLED)


def abort(conversation: PiConversation, inbox: PiInbox, message: Message | None, output: str) -> None:
    """Ends the open run after an interrupt. `output` is what a running tool had printed."""
    if conversation.run is not None and not (message and message.closed):
        conversation.fail_request(message, "aborted", ABORTED if message and message.opened else "Request aborted")
    elif conversation.run is not None and message and message.tool:
        from emulators.dialects.pi.tools.base import PiToolRun

        if message.unfinished:
            for at, (tool, printed) in enumerate(message.unfinished.items()):
                assert isinstance(tool, PiToolRun)
                tool.abort(printed if at else output)
            conversation.end_round()
        for prompt in inbox.take_steering():  # pi still makes the next request, and aborts that too
            inbox.add_to_run(prompt)
        conversation.fail_request(None, "aborted", ABORTED)
    conversation.end_run()
    conversation.end_retries(CANCELLED)


def _says(text: str, pattern: str) -> bool:
    return bool(re.search(pattern, text, re.I))


def _recover(conversation: PiConversation) -> bool:
    """Drops the failed message and compacts. Returns whether the request is made again."""
    if conversation.settings.get("compaction.enabled", True):
        _drop_failed_message(conversation)
    return compaction.compact_automatically(conversation, "overflow", again=True)


def _fail_request(conversation: PiConversation, message: Message | None, failure: Failure) -> str:
    """Returns the error's text. One in mid-stream has no status, and a message that was only cut has none."""
    if failure.kind not in STOP_REASONS:
        error = ServiceError(failure, conversation.model["id"])
        text = error.body if message and message.opened else f"{error.status} {error.body}"
        conversation.fail_request(message, "error", text)
        return text
    if not (message and message.requested):
        conversation.start_request()
    if not (message and message.opened):
        conversation.open_response(frames.usage(Usage(), conversation.model))
    text = failure.message or REFUSED if failure.kind == "refusal" else ""
    ending = {"stopReason": "error", "errorMessage": text} if text else {"stopReason": "length"}
    conversation.finish_request(True, **ending, rawStopReason=failure.kind)
    conversation.end_round()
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
