"""The plugin hooks that could change a request to the model. They are called although the emulator makes none."""

from contextlib import suppress

from emulators.dialects.opencode import compaction, frames, instructions, providers, tools
from emulators.dialects.opencode.conversation import Conversation
from emulators.dialects.opencode.models import MAX_OUTPUT_TOKENS
from emulators.engine.events import StopTurn
from emulators.types import Json

MESSAGES, SYSTEM = "experimental.chat.messages.transform", "experimental.chat.system.transform"
SMALL_MODELS = {"anthropic": "claude-haiku-5-5"}


def before_message(conversation: Conversation, system: str) -> str:
    """Calls the hooks for a message of the turn. Returns the system prompt as they leave it. Raises `StopTurn`."""
    plugins, user = conversation.project.plugins, conversation.user
    assert plugins is not None
    if not conversation.attempts:
        for name in tools.registered(conversation):
            definition = {"description": plugins.tools.get(name, name), "parameters": {}}
            conversation.hook("tool.definition", {"toolID": name}, definition, StopTurn)
        if plugins.has(MESSAGES):
            _transform_messages(conversation)
    if plugins.has(SYSTEM):
        own = conversation.project.agents[user["agent"]].get("prompt")
        system = "\n".join(filter(None, (own, *instructions.system(conversation), user.get("system"))))
    return prepare(conversation, user["agent"], user["model"], system)


def before_title(conversation: Conversation) -> None:
    """opencode asks a small model for a session's title, and ignores any error in that."""
    project, model = conversation.project, conversation.user["model"]
    if "title" not in project.agents:
        return
    with suppress(StopTurn):
        small = project.agents["title"].get("model") or project.models.small()
        if not small:
            given = {"provider": providers.provider(project.models, model["providerID"])}
            chosen = conversation.hook("experimental.provider.small_model", given, {}, StopTurn).get("model")
            small = model | {"modelID": SMALL_MODELS.get(model["providerID"], "")}
            small = {"providerID": chosen["providerID"], "modelID": chosen["id"]} if chosen else small
        prepare(conversation, "title", small if small in project.models else model, "")


def prepare(conversation: Conversation, agent: str, model: Json, system: str) -> str:
    """Calls the hooks that every request has. Returns the system prompt as they leave it."""
    known, settings = conversation.project.models, conversation.project.agents.get(agent, {})
    described = providers.model(known, model if model in known else conversation.user["model"])
    output = conversation.hook(SYSTEM, {"model": described}, {"system": [system]}, StopTurn)
    given = {"agent": agent, "model": described, "message": conversation.user}
    given["provider"] = providers.provider(known, described["providerID"])
    used = ("temperature", "topP") if described["capabilities"]["temperature"] else ("topP",)
    params = {key: settings[key] for key in used if key in settings}
    params["maxOutputTokens"] = min(described["limit"]["output"], MAX_OUTPUT_TOKENS)
    params["options"] = settings.get("options", {}) | described["variants"].get(model.get("variant"), {})
    conversation.hook("chat.params", given, params, StopTurn)
    conversation.hook("chat.headers", given, {"headers": {}}, StopTurn)
    return "\n".join(filter(None, output["system"]))


def _transform_messages(conversation: Conversation) -> None:
    """What the hook changes is not stored, and holds for this request only."""
    stored = conversation.context.store.messages(conversation.id)
    before = compaction.visible([one for one in stored if one["parts"] or one["info"]["role"] == "user"])
    after = conversation.hook(MESSAGES, {}, {"messages": before}, StopTurn)["messages"]
    old, new = ([part for one in messages for part in one["parts"]] for messages in (before, after))
    conversation.add_context(old, new)
    if frames.prompt_text(old) != frames.prompt_text(new):
        conversation.context.process.unemulated("a change to the messages that the model is sent", MESSAGES)
