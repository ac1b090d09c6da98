"""codex's error messages for failed model requests."""

import time

from emulators import jsontext
from emulators.dialects.codex import frames, settings
from emulators.dialects.codex.thread import ThreadSettings
from emulators.engine.events import Failure
from emulators.hints import Json

DEFAULT_URL = "https://api.openai.com/v1"
DEFAULT_RETRIES = 5
NEVER_RETRIED = ("usage_limit", "invalid_request", "max_tokens", "refusal")
UNAUTHORIZED = {"httpConnectionFailed": {"httpStatusCode": 401}}
#: What the service says, unless the script has its own text.
SERVICE_TEXTS = {
    "auth": "Incorrect API key provided.",
    "logged_out": "Missing bearer or basic authentication in header",
    "rate_limit": "Rate limit reached.",
    "usage_limit": "The usage limit has been reached.",
    "server": "The server had an error.",
    "model_not_found": "The model `{model}` does not exist or you do not have access to it.",
    "invalid_request": "The request is not valid.",
    "refusal": "This request was refused under the usage policies.",
}
#: The message, and its `codexErrorInfo`.
FAILURES: dict[str, tuple[str, object]] = {
    **dict.fromkeys(("auth", "logged_out"), ("unexpected status 401 Unauthorized: {text}, url: {url}", UNAUTHORIZED)),
    "rate_limit": (
        "exceeded retry limit, last status: 429 Too Many Requests",
        {"responseTooManyFailedAttempts": {"httpStatusCode": 429}},
    ),
    "usage_limit": ("You’ve hit your usage limit. Try again {when}.", "usageLimitExceeded"),
    "overloaded": ("Selected model is at capacity. Please try a different model.", "serverOverloaded"),
    "server": ("We’re currently experiencing high demand, which may cause temporary errors.", "internalServerError"),
    "context_length": (
        "Codex ran out of room in the model's context window. "
        "Start a new thread or clear earlier history before retrying.",
        "contextWindowExceeded",
    ),
    "model_not_found": ("{text}", "modelNotFound"),
    "max_tokens": ("Incomplete response returned, reason: max_output_tokens", "other"),
    "refusal": ("{text}", "cyberPolicy"),
}
#: The messages that differ once the response has begun, when there is no HTTP status.
MIDWAY: dict[str, tuple[str, object]] = {
    **dict.fromkeys(
        ("auth", "server", "usage_limit", "invalid_request"), ("stream disconnected before completion: {text}", "other")
    ),
    "rate_limit": ("rate limit exceeded: {text}", "rateLimitExceeded"),
}


def error(thread: ThreadSettings, failure: Failure, midway: bool) -> Json:
    text = failure.message or SERVICE_TEXTS.get(failure.kind, "").replace("{model}", thread.model)
    if not (known := (FAILURES | MIDWAY if midway else FAILURES).get(failure.kind)):  # a 400's body is shown as it is
        code = {"rejected": "no_match", "invalid_schema": "invalid_json_schema"}.get(failure.kind, failure.kind)
        param = "text.format.schema" if failure.kind == "invalid_schema" else None
        body = {"message": text, "type": "invalid_request_error", "param": param, "code": code}
        return frames.error(jsontext.dumps({"error": body}), "other")
    url = settings.provider(thread.config).get("base_url", DEFAULT_URL)
    when = "later" if failure.resets_in is None else f"at {_clock_time(failure.resets_in)}"
    return frames.error(known[0].format(text=text, url=f"{url}/responses", when=when), known[1])


def _clock_time(seconds_from_now: float) -> str:
    """In local time, and with the date unless that is today."""
    then = time.localtime(time.time() + seconds_from_now)
    clock = time.strftime("%I:%M %p", then).lstrip("0")
    if then[:3] == time.localtime()[:3]:
        return clock
    suffix = "th" if 10 < then.tm_mday < 20 else {1: "st", 2: "nd", 3: "rd"}.get(then.tm_mday % 10, "th")
    return f"{time.strftime('%b', then)} {then.tm_mday}{suffix}, {then.tm_year} {clock}"


def retry_notice(thread: ThreadSettings, failure: Failure, midway: bool, attempt: int) -> Json:
    """The error that says that a request will be made again."""
    most = max(attempt, settings.provider(thread.config).get("stream_max_retries", DEFAULT_RETRIES))
    cause = error(thread, failure, midway)
    info = {"responseStreamDisconnected": {"httpStatusCode": 401 if cause["codexErrorInfo"] is UNAUTHORIZED else None}}
    return frames.error(f"Reconnecting... {attempt}/{most}", info, cause["message"])
