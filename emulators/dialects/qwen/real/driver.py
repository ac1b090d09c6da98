"""The real qwen on the model stub."""

import re
from collections.abc import Mapping
from email.message import Message as Headers
from pathlib import Path

from emulators import jsontext
from emulators.dialects.qwen import calls
from emulators.dialects.qwen.real.observer import QwenObserver
from emulators.dialects.qwen.real.reader import SHELL_RESULT
from emulators.engine.events import Call, ToolOutcome
from emulators.real.apis import chat
from emulators.real.driver import KEY, Driver, last, merge_json
from emulators.real.request import HistoryPrompt, ModelRequest, ModelToolResult
from emulators.real.stores import SessionLocation
from emulators.real.values import texts_in
from emulators.toolkit.config import json_object, read_text
from emulators.types import Json, Step

SESSION_HEADER = "x-agentemu-session"


class QwenDriver(Driver):
    name = "qwen"
    observer = QwenObserver
    pretends_shell = True
    reply = chat.ChatReply
    route = "/chat/completions"
    credentials = ("QWEN_MODEL", "QWEN_BASE_URL", "QWEN_OAUTH*", "QWEN_DEFAULT_AUTH_TYPE", "QWEN_TELEMETRY_*")
    session_files = SessionLocation("QWEN_HOME", ".qwen", "projects/*/chats/*{id}.jsonl")

    def configure(self, env: dict[str, str], url: str, steps: Mapping[str, int]) -> None:
        retries = {"maxRetries": 2, "retryInitialDelayMs": 1, "retryMaxDelayMs": 1}
        defaults = {
            "$version": 4,
            "model": {"generationConfig": retries},
            "memory": dict.fromkeys(("enableManagedAutoMemory", "enableManagedAutoDream", "enableAutoSkill"), False),
            "ui": {"enableFollowupSuggestions": False},
            "tools": {"useRipgrep": False, "shell": {"enableInteractiveShell": False}},
        }
        forced = {
            "security": {"auth": {"selectedType": "openai", "apiKey": KEY, "baseUrl": f"{url}/v1"}},
            "model": {"generationConfig": {"customHeaders": {SESSION_HEADER: "${session_id}"}}},
            "outboundCorrelation": {"allowDynamicHeaderValues": True},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False},
        }
        merge_json(Path(env["QWEN_HOME"], "settings.json"), defaults=defaults, forced=forced)
        env |= {"QWEN_CODE_NO_RELAUNCH": "true", "QWEN_CODE_DISABLE_PRECONNECT": "1"}
        env["QWEN_USAGE_STATISTICS_ENABLED"] = "false"

    def read(self, headers: Headers, body: Json) -> ModelRequest:
        request = chat.read(body, headers.get(SESSION_HEADER, ""), _prompts)
        request.cwd = last(r"working in the directory: (.*)", "\n".join(texts_in(body["messages"][1:2])))
        request.effort = body.get("reasoning", {}).get("effort")
        request.read_only = not request.tools.keys() & {"write_file", "edit"}
        request.schema = request.tools.get(calls.STRUCTURED, {}).get("parameters")
        if "shouldBlock" in str(request.tools):  # the mode `auto` asks whether a call is safe
            request.canned_answer = '{"shouldBlock": false}'
        elif "<state_snapshot>" in request.system:
            request.canned_answer, request.compaction = "<state_snapshot>A summary.</state_snapshot>", True
        elif not request.tools or request.system.startswith("You are now acting as the managed memory"):
            request.canned_answer = "Nothing."
        elif request.prompts and request.prompts[-1].text.startswith("[SUGGESTION MODE"):
            request.canned_answer = "Go on"
        return request

    def complete(self, request: ModelRequest) -> None:
        """A Stop hook's feedback looks like a prompt, but the session's file has no row for it."""
        paths = (f"{request.env.get('QWEN_HOME')}/settings.json", f"{request.cwd}/.qwen/settings.json")
        if 0 < request.answered < len(request.prompts) and any('"Stop"' in (read_text(path) or "") for path in paths):
            newest = request.prompts[-1]
            if not self.stored_line(request, f'"role":"user","parts":[{{"text":{jsontext.dumps(newest.text)[:-1]}'):
                newest.kind = "feedback"

    def is_call(self, step: Step, request: ModelRequest) -> bool:
        return calls.is_call(step, request.schema is not None)

    def runs_without_shell(self, command: str) -> bool:
        return calls.edits_by_itself(command)

    def accepts(self, value: object, request: ModelRequest) -> bool:
        return calls.fits(value, request.schema or {})

    def outcome(self, call: Call, result: ModelToolResult, request: ModelRequest) -> ToolOutcome:
        """The model is not told whether a result is an error, but the session's file is."""
        text = result.text
        if call.name == calls.SHELL and (found := SHELL_RESULT.search(text)):
            return ToolOutcome(found[1] or "", failed=found[2] != "0")
        stored = json_object(self.stored_line(request, f'"callId":"{call.id}"')).get("toolCallResult", {})
        if stored.get("errorType") == "execution_denied" or text.startswith("[Operation Cancelled]"):
            return ToolOutcome(text, allowed=False)
        return ToolOutcome(text, failed=stored.get("status", "success") != "success")


def _prompts(message: Json) -> list[HistoryPrompt]:
    content = message["content"]
    texts = [content] if isinstance(content, str) else [part.get("text", "") for part in content]
    own = (text for text in texts if text and not re.match("<system-reminder>|<qwen:", text))
    return [HistoryPrompt(text.removesuffix("\n\n")) for text in own]  # which it adds to a prompt on stdin


DRIVER = QwenDriver()
