"""pi's session files, and the events of its `json` and `rpc` modes."""

import re

from emulators.real.apis.messages import text_of
from emulators.real.drafts import recorded
from emulators.real.drafts.recorded import RecordedSession, RecordedStep, Tools, TranscriptReader, steps_of
from emulators.types import Json

TOOLS: Tools = {
    "bash": lambda given: [RecordedStep("shell", recorded.text(given["command"]))],
    "read": lambda given: [RecordedStep("read", recorded.text(given["path"]))],
    "write": lambda given: [recorded.write(given["path"], given["content"])],
    "edit": lambda given: [
        recorded.edit(given["path"], one["oldText"], one["newText"]) for one in given.get("edits", [given])
    ],
}
#: Records that tell nothing new of what the agent was asked or did.
IGNORED = re.compile(
    r"(agent|turn|tool_execution|auto_retry|compaction|bash_execution)_\w+|message_(start|update)|extension_\w+|"
    r"(model|thinking_level)_changed?|session_info(_changed)?|response|queue_update|entry_appended|context_edit|"
    r"compaction|branch_summary|label|custom"
)
IGNORED_ROLES = ("system", "bashExecution", "compactionSummary", "branchSummary", "custom")
#: An extension's tool `S_N` is taken for the tool N of the server S, which is how a script names it on every CLI.
MCP_TOOL = r"(?:mcp__)?(.+?)__?(.+)"
TRAILER = re.compile(r"(\n\n)?Command exited with code \d+\Z|\A\(no output\)")


class PiReader(TranscriptReader):
    _current = ""

    def read(self, record: Json) -> bool:
        match record:
            case {"type": "session", "id": str(id), "cwd": str(cwd)}:
                self._current = id
                self.session(id).cwd = cwd
                return True
            case {"type": "message" | "message_end", "message": message}:
                return self._message(self.session(self._current), message)
        return bool(IGNORED.fullmatch(record["type"]))

    def _message(self, session: RecordedSession, message: Json) -> bool:
        match message["role"]:
            case "user":
                session.prompt(text_of(message["content"]), message.get("timestamp"))
            case "toolResult":
                output = text_of(message["content"])
                output = TRAILER.sub("", output) if message.get("toolName") == "bash" else output
                session.result(message["toolCallId"], output, message.get("isError", False))
            case "assistant":
                self._assistant(session, message)
            case role:
                return role in IGNORED_ROLES
        return True

    def _assistant(self, session: RecordedSession, message: Json) -> None:
        for block in message["content"]:
            if block["type"] == "toolCall":
                session.call(block["id"], *steps_of(TOOLS, block["name"], block["arguments"], MCP_TOOL))
            elif block["type"] in ("text", "thinking"):
                session.add_text("say" if block["type"] == "text" else "think", block[block["type"]])
            else:
                self.run.notes[f"blocks of the unknown kind `{block['type']}`"] += 1
        session.add_usage(object(), *map(message.get("usage", {}).get, ("input", "output", "cacheRead", "cacheWrite")))
        if message.get("stopReason") == "error":
            session.fail(message.get("errorMessage", ""))


READER = PiReader
