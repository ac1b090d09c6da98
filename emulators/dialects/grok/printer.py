"""The output formats plain, json and streaming-json, which grok makes of its agent's updates."""

from emulators import jsontext
from emulators.dialects.grok.client import GrokClient, TurnEnding
from emulators.dialects.grok.conversation import GrokConversation
from emulators.engine.process import Process
from emulators.hints import Json

TEXTS = {"agent_message_chunk": "text", "agent_thought_chunk": "thought"}


class GrokPrinter(GrokClient):
    def __init__(self, process: Process, form: str, schema: Json | None) -> None:
        self.process, self.wire, self.form, self.schema = process, process.wire, form, schema
        self.offers = {}
        #: The session, and what is known before there is one.
        self.conversation: GrokConversation | None = None
        self.about: Json = {}
        self.status = 0
        self._texts: dict[str, list[str]] = {"text": [], "thought": []}
        #: Where in the texts the model's last message starts, and where its next one does.
        self._last = self._next = 0
        self._ids: Json = {}

    def on_turn_start(self, prompt: Json) -> None:
        self._ids["requestId"] = prompt["id"]

    def notify(self, method: str, params: Json) -> None:
        update = params.get("update", {})
        kind, self._ids["sessionId"] = update.get("sessionUpdate"), params.get("sessionId")
        if kind in TEXTS:
            self._texts[TEXTS[kind]].append(update["content"]["text"])
        elif kind == "response_completed":
            self._last, self._next = self._next, len(self._texts["text"])
        if frame := _frame(update):
            self.show(frame)

    def show(self, frame: Json) -> None:
        if self.form == "streaming-json":
            self.wire.send(frame)
        elif self.form == "plain" and frame["type"] == "text":
            self.wire.write(frame["data"])

    @property
    def last_text(self) -> str:
        return "".join(self._texts["text"][self._last :])

    def on_turn_end(self, end: TurnEnding) -> None:
        if end.reason == "rate_limit":
            self.fail(end.error.partition("): ")[2], end)
        elif end.error:
            self.fail(end.error_text, end)
        else:
            limited = "max_turns_reached" in end.cancellation.values()
            self.show_end(end, limited)
            if limited:
                self.wire.error("Max turns reached\n" * (self.form == "plain") + "Error: max turns reached\n")
                self.status = 1

    def show_end(self, end: TurnEnding, limited: bool) -> None:
        fields = {"stopReason": end.reason, **self._ids}
        if limited:
            self.show({"type": "max_turns_reached"})
        if self.form == "plain":
            self.wire.write("\n")
        elif self.form == "json":
            import json

            text, thought = ("".join(pieces) for pieces in self._texts.values())
            whole = {"text": text, **fields} | ({"thought": thought} if thought else {}) | spent(end) | self.answer()
            self.wire.write(json.dumps(whole, indent=2, ensure_ascii=False) + "\n")
        else:
            self.show({"type": "end", **fields, **spent(end), **self.answer()})

    def fail(self, message: str, end: TurnEnding | None = None) -> int:
        self.show_error(message, end)
        self.wire.error(f"{message}\n" * (self.form == "plain") + f"Error: {message}\n")
        self.status = 1
        return self.status

    def show_error(self, message: str, end: TurnEnding | None = None) -> None:
        if self.form != "plain":
            self.wire.send({"type": "error", "message": message, **spent(end)})

    def answer(self) -> Json:
        """The last text as the structured answer, if the client has asked for one."""
        if self.schema is None:
            return {}
        from emulators.protocols import validation

        try:
            value = jsontext.loads(self.last_text)
        except ValueError as error:
            return {"structuredOutput": None, "structuredOutputError": f"model output was not valid JSON: {error}"}
        if found := validation.mismatches(value, self.schema):
            why = f"output does not match the required schema: {found[0].pointer} {found[0].message}"
            return {"structuredOutput": None, "structuredOutputError": why}
        return {"structuredOutput": value}


def _frame(update: Json) -> Json | None:
    """The update as a line of streaming-json, if it has one."""
    lists = {"content": update.get("content", []), "locations": update.get("locations", [])}
    match kind := update.get("sessionUpdate"):
        case "agent_message_chunk" | "agent_thought_chunk":
            return {"type": TEXTS[kind], "data": update["content"]["text"]}
        case "available_commands_update":
            commands = [command["name"] for command in update["availableCommands"]]
            return {"type": "available_commands", "tools": update["_meta"]["tools"], "commands": commands}
        case "response_completed":
            return {"type": "usage", "usage": update["usage"]}
        case "plan":
            return {"type": "plan", "entries": update["entries"]}
        case "tool_call":
            tool = update.get("_meta", {}).get("x.ai/tool", {})
            about = {"title": update["title"], "kind": tool.get("kind", "other")}
            about |= {"status": "pending", "toolName": update["title"], "rawInput": update["rawInput"]}
            return {"type": kind, "toolCallId": update["toolCallId"], **about, **lists}
        case "tool_call_update":
            return {"type": kind, **{key: update.get(key) for key in ("toolCallId", "status", "rawOutput")}, **lists}
    return None


def spent(end: TurnEnding | None) -> Json:
    if not end or not (usage := end.usage):
        return {}
    cached, output = usage["cachedReadTokens"], usage["outputTokens"]
    fresh = usage["inputTokens"] - cached
    tokens = {"input_tokens": fresh, "cache_read_input_tokens": cached, "cache_creation_input_tokens": 0}
    tokens |= {"output_tokens": output, "reasoning_tokens": 0, "total_tokens": usage["totalTokens"]}
    own = {"inputTokens": fresh, "outputTokens": output, "cacheReadInputTokens": cached, "cacheCreationInputTokens": 0}
    by_model = dict.fromkeys(usage["modelUsage"], own | {"modelCalls": usage["modelCalls"]})
    return {"usage": tokens, "num_turns": usage["numTurns"], "modelUsage": by_model}
