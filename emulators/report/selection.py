"""The filters of `agentemu log`."""

from emulators.state.events import Event


class EventFilter:
    """Keeps one CLI's events, or one session's with its subagents' and its processes' own."""

    def __init__(self, cli: str | None, session: str | None) -> None:
        self._cli, self._wanted = cli, session
        self._numbers: dict[str, int] = {}
        self._sessions: set[str | None] = set()
        self._pids: set[int] = set()

    def select(self, events: list[Event]) -> list[Event]:
        events = [event for event in events if self._cli in (None, event["cli"])]
        if self._wanted is None:
            return events
        for event in events:
            if event["event"] == "session" and (id := event["session"]):
                number = self._numbers.setdefault(id, len(self._numbers) + 1)
                if _names_session(self._wanted, id, number) or event["parent"] in self._sessions:
                    self._sessions.add(id)
                    self._pids.add(event["pid"])
        return [
            one
            for one in events
            if (one["session"] in self._sessions if one.get("session") else one["pid"] in self._pids)
        ]


def _names_session(wanted: str, id: str, number: int) -> bool:
    """Up to three digits are a session's number, unless they are its whole id. Any other text is the start of an id."""
    if wanted.isdigit() and len(wanted) <= 3:
        return wanted in (id, str(number))
    return id.startswith(wanted)
