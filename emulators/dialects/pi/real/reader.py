"""pi's session files, and the events of its `json` and `rpc` modes."""

import re

from emulators.real.apis.messages import blocks, text_of
from emulators.real.drafts import recorded
from emulators.real.drafts.recorded import RecordedSession, RecordedStep, Tools, TranscriptReader, steps_of
from emulators.types import Json

TOOLS: Tools = {
    "bash": lambda given: [RecordedStep("shell", recorded.text(given["command"]))],
    "read": lambda given: [recorded.read_or_skill(given["path"])],
    "write": lambda given: [recorded.write(given["path"], given["content"])],
    "edit": lambda given: [
        recorded.edit(given["path"], one["oldText"], one["newText"]) for one in given.get("edits", [given])
    ],
}
#: Records that tell nothing new of what the agent was asked or did.
IGNORED = re.compile(
    r"(agent|turn|tool_execution|auto_retry|compaction|bash_execution)_\w+|message_(start|update)|extension_\w+|"
    r"(model|thinking_level)_changed?|session_info(_changed)?|response|queue_update|entry_appended|context_edit|"
    r"usage|branch_summary|label|custom"
)
IGNORED_ROLES = ("system", "compactionSummary", "branchSummary")
EXTENSION_MESSAGES = "messages of an extension, which are left out"
LEFT_OUT = {"bashExecution": recorded.OWN_COMMANDS, "custom": EXTENSION_MESSAGES, "hookMessage": EXTENSION_MESSAGES}
#: What pi puts around the model's summary.
AROUND_SUMMARY = re.compile(
    r"(?s)(?:\ANo prior history\.)?\n\n---\n\n\*\*Turn Context \(split turn\):\*\*|\n\n<(?:read|modified)-files>.*"
)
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
            case {"type": "custom_message"}:
                self.run.notes[EXTENSION_MESSAGES] += 1
                return True
            case {"type": "compaction", "summary": words} | {"type": "compaction_end", "result": {"summary": words}}:
                parts = dict.fromkeys(part.strip() for part in AROUND_SUMMARY.split(words))
                self.session(self._current).compact("\n\n".join(parts), record.get("reason") != "manual")
                return True
        return bool(IGNORED.fullmatch(record["type"]))

    def _message(self, session: RecordedSession, message: Json) -> bool:
        match message["role"]:
            case "user":
                session.prompt(text_of(message["content"]), message.get("timestamp"))
                if any(block["type"] == "image" for block in blocks(message["content"])):
                    self.run.notes[recorded.IMAGES] += 1
            case "toolResult":
                output = text_of(message["content"])
                output = TRAILER.sub("", output) if message.get("toolName") == "bash" else output
                session.result(message["toolCallId"], output, message.get("isError", False))
            case "assistant":
                self._assistant(session, message)
            case role if role in LEFT_OUT:
                self.run.notes[LEFT_OUT[role]] += 1
            case role:
                return role in IGNORED_ROLES
        return True

    def _assistant(self, session: RecordedSession, message: Json) -> None:
        this = object()
        for block in blocks(message["content"]):
            if block["type"] == "toolCall":
                session.call(block["id"], *steps_of(TOOLS, block["name"], block["arguments"], MCP_TOOL), message=this)
            elif block["type"] in ("text", "thinking"):
                session.add_text("say" if block["type"] == "text" else "think", block[block["type"]])
            else:
                self.run.notes[f"blocks of the unknown kind `{block['type']}`"] += 1
        session.add_usage(this, *map(message.get("usage", {}).get, ("input", "output", "cacheRead", "cacheWrite")))
        match message.get("stopReason"):
            case "error":
                session.fail(message.get("errorMessage", ""), message.get("rawStopReason", ""))
            case "length":
                session.turn.steps.append(RecordedStep("fail", "max_tokens"))
            case "aborted":
                self.run.notes[recorded.INTERRUPTED] += 1


READER = PiReader
