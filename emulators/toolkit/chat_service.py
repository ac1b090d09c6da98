"""How a service that speaks OpenAI's Chat Completions refuses a request. The emulators and the model stub share it."""

from emulators import jsontext
from emulators.engine.events import Failure

#: The failures that end a message early, with no error.
FINISH_REASONS = {"max_tokens": "length", "refusal": "content_filter"}
#: Status, code and message.
REFUSALS: dict[str, tuple[int, str, str]] = {
    "auth": (401, "invalid_api_key", "Incorrect API key provided."),
    "rate_limit": (429, "rate_limit_exceeded", "Rate limit reached."),
    "overloaded": (503, "server_is_overloaded", "The server is overloaded."),
    "server": (500, "server_error", "The server had an error."),
    "context_length": (400, "context_length_exceeded", "This model's maximum context length was exceeded."),
    "model_not_found": (404, "model_not_found", "The model `{model}` does not exist or you do not have access to it."),
    "usage_limit": (429, "insufficient_quota", "You exceeded your current quota."),
    "invalid_request": (400, "invalid_request", "The request is not valid."),
    "rejected": (400, "no_match", ""),
    "invalid_schema": (400, "invalid_json_schema", ""),
}


class ChatError:
    def __init__(self, failure: Failure, model: str) -> None:
        self.status, self.code, message = REFUSALS[failure.kind]
        self.message = failure.message or message.replace("{model}", model)
        self.type = "server_error" if self.status >= 500 else "invalid_request_error"
        self.retryable = self.status == 429 or self.status >= 500
        self.fields = {"message": self.message, "type": self.type, "param": None, "code": self.code}
        self.body = jsontext.dumps({"error": self.fields})
