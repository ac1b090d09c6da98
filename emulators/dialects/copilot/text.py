"""A one-shot run's plain output."""

import os

from emulators.dialects.copilot.client import CopilotClient
from emulators.dialects.copilot.conversation import CopilotConversation
from emulators.engine.wire import Wire
from emulators.hints import Json

VERBS = {"view": "Read", "create": "Create", "edit": "Edit"}


class CopilotTextClient(CopilotClient):
    is_one_shot = True

    def __init__(self, wire: Wire, silent: bool) -> None:
        self._wire, self._silent = wire, silent
        self._calls: dict[str, Json] = {}
        self._streamed = False

    def show(self, event: Json) -> None:
        data = event["data"]
        match event["type"]:
            case "assistant.message_delta" if "agentId" not in event:
                self._streamed = True
                self._wire.write(data["deltaContent"])
            case "assistant.message" if data["content"] and "agentId" not in event:
                self._wire.write("\n\n" if self._streamed else f"{data['content']}\n\n")
                self._streamed = False
            case "tool.execution_start":
                self._calls[data["toolCallId"]] = data
            case "tool.execution_complete" if not self._silent:
                self._wire.write(_call(self._calls.pop(data["toolCallId"]), data))
            case "session.error":
                self._wire.error(f"\n{data['message']}\n")
            case "session.warning":
                self._wire.error(f"! {data['message']}\n\n")


def statistics(conversation: CopilotConversation, milliseconds: int) -> str:
    changes, usage = conversation.changes, conversation.usage
    rows = {"Changes": f"+{changes['linesAdded']} -{changes['linesRemoved']}", "Duration": f"{milliseconds // 1000}s"}
    if usage.total:
        cached = f" ({_count(usage.cache_read)} cached)" if usage.cache_read else ""
        rows["Tokens"] = f"↑ {_count(usage.total - usage.output)}{cached} • ↓ {_count(usage.output)}"
    rows["Resume"] = f"copilot --resume={conversation.id}"
    return "\n\n" + "".join(f"{name:11}{text}\n" for name, text in rows.items())


def _count(tokens: int) -> str:
    return f"{tokens / 1e6:.1f}m" if tokens >= 1e6 else f"{tokens / 1e3:.1f}k" if tokens >= 1e3 else str(tokens)


def _call(start: Json, end: Json) -> str:
    name, given, good = start["toolName"], start["arguments"], end["success"]
    title, above, below = name, [], end["result"]["content"] if good else end["error"]["message"]
    if "shellToolInfo" in start:
        title, above = f"{given['description']} (shell)", given["command"].split("\n")
        if good:
            output, status = below.rpartition("\n<shellId")[0], end["shellExecution"]["exitCode"]
            good = status == 0
            below = f"{_lines(output)}…" if good else f"{output}\nFailed with exit code {status}".lstrip("\n")
    elif name in VERBS and isinstance(given.get("path"), str):
        path = given["path"].removeprefix(f"{os.getcwd()}/")
        title = f"{VERBS[name]} {os.path.basename(path)}"
        if good and name == "view":
            below = f"{_lines(below)} read"
        elif good:
            signs = [line[:1] for line in end["result"]["detailedContent"].partition("\n@@")[2].split("\n")]
            title += "".join(f" {sign}{signs.count(sign)}" for sign in "+-" if sign in signs)
            below = path if "/" in path else ""
    elif "mcpServerName" in start:
        shown = ", ".join(f"{key}: {value}" for key, value in given.items())
        title = f"{start['mcpToolName']} (MCP: {start['mcpServerName']})" + (f" · {shown}" if shown else "")
    rows = [f"{'●' if good else '✗'} {title}", *(f"  │ {line}" for line in above)]
    return "\n".join([*rows, *(["  └ " + below.replace("\n", "\n    ")] if below else [])]) + "\n\n"


def _lines(text: str) -> str:
    count = len(text.splitlines())
    return f"{count} line" if count == 1 else f"{count} lines"
