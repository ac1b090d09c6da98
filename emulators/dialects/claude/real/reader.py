"""claude's session files, and its `json` and `stream-json` output."""

from __future__ import annotations

import re
from pathlib import Path

from emulators.dialects.claude.real.driver import REMINDERS, prompts_in
from emulators.real.apis.messages import blocks, text_of
from emulators.real.drafts import take
from emulators.real.drafts.reader import Reader, Tools, acts_of
from emulators.real.drafts.take import Act, Thread
from emulators.types import Json

TOOLS: Tools = {
    "Bash": lambda given: [take.shell(given["command"])],
    "Read": lambda given: [Act("read", take.text(given["file_path"]))],
    "Write": lambda given: [take.write(given["file_path"], given["content"])],
    "Edit": lambda given: [take.edit(given["file_path"], given["old_string"], given["new_string"])],
    "AskUserQuestion": lambda given: take.asks(given["questions"]),
    "Agent": lambda given: [take.subagent(given["description"], given["prompt"])],
    "Task": lambda given: [take.subagent(given["description"], given["prompt"])],
    "StructuredOutput": lambda given: [Act("answer", given)],
}
#: Records that tell nothing of what the agent was asked or did.
ASIDES = re.compile(
    r"stream_event|control_\w+|command_lifecycle|rate_limit_event|tool_progress|keep_alive|progress|summary|"
    r"queue-operation|api-request[\w-]*|call-started|atis-latch|tools-used|last-prompt|cost-state|(permission-)?mode|"
    r"file-history-\w+|(ai|custom)-title|agent-name|tag"
)
TOKENS = ("input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")


class ClaudeReader(Reader):
    def read(self, record: Json) -> bool:
        kind = record["type"]
        if kind not in ("system", "attachment", "user", "assistant", "result"):
            return bool(ASIDES.fullmatch(kind))
        inside = record.get("parent_tool_use_id") or (record.get("isSidechain") and record.get("agentId", "unnamed"))
        thread = self.thread(inside or record.get("sessionId") or record.get("session_id", ""))
        thread.child, thread.cwd = bool(inside), thread.cwd or take.text(record.get("cwd", ""))
        match record:
            case {"type": "attachment", "attachment": {"type": "queued_command", "prompt": prompt}}:
                self._user(thread, record, {"role": "user", "content": prompt})
            case {"type": "user"}:
                self._user(thread, record, record["message"])
            case {"type": "assistant"}:
                self._assistant(thread, record)
            case {"type": "result"}:
                self._result(thread, record)
        return True

    def beside(self, path: Path) -> list[Path]:
        return sorted(path.with_suffix("").glob("subagents/agent-*.jsonl"))

    def _user(self, thread: Thread, record: Json, message: Json) -> None:
        for block in blocks(message["content"]):
            if block["type"] == "tool_result":
                self._outcome(thread, block, record.get("toolUseResult") or record.get("tool_use_result"))
        own = any(record.get(key) for key in ("isMeta", "isSynthetic", "isCompactSummary"))
        said = [one.text for one in prompts_in(message) if not (own and one.kind == "prompt")]
        if said:
            thread.prompt("\n".join(said), record.get("timestamp"))

    def _outcome(self, thread: Thread, block: Json, details: object) -> None:
        output = REMINDERS.sub("", text_of(block.get("content")))
        acts = thread.called(block["tool_use_id"])
        match details:
            case {"file": {"content": str(content)}}:
                output = content
            case {"agentId": str(agent), "content": report} if acts:
                output = text_of(report)
                acts[0].child = block["tool_use_id"] if block["tool_use_id"] in self._threads else agent
            case {"replaceAll": True, "originalFile": str(before), "oldString": old, "newString": new} if acts:
                acts[0].kind, acts[0].value = (
                    "write",
                    {"path": acts[0].value["path"], "content": before.replace(old, new)},
                )
        output = re.sub(r"\A(Exit code \d+\n?|\(Bash completed with no output\)\Z)", "", output)
        thread.result(block["tool_use_id"], output, block.get("is_error", False))

    def _assistant(self, thread: Thread, record: Json) -> None:
        message = record["message"]
        if record.get("isApiErrorMessage") or record.get("is_api_error_message"):
            return thread.fail(f"{record.get('error')} {text_of(message['content'])}")
        if message.get("model") == "<synthetic>":
            return None
        for block in blocks(message["content"]):
            if block["type"] == "tool_use":
                thread.call(block["id"], *acts_of(TOOLS, block["name"], block["input"], r"mcp__(.+?)__(.+)"))
            elif block["type"] in ("text", "thinking"):
                thread.speak("say" if block["type"] == "text" else "think", block[block["type"]])
            else:
                self.take.notes[f"blocks of the unknown kind `{block['type']}`"] += 1
        if "sessionId" in record:  # a stream's counts are whole only in its result
            thread.spend(message.get("id"), *map(message.get("usage", {}).get, TOKENS))
        return None

    def _result(self, thread: Thread, record: Json) -> None:
        if not thread.turn.acts:  # the `json` format has nothing else
            if record.get("is_error"):
                thread.fail(f"{record.get('api_error_status')} {record.get('result')}")
            else:
                thread.speak("say", record.get("result", ""))
        thread.spend("result", *map(record.get("usage", {}).get, TOKENS))
        thread.end()


READER = ClaudeReader
