"""What each failure of the model's service looks like."""

import os

from emulators import jsontext
from emulators.engine.events import Failure
from emulators.hints import Json
from emulators.toolkit.chat_service import ChatError

RETRIES = 5
#: How often the model is asked to go on after `max_tokens`.
CONTINUATIONS = 2
NO_RESPONSE = {"errorType": "query", "message": "No response was returned."}
LOGGED_OUT = {
    "errorType": "query",
    "message": "Execution failed: InvalidArg, No GitHub OAuth token or Copilot HMAC key provided",
}
RETRYING = {"infoType": "model_retry", "message": "Request failed due to a transient API error. Retrying..."}


class CopilotFailure:
    def __init__(self, failure: Failure, model: str) -> None:
        error = self._error = ChatError(failure, model)
        status = self.status = error.status
        self.retries = RETRIES if error.retryable else 2 if status == 401 else 0
        self.retry_reason = {401: "transient_auth_error", 429: "rate_limit"}.get(status, "api_error")
        self.result = f"http_{status}" if status in (400, 429) else f"http_{status // 100}xx"
        provider = f"provider at {os.environ.get('COPILOT_PROVIDER_BASE_URL', 'its address')} (HTTP {status})."
        message = f"{status} {error.message}"
        if status == 404:
            message = f"Model '{model}' not found on {provider}"
        elif status == 401:
            message = f"Authentication failed with {provider}\n  Check the API key."
        elif self.retries:
            waited = f"retried {RETRIES} times (total retry wait time: {RETRIES:.2f} seconds)"
            message = f"Failed to get response from the AI model; {waited} Last error: {message}"
        kind = {401: "authentication", 429: "rate_limit"}.get(status, "query")
        #: The data of `session.error`.
        self.shown: Json = {"errorType": kind, "message": message, "statusCode": status}

    def call_failure(self, attempt: int) -> Json:
        error = self._error
        data = {"statusCode": self.status, "durationMs": 0, "retryAttempt": attempt, "failureKind": "api"}
        data |= {"source": "top_level", "errorMessage": jsontext.dumps(error.fields)}
        data |= {"badRequestKind": "structured_error"} if self.status == 400 else {}
        return data | {"errorCode": error.code, "errorType": error.type}
