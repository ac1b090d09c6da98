"""The real claude on the model stub."""

import json
import os
import re
import textwrap
from collections.abc import Mapping
from email.message import Message as Headers
from pathlib import Path
from typing import Any

from emulators.dialects.claude import output_schema, plan_calls, toolset
from emulators.dialects.claude.hooks import verdict
from emulators.dialects.claude.real import settings_files
from emulators.dialects.claude.real.observer import ClaudeObserver
from emulators.dialects.claude.real.prompts import CONTINUED, prompts_in
from emulators.engine.answers import smallest
from emulators.engine.events import Block, Call, Failure, HookDetails, ToolOutcome, Usage
from emulators.engine.process import Process
from emulators.real.apis import messages
from emulators.real.apis.reply import Reply, new_id
from emulators.real.driver import KEY, Driver, edited_json, last, main_checkout
from emulators.real.observer import Observer
from emulators.real.request import HistoryPrompt, ModelRequest, ModelToolResult
from emulators.real.stores import SessionLocation
from emulators.script.match import PromptRequest
from emulators.types import Json, Step

TRUSTED = "hasTrustDialogAccepted"
QUEUED = r'(?m)^\{"type":"queue-operation","operation":"(\w+)"'
REMINDERS = re.compile(r"\s*<system-reminder>.*?</system-reminder>\s*\Z", re.S)
#: An error result is a failure if the tool ran. Any other is a refusal, in words that a hook or the client may choose.
FAILED = re.compile(
    r"Exit code \d|<tool_use_error>|File does not exist|File content|Output does not match|"
    r"File has an image|(Image|PDF) file is empty|File is not a valid PDF|Notebook file is|Unable to resize|"
    r"Command timed out|E[A-Z]{4,}:"
)
REFUSED = re.compile(
    r"PreToolUse:|Claude requested permissions|Permission|The user |"
    r"<tool_use_error>(Error: No such tool|.*(denied by your permission settings|deny rule|has been denied))"
)
#: How the last prompt of a request that is no turn is known, and the answer to it.
ASIDES = {
    "CRITICAL: Respond with TEXT ONLY": "<summary>A summary.</summary>",
    "[SUGGESTION MODE:": "",
    "<system-reminder>This is a side question": "An answer.",
}
#: The answer to auto mode's own check, where the service makes none, by the form that it asks for.
HARMLESS = {"<severity>": "<severity>0</severity>", "<block>": "<block>no</block>"}
#: How the results of EnterWorktree and ExitWorktree name the session's new folder.
MOVED = r"(?m)^(?:Created worktree at|Exited .* Session is now back in) “(.*?)”"
ANSWERS_BY_STATUS = r"(?<![\w-])(e?grep|rg|diff|test|find|\[)\s"
JUDGING = re.compile(r"(?m)^You are (evaluating|verifying) an? [\w -]*(hook|stop condition) in Claude Code")


class ClaudeDriver(Driver):
    name = "claude"
    observer = ClaudeObserver
    pretends_shell = True
    overflows_after_text = True
    session_files = SessionLocation("CLAUDE_CONFIG_DIR", ".claude", "projects/*/*{id}.jsonl")
    credentials = ("CLAUDE_CODE_OAUTH_*", "CLAUDE_CODE_USE_*")

    def configure(self, env: dict[str, str], url: str, steps: Mapping[str, int]) -> None:
        env["ANTHROPIC_BASE_URL"] = url
        env["ANTHROPIC_API_KEY"] = KEY
        env["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"] = "1"
        env["CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL"] = "1"  # on a terminal it would clone one
        env["CLAUDE_CODE_MAX_RETRIES"] = str(steps.get("retry", 0))
        settings_files.skip_first_run(env)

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
        # Later, claude says where its shell has gone. A step's paths still start at the first folder.
        request.cwd = last(r"(?m)Primary working directory: ((?:(?! \(was ).)*)$", f"{request.system}\n{context}")
        request.cwd = last(MOVED, "\n".join(result.text for result in request.results.values())) or request.cwd
        request.version = tuple(
            map(int, re.findall(r"\d+", last(r"claude-cli/([\d.]+)", headers.get("user-agent", ""))))
        )
        planning = last(r"(Plan mode is active|Plan mode still active|exited plan mode)", context).startswith("Plan")
        request.read_only = planning or not request.tools.keys() & {"Write", "Edit"}
        request.aliases = tuple(re.findall(r"^claude-([a-z]+)-", request.model))
        shape = body.get("output_config", {}).get("format", {}).get("schema")
        thinks = body.get("thinking", {}).get("type", "disabled") != "disabled"
        asked = [message for message in body["messages"] if message["role"] == "user"][-1:]
        texts = [block.get("text", "") for message in asked for block in messages.blocks(message["content"])]
        aside = next((start for start in ASIDES for text in texts if text.startswith(start)), None)
        if JUDGING.search(request.system) and request.prompts:
            text = request.prompts[0 if request.tools else -1].text
            request.hook_prompt = re.sub(r"(?s)\ABased on the conversation transcript.*?Condition: ", "", text)
        elif aside:
            request.canned_answer, request.compaction = ASIDES[aside], "summary" in ASIDES[aside]
        elif not request.tools and (tags := [tag for tag in HARMLESS if tag in request.system]):
            request.canned_answer = HARMLESS[tags[0]]
        elif not (request.prompts or CONTINUED in context) or (
            not request.tools and (shape or not thinks or not body.get("stream"))
        ):
            answer = smallest(shape) if shape else {"title": "A title"}
            request.canned_answer = json.dumps(answer)
        return request

    def native(self, step: Step, request: ModelRequest) -> tuple[str, Any]:
        if step["do"] == "plan":
            keeps_tasks = toolset.keeps_tasks(request.env) and "TodoWrite" not in request.tools
            step = plan_calls.started(step, self._task_folder(request) if keeps_tasks else None)
        name, given = super().native(step, request)
        return name, {"replace_all": False} | given if name == "Edit" else given

    def follow_up(self, call: Call, outcome: ToolOutcome, request: ModelRequest) -> Step | None:
        if call.step["do"] != "plan" or outcome.failed:
            return None
        return plan_calls.following(call.step, call.name, self._task_folder(request))

    def _task_folder(self, request: ModelRequest) -> str:
        return plan_calls.folder_of(request.env["CLAUDE_CONFIG_DIR"], request.env, request.parent or request.session)

    def prepare_compaction(self, reply: Reply, summary: str) -> str:
        """claude compacts only between messages, and only once its model has said something."""
        if not (reply.opened or any(message["role"] == "assistant" for message in reply.body["messages"])):
            block = Block("text", "…", 0, False)
            reply.open(Usage())
            reply.begin(block)
            reply.add(block, block.text)
            reply.end(block)
        if reply.opened:
            reply.refuse(Failure("max_tokens"), True)
        return f"<summary>{summary}</summary>"

    def accepts(self, value: object, request: ModelRequest) -> bool:
        return not output_schema.answer_errors(value, request.schema or {})

    def opens_turn(self, outcome: ToolOutcome, fresh: list[HistoryPrompt]) -> bool:
        return any(prompt.kind == "prompt" for prompt in fresh)

    def steerable(self, request: ModelRequest) -> bool:
        prints = "-p" in request.argv or "--print" in request.argv
        return not prints or any(word.startswith("--input-format") for word in request.argv)

    def steered(self, request: ModelRequest) -> bool:
        files = self.session_files.find(self.name, request.env, request.session)
        return bool(files) and last(QUEUED, max(files, key=os.path.getmtime).read_text(errors="replace")) == "enqueue"

    def outcome(self, call: Call, result: ModelToolResult, request: ModelRequest) -> ToolOutcome:
        text = REMINDERS.sub("", result.text)
        if not result.is_error:
            if report := last(r"(?s)\A\[Subagent hand-back\].*?follows:\n(.*?)(?:\nagentId: .*)?\Z", text):
                return ToolOutcome(textwrap.dedent(report))
            answer = last(r'(?s)"="(.*?)"\. ', text) if call.step["do"] == "ask" else None
            return ToolOutcome(text, failed=self._ended_with_1(call, request), answer=answer)
        ran = not REFUSED.match(text) and (call.name.startswith("mcp__") or FAILED.match(text))
        text = re.sub(r"(?s)\A<tool_use_error>(.*)</tool_use_error>\Z", r"\1", text)
        # A question that is not valid is put to nobody, so to the script it is a refusal.
        return ToolOutcome(text, failed=True, allowed=bool(ran) and call.name != "AskUserQuestion")

    def _ended_with_1(self, call: Call, request: ModelRequest) -> bool:
        """claude does not tell its model of status 1 from a command such as `grep`. Its session file has it."""
        if call.name != "Bash" or request.parent or not re.search(ANSWERS_BY_STATUS, str(call.input.get("command"))):
            return False
        return '"returnCodeInterpretation":' in self.stored_line(request, f'"tool_use_id":"{call.id}"')

    def judge(self, request: ModelRequest, reply: Reply, process: Process, observer: Observer) -> None:
        text = request.hook_prompt or ""
        asked = PromptRequest(text, self.name, session=request.session, cwd=request.cwd, model=request.model, turn=0)
        given = verdict.scripted(process.matcher, asked)
        event = last(r'"hook_event_name":"(\w+)"', text)
        is_goal = event == "Stop" and any(prompt.kind == "goal" for prompt in request.prompts)
        if given is None and not is_goal:
            kind = "agent" if request.tools else "prompt"
            process.unemulated(f"a model's verdict for a {event} {kind} hook, taken as ok", "the model stub")
        answer = {"reason": ""} | ({"ok": True} if given is None else given)
        if isinstance(observer, ClaudeObserver) and event and not is_goal and not (request.tools and request.answered):
            note = observer.add_hook(event, HookDetails(text.partition("\n")[0], None))
            if answer.get("ok") is False and not answer.get("impossible"):
                observer.decide(note, "deny", str(answer["reason"]))
        if "ok" in answer and request.tools:
            reply.make_call(Call(new_id(reply.call_prefix), "StructuredOutput", answer, {"do": "answer"}))
        else:
            reply.say(json.dumps(answer) if "ok" in answer else "No verdict.")


DRIVER = ClaudeDriver()
