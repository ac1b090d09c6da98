"""The real grok on the model stub."""

import re
from collections.abc import Mapping
from email.message import Message as Headers
from typing import Any

from emulators.dialects.grok import calls, models, trust
from emulators.dialects.grok.real.observer import SESSION_FILES, GrokObserver, outcome_of
from emulators.dialects.grok.settings import TRUST_FILE
from emulators.dialects.grok.spec import SPEC
from emulators.engine.events import Call, ToolOutcome
from emulators.real.apis import chat
from emulators.real.apis.responses import text_of
from emulators.real.driver import KEY, Driver, last, main_checkout
from emulators.real.request import HistoryPrompt, ModelRequest, ModelToolResult
from emulators.types import Json, Step

URLS = ("GROK_XAI_API_BASE_URL", "GROK_MODELS_BASE_URL", "GROK_CLI_CHAT_PROXY_BASE_URL")
TURNED_OFF = ("GROK_TELEMETRY_ENABLED", "GROK_TURN_SUMMARY", "GROK_TITLE_REFRESH", "GROK_TURN_TRANSIENT_RETRY")


class GrokDriver(Driver):
    name = "grok"
    reply = chat.ChatReply
    observer = GrokObserver
    pretends_shell = True
    route = "/chat/completions"
    credentials = ("XAI_*", "GROK_AUTH*", "GROK_OIDC_*", "GROK_DEPLOYMENT_KEY", "GROK_*_URL")
    session_files = SESSION_FILES

    def configure(self, env: dict[str, str], url: str, steps: Mapping[str, int]) -> None:
        env |= dict.fromkeys(URLS, f"{url}/v1") | dict.fromkeys(TURNED_OFF, "0")
        # Without an issuer here, it tries to log in at the vendor's to fetch a session that it does not find.
        env |= {"GROK_OAUTH2_ISSUER": url, "GROK_OAUTH2_CLIENT_ID": "agentemu"}
        env["GROK_CODE_XAI_API_KEY"] = KEY  # other CLIs would take XAI_API_KEY for an account with the vendor
        retries = steps.get("retry", 0)
        env |= {"GROK_DISABLE_AUTOUPDATER": "1", "GROK_MAX_RETRIES": str(retries + 1 if retries else 0)}

    def working_folders(self, argv: list[str], cwd: str) -> list[str]:
        return [main_checkout(cwd)]

    def trust(self, env: Mapping[str, str], folder: str) -> bool:
        return trust.decide(f"{env['GROK_HOME']}/{TRUST_FILE}", folder, True)

    def distrust(self, env: Mapping[str, str], folder: str) -> None:
        trust.decide(f"{env['GROK_HOME']}/{TRUST_FILE}", folder, None)

    def get(self, path: str) -> Json | None:
        return {"object": "list", "data": list(map(_listed, models.MODELS))} if path == "/v1/models" else None

    def read(self, headers: Headers, body: Json) -> ModelRequest:
        request = chat.read(body, headers.get("x-grok-session-id", ""), _prompts)
        if "x-grok-turn-idx" not in headers:  # grok makes a title of the prompt's first words
            request.canned_answer = "A summary."
            return request
        request.turn = headers.get("x-grok-req-id")
        request.cwd = last(r"(?m)^Workspace Path: (.*)", text_of(body["messages"][1]["content"]))
        request.read_only = not request.tools.keys() & {"write", "search_replace"}
        texts = (text_of(message["content"]) for message in body["messages"] if message["role"] == "user")
        request.added_context = [text for text in texts if text.startswith("<system-reminder>")]
        return request

    def context(self, request: ModelRequest, body: Json) -> str:
        """Adds the skills, which reach the model as a result."""
        made = (call for message in body["messages"] for call in message.get("tool_calls") or [])
        reads = [call["id"] for call in made if "/SKILL.md" in call["function"]["arguments"]]
        return "\n".join([super().context(request, body), *(request.results[id].text for id in reads)])

    def is_call(self, step: Step, request: ModelRequest) -> bool:
        return SPEC.has_tool_for(step)

    def native(self, step: Step, request: ModelRequest) -> tuple[str, Any]:
        if step["do"] == "skill":
            listed = re.findall(r"Absolute path: (.*/(.+)/SKILL\.md)", "\n".join(request.added_context))
            step = calls.as_read(step, {name: path for path, name in listed})
        return super().native(step, request)

    def outcome(self, call: Call, result: ModelToolResult, request: ModelRequest) -> ToolOutcome:
        return outcome_of(call, result.text)


def _listed(model: str) -> Json:
    about = {"id": model, "name": models.name(model), "context_window": models.WINDOW}
    efforts = {"reasoning_effort": models.DEFAULT_EFFORT, "reasoning_efforts": models.menu(model)}
    return {**about, "api_backend": "chat_completions", "supports_reasoning_effort": True, **efforts}


def _prompts(message: Json) -> list[HistoryPrompt]:
    text = text_of(message["content"])
    if text.startswith("Stop hook feedback:"):
        return [HistoryPrompt(text, "feedback")]
    if found := re.search(r"(?s)<user_query>\n(.*)\n</user_query>", text):
        return [HistoryPrompt(found[1])]
    return [] if text.startswith(("<user_info>", "<system-reminder>")) else [HistoryPrompt(text)]


DRIVER = GrokDriver()
