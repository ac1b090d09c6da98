"""claude's session files, and its `json` and `stream-json` output."""

import re
from pathlib import Path

from emulators.dialects.claude.real.driver import REMINDERS
from emulators.dialects.claude.real.prompts import prompts_in
from emulators.real.apis.messages import blocks, text_of
from emulators.real.drafts import recorded
from emulators.real.drafts.recorded import RecordedSession, RecordedStep, Tools, TranscriptReader, steps_of
from emulators.types import Json

TOOLS: Tools = {
    "Bash": lambda given: [RecordedStep("shell", recorded.text(given["command"]))],
    "Read": lambda given: [RecordedStep("read", recorded.text(given["file_path"]))],
    "Write": lambda given: [recorded.write(given["file_path"], given["content"])],
    "Edit": lambda given: [recorded.edit(given["file_path"], given["old_string"], given["new_string"])],
    "AskUserQuestion": lambda given: list(map(recorded.question, given["questions"])),
    "Agent": lambda given: [recorded.subagent(given["description"], given["prompt"])],
    "Task": lambda given: [recorded.subagent(given["description"], given["prompt"])],
    "StructuredOutput": lambda given: [RecordedStep("answer", given)],
}
#: Records that tell nothing of what the agent was asked or did.
IGNORED = re.compile(
    r"stream_event|control_\w+|command_lifecycle|rate_limit_event|tool_progress|keep_alive|progress|summary|"
    r"queue-operation|api-request[\w-]*|call-started|atis-latch|tools-used|last-prompt|cost-state|(permission-)?mode|"
    r"file-history-\w+|(ai|custom)-title|agent-name|tag"
)
TOKENS = ("input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")


class ClaudeReader(TranscriptReader):
    def read(self, record: Json) -> bool:
        kind = record["type"]
        if kind not in ("system", "attachment", "user", "assistant", "result"):
            return bool(IGNORED.fullmatch(kind))
        inside = record.get("parent_tool_use_id") or (record.get("isSidechain") and record.get("agentId", "unnamed"))
        session = self.session(inside or record.get("sessionId") or record.get("session_id", ""))
        session.child, session.cwd = bool(inside), session.cwd or recorded.text(record.get("cwd", ""))
        match record:
            case {"type": "attachment", "attachment": {"type": "queued_command", "prompt": prompt}}:
                self._user(session, record, {"role": "user", "content": prompt})
            case {"type": "user"}:
                self._user(session, record, record["message"])
            case {"type": "assistant"}:
                self._assistant(session, record)
            case {"type": "result"}:
                self._result(session, record)
        return True

    def subagent_files(self, path: Path) -> list[Path]:
        return sorted(path.with_suffix("").glob("subagents/agent-*.jsonl"))

    def _user(self, session: RecordedSession, record: Json, message: Json) -> None:
        for block in blocks(message["content"]):
            if block["type"] == "tool_result":
                self._outcome(session, block, record.get("toolUseResult") or record.get("tool_use_result"))
        own = any(record.get(key) for key in ("isMeta", "isSynthetic", "isCompactSummary"))
        texts = [one.text for one in prompts_in(message) if not (own and one.kind == "prompt")]
        if texts:
            session.prompt("\n".join(texts), record.get("timestamp"))

    def _outcome(self, session: RecordedSession, block: Json, details: object) -> None:
        output = REMINDERS.sub("", text_of(block.get("content")))
        steps = session.steps_of_call(block["tool_use_id"])
        match details:
            case {"file": {"content": str(content)}}:
                output = content
            case {"agentId": str(agent), "content": report} if steps:
                output = text_of(report)
                steps[0].child = block["tool_use_id"] if block["tool_use_id"] in self._sessions else agent
            case {"replaceAll": True, "originalFile": str(before), "oldString": old, "newString": new} if steps:
                steps[0].kind = "write"
                steps[0].value = {"path": steps[0].value["path"], "content": before.replace(old, new)}
        output = re.sub(r"\A(Exit code \d+\n?|\(Bash completed with no output\)\Z)", "", output)
        session.result(block["tool_use_id"], output, block.get("is_error", False))

    def _assistant(self, session: RecordedSession, record: Json) -> None:
        message = record["message"]
        if record.get("isApiErrorMessage") or record.get("is_api_error_message"):
            return session.fail(f"{record.get('error')} {text_of(message['content'])}")
        if message.get("model") == "<synthetic>":
            return None
        for block in blocks(message["content"]):
            if block["type"] == "tool_use":
                session.call(block["id"], *steps_of(TOOLS, block["name"], block["input"], r"mcp__(.+?)__(.+)"))
            elif block["type"] in ("text", "thinking"):
                session.add_text("say" if block["type"] == "text" else "think", block[block["type"]])
            else:
                self.run.notes[f"blocks of the unknown kind `{block['type']}`"] += 1
        if "sessionId" in record:  # a stream's counts are whole only in its result
            session.add_usage(message.get("id"), *map(message.get("usage", {}).get, TOKENS))
        return None

    def _result(self, session: RecordedSession, record: Json) -> None:
        if not session.turn.steps:  # the `json` format has nothing else
            if record.get("is_error"):
                session.fail(f"{record.get('api_error_status')} {record.get('result')}")
            else:
                session.add_text("say", record.get("result", ""))
        session.add_usage("result", *map(record.get("usage", {}).get, TOKENS))
        session.end()


READER = ClaudeReader
