"""Replaces a thread's history by a summary."""

from emulators.dialects.codex import context, frames, records
from emulators.dialects.codex.hooks import CodexHooks
from emulators.dialects.codex.thread import CodexThread
from emulators.dialects.codex.usage import TokenCounter, only_total

#: About what is left of a history once it is compacted.
COMPACTED_TOKENS = 6000


def compact(thread: CodexThread, tokens: TokenCounter, hooks: CodexHooks | None, trigger: str, summary: str) -> None:
    if hooks:
        hooks.on_compaction("PreCompact", trigger)
    _replace_history(thread, tokens, summary, in_turn=trigger == "auto")
    if hooks:
        hooks.on_compaction("PostCompact", trigger)
        if trigger == "auto":
            hooks.run_starts()


def _replace_history(thread: CodexThread, tokens: TokenCounter, summary: str, in_turn: bool) -> None:
    """`in_turn` is whether the model is at work, and so is given the turn's settings again."""
    ids, item = thread.ids, {"type": "ContextCompaction", "id": thread.ids.uuid7()}
    thread.start_item(item)
    tokens.overflowed = False
    tokens.report()
    said = {"type": "output_text", "text": summary}
    thread.rollout.add("response_item", frames.message(ids.hex(24), "assistant", said) | {"phase": "final_answer"})
    tokens.record(frames.NO_TOKENS)
    tokens.report(frames.NO_TOKENS)
    message = f"{context.SUMMARY} has summarized the conversation:\n{summary}"
    kept = [*filter(context.is_prompt, thread.history), frames.message(ids.uuid7(), "user", message)]
    thread.history = kept
    if in_turn and thread.instructions and thread.instructions.text:
        kept.insert(0, frames.message(ids.uuid7(), "user", thread.instructions.text))
    thread.rollout.add("compacted", {"message": message, "replacement_history": [*thread.history]})
    if in_turn:
        ids_of_turn = {"turn_id": thread.turn["id"], "root_turn_id": thread.turn["rootTurnId"]}
        thread.rollout.add("turn_context", ids_of_turn | records.turn_context(thread.settings))
    thread.rollout.add("event_msg", records.settings_applied(thread))
    tokens.report(only_total(COMPACTED_TOKENS), tokens.total)
    thread.complete_item(item)
