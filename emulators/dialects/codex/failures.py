"""codex's error messages for failed model requests."""

from emulators import jsontext
from emulators.dialects.codex import frames, settings
from emulators.dialects.codex.thread import ThreadSettings
from emulators.engine.events import Failure
from emulators.hints import Json

DEFAULT_URL = "https://api.openai.com/v1"
DEFAULT_RETRIES = 5
UNAUTHORIZED = {"httpConnectionFailed": {"httpStatusCode": 401}}
#: The message, and its `codexErrorInfo`.
FAILURES: dict[str, tuple[str, object]] = {
    "auth": ("unexpected status 401 Unauthorized: Incorrect API key provided., url: {url}", UNAUTHORIZED),
    "logged_out": (
        "unexpected status 401 Unauthorized: Missing bearer or basic authentication in header, url: {url}",
        UNAUTHORIZED,
    ),
    "rate_limit": (
        "exceeded retry limit, last status: 429 Too Many Requests",
        {"responseTooManyFailedAttempts": {"httpStatusCode": 429}},
    ),
    "overloaded": ("Selected model is at capacity. Please try a different model.", "serverOverloaded"),
    "server": ("We’re currently experiencing high demand, which may cause temporary errors.", "internalServerError"),
    "context_length": (
        "Codex ran out of room in the model's context window. "
        "Start a new thread or clear earlier history before retrying.",
        "contextWindowExceeded",
    ),
    "model_not_found": ("The model `{model}` does not exist or you do not have access to it.", "modelNotFound"),
}
#: The messages that differ once the response has begun, when there is no HTTP status.
MIDWAY: dict[str, tuple[str, object]] = {
    "auth": ("stream disconnected before completion: Incorrect API key provided.", "other"),
    "rate_limit": ("rate limit exceeded: Rate limit reached.", "rateLimitExceeded"),
    "server": ("stream disconnected before completion: The server had an error.", "other"),
}


def error(thread: ThreadSettings, failure: Failure, midway: bool) -> Json:
    if failure.kind == "rejected":  # codex shows the body of a 400 as it is
        body = {"message": failure.message, "type": "invalid_request_error", "param": None, "code": "no_match"}
        return frames.error(jsontext.dumps({"error": body}), "other")
    if failure.kind == "invalid_schema":
        body = {"message": failure.message, "type": "invalid_request_error", "param": "text.format.schema"}
        return frames.error(jsontext.dumps({"error": body | {"code": "invalid_json_schema"}}), "other")
    message, info = (FAILURES | MIDWAY if midway else FAILURES)[failure.kind]
    url = settings.provider(thread.config).get("base_url", DEFAULT_URL)
    return frames.error(message.format(url=f"{url}/responses", model=thread.model), info)


def retry_notice(thread: ThreadSettings, failure: Failure, midway: bool, attempt: int) -> Json:
    """The error that says that a request will be made again."""
    most = max(attempt, settings.provider(thread.config).get("stream_max_retries", DEFAULT_RETRIES))
    cause = error(thread, failure, midway)
    info = {"responseStreamDisconnected": {"httpStatusCode": 401 if cause["codexErrorInfo"] is UNAUTHORIZED else None}}
    return frames.error(f"Reconnecting... {attempt}/{most}", info, cause["message"])
