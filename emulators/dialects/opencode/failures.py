"""How opencode shows a refusal by the model's service, an abort and a model that it does not know."""

from __future__ import annotations

from emulators import jsontext
from emulators.dialects.opencode import compaction, frames, inbox, models
from emulators.dialects.opencode.session import UNPLAYABLE
from emulators.toolkit.service import ServiceError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from emulators.dialects.opencode.session import OpencodeSession
    from emulators.dialects.opencode.tools import Use
    from emulators.engine.events import Failure, Turn
    from emulators.types import Json

RETRIES = 5
BASE_URL = "https://api.anthropic.com/v1"
TOO_LARGE = "Conversation history too large to compact - exceeds model context limit"


def end(session: OpencodeSession, turn: Turn, use: Use | None) -> None:
    """Shows why a turn did not complete."""
    if turn.failure:
        fail(session, turn.failure)
    elif turn.reason == UNPLAYABLE:
        session.set_status("busy")
        inbox.refuse(session, f"Model not found: {models.name_of(session.user['model'])}.")
    else:
        if not session.assistant or "completed" in session.assistant["time"]:
            session.begin_message()
        aborted = turn.outcome == "interrupted"
        error = frames.error("MessageAbortedError", "Aborted") if aborted else frames.error("UnknownError", turn.reason)
        _halt(session, error, use)


def retry(session: OpencodeSession, failure: Failure) -> None:
    error = _error(session, failure)
    message = error["data"]["message"]
    if error["name"] == "APIError" and "Overloaded" in message:
        message = "Provider is overloaded"
    session.attempts += 1
    session.set_status("retry", attempt=session.attempts, message=message, next=session.ids.now())


def fail(session: OpencodeSession, failure: Failure) -> None:
    error = _error(session, failure)
    while ServiceError(failure, session.model).retryable and session.attempts < RETRIES:
        retry(session, failure)
        session.set_status("busy")
    session.attempts = 0
    if error["name"] != "ContextOverflowError":
        _halt(session, error)
    elif session.project.config.get("compaction", {}).get("auto") is False:
        _halt(session, error, finish="error")
    else:
        _compact_in_vain(session, error)


def _error(session: OpencodeSession, failure: Failure) -> Json:
    refusal, provider = ServiceError(failure, session.model), session.user["model"]["providerID"]
    if failure.kind == "logged_out":
        return frames.error("ProviderAuthError", f"{provider.title()} API key is missing.", providerID=provider)
    if session.parts and failure.kind != "rejected":  # it came inside the open stream
        return frames.error("UnknownError", jsontext.dumps({"type": refusal.type, "message": refusal.message}))
    if failure.kind == "context_length":
        return frames.error("ContextOverflowError", refusal.message, responseBody=refusal.body)
    options = session.project.config.get("provider", {}).get(provider, {}).get("options", {})
    return frames.error(
        "APIError",
        refusal.message,
        statusCode=refusal.status,
        isRetryable=refusal.retryable,
        responseHeaders={"content-type": "application/json"},
        responseBody=refusal.body,
        metadata={"url": f"{options.get('baseURL', BASE_URL)}/messages"},
    )


def _halt(session: OpencodeSession, error: Json, use: Use | None = None, **fields: object) -> None:
    """opencode says "idle" here, then closes what was open, and says it again as the turn ends."""
    session.publish("session.error", error=error)
    session.set_status("idle")
    for part in session.parts:
        if "time" in part and "end" not in part["time"]:
            part["time"]["end"] = session.ids.now()
            session.save_part(part)
    if use:
        use.abort()
    session.complete_message(error=error, **fields)


def _compact_in_vain(session: OpencodeSession, error: Json) -> None:
    """opencode answers an overflow by asking for a summary, which the service refuses too."""
    session.publish("session.error", error=error)
    session.complete_message()
    compaction.begin(session, session.user["model"], auto=True, overflow=True)
    session.publish("session.error", error=error)
    session.complete_message(error=frames.error("ContextOverflowError", TOO_LARGE), finish="error")
    session.save_message(session.assistant)
