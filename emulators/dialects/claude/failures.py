"""How claude reports an error from the model's API, and a retry after one."""

import os

from emulators.dialects.claude import early_stops, frames, models
from emulators.dialects.claude.writer import MessageWriter
from emulators.engine.events import Failure, Message
from emulators.hints import Json
from emulators.toolkit.service import STOP_REASONS, ServiceError

TEMPORARY = "API Error: {status} {message}. This is a server-side issue, usually temporary."
NO_MODEL = "There's an issue with the selected model ({model}). It may not exist or you may not have access to it."
INCOMPLETE = "API Error: Server error mid-response. The response above may be incomplete."
#: For each kind: claude's name for it, and its text.
FAILURES = {
    "auth": ("authentication_failed", "Invalid API key · Fix external API key"),
    "logged_out": ("authentication_failed", "Not logged in · Please run /login"),
    **dict.fromkeys(("rate_limit", "usage_limit"), ("rate_limit", "API Error: Request rejected (429) · {message}")),
    "overloaded": ("server_error", TEMPORARY),
    "server": ("server_error", TEMPORARY),
    "context_length": ("invalid_request", "Prompt is too long"),
    "model_not_found": ("model_not_found", NO_MODEL),
    **dict.fromkeys(("rejected", "invalid_request", "invalid_schema"), ("unknown", "API Error: {status} {message}")),
}
#: What differs when the error comes inside a stream that has begun.
MID_STREAM = {
    **dict.fromkeys(
        ("rate_limit", "usage_limit", "model_not_found", "invalid_request"), ("unknown", "API Error: {message}")
    ),
    **dict.fromkeys(("overloaded", "server"), ("server_error", INCOMPLETE)),
}
#: The fields of a failure's frame that its row has too, by their names there.
ROW_FIELDS = {
    "error": "error",
    "is_api_error_message": "isApiErrorMessage",
    "request_id": "requestId",
    "api_error_status": "apiErrorStatus",
    "api_error_type": "apiErrorType",
}
CUT_OFF = "Your response above was cut off mid-stream."
FIRST_DELAY_MS = 500
MAX_DELAY_MS = 32_000
RETRIES = 10


def report_retry(writer: MessageWriter, failure: Failure, message: Message, attempt: int) -> None:
    writer.agent.store.commit_message()
    if message.opened:
        writer.abandon_message()
        writer.app.totals.add(writer.agent.session.model, message.usage)
        writer.add_user_message(frames.text(CUT_OFF), {"isSynthetic": True}, {"isMeta": True})
        if not writer.agent.depth:
            writer.app.turn.num_turns += 1
    limit = os.environ.get("CLAUDE_CODE_MAX_RETRIES", "")
    writer.client.notify(
        "api_retry",
        attempt=attempt,
        max_retries=max(attempt, int(limit) if limit.isdecimal() else RETRIES),
        retry_delay_ms=min(FIRST_DELAY_MS * 2 ** (attempt - 1), MAX_DELAY_MS),
        error_status=None if message.opened else ServiceError(failure, "").status,
        error="overloaded" if failure.kind == "overloaded" else FAILURES[failure.kind][0],
    )


def wording(failure: Failure, model: str, mid_stream: bool = False) -> tuple[str, str]:
    """claude's name for the failure, and its text."""
    if failure.kind in STOP_REASONS:
        return early_stops.wording(failure, model)
    error = ServiceError(failure, model)
    name, text = (FAILURES | MID_STREAM if mid_stream else FAILURES)[failure.kind]
    return name, text.format(status=error.status, message=error.message, model=model)


def report(writer: MessageWriter, failure: Failure, message: Message) -> None:
    """Shows the error as an assistant message. For the main agent, it is also the turn's result."""
    session, model, is_early = writer.agent.session, writer.agent.session.model, failure.kind in STOP_REASONS
    if not is_early:
        writer.agent.store.commit_message()
    if failure.kind in ("overloaded", "server") and "--fallback-model" in writer.app.arguments:
        writer.app.process.unemulated("switch to another model while the service fails", "--fallback-model")
    if failure.kind in ("model_not_found", "invalid_request") and not message.opened:
        model = _fall_back(writer, failure)
    name, text = wording(failure, model, message.opened)
    shared, frame = (
        early_stops.give_up(writer, failure, message) if is_early else _details(writer, failure, message, name)
    )
    stop = early_stops.ending(failure) if failure.kind == "refusal" else {"stop_reason": "stop_sequence"}
    frame |= {"error": name, "is_api_error_message": True}
    row: Json = {ROW_FIELDS[key]: value for key, value in (frame | shared).items() if key in ROW_FIELDS}
    row |= {"madeBy": "model", "perTurnEffort": None, "failedResponseHadNoToolCall": True}
    if session.parent:
        shared.pop("api_error_status", None)
    is_cut = message.opened and not is_early
    if is_cut and name == "server_error":
        writer.abandon_message()
    if not (is_early and session.parent):
        writer.add_synthetic_message(text, frame | shared, row, stop | {"stop_sequence": ""})
    if is_cut and name != "server_error":
        writer.abandon_message(with_usage=True)
    if failure.kind == "refusal":
        writer.was_refused = not session.parent
        writer.end_message(Message(), **stop)
    if session.parent is None:
        reason = "prompt_too_long" if failure.kind == "context_length" else "api_error"
        ending = {"is_error": True, "result": text, "stop_reason": stop["stop_reason"], "terminal_reason": reason}
        writer.app.turn.ending = ending | shared
    writer.agent.run_hooks("StopFailure", name, {"error": name, "last_assistant_message": text, "model": model})


def _details(writer: MessageWriter, failure: Failure, message: Message, name: str) -> tuple[Json, Json]:
    """The fields that the frame and the result share, and those of the frame alone."""
    session = writer.agent.session
    error = ServiceError(failure, session.model)
    if failure.kind == "logged_out":  # no request is made
        return {"api_error": "no_credential"}, {}
    if message.opened and error.status >= 500:
        writer.app.totals.add(session.model, message.usage)
        return {}, {}
    shared: Json = {"api_error_type": error.type}
    frame: Json = {"request_id": writer.request["requestId"]}
    if not message.opened or error.status == 429:
        shared["api_error_status"] = error.status
    if failure.kind == "context_length" and session.prompts <= 1 and len(session.turn.messages) == 1:
        frame["api_error_params"] = {"context_full": "single_exchange"}
    elif failure.kind == "context_length":
        writer.client.notify("status", status="compacting", compact_output_chars=0)
        writer.client.notify("status", status=None, compact_result="failed", compact_error="exhausted")
        shared["api_error"] = "prompt_too_long"
    elif error.retryable or name == "unknown":
        frame["api_error_params"] = {"server_message": error.message}
    return shared, frame


def _fall_back(writer: MessageWriter, failure: Failure) -> str:
    """Tries each fallback model, which fails in turn. Returns the last."""
    model, aliases = writer.agent.session.model, writer.agent.session.aliases
    named = [models.resolve(name) for name in (writer.app.arguments.get("--fallback-model") or "").split(",") if name]
    trigger, why = "model_not_found", "is not available"
    if failure.kind == "invalid_request":
        error = ServiceError(failure, model)
        trigger, why = "last_resort", f"returned an error that could not be retried ({error.status} {error.message})"
    for other in named or (models.OLDER.get(model, ()) if model not in aliases else ()):
        text = f"Switched to {models.title(other)} because {models.title(model)} {why}"
        switch = {"original_model": model, "fallback_model": other}
        writer.client.notify("model_fallback", trigger=trigger, **switch, content=text)
        model = other
    return model
