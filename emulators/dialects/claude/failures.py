"""How claude shows that the model's service refused."""

from __future__ import annotations

import os

from emulators.dialects.claude import frames, models
from emulators.toolkit.service import ServiceError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from emulators.dialects.claude.speaker import Speaker
    from emulators.engine.events import Failure, Message
    from emulators.types import Json

PASSING = "API Error: {status} {message}. This is a server-side issue, usually temporary."
#: For each kind: claude's name for it, and its text.
FAILURES = {
    "auth": ("authentication_failed", "Invalid API key · Fix external API key"),
    "logged_out": ("authentication_failed", "Not logged in · Please run /login"),
    "rate_limit": ("rate_limit", "API Error: Request rejected (429) · {message}"),
    "overloaded": ("server_error", PASSING),
    "server": ("server_error", PASSING),
    "context_length": ("invalid_request", "Prompt is too long"),
    "model_not_found": (
        "model_not_found",
        "There's an issue with the selected model ({model}). It may not exist or you may not have access to it.",
    ),
    "rejected": ("unknown", "API Error: {status} {message}"),
}
#: What differs when the refusal comes inside a stream that has begun.
MIDWAY = {
    **dict.fromkeys(("rate_limit", "model_not_found"), ("unknown", "API Error: {message}")),
    **dict.fromkeys(
        ("overloaded", "server"),
        ("server_error", "API Error: Server error mid-response. The response above may be incomplete."),
    ),
}
#: The fields of a failure's line that its row has too, by their names there.
STORED = {
    "error": "error",
    "is_api_error_message": "isApiErrorMessage",
    "request_id": "requestId",
    "api_error_status": "apiErrorStatus",
    "api_error_type": "apiErrorType",
}
CUT_OFF = "Your response above was cut off mid-stream."
FIRST_DELAY_MS = 500
LONGEST_DELAY_MS = 32_000
RETRIES = 10


def announce_retry(session: Speaker, failure: Failure, message: Message) -> None:
    if message.opened:
        session.ledger.add(session.model, message.usage)
        session.tell(frames.text(CUT_OFF), {"isSynthetic": True}, {"isMeta": True})
        session.ledger.round.steps += session.parent is None
    most, attempt = os.environ.get("CLAUDE_CODE_MAX_RETRIES", ""), session.retries
    session.notify(
        "api_retry",
        attempt=attempt,
        max_retries=max(attempt, int(most) if most.isdecimal() else RETRIES),
        retry_delay_ms=min(FIRST_DELAY_MS * 2 ** (attempt - 1), LONGEST_DELAY_MS),
        error_status=None if message.opened else ServiceError(failure, "").status,
        error="overloaded" if failure.kind == "overloaded" else FAILURES[failure.kind][0],
    )


def wording(failure: Failure, model: str, midway: bool = False) -> tuple[str, str]:
    """claude's name for the failure, and its text."""
    refusal = ServiceError(failure, model)
    name, text = (FAILURES | MIDWAY if midway else FAILURES)[failure.kind]
    return name, text.format(status=refusal.status, message=refusal.message, model=model)


def report(session: Speaker, failure: Failure, message: Message) -> None:
    """Says it in the model's name. For the conversation itself, that is also the turn's result."""
    falls_back = failure.kind == "model_not_found" and not message.opened
    name, text = wording(failure, _fall_back(session) if falls_back else session.model, message.opened)
    facts, line = _details(session, failure, message, name)
    line |= {"error": name, "is_api_error_message": True}
    row: Json = {STORED[key]: value for key, value in (line | facts).items() if key in STORED}
    row |= {"madeBy": "model", "perTurnEffort": None, "failedResponseHadNoToolCall": True}
    if session.parent:
        facts.pop("api_error_status", None)
    session.pronounce(text, line | facts, row, failed=True)
    if session.parent is None:
        reason = "prompt_too_long" if failure.kind == "context_length" else "api_error"
        ending = {"is_error": True, "result": text, "stop_reason": "stop_sequence", "terminal_reason": reason}
        session.ledger.round.ending = ending | facts
        session.hook("StopFailure", name, error=name, last_assistant_message=text)


def _details(session: Speaker, failure: Failure, message: Message, name: str) -> tuple[Json, Json]:
    """The fields that the line and the result share, and those of the line alone."""
    refusal = ServiceError(failure, session.model)
    if failure.kind == "logged_out":  # no request is made
        return {"api_error": "no_credential"}, {}
    if message.opened and refusal.status >= 500:
        session.ledger.add(session.model, message.usage)
        return {}, {}
    facts: Json = {"api_error_type": refusal.type}
    line: Json = {"request_id": session.request_id}
    if not message.opened or failure.kind == "rate_limit":
        facts["api_error_status"] = refusal.status
    if failure.kind == "context_length" and session.prompts <= 1 and len(session.turn.messages) == 1:
        line["api_error_params"] = {"context_full": "single_exchange"}
    elif failure.kind == "context_length":
        session.notify("status", status="compacting", compact_output_chars=0)
        session.notify("status", status=None, compact_result="failed", compact_error="exhausted")
        facts["api_error"] = "prompt_too_long"
    elif refusal.retryable or name == "unknown":
        line["api_error_params"] = {"server_message": refusal.message}
    return facts, line


def _fall_back(session: Speaker) -> str:
    """Tries the models that stand in for this one, which are refused in turn. Returns the last."""
    model = session.model
    named = [models.resolve(name) for name in (session.app.arguments.get("--fallback-model") or "").split(",") if name]
    for other in named or (models.OLDER.get(model, ()) if model not in session.aliases else ()):
        session.notify(
            "model_fallback",
            trigger="model_not_found",
            original_model=model,
            fallback_model=other,
            content=f"Switched to {models.title(other)} because {models.title(model)} is not available",
        )
        model = other
    return model
