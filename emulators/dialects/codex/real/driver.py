"""The real codex on the model stub."""

import html
import json
import os
import re
import tomllib
from collections.abc import Mapping
from email.message import Message as Headers
from pathlib import Path
from typing import Any

from emulators import files
from emulators.dialects.codex import calls, context, goals, models
from emulators.dialects.codex.real.observer import UNKNOWN_WORDS, CodexObserver
from emulators.dialects.codex.real.waits import SubagentWaits, read_message
from emulators.engine.events import Call, ToolOutcome
from emulators.real.apis.responses import ResponsesReply, text_of
from emulators.real.driver import KEY, Driver, last, main_checkout
from emulators.real.request import HistoryPrompt, ModelRequest, ModelToolResult
from emulators.real.stores import SessionLocation
from emulators.toolkit.config import json_object
from emulators.types import Json, Step

OUR_LINE = "  # for the model stub"
ABOUT_IMAGE = re.compile(
    r"</?image\b[^>]*>\Z|Codex (could not read|cannot attach) the (local )?image|image content omitted"
)
FEEDBACK = re.compile(r"<hook_prompt[^>]*>(.*?)</hook_prompt>", re.S)
GOAL = '<codex_internal_context source="goal"'
#: The namespaces of the tools that a request does not list.
UNLISTED = {
    **dict.fromkeys(("create_goal", "get_goal", "update_goal"), "goals"),
    **dict.fromkeys(("spawn_agent", "wait_agent", "send_input", "close_agent"), "multi_agent_v1"),
}
REFUSED = re.compile(
    r"(patch |user )?rejected|exec_command failed: .*Rejected|approval request failed|.*blocked by PreToolUse|"
    r"MCP tool call (requires approval|cancelled)|request_user_input |unsupported call|TypeError: tools\S* is not a|"
    r"user cancelled|approval policy is|.*aborted by user",
    re.I,
)
FAILED = re.compile(
    r"apply_patch verification failed|(collab )?\w+ failed|failed to|unable to|image path |unknown (agent_type|model)|"
    r"update_plan is|Reasoning effort `|agent path `",
    re.I,
)
TIMEOUT_MS = 3_600_000


class CodexDriver(Driver):
    name = "codex"
    observer = CodexObserver
    session_files = SessionLocation("CODEX_HOME", ".codex", "sessions/*/*/*/rollout-*{id}.jsonl")
    credentials = ("CODEX_ACCESS_TOKEN",)
    reply = ResponsesReply
    route = "/responses"
    steering_cuts = True
    goal_met = goals.COMPLETE
    _waits = SubagentWaits()

    def configure(self, env: dict[str, str], url: str, steps: Mapping[str, int]) -> None:
        path = Path(env["CODEX_HOME"], "config.toml")
        kept = [line for line in path.read_text().splitlines() if not line.endswith(OUR_LINE)] if path.exists() else []
        provider = (
            f'name = "stub", base_url = "{url}/v1", wire_api = "responses", experimental_bearer_token = "{KEY}", '
            f"request_max_retries = 0, stream_max_retries = {steps.get('retry', 0)}"
        )
        ours = [
            'model_provider = "stub"',
            f"model_providers.stub = {{ {provider} }}",
            "check_for_update_on_startup = false",
            "analytics = { enabled = false }",
        ]
        # With plugins on, codex fetches their catalogue as it starts.
        table = next((at for at, line in enumerate(kept) if re.match(r"\s*\[features\]", line)), None)
        if not any(re.match(r"\s*(features\s*=|(features\.)?plugins\s*=)", line) for line in kept):
            if table is None:
                ours.append("features.plugins = false")
            else:
                kept.insert(table + 1, f"plugins = false{OUR_LINE}")
        files.replace(path, "\n".join([*(line + OUR_LINE for line in ours), *kept, ""]).encode())

    def working_folders(self, argv: list[str], cwd: str) -> list[str]:
        named = re.findall(r"\0(?:-C[\0=]?|--cd[\0=])([^\0]+)", "\0".join(["", *argv]))
        return [main_checkout(os.path.realpath(os.path.join(cwd, *named[-1:])))]

    def trust(self, env: Mapping[str, str], folder: str) -> bool:
        path = Path(env["CODEX_HOME"], "config.toml")
        text = (path.read_text() if path.exists() else "") + _trust_table(folder)
        try:
            tomllib.loads(text)
        except ValueError:  # the folder has its table already, or codex will refuse the file anyway
            return False
        files.replace(path, text.encode())
        return True

    def distrust(self, env: Mapping[str, str], folder: str) -> None:
        path = Path(env["CODEX_HOME"], "config.toml")
        files.replace(path, path.read_text().replace(_trust_table(folder), "").encode())

    def read(self, headers: Headers, body: Json) -> ModelRequest:
        about = json.loads(body.get("client_metadata", {}).get("x-codex-turn-metadata", "{}"))
        request = ModelRequest(about.get("thread_id") or body.get("prompt_cache_key", ""), body["model"])
        # A reviewer has a script entry of its own.
        request.parent = None if about.get("subagent_kind") == "review" else about.get("parent_thread_id")
        request.forked_from = about.get("forked_from_thread_id")
        request.turn = about.get("turn_id")
        request.effort = (body.get("reasoning") or {}).get("effort")
        request.read_only = about.get("sandbox_mode") == "read-only"
        request.schema = (body.get("text") or {}).get("format", {}).get("schema")
        given = "\n".join(text_of(item.get("content")) for item in body["input"] if item.get("role") != "assistant")
        request.cwd = html.unescape(last(r"<cwd>(.*?)</cwd>", given))
        instructions = (item for item in body["input"] if item.get("role") == "developer")
        request.system = "\n".join(text_of(item.get("content")) for item in instructions)
        for tool in [*(body.get("tools") or []), *(tool for item in body["input"] for tool in item.get("tools", []))]:
            namespace = tool["name"] if "tools" in tool and tool["name"] != "functions" else None
            request.tools |= {one.get("name"): {"namespace": namespace} for one in tool.get("tools", [tool])}
        _read_history(body["input"], request)
        is_title = about.get("thread_source") == "thread_title"
        if is_title or about.get("request_kind", "turn") != "turn" or request.model == "codex-auto-review":
            request.canned_answer = "ok"
            request.compaction = about.get("compaction", {}).get("phase") == "mid_turn"
        return request

    def is_call(self, step: Step, request: ModelRequest) -> bool:
        return bool(step["do"] != "answer")

    def native(self, step: Step, request: ModelRequest) -> tuple[str, Any]:
        skill = _skill_path(step["name"], request.system) if step["do"] == "skill" else None
        name, given = calls.native(step, request.cwd, skill)
        if step["do"] == "subagent" and request.tools.get(name, {}).get("namespace") == "collaboration":
            task_name = calls.task_name(step["name"], self._waits.task_names[request.session])
            given |= {"task_name": task_name, "fork_turns": "none"}
        return name, given

    def context(self, request: ModelRequest, body: Json) -> str:
        return "\n".join(context.texts(body["input"]))

    def full_window(self, request: ModelRequest) -> int:
        return models.MODELS.get(request.model, models.FALLBACK).max_window

    def sent(self, call: Call, request: ModelRequest) -> Call:
        step, name, given = call.step, call.name, call.input
        namespace = request.tools[name]["namespace"] if name in request.tools else UNLISTED.get(name)
        if name == "apply_patch":
            given = given.get("input", "")
        if "server" in step:
            namespace, name = calls.namespace(step["server"]), step["name"]
        elif name == "apply_patch" and not request.tools.keys() & {"exec", name}:  # a model that codex does not know
            name, given = "exec_command", {"cmd": f"apply_patch <<'END_OF_PATCH'\n{given.rstrip()}\nEND_OF_PATCH\n"}
        if "exec" in request.tools and not (name in request.tools or name == "request_user_input" or call.is_parallel):
            # The newer models have their tools only as functions of JavaScript.
            function = json.dumps(f"{namespace}__{name}" if namespace else name)
            program = f"text(await tools[{function}]({json.dumps(given)}));"
            return Call(call.id, "exec", f'// @exec: {{"yield_time_ms": {TIMEOUT_MS}}}\n{program}', step)
        return Call(call.id, f"{namespace}/{name}" if namespace else name, given, step)

    def outcome(self, call: Call, result: ModelToolResult, request: ModelRequest) -> ToolOutcome:
        head, found, output = result.text.partition("\nOutput:\n")
        value = json_object(output if found else head)
        if status := re.search(r"^(?:Process exited with code|Exit code:) (-?\d+)", head, re.M):
            return ToolOutcome(output, failed=status[1] != "0")
        if call.name == "wait_agent" and "timed_out" in value:
            return self._waits.outcome(call, value, request)
        if "chunk_id" in value or "exit_code" in value:
            return ToolOutcome(value.get("output", ""), failed=bool(value.get("exit_code")))
        text = output.strip().removeprefix("Script error:\n") if found else head
        if "answers" in value:
            answers = [answer for one in value["answers"].values() for answer in one["answers"]]
            return ToolOutcome(text, answer=answers[0] if answers else None)
        if isinstance(value.get("content"), list):  # from an MCP server
            return ToolOutcome(text_of(value["content"]), failed=bool(value.get("isError")))
        if "server" in call.step and head.startswith("Wall time"):  # the model is not told whether it failed
            row = self.stored_line(request, f'"type":"McpToolCall","id":"{call.id}"')
            text = result.text.partition("Output:")[2].strip()
            ran = '"result":{' in row or not REFUSED.match(text)
            return ToolOutcome(text, failed='"status":"failed"' in row, allowed=ran)
        is_error = head.startswith("Script failed")
        if (is_error or not found) and REFUSED.match(text[:400]):
            return ToolOutcome(text, allowed=False, final="aborted by user" in text)
        if call.name == "exec_command" and (is_error or not found) and not FAILED.match(text):
            return ToolOutcome(text, native=UNKNOWN_WORDS)
        return ToolOutcome(text, failed=is_error or bool(FAILED.match(head)))

    def steerable(self, request: ModelRequest) -> bool:
        return "exec" not in request.argv

    def follow_up(self, call: Call, outcome: ToolOutcome, request: ModelRequest) -> Step | None:
        return self._waits.after(call, outcome, request)


def _skill_path(name: str, instructions: str) -> str | None:
    """The model is given a list of skills, with paths that may start with the short name of a folder."""
    if not (listed := re.search(rf"(?m)^- {re.escape(name)}: .*?\(file: (.+)\)$", instructions)):
        return None
    first, _, rest = listed[1].partition("/")
    folder = re.search(rf"(?m)^- `{re.escape(first)}` = `(.+)`$", instructions)
    return f"{folder[1]}/{rest}" if folder else listed[1]


def _trust_table(folder: str) -> str:
    return f'\n[projects.{json.dumps(folder, ensure_ascii=False)}]\ntrust_level = "trusted"\n'


def _read_history(items: list[Json], request: ModelRequest) -> None:
    objective = ""
    for item in items:
        if item.get("name") == "goal_objective":
            objective = text_of(item.get("output"))
        elif "call_id" in item and "output" in item:
            request.results[item["call_id"]] = ModelToolResult(text_of(item["output"], ""))
        elif item.get("type") == "agent_message":
            read_message(item, request)
        elif item.get("role") == "assistant" or "call_id" in item:
            request.answered = len(request.prompts)
        elif item.get("role") == "user":
            parts = item["content"] if isinstance(item.get("content"), list) else [{"text": item.get("content") or ""}]
            text = text_of([part for part in parts if not ABOUT_IMAGE.match(part.get("text", ""))])
            if text.startswith(GOAL):
                request.prompts.append(HistoryPrompt(objective, "goal"))
            elif text.lstrip().startswith("<hook_prompt"):
                request.prompts.append(HistoryPrompt(html.unescape("\n".join(FEEDBACK.findall(text))), "feedback"))
            elif text.startswith(context.SUMMARY):
                request.answered = len(request.prompts)
            elif not context.ADDED_BY_CLI.match(text):
                # A prompt that comes straight after a goal shares its first turn.
                shared = len(request.prompts) > request.answered and request.prompts[-1].kind == "goal"
                if shared:
                    request.prompts.pop()
                request.prompts.append(HistoryPrompt(text, "goal" if shared else "prompt"))


DRIVER = CodexDriver()
