"""copilot's events: in a session file, from `--output-format json`, or from its SDK server."""

import re

from emulators.dialects.copilot.calls import NAMES
from emulators.real.drafts import recorded
from emulators.real.drafts.recorded import RecordedSession, RecordedStep, Tools, TranscriptReader, steps_of
from emulators.types import Json

TOOLS: Tools = recorded.plain_tools(NAMES) | {
    "ask_user": lambda given: [
        RecordedStep("ask", {"question": given["question"], "options": given.get("choices", [])})
    ],
    "task": lambda given: [recorded.subagent(given["name"], given["prompt"], given["agent_type"], "general-purpose")],
}
#: Events that tell nothing new of what the agent was asked or did.
IGNORED = re.compile(
    r"(agent|assistant|external_tool|hook|model|pending_messages|permission|sandbox|session|skill|subagent|system|tool"
    r"|user_input)\.\w+"
)
TRAILER = re.compile(r"\n<shellId: \w+ completed with exit code (\d+)>.*\Z", re.DOTALL)


class CopilotReader(TranscriptReader):
    _current = ""

    def read(self, record: Json) -> bool:
        match record:
            case {"type": "result", "exitCode": _, "sessionId": _}:
                return True
            case {"type": str(kind), "data": dict(data), "id": _}:
                if kind == "session.start":
                    self._current = data["sessionId"]
                    self.session(self._current).cwd = data.get("context", {}).get("cwd", "")
                session = self.session(record.get("agentId", self._current))
                session.child = "agentId" in record
                return self._event(session, kind, data, record.get("timestamp"))
        return False

    def _event(self, session: RecordedSession, kind: str, data: Json, time: str | None) -> bool:
        match kind:
            case "user.message":
                session.prompt(data["content"], time)
            case "assistant.message":
                session.add_text("think", data.get("reasoningText", ""))
                session.add_text("say", data["content"])
                for call in data.get("toolRequests", []):
                    server = call.get("mcpServerName")
                    name = f"{server}\0{call['mcpToolName']}" if server else call["name"]
                    steps = steps_of(TOOLS, name, call.get("arguments"), r"(.+)\0(.+)")
                    session.call(call["toolCallId"], *steps, message=data["messageId"])
            case "tool.execution_complete":
                output = data["result"]["content"] if data["success"] else data["error"]["message"]
                exited = TRAILER.search(output)
                output = output[: exited.start()] if exited else output
                session.result(data["toolCallId"], output, not data["success"] or bool(exited and exited[1] != "0"))
            case "subagent.started":
                for step in self.session(self._current).steps_of_call(data["toolCallId"]):
                    step.child = session.id
            case "session.usage_record":
                used, cached = data["usage"], data["usage"].get("cacheReadTokens", 0)
                session.add_usage(object(), used["inputTokens"] - cached, used["outputTokens"], cached, 0)
            case "session.error":
                session.fail(data["message"], str(data.get("statusCode", "")))
            case "abort":
                self.run.notes[recorded.INTERRUPTED] += 1
            case _:
                return bool(IGNORED.fullmatch(kind))
        return True


READER = CopilotReader
