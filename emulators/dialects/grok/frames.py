"""The results of the ACP requests that describe the agent and its sessions."""

import os

from emulators.dialects.grok import models, toolbox
from emulators.dialects.grok.conversation import GrokConversation, command
from emulators.dialects.grok.spec import SPEC
from emulators.engine.process import Process
from emulators.hints import Json
from emulators.protocols import acp
from emulators.toolkit.flags import Arguments

CAPABILITIES = {
    "loadSession": True,
    "promptCapabilities": {"image": False, "audio": False, "embeddedContext": True},
    "mcpCapabilities": {"http": True, "sse": True},
    "sessionCapabilities": {"list": {}, "resume": {}, "close": {}},
    "auth": {},
}
KEY_LOGIN = {"id": "xai.api_key", "name": "xai.api_key", "description": "An API key"}
BROWSER_LOGIN = {"id": "grok.com", "name": "Grok", "description": "A browser"}


def initialized(process: Process, arguments: Arguments) -> Json:
    known, wanted, ids = models.offered(process.settings), arguments.get("--model"), process.ids
    current, effort = str(wanted) if wanted in known else known[0], arguments.get("--reasoning-effort")
    state = _models(known if process.logged_in else [], current, effort)
    meta: Json = {"grokShell": True, "defaultAuthMethodId": KEY_LOGIN["id"] if process.logged_in else None}
    meta |= {"currentWorkingDirectory": os.getcwd(), "agentVersion": process.settings.get("version", SPEC.version)}
    meta |= {"agentId": ids.uuid4(), "agentInstanceId": ids.uuid4(), "hostname": os.uname().nodename}
    commands = [command(name) for name in toolbox.commands(["workflow"]) if name != "feedback"]
    meta |= {"modelState": state, "mcpServers": [], "mcpApps": False, "metadata": None, "availableCommands": commands}
    logins = [KEY_LOGIN, BROWSER_LOGIN] if process.logged_in else [BROWSER_LOGIN]
    return {"protocolVersion": 1, "agentCapabilities": CAPABILITIES, "authMethods": logins, "_meta": meta}


def server(name: str, config: Json) -> Json:
    about = {key: config[key] for key in ("url", "command", "args") if config.get(key)}
    return {"name": name, "source": "local", "type": "http" if "url" in config else "stdio", **about}


def opened(conversation: GrokConversation, is_new: bool) -> Json:
    options, root = config_options(conversation), conversation.settings.git_root
    choices = []
    for option, category in zip(options, ("model", "mode"), strict=True):
        for one in option["options"]:
            is_current = one["value"] == option["currentValue"]
            choices.append({"id": one["value"], "category": category, "label": one["name"], "selected": is_current})
    detail = {"sessionId": conversation.id, "kind": "build", "cwd": conversation.cwd}
    detail["currentModelId"] = conversation.model
    detail |= {"title": title} if (title := conversation.summary.get("session_summary")) else {}
    meta: Json = {"codebaseIndexed": [], "x.ai/sessionConfig": {"options": choices}, "x.ai/sessionDetail": detail}
    meta["x.ai/memoryMode"] = "legacy"
    if is_new:
        meta |= {"currentWorkingDirectory": conversation.cwd, "isGitRepo": bool(root), "gitRoot": root}
        meta |= {"showNonGitWarning": False, "feedbackEnabled": True}
    else:
        meta["sessionId"] = conversation.id
    state = _models(conversation.models, conversation.model, conversation.effort)
    named = {"sessionId": conversation.id} if is_new else {}
    return named | {"models": state, "configOptions": options, "_meta": meta}


def config_options(conversation: GrokConversation) -> list[Json]:
    names = [{"value": model, "name": models.name(model)} for model in conversation.models]
    efforts = [{"value": one["value"], "name": one["label"]} for one in models.menu(conversation.model)]
    effort = acp.select("reasoning_effort", "Reasoning Effort", "thought_level", conversation.effort, efforts)
    return [acp.select("model", "Model", "model", conversation.model, names), effort]


def listed(summary: Json) -> Json:
    about = {"sessionId": summary["info"].get("id"), "cwd": summary["info"].get("cwd")}
    return about | {"title": summary["session_summary"], "updatedAt": summary.get("updated_at")}


def _models(known: list[str], current: str, effort: str | None) -> Json:
    available = []
    for model in known:
        meta = {"totalContextTokens": models.WINDOW, "agentType": "grok-build-plan", "supportsReasoningEffort": True}
        meta |= {"reasoningEffort": effort if effort in models.efforts(model) else models.DEFAULT_EFFORT}
        meta["reasoningEfforts"] = models.menu(model)
        available.append({"modelId": model, "name": models.name(model), "_meta": meta})
    return {"currentModelId": current, "availableModels": available}
