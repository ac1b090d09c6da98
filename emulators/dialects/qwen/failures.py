"""What each `fail` step looks like."""

from emulators.dialects.qwen.session import QwenSession
from emulators.engine.events import Failure, Message
from emulators.toolkit.chat_service import FINISH_REASONS, ChatError


def retry(session: QwenSession, message: Message, failure: Failure) -> tuple[int | None, str] | None:
    """Shows the retries, without their waits. Returns the error's status and text, or None if there is no error."""
    if failure.kind in FINISH_REASONS:
        if failure.kind == "max_tokens" or not message.text:
            session.process.unemulated(f"the retries that follow {failure.kind}", "a `fail` step")
        return None
    error = ChatError(failure, session.model)
    if message.opened:  # an error inside a stream has no status
        return None, error.message
    text, get = f"{error.status} {error.message}", session.chat.settings.get
    most = get("model.generationConfig.maxRetries", 10) if error.status in (429, 503) else 0
    for attempt in range(1, most + 1):
        delay = get("model.generationConfig.retryInitialDelayMs", 60_000) << attempt - 1
        delay = min(delay, get("model.generationConfig.retryMaxDelayMs", 300_000))
        notice = f"Retrying in {-(-delay // 1000)}s (attempt {attempt}/{most}): [API Error: {text}]"
        session.show_retry(notice, attempt=attempt, maxRetries=most, delayMs=delay)
        session.show_retry()
    return error.status, text
