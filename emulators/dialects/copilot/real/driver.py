"""The real copilot on the model stub."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from email.message import Message as Headers
from itertools import pairwise
from pathlib import Path

from emulators import files, jsontext
from emulators.dialects.copilot import calls
from emulators.dialects.copilot.spec import SPEC
from emulators.engine.events import Call, ToolOutcome
from emulators.real.apis import chat
from emulators.real.apis.responses import text_of
from emulators.real.driver import Driver, last
from emulators.real.observer import HookNote, Observer
from emulators.real.request import HistoryPrompt, ModelRequest, ModelToolResult
from emulators.real.stores import SessionLocation
from emulators.toolkit.config import ancestors, read_text
from emulators.types import Json, Step

PROMPT = re.compile(r"(?s)<current_datetime>[^\n]*\n\n(.*?)(?:\n\n<system_reminder>.*)?")
ADDED_BY_CLI = ("<skill-context", "<system_", "Additional context from")
EXITED = re.compile(r"(?s)(.*)\n<shellId: \w+ completed with exit code (\d+)>")
REFUSED = re.compile(r"Permission (denied|to run)|Denied by|The user rejected|Tool '.*' does not exist")
FAILED = re.compile(
    r"Path .* (does not|already) exist|Parent directory|No match found|Ambiguous match|Unhandled error|Failed to "
    r"|Command (not executed|blocked)"
    r'|Skill ".*" not found|MCP server \'|(Invalid|Multiple validation) |"\w+": (Required|Expected)'
)


class CopilotObserver(Observer):
    """Of hooks, it learns only that one has refused a call."""

    before_verdict = ("preToolUse", "permissionRequest")

    def read_outcome(self, call: Call, outcome: ToolOutcome, started: bool) -> None:
        for hook, words in zip(self.before_verdict, ("Denied by preToolUse", "Permission denied by a P"), strict=True):
            if not outcome.allowed and outcome.output.startswith(words):
                self.notes.append(HookNote(hook, "deny", outcome.output))


class CopilotDriver(Driver):
    name = "copilot"
    session_files = SessionLocation("COPILOT_HOME", ".copilot", "session-state/*{id}/events.jsonl")
    credentials = ("COPILOT_PROVIDER_*",)
    reply = chat.ChatReply
    observer = CopilotObserver
    route = "/chat/completions"

    def __init__(self) -> None:
        #: By a call's id: the folders that were made for its file, the deepest first.
        self._made: dict[str, list[str]] = {}

    def configure(self, env: dict[str, str], url: str, steps: Mapping[str, int]) -> None:
        env |= {"COPILOT_OFFLINE": "true", "COPILOT_AUTO_UPDATE": "false", "COPILOT_PROVIDER_BASE_URL": f"{url}/v1"}
        env["COPILOT_MODEL"] = SPEC.model
        env.setdefault("XDG_CACHE_HOME", os.path.join(env["COPILOT_HOME"], "cache"))  # it keeps a device id there
        env["COPILOT_PKG_CACHE_HOME"] = self.unpacking_folder()

    def trust(self, env: Mapping[str, str], folder: str) -> bool:
        return _set_trust(env, folder, True)

    def distrust(self, env: Mapping[str, str], folder: str) -> None:
        _set_trust(env, folder, False)

    def read(self, headers: Headers, body: Json) -> ModelRequest:
        after_result = [one for before, one in pairwise(body["messages"]) if before["role"] == "tool"]
        request = chat.read(body, "", lambda message: _prompts(message, any(message is one for one in after_result)))
        request.cwd = last(r"\* Current working directory: (.*)", request.system)
        first = next((text_of(one["content"]) for one in body["messages"] if one["role"] == "user"), "")
        own, request.session = files.digest(jsontext.encode(first)), last(r"Session folder: .*/(.+)", request.system)
        if request.session and request.system.startswith("As a sub-agent"):
            request.parent, request.session = request.session, own
        request.session = request.session or own
        request.read_only = not request.tools.keys() & {"create", "edit", "apply_patch"}
        return request

    def complete(self, request: ModelRequest) -> None:
        request.read_only |= bool(re.search(r"--deny-tool[= ](?:[^-]\S* |\S+,)*write(?![^ ,])", " ".join(request.argv)))

    def is_call(self, step: Step, request: ModelRequest) -> bool:
        return calls.is_call(step, "ask_user" in request.tools)

    def sent(self, call: Call, request: ModelRequest) -> Call:
        """`create` makes no folder, and a `write` step does."""
        if call.step["do"] == "write":
            folder = os.path.dirname(call.input["path"])
            self._made[call.id] = [one for one in ancestors(folder) if not os.path.exists(one)]
            with suppress(OSError):
                os.makedirs(folder)
        return call

    def follow_up(self, call: Call, outcome: ToolOutcome, request: ModelRequest) -> None:
        with suppress(OSError):  # it has the file
            for folder in self._made.pop(call.id, []):
                os.rmdir(folder)

    def opens_turn(self, outcome: ToolOutcome, fresh: list[HistoryPrompt]) -> bool:
        return bool(fresh) and outcome.output.endswith(("rejected this tool call.", "was interrupted."))

    def outcome(self, call: Call, result: ModelToolResult, request: ModelRequest) -> ToolOutcome:
        text = result.text
        if call.name == "bash" and (exited := EXITED.match(text)):
            return ToolOutcome(exited[1], failed=exited[2] != "0")
        if REFUSED.match(text):
            return ToolOutcome(text, allowed=False)
        answer = re.fullmatch(r"(?s)User (?:selected|responded): (.*)", text) if call.name == "ask_user" else None
        return ToolOutcome(text, failed=bool(FAILED.match(text)), answer=answer[1] if answer else None)


def _prompts(message: Json, may_steer: bool) -> list[HistoryPrompt]:
    """A steering message is the only prompt that does not start with the time."""
    text = text_of(message["content"])
    if found := PROMPT.fullmatch(text):
        return [HistoryPrompt(found[1])]
    return [HistoryPrompt(text)] if may_steer and not text.startswith(ADDED_BY_CLI) else []


def _set_trust(env: Mapping[str, str], folder: str, trusted: bool) -> bool:
    """Returns whether that changed anything. The file starts with comments."""
    path = Path(env["COPILOT_HOME"], "config.json")
    config = jsontext.loads(re.sub(r"(?m)^//.*", "", read_text(str(path)) or "{}"))
    before = config.get("trustedFolders", [])
    config["trustedFolders"] = [one for one in before if one != folder] + ([folder] if trusted else [])
    path.parent.mkdir(parents=True, exist_ok=True)
    files.replace(path, jsontext.line(config))
    return (folder in before) != trusted


DRIVER = CopilotDriver()
