"""Counts a thread's tokens, and says when its history must be compacted."""

from emulators.dialects.codex import frames, models, records
from emulators.dialects.codex.thread import CodexThread

#: The percentage of the whole context window at which codex compacts by itself.
COMPACTS_AT = 90


class TokenCounter:
    def __init__(self, thread: CodexThread) -> None:
        self._thread = thread
        #: Whether the last request did not fit, and the family of the model that took the last turn.
        self.overflowed = False
        self.family: str | None = None
        self._in_turn = frames.NO_TOKENS
        #: Whether the latest count is codex's own, of a compacted history.
        self._estimated = False

    @property
    def total(self) -> dict[str, int]:
        return self._thread.usage["total"] if self._thread.usage else frames.NO_TOKENS

    def record(self, last: dict[str, int]) -> None:
        """Stores a response's usage as it ends, which is before its tool runs."""
        thread = self._thread
        self._in_turn = _sum(self._in_turn, last)
        record = {
            "thread_id": thread.id,
            "turn_id": thread.turn["id"],
            "session_id": thread.root_id,
            "root_turn_id": thread.turn["rootTurnId"],
            "response_id": f"resp_{thread.ids.hex(24)}",
            "model": thread.settings.model,
            "usage": records.tokens(last),
            "turn_token_usage": records.tokens(self._in_turn),
            "thread_token_usage": records.tokens(_sum(self.total, last)),
        }
        thread.rollout.add("token_usage_record", record)

    def report(self, last: dict[str, int] | None = None, total: dict[str, int] | None = None) -> None:
        """Reports the usage. With no `last` it repeats the latest report, as codex does for an abandoned response."""
        thread = self._thread
        if last is not None:
            self._estimated = total is not None and not self.overflowed
            window = thread.settings.context_window
            thread.usage = {"total": total or _sum(self.total, last), "last": last, "modelContextWindow": window}
        if thread.usage:
            thread.rollout.add("event_msg", records.token_count(thread.usage, self._estimated))
            thread.notify_in_turn("thread/tokenUsage/updated", tokenUsage=thread.usage)
        if thread.shows_rate_limits and thread.id not in thread.client.unsubscribed:
            thread.client.notify("account/rateLimits/updated", {"rateLimits": frames.RATE_LIMITS})

    def overflow(self) -> None:
        """Reports the whole context window as used."""
        self.overflowed, window = True, self._thread.settings.context_window
        self.report(only_total(max(0, window - self.total["totalTokens"])), only_total(window))

    def begin_turn(self) -> bool:
        """Returns whether the history must be compacted: it is too long, or a model of another family wrote it."""
        before = self.family
        self.family, self._in_turn = self._thread.settings.model_info.family, frames.NO_TOKENS
        return self.overflowed or self.is_full() or bool(before and self.family and before != self.family)

    def is_full(self) -> bool:
        usage, settings = self._thread.usage, self._thread.settings
        if not usage:
            return False
        limit = settings.context_window * COMPACTS_AT // models.USABLE
        limit = min(limit, settings.config.get("model_auto_compact_token_limit", limit))
        return bool(usage["last"]["totalTokens"] >= limit)


def _sum(one: dict[str, int], other: dict[str, int]) -> dict[str, int]:
    return {name: count + other[name] for name, count in one.items()}


def only_total(count: int) -> dict[str, int]:
    return frames.NO_TOKENS | {"totalTokens": count}
