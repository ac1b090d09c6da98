"""qwen's session files. Its streams have the frames of another CLI, whose reader takes them."""

import re

from emulators.dialects.qwen import calls, store
from emulators.real.drafts import recorded
from emulators.real.drafts.recorded import RecordedSession, RecordedStep, Tools, TranscriptReader, steps_of
from emulators.types import Json

TOOLS: Tools = {
    calls.SHELL: lambda given: [RecordedStep("shell", recorded.text(given["command"]))],
    calls.STRUCTURED: lambda given: [RecordedStep("answer", given)],
    "read_file": lambda given: [RecordedStep("read", recorded.text(given["file_path"]))],
    "write_file": lambda given: [recorded.write(given["file_path"], given["content"])],
    "edit": lambda given: [recorded.edit(given["file_path"], given["old_string"], given["new_string"])],
}
SHELL_RESULT = re.compile(r"(?s)\nOutput: (?:\(empty\)|(.*))\nError: .*\nExit Code: (\S+)\nSignal: ")


class QwenReader(TranscriptReader):
    def read(self, record: Json) -> bool:
        if "provenance" not in record or "sessionId" not in record:
            return False
        session = self.session(record["sessionId"])
        session.cwd, parts = record["cwd"], store.parts(record)
        if record["type"] == "user":
            session.prompt(parts[0]["text"], record.get("timestamp"))
        elif record["type"] == "assistant":
            self._assistant(session, record)
        elif record["type"] == "tool_result":
            for result in (part["functionResponse"] for part in parts if "functionResponse" in part):
                text, failed = str(next(iter(result["response"].values()))), "error" in result["response"]
                if result["name"] == calls.SHELL and (found := SHELL_RESULT.search(text)):
                    text, failed = found[1] or "", found[2] != "0"
                session.result(result["id"], text, failed)
        elif record["type"] == "system":
            match record.get("systemPayload"):
                case {"uiEvent": {"event.name": "qwen-code.api_error", "error_message": str(error)}}:
                    if not session.turn.steps or session.turn.steps[-1].kind != "fail":
                        session.fail(error)
        return record["type"] in ("user", "assistant", "tool_result", "system")

    def _assistant(self, session: RecordedSession, record: Json) -> None:
        steps = session.turn.steps
        if steps and steps[-1].kind == "fail":  # a retry has worked
            steps.pop()
        for part in store.parts(record):
            if call := part.get("functionCall"):
                made = steps_of(TOOLS, call["name"], call["args"], r"mcp__(.+?)__(.+)")
                session.call(call["id"], *made, message=record["uuid"])
            elif "text" in part:
                session.add_text("think" if part.get("thought") else "say", part["text"])
        used = store.tokens(record)
        session.add_usage(record["uuid"], used["prompt"] - used["cached"], used["candidates"], used["cached"], 0)


READER = QwenReader
