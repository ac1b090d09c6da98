"""Compacts a conversation, for `/compact` or automatically: the hooks, the frames and the rows."""

import os

from emulators.dialects.claude import frames, settings
from emulators.dialects.claude.hooks.results import HookResults
from emulators.dialects.claude.store import chain
from emulators.dialects.claude.writer import MessageWriter
from emulators.engine.events import Usage
from emulators.hints import Json
from emulators.toolkit.rows import read_rows

OPENING = "This session is being continued from a previous conversation."
CHARACTERS_PER_TOKEN = 4


def compact_automatically(writer: MessageWriter, summary: str) -> None:
    """For a `compact` step."""
    agent, client = writer.agent, writer.client
    if (before := ask_hooks(writer, "auto")) and before.blocks:
        return
    if not agent.depth:
        client.notify("status", status="compacting", compact_output_chars=0)
    kept = _kept_rows(agent.store.path)
    summarise(writer, "auto", summary)
    add_boundary(writer, "auto", summary, kept)
    writer.app.turn.num_turns += not agent.depth


def ask_hooks(writer: MessageWriter, trigger: str, instructions: str = "") -> HookResults | None:
    return writer.agent.run_hooks(
        "PreCompact", trigger, {"trigger": trigger, "custom_instructions": instructions or None}
    )


def summarise(writer: MessageWriter, trigger: str, summary: str) -> HookResults | None:
    """Returns the results of the PostCompact hooks."""
    agent, written = writer.agent, f"<summary>{summary}</summary>"
    if agent.has_hooks("SubagentStop"):  # the summary is written by a subagent
        id = f"a{writer.ids.hex(16)}"
        about = {"agent_id": id, "agent_type": ""}
        about["agent_transcript_path"] = f"{agent.main.store.folder}/subagents/agent-{id}.jsonl"
        agent.run_hooks("SubagentStop", None, about | agent.stop_hook_input(written, False))
    agent.forget_context()
    agent.start_conversation("compact", model=agent.session.model)
    after = agent.run_hooks("PostCompact", trigger, {"trigger": trigger, "compact_summary": written})
    agent.load_instructions("load_at_start", "compact")
    if not agent.depth:
        writer.client.notify("status", status=None, compact_result="success")
    writer.app.totals.add(agent.session.model, Usage())
    return after


def add_boundary(writer: MessageWriter, trigger: str, summary: str, kept: list[str]) -> None:
    """`kept` are the uuids of the rows that the model still sees as they were."""
    store, totals, text = writer.agent.store, writer.app.totals, f"{OPENING}\n\nSummary:\n{summary}"
    leaf, boundary, anchor = store.leaf, writer.ids.uuid4(), writer.ids.uuid4()
    metadata: Json = {"trigger": trigger, "pre_tokens": totals.context_tokens, "duration_ms": 0}
    metadata |= {"post_tokens": len(text) // CHARACTERS_PER_TOKEN, "cumulative_dropped_tokens": 0}
    if kept:
        metadata["preserved_segment"] = {"head_uuid": kept[0], "anchor_uuid": anchor, "tail_uuid": kept[-1]}
        metadata["preserved_messages"] = {"anchor_uuid": anchor, "uuids": kept, "all_uuids": kept}
    row: Json = {"type": "system", "subtype": "compact_boundary", "content": "Conversation compacted", "level": "info"}
    row |= {"parentUuid": None, "logicalParentUuid": leaf, "compactMetadata": _camel_case(metadata)}
    store.add(row | {"uuid": boundary, "timestamp": writer.ids.iso()})
    entry = writer.entry("user", {"role": "user", "content": text}) | {"uuid": anchor}
    store.add(
        entry | {"promptId": writer.app.turn.prompt_id, "isCompactSummary": True, "isVisibleInTranscriptOnly": True}
    )
    if writer.agent.depth:
        return
    writer.client.notify("compact_boundary", compact_metadata=metadata, logical_parent_uuid=leaf, uuid=boundary)
    shown = {"message": {"role": "user", "content": frames.text(text)}} if trigger == "auto" else {"isReplay": False}
    writer.show(entry | shown | {"isSynthetic": True})


def _kept_rows(path: str) -> list[str]:
    """The rows from the second model message on, of those that the model sees. The summary stands for the rest."""
    rows, seen = chain(read_rows(path)) if os.path.isfile(path) else [], list[Json]()
    for row in rows:
        if row.get("subtype") == "compact_boundary":
            kept = settings.texts(
                settings.table(settings.table(row, "compactMetadata"), "preservedMessages").get("uuids")
            )
            seen = [row for row in seen if row["uuid"] in kept]
        elif not row.get("isCompactSummary"):
            seen.append(row)
    requests = [row.get("requestId") for row in seen]
    answers = list(dict.fromkeys(filter(None, requests)))
    return [row["uuid"] for row in seen[requests.index(answers[1]) :]] if len(answers) > 1 else []


def _camel_case(fields: Json) -> Json:
    return {
        key[0] + key.title().replace("_", "")[1:]: _camel_case(value) if isinstance(value, dict) else value
        for key, value in fields.items()
    }
