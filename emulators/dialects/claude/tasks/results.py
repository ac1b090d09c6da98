"""The results that wait for tasks in the background."""

from emulators.dialects.claude import frames
from emulators.dialects.claude.app import ClaudeApp
from emulators.dialects.claude.usage import TurnRecord
from emulators.hints import Json


class HeldResults:
    def __init__(self, app: ClaudeApp) -> None:
        self._app = app
        #: Each with its turn, and with what the text format prints for it.
        self._held: list[tuple[Json, TurnRecord, str]] = []

    def add(self, result: Json, text: str) -> None:
        self._held.append((result, self._app.turn, text))

    def release(self) -> None:
        """Sends them, with the totals and the refusals of this moment. Outside a stream there is room for one."""
        held, self._held, totals = self._held, [], self._app.totals
        if held and not self._app.client.streams:
            *earlier, (last, record, _) = held
            texts = [result["result"] for result, _, _ in earlier if result.get("result")]
            printed = "\n".join(text for _, _, text in held if text.strip()) or "\n"
            held = [(last | ({"earlier_results": texts} if texts else {}), record, printed)]
        for result, record, text in held:
            result |= {"total_cost_usd": totals.cost, "modelUsage": totals.report(totals.by_model)}
            result["permission_denials"] = frames.denials(record)
            if self._app.client.streams:
                result["model_usage_since_last_result"] = totals.report(totals.since_last_result)
            totals.since_last_result = {}
            self._app.client.send_result(result, text)
