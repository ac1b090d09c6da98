"""A thread's use of tokens, and the compaction of its history."""

from __future__ import annotations

from emulators.dialects.codex import frames, models, records

TYPE_CHECKING = False
if TYPE_CHECKING:
    from emulators.dialects.codex.session import CodexSession
    from emulators.types import Json

#: About what is left of a history once it is compacted.
COMPACTED_TOKENS = 6000


class Meter:
    def __init__(self, session: CodexSession) -> None:
        self._session = session
        #: The latest `tokenUsage`.
        self.shown: Json | None = None
        #: Whether the last request did not fit, and the family of the model that took the last turn.
        self.overflowed = False
        self.family: str | None = None
        self._in_turn = frames.NO_TOKENS

    @property
    def window(self) -> int:
        model = self._session.known_model
        return (
            int(min(self._session.config.get("model_context_window", model.window), model.widest))
            * models.USABLE
            // 100
        )

    @property
    def total(self) -> dict[str, int]:
        return self.shown["total"] if self.shown else frames.NO_TOKENS

    def record(self, last: dict[str, int]) -> None:
        """Stores a response's usage as it ends, which is before its tool runs."""
        session, turn = self._session, self._session.shown_turn
        self._in_turn = _sum(self._in_turn, last)
        record = {
            "thread_id": session.id,
            "turn_id": turn["id"],
            "session_id": session.root_id,
            "root_turn_id": turn["rootTurnId"],
            "response_id": f"resp_{session.ids.hex(24)}",
            "model": session.model,
            "usage": records.tokens(last),
            "turn_token_usage": records.tokens(self._in_turn),
            "thread_token_usage": records.tokens(_sum(self.total, last)),
        }
        session.store.add("token_usage_record", record)

    def report(self, last: dict[str, int] | None = None, total: dict[str, int] | None = None) -> None:
        """With no `last` it repeats the latest report, as codex does for a response that it gives up."""
        session = self._session
        if last is not None:
            self.shown = {"total": total or _sum(self.total, last), "last": last, "modelContextWindow": self.window}
        if self.shown:
            session.store.add("event_msg", records.token_count(self.shown))
            session.tell("thread/tokenUsage/updated", tokenUsage=self.shown)
        if session.id not in session.client.unheard:
            session.client.notify("account/rateLimits/updated", frames.RATE_LIMITS)

    def overflow(self) -> None:
        """codex then counts the whole window as used."""
        self.overflowed = True
        self.report(_only_total(max(0, self.window - self.total["totalTokens"])), _only_total(self.window))

    def begin_turn(self, compact: bool) -> None:
        """A history that did not fit, or that a model of another family wrote, is compacted unasked."""
        before, self.family = self.family, self._session.known_model.family
        self._in_turn = frames.NO_TOKENS
        if compact or self.overflowed or (before and self.family and before != self.family):
            self._compact()

    def _compact(self) -> None:
        session, self.overflowed = self._session, False
        item = session.open_item({"type": "contextCompaction", "id": session.ids.uuid7()})
        self.report()
        self.report(frames.NO_TOKENS)
        session.store.add("compacted", {"message": "", "replacement_history": []})
        self.report(_only_total(COMPACTED_TOKENS), self.total)
        session.close_item(item, {"type": "ContextCompaction", "id": item["id"]})


def _sum(one: dict[str, int], other: dict[str, int]) -> dict[str, int]:
    return {name: count + other[name] for name, count in one.items()}


def _only_total(count: int) -> dict[str, int]:
    return frames.NO_TOKENS | {"totalTokens": count}
