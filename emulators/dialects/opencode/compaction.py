"""Replaces a conversation's history with a summary, on request or when the context window is full."""

from emulators import jsontext
from emulators.dialects.opencode import providers
from emulators.dialects.opencode.conversation import Conversation
from emulators.engine.events import Block, Message, StopTurn
from emulators.types import Json

SUMMARY = "A summary."
CONTINUE = "Continue if you have next steps, or stop and ask for clarification if you are unsure how to proceed."
CHARACTERS_PER_TOKEN = 4


def compact(conversation: Conversation, model: Json, summary: str | None = None, **reason: bool) -> bool:
    """Adds the request for a summary, and the summary. Returns whether the model is then asked to go on."""
    session, summary = conversation.session, SUMMARY if summary is None else summary
    history = visible(conversation.context.store.messages(conversation.id))
    part = begin(conversation, model, history, **reason)
    message, block = Message(), Block("text", summary, 0, final=True)
    session.on_open(message)
    session.on_block_start(message, block)
    session.on_delta(message, block, summary)
    session.on_block_end(message, block)
    session.on_message_end(message)
    if tail := _tail(conversation, history)[1]:
        conversation.save_part(part | {"tail_start_id": tail[0]["info"]["id"]})
    goes_on = reason["auto"] and _go_on(conversation)
    conversation.publish("session.compacted")
    return goes_on


def begin(conversation: Conversation, model: Json, history: list[Json], **reason: bool) -> Json:
    """Adds the user message that asks for a summary, and opens the answer. Returns the `compaction` part."""
    project = conversation.project
    agent = conversation.info.get("agent") or project.default_agent()
    user = conversation.begin_prompt(agent, model)
    part = conversation.new_part(user, "compaction", **reason)
    conversation.save_part(part)
    conversation.set_status("busy")
    conversation.hook("experimental.session.compacting", {}, {"context": []}, StopTurn)
    conversation.hook(
        "experimental.chat.messages.transform", {}, {"messages": _tail(conversation, history)[0]}, StopTurn
    )
    own = project.agents.get("compaction", {}).get("model", {})
    conversation.begin_message(mode="compaction", agent="compaction", summary=True, **own)
    conversation.set_status("busy")
    if project.plugins:
        from emulators.dialects.opencode import request_hooks

        request_hooks.prepare(conversation, "compaction", own or model, "")
    return part


def visible(messages: list[Json]) -> list[Json]:
    """The messages that the model is still sent: those since the last summary, and the recent ones that it kept."""
    ids = [message["info"]["id"] for message in messages]
    for message in messages[::-1]:
        info = message["info"]
        if info.get("summary") is True and "finish" in info and "error" not in info and info["parentID"] in ids:
            parts = messages[ids.index(info["parentID"])]["parts"]
            kept = [part["tail_start_id"] for part in parts if part.get("tail_start_id") in ids]
            return messages[ids.index(kept[0] if kept else info["parentID"]) :]
    return messages


def _tail(conversation: Conversation, history: list[Json]) -> tuple[list[Json], list[Json]]:
    """Splits the history into what is summarised, and the recent messages that stay. Their size is an estimate."""
    history = [one for one in history if not (one["info"].get("summary") is True or _asks_for_summary(one))]
    settings = conversation.project.config.get("compaction", {})
    usable = conversation.project.models.usable_tokens(conversation.user["model"])
    room = settings.get("preserve_recent_tokens", min(15_000, max(2000, usable // 4))) * CHARACTERS_PER_TOKEN
    turns = [at for at, message in enumerate(history) if message["info"]["role"] == "user"]
    count = int(settings.get("tail_turns", len(turns)))
    start = len(history)
    while turns and count and start > turns[-count:][0] and (room := room - _size(history[start - 1])) >= 0:
        start -= 1
    return (history[:start], history[start:]) if start else (history, [])


def _asks_for_summary(message: Json) -> bool:
    return any(part["type"] == "compaction" for part in message["parts"])


def _size(message: Json) -> int:
    """About how many characters the message has in a request."""
    size = 30
    for part in message["parts"]:
        state = part.get("state", {})
        texts = [part.get("text"), state.get("input"), state.get("output"), state.get("error")]
        size += sum(len(jsontext.dumps(text)) + (130 if state else 25) for text in texts if text)
    return size


def _go_on(conversation: Conversation) -> bool:
    user, known = conversation.user, conversation.project.models
    if conversation.project.plugins:
        provider = providers.provider(known, user["model"]["providerID"])
        given = {"agent": user["agent"], "model": providers.model(known, user["model"]), "message": user}
        given["provider"] = {"source": provider["source"], "info": provider, "options": provider["options"]}
        hook = "experimental.compaction.autocontinue"
        if not conversation.hook(hook, given | {"overflow": False}, {"enabled": True}, StopTurn).get("enabled"):
            return False
    user, now = conversation.begin_prompt(user["agent"], user["model"]), conversation.context.ids.now()
    marks = {"metadata": {"compaction_continue": True}, "synthetic": True}
    conversation.save_part(conversation.new_part(user, "text", **marks, text=CONTINUE, time={"start": now, "end": now}))
    return True
