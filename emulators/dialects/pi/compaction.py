"""The size of a conversation, and its compaction. A summary takes no entry of the script."""

from emulators import jsontext
from emulators.dialects.pi import frames, models
from emulators.dialects.pi.conversation import PiConversation
from emulators.dialects.pi.settings import lookup, texts
from emulators.dialects.pi.store import role_of
from emulators.engine.events import Usage
from emulators.errors import Refusal
from emulators.hints import Json

SUMMARY = "A summary."
KEEP_RECENT_TOKENS = 20_000
#: For a `compact` step, so that a short conversation has something to summarise.
KEEP_FOR_STEP = 1
IMAGE_TOKENS = 1200
#: The messages to summarise, the id of the first entry to keep, and whether that splits a turn.
Cut = tuple[list[Json], str, bool]


def call_texts(message: Json, separator: str = "") -> list[str]:
    calls = frames.blocks_of(message.get("content"), "toolCall")
    return [f"{call.get('name')}{separator}{jsontext.dumps(call.get('arguments'))}" for call in calls]


def estimate(message: Json) -> int:
    """Estimates a message's tokens as pi does, at four characters each."""
    content = message.get("content")
    texts = [frames.text_of(content), *(str(message.get(key, "")) for key in ("summary", "command", "output"))]
    texts += [str(block.get("thinking")) for block in frames.blocks_of(content, "thinking")]
    texts += call_texts(message)
    texts += [str(section) for section in lookup(message, "sections", {}).values() if section]
    texts += [jsontext.dumps(message["toolsAdded"])] if "toolsAdded" in message else []
    return (sum(map(len, texts)) + 3) // 4 + IMAGE_TOKENS * len(frames.blocks_of(content, "image"))


def context_usage(conversation: PiConversation) -> Json | None:
    """Returns the last usage that the model reported, plus an estimate of what came after it."""
    window = conversation.model["contextWindow"]
    if window <= 0:
        return None
    branch = conversation.store.branch()
    since = (entry for entry in reversed(branch) if entry["type"] == "compaction" or _reported_tokens(entry))
    tokens = None if next(since, {}).get("type") == "compaction" else _tokens(conversation)
    return {"tokens": tokens, "contextWindow": window, "percent": tokens and tokens / window * 100}


def statistics(conversation: PiConversation) -> Json:
    entries = conversation.store.entries
    messages = [entry["message"] for entry in entries if entry["type"] == "message"]
    roles = [message["role"] for message in messages]
    tokens = {key: sum(lookup(one, f"usage.{key}", 0) for one in (*entries, *messages)) for key in frames.COSTS}
    return frames.present(
        sessionFile=conversation.store.path,
        sessionId=conversation.session.id,
        userMessages=roles.count("user"),
        assistantMessages=roles.count("assistant"),
        toolCalls=sum(len(frames.blocks_of(message.get("content"), "toolCall")) for message in messages),
        toolResults=roles.count("toolResult"),
        totalMessages=len(messages),
        tokens=tokens | {"total": sum(tokens.values())},
        cost=sum(lookup(one, "usage.cost.total", 0) for one in (*entries, *messages)),
        contextUsage=context_usage(conversation),
    )


def compact_on_request(conversation: PiConversation, instructions: object) -> Json:
    conversation.abort()
    conversation.events.show("compaction_start", reason="manual")
    if cut := _find_cut(conversation):
        if result := _compact(conversation, "manual", cut, instructions=instructions):
            return result
        raise Refusal("Compaction cancelled")
    done = conversation.store.entries[-1]["type"] == "compaction"
    why = "Already compacted" if done else "Nothing to compact (session too small)"
    show_failure(conversation, "manual", errorMessage=f"Compaction failed: {why}")
    raise Refusal(why)


def compact_automatically(conversation: PiConversation, reason: str, again: bool = False) -> bool:
    """Compacts for the reason "threshold" or "overflow". Returns False if nothing was compacted.

    `again` says that the request that overflowed is then made again.
    """
    cut = conversation.settings.get("compaction.enabled", True) and _find_cut(conversation)
    if cut:
        conversation.events.show("compaction_start", reason=reason)
    done = bool(cut and _compact(conversation, reason, cut, again))
    if conversation.summary is not None and not done:
        why = "an extension cancelled it" if cut else "its settings leave nothing to compact"
        conversation.session.record({"event": "warning", "message": f"pi did not take a `compact` step: {why}"})
    conversation.summary = None
    return done


def _reported_tokens(entry: Json) -> int:
    good = role_of(entry) == "assistant" and entry["message"].get("stopReason") not in ("error", "aborted")
    return int(lookup(entry, "message.usage.totalTokens", 0)) if good else 0


def _tokens(conversation: PiConversation) -> int:
    after = 0
    for entry, message in reversed(conversation.store.context()):
        if reported := _reported_tokens(entry):
            return reported + after
        after += estimate(message)
    return after


def _settings(conversation: PiConversation) -> Json:
    settings, keep = conversation.settings, KEEP_RECENT_TOKENS if conversation.summary is None else KEEP_FOR_STEP
    usual = {"reserveTokens": models.RESERVE_TOKENS, "keepRecentTokens": keep}
    counts = {key: settings.compaction_tokens(key, conversation.model, count) for key, count in usual.items()}
    return {"enabled": settings.get("compaction.enabled", True), **counts}


def _find_cut(conversation: PiConversation) -> Cut | None:
    store, last = conversation.store, (conversation.store.branch() or [{"type": "compaction"}])[-1]
    if last["type"] == "compaction":
        return None
    context = [pair for pair in store.context() if pair[1].get("role") not in ("system", "compactionSummary")]
    room, at = _settings(conversation)["keepRecentTokens"], len(context)
    while at and (room > 0 or at == len(context)):
        at -= 1
        room -= estimate(context[at][1])
    starts = [index for index, (_, message) in enumerate(context) if message["role"] != "toolResult"] or [0]
    at = next((index for index in starts if index >= at), starts[-1])
    messages = [message for _, message in context]
    if last["type"] == "context_edit" and room <= 0 and at == len(context) - 1:  # the message that overflowed goes too
        return messages, last["parentId"], True
    return (messages[:at], context[at][0]["id"], messages[at]["role"] == "assistant") if at else None


def _split(messages: list[Json], split: bool) -> tuple[list[Json], list[Json]]:
    """Returns the messages of the earlier turns, and those of the turn that the cut splits."""
    starts = [at for at, message in enumerate(messages) if message["role"] not in ("assistant", "toolResult")]
    at = starts[-1] if split and starts else len(messages)
    return messages[:at], messages[at:]


def _previous(conversation: PiConversation) -> Json:
    """Returns the entry of the last compaction, if any."""
    return next((entry for entry in reversed(conversation.store.branch()) if entry["type"] == "compaction"), {})


def file_operations(messages: list[Json], previous: Json) -> dict[str, set[str]]:
    """Returns the files that these messages, and those of an earlier compaction, have used."""
    calls = [call for message in messages for call in frames.blocks_of(message.get("content"), "toolCall")]
    found = {
        how: {lookup(call, "arguments.path", "") for call in calls if call.get("name") == tool} - {""}
        for how, tool in (("read", "read"), ("written", "write"), ("edited", "edit"))
    }
    if not previous.get("fromHook"):
        found["read"].update(texts(previous, "details.readFiles"))
        found["edited"].update(texts(previous, "details.modifiedFiles"))
    return found


def with_files(parts: list[str], used: dict[str, set[str]]) -> Json:
    """Returns a summary's text and details, which both list the files."""
    modified = used["written"] | used["edited"]
    files = {"read": sorted(used["read"] - modified), "modified": sorted(modified)}
    lists = ["\n".join([f"<{how}-files>", *names, f"</{how}-files>"]) for how, names in files.items() if names]
    return {"summary": "\n\n".join([*parts, *lists]), "details": {f"{how}Files": names for how, names in files.items()}}


def _summary(conversation: PiConversation, messages: list[Json], first_kept: str, split: bool) -> Json:
    earlier, turn = _split(messages, split)
    written = iter((SUMMARY if conversation.summary is None else conversation.summary, SUMMARY))
    parts = [next(written) if earlier else _previous(conversation).get("summary", "No prior history.")]
    if turn:
        parts += ["---", "**Turn Context (split turn):**", next(written)]
    return {
        **with_files(parts, file_operations(messages, _previous(conversation))),
        "firstKeptEntryId": first_kept,
        "tokensBefore": _tokens(conversation),
        "usage": frames.usage(Usage(), conversation.model),
    }


def _compact(
    conversation: PiConversation, reason: str, cut: Cut, again: bool = False, instructions: object = None
) -> Json | None:
    """Returns the result, or None if an extension cancels it. One may also give its own."""
    fields, (earlier, turn) = _summary(conversation, *cut), _split(cut[0], cut[2])
    outline = frames.pick(fields, "firstKeptEntryId", "tokensBefore") | {"isSplitTurn": bool(turn)}
    previous = _previous(conversation)
    outline |= frames.present(previousSummary=previous.get("summary"), settings=_settings(conversation))
    outline["fileOps"] = {how: sorted(paths) for how, paths in file_operations(cut[0], previous).items()}
    answer = conversation.events.run_handlers(
        "session_before_compact",
        preparation=outline | {"messagesToSummarize": earlier, "turnPrefixMessages": turn},
        branchEntries=conversation.store.branch(),
        customInstructions=instructions,
        reason=reason,
        willRetry=again,
    )
    if answer.get("cancel"):
        show_failure(conversation, reason, aborted=True)
        return None
    given = lookup(answer, "compaction", {})
    fields = frames.pick(given, *fields) if given else fields
    system = conversation.system.whole(conversation.session.ids.now())
    entry = conversation.store.add("compaction", **fields, fromHook=bool(given), systemMessage=system)
    result = fields | {"estimatedTokensAfter": sum(map(estimate, conversation.store.messages()))}
    event = {"compactionEntry": entry, "fromExtension": bool(given), "reason": reason, "willRetry": again}
    conversation.events.run_handlers("session_compact", **event)
    conversation.events.show("compaction_end", reason=reason, aborted=False, willRetry=again, result=result)
    return result


def show_failure(conversation: PiConversation, reason: str, **fields: object) -> None:
    fields = {"reason": reason, "aborted": False, "willRetry": False, **fields}
    conversation.events.show("compaction_end", **fields)
    conversation.events.run_handlers("session_compact_failed", **fields, fromExtension=False)
