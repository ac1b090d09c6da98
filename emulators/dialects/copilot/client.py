"""What a conversation's client is shown and asked. Each mode has its own kind."""

from emulators.hints import Json, Wait

UNAVAILABLE = {"kind": "denied-no-approval-rule-and-could-not-request-from-user"}


class CopilotClient:
    """This base class can answer nothing."""

    #: As session files name it.
    name = "github/cli"
    #: The most tokens that a request may have.
    window = 64_000
    #: Only a one-shot run takes commands apart, so that those that only read need no approval and paths are checked.
    is_one_shot = False
    #: Whether reading a file in the working folder needs approval.
    approves_reads = False
    #: Whether the model may ask it a question, whether it has hooks of its own, and whether it can steer.
    answers = has_hooks = steers = False

    #: Whether each prompt is followed by the system prompt, and not only a conversation's first.
    repeats_system = False

    def show(self, event: Json) -> None:
        raise NotImplementedError

    def decide(self, asked: Json, wait: Wait) -> Json:
        """Answers the data of a `permission.requested` with a result, whose `kind` may be `approved`."""
        return UNAVAILABLE

    def request(self, method: str, params: Json, wait: Wait) -> Json:
        """Returns the result, which is empty after an error."""
        return {}

    def result_of(self, request_id: str, wait: Wait) -> Json:
        """Waits for the client to deal with the event that has this `requestId`."""
        return {}
