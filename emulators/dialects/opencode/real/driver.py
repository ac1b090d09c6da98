"""The real opencode on the model stub."""

import json
import os
import re
import shutil
import sqlite3
from collections.abc import Mapping
from contextlib import suppress
from email.message import Message as Headers
from itertools import groupby
from pathlib import Path
from typing import Any

from emulators import files
from emulators.dialects.opencode import calls
from emulators.dialects.opencode.models import ANTHROPIC
from emulators.dialects.opencode.real.observer import DENIED, DISMISSED, NOT_OFFERED, REJECTED, OpencodeObserver
from emulators.dialects.opencode.spec import SPEC
from emulators.dialects.opencode.subtasks import SUMMARIZE
from emulators.engine.events import Call, ToolOutcome
from emulators.real import stores
from emulators.real.apis import messages
from emulators.real.driver import KEY, Driver, last, merge_json
from emulators.real.request import HistoryPrompt, ModelRequest, ModelToolResult
from emulators.real.stores import SessionLocation
from emulators.types import Json, Step

ADDED_BY_CLI = (
    "<system-reminder>",
    "Called the Read tool",
    "<path>",
    "What did we do so far?",
    "Continue if you have next",
    "The following tool was executed by the user",
    " Use the above message and context to generate a prompt",
    SUMMARIZE,
    '<task id="ses_',
)
INTERRUPTED = "Tool execution interrupted"
ABORTED = ("Tool execution aborted", "[Tool execution was interrupted]")
#: How the errors of the built-in tools begin. Any other is a plugin's refusal.
FAILED = (
    "File ",
    "Could not find",
    "Found multiple",
    "No changes",
    "Cannot read",
    "Path is",
    "Unknown agent",
    "oldString",
    "Skill ",
    "Subagent ",
    "Background subagents",
)
FAILED_ON_FILE = re.compile(r"\w+: FileSystem\.|E[A-Z]{4,}:")
NEWEST_ROLE = "select json_extract(data, '$.role') role from message where session_id = ? order by id desc limit 1"
EXIT_STATUS = (
    "select json_extract(data, '$.state.metadata.exit') exit from part "
    "where session_id = ? and json_extract(data, '$.callID') = ?"
)
USER_TEXTS = (
    "select message.id message, json_extract(part.data, '$.text') text, "
    "json_extract(part.data, '$.synthetic') synthetic "
    "from message join part on part.message_id = message.id where message.session_id = ? "
    "and json_extract(message.data, '$.role') = 'user' and json_extract(part.data, '$.type') = 'text' "
    "and json_extract(part.data, '$.ignored') is not 1 order by message.id, part.id"
)
#: The calls that opencode has made itself have no id of the model's.
OWN_CALL = (
    "select 1 from part where session_id = ? and json_extract(data, '$.state.metadata.sessionId') = ? "
    "and json_extract(data, '$.callID') not like 'toolu%'"
)
#: Stands in for ripgrep where the `skill` tool lists a skill's files.
RIPGREP = """#!/bin/sh
case "$*" in *'--glob=!**/SKILL.md'*) find . -type f ! -name SKILL.md ! -path '*/.git/*' | sort; exit;; esac
echo "agentemu: the real opencode needs ripgrep (rg) on PATH for this tool" >&2
exit 3
"""
BUDGETS = {16000: "high", 31999: "max"}


class OpencodeDriver(Driver):
    name = "opencode"
    observer = OpencodeObserver
    pretends_shell = True
    session_files = SessionLocation("XDG_DATA_HOME", ".local/share", "opencode/opencode.db")
    credentials = ("OPENCODE_AUTH_CONTENT",)

    def configure(self, env: dict[str, str], url: str, steps: Mapping[str, int]) -> None:
        folder = Path(env["XDG_CONFIG_HOME"], "opencode")
        provider = {"anthropic": {"options": {"baseURL": f"{url}/v1", "apiKey": KEY}}}
        defaults = {"$schema": "https://opencode.ai/config.json", "model": SPEC.model}
        forced = {"enabled_providers": ["anthropic"], "provider": provider}
        merge_json(folder / "config.json", defaults=defaults, forced=forced)
        # The routes under /api read only this name, and would else ask the provider's own service.
        model = json.loads((folder / "config.json").read_text())["model"]
        merge_json(folder / "opencode.json", defaults=defaults | {"model": model}, forced=forced)
        # With these two, opencode believes that its plugin package is installed, and does not run npm.
        (folder / "node_modules").mkdir(exist_ok=True)
        packages = {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}
        merge_json(folder / "package-lock.json", defaults={"packages": packages})
        for name in ("MODELS_FETCH", "AUTOUPDATE", "LSP_DOWNLOAD", "SHARE"):
            env[f"OPENCODE_DISABLE_{name}"] = "1"
        env["npm_config_offline"] = "true"
        homes = os.path.dirname(env["XDG_DATA_HOME"])
        for variable, name in (("XDG_STATE_HOME", "state"), ("XDG_CACHE_HOME", "cache")):
            env[variable] = os.path.join(homes, name)
            os.makedirs(os.path.join(env[variable], "opencode"), exist_ok=True)
        if not shutil.which("rg", path=env.get("PATH")):  # else it would try to download ripgrep
            ripgrep = Path(env["XDG_CACHE_HOME"], "opencode", "bin", "rg")
            ripgrep.parent.mkdir(exist_ok=True)
            files.replace(ripgrep, RIPGREP.encode(), 0o755)
        env["OPENCODE_TEST_HOME"] = homes  # else it loads the plugins and settings in ~/.opencode

    def read(self, headers: Headers, body: Json) -> ModelRequest:
        request = messages.read(body, headers.get("x-opencode-session-id", ""), _prompts)
        request.parent = headers.get("x-parent-session-id")
        request.aliases = (f"anthropic/{request.model}",)
        request.cwd = last(r"Working directory: (.*)", request.system)
        request.effort = request.effort or BUDGETS.get(body.get("thinking", {}).get("budget_tokens"))
        request.read_only = not request.tools.keys() & {"write", "edit", "apply_patch"}
        if request.prompts and request.prompts[0].text.startswith("Generate a title for this conversation"):
            request.canned_answer = "A title"
        elif not request.tools and "summar" in request.system[:400]:
            request.canned_answer, request.compaction = "A summary.", True
        elif messages.text_of(body["messages"][-1]["content"]) == SUMMARIZE and request.results:
            result = list(request.results.values())[-1].text
            request.canned_answer = last(r"(?s)<task_result>\n(.*)\n</task_result>", result)
        return request

    def complete(self, request: ModelRequest) -> None:
        """The model gets each part of a message as a text of its own. A prompt is those that the client sent."""
        if request.parent and _stored(request, OWN_CALL, request.parent, request.session):
            request.parent = None  # a command's subagent has no step, and takes an entry
        for _, found in groupby(_stored(request, USER_TEXTS, request.session), lambda row: row["message"]):
            rows = [row for row in found if row["text"] and not row["text"].startswith(ADDED_BY_CLI)]
            parts = [HistoryPrompt(row["text"]) for row in rows]
            starts = (at for at in range(len(request.prompts)) if request.prompts[at : at + len(parts)] == parts)
            if (len(parts) > 1 or any(row["synthetic"] for row in rows)) and (at := next(starts, None)) is not None:
                sent = "\n".join(row["text"] for row in rows if not row["synthetic"])
                request.prompts[at : at + len(parts)] = [HistoryPrompt(sent)]
                request.answered -= len(parts) - 1 if at < request.answered else 0

    def context(self, request: ModelRequest, body: Json) -> str:
        results = (result.text for result in request.results.values())
        brought = (
            last(r"(?s)^(<skill_content .*)", text) or text.partition("<system-reminder>")[2] for text in results
        )
        return "\n".join([super().context(request, body), *brought, *request.added_context])

    def full_window(self, request: ModelRequest) -> int:
        return ANTHROPIC.get(request.model, ("", 200_000))[1]

    def is_call(self, step: Step, request: ModelRequest) -> bool:
        return super().is_call(step, request) and not (step["do"] == "shell" and step.get("background"))

    def native(self, step: Step, request: ModelRequest) -> tuple[str, Any]:
        return calls.with_plain_path(step, request.cwd) if _is_under_api(request) else super().native(step, request)

    def opens_turn(self, outcome: ToolOutcome, fresh: list[HistoryPrompt]) -> bool:
        return bool(fresh) and outcome.output.startswith((REJECTED, DISMISSED, INTERRUPTED))

    def steerable(self, request: ModelRequest) -> bool:
        return request.argv[:1] != ["run"]

    def steered(self, request: ModelRequest) -> bool:
        return any(row["role"] == "user" for row in _stored(request, NEWEST_ROLE, request.session))

    def outcome(self, call: Call, result: ModelToolResult, request: ModelRequest) -> ToolOutcome:
        text = result.text
        if _is_under_api(request):
            return _outcome_under_api(call, result)
        if text.startswith((*NOT_OFFERED, DENIED, REJECTED, DISMISSED)):
            return ToolOutcome(text, allowed=False)
        if text.startswith(ABORTED) or "User aborted the command" in text:
            return ToolOutcome(text, failed=True, final=True)
        if result.is_error:
            ran = call.step["do"] in ("tool", "answer") or text.startswith(FAILED) or FAILED_ON_FILE.match(text)
            return ToolOutcome(text, failed=True) if ran else ToolOutcome(text, allowed=False)
        answer = last(r'(?s)"="(.*?)"\. ', text) if call.step["do"] == "ask" else None
        # The model is not told a command's exit status.
        exits = _stored(request, EXIT_STATUS, request.session, call.id) if call.name == "bash" else []
        failed = any(row["exit"] for row in exits)
        return ToolOutcome("" if text == "(no output)" else text, failed=failed, answer=answer)


def _is_under_api(request: ModelRequest) -> bool:
    """Whether the turn is one of the routes under /api, whose file tools name their file `path`."""
    return "path" in request.tools.get("read", {}).get("input_schema", {}).get("properties", {})


def _outcome_under_api(call: Call, result: ModelToolResult) -> ToolOutcome:
    """There the model is told the same of a file tool that is refused and of one that fails."""
    text = result.text
    if result.is_error and INTERRUPTED in text:
        return ToolOutcome(INTERRUPTED, allowed=False)
    if result.is_error:
        refused = any(words in text for words in ("Unknown tool", "Unable to execute command", "Permission denied"))
        return ToolOutcome(text, failed=not refused, allowed=not refused)
    output, exited, status = text.rpartition("Command exited with code ")
    if exited and call.name == "bash":
        return ToolOutcome("" if output.strip() == "(no output)" else output, failed=status != "0.")
    return ToolOutcome(text, answer=last(r'(?s)"="(.*?)"\. ', text) if call.step["do"] == "ask" else None)


def _stored(request: ModelRequest, statement: str, *values: str) -> list[Json]:
    rows = []
    for path in OpencodeDriver.session_files.find("opencode", request.env):
        with suppress(sqlite3.Error):
            rows += stores.query(path, statement, *values)
    return rows


def _prompts(message: Json) -> list[HistoryPrompt]:
    texts = [block["text"] for block in messages.blocks(message["content"]) if block["type"] == "text"]
    return [HistoryPrompt(text) for text in texts if message["role"] == "user" and not text.startswith(ADDED_BY_CLI)]


DRIVER = OpencodeDriver()
