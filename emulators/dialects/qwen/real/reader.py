"""qwen's session files, and its JSON output."""

import re

from emulators.dialects.qwen import calls, store
from emulators.real.drafts import recorded
from emulators.real.drafts.recorded import RecordedSession, RecordedStep, TranscriptReader, steps_of
from emulators.types import Json

TOOLS = recorded.plain_tools(calls.NAMES) | {calls.STRUCTURED: lambda given: [RecordedStep("answer", given)]}
MCP_TOOL = r"mcp__(.+?)__(.+)"
CONTROL_FRAMES = ("control_request", "control_response")
SHELL_RESULT = re.compile(r"(?s)\nOutput: (?:\(empty\)|(.*))\nError: .*\nExit Code: (\S+)\nSignal: ")


class QwenReader(TranscriptReader):
    _streams = False

    def read(self, record: Json) -> bool:
        self._streams |= "qwen_code_version" in record
        if "provenance" not in record or "sessionId" not in record:
            return self._streams and self._frame(self.session(record.get("session_id", "")), record)
        session = self.session(record["sessionId"])
        session.cwd, parts = record["cwd"], store.parts(record)
        if record["type"] == "user":
            session.prompt(parts[0]["text"].removesuffix("\n\n"), record.get("timestamp"))
        elif record["type"] == "assistant":
            self._assistant(session, record)
        elif record["type"] == "tool_result":
            for result in (part["functionResponse"] for part in parts if "functionResponse" in part):
                response = result["response"]
                _result(session, result["id"], str(next(iter(response.values()))), "error" in response)
        elif record["type"] == "system":
            match record.get("systemPayload"):
                case {"uiEvent": {"event.name": "qwen-code.api_error", "error_message": str(error)}}:
                    if not session.turn.steps or session.turn.steps[-1].kind != "fail":
                        session.fail(error)
        return record["type"] in ("user", "assistant", "tool_result", "system")

    def _frame(self, session: RecordedSession, frame: Json) -> bool:
        match frame:
            case {"subtype": "init", "cwd": str(cwd)}:
                session.cwd = cwd
            case {"parent_tool_use_id": str(), "type": "assistant" | "user"}:
                self.run.notes["frames of a subagent, which are left out"] += 1
            case {"type": "assistant" | "user", "message": message}:
                for block in message["content"]:
                    if (kind := block["type"]) == "tool_use":
                        made = steps_of(TOOLS, block["name"], block["input"], MCP_TOOL)
                        session.call(block["id"], *made, message=message["id"])
                    elif kind == "tool_result":
                        _result(session, block["tool_use_id"], block.get("content", ""), block["is_error"])
                    elif frame["type"] == "assistant":
                        session.add_text("say" if kind == "text" else "think", block[kind].partition("[API Error: ")[0])
                if used := message.get("usage"):
                    cached = used.get("cache_read_input_tokens", 0)
                    session.add_usage(message["id"], used["input_tokens"] - cached, used["output_tokens"], cached, 0)
            case {"type": "result"}:
                if found := re.match(r"(?s)\[API Error: (.*)\]", frame.get("error", {}).get("message", "")):
                    session.fail(found[1])
                session.end()
        return frame["type"] in ("system", "assistant", "user", "result", "stream_event", *CONTROL_FRAMES)

    def _assistant(self, session: RecordedSession, record: Json) -> None:
        steps = session.turn.steps
        if steps and steps[-1].kind == "fail":  # a retry has worked
            steps.pop()
        for part in store.parts(record):
            if call := part.get("functionCall"):
                made = steps_of(TOOLS, call["name"], call["args"], MCP_TOOL)
                session.call(call["id"], *made, message=record["uuid"])
            elif "text" in part:
                session.add_text("think" if part.get("thought") else "say", part["text"])
        used = store.tokens(record)
        session.add_usage(record["uuid"], used["prompt"] - used["cached"], used["candidates"], used["cached"], 0)


def _result(session: RecordedSession, id: str, text: str, failed: bool) -> None:
    if text.startswith("Command: ") and (found := SHELL_RESULT.search(text)):
        text, failed = found[1] or "", found[2] != "0"
    session.result(id, text, failed)


READER = QwenReader
