"""`ctx.navigateTree`: makes the conversation go on from another of its entries."""

from emulators.dialects.pi import compaction, frames
from emulators.dialects.pi.conversation import PiConversation
from emulators.dialects.pi.settings import lookup
from emulators.dialects.pi.store import role_of
from emulators.dialects.pi.system import SystemPrompt
from emulators.engine.events import Usage
from emulators.errors import Refusal
from emulators.types import Json

BEFORE_SUMMARY = (
    "The user explored a different conversation branch before returning here.\nSummary of that exploration:"
)
BUSY = "Wait for the current response to finish before navigating the session tree."


def navigate(conversation: PiConversation, target_id: str, options: Json) -> Json:
    store, old = conversation.store, conversation.store.leaf
    if conversation.streaming:
        raise Refusal(BUSY)
    target = next((entry for entry in store.entries if entry["id"] == target_id), None)
    if target is None:
        raise Refusal(f"Entry {target_id} not found")
    # A prompt is taken back, so that it can be sent again.
    new = target["parentId"] if role_of(target) == "user" or target["type"] == "custom_message" else target_id
    if old == new == target_id:
        return {"cancelled": False}
    kept = {entry["id"] for entry in (store.branch(new) if new else ())}
    left = [entry for entry in store.branch() if entry["id"] not in kept]
    preparation = {"targetId": target_id, "oldLeafId": old, "commonAncestorId": left[0]["parentId"] if left else old}
    preparation |= {"entriesToSummarize": left, "userWantsSummary": bool(options.get("summarize"))}
    preparation |= frames.pick(options, "customInstructions", "replaceInstructions", "label")
    answer = conversation.events.run_handlers("session_before_tree", preparation=preparation)
    if answer.get("cancel"):
        return {"cancelled": True}
    store.leaf, given, about = new, lookup(answer, "summary", {}), {}
    if options.get("summarize") and (given or left):
        summary = frames.pick(given, "summary", "details", "usage") if given else _summary(conversation, left)
        entry = store.add("branch_summary", fromId=old or "root", **summary, fromHook=bool(given))
        about = {"summaryEntry": entry, "fromExtension": bool(given)}
        target_id = entry["id"]
    if label := answer.get("label", options.get("label")):
        store.add("label", targetId=target_id, label=label)
    conversation.system = SystemPrompt(store.messages())
    if conversation.system.sections:
        conversation.toolbox.activate(conversation.system.tools)
    if (host := conversation.events.host) and "session_tree" in conversation.events.handled:
        host.call("emit", {"type": "session_tree", "newLeafId": store.leaf, "oldLeafId": old, **about})
    return {"cancelled": False}


def _summary(conversation: PiConversation, entries: list[Json]) -> Json:
    used = compaction.file_operations([entry["message"] for entry in entries if entry["type"] == "message"], {})
    return compaction.with_files([BEFORE_SUMMARY, compaction.SUMMARY], used) | {
        "usage": frames.usage(Usage(), conversation.model)
    }
