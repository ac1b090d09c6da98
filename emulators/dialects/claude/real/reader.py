"""claude's session files, and its `json` and `stream-json` output."""

import re
from pathlib import Path

from emulators.dialects.claude.real.driver import REMINDERS
from emulators.dialects.claude.real.prompts import CONTINUED, prompts_in
from emulators.dialects.claude.real.recorded_tasks import RecordedTasks
from emulators.real.apis.messages import blocks, text_of
from emulators.real.drafts import recorded
from emulators.real.drafts.recorded import RecordedSession, RecordedStep, Tools, TranscriptReader, steps_of
from emulators.types import Json

TOOLS: Tools = {
    "Bash": lambda given: [_started(RecordedStep("shell", recorded.text(given["command"])), given)],
    "Read": lambda given: [RecordedStep("read", recorded.text(given["file_path"]))],
    "Write": lambda given: [recorded.write(given["file_path"], given["content"])],
    "Edit": lambda given: [recorded.edit(given["file_path"], given["old_string"], given["new_string"])],
    "AskUserQuestion": lambda given: list(map(recorded.question, given["questions"])),
    "MultiEdit": lambda given: [
        recorded.edit(given["file_path"], one["old_string"], one["new_string"]) for one in given["edits"]
    ],
    "Agent": lambda given: [_subagent(given)],
    "Task": lambda given: [_subagent(given)],
    "Skill": lambda given: [RecordedStep("skill", recorded.text(given.get("skill") or given["command"]))],
    "TodoWrite": lambda given: [recorded.plan((one["content"], one["status"]) for one in given["todos"])],
    "StructuredOutput": lambda given: [RecordedStep("answer", given)],
}
#: Records that tell nothing of what the agent was asked or did.
IGNORED = re.compile(
    r"stream_event|control_\w+|command_lifecycle|rate_limit_event|tool_progress|keep_alive|progress|summary|"
    r"queue-operation|api-request[\w-]*|call-started|atis-latch|tools-used|last-prompt|cost-state|(permission-)?mode|"
    r"file-history-\w+|(ai|custom)-title|agent-(name|color|setting)|tag|worktree-state|(pr|frame)-link|relocated|"
    r"bridge-session|tool_use_summary|prompt_suggestion|(attribution|content-replacement)[\w-]*"
)
TOKENS = ("input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
#: How the prompt starts that tells the model of the end of a task in the background.
NOTIFICATION = "<task-notification>"
#: What claude puts before and after the model's summary.
AROUND_SUMMARY = re.compile(
    r"\AThis session is being continued.*\s*(<system-reminder>(?s:.*?)</system-reminder>\s*)*(Summary:\n)?|"
    r"\n+(If you need specific details from before|(Please c|C)ontinue the conversation from where)(?s:.*)"
)


def _started(step: RecordedStep, given: Json) -> RecordedStep:
    return recorded.in_background(step, given.get("run_in_background"))


def _subagent(given: Json) -> RecordedStep:
    kind = given.get("subagent_type")
    return _started(recorded.subagent(given["description"], given["prompt"], kind, usual="general-purpose"), given)


def _fail(session: RecordedSession, shown: str, *hints: object) -> None:
    session.fail(re.sub(r"\AAPI Error: (\d+ )?", "", shown), " ".join(map(str, (*hints, shown))))


class ClaudeReader(TranscriptReader):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._tasks = RecordedTasks()
        self._compacts_automatically = True
        #: For a session, a command that was typed, and when. It is a prompt if the model answers it.
        self._typed: dict[str, tuple[str, str | None]] = {}

    def read(self, record: Json) -> bool:
        kind = record["type"]
        if record.get("subtype") == "init" and "permission_mode" in record:  # another CLI's, with frames like these
            return False
        if kind not in ("system", "attachment", "user", "assistant", "result"):
            return bool(IGNORED.fullmatch(kind))
        inside = record.get("parent_tool_use_id") or (record.get("isSidechain") and record.get("agentId", "unnamed"))
        session = self.session(inside or record.get("sessionId") or record.get("session_id", ""))
        session.child, session.cwd = bool(inside), session.cwd or recorded.text(record.get("cwd", ""))
        match record:
            case {"type": "attachment", "attachment": {"type": "queued_command", "prompt": prompt}}:
                self._user(session, record, {"role": "user", "content": prompt})
            case {"type": "system", "subtype": "compact_boundary"}:
                about = record.get("compactMetadata") or record.get("compact_metadata") or {}
                self._compacts_automatically = about.get("trigger") != "manual"
            case {"type": "user"}:
                self._user(session, record, record["message"])
            case {"type": "assistant"}:
                self._assistant(session, record)
            case {"type": "result"}:
                self._result(session, record)
        return True

    def finish(self) -> None:
        for session in list(self._typed):
            self._leave_out_command(session)
        for one in self.run.sessions:
            one.turns[:] = [turn for turn in one.turns if turn.steps or turn.prompt != NOTIFICATION]
            for turn in one.turns:
                turn.optional = turn.prompt == NOTIFICATION  # no other CLI sends it

    def subagent_files(self) -> list[Path]:
        """Earlier releases kept them beside the session's own."""
        beside = (self.path.with_name(f"agent-{child}.jsonl") for child in self.children() if child.isalnum())
        return [*sorted(self.path.with_suffix("").glob("subagents/agent-*.jsonl")), *filter(Path.exists, beside)]

    def _user(self, session: RecordedSession, record: Json, message: Json) -> None:
        for block in blocks(message["content"]):
            if block["type"] == "tool_result":
                self._outcome(session, block, record)
        words = text_of(message["content"])
        own = any(record.get(key) for key in ("isMeta", "isSynthetic", "isCompactSummary"))
        found = [one for one in prompts_in(message) if not (own and one.kind == "prompt")]
        texts = [one.text for one in found if not one.text.startswith(NOTIFICATION)]
        tagged = dict(re.findall(r"(?s)<(command-name|command-args|bash-input)>(.*?)</\1>", words))
        if words.startswith(CONTINUED) and not texts:
            session.compact(AROUND_SUMMARY.sub("", words), self._compacts_automatically)
        elif words.startswith("[Request interrupted") and not texts:
            self.run.notes[recorded.INTERRUPTED] += 1
        elif words.startswith(("<command-", "<bash-input>")) and tagged and not record.get("isMeta"):
            self._leave_out_command(session.id)
            typed = f"{tagged.get('command-name', '!')} {tagged.get('command-args') or tagged.get('bash-input', '')}"
            self._typed[session.id] = typed.strip(), record.get("timestamp")
        elif words.startswith(NOTIFICATION) and record["type"] == "user" and not texts:
            session.prompt(NOTIFICATION, record.get("timestamp"))
        elif words.startswith("<local-command-std"):
            self._leave_out_command(session.id)
        elif texts and not words.startswith("<bash-std"):
            self._leave_out_command(session.id)
            session.prompt("\n".join(texts), record.get("timestamp"))
            if any(block["type"] in ("image", "document") for block in blocks(message["content"])):
                self.run.notes[recorded.IMAGES] += 1

    def _leave_out_command(self, session: str) -> None:
        if self._typed.pop(session, None):
            self.run.notes[recorded.OWN_COMMANDS] += 1

    def _outcome(self, session: RecordedSession, block: Json, record: Json) -> None:
        output = REMINDERS.sub("", text_of(block.get("content")))
        steps = session.steps_of_call(block["tool_use_id"])
        if self._tasks.take_result(session, block["tool_use_id"], output, block.get("is_error", False)):
            return
        match record.get("toolUseResult") or record.get("tool_use_result"):
            case {"agentId": str(agent), "status": "async_launched"} if steps:
                output, steps[0].background = "", True
                steps[0].child = agent if "sessionId" in record else block["tool_use_id"]
            case {"backgroundTaskId": str()} if steps and steps[0].kind == "shell":
                output, steps[0].background = "", True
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
        if typed := self._typed.pop(session.id, None):
            session.prompt(*typed)
        if record.get("isApiErrorMessage") or record.get("is_api_error_message"):
            return _fail(session, text_of(message["content"]), record.get("error"), message.get("stop_reason"))
        if message.get("model") == "<synthetic>":
            return None
        for block in blocks(message["content"]):
            if block["type"] == "tool_use":
                steps = steps_of(TOOLS, block["name"], block["input"], r"mcp__(.+?)__(.+)")
                if not self._tasks.take_call(block["id"], block["name"], block["input"]):
                    session.call(block["id"], *steps, message=message.get("id"))
            elif block["type"] in ("text", "thinking"):
                session.add_text("say" if block["type"] == "text" else "think", block[block["type"]])
            elif block["type"] != "redacted_thinking":
                self.run.notes[f"blocks of the unknown kind `{block['type']}`"] += 1
        if "sessionId" in record:  # a stream's counts are whole only in its result
            session.add_usage(message.get("id"), *map(message.get("usage", {}).get, TOKENS))
        return None

    def _result(self, session: RecordedSession, record: Json) -> None:
        if not session.turn.steps:  # the `json` format has nothing else
            if record.get("is_error"):
                _fail(session, record.get("result") or "", record.get("api_error_status"), record.get("stop_reason"))
            else:
                session.add_text("say", record.get("result", ""))
        if (record.get("origin") or {}).get("kind") == "task-notification":
            session.turn.prompt = NOTIFICATION
        session.add_usage("result", *map(record.get("usage", {}).get, TOKENS))
        session.end()


READER = ClaudeReader
