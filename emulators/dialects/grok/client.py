"""What a session shows to its client and asks of it. The one-shot modes are a client that cannot be asked."""

from __future__ import annotations

from emulators.hints import TYPE_CHECKING, Json

if TYPE_CHECKING:
    from emulators.protocols.acp_view import AcpView


class GrokClient:
    #: For requests, if the client can take any, and its ACP capabilities.
    view: AcpView | None = None
    offers: Json

    def notify(self, method: str, params: Json) -> None:
        """Shows one of the agent's ACP notifications."""
        raise NotImplementedError

    def on_turn_start(self, prompt: Json) -> None: ...

    def on_turn_end(self, end: TurnEnding) -> None:
        raise NotImplementedError


class TurnEnding:
    """How a turn has ended, in grok's terms."""

    def __init__(self, reason: str = "end_turn", *, category: str = "", context: Json | None = None) -> None:
        self.reason = reason
        #: Why it was cancelled, as the frames have that.
        self.cancellation: Json = {"cancellationCategory": category} if category else {}
        self.cancellation |= {"cancellationContext": context} if context else {}
        #: The event and the payload of the hook that reports it.
        self.hook: tuple[str, Json] | None = None
        #: For a failed turn: its text, and the error's data.
        self.error = ""
        self.data: Json = {}
        #: The turn's tokens, if the model has answered at all.
        self.usage: Json | None = None
        self.elapsed = 0

    @property
    def rpc_error(self) -> Json:
        more = self.data | ({"promptUsage": self.usage} if self.usage else {})
        code, message = (-32003, "Rate limited") if self.reason == "rate_limit" else (-32603, "Internal error")
        return {"code": code, "message": message, "data": {"message": self.error, **more} if more else self.error}

    @property
    def error_text(self) -> str:
        import json

        return f"{self.rpc_error['message']}: {json.dumps(self.rpc_error['data'], indent=2, ensure_ascii=False)}"


def cancelled(category: str, reason: str, by: str, details: str = "", context: Json | None = None) -> TurnEnding:
    end = TurnEnding("cancelled", category=category, context=context)
    end.hook = "StopCancelled", {"reason": reason, "cancelledBy": by} | ({"reasonDetails": details} if details else {})
    return end
