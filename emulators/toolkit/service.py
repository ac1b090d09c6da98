"""The Messages API's error for each kind of `fail` step."""

import time

from emulators import jsontext
from emulators.engine.events import Failure

#: Status, error type and message.
REFUSALS = {
    "auth": (401, "authentication_error", "invalid x-api-key"),
    "logged_out": (401, "authentication_error", "x-api-key header is required"),
    "rate_limit": (429, "rate_limit_error", "This request would exceed your rate limit."),
    "usage_limit": (429, "rate_limit_error", "You have reached your usage limit."),
    "invalid_request": (400, "invalid_request_error", "The request is not valid."),
    "overloaded": (529, "overloaded_error", "Overloaded"),
    "server": (500, "api_error", "Internal server error"),
    "context_length": (400, "invalid_request_error", "prompt is too long: 1200000 tokens > 1000000 maximum"),
    "model_not_found": (404, "not_found_error", "model: {model}"),
    "rejected": (400, "invalid_request_error", ""),
    "invalid_schema": (400, "invalid_request_error", ""),
}
#: These are no errors: the service ends its message, with the kind as its `stop_reason`.
STOP_REASONS = ("max_tokens", "refusal")


class ServiceError:
    def __init__(self, failure: Failure, model: str) -> None:
        self.status, self.type, message = REFUSALS[failure.kind]
        self.message = failure.message or message.replace("{model}", model)
        self.retryable = self.status == 429 or self.status >= 500
        self.body = jsontext.dumps({"type": "error", "error": {"type": self.type, "message": self.message}})


def limit_headers(failure: Failure) -> dict[str, str]:
    """What the service says of a limit: when it ends, and for a plan's limit that no retry helps."""
    headers = {} if failure.resets_in is None else {"retry-after": str(round(failure.resets_in))}
    if failure.kind != "usage_limit":
        return headers
    limit = {"status": "rejected", "representative-claim": "five_hour"}
    if failure.resets_in is not None:
        limit["reset"] = str(round(time.time() + failure.resets_in))
    headers |= {f"anthropic-ratelimit-unified-{name}": value for name, value in limit.items()}
    return headers | {"x-should-retry": "false"}
