"""How grok reports what its model's service has refused."""

import os

from emulators.dialects.grok.client import TurnEnding
from emulators.dialects.grok.spec import SPEC
from emulators.engine.events import Failure
from emulators.hints import Json
from emulators.toolkit.chat_service import ChatError

STATUSES = {400: "Bad Request", 404: "Not Found", 429: "Too Many Requests", 500: "Internal Server Error"}
STATUSES[503] = "Service Unavailable"


def ending(failure: Failure, model: str, models: list[str], streaming: bool) -> tuple[TurnEnding, Json]:
    """The turn's end, and the `retry_state` that comes before it. `streaming` is for a message that had begun."""
    if failure.kind == "max_tokens":
        kind = "max_tokens_truncation"
        return failed("response truncated by max_tokens", kind, "max_output_tokens", {"error_kind": kind})
    error = ChatError(Failure("auth") if failure.kind == "logged_out" else failure, model)
    if streaming:
        return failed(f"stream error ({error.type}): {error.message}", "api")
    text = error.message if error.status >= 500 else f"{error.type}: {error.message}"
    if error.status in (401, 404):
        about = {"Model": model, "Auth": "ApiKey", "Version": SPEC.version, "Available": ", ".join(models)}
        text += "\n" + "".join(f"\n  {f'{key}:':<11}{value}" for key, value in about.items())
    if error.status == 401:
        url = os.environ.get("GROK_MODELS_BASE_URL", "https://api.x.ai/v1")
        return failed(f"Unauthorized (401) from {url}/chat/completions: {text}", "auth")
    text = f"API error (status {error.status} {STATUSES.get(error.status, '')}): {text}"
    if error.status == 429:
        end, _ = failed(text, "rate_limited", "rate_limit")
        end.reason = "rate_limit"
        return end, {"type": "exhausted", "attempts": 0, "reason": text, "is_rate_limited": True}
    kind = "context_length" if failure.kind == "context_length" else "api"
    for_hook = {500: "server_error", 503: "rate_limit"}.get(error.status, "invalid_request")
    return failed(text, kind, for_hook, {"http_status": error.status})


def failed(text: str, kind: str, for_hook: str = "server_error", data: Json | None = None) -> tuple[TurnEnding, Json]:
    end = TurnEnding("error")
    end.error, end.data = text, data or {}
    end.hook = "StopFailure", {"error": for_hook, "errorDetails": text, "lastAssistantMessage": f"Turn failed: {text}"}
    return end, {"type": "failed", "error_type": kind, "message": text}
