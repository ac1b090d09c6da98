"""grok's session files, `updates.jsonl`, and its output format streaming-json."""

from urllib.parse import unquote

from emulators.dialects.grok.calls import NAMES
from emulators.real.drafts import recorded
from emulators.real.drafts.recorded import RecordedSession, RecordedStep, Tools, TranscriptReader, steps_of
from emulators.real.values import texts_in
from emulators.types import Json

TOOLS: Tools = recorded.plain_tools(NAMES) | {
    "read_file": lambda given: [recorded.read_or_skill(given["target_file"])],
    "todo_write": lambda given: [recorded.plan((item["content"], item["status"]) for item in given["todos"])],
    "ask_user_question": lambda given: list(map(recorded.question, given["questions"])),
    "use_tool": lambda given: [recorded.tool(given["tool_name"], given["tool_input"], MCP_TOOL)],
}
MCP_TOOL = r"(.+?)__(.+)"
TEXTS = {"agent_message_chunk": "say", "agent_thought_chunk": "think"}


class GrokReader(TranscriptReader):
    _prompt: object = None
    _responses = 0

    def read(self, record: Json) -> bool:
        match record:
            case {"timestamp": _, "params": {"sessionId": str(id), "update": {"sessionUpdate": str()} as update}}:
                session, folder = self.session(id), self.path.parent.parent.name
                session.cwd = unquote(folder) if folder.startswith("%2F") else ""
                self._update(session, update, record["params"].get("_meta", {}))
            case {"type": "text" | "thought" as kind, "data": str(text)}:
                self._add_text(self.session(""), "say" if kind == "text" else "think", text)
            case {"type": "tool_call" | "tool_call_update" as kind, "toolCallId": _}:
                self._update(self.session(""), record | {"sessionUpdate": kind}, {"streamStartMs": self._responses})
            case {"type": "usage", "usage": {"reasoning_tokens": _} as usage}:
                self._responses += 1
                counts = map(usage.get, ("input_tokens", "output_tokens", "cache_read_input_tokens"))
                self.session("").add_usage(self._responses, *counts)
            case {"type": "error", "message": str(text)} if self.run.sessions:
                self.session("").fail(text)
                self.session("").end()
            case {"type": "end", "stopReason": _}:
                self.session("").end()
            case {"type": "available_commands" | "plan" | "max_turns_reached"}:
                self.session("")
            case _:
                return False
        return True

    def _add_text(self, session: RecordedSession, kind: str, piece: str) -> None:
        steps = session.turn.steps
        if steps and steps[-1].kind == kind:
            steps[-1].value += piece
        else:
            session.add_text(kind, piece)

    def _update(self, session: RecordedSession, update: Json, meta: Json) -> None:
        match update:
            case {"sessionUpdate": "user_message_chunk", "content": {"text": text}}:
                if session.turns and self._prompt == update.get("_meta", 0):
                    session.turn.prompt = f"{session.turn.prompt} {text}"
                else:
                    session.prompt(text, meta.get("agentTimestampMs"))
                self._prompt = update.get("_meta")
            case {"sessionUpdate": "user_message_chunk"}:
                self.run.notes[recorded.IMAGES] += 1
            case {"sessionUpdate": kind, "content": {"text": text}} if kind in TEXTS:
                self._add_text(session, TEXTS[kind], text)
            case {"sessionUpdate": "tool_call", "toolCallId": id}:
                steps = steps_of(TOOLS, update["title"], update.get("rawInput"), MCP_TOOL)
                session.call(id, *steps, message=meta.get("streamStartMs", id))
            case {"toolCallId": id, "status": "completed" | "failed" as status}:
                raw = update.get("rawOutput") or {}
                texts = texts_in([update.get("content"), raw.get("output")], below=("text", "OkayOutput", "Error"))
                session.result(id, "".join(texts), status == "failed" or bool(raw.get("exit_code")))
            case {"sessionUpdate": "retry_state", "type": "failed" | "exhausted"}:
                if update.get("error_type") == "max_tokens_truncation":
                    session.turn.steps.append(RecordedStep("fail", "max_tokens"))
                elif update.get("error_type") != "empty_response":
                    session.fail(update.get("message") or update["reason"])
            case {"sessionUpdate": "hook_annotation", "message": str(text)} if "Stop blocked" in text:
                session.prompt(text.partition("continuing: ")[2], meta.get("agentTimestampMs"))
            case {"sessionUpdate": "turn_completed", "stop_reason": reason} if session.turns:
                if usage := update.get("usage"):
                    cached = usage["cachedReadTokens"]
                    session.add_usage(update["prompt_id"], usage["inputTokens"] - cached, usage["outputTokens"], cached)
                if reason == "refusal":
                    session.turn.steps.append(RecordedStep("fail", "refusal"))
                elif meta.get("cancellationCategory") == "MidTurnAbort":
                    self.run.notes[recorded.INTERRUPTED] += 1


READER = GrokReader
