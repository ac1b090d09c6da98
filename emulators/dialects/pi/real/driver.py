"""The real pi on the model stub."""

import html
import re
from collections.abc import Mapping
from email.message import Message as Headers
from pathlib import Path
from typing import Any

from emulators import files
from emulators.dialects.pi import calls, context, models
from emulators.dialects.pi.compaction import KEEP_FOR_STEP, SUMMARY
from emulators.dialects.pi.real.observer import PiObserver
from emulators.dialects.pi.spec import SPEC
from emulators.engine.events import Call, ToolOutcome
from emulators.real.apis import messages
from emulators.real.driver import KEY, Driver, edited_json, last, merge_json
from emulators.real.request import HistoryPrompt, ModelRequest, ModelToolResult
from emulators.real.stores import SessionLocation
from emulators.types import Json, Step

#: The output of a client's own `bash` command, and the summaries of a compaction and of a branch.
ADDED_BY_CLI = ("Ran `", "The conversation history before this point", "The following is a summary of a branch")
#: An error result of a built-in tool that ran. Any other is a refusal, in words that an extension may choose.
FAILED = re.compile(
    r"Command (exited with code|timed out|terminated)|^(E[A-Z]{4,}:|Could not |Found \d+ occ|No changes|Validation)"
)
BUDGETS = {1024: "minimal", 2048: "low", 8192: "medium", 16384: "high"}


class PiDriver(Driver):
    name = "pi"
    observer = PiObserver
    pretends_shell = True
    overflows_after_text = True
    session_files = SessionLocation("PI_CODING_AGENT_DIR", ".pi/agent", "sessions/*/*{id}.jsonl")

    def configure(self, env: dict[str, str], url: str, steps: Mapping[str, int]) -> None:
        home = Path(env["PI_CODING_AGENT_DIR"])
        provider = {"baseUrl": url, "apiKey": KEY, "compat": {"sendSessionAffinityHeaders": True}}
        merge_json(home / "models.json", forced={"providers": {"anthropic": provider}})
        merge_json(home / "settings.json", defaults={"retry": {"baseDelayMs": 10}})
        if steps.get("compact"):
            merge_json(home / "settings.json", defaults={"compaction": {"keepRecentTokens": KEEP_FOR_STEP}})
        env["PI_OFFLINE"] = "1"
        extension = home / "extensions" / "agentemu-steering.js"
        extension.unlink(missing_ok=True)
        if steps.get("wait_steer"):
            extension.parent.mkdir(exist_ok=True)
            files.replace(extension, Path(__file__).with_name("steering.js").read_bytes())

    def trust(self, env: Mapping[str, str], folder: str) -> bool:
        with edited_json(Path(env["PI_CODING_AGENT_DIR"], "trust.json")) as decisions:
            undecided = decisions.get(folder) is None
            if undecided:
                decisions[folder] = True
        return undecided

    def distrust(self, env: Mapping[str, str], folder: str) -> None:
        with edited_json(Path(env["PI_CODING_AGENT_DIR"], "trust.json")) as decisions:
            decisions.pop(folder, None)

    def read(self, headers: Headers, body: Json) -> ModelRequest:
        request = messages.read(body, headers.get("x-session-affinity", ""), _prompts)
        request.aliases = (f"anthropic/{request.model}",)
        request.cwd = last(r"<cwd>\s*(.*?)\s*</cwd>", request.system)
        request.effort = request.effort or BUDGETS.get(body.get("thinking", {}).get("budget_tokens"), "off")
        request.read_only = not request.tools.keys() & {"write", "edit"}
        if "summarization assistant" in request.system[:200] or body.get("max_tokens", 2) <= 1:
            request.canned_answer, request.compaction = SUMMARY, True
        return request

    def context(self, request: ModelRequest, body: Json) -> str:
        """Adds the skills and files that reach the model inside a prompt or as a result."""
        made = (block for message in body["messages"] for block in messages.blocks(message["content"]))
        reads = [block["id"] for block in made if str(block.get("input", {}).get("path")).endswith("/SKILL.md")]
        skills = (request.results[id].text for id in reads if id in request.results)
        attached = (text for prompt in request.prompts for text in context.attached(prompt.text))
        return "\n".join([super().context(request, body), *skills, *attached])

    def full_window_at_end(self, request: ModelRequest) -> int | None:
        return models.nearly_full(models.built_in("anthropic", request.model))

    def is_call(self, step: Step, request: ModelRequest) -> bool:
        return SPEC.has_tool_for(step)

    def native(self, step: Step, request: ModelRequest) -> tuple[str, Any]:
        if step["do"] == "skill":
            listed = re.findall(r"(?s)<name>(.*?)</name>.*?<location>(.*?)</location>", request.system)
            step = calls.as_read(step, {name: html.unescape(path) for name, path in listed})
        name, given = super().native(step, request)
        registered = f"{step.get('server')}_{step.get('name')}"  # by an extension
        return (registered if registered in request.tools else name), given

    def steerable(self, request: ModelRequest) -> bool:
        return _steering_file(request).exists()

    def steered(self, request: ModelRequest) -> bool:
        return self.steerable(request) and bool(_steering_file(request).read_bytes())

    def outcome(self, call: Call, result: ModelToolResult, request: ModelRequest) -> ToolOutcome:
        text = result.text
        if not result.is_error:
            return ToolOutcome("" if text == "(no output)" else text)
        if text.endswith(("Command aborted", "Operation aborted", "No result provided")):
            return ToolOutcome(text, failed=True, final=True)
        ran = text != f"Tool {call.name} not found" if call.step["do"] == "tool" else FAILED.search(text)
        return ToolOutcome(text, failed=True) if ran else ToolOutcome(text, allowed=False)


def _steering_file(request: ModelRequest) -> Path:
    """The file that `steering.js` writes."""
    return Path(request.env["AGENTEMU_STATE"], f"pi-{request.session}.steered")


def _prompts(message: Json) -> list[HistoryPrompt]:
    text = messages.text_of(message["content"])
    return [HistoryPrompt(text)] if message["role"] == "user" and text and not text.startswith(ADDED_BY_CLI) else []


DRIVER = PiDriver()
