"""How opencode shows an error of the model's service, an abort, and a plugin's exception."""

from collections.abc import Iterable
from contextlib import suppress

from emulators import jsontext
from emulators.dialects.opencode import compaction, frames
from emulators.dialects.opencode.conversation import Conversation
from emulators.dialects.opencode.tools.base import OpencodeTool
from emulators.engine.events import Failure, StopTurn, Turn
from emulators.toolkit.service import ServiceError, limit_headers
from emulators.types import Json

RETRIES = 5
BASE_URL = "https://api.anthropic.com/v1"
#: The `finish` of a message that the service ends early.
FINISHES = {"max_tokens": "length", "refusal": "content-filter"}
FILTERED = "The response was blocked by the provider's content filter"
#: For a conversation's first prompt, and for a later one.
TOO_LARGE = (
    "Session too large to compact - context exceeds model limit even after stripping media",
    "Conversation history too large to compact - exceeds model context limit",
)


def end(conversation: Conversation, turn: Turn, tools: list[OpencodeTool]) -> None:
    """Shows why a turn did not complete."""
    if turn.failure:
        fail(conversation, turn.failure)
    else:
        if not conversation.assistant or "completed" in conversation.assistant["time"]:
            conversation.set_status("busy")
            conversation.begin_message()
        aborted = turn.outcome == "interrupted"
        error = frames.error("MessageAbortedError", "Aborted") if aborted else frames.error("UnknownError", turn.reason)
        _show_error(conversation, error, tools)


def retry(conversation: Conversation, failure: Failure) -> None:
    error = _error(conversation, failure)
    message = error["data"]["message"]
    if error["name"] == "APIError" and "Overloaded" in message:
        message = "Provider is overloaded"
    conversation.attempts += 1
    now = conversation.context.ids.now()
    conversation.set_status("retry", attempt=conversation.attempts, message=message, next=now)


def fail(conversation: Conversation, failure: Failure) -> None:
    if failure.kind == "refusal":
        conversation.assistant["error"] = frames.error("ContentFilterError", FILTERED)
        conversation.save_message(conversation.assistant)
        conversation.publish("session.error", error=conversation.assistant["error"])
    if failure.kind in FINISHES:
        return
    error = _error(conversation, failure)
    while ServiceError(failure, conversation.session.model).retryable and conversation.attempts < RETRIES:
        retry(conversation, failure)
        conversation.set_status("busy")
    conversation.attempts = 0
    if error["name"] != "ContextOverflowError":
        _show_error(conversation, error)
    elif conversation.project.config.get("compaction", {}).get("auto") is False:
        _show_error(conversation, error, finish="error")
    else:
        _fail_compaction(conversation, error)


def _error(conversation: Conversation, failure: Failure) -> Json:
    refusal, provider = ServiceError(failure, conversation.session.model), conversation.user["model"]["providerID"]
    if failure.kind == "logged_out":
        return frames.error("ProviderAuthError", f"{provider.title()} API key is missing.", providerID=provider)
    if conversation.parts and failure.kind != "rejected":  # it came inside the open stream
        return frames.error("UnknownError", jsontext.dumps({"type": refusal.type, "message": refusal.message}))
    if failure.kind == "context_length":
        return frames.error("ContextOverflowError", refusal.message, responseBody=refusal.body)
    options = conversation.project.config.get("provider", {}).get(provider, {}).get("options", {})
    return frames.error(
        "APIError",
        refusal.message,
        statusCode=refusal.status,
        isRetryable=refusal.retryable,
        responseHeaders={"content-type": "application/json", **limit_headers(failure)},
        responseBody=refusal.body,
        metadata={"url": f"{options.get('baseURL', BASE_URL)}/messages"},
    )


def _show_error(conversation: Conversation, error: Json, tools: Iterable[OpencodeTool] = (), **fields: object) -> None:
    """Publishes the error and "idle", and closes the open parts. "idle" comes again as the turn ends."""
    conversation.publish("session.error", error=error)
    conversation.set_status("idle")
    for part in conversation.parts:
        if "time" in part and "end" not in part["time"]:
            part["time"]["end"] = conversation.context.ids.now()
            conversation.save_part(part)
    for tool in tools:
        tool.abort()
    conversation.complete_message(error=error, **fields)


def _fail_compaction(conversation: Conversation, error: Json) -> None:
    """Shows the summary that opencode asks for after an overflow, which the service refuses too."""
    conversation.publish("session.error", error=error)
    conversation.complete_message()
    history = compaction.visible(conversation.context.store.messages(conversation.id))
    prompts = sum(one["info"]["role"] == "user" for one in history)
    with suppress(StopTurn):  # a hook has thrown
        compaction.begin(conversation, conversation.user["model"], history, auto=True, overflow=True)
    conversation.publish("session.error", error=error)
    conversation.complete_message(error=frames.error("ContextOverflowError", TOO_LARGE[prompts > 1]), finish="error")
    conversation.save_message(conversation.assistant)
