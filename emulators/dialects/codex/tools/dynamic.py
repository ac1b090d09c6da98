"""A thread's `dynamicTools`, which the client runs."""

from emulators.dialects.codex import items
from emulators.dialects.codex.tools.base import CodexToolRun
from emulators.dialects.codex.validation import first_error, struct
from emulators.engine.events import ToolOutcome

RESPONSE = struct("DynamicToolCallResponse", {"contentItems": [dict], "success": bool})


class DynamicToolCall(CodexToolRun):
    def authorize(self) -> None:
        call, self._started_ms = self.call, self.thread.ids.now()
        self._item = {"type": "DynamicToolCall", "id": call.id, "tool": call.name, "arguments": call.input}
        self.thread.start_item(self._item | {"status": "in_progress"})

    def run(self) -> ToolOutcome:
        call = {"callId": self.call.id, "namespace": None, "tool": self.call.name, "arguments": self.call.input}
        call["supportedResultFormat"] = "structuredContent"
        answer = self.thread.ask("item/tool/call", call, self.session.wait, flag=None)
        if answer is None:
            return self.pretend("dynamic tool request failed", failed=True)
        if first_error(answer, RESPONSE):
            self.session.process.violation("the answer to item/tool/call needs contentItems and success")
            return self.pretend("dynamic tool response was invalid", failed=True)
        return self._complete(answer["contentItems"], answer["success"])

    def pretend(self, output: str, failed: bool) -> ToolOutcome:
        return self._complete([{"type": "inputText", "text": output}], not failed)

    def _complete(self, content: list[dict[str, object]], success: bool) -> ToolOutcome:
        took = self.thread.ids.now() - self._started_ms
        result = {"status": "completed" if success else "failed", "content_items": content, "success": success}
        self.thread.complete_item({**self._item, **result, "duration": items.duration(took)})
        return ToolOutcome("\n".join(str(one["text"]) for one in content if "text" in one), failed=not success)
