"""Delivers a conversation's events to the client and to the extensions."""

from __future__ import annotations

from emulators.dialects.pi.frames import present
from emulators.engine.wire import Wire
from emulators.hints import TYPE_CHECKING, Callable, Json

if TYPE_CHECKING:
    from emulators.toolkit.node import NodeHost

REQUEST_EVENTS = {"context", "context_with_system", "before_provider_headers", "before_provider_request"}


class PiEvents:
    """With no extension loaded there is no `host` and nothing is `handled`, so only `show` has an effect."""

    def __init__(self, wire: Wire, quiet: bool) -> None:
        self._wire = wire
        #: Whether events stay off stdout: in text mode, and during shutdown.
        self.quiet = quiet
        self.host: NodeHost | None = None
        #: What the extensions have registered: the types of event that have a handler, and slash commands.
        self.handled: set[str] = set()
        self.commands: dict[str, Json] = {}
        #: The title of each of their dialogs that waits for the client, by its id.
        self.dialogs: dict[str, object] = {}
        #: Called when one of them asks pi to end.
        self.on_shutdown: Callable[[], object] = lambda: None
        #: Called right after `agent_settled`, and so before any `after` steps.
        self.on_settled: Callable[[], object] = lambda: None

    def show(self, kind: str, /, **fields: object) -> None:
        """Sends an event to the client."""
        if not self.quiet:
            self._wire.send({"type": kind, **fields})

    def run_handlers(self, kind: str, /, **fields: object) -> Json:
        """Awaits the extensions' handlers, and returns their combined result (see js/results.mjs)."""
        result = self.host.call("emit", present(type=kind, **fields)) if self.host and kind in self.handled else None
        return result if isinstance(result, dict) else {}

    def run_request_handlers(self, messages: list[Json], tools: list[Json]) -> list[Json]:
        """Awaits the handlers of what is about to be sent to the model, and returns the messages that they leave."""
        if not (self.host and self.handled & REQUEST_EVENTS):
            return messages
        left = self.host.call("request", {"messages": messages, "tools": tools})
        known = [message.get("content") for message in messages]
        return [one if one.get("content") in known else one | {"added": True} for one in left if isinstance(one, dict)]

    def emit(self, kind: str, /, **fields: object) -> None:
        """Gives the same event to the extensions and then to the client."""
        self.run_handlers(kind, **fields)
        self.show(kind, **fields)

    def environment(self) -> Json | None:
        """Returns the process's variables as the extensions have left them, or None if there is none."""
        return self.host.call("environment", {}) if self.host else None

    def post(self, method: str, /, **params: object) -> None:
        """Calls a function of js/extensions.mjs without waiting for it."""
        if self.host:
            self.host.post(method, present(**params))
