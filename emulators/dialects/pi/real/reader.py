"""pi's session files, and the events of its `json` and `rpc` modes."""

from __future__ import annotations

import re

from emulators.real.apis.messages import text_of
from emulators.real.drafts import take
from emulators.real.drafts.reader import Reader, Tools, acts_of
from emulators.real.drafts.take import Act, Thread
from emulators.types import Json

TOOLS: Tools = {
    "bash": lambda given: [take.shell(given["command"])],
    "read": lambda given: [Act("read", take.text(given["path"]))],
    "write": lambda given: [take.write(given["path"], given["content"])],
    "edit": lambda given: [
        take.edit(given["path"], one["oldText"], one["newText"]) for one in given.get("edits", [given])
    ],
}
#: Records that tell nothing new of what the agent was asked or did.
ASIDES = re.compile(
    r"(agent|turn|tool_execution|auto_retry|compaction|bash_execution)_\w+|message_(start|update)|extension_\w+|"
    r"(model|thinking_level)_changed?|session_info(_changed)?|response|queue_update|entry_appended|context_edit|"
    r"compaction|branch_summary|label|custom"
)
ROLES_ASIDE = ("system", "bashExecution", "compactionSummary", "branchSummary", "custom")
#: An extension's tool `S_N` is taken for the tool N of the server S, which is how a script names it on every CLI.
SERVED = r"(?:mcp__)?(.+?)__?(.+)"
TRAILER = re.compile(r"(\n\n)?Command exited with code \d+\Z|\A\(no output\)")


class PiReader(Reader):
    _current = ""

    def read(self, record: Json) -> bool:
        match record:
            case {"type": "session", "id": str(id), "cwd": str(cwd)}:
                self._current = id
                self.thread(id).cwd = cwd
                return True
            case {"type": "message" | "message_end", "message": message}:
                return self._message(self.thread(self._current), message)
        return bool(ASIDES.fullmatch(record["type"]))

    def _message(self, thread: Thread, message: Json) -> bool:
        match message["role"]:
            case "user":
                thread.prompt(text_of(message["content"]), message.get("timestamp"))
            case "toolResult":
                output = text_of(message["content"])
                output = TRAILER.sub("", output) if message.get("toolName") == "bash" else output
                thread.result(message["toolCallId"], output, message.get("isError", False))
            case "assistant":
                self._assistant(thread, message)
            case role:
                return role in ROLES_ASIDE
        return True

    def _assistant(self, thread: Thread, message: Json) -> None:
        for block in message["content"]:
            if block["type"] == "toolCall":
                thread.call(block["id"], *acts_of(TOOLS, block["name"], block["arguments"], SERVED))
            elif block["type"] in ("text", "thinking"):
                thread.speak("say" if block["type"] == "text" else "think", block[block["type"]])
            else:
                self.take.notes[f"blocks of the unknown kind `{block['type']}`"] += 1
        thread.spend(object(), *map(message.get("usage", {}).get, ("input", "output", "cacheRead", "cacheWrite")))
        if message.get("stopReason") == "error":
            thread.fail(message.get("errorMessage", ""))


READER = PiReader
