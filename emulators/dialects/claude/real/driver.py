"""The real claude on the model stub."""

import json
import os
import re
from collections.abc import Mapping
from email.message import Message as Headers
from pathlib import Path

from emulators.engine.answers import smallest
from emulators.engine.events import Call, ToolOutcome
from emulators.protocols import validation
from emulators.real.apis import messages
from emulators.real.driver import KEY, Driver, edited_json, last, main_checkout
from emulators.real.request import HistoryPrompt, ModelRequest, ModelToolResult
from emulators.real.stores import SessionLocation
from emulators.types import Json, PromptKind

REMINDER_END = r"\s*</system-reminder>|\Z"
#: Prompts that reach the model in the CLI's own wrapping, by kind.
WRAPPED: dict[PromptKind, re.Pattern[str]] = {
    "steer": re.compile(
        rf"new message while you were working:\n(.*?)(?:\n\n(?:This is how|IMPORTANT)|{REMINDER_END})", re.S
    ),
    "feedback": re.compile(rf"^(Stop hook feedback:\n.*?)(?:{REMINDER_END})", re.S | re.M),
    "goal": re.compile(r'\AA session-scoped Stop hook is now active with condition: "(.*?)"\. Briefly', re.S),
}
ADDED_BY_CLI = (
    "<system-reminder>",
    "<local-command-",
    "<command-",
    "[Request interrupted",
    "[structured-output-enforce]",
    "[Your previous response had no visible",
    "SubagentStop hook feedback:",
    "Tool loaded.",
    "This session is being continued from",
    "Continue from where you left off",
)
TRUSTED = "hasTrustDialogAccepted"
QUEUED = r'(?m)^\{"type":"queue-operation","operation":"(\w+)"'
REMINDERS = re.compile(r"\s*<system-reminder>.*?</system-reminder>\s*\Z", re.S)
#: An error result is a failure if the tool ran. Any other is a refusal, in words that a hook or the client may choose.
FAILED = re.compile(
    r"Exit code \d|<tool_use_error>(?!Error: No such tool available)|File does not exist|File content|"
    r"Output does not match|Command timed out|E[A-Z]{4,}:"
)
REFUSED = re.compile(
    r"PreToolUse:|Claude requested permissions|Permission|<tool_use_error>Error: No such tool|The user "
)


class ClaudeDriver(Driver):
    name = "claude"
    session_files = SessionLocation("CLAUDE_CONFIG_DIR", ".claude", "projects/*/*{id}.jsonl")
    credentials = ("CLAUDE_CODE_OAUTH_*", "CLAUDE_CODE_USE_*")

    def configure(self, env: dict[str, str], url: str, steps: Mapping[str, int]) -> None:
        env["ANTHROPIC_BASE_URL"] = url
        env["ANTHROPIC_API_KEY"] = KEY
        env["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"] = "1"
        env["CLAUDE_CODE_MAX_RETRIES"] = str(steps.get("retry", 0))

    def working_folders(self, argv: list[str], cwd: str) -> list[str]:
        return [main_checkout(cwd)]

    def trust(self, env: Mapping[str, str], folder: str) -> bool:
        with edited_json(Path(env["CLAUDE_CONFIG_DIR"], ".claude.json")) as config:
            project = config.setdefault("projects", {}).setdefault(folder, {})
            known, project[TRUSTED] = project.get(TRUSTED), True  # claude itself writes false, for "not asked yet"
        return not known

    def distrust(self, env: Mapping[str, str], folder: str) -> None:
        with edited_json(Path(env["CLAUDE_CONFIG_DIR"], ".claude.json")) as config:
            config.get("projects", {}).get(folder, {}).pop(TRUSTED, None)

    def read(self, headers: Headers, body: Json) -> ModelRequest:
        request = messages.read(body, headers.get("x-claude-code-session-id", ""), prompts_in)
        if agent := headers.get("x-claude-code-agent-id"):
            request.session, request.parent = agent, headers.get("x-claude-code-parent-agent-id") or request.session
        context = "\n".join(messages.text_of(message["content"]) for message in body["messages"])
        request.cwd = last(r"Primary working directory: (.*)", f"{request.system}\n{context}")
        planning = last(r"(Plan mode is active|Plan mode still active|exited plan mode)", context).startswith("Plan")
        request.read_only = planning or not request.tools.keys() & {"Write", "Edit"}
        request.aliases = tuple(re.findall(r"^claude-([a-z]+)-", request.model))
        shape = body.get("output_config", {}).get("format", {}).get("schema")
        thinks = body.get("thinking", {}).get("type", "disabled") != "disabled"
        if request.prompts and "CRITICAL: Respond with TEXT ONLY" in request.prompts[-1].text:
            request.canned_answer, request.compaction = "<summary>A summary.</summary>", True
        elif not request.prompts or (not request.tools and (shape or not thinks or not body.get("stream"))):
            answer = smallest(shape) if shape else {"title": "A title"}
            goal_met = {"ok": True} if "ok" in answer else {}
            request.canned_answer = json.dumps(answer | goal_met)
        return request

    def accepts(self, value: object, request: ModelRequest) -> bool:
        return not validation.mismatches(value, request.schema or {})

    def opens_turn(self, outcome: ToolOutcome, fresh: list[HistoryPrompt]) -> bool:
        return any(prompt.kind == "prompt" for prompt in fresh)

    def steerable(self, request: ModelRequest) -> bool:
        return not request.argv or any(word.startswith("--input-format") for word in request.argv)

    def steered(self, request: ModelRequest) -> bool:
        files = self.session_files.find(self.name, request.env, request.session)
        return bool(files) and last(QUEUED, max(files, key=os.path.getmtime).read_text(errors="replace")) == "enqueue"

    def outcome(self, call: Call, result: ModelToolResult, request: ModelRequest) -> ToolOutcome:
        text = REMINDERS.sub("", result.text)
        if not result.is_error:
            answer = last(r'(?s)"="(.*?)"\. ', text) if call.step["do"] == "ask" else None
            return ToolOutcome("" if text == "(Bash completed with no output)" else text, answer=answer)
        ran = not REFUSED.match(text) if call.name.startswith("mcp__") else FAILED.match(text)
        return ToolOutcome(text, failed=True) if ran else ToolOutcome(text, allowed=False)


def prompts_in(message: Json) -> list[HistoryPrompt]:
    found = []
    for block in messages.blocks(message["content"]):
        inside = block["type"] == "tool_result"
        text = messages.text_of(block.get("content")) if inside else block.get("text", "")
        wrapped = [
            HistoryPrompt(f"/goal {words}" if kind == "goal" else words, kind)
            for kind, pattern in WRAPPED.items()
            if kind == "steer" or not inside
            for words in pattern.findall(text)
        ]
        typed = text and not inside and message["role"] == "user" and not text.lstrip().startswith(ADDED_BY_CLI)
        found += wrapped or ([HistoryPrompt(text)] if typed else [])
    if len(found) > 1 and all(prompt.kind == "steer" for prompt in found):
        return [HistoryPrompt("\n".join(prompt.text for prompt in found), "steer")]
    return found


DRIVER = ClaudeDriver()
